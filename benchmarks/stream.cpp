// The stream suite's copy, triad and read at their default size, as ratios to the runtime's own copy.
#include <bench/app/devices.hpp>

#include "figure.hpp"
#include "suites/stream/kernel.hpp"

namespace {

struct runtime_copy {
  static constexpr auto name = "runtime copy";
  bench::device& device;
  bench::input<float> from;
  bench::output<float> to;

  runtime_copy(bench::context& ctx, const stream::params& p) : device{ctx.device()}, from{ctx, p.n}, to{ctx, p.n} {}
  [[nodiscard]] bench::work work() const { return {.bytes = 2 * static_cast<double>(from.bytes())}; }
  void operator()(bench::stream /*stream*/) { device.copy(to.data(), from.data(), from.bytes()); }
};

/// Bandwidth over that of the runtime's copy, in pairs.
template <stream::operation Operation>
double over_runtime_copy(bench::device& d, const stream::params& p) {
  const bench::comparison c = bench::compare(
      d, {bench::make_candidate<stream::kernel<float, Operation>>(p), bench::make_candidate<runtime_copy>(p)});
  // A copy inside a graph may take another path, so the peer gets the better of two timers.
  const bench::result by_events = bench::run<runtime_copy>(d, p, {.timer = bench::timer::events});
  bench::print(std::vector{c.results[0], c.results[1], by_events});
  const std::optional<bench::ratio> times = c.ratio_of(1);
  if (!times || !by_events.ok()) return NAN;
  return times->value * std::fmin(1, by_events.median_s() / c.results[1].median_s()) *
         c.results[0].work.bytes.value_or(0) / c.results[1].work.bytes.value_or(0);
}

}  // namespace

int main(int argc, char** argv) try {
  using stream::operation;
  const std::unique_ptr<bench::device> d = bench::app::open_device(argc > 1 ? argv[1] : "auto");
  const stream::params p{.n =
                             argc > 2 ? bench::app::parse_as<std::size_t>(argv[2]) : stream::default_length(d->info())};
  figure("copy, over the runtime's copy", over_runtime_copy<operation::copy>(*d, p), ">= 0.99");
  figure("triad, over the same", over_runtime_copy<operation::triad>(*d, p), "> 1");
  figure("read, over the same", over_runtime_copy<operation::read>(*d, p), "> 1");
} catch (const std::exception& e) {
  return failure("measure-stream", e);
}
