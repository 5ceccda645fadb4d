#include "reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/app/detail/console.hpp>
#include <bench/app/devices.hpp>
#include <bench/report/table.hpp>
#include <bench/rtc/cache.hpp>

#include "support/dnn/builtin/program.hpp"

namespace dnn {
namespace {

using bench::Ki;

/// From AMD's ISA guides and the CUDA programming guide. Registers are those of one lane of a SIMD.
struct architecture {
  std::string_view name;
  int compute_units, wave_size;
  std::size_t block_kib, unit_kib;
  int simds, registers, register_grain, most_waves;
};

constexpr architecture architectures[] = {
    {"gfx90a", 104, 64, 64, 64, 4, 512, 8, 8},    {"gfx942", 304, 64, 64, 64, 4, 512, 8, 8},
    {"gfx950", 256, 64, 160, 160, 4, 512, 8, 8},  {"gfx1100", 96, 32, 64, 64, 2, 1536, 24, 16},
    {"gfx1201", 64, 32, 64, 64, 2, 1536, 24, 16}, {"sm_80", 108, 32, 163, 164, 4, 512, 8, 16},
    {"sm_90", 132, 32, 227, 228, 4, 512, 8, 16},
};

}  // namespace

std::function<std::string(const std::vector<bench::result>&)> metric_table(const std::string& metric) {
  const std::size_t chosen = bench::app::parse_choice(metric, {"time", "throughput", "bandwidth"});
  return [chosen](const std::vector<bench::result>& results) {
    std::vector<bench::record> shapes;
    std::vector<std::size_t> rows;
    for (const bench::result& r : results) {
      bench::record shape = r.params;
      std::erase_if(shape, [](const bench::entry& e) { return e.name == "engine"; });
      if (shapes.empty() || shapes.back() != shape) shapes.push_back(shape);
      rows.push_back(shapes.size() - 1);
    }
    bench::table t{shapes.size()};
    for (std::size_t row = 0; row < shapes.size(); ++row)
      for (const bench::entry& e : shapes[row]) t[e.name].cells[row] = e.value.text();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bench::result& r = results[i];
      const double time = r.ok() ? r.median_s() : 1;
      const double x =
          std::array{time * 1e3, r.work.flops.value_or(0) / time / 1e12, r.work.bytes.value_or(0) / time / 1e9}[chosen];
      t[bench::find(r.params, "engine")->text() + std::array{", ms", ", TFLOP/s", ", GB/s"}[chosen]].cells[rows[i]] =
          r.ok() ? fmt::format("{:.5g}", x) : name_of(r.status);
    }
    return t.text();
  };
}

bench::device_info device_like(const std::string& arch) {
  std::vector<std::string> names;
  for (const architecture& a : architectures) names.emplace_back(a.name);
  const architecture& a = architectures[bench::app::parse_choice(arch == "sm_90a" ? "sm_90" : arch, names)];
  return {.backend = arch.starts_with("gfx") ? "hip" : "cuda",
          .arch = std::string{a.name},
          .compute_units = a.compute_units,
          .wave_size = a.wave_size,
          .shared_bytes_per_block = a.block_kib * Ki,
          .shared_bytes_per_unit = a.unit_kib * Ki};
}

double waves_per_simd(const bench::device_info& device, int registers, std::size_t shared_bytes, std::size_t threads) {
  for (const architecture& a : architectures) {
    if (a.name != device.arch || registers <= 0) continue;
    const int in_block = bench::ceil_div(static_cast<int>(threads), a.wave_size);
    const int by_registers =
        std::min(a.most_waves, a.registers / (bench::ceil_div(registers, a.register_grain) * a.register_grain));
    // The blocks of an RDNA card share a pair of compute units, and NVIDIA's driver keeps 1 KiB for each.
    const int pooled = a.simds == 2 ? 2 : 1;
    const std::size_t each = shared_bytes + (device.backend == "cuda" ? Ki : 0);
    int blocks = by_registers * a.simds * pooled / in_block;
    if (each != 0) blocks = std::min(blocks, pooled * static_cast<int>(a.unit_kib * Ki) / static_cast<int>(each));
    return static_cast<double>(blocks * in_block) / (a.simds * pooled);
  }
  return 0;
}

void print_resources(const bench::app::suite& suite, const aiter_suite& own, bench::app::field_settings given,
                     const std::string& device) {
  const bench::device_info info = given.contains("arch")
                                      ? bench::app::for_flag("arch", [&] { return device_like(given.at("arch")); })
                                      : bench::app::open_device(device)->info();
  if (info.backend == "cpu") throw bench::usage_error{"--print_vgpr needs a GPU, or an --arch such as gfx942"};
  const std::unique_ptr<bench::rtc::compiler> compiler =
      info.backend == "hip" ? bench::app::open_hiprtc() : bench::app::open_nvrtc();
  given["engine"] = "builtin";
  std::vector<bench::record> rows;
  for (const bench::candidate& c : suite.cases({info, false, false, given})) {
    bench::record row = c.params;
    std::erase_if(row, [](const bench::entry& e) { return e.name == "engine"; });
    try {
      for (const operation& op : own.problem_of(c.params, info).operations) {
        const builtin::program p =
            builtin::program_of(op, info, own.tiling_of ? own.tiling_of(c.params) : builtin::tiling{});
        for (const builtin::step& s : p.steps) {
          const bench::rtc::resources r =
              bench::rtc::disk_cache{}
                  .compile(*compiler, s.request, info.arch == "sm_90" ? "sm_90a" : info.arch)
                  .kernels.at(0)
                  .resources;
          const std::size_t shared = static_cast<std::size_t>(r.shared_bytes) + s.geometry.dynamic_shared_bytes;
          const double waves = waves_per_simd(info, r.registers, shared, s.geometry.block.x);
          rows.push_back(row);
          rows.back().insert(
              rows.back().end(),
              {{"kernel", s.request.kernels[0].expression},
               {info.backend == "hip" ? "VGPRs" : "registers", r.registers},
               {"spills", r.spills},
               {"LDS, bytes", shared},
               {"waves/SIMD", waves > 0 ? fmt::format("{:.{}f}", waves, waves == std::floor(waves) ? 0 : 2) : "?"},
               {"method", p.method + (p.emulated_in ? ", emulated" : "")}});
        }
      }
    } catch (const bench::skip& e) {
      bench::set(rows.emplace_back(row), "method", std::string{"skipped: "} + e.what());
    }
  }
  bench::table t{rows.size()};
  for (std::size_t row = 0; row < rows.size(); ++row)
    for (const bench::entry& e : rows[row]) t[e.name].cells[row] = e.value.text();
  t["method"].right_aligned = false;
  bench::app::show(info.arch + ", by " + (info.backend == "hip" ? "hipRTC" : "NVRTC") + "\n\n" + t.text());
}

}  // namespace dnn
