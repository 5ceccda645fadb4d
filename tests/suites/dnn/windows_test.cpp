// Convolutions that Hopper runs with bulk copies, which no check without a GPU executes.
#include <algorithm>
#include <bench/bench.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/dnn/execution.hpp"

namespace {

using dnn::extents;

struct window_params {
  std::size_t shape;
  int splits;
};

/// With the channels innermost.
dnn::tensor image(dnn::problem& p, bench::role role, extents dims) {
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  return p.add(role, bench::dtype::fp16, dims).transposed(3, 2).transposed(2, 1);
}

struct window_sizes {
  extents x, w, y, padding, stride, dilation;
};

/// The two axes of an image differ in every way, and some ends have more padding than the starts, or less.
const std::vector<window_sizes>& window_cases() {
  static const std::vector<window_sizes> all{
      {{5, 64, 19, 23}, {72, 64, 3, 3}, {5, 72, 19, 23}, {1, 1}, {1, 1}, {1, 1}},
      {{3, 128, 17, 30}, {40, 128, 2, 5}, {3, 40, 8, 10}, {0, 3}, {2, 3}, {3, 1}},
      {{9, 192, 14, 9}, {264, 192, 1, 1}, {9, 264, 7, 9}, {0, 0}, {2, 1}, {1, 1}},
      {{40, 64, 7, 7}, {13, 64, 7, 3}, {40, 13, 2, 9}, {0, 2}, {1, 1}, {1, 2}},
  };
  return all;
}

dnn::problem windows_of(const window_sizes& s) {
  dnn::problem p;
  p.operations = {dnn::convolution{dnn::convolution::computing::y, image(p, bench::role::input, s.x),
                                   image(p, bench::role::input, s.w), image(p, bench::role::output, s.y), s.padding,
                                   s.stride, s.dilation}};
  return p;
}

struct windows : dnn::execution {
  windows(bench::context& ctx, const window_params& p)
      : execution{ctx, windows_of(window_cases().at(p.shape)), {"builtin", {.splits = p.splits}}} {}
};

}  // namespace

TEST_CASE("convolutions in NHWC pass with any padding, stride and dilation", "[.device]") {
  const window_params p{GENERATE(0U, 1U, 2U, 3U), GENERATE(0, 1, 3)};
  const bench::result r = bench::run<windows>(test::device(), p, {.repeat = 1, .init = bench::init::normal()});
  CAPTURE(p.shape, p.splits, r.reason);
  REQUIRE(r.check == bench::check::passed);
  if (test::device().info().arch == "sm_90") CHECK_THAT(bench::find(r.metrics, "method")->text(), test::says("wgmma"));
}
