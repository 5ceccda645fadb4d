// A device's sensors: one reading, and the summary of those taken during a measurement.
#pragma once

#include <bench/core/statistics.hpp>

namespace bench {

/// Reasons for a lowered clock, as bits.
namespace throttle {
inline constexpr unsigned power = 1;
inline constexpr unsigned thermal = 2;
inline constexpr unsigned other = 4;
inline constexpr const char* names[] = {"power", "thermal", "other"};
}  // namespace throttle

/// What cannot be read is empty.
struct sensor_reading {
  std::optional<double> clock_mhz = {};
  std::optional<double> power_w = {};
  std::optional<double> temperature_c = {};
  std::optional<unsigned> throttle = {};
};

struct telemetry {
  std::optional<interval> clock_mhz = {};
  std::optional<interval> power_w = {};
  std::optional<interval> temperature_c = {};
  /// Every reason that was seen.
  std::optional<unsigned> throttle = {};
  /// In sustained mode only.
  std::optional<double> energy_per_launch_j = {};
  std::optional<int> other_processes = {};

  void add(const sensor_reading& r) {
    widen(clock_mhz, r.clock_mhz);
    widen(power_w, r.power_w);
    widen(temperature_c, r.temperature_c);
    if (r.throttle) throttle = throttle.value_or(0) | *r.throttle;
  }

 private:
  static void widen(std::optional<interval>& range, const std::optional<double>& x) {
    if (x) range = range ? interval{std::fmin(range->low, *x), std::fmax(range->high, *x)} : interval{*x, *x};
  }
};

}  // namespace bench
