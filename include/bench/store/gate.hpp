// Decides, case by case, whether a candidate is slower than a baseline. docs/gate.md gives the rules.
#pragma once

#include <array>
#include <bench/store/noise.hpp>
#include <bench/store/summary.hpp>
#include <map>
#include <tuple>
#include <unordered_map>

namespace bench::store {

/// Worst first.
enum class verdict { failed, missing, slower, inconclusive, incomparable, faster, same };
inline constexpr const char* verdict_names[] = {"failed",       "missing", "slower", "inconclusive",
                                                "incomparable", "faster",  "same"};
constexpr const char* name_of(verdict v) { return verdict_names[static_cast<int>(v)]; }

/// Taken for the noise between runs where nothing shows it. It is generous, and still lets no gross change pass.
inline constexpr double assumed_noise = 0.02;

struct gate_options {
  /// A change must exceed both this fraction of the baseline's time and `floor`.
  double threshold = 0.03;
  seconds floor{50e-9};
  /// The chance, over all cases together, that noise alone makes any seem slower.
  double false_alarm = 0.02;
  /// The relative standard deviation between runs, for cases that have one run a side. Unset: `assumed_noise`.
  std::optional<double> noise = {};
  /// Run i of each side was made next to run i of the other.
  bool paired = false;
  bool allow_different_devices = false;
  /// An inconclusive case that looks slower fails the gate too.
  bool strict = false;
};

/// The cases of each run.
using side = std::vector<std::vector<summary>>;

struct finding {
  std::string identity = {};
  store::verdict verdict = store::verdict::incomparable;
  std::string note = {};
  /// Geometric means of the runs' medians.
  std::optional<double> baseline_s = {};
  std::optional<double> candidate_s = {};
  std::size_t baseline_runs = 0;
  std::size_t candidate_runs = 0;
  /// 0.1 is 10% slower.
  std::optional<double> change = {};
  /// Of the change, at 90% for this case alone. Empty if the noise is unknown.
  std::optional<interval> range = {};
  bool fails_gate = false;
};

struct gate_report {
  /// Worst first.
  std::vector<finding> findings;
  std::array<std::size_t, std::size(verdict_names)> counts = {};
  /// Cases that had times to compare, and those of them whose noise is unknown.
  std::size_t compared = 0;
  std::size_t without_noise = 0;
  /// Follow-ups that did not fail. They have no finding.
  std::size_t left_out = 0;
  bool passed = false;

  [[nodiscard]] std::size_t count(verdict v) const { return counts[static_cast<std::size_t>(v)]; }
};

namespace gating {

/// One case, by one method on one model of device, over the runs of one side.
struct series {
  const summary* first = nullptr;
  /// The worst ending that was not ok.
  const summary* trouble = nullptr;
  std::vector<std::size_t> runs = {};
  std::vector<double> logs = {};
  /// A case that one run holds several times still counts as one run.
  double repeats = 0;
  bool matched = false;

  void add(std::size_t run, const summary& s) {
    if (s.status != status::ok && (trouble == nullptr || s.status > trouble->status)) trouble = &s;
    if (s.status != status::ok || !s.median_s) return;
    if (runs.empty() || runs.back() != run) {
      runs.push_back(run);
      logs.push_back(0);
      repeats = 0;
    }
    logs.back() += (std::log(*s.median_s) - logs.back()) / ++repeats;
  }

  [[nodiscard]] bool timed() const { return !logs.empty(); }
  [[nodiscard]] bool ended(status s) const { return trouble != nullptr && trouble->status == s; }
  [[nodiscard]] bool failed() const { return trouble != nullptr && !ended(status::skipped); }
  /// It does not fit or does not apply, and never ran.
  [[nodiscard]] bool gap() const { return !timed() && (ended(status::skipped) || ended(status::oom)); }
  [[nodiscard]] std::string ending() const {
    if (trouble == nullptr) return "no time was recorded";
    return name_of(trouble->status) + (trouble->reason.empty() ? "" : ": " + trouble->reason);
  }
};

/// The baseline's series of one case, and the candidate's.
using both_sides = std::array<std::vector<series>, 2>;

inline std::vector<both_sides> group(const side& baseline, const side& candidate) {
  std::vector<both_sides> cases;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const std::size_t which : {0U, 1U}) {
    const side& runs = which == 0 ? baseline : candidate;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      for (const summary& s : runs[run]) {
        const auto [place, is_new] = places.try_emplace(s.identity, cases.size());
        if (is_new) cases.emplace_back();
        std::vector<series>& known = cases[place->second][which];
        const auto alike = std::find_if(known.begin(), known.end(), [&s](const series& other) {
          return other.first->method == s.method && other.first->device == s.device;
        });
        (alike != known.end() ? *alike : known.emplace_back(series{&s})).add(run, s);
      }
    }
  }
  return cases;
}

