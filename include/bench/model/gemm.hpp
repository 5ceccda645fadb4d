// The arithmetic and the least traffic of a matrix product, Y[M, N] = X[M, K] W[N, K]^T.
#pragma once

#include <bench/core/result.hpp>
#include <cmath>

namespace bench {

/// 2 M N K, in doubles, so that `int` sizes cannot overflow.
constexpr double gemm_flops(double m, double n, double k) { return 2 * m * n * k; }

/// What one scale of an operand covers. MXFP4 has its own, and takes `none`.
enum class scaled_by {
  none,
  row,
  block,  ///< 1 x 128 elements of X, or 128 x 128 of W
};

struct gemm_formats {
  dtype x;
  dtype w;
  dtype y;
  /// These scales are fp32.
  scaled_by x_scales = scaled_by::none;
  scaled_by w_scales = scaled_by::none;
};

inline constexpr std::size_t gemm_scale_block = 128;

/// Each operand and its scales once, and no bias. Every entry of a batch has weights of its own.
inline work gemm_work(const gemm_formats& f, double m, double n, double k, double batch = 1) {
  const auto blocks = [](double length) { return std::ceil(length / gemm_scale_block); };
  const auto bytes = [&](dtype type, scaled_by scales, double rows, double rows_of_blocks) {
    const double each = type == dtype::mxfp4 ? 0.5 + 1.0 / mx_block : static_cast<double>(info_of(type).bytes);
    const double count = scales == scaled_by::row ? rows : scales == scaled_by::block ? rows_of_blocks * blocks(k) : 0;
    return rows * k * each + 4 * count;
  };
  const double traffic = bytes(f.x, f.x_scales, m, m) + bytes(f.w, f.w_scales, n, blocks(n)) +
                         m * n * static_cast<double>(info_of(f.y).bytes);
  return {.flops = batch * gemm_flops(m, n, k), .bytes = batch * traffic, .type = f.x};
}

}  // namespace bench
