// What the host stands in for when it runs a kernel.
#pragma once

#include <bench/core/units.hpp>
#include <span>
#include <stdexcept>
#include <string>

namespace kernels::host {

struct architecture {
  const char* name;
  std::size_t wave_size;
  /// The most that a block may have.
  std::size_t shared_bytes;
  /// What clang defines for it, besides the name between double underscores.
  const char* family;
};

/// For kernels that are the same on every GPU. They have no matrix instructions.
inline constexpr architecture plain_architectures[] = {
    {"wave32", 32, 64 * bench::Ki, "__GFX12__"},
    {"wave64", 64, 64 * bench::Ki, "__GFX9__"},
};

inline constexpr architecture amd_architectures[] = {
    {"gfx90a", 64, 64 * bench::Ki, "__GFX9__"},   {"gfx942", 64, 64 * bench::Ki, "__GFX9__"},
    {"gfx950", 64, 160 * bench::Ki, "__GFX9__"},  {"gfx1100", 32, 64 * bench::Ki, "__GFX11__"},
    {"gfx1201", 32, 64 * bench::Ki, "__GFX12__"},
};

inline const architecture& architecture_named(const std::string& name) {
  for (const auto table : {std::span<const architecture>{plain_architectures}, {amd_architectures}})
    for (const architecture& a : table)
      if (a.name == name) return a;
  throw std::invalid_argument{"the host does not stand in for " + name};
}

}  // namespace kernels::host
