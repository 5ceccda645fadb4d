// Where the time of a step goes.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <bench/model/roofline.hpp>
#include <bench/report/table.hpp>
#include <set>

namespace layers_suite {

inline void append(std::string& list, const char* separator, const std::string& item) {
  list += list.empty() ? item : separator + item;
}

inline std::string param_text(const bench::result& r, const char* name) {
  const bench::value* found = bench::find(r.params, name);
  return found != nullptr ? found->text() : "";
}

/// One kernel of a step, on each engine.
class kernel_times {
 public:
  explicit kernel_times(const bench::result& first) : results_{&first} {}

  /// Whether the result is of this kernel, and so has been added.
  bool take(const bench::result& r) {
    const auto same = [](const bench::entry& a, const bench::entry& b) { return a.name == "engine" || a == b; };
    if (!std::ranges::equal(r.params, best().params, same)) return false;
    results_.push_back(&r);
    return true;
  }

  [[nodiscard]] const std::vector<const bench::result*>& results() const { return results_; }
  /// The fastest that is ok, if any is.
  [[nodiscard]] const bench::result& best() const {
    return **std::ranges::min_element(results_, {}, [](const auto* r) { return r->ok() ? r->median_s() : HUGE_VAL; });
  }

  [[nodiscard]] double count() const {
    const bench::value* given = bench::find(best().params, "count");
    return given != nullptr ? given->real() : 1;
  }
  /// These two are of all its launches in a step. The second is empty without a roof.
  [[nodiscard]] double total_s() const { return best().ok() ? count() * best().median_s() : 0; }
  [[nodiscard]] std::optional<double> lost_s() const {
    const std::optional<double> percent = best().ok() ? bench::roofline_of(best()).percent : std::nullopt;
    return percent ? std::optional{total_s() * (1 - *percent / 100)} : std::nullopt;
  }

  void write(bench::table& t, std::size_t row, double step_s) const {
    const std::set<std::string> sizes{"m",        "n",     "k", "experts", "topk",    "b",       "s",    "keys",
                                      "kv_heads", "group", "d", "dv",      "rotated", "weights", "page", "window"};
    const auto cell = [&](const char* heading) -> std::string& { return t[heading].cells[row]; };
    const bench::result& r = best();
    const std::string label = param_text(r, "layer");
    cell("kernel") = label.substr(label.rfind(": ") + 2);
    for (const bench::entry& e : r.params)
      if (sizes.contains(e.name)) append(cell("sizes"), " ", e.name + "=" + e.value.text());
    cell("count") = fmt::format("{}", count());
    if (!r.ok()) return void(cell("note") = std::string{name_of(r.status)} + ": " + r.reason);
    cell("engine") = param_text(r, "engine");
    cell("each, us") = fmt::format("{:.1f}", r.median_s() * 1e6);
    cell("share") = fmt::format("{:.1f}%", 100 * total_s() / step_s);
    for (const bench::result* other : results_)
      if (other != &r && other->ok())
        append(cell("others, us"), ", ",
               fmt::format("{} {:.1f}", param_text(*other, "engine"), other->median_s() * 1e6));
    for (const bench::warning& warning : r.warnings) append(cell("note"), ", ", warning.code);
    const bench::roofline rates = bench::roofline_of(r);
    if (!rates.bound || !rates.percent) return;
    cell("roof") = name_of(*rates.bound);
    cell("of roof") = fmt::format("{:.1f}%", *rates.percent);
    cell("lost, us") = fmt::format("{:.1f}", lost_s().value_or(0) * 1e6);
  }

 private:
  std::vector<const bench::result*> results_;
};

/// The kernels of one model, phase, type and size.
struct step_times {
  /// "MODEL PHASE, TYPE", and the sizes.
  std::string name;
  std::string sizes;
  double tokens;
  std::vector<kernel_times> kernels = {};

  [[nodiscard]] double total_s() const {
    double sum = 0;
    for (const kernel_times& k : kernels) sum += k.total_s();
    return sum;
  }
  [[nodiscard]] std::ptrdiff_t timed() const {
    return std::ranges::count_if(kernels, [](const kernel_times& k) { return k.best().ok(); });
  }

  [[nodiscard]] std::string text() const {
    std::set<std::string> engines;
    for (const kernel_times& k : kernels)
      for (const bench::result* r : k.results()) engines.insert(param_text(*r, "engine"));
    std::vector<kernel_times> ranked = kernels;
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const kernel_times& k) { return k.lost_s().value_or(k.total_s()); });
    bench::table t{ranked.size()};
    for (const char* heading : {"kernel", "sizes", "count", "engine", "each, us", "share", "roof", "of roof",
                                "lost, us", "others, us", "note"})
      t[heading];
    for (const char* heading : {"kernel", "sizes", "engine", "roof", "others, us", "note"})
      t[heading].right_aligned = false;
    for (std::size_t row = 0; row < ranked.size(); ++row) ranked[row].write(t, row, total_s());
    return fmt::format("{}, {}: {}\n{}{}\n", name, fmt::join(engines, " and "), sizes, t.text(), totals());
  }

 private:
  [[nodiscard]] std::string totals() const {
    const double step_s = total_s();
    if (timed() != std::ssize(kernels))
      return fmt::format("The step is incomplete: only {} of its {} kernels have a time, and they take {:.4g} ms.",
                         timed(), kernels.size(), step_s * 1e3);
    const std::string out = fmt::format("A step takes {:.4g} ms: {:.0f} tokens/s.", step_s * 1e3, tokens / step_s);
    double bound_s = step_s;
    for (const kernel_times& k : kernels) bound_s -= k.lost_s().value_or(NAN);
    if (std::isnan(bound_s)) return out + " Its roofline is not known: --roofs can give one.";
    return out + fmt::format(" The roofline's bound is {:.4g} ms: {:.0f} tokens/s.", bound_s * 1e3, tokens / bound_s);
  }
};

/// The results' labels are "MODEL PHASE: KERNEL".
inline std::vector<step_times> steps_in(const std::vector<bench::result>& results) {
  std::vector<step_times> steps;
  for (const bench::result& r : results) {
    const std::string label = param_text(r, "layer");
    const std::string name = label.substr(0, label.rfind(": ")) + ", " + param_text(r, "dtype");
    const std::string sizes =
        fmt::format("{} new tokens, in a context of {}", param_text(r, "tokens"), param_text(r, "context"));
    auto own = std::ranges::find_if(steps, [&](const step_times& s) { return s.name == name && s.sizes == sizes; });
    if (own == steps.end()) own = steps.insert(own, {name, sizes, bench::find(r.params, "tokens")->real()});
    if (std::ranges::none_of(own->kernels, [&r](kernel_times& k) { return k.take(r); })) own->kernels.emplace_back(r);
  }
  return steps;
}

inline std::string breakdown(const std::vector<bench::result>& results) {
  std::string out;
  for (const step_times& s : steps_in(results)) append(out, "\n", s.text());
  return out;
}

}  // namespace layers_suite
