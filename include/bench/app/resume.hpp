// Finding the run that `--resume` continues.
#pragma once

#include <bench/app/outputs.hpp>

namespace bench::app {

/// Why an earlier run's results cannot stand for those that would be measured now, or "".
inline std::string why_not_resumable(const run_results& earlier, const run_info& now, device_info device) {
  const auto same = [&](const char* key) {
    const value* before = find(earlier.run.details, key);
    return before != nullptr && *before == *find(now.details, key);
  };
  if (!same("binary")) return "another binary";
  if (!same("request")) return "another method";
  if (device.uuid.empty() && earlier.run.host != now.host) return "another machine";
  for (const result& r : earlier.results) {
    device.index = r.device.index;  // an index is not an identity
    if (r.device != device) return "another device or driver";
  }
  return {};
}

/// A JSON file that cannot be resumed would be written over, so it gets a new name.
inline void set_aside(const std::string& path, const std::string& why) {
  std::string kept;
  for (int n = 1; kept.empty() || std::filesystem::exists(kept); ++n) kept = path + "." + std::to_string(n);
  std::filesystem::copy_file(path, kept);
  std::fprintf(stderr, "Reusing nothing of %s, which is from %s; it is kept as %s\n", path.c_str(), why.c_str(),
               kept.c_str());
}

/// The JSON file's run if that can be resumed, else the database's latest that can, else `now` with no results.
inline run_results run_to_resume(const settings& given, store::database* db, const run_info& now,
                                 const device_info& device) {
  if (is_plain_file(given.json) && std::filesystem::exists(given.json)) {
    run_results earlier = read_whole_lines(given.json);
    const std::string why_not = why_not_resumable(earlier, now, device);
    if (why_not.empty()) {
      // The database is written first, so it may hold one more.
      std::vector<result> stored = db != nullptr ? db->results_of(earlier.run.id) : std::vector<result>{};
      if (stored.size() > earlier.results.size()) earlier.results = std::move(stored);
      return earlier;
    }
    set_aside(given.json, why_not);
  }
  std::vector<run_info> runs = db != nullptr ? db->runs() : std::vector<run_info>{};
  std::reverse(runs.begin(), runs.end());
  for (const run_info& run : runs) {
    if (!why_not_resumable({run, {}}, now, device).empty()) continue;
    run_results earlier{run, db->results_of(run.id)};
    if (why_not_resumable(earlier, now, device).empty()) return earlier;
  }
  return {now, {}};
}

}  // namespace bench::app
