// Inputs for exercises on the host. The same seed gives the same numbers.
#pragma once

#include <bench/core/formats.hpp>

#include "host/launch.hpp"

namespace kernels {

/// The next of 2^24 values.
inline std::uint32_t draw(std::uint32_t& state) {
  state = state * 1664525 + 1013904223;
  return state >> 8;
}

template <class T>
host::buffer<T> uniform_numbers(std::size_t count, double low, double high, std::uint32_t seed) {
  host::buffer<T> out{count};
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<T>(low + (high - low) * draw(seed) * 0x1p-24);
  return out;
}

/// Numbers that any type of a matrix instruction holds exactly, and fp32 any sum of 100,000 of their products.
struct exact_operand {
  std::vector<double> values;
  /// The values in `type`. For mxfp4 they are two to a byte, with no scales.
  host::buffer<unsigned char> bytes;

  exact_operand(bench::dtype type, std::size_t count, std::uint32_t seed)
      : bytes{type == bench::dtype::mxfp4 ? count / 2 : count * info_of(type).bytes} {
    constexpr double magnitudes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t byte = draw(seed) >> 16;
      const double small = magnitudes[byte % 8] * (byte % 16 < 8 ? 1 : -1);
      values.push_back(type == bench::dtype::int8 ? static_cast<double>(byte) - 128 : small);
      store(type, i);
    }
  }

 private:
  void store(bench::dtype type, std::size_t i) const {
    using enum bench::dtype;
    const double x = values[i];
    const std::uint64_t code = type == fp64                   ? bench::portable::bits_of(x)
                               : type == fp32 || type == tf32 ? bench::portable::bits_of(static_cast<float>(x))
                               : type == int8                 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(x))
                                                              : bench::portable::encode(info_of(type).layout, x);
    if (type != mxfp4)
      std::memcpy(&bytes[i * info_of(type).bytes], &code, info_of(type).bytes);
    else
      bytes[i / 2] = static_cast<unsigned char>(i % 2 == 0 ? code : bytes[i / 2] | code << 4);
  }
};

}  // namespace kernels
