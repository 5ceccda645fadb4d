// The layers as problems.
#pragma once

#include "params.hpp"
#include "support/dnn/problem.hpp"

namespace layers_suite {

/// Throws a `usage_error` for parameters that make no sense. The device gives the kind of FP8.
dnn::problem problem_of(const params& p, const bench::device_info& device = {});

/// Each token's choice of experts, as rows that are sorted by expert.
struct assignment {
  /// Each expert's first row.
  std::vector<int> offsets;
  /// For each row: its token, and which of that token's choices it is.
  std::vector<int> tokens;
  std::vector<int> choices;
};

/// Experts are unequally popular, as trained ones are: the one of rank r is drawn with a weight of 1 / sqrt(r).
assignment assign_experts(index tokens, index experts, index top_k);

}  // namespace layers_suite
