// Launchers that were not written for bench, on a scripted device that behaves as an H200 was seen to.
// benchmarks/awkward.cpp has the same kinds for a real GPU.
#include <random>

#include "support/scripted.hpp"

using bench::cache;
using bench::mechanism;
using bench::status;
using bench::timer;
using bench::scripted::queue;
using namespace test;

namespace {

/// Every timer that reads the device, under every cache mode that needs no buffers.
bench::options any_method() {
  return {.timer = GENERATE(timer::gpu, timer::events, timer::trace), .cache = GENERATE(cache::warm, cache::flush)};
}

/// The trace is exact. Events may add their own cost, and the host its own for a launcher that waits.
void require_time(const bench::result& r, double truth_s) {
  INFO(bench::to_text(r));
  REQUIRE(r.ok());
  CHECK(r.median_s() >= truth_s * 0.999);
  CHECK(r.median_s() <= truth_s * 1.005 + (r.method.mechanism == mechanism::traced ? 0 : 6 * us));
}

/// A queue of tiles: the first launch after a restore does all the work.
template <bool ByReset>
struct tiles {
  bench::device& device;
  bench::inout<int> left;
  int left_on_host = 1;

  explicit tiles(bench::context& ctx) : device{ctx.device()}, left{ctx, 4096, bench::init::constant(1)} {}
  void reset(bench::stream /*stream*/) {
    if (auto* d = dynamic_cast<scripted*>(&device)) return d->enqueue(seconds{us}, [this] { left_on_host = 1; });
    left_on_host = 1;
  }
  void operator()(bench::stream /*stream*/) {
    int* counter = left.data();
    const auto work = [this, counter] {
      return seconds{std::exchange(ByReset ? left_on_host : *counter, 0) != 0 ? 104 * us : 1.4 * us};
    };
    if (auto* d = dynamic_cast<scripted*>(&device)) return d->launch({.run = work});
    device.spin(work());
  }
};

}  // namespace

TEST_CASE("an honest kernel needs no fallback, and lists its kernels and the host's time") {
  scripted d{h200(true)};
  const bench::result r = bench::run(d, "two", [&](bench::stream) {
    d.launch({.length = seconds{3 * us}, .name = "_Z5firstIfEvPT_"});
    for (int i = 0; i < 2; ++i) d.launch({.length = seconds{5 * us}, .name = "f"});
  });
  CHECK(r.method.timer == timer::gpu);
  CHECK(r.method.reason.empty());
  CHECK(r.method.init == "none");
  REQUIRE(r.kernels.size() == 2);
  CHECK(r.kernels[0].name == "void first<float>(float*)");
  CHECK(r.kernels[0].time_s == near(3 * us));
  CHECK(r.kernels[1].name == "f");
  CHECK(r.kernels[1].count == 2);
  CHECK(r.kernels[1].time_s == near(10 * us));
  CHECK(r.host_s.value() == near(9 * us, 0.01));
  CHECK_THAT(bench::to_text(r), says("host, us") && says("f +1") && says("kernels of two") && !says("init"));
}

TEST_CASE("a short kernel's time does not depend on what the queue costs, and a long one keeps its graph") {
  scripted d{h200(true)};
  const double before_s = run_for(d, 1.3 * us).median_s();
  d.plan().graph_gap_s = 0.18 * us;
  CHECK(run_for(d, 1.3 * us).median_s() == before_s);
  CHECK(run_for(d, 100 * us).method.mechanism == mechanism::graph);
}

TEST_CASE("launches that overlap each other are timed one at a time") {
  scripted d{h200(GENERATE(false, true))};
  const double length_s = GENERATE(4.7 * us, 40 * us);
  const auto launch = [&](bench::stream) {
    d.launch({.length = seconds{length_s}, .overlap = seconds{length_s * 0.8}});
  };
  const bench::result r = bench::run(d, "early", launch);
  require_time(r, length_s);
  CHECK(r.warns("launches_overlap"));
  CHECK_FALSE(r.warns("graph_incomplete"));
  CHECK(r.method.requested_timer() == timer::gpu);

  const bench::result in_a_row = bench::run(d, "early", launch, {.batch = 64});
  CHECK(in_a_row.median_s() < length_s / 2);
  CHECK(in_a_row.warns("batch_kept"));
}

TEST_CASE("state that one launch uses up is restored before each") {
  scripted d{h200(GENERATE(false, true))};
  const bench::options o{.timer = GENERATE(timer::gpu, timer::events, timer::trace, timer::cpu),
                         .cache = GENERATE(cache::warm, cache::flush, cache::rotate)};
  require_time(bench::run<tiles<true>>(d, {}, o), 104 * us);
  require_time(bench::run<tiles<false>>(d, {}, o), 104 * us);
  CHECK(bench::run<tiles<true>>(d).warns("state_used_up"));
}

