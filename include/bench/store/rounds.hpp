// Two programs measured in turn, for as many rounds as it takes to decide.
#pragma once

#include <bench/store/gate.hpp>

namespace bench::store {

/// Pairing removes drift, so smaller changes can be trusted than between stored runs.
inline constexpr gate_options paired_defaults{.threshold = 0.015, .false_alarm = 0.003, .paired = true};

/// `run(candidate, round)` runs one program once. They go first in turn, so that drift favours neither.
///
/// Unless `rounds` fixes the number, the gate looks after 4, 8 and 12 rounds, and stops when nothing is inconclusive.
/// Each look gets a third of the false-alarm rate.
inline gate_report alternate(const std::function<std::vector<summary>(bool, std::size_t)>& run,
                             gate_options o = paired_defaults, std::optional<std::size_t> rounds = {}) {
  validate(o);
  if (rounds && *rounds < 2) detail::reject("it takes at least 2 rounds to see any noise, not %zu", *rounds);
  const std::vector<std::size_t> looks = rounds ? std::vector{*rounds} : std::vector<std::size_t>{4, 8, 12};
  o.false_alarm /= static_cast<double>(looks.size());
  o.paired = true;
  side baseline;
  side candidate;
  gate_report report;
  for (const std::size_t look : looks) {
    for (std::size_t round = baseline.size(); round < look; ++round)
      for (const bool is_candidate : {round % 2 == 1, round % 2 == 0})
        (is_candidate ? candidate : baseline).push_back(run(is_candidate, round));
    report = compare_runs(baseline, candidate, o);
    if (report.count(verdict::inconclusive) == 0) break;
  }
  return report;
}

}  // namespace bench::store
