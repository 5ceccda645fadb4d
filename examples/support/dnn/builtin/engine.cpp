#include "engine.hpp"

#include <fmt/format.h>

#include "numbers.hip.hpp"
#include "program.hpp"

namespace dnn::builtin {
namespace {

class kernels final : public engine {
 public:
  kernels(bench::context& ctx, const tiling& requested, bool report)
      : ctx_{ctx}, target_{bench::rtc::target::of(ctx.device())}, requested_{requested}, report_{report} {}

  prepared prepare(const operation& op) override {
    const program p = program_of(op, target_.info(), requested_);
    std::vector<loaded> all;
    for (const step& s : p.steps) {
      all.push_back({target_.load(s.request).front(), s.geometry, s.arguments});
      if (report_) note(all.back());
    }
    const auto bind = [this, all](const addresses& at, void* workspace) -> launcher {
      std::vector<std::string> arguments;
      arguments.reserve(all.size());
      for (const loaded& l : all) arguments.push_back(l.arguments(at, workspace));
      return [this, all, arguments](bench::stream s) mutable {
        for (std::size_t i = 0; i < all.size(); ++i) {
          void* pointers[] = {arguments[i].data()};
          target_.launch(all[i].function, all[i].geometry, s, pointers);
        }
      };
    };
    return {bind, p.workspace_bytes, p.method, p.emulated_in};
  }

 private:
  struct loaded {
    bench::rtc::function function;
    bench::rtc::geometry geometry;
    decltype(step::arguments) arguments;
  };

  void note(const loaded& l) {
    const bench::rtc::resources& r = l.function.resources;
    most_.registers = std::max(most_.registers, r.registers);
    most_.spills = std::max(most_.spills, r.spills);
    most_.shared_bytes =
        std::max(most_.shared_bytes, r.shared_bytes + static_cast<int>(l.geometry.dynamic_shared_bytes));
    ctx_.metric("registers", most_.registers);
    ctx_.metric("spills", most_.spills);
    ctx_.metric("shared_bytes", most_.shared_bytes);
  }

  bench::context& ctx_;
  bench::rtc::target& target_;
  tiling requested_;
  bool report_;
  bench::rtc::resources most_;
};

}  // namespace

bench::rtc::source whole_source(const kernel_text& kernel, const config& c, std::size_t threads) {
  // Only a struct that is constant across the grid can have its address taken without a copy.
  const std::string entry = fmt::format(
      "struct config {{\n{}}};\n__global__ void __launch_bounds__({}, 1) {} {}(const BENCH_GRID_CONSTANT dnn::{} p) {{ "
      "dnn::{}<config>(p); }}\n",
      c.text(), std::max(threads, kernel.resident), kernel.attributes, kernel.name, kernel.arguments, kernel.name);
  return bench::rtc::source::join({bench::embedded::numbers_hip(), kernel.source, {kernel.name + "'s config", entry}});
}

std::unique_ptr<engine> open(bench::context& ctx, const tiling& requested, bool report) {
  return std::make_unique<kernels>(ctx, requested, report);
}

}  // namespace dnn::builtin
