// Attention on one engine, as a bench Kernel.
#pragma once

#include "problem.hpp"
#include "support/dnn/execution.hpp"

namespace attention_suite {

struct attention : dnn::execution {
  static constexpr auto name = "attention";
  attention(bench::context& ctx, const params& p)
      : execution{ctx, problem_of(p, ctx.device().info()), {p.engine, tiling_of(p)}} {}
};

}  // namespace attention_suite
