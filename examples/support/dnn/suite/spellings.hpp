// The command lines of aiter's scripts and of Composable Kernel's example, as ours.
#pragma once

#include "flags.hpp"

namespace dnn {

/// Throws a `usage_error` for a flag that selects one of aiter's own kernels.
void respell(std::vector<std::string>& words, const aiter_suite& own);

/// Prints a note on the standard error.
void tell(const std::string& note);

}  // namespace dnn
