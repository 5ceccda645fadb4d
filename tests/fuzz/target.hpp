// What a libFuzzer target needs. Each defines `try_input`, which may only return or throw a `usage_error`.
#pragma once

#include <bench/core/error.hpp>
#include <cstdint>
#include <cstdlib>

void try_input(const std::string& input);

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not true that %s\n", claim);
  std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's name, once in a program
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    try_input({bytes, bytes + size});
  } catch (const bench::usage_error& e) {
    require(*e.what() != '\0', "a refusal gives its cause");
  }
  return 0;
}
