// The hardware suites' targets, read from a survey's result file. survey.sh runs it.
#include <fmt/format.h>

#include <bench/report/json_read.hpp>

#include "figure.hpp"
#include "support/hardware/hierarchy.hpp"

namespace {

/// The first level whose name has this prefix; with `last`, the last such level.
hardware::found_level level_named(const std::vector<hardware::found_level>& levels, const char* name,
                                  bool last = false) {
  std::optional<hardware::found_level> found;
  for (const hardware::found_level& l : levels)
    if (l.claim.name.starts_with(name) && (last || !found)) found = l;
  if (!found || found->latency == nullptr || (found->bandwidth == nullptr && !last))
    throw bench::error{std::string{"the survey did not find "} + name};
  return *found;
}

/// The targets for the latencies are gpu-benches' figures, and are judged only on an H200.
void report_hopper(const bench::device_info& device, const std::vector<hardware::found_level>& levels) {
  using hardware::figure_of;
  const hardware::found_level l1 = level_named(levels, "L1");
  const hardware::found_level l2 = level_named(levels, "L2");
  const auto on_h200 = [&](const char* target) { return bench::detail::contains(device.name, "H200") ? target : ""; };
  figure("L1 read, percent of 128 B/cycle/SM", figure_of(*l1.bandwidth, "bytes_per_cycle_per_cu") / 1.28, ">= 90");
  figure("L1 capacity, KiB", l1.capacity_bytes / bench::Ki, "256 +- 25%");
  figure("L2 capacity, MiB", level_named(levels, "L2", true).capacity_bytes / bench::Mi,
         fmt::format("{:g} +- 25%", static_cast<double>(device.l2_bytes) / bench::Mi));
  figure("the L2's plateau, with some hits in L1, TB/s", hardware::bytes_per_s(*l2.bandwidth) / 1e12);
  figure("L1 latency, cycles", figure_of(*l1.latency, "latency_cycles"), on_h200("32 +- 5%"));
  figure("L2 latency, cycles", figure_of(*l2.latency, "latency_cycles"), on_h200("283 +- 5%"));
  figure("memory latency, cycles", figure_of(*level_named(levels, "memory").latency, "latency_cycles"),
         on_h200("687 +- 10%"));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw bench::usage_error{"usage: measure-survey RESULTS.json SECONDS"};
  const std::vector<bench::result> results = bench::read_json_file(argv[1]).results;
  const std::vector<hardware::found_level> levels = hardware::hierarchy_of(results);
  const hardware::found_level memory = level_named(levels, "memory");
  const bench::device_info& device = results.front().device;
  figure("the survey with its compilation, s", std::stod(argv[2]), device.backend == "cpu" ? "<= 30" : "<= 60");
  if (device.backend == "cpu") return 0;
  double stream_read = NAN;
  for (const bench::result& r : results)
    if (r.name == "read" && r.ok()) stream_read = hardware::bytes_per_s(r);
  figure("the largest working set over stream read", hardware::bytes_per_s(*memory.bandwidth) / stream_read, "1 +- 5%");
  if (device.arch == "sm_90") report_hopper(device, levels);
} catch (const std::exception& e) {
  return failure("measure-survey", e);
}
