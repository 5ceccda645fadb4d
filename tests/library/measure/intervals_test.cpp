// Whether an interval holds what another run gives: under correlation, a coarse timer and the power limit.
#include <random>

#include "support/scripted.hpp"
#include "support/wander.hpp"

using bench::timer;
using namespace test;

namespace {

bool holds(const bench::result& r, double time_s) {
  const bench::interval range = r.stats().median_interval().value();
  return range.low <= time_s && time_s <= range.high;
}

const std::string& message_of(const bench::result& r, std::string_view code) {
  const auto found = std::find_if(r.warnings.begin(), r.warnings.end(), [&](const auto& w) { return w.code == code; });
  REQUIRE(found != r.warnings.end());
  return found->message;
}

/// As an H200 behaves: 50 ms of heavy load bring the clock down by an eighth, and it is back 150 ms after the load. The
/// flag for the limit rises 200 ms late, and outlasts the load by 500 ms.
struct hot_card {
  scripted d{h200(false)};
  double load_began_s = -9;
  double last_heavy_s = -9;
  double held_until_s = -9;
  double flag_from_s = 9e9;

  hot_card() {
    d.plan().sensors = [this](double now_s) {
      const bool flag = now_s > flag_from_s && now_s < held_until_s + 0.35;
      return bench::sensor_reading{.clock_mhz = now_s < held_until_s ? 1660 : 1900,
                                   .throttle = flag ? bench::throttle::power : 0};
    };
  }

  bench::result run(double length_s, bool is_heavy, const bench::options& o = {}) {
    return bench::measure(d, kernel(length_s, is_heavy), o);
  }

  bench::candidate kernel(double length_s, bool is_heavy) {
    const auto length_now = [=, this] {
      const double now_s = d.now().count();
      if (is_heavy) note_load(now_s);
      return std::optional{seconds{length_s * (now_s < held_until_s ? 1.14 : 1)}};
    };
    return bench::make_candidate("gemm", [=, this](bench::stream) { d.launch({.run = length_now}); });
  }

  void note_load(double now_s) {
    if (now_s - std::exchange(last_heavy_s, now_s) > 0.1) load_began_s = now_s;
    if (now_s - load_began_s < 0.05) return;
    flag_from_s = std::fmin(flag_from_s, now_s + 0.2);
    held_until_s = now_s + 0.15;
  }
};

}  // namespace

