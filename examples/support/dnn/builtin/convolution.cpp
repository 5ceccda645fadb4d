#include <fmt/format.h>

#include <algorithm>

#include "convolution.hip.hpp"
#include "grouped_arguments.hip.hpp"
#include "hopper.hpp"
#include "product.hpp"

namespace dnn::builtin {
namespace {

using bench::ceil_div;
using computing = convolution::computing;

/// [pixels, channels], if one stride goes through all the pixels of the batch.
std::optional<tensor> as_matrix(const tensor& t) {
  index stride = 0;
  index pixels = 1;
  for (int axis = t.rank() - 1; axis >= 0; axis -= axis == 2 ? 2 : 1) {
    if (t.dim(axis) == 1) continue;
    if (pixels == 1) stride = t.stride(axis);
    if (t.stride(axis) != stride * pixels) return std::nullopt;
    pixels *= t.dim(axis);
  }
  return tensor{t.slot, t.type, {pixels, t.dim(1)}, {stride, t.stride(1)}};
}

/// A filter of one tap that visits every pixel is a plain product.
std::optional<matmul> as_product(const convolution& op) {
  const auto all = [](const extents& values, index wanted) {
    return std::all_of(values.begin(), values.end(), [=](index x) { return x == wanted; });
  };
  const std::optional<tensor> x = as_matrix(op.x);
  const std::optional<tensor> y = as_matrix(op.y);
  if (!x || !y || x->dim(0) != y->dim(0) || op.groups() != 1 || op.w.count() != op.w.dim(0) * op.w.dim(1) ||
      !all(op.padding, 0) || !all(op.stride, 1))
    return std::nullopt;
  if (!std::equal(op.x.dims.begin() + 2, op.x.dims.end(), op.y.dims.begin() + 2)) return std::nullopt;
  const tensor w{op.w.slot, op.w.type, {op.w.dim(0), op.w.dim(1)}, {op.w.stride(0), op.w.stride(1)}};
  if (op.output == computing::y) return matmul{*x, w, *y};
  return op.output == computing::x ? matmul{*y, w.transposed(), *x} : matmul{y->transposed(), x->transposed(), w};
}

/// The product whose first operand has a row for each window of x, if Hopper's bulk copy can gather those rows.
std::optional<matmul> as_product_of_windows(const convolution& op) {
  const std::optional<tensor> y = as_matrix(op.y);
  if (op.output != computing::y || op.flipped || op.groups() != 1 || !y || !has_map_of_windows(op)) return std::nullopt;
  const index k = op.w.count() / op.w.dim(0);
  const extents packed{k, 1, op.w.dim(3) * op.w.dim(1), op.w.dim(1)};
  for (int axis = 1; axis < 4; ++axis)
    if (op.w.dim(axis) != 1 && op.w.stride(axis) != packed[as_size(axis)]) return std::nullopt;
  return matmul{tensor::packed(op.x.slot, op.x.type, {y->dim(0), k}),
                {op.w.slot, op.w.type, {op.w.dim(0), k}, {op.w.stride(0), 1}},
                *y};
}

/// Three numbers as source text, padded in front with `filler` if the convolution has fewer axes.
std::string three(extents::const_iterator first, extents::const_iterator last, index filler) {
  extents all(as_size(3 - (last - first)), filler);
  all.insert(all.end(), first, last);
  return fmt::format("{}, {}, {}", all[0], all[1], all[2]);
}

std::string grid_of(const char* name, const tensor& t, index channels) {
  return fmt::format("  static __device__ constexpr dnn::grid {}() {{ return {{{}, {{{}}}, {}, {}, {}}}; }}", name,
                     channels, three(t.dims.begin() + 2, t.dims.end(), 1), t.stride(0), t.stride(1),
                     three(t.strides.begin() + 2, t.strides.end(), 0));
}

std::string triple_of(const char* name, const extents& values, index filler) {
  for (const index x : values) narrowed(std::abs(x), name);
  return fmt::format("  static __device__ constexpr dnn::triple {}() {{ return {{{}}}; }}", name,
                     three(values.begin(), values.end(), filler));
}

operand_orders orders_of(const convolution& op, const arithmetic& how) {
  const index channels = op.w.dim(1);
  const index filters = op.w.dim(0) / op.groups();
  const auto in_runs = [](const tensor& t, int axis, index size, const operand_format& format) {
    return t.has_aligned_runs(axis) && size % format.count == 0;
  };
  // For an operand whose k runs through `size` channels along `axis`, and for one whose rows do.
  const auto summed = [&](const tensor& t, int axis, index size, const operand_format& format) {
    return in_runs(t, axis, size, format) ? "runs" : t.stride(axis) == 1 && size > 1 ? "along_k" : "along_rows";
  };
  const auto kept = [&](const tensor& t, index size, const operand_format& format) {
    return format.verbatim && in_runs(t, 1, size, format) ? "runs_of_rows"
           : t.stride(1) == 1                             ? "along_rows"
                                                          : "along_k";
  };
  if (op.output == computing::w) return {kept(op.y, filters, how.a), kept(op.x, channels, how.b)};
  if (op.output == computing::y) return {summed(op.x, 1, channels, how.a), summed(op.w, 1, channels, how.b)};
  return {summed(op.y, 1, filters, how.a),
          op.w.stride(1) == 1 && channels > 1 ? kept(op.w, channels, how.b) : summed(op.w, 0, filters, how.b)};
}

config shapes_of(config c, const convolution& op) {
  const index channels = op.w.dim(1);
  const index filters = op.w.dim(0) / op.groups();
  const bool of_y = op.output == computing::y;
  return c.member(grid_of("x", op.x, channels))
      .member(grid_of("w", op.w, channels))
      .member(grid_of("y", op.y, filters))
      .member(triple_of("padding", op.padding, 0))
      .member(triple_of("stride", op.stride, 1))
      .member(triple_of("dilation", op.dilation, 1))
      .member(
          fmt::format("  static constexpr auto computing = dnn::computing::{};", "yxw"[static_cast<int>(op.output)]))
      .flag("flipped", op.flipped)
      .number("groups", narrowed(op.groups(), "groups"))
      .type("offset", std::max({op.x.span(), op.w.span(), op.y.span()}) <= INT32_MAX ? "int" : "long long")
      .type("result", op.result().type)
      .flag("c_in_runs", op.result().has_aligned_runs(1) && (of_y ? filters : channels) % 8 == 0);
}

product_size size_of(const convolution& op) {
  const index channels = op.w.dim(1);
  const index filters = op.w.dim(0) / op.groups();
  const index taps = op.w.count() / op.w.dim(0) / channels;
  const auto pixels = [](const tensor& t) { return index{narrowed(t.count() / t.dim(1), "pixels")}; };
  narrowed(taps * std::max(channels, filters), "a filter's elements");
  if (op.output == computing::y) return {pixels(op.y), filters, taps * channels, op.groups()};
  if (op.output == computing::x) return {pixels(op.x), channels, taps * filters, op.groups()};
  return {filters, taps * channels, pixels(op.y), op.groups()};
}

}  // namespace

program lower(const convolution& op, const bench::device_info& device, const tiling& requested) {
  require_float_result(op.result());
  const arithmetic how = unscaled_arithmetic((op.output == computing::y ? op.x : op.y).type,
                                             (op.output == computing::w ? op.x : op.w).type, device);
  if (const std::optional<matmul> product = as_product(op)) return lower(*product, device, requested);
  if (const std::optional<matmul> product = as_product_of_windows(op))
    if (const std::vector<rated_tiling> own = hopper_tilings(*product, device, requested); !own.empty())
      return lower_for_hopper(*product, device, own.front().tiles, op);
  const tiled_plan plan{how, orders_of(op, how), device, false};
  const product_size size = size_of(op);
  const tiling t = plan.tilings(size, requested).front().tiles;
  const auto split_k = static_cast<index>(bench::round_up(as_size(ceil_div(size.k, t.splits)), as_size(plan.grain(t))));
  const index splits = ceil_div(size.k, split_k);
  config c = shapes_of(plan.config_of(t), op);
  c.number("m", size.m).number("n", size.n).number("k", size.k).number("splits", splits).number("split_k", split_k);
  const auto source = bench::rtc::source::join(
      {gemm_source(), bench::embedded::grouped_arguments_hip(), bench::embedded::convolution_hip()});
  const auto arguments = [op](const addresses& at, void* workspace) {
    return convolution_arguments{at[op.x], at[op.w], at[op.y], workspace};
  };
  const index blocks = ceil_div(size.m, t.m) * ceil_div(size.n, t.n) * size.batches * splits;
  program out{{step_of({source, "convolve", "convolution_arguments"}, c, plan.geometry_of(t, blocks), arguments)},
              0,
              plan.method_of(t),
              how.emulated_in};
  if (splits == 1) return out;
  const index count = op.result().count();
  out.steps.push_back(step_of({source, "add_convolution_slices", "convolution_arguments"}, c,
                              {as_size(ceil_div(count, 256)), 256}, arguments));
  out.workspace_bytes = as_size(count * splits * (how.wide_sums ? 8 : 4));
  out.method += fmt::format(", {} splits", splits);
  return out;
}

}  // namespace dnn::builtin
