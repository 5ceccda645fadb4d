// Timers, gates, stopping and warnings, on the scripted device's virtual clock.
#include <random>

#include "support/scripted.hpp"

using bench::mechanism;
using bench::status;
using bench::timer;
using namespace test;

TEST_CASE("each timer reports the kernel and its own cost, with nothing subtracted") {
  scripted d{realistic()};
  const bench::result batched = run_for(d, 2 * us);
  CHECK(batched.method.mechanism == mechanism::graph);
  CHECK(batched.method.batch == 256);
  CHECK(batched.median_s() == near(2 * us + 2.2 * us / 256, 1e-6));
  CHECK(run_for(d, 2 * us, {.timer = timer::events}).median_s() == near(5.1 * us, 1e-6));
  CHECK(run_for(d, 2 * us, {.timer = timer::cpu}).median_s() == near(5.9 * us, 1e-3));
  CHECK(d.allocated_bytes() == 0);
}

TEST_CASE("the gpu timer uses gated batches where graphs cost more") {
  scripted d{{.graph_gap_s = 4 * us}};
  const bench::result r = run_for(d, 2 * us);
  CHECK(r.method.mechanism == mechanism::gated);
  CHECK(r.method.timer == timer::gpu);
  CHECK(r.median_s() == near(2 * us, 1e-6));
}

TEST_CASE("only the cpu timer sees a slow host") {
  const double host_s = GENERATE(200 * us, 0.02);
  scripted d{{.graph_gap_s = GENERATE(0.0, 4 * us)}};
  const auto launch = [&](bench::stream) {
    d.sleep(seconds{host_s});
    d.enqueue(seconds{20 * us});
  };
  CHECK(bench::run(d, "slow", launch).median_s() == near(20 * us, 1e-6));
  CHECK(bench::run(d, "slow", launch, {.cache = bench::cache::flush}).median_s() == near(20 * us, 1e-6));
  CHECK(bench::run(d, "slow", launch, {.timer = timer::cpu}).median_s() == near(host_s + 20 * us, 1e-3));
}

TEST_CASE("warmup and repeat are honoured exactly") {
  scripted d;
  const int warmup = GENERATE(1, 2, 7);
  const int repeat = GENERATE(1, 2, 50);
  const bench::result r =
      run_for(d, 5 * us, {.warmup = warmup, .repeat = repeat, .timer = GENERATE(timer::events, timer::cpu)});
  CHECK(calls(d, "launch") == static_cast<std::size_t>(warmup + repeat));
  CHECK(r.samples_s.size() == static_cast<std::size_t>(repeat));
  CHECK(r.method.warmup == static_cast<std::size_t>(warmup));
  CHECK(run_for(d, 5 * us, {.warmup = warmup, .repeat = repeat}).samples_s.size() == static_cast<std::size_t>(repeat));
}

TEST_CASE("bad options throw before anything is allocated") {
  scripted d;
  CHECK_THROWS_WITH(bench::run<doubling>(d, doubling_params{}, {.repeat = GENERATE(0, -1)}), says("repeat"));
  CHECK(d.log().empty());
}

TEST_CASE("the first call is never gated, and no sample holds the first use of a helper") {
  scripted d{{.first_use_s = 0.01}};
  bool loaded = false;
  const auto launch = [&](bench::stream) {
    if (!std::exchange(loaded, true)) d.wait();  // as lazy loading does
    d.enqueue(seconds{5 * us});
  };
  const bench::result r =
      bench::run(d, "lazy", launch, {.warmup = 0, .timer = timer::events, .cache = bench::cache::flush});
  CHECK(r.method.mechanism == mechanism::gated);
  CHECK(r.stats().max() == near(5 * us, 1e-6));
}

TEST_CASE("a launcher that cannot be captured falls back to gated batches") {
  scripted d{realistic()};
  const bench::result r = bench::run(d, "allocates", [&](bench::stream) {
    const bench::allocation inside{d, 64};
    d.enqueue(seconds{5 * us});
  });
  CHECK(r.method.timer == timer::gpu);
  CHECK(r.method.mechanism == mechanism::gated);
  CHECK(r.method.batch > 100);
  CHECK(r.warns("not_captured"));
  CHECK(r.median_s() == near(5 * us + realistic().plain_gap_s, 0.01));
}

