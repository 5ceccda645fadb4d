// How each engine fared against the first, over a whole run.
#pragma once

#include <bench/core/result.hpp>

namespace dnn {

/// Wins, ties, losses, the geometric mean of the speeds and the worst case. Empty if nothing was compared.
std::string versus_summary(const std::vector<bench::result>& results);

}  // namespace dnn