TEST_CASE("state that one launch uses up is restored on the CPU too") {
  bench::cpu::device cpu{1};
  for (const bench::result& r : {bench::run<tiles<true>>(cpu, {}, {.repeat = 5, .device_warmup = {}}),
                                 bench::run<tiles<false>>(cpu, {}, {.repeat = 5, .device_warmup = {}})}) {
    CHECK(r.stats().min() >= 104 * us);
    CHECK(r.method.batch == 1);
  }
}

TEST_CASE("state that nothing restores is reported") {
  scripted d{h200(true)};
  bool first = true;
  const auto work = [&] { return seconds{std::exchange(first, false) ? 104 * us : 1.4 * us}; };
  CHECK(bench::run(d, "once", [&](bench::stream) { d.launch({.run = work}); }).warns("first_launch_slower"));
}

TEST_CASE("work that a capture drops is timed outside a graph") {
  scripted d{h200(GENERATE(false, true))};
  const bench::result r = bench::run(d, "copy", [&](bench::stream) {
    d.launch({.length = seconds{131 * us}, .captured = false});
    d.enqueue(seconds{10 * us});
  });
  require_time(r, 141 * us);
  CHECK(r.warns("graph_incomplete"));
}

TEST_CASE("a refused launch is wrong under every timer, and never wins") {
  scripted d{h200(GENERATE(false, true))};
  const bench::options o{.timer = GENERATE(timer::gpu, timer::events, timer::trace, timer::cpu),
                         .cache = GENERATE(cache::warm, cache::flush)};
  const bench::ranking r = bench::best(d,
                                       {bench::make_candidate("refused", [&](bench::stream) { d.refuse_launch(); }),
                                        bench::make_candidate("no stream", [&] { d.refuse_launch(); }),
                                        bench::make_candidate("valid", [&](bench::stream) { d.enqueue(seconds{us}); })},
                                       o);
  CHECK(r.winner == 2);
  for (const std::size_t i : {0U, 1U}) {
    CHECK(r.results[i].status == status::wrong);
    CHECK_THAT(r.results[i].reason, says("queued nothing"));
    CHECK_FALSE(r.results[i].method.mechanism);
  }
  CHECK_THAT(bench::to_text(r.results[0]), !says("timer"));
}

TEST_CASE("noise in the events does not make an empty stream look busy") {
  script noisy = h200(false);
  noisy.timer = [reading = GENERATE(0, 1, 2)](double truth) mutable {
    return truth + (++reading % 3 == 0 ? 0 : 3 * us);
  };
  scripted d{noisy};
  const auto waits_elsewhere = [&](bench::stream) {
    d.enqueue_elsewhere(seconds{2000 * us});
    d.wait_elsewhere();
  };
  CHECK(bench::run(d, "elsewhere", waits_elsewhere, any_method()).status == status::wrong);
  CHECK(bench::run(d, "nothing", [](bench::stream) {}).status == status::wrong);
  CHECK(bench::run(d, "short", [&](bench::stream) { d.enqueue(seconds{us}); }).ok());
}

TEST_CASE("a launcher that waits is not called empty after another process had the device during calibration") {
  script shared = h200(false);
  shared.slowdown = [](double) { return 2000.0; };
  scripted d{shared};
  bench::run(d, "first", [&](bench::stream) { d.enqueue(seconds{us}); });
  d.plan().slowdown = {};
  const bench::result r = bench::run(d, "waits", [&](bench::stream) {
    d.enqueue(seconds{50 * us});
    d.wait();
  });
  INFO(r.reason);
  CHECK(r.ok());
  CHECK(r.warns("gate_timeout"));
}

TEST_CASE("the cpu timer times a call that uses only the host, but it does not beat one that uses the device") {
  scripted d{h200(GENERATE(false, true))};
  const bench::ranking r =
      bench::best(d,
                  {bench::make_candidate("host", [&](bench::stream) { d.sleep(seconds{20 * us}); }),
                   bench::make_candidate("gpu", [&](bench::stream) { d.enqueue(seconds{50 * us}); })},
                  {.timer = timer::cpu});
  require_time(r.results[0], 20 * us);
  CHECK(r.results[0].warns("no_device_work"));
  CHECK(r.winner == 1);
}

