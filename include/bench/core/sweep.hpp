// Sets of parameter points: products, zips, lists, ranges, filters and type lists.
#pragma once

#include <bench/core/units.hpp>
#include <initializer_list>
#include <limits>

namespace bench {

/// The most values in a range or points in a sweep. More is taken for a mistake.
inline constexpr std::size_t max_sweep_points = 10'000'000;

namespace detail {

inline void check_sweep_size(std::size_t count) {
  if (count > max_sweep_points) reject("a sweep of more than %zu points is too large", max_sweep_points);
}

/// Converts an axis value to its field's type, refusing one that would change on the way.
template <class Field, class T>
Field to_field(const T& x) {
  if constexpr (std::is_integral_v<Field> && std::is_arithmetic_v<T>) {
    const auto wide = static_cast<long double>(x);
    using limits = std::numeric_limits<Field>;
    const bool in_range =
        wide >= static_cast<long double>(limits::lowest()) && wide <= static_cast<long double>(limits::max());
    if (!in_range || static_cast<long double>(static_cast<Field>(x)) != wide)
      reject("the sweep value %.20Lg does not fit its field", wide);
  }
  return static_cast<Field>(x);
}

}  // namespace detail

/// first, first + step, ... up to and including last.
template <class A, class B, class C = int>
auto linear(A first, B last, C step = 1) {
  using number = std::common_type_t<A, B, C>;
  const auto from = static_cast<long double>(first);
  const auto by = static_cast<long double>(step);
  const long double steps = (static_cast<long double>(last) - from) / by;
  if (!(by > 0) || !(steps >= 0)) detail::reject("a linear range needs first <= last and a step above 0");
  detail::check_sweep_size(steps > max_sweep_points ? SIZE_MAX : static_cast<std::size_t>(steps));
  // The allowance keeps the last value of a range such as 0 to 0.3 by 0.1.
  const long double allowance = std::numeric_limits<number>::epsilon() * 4 * (steps + 1);
  std::vector<number> out;
  for (std::size_t i = 0; i <= static_cast<std::size_t>(steps + allowance); ++i)
    out.push_back(detail::to_field<number>(from + by * static_cast<long double>(i)));
  return out;
}

/// first, first * factor, ... up to and including last. Integers are rounded, and none appears twice.
template <class A, class B>
auto geometric(A first, B last, double factor = 2) {
  using number = std::common_type_t<A, B>;
  const auto from = static_cast<long double>(first);
  const auto to = static_cast<long double>(last);
  if (!(from > 0) || !(to >= from) || !(factor > 1))
    detail::reject("a geometric range needs 0 < first <= last and a factor above 1");
  constexpr long double half = std::is_integral_v<number> ? 0.5L : 0;
  const long double end = to + half + to * std::numeric_limits<number>::epsilon() * 64;
  std::vector<number> out;
  std::size_t steps = 0;
  for (long double x = from; x < end; x *= factor) {
    detail::check_sweep_size(++steps);
    const auto rounded = static_cast<number>(x + half);
    if (out.empty() || out.back() != rounded) out.push_back(rounded);
  }
  return out;
}

/// The values of one field, for `sweep::zip`.
template <class Params, class Field>
struct axis_of {
  detail::member_pointer<Params, Field> member;
  std::vector<Field> values;
};

template <class Params, class Field, class Values = std::initializer_list<Field>>
axis_of<Params, Field> axis(Field Params::* member, const Values& values) {
  axis_of<Params, Field> out{member, {}};
  for (const auto& x : values) out.values.push_back(detail::to_field<Field>(x));
  if (out.values.empty()) detail::reject("a sweep axis has no values");
  return out;
}

/// A list of points. Each step returns a new sweep; the axis added last varies fastest.
template <class Params>
class sweep {
 public:
  /// One point, with the fields' defaults.
  sweep() : points_(1) {}
  sweep(std::initializer_list<Params> points) : points_(points) {}
  explicit sweep(std::vector<Params> points) : points_(std::move(points)) {}

  /// The product with one more axis.
  template <class Field, class Values = std::initializer_list<Field>>
  [[nodiscard]] sweep over(Field Params::* member, const Values& values) const {
    return zip(axis(member, values));
  }

  /// The product with axes that advance together.
  template <class First, class... Rest>
  [[nodiscard]] sweep zip(const axis_of<Params, First>& first, const axis_of<Params, Rest>&... rest) const {
    const std::size_t length = first.values.size();
    for (const std::size_t other : {length, rest.values.size()...})
      if (other != length) detail::reject("zipped axes need equal lengths, but have %zu and %zu", length, other);
    detail::check_sweep_size(checked_product(size(), length));
    std::vector<Params> out;
    for (Params point : points_) {
      for (std::size_t i = 0; i < length; ++i) {
        point.*first.member = first.values[i];
        ((point.*rest.member = rest.values[i]), ...);
        out.push_back(point);
      }
    }
    return sweep(std::move(out));
  }

  /// The points for which `keep(point)` is true.
  template <class Predicate>
  [[nodiscard]] sweep where(Predicate keep) const {
    std::vector<Params> out;
    for (const Params& point : points_)
      if (keep(point)) out.push_back(point);
    return sweep(std::move(out));
  }

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] auto begin() const { return points_.begin(); }
  [[nodiscard]] auto end() const { return points_.end(); }
  const Params& operator[](std::size_t i) const { return points_[i]; }

 private:
  std::vector<Params> points_;
};

/// Template arguments to sweep over. For a kernel with several, each element is itself a `types<A, B>`.
template <class... T>
struct types {};

}  // namespace bench
