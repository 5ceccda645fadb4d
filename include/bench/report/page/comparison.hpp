// Two runs, case by case, as a page shows them. The verdicts come from the caller: the gate is in a later layer.
#pragma once

#include <bench/report/page/data.hpp>

namespace bench::page {

struct change {
  std::string identity = {};
  std::string verdict = {};
  std::optional<double> baseline_s = {};
  std::optional<double> candidate_s = {};
  /// 0.1 is 10% slower.
  std::optional<double> fraction = {};
  std::string note = {};
};

/// The first run is the baseline, and the second the candidate.
struct comparison {
  std::string headline = {};
  bool passed = true;
  std::string remark = {};
  std::vector<change> changes = {};
};

inline std::string comparison_sheet(const comparison& c) {
  sheet out{c.changes.size()};
  for (const char* heading : {"case", "verdict", "baseline", "candidate", "change"}) out.reserve(heading);
  for (std::size_t i = 0; i < c.changes.size(); ++i) {
    const change& one = c.changes[i];
    out.put(i, "case", one.identity);
    out.put(i, "verdict", one.verdict);
    if (one.baseline_s) out.put(i, "baseline", time_text(*one.baseline_s), *one.baseline_s);
    if (one.candidate_s) out.put(i, "candidate", time_text(*one.candidate_s), *one.candidate_s);
    if (one.fraction) out.put(i, "change", detail::change_text(*one.fraction), *one.fraction);
    out.put(i, "note", one.note);
  }
  return out.json();
}

/// Bars for the largest changes, coloured by verdict. Empty if no case has a time on both sides.
inline std::optional<plot::chart> comparison_chart(const comparison& c) {
  constexpr std::size_t most_bars = 16;
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < c.changes.size(); ++i)
    if (const change& one = c.changes[i]; one.fraction && plot::is_drawable(*one.fraction))
      order.emplace_back(-std::fabs(std::log1p(*one.fraction)), i);
  if (order.empty()) return std::nullopt;
  std::sort(order.begin(), order.end());
  plot::chart out{plot::kind::bars, "Change in time from baseline to candidate",
                  order.size() > most_bars ? text("The largest %zu of %zu", most_bars, order.size()) : ""};
  order.resize(std::min(order.size(), most_bars));
  for (auto& each : order) each.first = -*c.changes[each.second].fraction;
  std::sort(order.begin(), order.end());
  out.y = {.label = "change in time, %; less is faster", .from_zero = true};
  out.series = {{"same or unclear"}, {"slower"}, {"faster"}};
  for (const auto& each : order) {
    const change& one = c.changes[each.second];
    const std::string percent = detail::change_text(*one.fraction);
    out.series[one.verdict == "slower"   ? 1
               : one.verdict == "faster" ? 2
                                         : 0]
        .points.push_back({static_cast<double>(out.x.names.size()),
                           100 * *one.fraction,
                           {},
                           percent,
                           one.identity + "\n" + percent + ", " + one.verdict});
    out.x.names.push_back(one.identity);
  }
  return out;
}

}  // namespace bench::page