TEST_CASE("a gate expires once, its sample is discarded, and later cases are not affected") {
  scripted d;
  int launches = 0;
  const std::function<void(bench::stream)> launchers[] = {[&](bench::stream) {
                                                            d.enqueue(seconds{5 * us});
                                                            if (++launches == 3) d.wait();
                                                          },
                                                          [&](bench::stream) {
                                                            for (int i = 0; i < 10'000; ++i) d.enqueue(seconds{0.5e-9});
                                                          }};
  for (const auto& launch : launchers) {
    const seconds start = d.now();
    const bench::result r = bench::run(d, "blocks", launch, {.warmup = 0, .repeat = 40, .timer = timer::events});
    CHECK(d.now() - start < seconds{1});
    CHECK(r.warns("gate_timeout"));
    CHECK(r.method.mechanism == mechanism::ungated);
    CHECK(r.samples_s.size() == 40);
    CHECK(r.stats().max() == near(5 * us, 1e-3));
    CHECK(run_for(d, 5 * us).method.mechanism == mechanism::graph);
  }
}

TEST_CASE("a launcher that throws opens its gate") {
  scripted d;
  int launches = 0;
  const auto launch = [&](bench::stream) {
    if (++launches == 5) throw std::logic_error{"the fifth"};
    d.enqueue(seconds{us});
  };
  const bench::result r = bench::run(d, "throws", launch, {.warmup = 1, .timer = timer::events, .device_warmup = {}});
  CHECK(r.status == status::error);
  CHECK(r.reason == "the fifth");
  CHECK(d.now() < bench::device::gate_timeout);
}

TEST_CASE("impossible times are dropped and counted, and nothing else is a failure") {
  scripted d;
  run_for(d, us);
  int reading = 0;
  d.plan().timer = [&](double truth) {
    const double bad[] = {-1.78e-3, 0, std::nan("")};
    return ++reading % 4 == 0 ? bad[reading / 4 % 3] : truth;
  };
  const bench::result r = run_for(d, 5 * us, {.repeat = 30});
  CHECK(r.samples_s.size() == 30);
  CHECK(r.dropped_samples >= 9);
  CHECK(r.stats().min() == near(5 * us, 1e-6));
  CHECK(r.warns("bad_samples"));

  d.plan().timer = [](double) { return -1.0; };
  CHECK_THAT(run_for(d, 5 * us).reason, says("negative time"));
}

TEST_CASE("sampling stops early when steady, and at the budget when noisy, flushes included") {
  scripted d{{.flush_s = 150 * us}};
  run_for(d, us);
  const bench::options o{.cache = bench::cache::flush, .budget = seconds{0.1}};
  CHECK(run_for(d, us, o).samples_s.size() < 30);

  std::mt19937 random{1};
  d.plan().timer = [&](double truth) { return truth * std::uniform_real_distribution{1.0, 9.0}(random); };
  const seconds start = d.now();
  const bench::result noisy = run_for(d, us, o);
  CHECK((d.now() - start).count() == near(0.1, 0.05));
  CHECK(noisy.warns("imprecise"));
}

TEST_CASE("a 10 s kernel runs a handful of times") {
  scripted d;
  const bench::result r = run_for(d, 10);
  CHECK(r.median_s() == near(10));
  CHECK(d.busy() < seconds{51});
}

TEST_CASE("the first case does not pay for a cold device, which is warmed only once") {
  const script cold{.slowdown = [](double busy_s) { return busy_s < 0.15 ? 1.3 : 1.0; }};
  scripted d{cold};
  CHECK(run_for(d, 50 * us).median_s() == near(50 * us, 0.001));
  const seconds start = d.now();
  run_for(d, 50 * us);
  CHECK(d.now() - start < seconds{0.05});

  scripted unwarmed{cold};
  CHECK(run_for(unwarmed, 50 * us, {.device_warmup = {}}).median_s() == near(65 * us, 0.001));
}

TEST_CASE("sustained mode reports the settled figure apart from the burst, under unbroken load") {
  script s = realistic();
  s.slowdown = [](double busy_s) { return busy_s < 1 ? 1.0 : 1.25; };
  s.energy_j = [](double now_s) { return 400 * now_s; };
  scripted d{s};
  const bench::result r = run_for(d, 400 * us, {.sustain = seconds{4}});
  CHECK(r.burst_s.value() == near(400 * us, 0.005));
  CHECK(r.median_s() == near(500 * us, 0.005));
  CHECK(r.method.sustain == seconds{4});
  CHECK(r.samples_s.size() <= 1000);
  CHECK(r.telemetry.energy_per_launch_j.value() == near(400 * 500 * us, 0.01));
  CHECK(d.busy() / d.now() > 0.995);
}

TEST_CASE("telemetry is recorded, and a low clock is flagged with every sample kept") {
  scripted d;
  CHECK_FALSE(run_for(d, 50 * us).telemetry.clock_mhz);
  const double halfway_s = d.now().count() + 0.06;
  d.plan().sensors = [&](double now_s) { return bench::sensor_reading{.clock_mhz = now_s < halfway_s ? 1900 : 1200}; };
  const bench::result falling = run_for(d, 50 * us, {.repeat = 100});
  CHECK(falling.telemetry.clock_mhz.value().low == 1200);
  CHECK(falling.telemetry.clock_mhz.value().high == 1900);
  CHECK(falling.warns("throttled"));
  CHECK(falling.samples_s.size() == 100);
  CHECK(run_for(d, 50 * us).warns("throttled"));

  d.plan().sensors = [](double) {
    return bench::sensor_reading{.clock_mhz = 1900, .throttle = bench::throttle::thermal};
  };
  CHECK_THAT(run_for(d, 50 * us).warnings.at(0).message, says("thermal"));
}

TEST_CASE("a card that runs above its rated clock may pass its rated peak") {
  script s = realistic();
  s.info.name = "Radeon RX 7900 XTX";
  s.info.arch = "gfx1100";
  s.info.compute_units = 96;
  const double mhz = GENERATE(2500, 2750);
  s.sensors = [mhz](double) { return bench::sensor_reading{.clock_mhz = mhz}; };
  scripted d{s};
  const bench::result r = run_for(d, 100 * us, {}, {.flops = 1.08 * 61.44e12 * 100 * us, .type = bench::dtype::fp32});
  CHECK(r.warns("above_peak") == (mhz == 2500));
}

TEST_CASE("each doubt has its warning, and a sound measurement has none") {
  script s = realistic();
  s.info.name = "NVIDIA H200";
  s.info.arch = "sm_90";
  s.info.compute_units = 132;
  scripted d{s};
  const bench::result sound = run_for(d, 100 * us, {}, {.bytes = 400e6});
  CHECK(sound.warns("unoptimised") == !BENCH_OPTIMISED);
  CHECK(sound.warnings.size() == (BENCH_OPTIMISED ? 0 : 1));
  CHECK(run_for(d, 100 * us, {}, {.bytes = 547e6}).warns("above_peak"));
  CHECK(run_for(d, 100 * us, {}, {.flops = 10e9, .type = bench::dtype::fp32}).warns("above_peak"));
  CHECK_THAT(run_for(d, 100 * us, {.cache = bench::cache::flush}, {.bytes = 570e6}).warnings.at(0).message,
             says("writes may still be"));
  CHECK(run_for(d, 100 * us, {}, {.bytes = 100e3}).warns("cache_resident"));
  CHECK(run_for(d, 0.6 * us).warns("timer_floor"));
  CHECK(run_for(d, 2 * us, {.timer = timer::events}).warns("timer_floor"));
  CHECK_FALSE(run_for(d, 2 * us).warns("timer_floor"));

  bench::candidate debug = bench::make_candidate("debug", [&](bench::stream) { d.enqueue(seconds{100 * us}); });
  debug.optimised = false;
  CHECK(bench::measure(d, debug).warns("unoptimised"));

  d.plan().other_processes = 1;
  CHECK(run_for(d, 100 * us).warns("shared_device"));
  int reading = 0;
  d.plan().timer = [&](double truth) { return ++reading % 2 == 0 ? truth : 1.2 * truth; };
  CHECK(run_for(d, 100 * us).warns("two_humps"));
  d.plan().timer = {};
  d.plan().slowdown = [](double busy_s) { return 1 + busy_s; };
  CHECK(run_for(d, 100 * us, {.repeat = 200}).warns("drift"));
}

TEST_CASE("a fault at any call is a row, and leaks nothing") {
  const script small{.info = {.memory_bytes = bench::Mi, .last_level_bytes = bench::Ki}};
  scripted rehearsal{small};
  const bench::options o{.repeat = 2, .cache = bench::cache::rotate, .copies = 2, .batch = 2, .device_warmup = {}};
  run_for(rehearsal, us, {.device_warmup = {}});
  const std::size_t before = rehearsal.log().size();
  REQUIRE(bench::run<doubling>(rehearsal, doubling_params{}, o).ok());
  std::size_t survived = 0;
  for (std::size_t planted = before + 1; planted <= rehearsal.log().size(); ++planted) {
    scripted d{small};
    run_for(d, us, {.device_warmup = {}});
    d.plan().before = [&](std::string_view) {
      if (d.log().size() >= planted) throw bench::error{"planted", status::faulted};
    };
    const bench::result r = bench::run<doubling>(d, doubling_params{}, o);
    REQUIRE(d.allocated_bytes() == 0);
    survived += r.ok() ? 1U : 0U;
    if (r.ok()) continue;
    REQUIRE(r.status == status::faulted);
    REQUIRE_THAT(run_for(d, us).reason, says("the fault in doubling n=256"));
  }
  CHECK(survived <= 2);  // the waits after the last check
}

namespace {

struct opinionated {
  test::scripted& device;

  static void adjust(bench::options& o, const bench::no_params& /*p*/) { o.cache = bench::cache::warm; }
  explicit opinionated(bench::context& ctx) : device{dynamic_cast<test::scripted&>(ctx.device())} {}
  void operator()(bench::stream /*s*/) { device.enqueue(bench::seconds{10 * test::us}); }
  [[nodiscard]] static bench::record figures(const bench::result& r) { return {{"launches_per_s", 1 / r.median_s()}}; }
};

}  // namespace

TEST_CASE("a kernel can adjust the options, and derive figures from its result") {
  test::scripted d;
  const bench::result r =
      bench::run<opinionated, bench::no_params>(d, bench::no_params{}, {.cache = bench::cache::flush});
  CHECK(r.method.cache == bench::cache::warm);
  REQUIRE(r.figures.size() == 1);
  CHECK(r.figures[0].value.real() == test::near(1e5, 0.01));
}

TEST_CASE("a single launch has the adjusted options too") {
  scripted d;
  bench::candidate c = bench::make_candidate<opinionated>();
  std::optional<bench::cache> seen;
  c.make = [&, make = c.make](bench::context& ctx) {
    seen = ctx.options().cache;
    return make(ctx);
  };
  CHECK(bench::launch_once(d, c, {.cache = bench::cache::flush}).ok());
  CHECK(seen == bench::cache::warm);
}

TEST_CASE("whatever a kernel throws, and wherever, is its row's status") {
  scripted d;
  const bench::candidate sound = bench::make_candidate<opinionated>();
  bench::candidate fussy = sound;
  fussy.adjust = [](bench::options&) { throw bench::skip{"not like this"}; };
  int launches = 0;
  const bench::candidate odd = bench::make_candidate("odd", [&](bench::stream) {
    if (++launches % 20 == 0) throw 20;  // past the warm-up, and so inside a capture
    d.enqueue(seconds{us});
  });
  const std::vector<bench::candidate> all{fussy, odd, sound};
  for (const std::vector<bench::result>& rows : {bench::run(d, all), bench::compare(d, all).results}) {
    CHECK(rows.at(0).status == status::skipped);
    CHECK(rows.at(0).reason == "not like this");
    CHECK_THAT(rows.at(1).reason, says("not a std::exception"));
    CHECK(rows.at(2).ok());
  }
}

TEST_CASE("a mechanism that is asked for is used, though it costs more") {
  test::scripted d{test::realistic()};
  const bench::result graph = test::run_for(d, 5 * test::us, {.batch = 100, .mechanism = bench::mechanism::graph});
  const bench::result gated = test::run_for(d, 5 * test::us, {.batch = 100, .mechanism = bench::mechanism::gated});
  CHECK(graph.method.mechanism == bench::mechanism::graph);
  CHECK(gated.method.mechanism == bench::mechanism::gated);
  CHECK(gated.median_s() - graph.median_s() == test::near(test::realistic().plain_gap_s, 0.05));
  CHECK(test::run_for(d, test::us, {.mechanism = bench::mechanism::ungated}).method.mechanism ==
        bench::mechanism::ungated);
  CHECK_THROWS_WITH(test::run_for(d, test::us, {.timer = bench::timer::cpu, .mechanism = bench::mechanism::graph}),
                    test::says("needs the gpu timer"));
}