TEST_CASE("work on a stream that was not given gets a warning, or is wrong if it cannot be timed") {
  const bool traces = GENERATE(false, true);
  scripted d{h200(traces)};
  const bench::options o = any_method();
  const auto [own_s, other_s, waits, truth_s] = GENERATE(table<double, double, bool, double>({
      {0, 300 * us, true, 300 * us},
      {0, 3.5 * us, false, 3.5 * us},
      {200 * us, 150 * us, false, 200 * us},
      {10 * us, 300 * us, true, 310 * us},
      {100 * us, 400 * us, false, 400 * us},
  }));
  const auto launch = [&, own = own_s, other = other_s, syncs = waits](bench::stream) {
    if (!syncs && own > 0) d.enqueue(seconds{own});
    d.enqueue_elsewhere(seconds{other});
    if (syncs) d.wait_elsewhere();
    if (syncs && own > 0) d.enqueue(seconds{own});
  };
  const bench::result r = bench::run(d, "elsewhere", launch, o);
  CAPTURE(own_s, other_s);
  if (traces) {
    CHECK(r.median_s() == near(truth_s, 0.01));
    CHECK(r.warns("other_stream"));
  } else if (own_s > other_s) {
    require_time(r, truth_s);
    CHECK(r.warns("other_stream"));
  } else {
    CHECK(r.status == status::wrong);
    CHECK_THAT(r.reason, says("another stream"));
  }
}

TEST_CASE("a fork that is not joined, and a non-blocking stream that ends first, do not pass unseen") {
  scripted d{h200(GENERATE(false, true))};
  const queue side = GENERATE(queue::forked, queue::non_blocking);
  const bench::result r = bench::run(d, "side", [&](bench::stream) {
    d.launch({.length = seconds{side == queue::forked ? 27 * us : 150 * us}, .queue = side});
    d.enqueue(seconds{side == queue::forked ? 22 * us : 200 * us});
  });
  CHECK((r.status == status::wrong || r.warns("other_stream")));
  CHECK_FALSE(r.warns("not_captured"));
}

TEST_CASE("a launcher that waits gets its samples soon, and is never captured") {
  const bool traces = GENERATE(false, true);
  scripted d{h200(traces)};
  bench::options o = any_method();
  o.waits = GENERATE(false, true);
  run_for(d, us);
  const std::size_t captures = calls(d, "capture");
  const seconds start = d.now();
  const auto launch = [&](bench::stream) {
    d.enqueue(seconds{10 * us});
    d.wait();
  };
  const bench::result r = bench::run(d, "waits", launch, o);
  require_time(r, 10 * us);
  CHECK(r.samples_s.size() >= (o.timer == timer::trace ? 13 : 21));
  CHECK(d.now() - start < seconds{o.waits ? 0.004 : 0.04});
  CHECK(calls(d, "capture") == captures);
  CHECK(r.warns(o.waits ? "host_time" : "gate_timeout") == !traces);
}

TEST_CASE("a gate that expires late takes nothing from the budget") {
  scripted d{h200(false)};
  int launches = 0;
  const auto launch = [&](bench::stream) {
    d.enqueue(seconds{10 * us});
    if (++launches > 30) d.wait();
  };
  const bench::result r = bench::run(d, "late", launch, {.timer = timer::events});
  CHECK(r.warns("gate_timeout"));
  CHECK(r.samples_s.size() >= 21);
}

TEST_CASE("a launcher that takes no stream is timed wherever it launches") {
  const bool traces = GENERATE(false, true);
  scripted d{h200(traces)};
  const bench::options o = any_method();
  const queue where = GENERATE(queue::by_default, queue::non_blocking, queue::given);
  const bool waits = GENERATE(false, true);
  const double length_s = GENERATE(3.5 * us, 300 * us);
  const auto launch = [&] {
    if (where != queue::given) d.sleep(seconds{3 * us});
    d.launch({.length = seconds{length_s}, .queue = where});
    if (waits) d.wait_for_all();
  };
  const bench::result r = bench::run(d, "own", launch, o);
  CAPTURE(where, waits, length_s);
  require_time(r, length_s);
  CHECK_FALSE(r.warns("other_stream"));
  if (traces && o.timer != timer::events) CHECK(r.median_s() == near(length_s, 0.005));
  if (!traces && (where != queue::given || waits)) CHECK_FALSE(r.method.reason.empty());
}

TEST_CASE("time during which several streams are busy counts once") {
  scripted d{h200(true)};
  const bench::result r = bench::run(d, "both", [&] {
    d.launch({.length = seconds{30 * us}, .queue = queue::by_default, .name = "a"});
    d.launch({.length = seconds{50 * us}, .queue = queue::non_blocking, .name = "b"});
  });
  CHECK(r.median_s() == near(50 * us));
  CHECK(r.kernels.size() == 2);
}

