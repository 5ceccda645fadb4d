// The host's side of kernels/product.hip, which both kernels of a matmul share.
#pragma once

#include "arguments.hpp"
#include "tiled.hpp"

namespace dnn::builtin {

inline product_size size_of(const matmul& op) { return {op.m(), op.n(), op.k(), op.batches(), true, op.atomic}; }

/// The k after which sums must be scaled; 0 if only at the end.
int scale_depth(const matmul& op);

/// A matmul whose k is cut into slices. Unless they are added atomically or within a cluster, each writes its own
/// result to the workspace.
class sliced_product {
 public:
  /// A slice is a multiple of `grain`, so there may be fewer than were asked for.
  sliced_product(matmul op, int splits, int grain, bool in_cluster = false);

  [[nodiscard]] int splits() const { return splits_; }
  /// The tiles of all slices and of the whole batch.
  [[nodiscard]] index tiles(int rows, int columns) const;
  /// Adds what product.hip reads.
  [[nodiscard]] config with_results(config c) const;
  [[nodiscard]] product_arguments arguments(const addresses& at, void* workspace) const;
  /// The main step, between those that zero the result or add up the slices.
  [[nodiscard]] program around(step main, const std::string& method) const;

  static bench::rtc::source source();

 private:
  [[nodiscard]] bool uses_workspace() const { return splits_ > 1 && !op_.atomic && !in_cluster_; }
  [[nodiscard]] matrices view_of(const tensor& t, void* data) const;
  [[nodiscard]] step adding_step() const;

  matmul op_;
  /// The batch axes of `c` that are longer than 1, innermost first.
  std::vector<int> batch_axes_;
  int split_k_;
  int splits_;
  bool in_cluster_;
  /// What the main step writes: `c`, or a slice of the workspace.
  tensor written_;
};

/// kernels/gemm.hip, after the sources that it needs.
bench::rtc::source gemm_source();
/// The `order` of gemm.hip in which an operand, whose last axis is k, is best read.
std::string order_of(const tensor& t, const operand_format& format);
/// The `offset` of gemm.hip. One of 32 bits leaves more registers.
config with_offsets(config c, const tensor& a, const tensor& b);
/// Both skip the case if they cannot run the product.
void require_float_result(const tensor& result);
arithmetic unscaled_arithmetic(dtype a, dtype b, const bench::device_info& device);

/// Best first. Empty if Hopper's own kernel cannot run the product, or the request excludes it.
std::vector<rated_tiling> hopper_tilings(const matmul& op, const bench::device_info& device, const tiling& requested);
/// With `windows`, the rows of the first operand are those of that convolution.
program lower_for_hopper(const matmul& op, const bench::device_info& device, const tiling& t,
                         const std::optional<convolution>& windows = {});

/// The most promising few tilings that agree with the request, for tuning.
std::vector<tiling> tilings_to_try(const matmul& op, const bench::device_info& device, const tiling& requested);

}  // namespace dnn::builtin
