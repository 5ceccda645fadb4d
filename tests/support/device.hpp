// The device that a run of the device tests is about.
#pragma once

#include <bench/app/devices.hpp>
#include <bench/backend/scripted.hpp>

#include "catch.hpp"

namespace test {

/// "scripted", or anything that --device takes.
inline std::string device_name() { return bench::detail::environment("BENCH_TEST_DEVICE").value_or("auto"); }

/// Skips if the device is not there.
inline std::unique_ptr<bench::device> open_device() {
  const std::string name = device_name();
  if (name == "scripted") return std::make_unique<bench::scripted::device>();
  try {
    return bench::app::open_device(name);
  } catch (const bench::usage_error& e) {
    skip(e.what());
  }
}

/// One for the whole process, so that it is warmed up once.
inline bench::device& device() {
  static const std::unique_ptr<bench::device> opened = open_device();
  return *opened;
}

inline bool has_trace() {
  std::string why_not;
  if (!device().start_trace(why_not)) {
    WARN("skipped in part: there is no trace, because " << why_not);
    return false;
  }
  device().stop_trace();
  return true;
}

}  // namespace test
