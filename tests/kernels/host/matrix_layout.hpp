// Which lane holds each element of a 16 x 16 matrix instruction. It shares nothing with the kernels that it checks.
//
// The source is AMD's Matrix Instruction Calculator, which stops short of CDNA 4. What that generation adds is from
// AMD's Composable Kernel: the register tables of test/mx_mfma_op for k = 128, and xdlops_gemm.hpp for the rest.
#pragma once

#include "matrix_call.hpp"

namespace kernels::host {

struct slot {
  int lane;
  /// Counts elements of the matrix's own width, from the low bits of the lane's first register.
  int element;

  bool operator==(const slot&) const = default;
};

constexpr int bits_of(format f) {
  switch (f) {
    case format::f64: return 64;
    case format::f32:
    case format::xf32: return 32;
    case format::f16:
    case format::bf16: return 16;
    case format::e2m1: return 4;
    default: return 8;
  }
}

/// Of A[line][k] or B[k][line], in an instruction whose k runs to `depth`. RDNA 3 needs a copy 16 lanes further on.
constexpr slot operand_slot(generation g, int depth, format f, int line, int k) {
  if (g == generation::rdna3) return {line, k};
  if (g == generation::rdna4 && bits_of(f) == 16) return {16 * (k / 4 % 2) + line, 4 * (k / 8) + k % 4};
  if (g == generation::rdna4) return {16 * (k / 8) + line, k % 8};
  if (depth == 128 && bits_of(f) == 8) return {16 * (k / 16 % 4) + line, 16 * (k / 64) + k % 16};
  const int in_lane = depth / 4;
  return {16 * (k / in_lane) + line, k % in_lane};
}

/// The lane that gives the scale of A[line][k] or B[k][line]. With 8-bit elements another lane may hold the element.
constexpr int scale_lane(int line, int k) { return 16 * (k / 32) + line; }

/// Of C[i][j], where the operands have this format.
constexpr slot sum_slot(generation g, format f, int i, int j) {
  if (g == generation::rdna3) return {16 * (i % 2) + j, i / 2};
  if (g == generation::rdna4) return {16 * (i / 8) + j, i % 8};
  if (f == format::f64) return {16 * (i % 4) + j, i / 4};
  return {16 * (i / 4) + j, i % 4};
}

}  // namespace kernels::host
