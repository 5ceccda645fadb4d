// The list of every run-time kernel, and what is expected of each. See docs/kernel-checks.md.
#pragma once

#include "host/launch.hpp"
#include "rules.hpp"

namespace kernels {

struct listed_kernel {
  bench::rtc::entry_point entry;
  /// What its instructions must show, beyond having no spills and no scratch memory.
  std::vector<rule> rules;
  /// Launches it on the host and holds its results against a reference, with `host::expect`.
  std::function<void(host::kernel&)> exercise;
};

/// Kernels that share a source and flags, and so are compiled together.
struct program {
  bench::rtc::source source;
  std::vector<std::string> flags;
  std::vector<listed_kernel> kernels;

  [[nodiscard]] bench::rtc::request request() const {
    bench::rtc::request r{source, {}, flags};
    for (const listed_kernel& k : kernels) r.kernels.push_back(k.entry);
    return r;
  }
};

/// A variable of this type, in a file of suites/, puts a program on the list.
struct enlisted {
  explicit enlisted(program (*make)()) noexcept { makers().push_back(make); }

  static std::vector<program (*)()>& makers() {
    static std::vector<program (*)()> all;
    return all;
  }
};

inline std::vector<program> listed_programs() {
  std::vector<program> out;
  for (const auto make : enlisted::makers()) out.push_back(make());
  return out;
}

}  // namespace kernels
