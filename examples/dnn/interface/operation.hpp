// Every operation, described once for all engines and all programs.
#pragma once

#include <variant>

#include "attention.hpp"
#include "convolution.hpp"
#include "layers.hpp"
#include "matmul.hpp"
#include "normalisation.hpp"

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
    grouped_matmul,
    grouped_matmul_backward,
    matmul
    >;
// clang-format on

inline const char* name_of(const operation& op) {
  return std::visit([](const auto& known) { return known.name; }, op);
}

}  // namespace dnn