/// Follow-ups differ from run to run, and gather where times are least steady, so only their failures count.
inline bool is_left_out(const both_sides& c) {
  return std::all_of(c[0].begin(), c[0].end(), [](const series& s) { return s.first->follow_up; }) &&
         std::all_of(c[1].begin(), c[1].end(), [](const series& s) { return s.first->follow_up && !s.failed(); });
}

/// The candidate's series that is most like `old`. A different method or device is chosen only if no series of the
/// baseline has it, so that a mode which the candidate dropped is missing.
inline series* partner_of(const series& old, both_sides& c) {
  series* best = nullptr;
  for (series& s : c[1]) {
    const auto alike = [&s](const series& other) {
      return other.first->method == s.first->method && other.first->device == s.first->device;
    };
    if (alike(old)) return &s;
    if (std::any_of(c[0].begin(), c[0].end(), alike)) continue;
    if (best == nullptr || (s.first->method == old.first->method && best->first->method != old.first->method))
      best = &s;
  }
  return best;
}

/// The verdict of a pair whose times are not to be compared, with the reason. Either series may be absent.
inline std::optional<std::pair<verdict, std::string>> obstacle(const series* old, const series* now,
                                                               const gate_options& o) {
  const bool gap_before = old != nullptr && old->gap();
  if (now == nullptr) return {{gap_before ? verdict::incomparable : verdict::missing, "not in the candidate"}};
  if (gap_before && now->gap()) return {{verdict::incomparable, "ran on neither side; " + now->ending()}};
  if (now->failed()) return {{verdict::failed, now->ending()}};
  if (old == nullptr) return {{verdict::incomparable, "not in the baseline"}};
  if (now->gap()) return {{verdict::missing, now->ending()}};
  if (!old->timed()) return {{verdict::incomparable, "in the baseline, " + old->ending()}};
  if (!now->timed()) return {{verdict::incomparable, "in the candidate, " + now->ending()}};
  if (old->first->method != now->first->method)
    return {{verdict::incomparable, "methods differ: " + old->first->method + " against " + now->first->method}};
  if (old->first->device != now->first->device && !o.allow_different_devices)
    return {{verdict::incomparable, "devices differ: " + old->first->device + " against " + now->first->device +
                                        "; --allow-different-devices compares them"}};
  return std::nullopt;
}

inline difference difference_between(const series& old, const series& now, bool paired) {
  std::vector<double> changes;
  for (std::size_t i = 0, k = 0; paired && i < old.runs.size(); ++i) {
    while (k < now.runs.size() && now.runs[k] < old.runs[i]) ++k;
    if (k < now.runs.size() && now.runs[k] == old.runs[i]) changes.push_back(now.logs[k] - old.logs[i]);
  }
  return changes.size() > 1 ? difference_of_pairs(std::move(changes)) : difference_of(old.logs, now.logs);
}

/// Collects the findings, then judges those with times together, since each is one of many chances to err.
class jury {
 public:
  explicit jury(const gate_options& o) : options_{o} {}

  /// `several` says that the case has more than one series on a side, which the note then tells apart.
  void hear(const series* old, const series* now, bool several) {
    const summary& subject = *(old != nullptr ? old : now)->first;
    finding f{subject.identity};
    const auto describe = [](const series* s, std::optional<double>& time_s, std::size_t& runs) {
      if (s == nullptr || !s->timed()) return;
      time_s = std::exp(moments::mean(s->logs));
      runs = s->logs.size();
    };
    describe(old, f.baseline_s, f.baseline_runs);
    describe(now, f.candidate_s, f.candidate_runs);
    if (auto found = obstacle(old, now, options_)) {
      f.verdict = found->first;
      f.note = std::move(found->second);
      f.fails_gate = f.verdict != verdict::incomparable;
    } else {
      timed_.emplace_back(report_.findings.size(), difference_between(*old, *now, options_.paired));
      if (old->first->device != now->first->device) f.note = old->first->device + " against " + now->first->device;
    }
    if (several) detail::append(f.note, "; ", subject.method + " on " + subject.device);
    report_.findings.push_back(std::move(f));
  }

