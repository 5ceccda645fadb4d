// The host's side of kernels/tiled.hip: which instruction, and how a tile is shared among waves.
#pragma once

#include "program.hpp"

namespace dnn::builtin {

/// A format of kernels/formats.hip.
struct operand_format {
  std::string name;
  /// The values that a thread moves at a time, and the stored elements that they are.
  int unit;
  int count;
  /// Of a value in shared memory.
  int bits;
  /// Whether it reaches shared memory unchanged.
  bool verbatim = false;
};

/// How a device multiplies two formats.
struct arithmetic {
  std::string instruction;
  /// "mfma", "wmma", "mma" or "vector units".
  std::string family;
  int m, n, k;
  operand_format a;
  operand_format b;
  bool wide_sums = false;
  bool narrow_sums = false;
  std::optional<dtype> emulated_in = {};

  [[nodiscard]] bool verbatim() const { return a.verbatim && b.verbatim; }
};

arithmetic arithmetic_for(dtype a, dtype b, const bench::device_info& device, bool quantise_a = false);

/// The `order` of gemm.hip for each operand.
struct operand_orders {
  std::string a;
  std::string b;

  /// Whether one is read an element at a time. Each element then needs a register, so tiles are short.
  [[nodiscard]] bool gathers() const { return !a.starts_with("runs") || !b.starts_with("runs"); }
};

/// What the choice of a tiling depends on.
struct product_size {
  index m, n, k;
  index batches = 1;
  /// Whether k may be split at all, and whether it is to be.
  bool may_split = true;
  bool must_split = false;
};

/// A tiling with every size chosen, and a rough count of the cycles that it takes.
struct rated_tiling {
  tiling tiles;
  double cycles;
};

/// The slices of k worth trying, or only the requested number.
std::vector<int> splits_to_try(const product_size& size, const tiling& requested);
/// The cost of adding up the slices.
double cycles_to_add(const product_size& size, int splits, const bench::device_info& device);
void sort_by_cycles(std::vector<rated_tiling>& all);

class tiled_plan {
 public:
  /// `promote_k` is as in tiled.hip; the arithmetic may need it where the caller does not.
  /// If `b_may_be_direct`, tiles of few rows take the second operand straight into registers.
  tiled_plan(arithmetic how, operand_orders orders, const bench::device_info& device, bool b_may_be_direct,
             int promote_k = 0);

  /// The tilings that agree with the request, best first. Skips the case if there is none.
  [[nodiscard]] std::vector<rated_tiling> tilings(const product_size& size, const tiling& requested) const;

  /// Every slice of k is a multiple of this.
  [[nodiscard]] int grain(const tiling& t) const { return std::max(t.k, promote_k_); }
  [[nodiscard]] const arithmetic& how() const { return how_; }
  [[nodiscard]] config config_of(const tiling& t) const;
  [[nodiscard]] bench::rtc::geometry geometry_of(const tiling& t, index blocks) const;
  [[nodiscard]] std::string method_of(const tiling& t) const;

  /// tiled.hip, after the sources that it needs.
  static bench::rtc::source source();

 private:
  struct waves {
    int down = 1;
    int across = 1;
  };

  [[nodiscard]] bool is_direct(const tiling& t) const { return allows_direct_ && t.m <= 32; }
  [[nodiscard]] bool is_async() const { return device_.backend == "cuda" && how_.verbatim() && !orders_.gathers(); }
  [[nodiscard]] int least_k(const tiling& t) const;
  [[nodiscard]] waves waves_of(const tiling& t) const;
  [[nodiscard]] std::size_t shared_bytes(const tiling& t) const;
  [[nodiscard]] tiling completed(tiling t) const;
  /// Why a tiling cannot run; empty if it can.
  [[nodiscard]] std::string flaw_of(const tiling& t) const;
  [[nodiscard]] double cycles(const product_size& size, const tiling& t) const;

  arithmetic how_;
  operand_orders orders_;
  bench::device_info device_;
  int promote_k_;
  bool allows_direct_;
};

}  // namespace dnn::builtin
