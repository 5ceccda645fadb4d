#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "gemm_hopper.hip.hpp"
#include "gemm_hopper_results.hip.hpp"
#include "hopper.hpp"
#include "product.hpp"

namespace dnn::builtin {
namespace {

using bench::ceil_div;

/// As in hopper.hip.
constexpr int line_bytes = 128;

/// The most blocks that a cluster can have on every Hopper.
constexpr int largest_cluster = 8;

bool is_transposed(const tensor& t) { return !t.has_aligned_runs(-1); }

/// The axes of an operand's tensor map. Empty if the bulk copy or wgmma cannot take it.
std::vector<int> axes_of(const tensor& t, const tensor& c) {
  if (is_transposed(t) && (t.element_bytes() != 2 || !t.has_aligned_runs(-2))) return {};
  std::vector<int> axes = is_transposed(t) ? std::vector{-2, -1} : std::vector{-1, -2};
  for (int axis = 0; axis < c.rank() - 2; ++axis)
    if (c.dim(axis) != 1) axes.push_back(axis);
  const bool repeats =
      std::any_of(axes.begin(), axes.end(), [&t](int axis) { return t.stride(axis) == 0 && t.dim(axis) > 1; });
  return axes.size() > 3 || repeats ? std::vector<int>{} : axes;
}

bool suits_hopper(const matmul& op) {
  const dtype type = op.a.type;
  const bool has_wgmma = (type >= dtype::fp16 && type <= dtype::fp8_e5m2) || type == dtype::int8;
  return has_wgmma && op.b.type == type && op.c.type != dtype::fp64 &&
         (scale_depth(op) == 0 || op.a.element_bytes() == 1) && !axes_of(op.a, op.c).empty() &&
         !axes_of(op.b, op.c).empty();
}

bool splits_in_cluster(const matmul& op, const tiling& t) {
  return t.splits > 1 && t.splits <= largest_cluster && t.cluster == 1 && !op.atomic;
}

int lines_of_a(const matmul& op, const tiling& t) {
  return op.m() > 32 || t.m > 64 || is_transposed(op.a)
             ? t.m
             : static_cast<int>(std::bit_ceil(as_size(std::max<index>(op.m(), 8))));
}

/// The stages, with what wgmma reads past the last; or the sums that a cluster exchanges in their place.
int ring_bytes(const matmul& op, const tiling& t) {
  const int stage = lines_of_a(op, t) + t.n;
  const int exchanged = splits_in_cluster(op, t) ? ceil_div(t.m / 16, t.splits) * (t.splits - 1) * 64 * t.n : 0;
  return std::max((t.stages * stage + std::max(64 - stage, 0)) * line_bytes, exchanged);
}

/// The buffers of gemm_hopper_results.hip. Two are enough to overlap the stores, and leave room for four stages.
int buffers_of(const matmul& op, const tiling& t) {
  const bool in_workspace = t.splits > 1 && !splits_in_cluster(op, t);
  const bool has_map = op.c.element_bytes() == 2 && op.c.has_aligned_runs(-1) && !axes_of(op.c, op.c).empty();
  return has_map && !in_workspace && t.n % 16 == 0 ? std::min(ceil_div(t.n, 64), 2) : 0;
}

/// It starts at a multiple of 128, and is used from the next of 1024. A stage has two barriers.
std::size_t shared_bytes(const matmul& op, const tiling& t) {
  const int factors = scale_depth(op) != 0 ? 4 * (t.m + 2) : 0;
  return as_size(896 + ring_bytes(op, t) + buffers_of(op, t) * t.m * line_bytes + t.stages * (factors + 16));
}

/// The constants are fitted to an H200's times for some thousands of tilings of language models' products.
double cycles(const matmul& op, const tiling& t, const bench::device_info& device) {
  const product_size size = builtin::size_of(op);
  const auto real = [](index x) { return static_cast<double>(x); };
  const bool in_cluster = splits_in_cluster(op, t);
  // A cluster lies within one group of 16 or 18 SMs, so those of more than two blocks leave some idle.
  const int units =
      in_cluster && t.splits > 2 ? std::max(device.compute_units * 7 / 8 + 1, t.splits) : device.compute_units;
  const double waves = std::ceil(real(ceil_div(size.m, t.m * t.cluster)) * t.cluster * real(ceil_div(size.n, t.n)) *
                                 real(size.batches) * t.splits / units);
  // A stage waits for its arithmetic or for shared memory. Blocks that differ in their slice share no line of L2, and
  // can also wait for that. Sharing `b` in a cluster costs a little, and saves power in a long product.
  const double from_l2 = in_cluster ? (real(std::min<index>(size.m, t.m)) + t.n) * line_bytes / 67 : 0;
  const double stage = std::max({t.m * t.n / 32.0, t.m * (1.9 + t.n / 116.0), from_l2}) + (t.cluster == 1 ? 60
                                                                                           : waves > 2    ? 55
                                                                                                          : 105);
  const double exchange = in_cluster ? 1240 * waves + 0.28 * t.m * t.n + (t.splits > 4 ? 1500 : 0) : 0;
  const double busy =
      waves * (real(ceil_div(size.k, index{t.k} * t.splits)) * stage + 560 + 0.114 * t.m * t.n + exchange);
  const double bytes = real(size.batches) * (real(size.m + size.n) * real(size.k) * real(op.a.element_bytes()) +
                                             2 * real(size.m) * real(size.n));
  const double from_memory = bytes / (17.3 * device.compute_units);
  return std::cbrt(std::pow(busy, 3) + std::pow(from_memory, 3)) +
         (in_cluster ? 0 : cycles_to_add(size, t.splits, device));
}

/// Transposed boxes are 64 wide, a scale covers 128 columns, and FP8 needs registers for two sets of sums.
bool allows_width(const matmul& op, int n) {
  if (scale_depth(op) != 0) return n == 64 || n == 128 || n == 256;
  return n % (is_transposed(op.b)                  ? 64
              : n > 64 || op.a.type == dtype::int8 ? 16
                                                   : 8) ==
             0 &&
         (!is_fp8(op.a.type) || n <= 192 || n == 256);
}

config with_windows(config c, const convolution& op) {
  for (const auto& [name, axis] : {std::pair{'y', 2}, {'x', 3}})
    c.member(fmt::format("  static __device__ constexpr dnn::windows {}() {{ return {{{}, {}, {}, {}, {}}}; }}", name,
                         op.y.dim(axis), op.stride[as_size(axis - 2)], op.padding[as_size(axis - 2)], op.w.dim(axis),
                         op.dilation[as_size(axis - 2)]));
  return c;
}

}  // namespace

std::vector<rated_tiling> hopper_tilings(const matmul& op, const bench::device_info& device, const tiling& requested) {
  if (device.arch != "sm_90" || requested.portable || !suits_hopper(op)) return {};
  const auto allowed = [](int asked, int value) { return asked == 0 || asked == value; };
  const int k = line_bytes / static_cast<int>(op.a.element_bytes());
  std::vector<rated_tiling> out;
  const auto add = [&](tiling t) {
    while (shared_bytes(op, t) > device.shared_bytes_per_block) --t.stages;
    if (requested.stages == 1 || requested.stages > t.stages) {
      if (requested.m == 0 && requested.stages != 1) return;
      throw bench::skip{fmt::format("this tile has room for 2 to {} stages", t.stages)};
    }
    if (requested.stages != 0) t.stages = requested.stages;
    out.push_back({t, cycles(op, t, device)});
  };
  for (const int m : {128, 64}) {
    for (int n = 256; n >= 16; n -= 8) {
      // Lines past the edge are slow to load.
      const bool is_too_wide =
          requested.n == 0 && n >= op.n() + (is_transposed(op.b) || scale_depth(op) != 0 ? std::max(64, n / 2) : 16);
      if (is_too_wide || !allows_width(op, n) || !allowed(requested.m, m) || !allowed(requested.n, n) ||
          !allowed(requested.k, k))
        continue;
      for (int cluster = 1; cluster <= (n > 64 ? 2 : 1); ++cluster) {
        if (!allowed(requested.cluster, cluster) || (requested.cluster == 0 && cluster > ceil_div(op.m(), m))) continue;
        for (const int splits : splits_to_try(size_of(op), requested)) add({m, n, k, 16, splits, cluster});
      }
    }
  }
  if (out.empty() && requested.cluster > 1)
    throw bench::skip{"a cluster has 1 or 2 blocks, with tiles of more than 64 columns"};
  sort_by_cycles(out);
  return out;
}

program lower_for_hopper(const matmul& op, const bench::device_info& device, const tiling& t,
                         const std::optional<convolution>& windows) {
  const sliced_product product{op, t.splits, t.k, splits_in_cluster(op, t)};
  tiling sliced = t;
  if (splits_in_cluster(op, t)) sliced.splits = product.splits();
  const int cluster_splits = splits_in_cluster(op, sliced) ? sliced.splits : 1;
  const int a_box = is_transposed(op.a) ? 64 : static_cast<int>(std::min<index>(lines_of_a(op, t), op.m()));
  const int b_box = is_transposed(op.b) ? 64 : t.n / t.cluster;
  const int buffers = buffers_of(op, sliced);
  const int c_box = std::gcd(t.n, 64);
  const bool promotes = is_fp8(op.a.type);
  const config c = product.with_results(
      (windows ? with_windows({}, *windows) : config{})
          .number("channels", windows ? windows->x.dim(1) : 0)
          .type("element", op.a.type)
          .number("tile_m", t.m)
          .number("tile_n", t.n)
          .number("stages", t.stages)
          .number("ring_bytes", ring_bytes(op, sliced))
          .number("cluster", t.cluster)
          .number("cluster_splits", cluster_splits)
          .number("a_lines", lines_of_a(op, t))
          .number("b_box", b_box)
          .number("buffers", buffers)
          .number("c_box", c_box)
          .flag("a_transposed", is_transposed(op.a))
          .flag("b_transposed", is_transposed(op.b))
          .flag("rows_overlap", !op.atomic && op.m() >= t.m && (!is_transposed(op.a) || op.m() % 8 == 0))
          .flag("columns_overlap", !op.atomic && op.n() >= t.n && op.n() % 8 == 0 && scale_depth(op) == 0)
          .flag("promotes", promotes));
  // A block that adds up slices in its stages cannot load ahead, and takes one tile.
  const int tiles = narrowed(product.tiles(t.m * t.cluster, t.n), "tiles");
  const int blocks = cluster_splits > 1 ? tiles : std::min(tiles, device.compute_units / t.cluster) * t.cluster;
  const auto source = bench::rtc::source::join(
      {sliced_product::source(), hopper_source(op.a.type, {promotes && t.n == 256 ? 128 : t.n}),
       bench::embedded::gemm_hopper_results_hip(), bench::embedded::gemm_hopper_hip()});
  const kernel_text kernel{source, "gemm_hopper", "hopper_arguments", cluster_of(index{t.cluster} * cluster_splits)};
  return product.around(
      step_of(kernel, c, {as_size(blocks), as_size(2 * index{t.m} + 128), shared_bytes(op, sliced)},
              [=](const addresses& at, void* workspace) {
                return hopper_arguments{
                    windows ? map_of_windows(*windows, at[op.a], a_box)
                            : map_of(op.a, at[op.a], axes_of(op.a, op.c), a_box),
                    map_of(op.b, at[op.b], axes_of(op.b, op.c), b_box),
                    buffers != 0 ? map_of(op.c, at[op.c], axes_of(op.c, op.c), 16, 2 * c_box) : tensor_map{},
                    product.arguments(at, workspace)};
              }),
      fmt::format("wgmma, tile {}x{}x{}, {} stages, cluster {}", t.m, t.n, t.k, t.stages, t.cluster));
}

}  // namespace dnn::builtin
