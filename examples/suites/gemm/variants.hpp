// aiter's GEMMs, Y[M, N] = X[M, K] W[N, K]^T, as problems.
#pragma once

#include <bench/core/reflect.hpp>

#include "support/dnn/builtin/tiling.hpp"
#include "support/dnn/problem.hpp"

namespace gemm_suite {

using dnn::index;

enum class variant {
  a16w16,
  a8w8,
  a8w8_blockscale,
  a8w8_per_token_scale,
  a16w8_blockscale,
  a8wfp4,
  afp4wfp4,
  afp4wfp4_pre_quant,
  batched_bf16,
  batched_a8w8,
  batched_afp4wfp4,
  batched_afp4wfp4_pre_quant,
  batched_a16wfp4,
  fp32,
  fp64,
};

constexpr bool is_batched(variant v) { return v >= variant::batched_bf16 && v < variant::fp32; }

/// `fp32` is Composable Kernel's way to ask for the variant of that name.
enum class half { bf16, fp16, fp32 };

enum class activation { none, gelu, gelu_tanh, silu, silu_exp2, relu };

struct params {
  gemm_suite::variant variant = variant::a16w16;
  half dtype = half::bf16;
  bool atomic = false;
  bool no_bias = false;
  gemm_suite::activation activation = activation::none;
  std::string layout = "TN";
  /// The model and the layer that the sizes come from.
  std::string layer = {};
  index b = 1;
  index m = 1;
  index n = 1280;
  index k = 8192;
  std::string tile = {};
  unsigned stages = 0;
  unsigned splits = 0;
  unsigned cluster = 0;
  bool portable = false;
  bool tune = false;
  std::string engine = "builtin";

  static auto fields() {
    using bench::field;
    return bench::field_list(
        field(&params::variant, "variant",
              "a16w16 (default), a8w8, a8w8_blockscale, a8w8_per_token_scale, a16w8_blockscale, a8wfp4, afp4wfp4, "
              "afp4wfp4_pre_quant, batched_bf16, batched_a8w8, batched_afp4wfp4, batched_afp4wfp4_pre_quant, "
              "batched_a16wfp4, fp32 or fp64")
            .set_by_points(),
        field(&params::dtype, "dtype", "of a16w16: bf16 (default) or fp16; fp32 is that variant")
            .omit_default()
            .set_by_points(),
        field(&params::atomic, "atomic", "a16w16 adds slices of K atomically into an fp32 result").omit_default(),
        field(&params::no_bias, "no_bias", "leave out the bias of a variant that has one").omit_default(),
        field(&params::activation, "activation",
              "a second kernel then applies gelu, gelu_tanh, silu, silu_exp2 or relu")
            .omit_default(),
        field(&params::layout, "layout", "of X and W: TN (default; K is contiguous in both), TT, NN or NT"),
        field(&params::layer, "layer",
              "with --model, its projections: qkv, out, fc1, fc2, lm_head or all; otherwise a label")
            .omit_default()
            .set_by_points(),
        field(&params::b, "b", "the batch of a batched variant, also -B (default: 16)").omit_default(),
        field(&params::m, "m", "the rows of X, which are tokens; also -M"), field(&params::n, "n", "the rows of W"),
        field(&params::k, "k", "the length of each sum"),
        field(&params::tile, "tile", "builtin: what a block computes, MxN or MxNxK (default: by the sizes)")
            .omit_default(),
        field(&params::stages, "stages", "builtin: the depth of its pipeline").omit_default(),
        field(&params::splits, "splits", "builtin: the slices of K").omit_default(),
        field(&params::cluster, "cluster", "builtin on Hopper: the blocks that share a load, 1 or 2").omit_default(),
        field(&params::portable, "portable", "builtin: use the portable kernel on every GPU").omit_default(),
        field(&params::tune, "tune", "builtin: measure the most promising tilings, and keep the best").omit_default(),
        field(
            &params::engine, "engine",
            "builtin, blaslt, blaslt:tuned, blas, reference, pytorch or a plug-in; several are compared with the first")
            .set_by_points()
            .compared());
  }
};

/// Both throw a `usage_error` for parameters that make sense on no device.
dnn::problem problem_of(const params& p, const bench::device_info& device);
dnn::builtin::tiling tiling_of(const params& p);

}  // namespace gemm_suite
