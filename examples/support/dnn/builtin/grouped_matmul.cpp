#include <algorithm>

#include "grouped.hip.hpp"
#include "grouped_arguments.hip.hpp"
#include "product.hpp"

namespace dnn::builtin {
namespace {

using bench::ceil_div;

kernel_text kernel_named(const char* name) {
  return {bench::rtc::source::join(
              {gemm_source(), bench::embedded::grouped_arguments_hip(), bench::embedded::grouped_hip()}),
          name, "grouped_arguments"};
}

matrices view_of(const tensor& t, const addresses& at) {
  if (t.rank() < 2) return {at[t], t ? t.stride(0) : 0, 0, {}, {}};
  return {at[t], t.stride(-2), t.stride(-1), {t.stride(0)}, {}};
}

config with_result(config c, const tensor& result) {
  require_float_result(result);
  return c.type("result", result.type).flag("c_in_runs", result.has_aligned_runs(-1) && result.dim(-1) % 8 == 0);
}

}  // namespace

program lower(const grouped_matmul& op, const bench::device_info& device, const tiling& requested) {
  const arithmetic how = unscaled_arithmetic(op.tokens.type, op.weights.type, device);
  // A group may start at any token, so a run cannot span several.
  const std::string of_tokens = order_of(op.tokens, how.a);
  const tiled_plan plan{
      how, {of_tokens == "runs_of_rows" ? "along_rows" : of_tokens, order_of(op.weights, how.b)}, device, true};
  const int rows = narrowed(op.rows(), "rows");
  const int groups = narrowed(op.offsets.dim(0), "groups");
  const int n = narrowed(op.out.dim(1), "columns");
  const int k = narrowed(op.tokens.dim(1), "k");
  const tiling t = plan.tilings({ceil_div(rows, groups), n, k, std::min(groups, rows), false}, requested).front().tiles;
  const config c = with_result(with_offsets(plan.config_of(t), op.tokens, op.weights), op.out);
  const auto arguments = [=, out_rows = narrowed(op.out.dim(0), "rows")](const addresses& at, void*) {
    return grouped_arguments{view_of(op.tokens, at),
                             view_of(op.weights, at),
                             view_of(op.out, at),
                             view_of(op.offsets, at),
                             view_of(op.token_index, at),
                             view_of(op.token_ks, at),
                             groups,
                             static_cast<int>(op.weights.dim(0)),
                             rows,
                             out_rows,
                             n,
                             k,
                             static_cast<int>(op.top_k)};
  };
  program out{{}, 0, plan.method_of(t), how.emulated_in};
  if (op.out.dim(0) > rows)
    out.steps.push_back(step_of(kernel_named("zero_rows"), with_result({}, op.out),
                                {as_size(ceil_div(op.out.count(), 256)), 256}, arguments));
  const index blocks = (index{rows} / t.m + groups + 1) * ceil_div(n, t.n);
  out.steps.push_back(step_of(kernel_named("grouped_gemm"), c, plan.geometry_of(t, blocks), arguments));
  return out;
}

program lower(const grouped_matmul_backward& op, const bench::device_info& device, const tiling& requested) {
  const int experts = narrowed(op.d_weights.dim(0), "experts");
  if (op.offsets.dim(0) != experts) throw bench::skip{"the built-in gradient needs one group for each expert"};
  const arithmetic how = unscaled_arithmetic(op.d_out.type, op.tokens.type, device);
  const auto over_tokens = [](const tensor& t, const operand_format& format) {
    return order_of(t.transposed(), format) == "runs_of_rows" ? "runs_of_rows" : "along_rows";
  };
  const tiled_plan plan{how, {over_tokens(op.d_out, how.a), over_tokens(op.tokens, how.b)}, device, false};
  const int rows = narrowed(op.tokens.dim(0), "rows");
  const int n = narrowed(op.d_weights.dim(1), "columns");
  const int k = narrowed(op.d_weights.dim(2), "k");
  const tiling t = plan.tilings({n, k, ceil_div(rows, experts), experts, false}, requested).front().tiles;
  const auto arguments = [=](const addresses& at, void*) {
    return grouped_arguments{view_of(op.d_out.transposed(), at),
                             view_of(op.tokens.transposed(), at),
                             view_of(op.d_weights, at),
                             view_of(op.offsets, at),
                             {},
                             {},
                             experts,
                             experts,
                             rows,
                             n,
                             n,
                             k,
                             1};
  };
  const index blocks = index{experts} * ceil_div(n, t.m) * ceil_div(k, t.n);
  return {{step_of(kernel_named("expert_gradients"),
                   with_result(with_offsets(plan.config_of(t), op.d_out, op.tokens), op.d_weights),
                   plan.geometry_of(t, blocks), arguments)},
          0,
          plan.method_of(t),
          plan.how().emulated_in};
}

}  // namespace dnn::builtin
