// The hardware suites' targets, read from a survey's result file. survey.sh runs it.
#include <bench/report/json_read.hpp>

#include "hardware/hierarchy.hpp"

namespace {

bool all_met = true;

void report(const char* what, double found, double least, double most = INFINITY) {
  const bool met = found >= least && found <= most;
  all_met = all_met && met;
  const std::string range =
      std::isinf(most) ? bench::detail::text("at least %.4g", least) : bench::detail::text("%.4g to %.4g", least, most);
  std::printf("%s: %.4g, target %s: %s\n", what, found, range.c_str(), met ? "met" : "MISSED");
}

void within(const char* what, double found, double expected, double share) {
  report(what, found, expected * (1 - share), expected * (1 + share));
}

/// The first whose name starts so, or the last.
hardware::found_level level_named(const std::vector<hardware::found_level>& levels, const char* name,
                                  bool last = false) {
  std::optional<hardware::found_level> found;
  for (const hardware::found_level& l : levels)
    if (l.claim.name.starts_with(name) && (last || !found)) found = l;
  if (!found || found->latency == nullptr || (found->bandwidth == nullptr && !last))
    throw bench::error{std::string{"the survey did not find "} + name};
  return *found;
}

/// The latencies and the L2 bandwidth are gpu-benches' on an H200.
void report_hopper(const std::vector<bench::result>& results, const std::vector<hardware::found_level>& levels) {
  using hardware::figure_of;
  const bench::device_info& device = results.front().device;
  const hardware::found_level l1 = level_named(levels, "L1");
  const hardware::found_level l2 = level_named(levels, "L2");
  report("L1 read, percent of 128 B/cycle/SM", figure_of(*l1.bandwidth, "bytes_per_cycle_per_cu") / 1.28, 90);
  within("L1 capacity, KiB", l1.capacity_bytes / bench::Ki, 256, 0.25);
  within("L2 capacity, MiB", level_named(levels, "L2", true).capacity_bytes / bench::Mi,
         static_cast<double>(device.l2_bytes) / bench::Mi, 0.25);
  if (!bench::detail::contains(device.name, "H200")) return;
  report("L2 read, TB/s", hardware::bytes_per_s(*l2.bandwidth) / 1e12, 9.7);
  within("L1 latency, cycles", figure_of(*l1.latency, "latency_cycles"), 34, 0.05);
  within("L2 latency, cycles", figure_of(*l2.latency, "latency_cycles"), 283, 0.05);
  within("memory latency, cycles", figure_of(*level_named(levels, "memory").latency, "latency_cycles"), 687, 0.1);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw bench::usage_error{"usage: measure-survey RESULTS.json SECONDS"};
  const std::vector<bench::result> results = bench::read_json_file(argv[1]).results;
  const std::vector<hardware::found_level> levels = hardware::hierarchy_of(results);
  const hardware::found_level memory = level_named(levels, "memory");
  const bench::device_info& device = results.front().device;
  report("the survey's time with compilation, s", std::stod(argv[2]), 0, device.backend == "cpu" ? 30 : 60);
  if (device.backend == "cpu") return all_met ? 0 : 1;
  for (const bench::result& r : results)
    if (r.name == "read")
      within("the largest working set over stream read",
             hardware::bytes_per_s(*memory.bandwidth) / hardware::bytes_per_s(r), 1, 0.05);
  if (device.arch == "sm_90") report_hopper(results, levels);
  return all_met ? 0 : 1;
} catch (const std::exception& e) {
  std::fprintf(stderr, "measure-survey: %s\n", e.what());
  return 2;
}