  void leave_out() { ++report_.left_out; }

  gate_report decide() {
    std::vector<noise> noises;
    noises.reserve(timed_.size());
    for (const auto& [index, d] : timed_) noises.push_back(d.scatter);
    const noise common = common_noise(noises);
    report_.compared = timed_.size();
    for (const auto& [index, d] : timed_) judge(report_.findings[index], d, common);
    report_.passed = report_.compared > 0;
    for (const finding& f : report_.findings) {
      ++report_.counts[static_cast<std::size_t>(f.verdict)];
      if (f.fails_gate) report_.passed = false;
    }
    std::sort(report_.findings.begin(), report_.findings.end(), [](const finding& a, const finding& b) {
      return std::tie(a.verdict, b.change, a.identity, a.note) < std::tie(b.verdict, a.change, b.identity, b.note);
    });
    return std::move(report_);
  }

 private:
  /// Standard errors: those that make a change significant, and those of a case's own interval.
  struct limits {
    double significant;
    double range;
  };

  const limits& limits_for(double freedom) {
    const auto [place, is_new] = limits_.try_emplace(freedom);
    if (is_new)
      place->second = {critical_t(options_.false_alarm / static_cast<double>(timed_.size()), freedom),
                       critical_t(0.05, freedom)};
    return place->second;
  }

  void judge(finding& f, const difference& d, const noise& common) {
    const double margin = std::fmax(options_.threshold, options_.floor.count() / *f.baseline_s);
    f.change = std::expm1(d.mean);
    const bool large = std::fabs(*f.change) > margin;
    const bool assumed = d.scatter.freedom == 0 && !options_.noise;
    report_.without_noise += assumed ? 1 : 0;
    constexpr double known_exactly = 1000;
    const double stated = options_.noise.value_or(assumed_noise);
    const noise n = d.scatter.freedom > 0 ? moderated(d.scatter, common) : noise{stated * stated, known_exactly};
    const double standard_error = std::sqrt(n.variance * d.weight);
    const limits& t = limits_for(n.freedom);
    const interval range{std::expm1(d.mean - t.range * standard_error), std::expm1(d.mean + t.range * standard_error)};
    if (!assumed) f.range = range;
    const bool within = assumed ? !large : range.low >= -margin && range.high <= margin;
    if (large && std::fabs(d.mean) > t.significant * standard_error)
      f.verdict = d.mean > 0 ? verdict::slower : verdict::faster;
    else
      f.verdict = within ? verdict::same : verdict::inconclusive;
    f.fails_gate = f.verdict == verdict::slower || (options_.strict && *f.change > margin);
  }

  gate_options options_;
  gate_report report_;
  std::vector<std::pair<std::size_t, difference>> timed_;
  std::map<double, limits> limits_;
};

}  // namespace gating

/// Throws a `usage_error` that names the option at fault.
inline void validate(const gate_options& o) {
  if (!is_finite(o.threshold) || o.threshold < 0) detail::reject("the threshold must not be negative");
  if (!is_finite(o.floor.count()) || o.floor.count() < 0) detail::reject("the floor must not be negative");
  if (!(o.false_alarm > 0 && o.false_alarm < 0.5)) detail::reject("the false-alarm rate must lie between 0 and 50%%");
  if (o.noise) detail::require_positive("the noise", *o.noise);
}

/// Each run gives a case one figure, its median: samples within a run say nothing of how runs differ.
inline gate_report compare_runs(const side& baseline, const side& candidate, const gate_options& o = {}) {
  validate(o);
  gating::jury jury{o};
  for (gating::both_sides& c : gating::group(baseline, candidate)) {
    if (gating::is_left_out(c)) {
      jury.leave_out();
      continue;
    }
    const bool several = c[0].size() > 1 || c[1].size() > 1;
    for (const gating::series& old : c[0]) {
      gating::series* now = gating::partner_of(old, c);
      if (now != nullptr) now->matched = true;
      jury.hear(&old, now, several);
    }
    for (const gating::series& now : c[1])
      if (!now.matched) jury.hear(nullptr, &now, several);
  }
  return jury.decide();
}

}  // namespace bench::store
