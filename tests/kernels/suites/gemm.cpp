// bench-gemm: each format, each way of reading an operand, and each way of writing the result. The sizes are ragged.
#include "dnn.hpp"
#include "suites/gemm/variants.hpp"

namespace kernels::of_gemm {
namespace {

using gemm_suite::variant;

program listed(const std::string& arch) {
  const rule products = in_a_loop({"matrix instructions", "v_(mfma|wmma)_", R"((wgmma\.mma_async|mma)\.sync)"});
  const rule loads = in_a_loop({"wide loads", wide_loads().amd, wide_loads().ptx + R"(|cp\.async)"});
  const rule stores{"wide stores", wide_stores().amd, wide_stores().ptx + R"(|cp\.async\.bulk\.tensor\.4d\.global)"};
  std::vector<listed_problem> all;
  const auto add = [&](const gemm_suite::params& p, const std::vector<rule>& rules) {
    listed_problem& one = all.emplace_back(listed_problem{problem_of(p, small_device(arch)), {}, tiling_of(p)});
    one.rules[dnn::builtin::program_of(one.problem.operations[0], small_device(arch), one.tiling)
                      .method.starts_with("wgmma")
                  ? "gemm_hopper"
                  : "gemm"] = rules;
  };
  add({.m = 130, .n = 24, .k = 72, .tile = "128x128"}, {products, loads, stores});
  add({.m = 9, .n = 70, .k = 264, .tile = "16x128", .portable = true}, {products, loads});
  add({.layout = "NN", .m = 136, .n = 24, .k = 120, .tile = "128x64", .portable = true}, {products, loads});
  add({.layout = "NT", .m = 24, .n = 136, .k = 75, .tile = "64x128", .splits = 2, .portable = true}, {products, loads});
  add({.variant = variant::a8w8, .layout = "NT", .m = 48, .n = 80, .k = 150, .tile = "64x64"}, {products});
  add({.dtype = gemm_suite::half::fp16, .atomic = true, .layout = "NT", .m = 19, .n = 67, .k = 301, .tile = "32x64"},
      {products});
  add({.variant = variant::a8w8, .m = 5, .n = 40, .k = 528, .tile = "64x64", .splits = 2}, {products, loads});
  add({.variant = variant::a8w8_blockscale, .m = 9, .n = 136, .k = 272, .tile = "64x128"}, {products, loads});
  add({.variant = variant::a16w8_blockscale, .m = 9, .n = 136, .k = 272, .tile = "32x64"}, {products, loads});
  add({.variant = variant::a8wfp4, .m = 17, .n = 65, .k = 160, .tile = "32x64"}, {products, loads});
  add({.variant = variant::afp4wfp4, .m = 40, .n = 24, .k = 96, .tile = "64x64"}, {products, loads});
  add({.variant = variant::batched_afp4wfp4, .layout = "TT", .b = 2, .m = 3, .n = 18, .k = 288, .tile = "16x64"},
      {products});
  add({.variant = variant::afp4wfp4_pre_quant, .m = 18, .n = 33, .k = 288, .tile = "32x64"}, {products, loads});
  add({.variant = variant::batched_a8w8, .b = 2, .m = 7, .n = 24, .k = 144, .tile = "64x64"}, {products, loads});
  add({.variant = variant::fp32, .layout = "NN", .m = 36, .n = 21, .k = 44, .tile = "32x64"}, {loads});
  add({.variant = variant::fp64, .m = 20, .n = 33, .k = 38, .tile = "32x64", .splits = 2}, {loads});
  return program_of("gemm", arch, all);
}

const enlisted entry{listed};

}  // namespace
}  // namespace kernels::of_gemm
