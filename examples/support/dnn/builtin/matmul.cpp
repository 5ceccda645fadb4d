#include "gemm.hip.hpp"
#include "product.hpp"

namespace dnn::builtin {
namespace {

tiled_plan plan_for(const matmul& op, const bench::device_info& device) {
  const arithmetic how = arithmetic_for(op.a.type, op.b.type, device, op.quantise_a);
  return {how, {order_of(op.a, how.a), order_of(op.b, how.b)}, device, true, scale_depth(op)};
}

}  // namespace

std::string order_of(const tensor& t, const operand_format& format) {
  if (t.has_aligned_runs(-1) && t.dim(-1) % format.count == 0) return "runs";
  if (format.verbatim && t.has_aligned_runs(-2) && t.dim(-2) % format.count == 0) return "runs_of_rows";
  return t.stride(-2) < t.stride(-1) && t.dim(-2) > 1 ? "along_rows" : "along_k";
}

config with_offsets(config c, const tensor& a, const tensor& b) {
  return c.type("offset", std::max(a.span(), b.span()) <= INT32_MAX ? "dnn::u32" : "dnn::i64");
}

bench::rtc::source gemm_source() {
  return bench::rtc::source::join({tiled_plan::source(), sliced_product::source(), bench::embedded::gemm_hip()});
}

program lower(const matmul& op, const bench::device_info& device, const tiling& requested) {
  if (const std::vector<rated_tiling> own = hopper_tilings(op, device, requested); !own.empty())
    return lower_for_hopper(op, device, own.front().tiles);
  const tiled_plan plan = plan_for(op, device);
  const tiling t = plan.tilings(size_of(op), requested).front().tiles;
  const sliced_product product{op, t.splits, plan.grain(t)};
  const config c = product.with_results(with_offsets(plan.config_of(t), op.a, op.b));
  program out = product.around(
      step_of({gemm_source(), "gemm", "product_arguments"}, c, plan.geometry_of(t, product.tiles(t.m, t.n)),
              [product](const addresses& at, void* workspace) { return product.arguments(at, workspace); }),
      plan.method_of(t));
  out.emulated_in = plan.how().emulated_in;
  return out;
}

std::vector<tiling> tilings_to_try(const matmul& op, const bench::device_info& device, const tiling& requested) {
  std::vector<rated_tiling> rated = hopper_tilings(op, device, requested);
  if (rated.empty()) rated = plan_for(op, device).tilings(size_of(op), requested);
  std::vector<tiling> out;
  for (std::size_t i = 0; i < std::min<std::size_t>(rated.size(), 10); ++i) out.push_back(rated[i].tiles);
  // The cost model is least accurate about the pipeline, so the two best tilings are also tried with
  // neighbouring settings of it.
  for (std::size_t i = 0; i < std::min<std::size_t>(rated.size(), 2); ++i) {
    const tiling best = rated[i].tiles;
    const auto try_with = [&](int tiling::* field, int value) {
      if (requested.*field == 0) (out.emplace_back(best)).*field = value;
    };
    try_with(&tiling::stages, best.stages + (best.portable ? 1 : -1));
    if (!best.portable) continue;
    try_with(&tiling::k, best.k / 2);
    try_with(&tiling::k, best.k * 2);
  }
  return out;
}

}  // namespace dnn::builtin
