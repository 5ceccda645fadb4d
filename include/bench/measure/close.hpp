// Comparing a kernel's output with a reference.
#pragma once

#include <bench/core/formats.hpp>
#include <bench/core/units.hpp>
#include <cmath>

namespace bench {

/// What `check()` returns. A plain `bool` does too, but says less.
struct verdict {
  bool passed = true;
  std::string reason = {};
  /// Set when the check passed but proves little.
  std::string doubt = {};

  explicit operator bool() const { return passed; }
  /// The first failure, or else the first doubt.
  verdict operator&&(const verdict& other) const { return !passed || (other.passed && !doubt.empty()) ? *this : other; }
};

/// An element passes if |got - expected| <= absolute + relative * |expected| + of_typical * typical, where typical
/// is the root mean square of the expected values. The last term covers sums that cancel, and scales with the data.
struct tolerance {
  double relative = 0;
  double of_typical = 0;
  double absolute = 0;
};

/// The distance from 1 to the next number of the type; 0 for integers.
inline double epsilon_of(dtype type) {
  const portable::float_layout& layout = info_of(type).layout;
  return layout.exponent_bits == 0 ? 0 : portable::power_of_two(-layout.mantissa_bits);
}

/// For a result stored as `stored` that is a sum of `terms` products, added up in `summed`. Rounding errors of a sum
/// grow with the square root of its length. Integers must be exact.
inline tolerance tolerance_for(dtype stored, std::size_t terms = 1, std::optional<dtype> summed = {}) {
  if (stored == dtype::other) detail::reject("there is no tolerance for this type: pass a bench::tolerance");
  if (is_integer(stored)) return {};
  const dtype sum_type = summed.value_or(stored == dtype::fp64 ? dtype::fp64 : dtype::fp32);
  const double of_sum = 4 * epsilon_of(sum_type) * std::sqrt(static_cast<double>(terms));
  const portable::float_layout& layout = info_of(stored).layout;
  const double least = stored == dtype::fp64 ? 0 : portable::power_of_two(1 - layout.bias - layout.mantissa_bits);
  return {epsilon_of(stored) + of_sum, of_sum, least / 2};
}

template <class T>
tolerance tolerance_for(std::size_t terms = 1) {
  return tolerance_for(dtype_of<T>, terms);
}

namespace detail {

/// Collects the comparison of many elements into one verdict.
class closeness {
 public:
  closeness(const tolerance& t, double typical) : relative_{t.relative}, floor_{t.absolute + t.of_typical * typical} {}

  void add(std::size_t index, double got, double expected, bool differs) {
    const double allowed = floor_ + relative_ * std::fabs(expected);
    const double difference = std::fabs(got - expected);
    largest_got_ = std::fabs(got) > largest_got_ ? std::fabs(got) : largest_got_;
    largest_expected_ = std::fabs(expected) > largest_expected_ ? std::fabs(expected) : largest_expected_;
    if (differs || !is_finite(difference) || difference > allowed) add_suspect(index, got, expected, allowed, differs);
  }

  [[nodiscard]] verdict conclude(std::size_t count) const {
    if (count == 0) return {false, "there is nothing to compare"};
    if (wrong_ != 0) return {false, text("%zu of %zu elements are wrong; %s", wrong_, count, first_.c_str())};
    if (largest_expected_ == 0)
      return {true, "", "the reference is all zeros, which proves little: check with other inputs"};
    if (largest_got_ == 0) return {false, "the output is all zeros, and the reference is not"};
    if (largest_expected_ * (1 - relative_) > floor_) return {};
    return {true, "", "the tolerance is so wide that an output of zeros lies within it: tighten it"};
  }

 private:
  /// An infinity matches only itself, and NaN nothing.
  [[gnu::noinline]] void add_suspect(std::size_t index, double got, double expected, double allowed, bool differs) {
    const portable::u64 bits = portable::bits_of(got);
    if (!differs && bits == portable::bits_of(expected) && bits << 12 == 0) return;
    if (wrong_++ == 0)
      first_ = text("element %zu is %.17g, not %.17g (allowed difference %.3g)", index, got, expected, allowed);
  }

  double relative_;
  double floor_;
  std::size_t wrong_ = 0;
  std::string first_;
  double largest_got_ = 0;
  double largest_expected_ = 0;
};

}  // namespace detail

/// Compares `got`, a vector or span on the host, with `expected`: another such, or a function of the index.
template <class Got, class Expected>
verdict all_close(const Got& got, const Expected& expected, const tolerance& t) {
  const std::size_t count = got.size();
  constexpr bool is_function = std::is_invocable_v<const Expected&, std::size_t>;
  if constexpr (!is_function)
    if (expected.size() != count)
      return {false, detail::text("the output has %zu elements, and the reference %zu", count, expected.size())};
  const auto reference = [&](std::size_t i) {
    if constexpr (is_function)
      return expected(i);
    else
      return expected[i];
  };

  // A few thousand values, evenly spread, give the scale without computing the whole reference twice.
  double squares = 0;
  double taken = 0;
  for (std::size_t i = 0; i < count && t.of_typical != 0; i += count / 4096 | 1) {
    const auto x = static_cast<double>(reference(i));
    if (!is_finite(x * x)) continue;
    squares += x * x;
    ++taken;
  }
  detail::closeness sum{t, taken > 0 ? std::sqrt(squares / taken) : 0};
  const bool exact = t.relative == 0 && t.of_typical == 0 && t.absolute == 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto want = reference(i);
    bool differs = false;  // 64-bit integers can differ and still be the same double
    if constexpr (std::is_integral_v<decltype(want)> && std::is_integral_v<std::remove_cvref_t<decltype(got[i])>>)
      differs = exact && static_cast<std::uint64_t>(+got[i]) != static_cast<std::uint64_t>(+want);
    sum.add(i, static_cast<double>(got[i]), static_cast<double>(want), differs);
  }
  return sum.conclude(count);
}

/// With the tolerance of `got`'s type for a sum of `terms` products.
template <class Got, class Expected>
verdict all_close(const Got& got, const Expected& expected, std::size_t terms = 1) {
  return all_close(got, expected, tolerance_for<std::remove_cvref_t<decltype(got[0])>>(terms));
}

/// A bare number such as 1e-3 would be taken for 0 terms.
template <class Got, class Expected, class Real>
  requires std::is_floating_point_v<Real>
verdict all_close(const Got&, const Expected&, Real) = delete;  // pass a bench::tolerance{.relative = ...}

}  // namespace bench
