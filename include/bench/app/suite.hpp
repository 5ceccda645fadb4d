// A suite: the kernels of one program, and their default points. It needs only the standard library.
#pragma once

#include <bench/app/values.hpp>
#include <bench/bench.hpp>
#include <map>
#include <set>

namespace bench::app {

/// What a suite's default points may depend on.
struct plan {
  device_info device;
  /// `--quick`: give a few small cases.
  bool quick = false;
};

/// The text given for each field, by the field's name.
using field_settings = std::map<std::string, std::string, std::less<>>;

/// A flag that sets a field of every kernel that has it.
struct field_flag {
  std::string name;
  std::string help;
  std::string unit;
};

class suite {
 public:
  /// The first paragraph of `--help`.
  std::string summary;

  /// `points` is a `sweep<Params>`, or a function that makes one from a `const plan&`.
  template <class Kernel, class Params = no_params, class Points = sweep<Params>>
  void add(Points points = {}) {
    add_flags<Params>();
    sources_.emplace_back([points = std::move(points)](const plan& p, const field_settings& given) {
      return make_candidates<Kernel, Params>(resolve<Params>(points, p, given));
    });
  }

  /// A kernel template for each of a list of types. `--type` chooses among them.
  template <template <class...> class Kernel, class Params = no_params, class... T, class Points = sweep<Params>>
  void add(types<T...> list, Points points = {}) {
    for (const candidate& c : make_candidates<Kernel, Params>(list, sweep<Params>{}))
      type_names_.insert(c.params.front().value.text());
    add_flag({"type", "the element type", ""});
    add_flags<Params>();
    sources_.emplace_back([list, points = std::move(points)](const plan& p, const field_settings& given) {
      std::vector<candidate> all = make_candidates<Kernel, Params>(list, resolve<Params>(points, p, given));
      if (const auto wanted = given.find("type"); wanted != given.end())
        std::erase_if(all, [&](const candidate& c) {
          return !detail::contains("," + wanted->second + ",", "," + c.params.front().value.text() + ",");
        });
      return all;
    });
  }

  [[nodiscard]] const std::vector<field_flag>& flags() const { return flags_; }

  /// Throws a `usage_error` that names the flag, if a setting cannot be read. It needs no device.
  void validate(const field_settings& given) const {
    for (const auto& check : checks_) check(given);
    const auto wanted = given.find("type");
    if (wanted == given.end() || type_names_.empty()) return;
    for (const std::string& name : split(wanted->second, ','))
      for_flag("type", [&] { return parse_choice(name, {type_names_.begin(), type_names_.end()}); });
  }

  /// Each default point with every combination of the given values. Points that become equal are run once.
  [[nodiscard]] std::vector<candidate> cases(const plan& p, const field_settings& given = {}) const {
    validate(given);
    std::vector<candidate> out;
    for (const auto& source : sources_)
      for (candidate& c : source(p, given)) out.push_back(std::move(c));
    return out;
  }

 private:
  void add_flag(field_flag flag) {
    for (const field_flag& known : flags_)
      if (known.name == flag.name) return;
    flags_.push_back(std::move(flag));
  }

  template <class Params>
  void add_flags() {
    const Params defaults{};
    for_each_field(defaults, [this](const field_info& f, const auto& /*member*/) {
      add_flag({std::string{f.name}, std::string{f.help}, std::string{f.unit}});
    });
    checks_.emplace_back([](const field_settings& given) { with_settings(std::vector<Params>(1), given); });
  }

  template <class Params, class Points>
  static sweep<Params> resolve(const Points& points, const plan& p, const field_settings& given) {
    sweep<Params> defaults;
    if constexpr (std::is_invocable_v<const Points&, const plan&>)
      defaults = points(p);
    else
      defaults = points;
    std::vector<Params> all = with_settings(std::vector<Params>(defaults.begin(), defaults.end()), given);
    std::set<std::string> seen;
    std::erase_if(all, [&seen](const Params& point) { return !seen.insert(to_text(to_record(point))).second; });
    return sweep<Params>(std::move(all));
  }

  template <class Params>
  static std::vector<Params> with_settings(std::vector<Params> points, const field_settings& given) {
    Params sample{};
    for_each_field(sample, [&]<class T>(const field_info& field, T& /*member*/) {
      const auto setting = given.find(field.name);
      if (setting == given.end()) return;
      const std::vector<T> values = for_flag(setting->first, [&] { return parse_values<T>(setting->second); });
      detail::check_sweep_size(checked_product(points.size(), values.size()));
      std::vector<Params> product;
      for (Params point : points) {
        for (std::size_t i = 0; i < values.size(); ++i) {
          for_each_field(point, [&]<class U>(const field_info& other, U& member) {
            if constexpr (std::is_same_v<T, U>)
              if (other.name == field.name) member = values[i];
          });
          product.push_back(point);
        }
      }
      points = std::move(product);
    });
    return points;
  }

  std::vector<field_flag> flags_;
  std::set<std::string> type_names_;
  std::vector<std::function<void(const field_settings&)>> checks_;
  std::vector<std::function<std::vector<candidate>(const plan&, const field_settings&)>> sources_;
};

}  // namespace bench::app

/// A program made by `bench_add_suite()` defines this, and the driver supplies `main`.
void bench_suite(bench::app::suite& suite);
