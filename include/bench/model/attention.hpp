// The arithmetic and the least traffic of attention.
#pragma once

#include <bench/core/result.hpp>
#include <utility>

namespace bench {

/// Query i sees the keys from c - left to c + right, where c is i, plus keys - queries if aligned at the bottom right.
/// A bound of -1 is none, so a causal mask is `{.right = 0}`.
struct attention_band {
  std::int64_t left = -1;
  std::int64_t right = -1;
  bool bottom_right = false;

  /// The first key that a query sees, and the one after its last. It sees none unless that is larger.
  [[nodiscard]] constexpr std::pair<std::int64_t, std::int64_t> keys_of(std::int64_t query, std::int64_t queries,
                                                                        std::int64_t keys) const {
    const std::int64_t centre = query + (bottom_right ? keys - queries : 0);
    return {left < 0 || left > centre ? 0 : centre - left,
            right < 0 || right >= keys - centre ? keys : centre + right + 1};
  }

  bool operator==(const attention_band&) const = default;
};

/// The exact number of (query, key) pairs inside the band.
constexpr double attention_pairs(std::int64_t queries, std::int64_t keys, const attention_band& band = {}) {
  const auto q = static_cast<double>(queries);
  const auto k = static_cast<double>(keys);
  // The pairs with key - query <= d: a triangle, less its corners beyond the last query and the last key.
  const auto up_to = [q, k](double d) {
    const auto triangle = [](double side) { return side > 0 ? side * (side + 1) / 2 : 0; };
    return d >= k ? q * k : triangle(q + d) - triangle(d) - triangle(q + d - k);
  };
  const double centre = band.bottom_right ? k - q : 0;
  return (band.right < 0 ? q * k : up_to(centre + static_cast<double>(band.right))) -
         (band.left < 0 ? 0 : up_to(centre - static_cast<double>(band.left) - 1));
}

/// One sequence.
struct attention_shape {
  std::int64_t heads;
  std::int64_t kv_heads;
  std::int64_t queries;
  std::int64_t keys;
  std::int64_t head_dim;
  std::int64_t value_dim;
  attention_band band = {};
};

/// The softmax is not counted. The backward pass has five products, three of `head_dim`, where the forward has two; it
/// also reads the output, its gradient and the fp32 statistics. Keys that no query sees are not read.
constexpr work attention_work(const attention_shape& s, dtype type, bool backward = false) {
  const auto real = [](std::int64_t x) { return static_cast<double>(x); };
  const std::int64_t seen =
      s.band.keys_of(s.queries - 1, s.queries, s.keys).second - s.band.keys_of(0, s.queries, s.keys).first;
  const double widths = real(s.head_dim + s.value_dim) * static_cast<double>(info_of(type).bytes);
  const double rows = real(s.heads) * real(s.queries);
  const double forward_bytes = (rows + real(s.kv_heads) * real(seen > 0 ? seen : 0)) * widths;
  const double depth = backward ? real(3 * s.head_dim + 2 * s.value_dim) : real(s.head_dim + s.value_dim);
  return {
      .flops = 2 * real(s.heads) * attention_pairs(s.queries, s.keys, s.band) * depth,
      .bytes = backward ? forward_bytes + (rows + real(s.kv_heads) * real(s.keys)) * widths + 4 * rows : forward_bytes,
      .type = type};
}

}  // namespace bench
