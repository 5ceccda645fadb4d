// The sizes that the flags ask for.
#pragma once

#include <bench/app/suite.hpp>

#include "variants.hpp"

namespace gemm_suite {

/// Whether --layer names parts of a model. Otherwise it is a label.
bool chooses_projections(const bench::app::plan& p);

/// Only their sizes and their label are set. A batch of 0 is one that was not given.
std::vector<params> shapes_of(const bench::app::plan& p);

}  // namespace gemm_suite
