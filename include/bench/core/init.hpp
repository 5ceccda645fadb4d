// What input buffers are filled with. The data changes a GPU's power draw and so its speed: it is part of a result.
#pragma once

#include <bench/core/units.hpp>

namespace bench {

/// A value depends only on the seed, the buffer's place among the kernel's buffers, and the element's index.
struct init {
  enum class pattern { random, uniform, normal, linear, constant, zero, function, launcher };

  pattern kind = pattern::random;
  double a = 0;
  double b = 0;
  std::function<double(std::size_t index)> function = {};
  std::function<void(void* data, std::size_t count, stream)> launcher = {};

  /// Uniform over [-1, 1) for floats, -127 to 127 for signed integers, and 0 to 255 for unsigned ones.
  static init random() { return {}; }
  /// Uniform over [low, high). Integers round down.
  static init uniform(double low, double high) {
    if (!(low < high)) detail::reject("init: uniform needs low < high, not %g and %g", low, high);
    return checked(pattern::uniform, low, high);
  }
  static init normal(double mean = 0, double deviation = 1) {
    if (deviation < 0) detail::reject("init: the deviation of normal is negative (%g)", deviation);
    return checked(pattern::normal, mean, deviation);
  }
  /// start + index * step.
  static init linear(double start = 0, double step = 1) { return checked(pattern::linear, start, step); }
  static init constant(double x = 1) { return checked(pattern::constant, x, 0); }
  static init zero() { return {pattern::zero}; }
  /// Your function of the index, called on the host. The values are sent to the device a piece at a time.
  static init from(std::function<double(std::size_t index)> f) { return {pattern::function, 0, 0, std::move(f)}; }
  /// Your own code, which fills `count` elements of device memory on the stream that it is given.
  static init on_device(std::function<void(void* data, std::size_t count, stream)> f) {
    return {pattern::launcher, 0, 0, {}, std::move(f)};
  }

  /// As `--init` takes it, and results record it: "random", "normal", "uniform:0:1", "constant:2".
  [[nodiscard]] std::string name() const {
    constexpr const char* names[] = {"random", "uniform", "normal", "linear", "constant", "zero", "user", "user"};
    std::string out = names[static_cast<int>(kind)];
    const bool has_two =
        kind == pattern::uniform || ((kind == pattern::normal || kind == pattern::linear) && (a != 0 || b != 1));
    if (has_two || (kind == pattern::constant && a != 1)) detail::append(out, ":", detail::exact_text(a));
    if (has_two) detail::append(out, ":", detail::exact_text(b));
    return out;
  }

 private:
  static init checked(pattern kind, double a, double b) {
    if (!is_finite(a) || !is_finite(b) || !is_finite(b - a)) detail::reject("init: the numbers must be finite");
    return {kind, a, b};
  }
};

}  // namespace bench
