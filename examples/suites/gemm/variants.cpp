#include "variants.hpp"

#include <fmt/format.h>

#include <bench/model/gemm.hpp>

#include "support/dnn/suite/flags.hpp"

namespace gemm_suite {
namespace {

using bench::dtype;
using bench::scaled_by;
using dnn::tensor;

struct recipe {
  bench::gemm_formats formats;
  bool has_bias = false;
  bool quantises = false;
  bool atomic = false;
};

recipe recipe_of(const params& p, const bench::device_info& device) {
  using enum dtype;
  const dtype e4m3 = dnn::e4m3_of(device);
  const dtype own = p.dtype == half::fp16 ? fp16 : bf16;
  switch (p.variant) {
    case variant::a16w16: return {{own, own, p.atomic ? fp32 : own}, !p.atomic, false, p.atomic};
    case variant::a8w8: return {{e4m3, e4m3, bf16, scaled_by::row, scaled_by::row}, true};
    case variant::a8w8_blockscale: return {{e4m3, e4m3, bf16, scaled_by::block, scaled_by::block}};
    case variant::a8w8_per_token_scale: return {{e4m3, e4m3, bf16, scaled_by::row, scaled_by::row}};
    case variant::a16w8_blockscale: return {{bf16, e4m3, bf16, scaled_by::none, scaled_by::block}};
    case variant::a8wfp4: return {{e4m3, mxfp4, fp16, scaled_by::row}};
    case variant::afp4wfp4:
    case variant::batched_afp4wfp4: return {{mxfp4, mxfp4, bf16}};
    case variant::afp4wfp4_pre_quant: return {{bf16, mxfp4, fp32}, false, true, true};
    case variant::batched_bf16: return {{bf16, bf16, bf16}, true};
    case variant::batched_a8w8: return {{int8, int8, bf16, scaled_by::row, scaled_by::row}, true};
    case variant::batched_a16wfp4:
    case variant::batched_afp4wfp4_pre_quant: return {{bf16, mxfp4, bf16}, false, true};
    case variant::fp32: return {{fp32, fp32, fp32}};
    default: return {{fp64, fp64, fp64}};
  }
}

void validate(const params& p, const recipe& r) {
  const std::string name = bench::to_value(p.variant).text();
  for (const auto& [letter, size] : {std::pair{"B", p.b}, {"M", p.m}, {"N", p.n}, {"K", p.k}})
    dnn::require_size(letter, size);
  const auto real = [](index x) { return static_cast<double>(x); };
  if (8 * real(p.b) * std::max({real(p.m) * real(p.n), real(p.m) * real(p.k), real(p.n) * real(p.k)}) >= 0x1p63)
    throw bench::usage_error{fmt::format(
        "size overflow: the bytes of a matrix of B={} M={} N={} K={} do not fit in 64 bits", p.b, p.m, p.n, p.k)};
  if (r.formats.w == dtype::mxfp4 && p.k % 32 != 0)
    throw bench::usage_error{
        fmt::format("{} needs a K that is a multiple of 32, MXFP4's block, and {} is not", name, p.k)};
  if (p.layout != "TN" && p.layout != "TT" && p.layout != "NN" && p.layout != "NT")
    throw bench::usage_error{fmt::format("--layout: '{}' is not one of TN, TT, NN, NT", p.layout)};
  if (p.b != 1 && !is_batched(p.variant))
    throw bench::usage_error{fmt::format("{} has no batch: B needs a batched variant, such as batched_bf16", name)};
  if (p.variant != variant::a16w16 && (p.atomic || p.dtype != half::bf16))
    throw bench::usage_error{
        fmt::format("{} applies only to a16w16, not to {}", p.atomic ? "--atomic" : "--dtype", name)};
}

/// [batch, rows, depth]
tensor matrix(dnn::problem& out, dtype type, const dnn::extents& dims, bool k_is_contiguous,
              std::optional<bench::init> how) {
  if (k_is_contiguous) return out.input(type, dims, std::move(how));
  return out.input(type, {dims[0], dims[2], dims[1]}, std::move(how)).transposed();
}

/// Scales vary from one to the next, so that a check notices one that was read from the wrong place.
dnn::scaling scales(dnn::problem& out, const params& p, dtype type, scaled_by form, bool of_w) {
  const index rows = of_w ? p.n : p.m;
  const bench::init near_one = bench::init::uniform(0.5, 1.5);
  // aiter's kernels want the scales of neighbouring rows side by side, and hipBLASLt those of one row.
  if (type == dtype::mxfp4)
    return {
        matrix(out, dtype::e8m0, {p.b, rows, p.k / 32}, p.engine.starts_with("blaslt"), bench::init::uniform(124, 128)),
        1, 32};
  if (form == scaled_by::none) return {};
  if (form == scaled_by::row) return {matrix(out, dtype::fp32, {p.b, rows, 1}, false, near_one)};
  const index blocks = bench::ceil_div(p.k, 128);
  if (!of_w) return {matrix(out, dtype::fp32, {p.b, rows, blocks}, false, near_one), 1, 128};
  // cuBLASLt wants these rows aligned to 16 bytes.
  tensor padded = out.input(dtype::fp32, {p.b, bench::ceil_div(rows, 128), bench::ceil_div(blocks, 4) * 4}, near_one);
  padded.dims[2] = blocks;
  return {padded, 128, 128};
}

/// It is counted as if it were fused, as aiter's is.
void add_activation(dnn::problem& out, activation which) {
  using enum dnn::pointwise::mode;
  const auto does = std::array{identity, gelu_fwd, gelu_approx_tanh_fwd, swish_fwd, swish_fwd, relu_fwd}.at(
      static_cast<std::size_t>(which));
  const tensor y = std::get<dnn::matmul>(out.operations[0]).c;
  out.operations.emplace_back(dnn::pointwise{{y}, {{does}}, {{1, out.output(y.type, y.dims)}}});
  out.work.flops = out.work.flops.value_or(0) + static_cast<double>(y.count());
}

}  // namespace

dnn::problem problem_of(const params& p, const bench::device_info& device) {
  const recipe r = recipe_of(p, device);
  const bench::gemm_formats& f = r.formats;
  validate(p, r);
  dnn::problem out;
  const auto operand = [&](dtype type, index rows, bool k_is_contiguous) {
    const auto how = type == dtype::int8 ? std::optional{bench::init::uniform(-20, 20)} : std::nullopt;
    return matrix(out, type, {p.b, rows, type == dtype::mxfp4 ? p.k / 2 : p.k}, k_is_contiguous, how);
  };
  out.operations = {dnn::matmul{.a = operand(f.x, p.m, p.layout[0] == 'T'),
                                .b = operand(f.w, p.n, p.layout[1] == 'N'),
                                .c = out.output(f.y, {p.b, p.m, p.n}),
                                .bias = r.has_bias && !p.no_bias ? out.input(f.y, {p.b, 1, p.n}) : tensor{},
                                .a_scale = scales(out, p, f.x, f.x_scales, false),
                                .b_scale = scales(out, p, f.w, f.w_scales, true),
                                .quantise_a = r.quantises,
                                .atomic = r.atomic}};
  out.work = bench::gemm_work(f, static_cast<double>(p.m), static_cast<double>(p.n), static_cast<double>(p.k),
                              static_cast<double>(p.b));
  if (r.quantises) out.work.type = dtype::mxfp4;
  if (p.activation != activation::none) add_activation(out, p.activation);
  return out;
}

dnn::builtin::tiling tiling_of(const params& p) {
  if (std::max({p.stages, p.splits, p.cluster}) > 4096)
    throw bench::usage_error{"--stages, --splits and --cluster are at most 4096"};
  const dnn::builtin::tiling tile = dnn::parse_tile(p.tile);
  return {
      tile.m,    tile.n, tile.k, static_cast<int>(p.stages), static_cast<int>(p.splits), static_cast<int>(p.cluster),
      p.portable};
}

}  // namespace gemm_suite
