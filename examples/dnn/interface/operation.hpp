// Every operation, described once for all engines and all programs.
#pragma once

#include <variant>

#include "attention.hpp"
#include "block_scale.hpp"
#include "convolution.hpp"
#include "layers.hpp"
#include "matmul.hpp"
#include "normalisation.hpp"
#include "pointwise.hpp"
#include "pooling.hpp"
#include "reduction.hpp"

namespace dnn {

// clang-format off
using operation = std::variant<
    attention,
    attention_backward,
    moe_routing,
    normalisation,
    normalisation_backward,
    rope,
    softmax,
    top_k,
    convolution,
    dequantise,
    pointwise,
    pooling,
    pooling_backward,
    quantise,
    reduction,
    grouped_matmul,
    grouped_matmul_backward,
    matmul
    >;
// clang-format on

inline const char* name_of(const operation& op) {
  return std::visit([](const auto& known) { return known.name; }, op);
}

}  // namespace dnn
