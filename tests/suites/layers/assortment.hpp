// Small problems that between them take every path of the built-in layer kernels.
#pragma once

#include "batchnorm.hpp"

namespace test {

/// The axes are in memory as `order` has them, outermost first, and `gap` elements follow each innermost run.
inline dnn::tensor laid_out(dnn::problem& p, bench::role role, bench::dtype type, const dnn::extents& dims,
                            const std::vector<std::size_t>& order, dnn::index gap = 0,
                            std::optional<bench::init> how = {}) {
  dnn::extents strides(dims.size());
  dnn::index step = 1;
  for (std::size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = step;
    step *= dims[order[i]] + std::exchange(gap, 0);
  }
  return {p.add(role, type, {step}, std::move(how)).slot, type, dims, strides};
}

/// The mean is a hundred deviations from 0, where a sum of plain squares would cancel.
inline dnn::problem offset_layernorm() {
  using enum bench::dtype;
  dnn::problem p;
  p.operations = {dnn::normalisation{.kind = dnn::norm::layer,
                                     .axes = {1},
                                     .x = p.input(fp32, {3, 20000}, bench::init::normal(100, 1)),
                                     .y = p.output(bf16, {3, 20000}),
                                     .scale = p.input(fp32, {1, 20000}),
                                     .saved_mean = p.output(fp32, {3, 1}),
                                     .saved_r = p.output(fp32, {3, 1})}};
  return p;
}

/// Each operand has an order of its own, and the scale is by channel.
inline dnn::problem tangled_norm(dnn::norm kind, bench::dtype type, bool backward) {
  using enum bench::role;
  const dnn::extents dims{3, 5, 6, 8};
  dnn::problem p;
  const dnn::tensor x = laid_out(p, input, type, dims, {1, 0, 2, 3}, 4);
  const dnn::tensor y = laid_out(p, output, type, dims, {0, 3, 2, 1});
  const dnn::tensor scale = p.input(type, {1, 5, 1, 1});
  if (backward)
    p.operations = {dnn::normalisation_backward{kind,
                                                {2, 3},
                                                x,
                                                laid_out(p, input, type, dims, {3, 2, 1, 0}, 1),
                                                scale,
                                                y,
                                                p.output(type, scale.dims),
                                                p.output(type, scale.dims)}};
  else
    p.operations = {dnn::normalisation{.kind = kind,
                                       .axes = {2, 3},
                                       .x = x,
                                       .y = y,
                                       .scale = scale,
                                       .bias = p.input(type, {1, 1, 6, 8}),
                                       .saved_r = p.output(type, {3, 5, 1, 1})}};
  return p;
}

/// Row 1 is wholly masked, and so is the first half of row 2.
inline dnn::problem masked_softmax(bench::dtype type, dnn::index rows, dnn::index n, bool transposed) {
  dnn::problem p;
  const auto values = bench::init::from([=](std::size_t i) {
    const auto at = static_cast<dnn::index>(i);
    const dnn::index row = transposed ? at % rows : at / n;
    const dnn::index column = transposed ? at / rows : at % n;
    return row == 1 || (row == 2 && column <= n / 2) ? -HUGE_VAL : 90 + 9 * std::sin(static_cast<double>(i));
  });
  const std::vector<std::size_t> order = transposed ? std::vector<std::size_t>{1, 0} : std::vector<std::size_t>{0, 1};
  p.operations = {dnn::softmax{laid_out(p, bench::role::input, type, {rows, n}, order, 0, values),
                               laid_out(p, bench::role::output, type, {rows, n}, order),
                               p.output(bench::dtype::fp32, {rows, 1})}};
  return p;
}

/// The rows are strided and rise in steps, so that the largest are tied, in the ragged last segment.
inline dnn::problem tied_top_k() {
  using enum bench::dtype;
  dnn::problem p;
  const auto steps = bench::init::from([](std::size_t i) { return std::floor(static_cast<double>(i) / 9) - 2000; });
  p.operations = {dnn::top_k{laid_out(p, bench::role::input, fp16, {3, 2563}, {1, 0}, 0, steps), p.output(fp16, {3, 7}),
                             p.output(int32, {3, 7})}};
  return p;
}

/// Each has so many tiles that a block of a GPU with `units` takes several. The last part of each group is short.
inline std::vector<std::pair<std::string, dnn::problem>> long_groups(dnn::index units) {
  using namespace layers_suite;
  using enum bench::dtype;
  return {
      {"softmax", masked_softmax(bf16, 2 * units, 70000, false)},
      {"softmax of odd rows", masked_softmax(fp32, units, 50257, false)},
      {"layernorm in one part", problem_of({.op = op::layernorm, .m = 3 * units, .n = 16392})},
      {"NCHW training", batchnorm_problem({19, 2 * units, 60, 60}, fp16, false, pass::training)},
      {"NCHW backward", batchnorm_problem({11, 2 * units, 60, 60}, bf16, false, pass::backward)},
      {"NHWC training", batchnorm_problem({units, 40, 45, 45}, bf16, true, pass::training)},
      {"NHWC backward", batchnorm_problem({units, 64, 21, 21}, fp32, true, pass::backward)},
  };
}

inline std::vector<std::pair<std::string, dnn::problem>> assortment() {
  using namespace layers_suite;
  using enum bench::dtype;
  constexpr auto neox = dnn::rope_style::neox;
  return {
      {"rmsnorm", problem_of({.op = op::rmsnorm, .m = 9, .n = 2056})},
      {"layernorm of odd rows", problem_of({.op = op::layernorm, .dtype = number::fp16, .m = 70, .n = 37})},
      {"layernorm with an offset", offset_layernorm()},
      {"layernorm backward", problem_of({.op = op::layernorm, .m = 21, .n = 1032, .bwd = true})},
      {"rmsnorm backward of short rows",
       problem_of({.op = op::rmsnorm, .dtype = number::fp32, .m = 300, .n = 20, .bwd = true})},
      {"layernorm backward of long rows", problem_of({.op = op::layernorm, .m = 3, .n = 9000, .bwd = true})},
      {"tangled rmsnorm", tangled_norm(dnn::norm::rms, fp16, false)},
      {"tangled layernorm backward", tangled_norm(dnn::norm::layer, fp64, true)},
      {"NCHW inference", batchnorm_problem({3, 5, 6, 6}, fp16, false, pass::inference)},
      {"NHWC inference", batchnorm_problem({3, 24, 11, 7}, bf16, true, pass::inference)},
      {"NCHW training", batchnorm_problem({5, 2, 60, 60}, bf16, false, pass::training)},
      {"NHWC training", batchnorm_problem({3, 40, 15, 13}, bf16, true, pass::training)},
      {"NHWC training of many", batchnorm_problem({2, 3, 129, 129}, fp16, true, pass::training)},
      {"NHWC training of few", batchnorm_problem({2, 3, 5, 5}, fp32, true, pass::training)},
      {"NCHW training in fp64", batchnorm_problem({3, 2, 40, 41}, fp64, false, pass::training)},
      {"NCHW backward", batchnorm_problem({3, 2, 60, 60}, fp16, false, pass::backward)},
      {"NCHW backward of many", batchnorm_problem({5, 4, 60, 60}, bf16, false, pass::backward)},
      {"NHWC backward", batchnorm_problem({3, 64, 9, 9}, bf16, true, pass::backward)},
      {"softmax", masked_softmax(fp32, 5, 300, false)},
      {"softmax of long rows", masked_softmax(bf16, 2, 60000, false)},
      {"softmax of skewed rows", masked_softmax(fp32, 5, 301, false)},
      {"softmax of long skewed rows", masked_softmax(bf16, 9, 17003, false)},
      {"softmax of columns", masked_softmax(fp32, 12, 700, true)},
      {"rope", problem_of({.op = op::rope, .b = 2, .s = 40, .kv_heads = 5, .group = 2, .d = 64})},
      {"rope of half a head", problem_of({.op = op::rope,
                                          .b = 3,
                                          .s = 9,
                                          .kv_heads = 2,
                                          .group = 1,
                                          .d = 48,
                                          .layout = token_order::sbhd,
                                          .rotate_style = neox,
                                          .cached = false,
                                          .offs = true,
                                          .nope = true,
                                          .nope_first = true})},
      {"rope backward of single pairs", problem_of({.op = op::rope,
                                                    .dtype = number::fp32,
                                                    .b = 1,
                                                    .s = 9,
                                                    .kv_heads = 3,
                                                    .group = 1,
                                                    .d = 6,
                                                    .bwd = true,
                                                    .pos = false,
                                                    .two_inputs = false,
                                                    .reuse_freqs_front_part = false})},
      {"top-k", problem_of({.op = op::topk, .dtype = number::fp32, .m = 3, .n = 4100, .topk = 5})},
      {"top-k of ties", tied_top_k()},
      {"top-k of all", problem_of({.op = op::topk, .m = 70, .n = 19, .topk = 19})},
      {"routing",
       problem_of(
           {.op = op::routing, .m = 19, .n = 40, .k = 72, .topk = 3, .score = dnn::moe_routing::scoring::softmax})},
      {"routing by sigmoid", problem_of({.op = op::routing, .m = 5, .n = 8, .k = 1032, .topk = 1})},
  };
}

}  // namespace test
