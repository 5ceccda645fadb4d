// What a set of results has in common: when and where it was measured.
#pragma once

#include <unistd.h>

#include <bench/core/result.hpp>
#include <ctime>
#include <random>

namespace bench {
namespace detail {

inline std::string utc_text(std::time_t time) {
  char buffer[32];
  std::tm utc{};
  return {buffer, std::strftime(buffer, sizeof buffer, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &utc))};
}

}  // namespace detail

struct run_info {
  /// 128 random bits in hexadecimal.
  std::string id;
  /// UTC, as in 2026-01-31T12:00:00Z.
  std::string started;
  std::string host;
  /// False if the run ended before its last case.
  bool complete = true;
  std::string bench_version = version;
  /// Such as the command line, the compiler and the git revision.
  record details = {};
  /// What the suite concluded from its results, as lines of plain text.
  std::string summary = {};

  /// A run that starts now, on this machine.
  static run_info begin() {
    run_info run;
    std::random_device entropy;
    for (int i = 0; i < 4; ++i) run.id += detail::text("%08x", entropy());
    run.started = detail::utc_text(std::time(nullptr));
    char buffer[256] = {};
    if (gethostname(buffer, sizeof buffer - 1) == 0) run.host = buffer;
    return run;
  }
};

/// What one result file holds.
struct run_results {
  run_info run;
  std::vector<result> results;
};

}  // namespace bench
