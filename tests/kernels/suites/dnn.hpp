// Lists the built-in kernels of whole problems: each is compiled, and the problem is run against its reference.
#pragma once

#include <map>
#include <set>

#include "../list.hpp"
#include "support/dnn/builtin/program.hpp"
#include "support/dnn/problem.hpp"

namespace kernels {

struct listed_problem {
  dnn::problem problem;
  /// By the name of the kernel.
  std::map<std::string, std::vector<rule>> rules = {};
  dnn::builtin::tiling tiling = {};
  /// As in `listed_kernel`.
  int nvidia_scratch_bytes = 0;
};

/// What the problems are lowered for. It has few compute units, so that small sizes take the paths of large ones.
bench::device_info small_device(const std::string& arch);

/// Adds the files of a step's source that are new, and its config and kernel inside a namespace.
void add_source(std::string& whole, std::set<std::string>& seen, const std::string& text, const std::string& space);

/// One program, named `name`, so that what the kernels share is compiled once.
program program_of(const std::string& name, const std::string& arch, const std::vector<listed_problem>& problems);

}  // namespace kernels
