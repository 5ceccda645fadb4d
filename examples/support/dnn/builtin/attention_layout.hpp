// How a pass of attention is divided among blocks and waves.
#pragma once

#include "tiled.hpp"

namespace dnn::builtin {

/// What attention_plan.hip calls a pass, and which gradients one by keys makes.
struct attention_job {
  std::string pass;
  bool d_k = false;
  bool d_v = false;
  bool d_q = false;
};

struct attention_layout {
  bool on_hopper = false;
  /// The sizes of a head, rounded up to what the instructions need.
  int d = 0, dv = 0;
  int block_rows = 0, wave_rows = 16, tile = 0, stages = 0, kept_stages = 1;
  std::size_t threads = 0, shared_bytes = 0;
  /// As in attention_arguments.hip.
  int splits = 1, shares = 0, shares_in_turn = 1;
  int blocks = 0;
};

class attention_divider {
 public:
  /// Skips the case if the kernels cannot run it.
  attention_divider(attention_backward op, bench::device_info device, const tiling& requested);

  [[nodiscard]] std::vector<attention_job> backward_jobs() const;
  [[nodiscard]] attention_layout layout_of(const attention_job& j) const;

  [[nodiscard]] const arithmetic& how() const { return how_; }
  /// Whether every row of every tensor consists of aligned pieces of 16 bytes.
  [[nodiscard]] bool in_runs() const { return in_runs_; }
  /// The query heads that share both their keys and their values.
  [[nodiscard]] index sharers() const { return sharers_; }
  /// A bulk copy stays within a page. Its swizzle needs eight lines.
  [[nodiscard]] int box_lines() const;

 private:
  [[nodiscard]] index kept_rows(const attention_job& j) const;
  [[nodiscard]] bool suits_hopper() const;
  [[nodiscard]] bool is_async() const { return device_.backend == "cuda" && in_runs_ && how_.verbatim(); }
  [[nodiscard]] int longest_tile(const attention_job& j, const attention_layout& l) const;
  /// Sets the stages and the resources. False if they do not fit in shared memory.
  bool fit(const attention_job& j, attention_layout& l) const;
  void share_out(const attention_job& j, attention_layout& l) const;

  attention_backward op_;
  bench::device_info device_;
  tiling requested_;
  arithmetic how_{};
  bool in_runs_ = true;
  index sharers_ = 1;
};

/// Sums of two lengths must fit in an int.
inline constexpr index longest_sequence = 1 << 29;

}  // namespace dnn::builtin
