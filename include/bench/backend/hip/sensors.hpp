// Telemetry through ROCm SMI. It only reads. Without the header at build time or the library at run time, readings
// are empty.
#pragma once

#include <bench/backend/gpu/library.hpp>
#include <bench/core/owned.hpp>
#include <bench/core/telemetry.hpp>

#if __has_include(<rocm_smi/rocm_smi.h>) && (__has_include(<libdrm/drm.h>) || !__has_include(<rocm_smi/rocm_smi_logger.h>))
#include <rocm_smi/rocm_smi.h>

namespace bench::hip {

class sensors : detail::pinned {
 public:
  /// SMI numbers devices in its own way and ignores HIP_VISIBLE_DEVICES, so the PCI address picks the device.
  explicit sensors(const std::string& pci_address) {
    const auto start = BENCH_SYMBOL(library_, rsmi_init);
    started_ = start != nullptr && start(0) == RSMI_STATUS_SUCCESS;
    std::uint32_t count = 0;
    if (started_) ok(BENCH_SYMBOL(library_, rsmi_num_monitor_devices), &count);
    for (std::uint32_t i = 0; i < count && !device_; ++i) {
      std::uint64_t id = 0;
      if (ok(BENCH_SYMBOL(library_, rsmi_dev_pci_id_get), i, &id) && address_of(id) == pci_address) device_ = i;
    }
  }
  ~sensors() {
    if (started_) ok(BENCH_SYMBOL(library_, rsmi_shut_down));
  }

  sensor_reading read() {
    sensor_reading out;
    if (!device_) return out;
    roomy<rsmi_frequencies_t> clocks{};
    if (ok(BENCH_SYMBOL(library_, rsmi_dev_gpu_clk_freq_get), *device_, RSMI_CLK_TYPE_SYS, &clocks.value) &&
        clocks.value.current < clocks.value.num_supported && clocks.value.num_supported <= RSMI_MAX_NUM_FREQUENCIES)
      out.clock_mhz = static_cast<double>(clocks.value.frequency[clocks.value.current]) * 1e-6;
    std::uint64_t microwatts = 0;
    if (ok(BENCH_SYMBOL(library_, rsmi_dev_power_ave_get), *device_, 0U, &microwatts))
      out.power_w = static_cast<double>(microwatts) * 1e-6;
    std::int64_t millidegrees = 0;
    if (ok(BENCH_SYMBOL(library_, rsmi_dev_temp_metric_get), *device_, RSMI_TEMP_TYPE_JUNCTION, RSMI_TEMP_CURRENT,
           &millidegrees))
      out.temperature_c = static_cast<double>(millidegrees) * 1e-3;
    return out;
  }

  std::optional<double> energy_j() { return std::nullopt; }
  std::optional<int> other_processes() { return std::nullopt; }

 private:
  template <class T>
  struct roomy {
    T value;
    char spare[16384];
  };

  template <class Function, class... Args>
  static bool ok(Function f, Args... arguments) {
    return f != nullptr && f(arguments...) == RSMI_STATUS_SUCCESS;
  }

  static std::string address_of(std::uint64_t id) {
    const auto part = [id](int shift, std::uint64_t mask) { return static_cast<unsigned>(id >> shift & mask); };
    return detail::text("%04x:%02x:%02x.%x", part(32, 0xffffffff), part(8, 0xff), part(3, 0x1f), part(0, 7));
  }

  detail::shared_library library_{"librocm_smi64.so", "librocm_smi64.so.1"};
  bool started_ = false;
  std::optional<std::uint32_t> device_;
};

}  // namespace bench::hip
#else
#include <bench/backend/gpu/no_sensors.hpp>

namespace bench::hip {
using sensors = detail::no_sensors;
}
#endif
