// The durations of kernels by CUPTI, which stamps each one's start and end on the device.
#pragma once

#include <cupti.h>

#include <bench/core/error.hpp>
#include <cstdlib>
#include <mutex>

namespace trace {

// CUPTI's callbacks take no pointer of the caller's, and come on a thread of its own.
inline std::mutex lock;
inline std::vector<double> durations_s;

inline void check(CUptiResult code) {
  const char* text = "unknown error";
  if (code != CUPTI_SUCCESS && cuptiGetResultString(code, &text) == CUPTI_SUCCESS)
    throw bench::error{std::string{"CUPTI: "} + text};
}

inline void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{1} << 22;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

inline void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                        std::size_t used) {
  const std::lock_guard held{lock};
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of the record only add fields at its end.
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    durations_s.push_back(static_cast<double>(kernel->end - kernel->start) * 1e-9);
  }
  std::free(buffer);
}

/// Tracing slows every later launch, so start it after everything else has been measured.
inline void start() {
  check(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
  check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

/// The kernels that have finished since the last call.
inline std::vector<double> take() {
  check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  const std::lock_guard held{lock};
  return std::exchange(durations_s, {});
}

}  // namespace trace
