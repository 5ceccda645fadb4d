// Without a trace, work on another stream is found by the host's clock. A busy host must neither fake it nor hide it.
#include <random>

#include "support/scripted.hpp"

using bench::scripted::queue;
using namespace test;

namespace {

/// Methods that capture no graph, which would show the other stream by itself.
bench::options without_graph() {
  if (GENERATE(false, true)) return {.repeat = 3, .cache = bench::cache::flush, .device_warmup = {}};
  return {.repeat = 3, .timer = bench::timer::events, .device_warmup = {}};
}

}  // namespace

TEST_CASE("a host that is slow to wait is not taken for work on another stream") {
  scripted d{script{.first_wait_s = 60 * us}};
  CHECK(run_for(d, 100 * us).ok());
  const auto escaping = [&](bench::stream) {
    d.enqueue(seconds{100 * us});
    d.enqueue_elsewhere(seconds{400 * us}, [] {});
  };
  CHECK_THAT(bench::run(d, "escaping", escaping).reason, says("escaped to another stream"));
}

TEST_CASE("a host that is often held up is not taken for work on another stream") {
  scripted d;
  std::mt19937 random{1};
  d.plan().before = [&](std::string_view call) {
    if (call == "wait" && random() % 2 == 0) d.sleep(seconds{static_cast<double>(random() % 1000) * us});
  };
  for (int i = 0; i < 2000; ++i) REQUIRE(run_for(d, 100 * us, {.repeat = 1, .device_warmup = {}}).reason.empty());
}

TEST_CASE("long work on another stream is reported after a few launches") {
  scripted d;
  int launches = 0;
  const auto escaping = [&](bench::stream) {
    ++launches;
    d.enqueue(seconds{100 * us});
    d.enqueue_elsewhere(seconds{2});
  };
  CHECK_THAT(bench::run(d, "escaping", escaping).reason, says("escaped to another stream"));
  CHECK(launches == 4);
}

TEST_CASE("no single delay of the host hides work on another stream") {
  const bench::options o = without_graph();
  const queue side = GENERATE(queue::forked, queue::non_blocking, queue::by_default);
  const double side_s = side == queue::by_default ? 10 * us : 60 * us;
  scripted d{h200(false)};
  run_for(d, us, o);
  const auto launch = [&](bench::stream) {
    d.launch({.length = seconds{side_s}, .queue = side});
    d.enqueue(seconds{20 * us});
  };
  int left = 0;
  d.plan().before = [&](std::string_view) {
    if (left-- == 0) d.sleep(seconds{700 * us});
  };
  for (int delayed = 0; left <= 0; ++delayed) {
    left = delayed;
    const bench::result r = bench::run(d, "side", launch, o);
    CAPTURE(side, delayed);
    REQUIRE((side == queue::by_default ? r.warns("other_stream") : r.status == bench::status::wrong));
  }
}

TEST_CASE("a host that is held up now and then does not hide work on another stream") {
  const bench::options o = without_graph();
  scripted d{h200(false)};
  std::mt19937 random{1};
  d.plan().before = [&](std::string_view call) {
    if (call == "wait" && random() % 100 == 0) d.sleep(seconds{static_cast<double>(random() % 1000) * us});
  };
  const auto launch = [&](bench::stream) {
    d.launch({.length = seconds{60 * us}, .queue = queue::forked});
    d.enqueue(seconds{20 * us});
  };
  for (int i = 0; i < 200; ++i) REQUIRE_THAT(bench::run(d, "fork", launch, o).reason, says("another stream"));
}

TEST_CASE("a first launch that loads code does not hide work on another stream") {
  scripted d{h200(false)};
  bool loaded = false;
  const auto launch = [&](bench::stream) {
    d.launch({.length = seconds{300 * us}, .queue = queue::non_blocking});
    if (!std::exchange(loaded, true)) d.sleep(seconds{0.02});
    d.enqueue(seconds{20 * us});
  };
  CHECK_THAT(bench::run(d, "lazy", launch, without_graph()).reason, says("another stream"));
}
