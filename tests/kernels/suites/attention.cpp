// bench-attention, convolution and the grouped products. The sizes are ragged.
#include <algorithm>

#include "dnn.hpp"
#include "suites/attention/problem.hpp"

namespace kernels::of_attention {
namespace {

using bench::dtype;
using bench::role;
using dnn::extents;

rule products() { return in_a_loop({"matrix instructions", "v_(mfma|wmma)_", R"((wgmma\.mma_async|mma)\.sync)"}); }

program attentions(const std::string& arch) {
  using namespace attention_suite;
  std::vector<listed_problem> all;
  const auto add = [&](const params& p, const char* kernel) {
    all.push_back({problem_of(p), {}, tiling_of(p)});
    if (kernel != nullptr) all.back().rules[arch == "sm_90" ? kernel : "attend"] = {products()};
  };
  // More queries than keys leaves the first rows wholly masked.
  add({.hq = 2, .hk = 1, .sq = 75, .sk = 70, .d = 128, .causal = true, .splits = 1}, "attend_hopper");
  add({.dtype = element::fp16,
       .b = 2,
       .hq = 4,
       .hk = 2,
       .sq = 1,
       .sk = 150,
       .d = 24,
       .dv = 40,
       .left = 99,
       .sink = true,
       .varlen = true,
       .page = 16,
       .splits = 2},
      "attend_hopper");
  all.push_back({problem_of({.dtype = element::fp8, .hq = 1, .sq = 20, .sk = 40, .d = 48}, small_device(arch)),
                 {{"attend", {products()}}}});
  add({.dtype = element::fp32,
       .hq = 1,
       .sq = 18,
       .sk = 21,
       .d = 7,
       .align = corner::top_left,
       .left = 3,
       .right = 5,
       .bias = true,
       .layout = "bhds"},
      nullptr);
  add({.mode = pass::bwd, .hq = 2, .hk = 1, .sq = 37, .sk = 70, .d = 128, .causal = true, .varlen = true},
      "attend_hopper");
  // The sums of such heads fill half of RDNA's registers.
  if (arch.starts_with("gfx1")) add({.hq = 1, .sq = 17, .sk = 35, .d = 256}, "attend_hopper");
  // With so many keys, some weights are subnormal in fp16.
  if (arch == "gfx90a")
    add({.mode = pass::bwd, .dtype = element::fp16, .hq = 1, .sq = 16, .sk = 4096, .d = 16}, nullptr);
  add({.mode = pass::bwd, .dtype = element::fp16, .b = 2, .hq = 1, .sq = 9, .sk = 20, .d = 16, .dv = 8, .bias = true},
      "attend_hopper");
  std::get<dnn::attention_backward>(all.back().problem.operations[0]).d_bias =
      all.back().problem.output(dtype::fp16, {1, 1, 9, 20});
  return program_of("attention", arch, all);
}

/// With the channels innermost.
dnn::tensor image(dnn::problem& p, role r, dtype type, extents dims) {
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  dnn::tensor t = p.add(r, type, dims);
  for (int axis = t.rank() - 1; axis > 1; --axis) t = t.transposed(axis, axis - 1);
  return t;
}

dnn::tensor listed_numbers(dnn::problem& p, const std::vector<double>& values) {
  return p.input(dtype::int32, {std::ssize(values)}, bench::init::from([values](std::size_t i) { return values[i]; }));
}

void set_product(listed_problem& one, dnn::operation op, const char* kernel) {
  one.problem.operations = {std::move(op)};
  one.rules[kernel] = {products()};
}

program convolutions(const std::string& arch) {
  using computing = dnn::convolution::computing;
  std::vector<listed_problem> all(4, {{}, {}, {.m = 32, .n = 64}});
  dnn::problem* p = &all[0].problem;
  set_product(all[0],
              dnn::convolution{computing::y,
                               image(*p, role::input, dtype::fp16, {2, 16, 7, 6}),
                               image(*p, role::input, dtype::fp16, {16, 8, 3, 2}),
                               image(*p, role::output, dtype::fp16, {2, 16, 4, 5}),
                               {1, 0},
                               {2, 1},
                               {1, 2}},
              "convolve");
  p = &all[1].problem;
  set_product(all[1],
              dnn::convolution{computing::x,
                               p->output(dtype::bf16, {1, 3, 4, 5, 4}),
                               p->input(dtype::bf16, {5, 3, 2, 3, 1}),
                               p->input(dtype::bf16, {1, 5, 3, 3, 2}),
                               {0, 1, 0},
                               {1, 2, 3},
                               {1, 1, 1},
                               true},
              "convolve");
  p = &all[2].problem;
  all[2].tiling.splits = 2;
  set_product(all[2],
              dnn::convolution{computing::w,
                               p->input(dtype::fp16, {3, 4, 99}),
                               p->output(dtype::fp32, {6, 2, 3}),
                               p->input(dtype::fp16, {3, 6, 99}),
                               {2},
                               {1},
                               {1}},
              "convolve");
  p = &all[3].problem;
  set_product(all[3],
              dnn::convolution{computing::w,
                               image(*p, role::input, dtype::bf16, {19, 8, 5, 6}),
                               image(*p, role::output, dtype::bf16, {24, 8, 3, 3}),
                               image(*p, role::input, dtype::bf16, {19, 24, 5, 3}),
                               {1, 1},
                               {1, 2},
                               {1, 1}},
              "convolve");
  all[3].rules["convolve"].push_back(in_a_loop({"wide loads", wide_loads().amd, R"(cp\.async)"}));
  return program_of("convolutions", arch, all);
}

program grouped_products(const std::string& arch) {
  std::vector<listed_problem> all(3, {{}, {}, {.m = 32, .n = 64}});
  // Two rows come before the first group, one group is empty, and the last has the first's expert.
  dnn::problem* p = &all[0].problem;
  all[0].tiling.m = 16;
  std::vector<double> tokens(45);
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = static_cast<double>(i * 7 % 11);
  set_product(all[0],
              dnn::grouped_matmul{p->input(dtype::bf16, {11, 40}), p->input(dtype::bf16, {3, 24, 40}),
                                  p->output(dtype::bf16, {45, 24}), listed_numbers(*p, {2, 5, 5, 40}),
                                  listed_numbers(*p, tokens)},
              "grouped_gemm");
  p = &all[1].problem;
  set_product(all[1],
              dnn::grouped_matmul{p->input(dtype::fp16, {3, 9}), p->input(dtype::fp16, {2, 9, 5}).transposed(),
                                  p->output(dtype::fp16, {4, 5}), listed_numbers(*p, {0, 1}),
                                  listed_numbers(*p, {1, 0, 1}), listed_numbers(*p, {1, 0, 0}), 2},
              "grouped_gemm");
  p = &all[2].problem;
  set_product(all[2],
              dnn::grouped_matmul_backward{p->input(dtype::bf16, {30, 16}), p->input(dtype::bf16, {30, 5}),
                                           listed_numbers(*p, {1, 12, 12}), p->output(dtype::fp32, {3, 5, 16})},
              "expert_gradients");
  return program_of("grouped products", arch, all);
}

const enlisted attention_entry{attentions};
const enlisted convolution_entry{convolutions};
const enlisted grouped_entry{grouped_products};

}  // namespace
}  // namespace kernels::of_attention