TEST_CASE("the trace adds nothing under a flush, and answers within 5 ms") {
  scripted d{h200(true)};
  const bench::result flushed = run_for(d, 2 * us, {.cache = cache::flush});
  CHECK(flushed.median_s() == near(2 * us));
  CHECK(flushed.kernels.size() == 1);
  CHECK(run_for(d, 2 * us, {.cache = cache::flush, .trace = false}).median_s() > 4 * us);

  const seconds start = d.now();
  CHECK(run_for(d, 100 * us, {.timer = timer::trace}).median_s() == near(100 * us));
  CHECK(d.now() - start < seconds{4e-3});
  CHECK_THROWS_WITH(run_for(d, us, {.timer = timer::trace, .trace = false}), says("turned off"));
}

TEST_CASE("the trace is checked too: it may miss work, or slow a kernel") {
  scripted d{h200(true)};
  const bench::options o = any_method();
  const bool alone = GENERATE(false, true);
  const auto prefetches = [&](bench::stream) {
    d.launch({.length = seconds{200 * us}, .traced = false});
    if (!alone) d.enqueue(seconds{10 * us});
  };
  require_time(bench::run(d, "prefetch", prefetches, o), alone ? 200 * us : 210 * us);

  const auto many_blocks = [&](bench::stream) {
    d.launch({.length = seconds{45 * us}, .trace_cost = seconds{38 * us}});
  };
  const bench::result r = bench::run(d, "blocks", many_blocks, o);
  if (o.timer != timer::trace) require_time(r, 45 * us);
  if (o.timer != timer::events) CHECK(r.warns("trace_overhead"));
}

TEST_CASE("a profiler may take the trace at any moment") {
  scripted rehearsal{h200(true)};
  REQUIRE(run_for(rehearsal, 20 * us, {.timer = timer::trace, .device_warmup = {}}).ok());
  const std::size_t starts = calls(rehearsal, "start_trace");
  REQUIRE(starts > 3);
  for (std::size_t allowed = 1; allowed < starts; ++allowed) {
    scripted d{h200(true)};
    d.plan().before = [&](std::string_view) { d.plan().traces = calls(d, "start_trace") < allowed; };
    const bench::result r = run_for(d, 20 * us, {.timer = timer::trace, .device_warmup = {}});
    require_time(r, 20 * us);
    CHECK(r.warns("no_trace"));
  }
}

TEST_CASE("candidates that need different methods are all compared by the trace") {
  scripted d{h200(true)};
  const bench::comparison c =
      bench::compare(d, {bench::make_candidate("ours", [&](bench::stream) { d.enqueue(seconds{4 * us}); }),
                         bench::make_candidate("theirs", [&] { d.enqueue_elsewhere(seconds{5 * us}); })});
  CHECK(c.ratio_of(1).value().value == near(1.25));
  for (const bench::result& r : c.results) {
    CHECK(r.method.mechanism == mechanism::traced);
    CHECK_FALSE(r.warns("mixed_timers"));
  }
}

TEST_CASE("a launcher can supply each sample's time") {
  scripted d;
  bench::cpu::device cpu{1};
  for (bench::device* on : std::initializer_list<bench::device*>{&d, &cpu}) {
    const bench::options o{.repeat = 4, .timer = timer::manual, .device_warmup = {}};
    const bench::result r = bench::run(*on, "own clock", [] { return std::chrono::microseconds{7}; }, o);
    CHECK(r.samples_s == std::vector(4, seconds{std::chrono::microseconds{7}}.count()));
    CHECK_THAT(bench::run(*on, "silent", [] {}, o).reason, says("must return its time"));
  }
}

TEST_CASE("noise and a busy host do not make honest kernels fail") {
  scripted d{h200(GENERATE(false, true))};
  std::mt19937 random{1};
  d.plan().timer = [&](double truth) { return truth * std::lognormal_distribution{0.0, 0.02}(random); };
  d.plan().before = [&](std::string_view) {
    if (random() % 100 == 0) d.sleep(seconds{static_cast<double>(random() % 2000) * us});
  };
  for (int i = 0; i < 200; ++i) {
    const double length_s = std::pow(10, -6 + i % 4);
    const bench::result r = run_for(d, length_s, {.repeat = 3, .device_warmup = {}});
    REQUIRE(r.reason.empty());
    REQUIRE_FALSE(r.warns("other_stream"));
    REQUIRE_FALSE(r.warns("launches_overlap"));
  }
}