TEST_CASE("a series is worth as many independent samples as theory says") {
  // For x[i] = k x[i - 1] + noise, (1 + k) / (1 - k) samples are worth one.
  const double k = GENERATE(0.0, 0.5, 0.9);
  std::mt19937_64 random{1};
  std::normal_distribution<double> noise;
  std::vector<double> series;
  for (double x = 0; series.size() < 40'000; x = k * x + noise(random)) series.push_back(100 + x);
  series[7] = 1e6;
  const auto s = bench::statistics::of_series(series);
  CHECK(s.effective_count() == near(40'000 * (1 - k) / (1 + k), 0.15));
  CHECK(bench::statistics{series}.effective_count() == 40'000);
}

TEST_CASE("an interval holds the truth of a wandering kernel, or the result warns") {
  const double memory_s = GENERATE(0.002, 0.01, 0.05);
  const wander_counts seen = measure_wandering(memory_s, 60);
  CHECK(seen.missed_silently <= 6);
}

TEST_CASE("independent samples rarely warn, and are not sampled for long") {
  const wander_counts seen = measure_wandering(1e-9, 100);
  CHECK(seen.warned <= 2);
  CHECK(seen.held >= 90);
  CHECK(seen.samples < 4000);
}

TEST_CASE("a wander that outlasts the budget is named") {
  scripted d;
  d.plan().slowdown = [](double busy_s) { return 1 + 0.008 * std::sin(40 * busy_s); };
  const bench::result r = run_for(d, 100 * us, {.budget = seconds{0.2}, .device_warmup = {}});
  CHECK(r.samples_s.size() > 150);
  CHECK_THAT(message_of(r, "correlated"), says("Raise the budget"));
}

TEST_CASE("an interval is at least a step of a coarse timer wide") {
  scripted d{{.timer = [](double truth_s) { return std::floor(truth_s / us + 1e-6) * us; }}};
  const bench::result r = run_for(d, 10.8 * us, {.timer = timer::events});
  CHECK(r.stats().max() == near(10 * us));
  CHECK(holds(r, 10.8 * us));
  CHECK_FALSE(holds(r, 12 * us));

  scripted fine;
  CHECK_FALSE(holds(run_for(fine, 10 * us, {.timer = timer::events}), 10.2 * us));
}

TEST_CASE("what more streams add to a CUDA graph is left out of the time, or is within the interval") {
  script s = h200(GENERATE(false, true));
  s.info.backend = "cuda";
  scripted d{s};
  const bench::result before = run_for(d, 1.33 * us);
  d.plan().graph_gap_s = 0.18 * us;
  const bench::result after = run_for(d, 1.33 * us);
  CHECK(holds(before, after.median_s()));
  CHECK(holds(after, before.median_s()));
  CHECK(after.median_s() - before.median_s() == Approx(s.traces ? 0 : 0.18 * us).margin(1e-9));
}

TEST_CASE("a kernel at the power limit has a burst time and a settled time, run after run") {
  hot_card card;
  const double length_s = GENERATE(200 * us, 2500 * us);
  for (int run = 0; run < 3; ++run) {
    const bench::result r = card.run(length_s, true);
    CHECK(r.median_s() == near(length_s, 0.005));
    CHECK(r.settled_s.value() == near(1.14 * length_s, 0.005));
    CHECK(holds(r, 1.14 * length_s));
    CHECK_THAT(message_of(r, "power_limit"), says("This is the burst time"));
    for (const char* other : {"throttled", "two_humps", "drift", "imprecise", "correlated"})
      CHECK_FALSE(r.warns(other));
  }
}

TEST_CASE("under sustain or many repeats, the warning says that the time is the settled one") {
  hot_card card;
  const bench::options o = GENERATE(bench::options{.sustain = seconds{1}}, bench::options{.repeat = 400});
  const bench::result r = card.run(200 * us, true, o);
  CHECK(r.median_s() == near(228 * us, 0.005));
  CHECK_THAT(message_of(r, "power_limit"), says("This is the settled time"));
  CHECK(holds(r, 200 * us) == o.repeat.has_value());
  if (o.repeat) CHECK(r.samples_s.size() == 400);
}

TEST_CASE("a case is neither slowed nor called throttled by the one before it") {
  hot_card card;
  const double length_s = GENERATE(5 * us, 500 * us);
  REQUIRE(card.run(2500 * us, true).warns("power_limit"));
  const bench::result r = card.run(length_s, false);
  CHECK(r.median_s() == near(length_s, 0.005));
  CHECK(r.telemetry.throttle == 0U);
  CHECK_FALSE(r.warns("throttled"));
  CHECK_FALSE(r.warns("power_limit"));
}

TEST_CASE("a paired comparison names the power limit too, and keeps every round") {
  hot_card card;
  const bench::comparison c =
      bench::compare(card.d, {card.kernel(500 * us, true), card.kernel(550 * us, true)}, {.repeat = 200});
  CHECK(c.ratio_of(1).value().value == near(1.1, 0.005));
  for (const bench::result& r : c.results) {
    CHECK(r.samples_s.size() == 200);
    CHECK_THAT(message_of(r, "power_limit"), says("This is the settled time"));
  }
}

TEST_CASE("correlation never widens an interval beyond the samples") {
  std::vector<double> series(60);
  for (std::size_t i = 0; i < 60; ++i) series[i] = 100 + 10 * std::sin(0.1 * static_cast<double>(i));
  const bench::interval range = bench::statistics::of_series(series).median_interval().value();
  CHECK(range.low == near(90, 0.01));
  CHECK(range.high == near(110, 0.01));
}

TEST_CASE("a clock that falls only after a heavy case has ended does not slow the next") {
  hot_card card;
  card.run(200 * us, false);
  const double falls_s = card.d.now().count() + 0.01;
  card.d.plan().before = [&](std::string_view) {
    if (card.d.now().count() > falls_s) card.held_until_s = falls_s + 0.15;
  };
  const bench::result r = card.run(50 * us, false);
  CHECK(r.stats().max() == near(50 * us, 0.005));
  CHECK_FALSE(r.warns("throttled"));
}

TEST_CASE("single launches that now and then wait for the memory are not two humps") {
  scripted d{h200(true)};
  const double wait_s = GENERATE(2 * us, 4 * us);
  int launches = 0;
  const auto launch = [&](bench::stream) { d.enqueue(seconds{24 * us + (++launches % 4 == 0 ? wait_s : 0)}); };
  CHECK(bench::run(d, "triad", launch, {.repeat = 40, .timer = timer::trace}).warns("two_humps") == (wait_s > 3 * us));
}

TEST_CASE("the power limit is named even if the load ends before the sensors show it") {
  hot_card card;
  const bool misses_low_clock = GENERATE(false, true);
  card.d.plan().sensors = [=, prompt = card.d.plan().sensors, &card](double now_s) {
    const bench::sensor_reading seen = now_s > card.flag_from_s ? prompt(now_s) : prompt(9e9);
    return bench::sensor_reading{.clock_mhz = misses_low_clock ? 1900 : seen.clock_mhz, .throttle = seen.throttle};
  };
  const bench::options o{.budget = seconds{0.1}};
  const double burst_s = GENERATE(1000, 2500, 3500, 5000, 8000) * us;
  const bench::candidate gemm = card.kernel(burst_s, true);
  const bool is_paired = GENERATE(false, true);
  CAPTURE(misses_low_clock, burst_s, is_paired);
  const bench::result r =
      is_paired ? bench::compare(card.d, {gemm, gemm}, o).results[1] : bench::measure(card.d, gemm, o);
  CHECK(r.warns("power_limit"));
  CHECK(holds(r, 1.14 * burst_s));
}
