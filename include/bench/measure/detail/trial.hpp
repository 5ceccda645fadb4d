// One case from set-up to last check. Between `arrange` and `finish`, the caller takes its samples.
#pragma once

#include <bench/measure/detail/calibrate.hpp>
#include <bench/measure/detail/cross_check.hpp>
#include <bench/measure/detail/inspector.hpp>
#include <bench/measure/detail/reruns.hpp>

namespace bench::detail {

class trial : pinned {
 public:
  /// 256 launches bring a pair of events, about 2 us, down to 0.01 us each.
  static constexpr std::size_t max_queued_batch = 256;
  /// In-place data compounds within a batch, so a copy is launched on at most this often before it is restored.
  static constexpr std::size_t max_in_place_batch = 32;

  /// Sets the kernel up, launches it once and checks it. A tuner's look does not trace that launch, or check again at
  /// the end, because the leaders will be measured in full.
  trial(device& d, const candidate& c, const options& o, result& r, bool is_look = false)
      : is_look_{is_look},
        device_{d},
        options_{o},
        result_{r},
        asked_{request_of(c, o, prepare_device(d, o.device_warmup))},
        seen_{.no_trace = why_no_trace(d, o), .waits = o.waits && d.asynchronous()},
        fixture_{d, c, o, r} {
    std::string untraced = "this is only a look";
    launch_s_ = fixture_.first_launch(is_look ? untraced : seen_.no_trace).count();
    if (!seen_.has_trace() && !c.any_stream && o.timer != timer::manual && fixture_.first_launch_escaped()) {
      seen_.place = placement::other_streams;
      choose();
    }
    fixture_.inspect_first_launch();
    not_finite_ = fixture_.buffers().count_not_finite_in_place(0);
    staging_.emplace(d, fixture_, o);
  }
  /// Work that is still queued uses the buffers and graphs that are about to go.
  ~trial() {
    try {
      device_.wait_for_all();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the failure that led here is already on its way up
    }
  }

  sampler& samples() { return *sampler_; }
  staging& stage() { return *staging_; }
  /// The best estimate so far of one launch, and of one sample.
  [[nodiscard]] double launch_s() const { return launch_s_; }
  [[nodiscard]] double sample_s() const { return launch_s_ * static_cast<double>(sampler_->batch()); }
  /// The shortest launch of the warm-up, by the host's clock.
  [[nodiscard]] double warm_up_s() const { return warm_up_s_; }
  [[nodiscard]] bool batches() const { return plan_.batches; }

  /// If a batch and the trace differ by about the allowed amount, another run may choose the other method. This is then
  /// that method's time divided by the chosen method's.
  [[nodiscard]] std::optional<double> other_method_ratio() const {
    if (!batch_and_trace_ || seen_.is_short || asked_.fixes_batches()) return std::nullopt;
    const double ratio = batch_and_trace_->batch_s / batch_and_trace_->single_s;
    if (std::fabs(ratio - 1) < 0.012 || std::fabs(ratio - 1) > 0.035) return std::nullopt;
    return sampler_->is_traced() ? ratio : 1 / ratio;
  }

  /// The first launch counts as the first of the warm-up. The stream is not blocked for any of them.
  void warm_up() {
    sampler plain = by_host();
    const seconds start = device_.now();
    const bool is_long = launch_s_ > options_.budget.count();
    const std::size_t most = options_.timer == timer::trace ? 3 : 16;
    std::size_t& done = result_.method.warmup;
    const auto more = [&] {
      if (options_.warmup) return done < static_cast<std::size_t>(*options_.warmup);
      return !is_long && (done < 2 || (done < most && device_.now() - start < seconds{1e-3}));
    };
    for (done = options_.warmup == 0 ? 0 : 1; more(); ++done)
      launch_s_ = std::fmin(launch_s_, take_sample(device_, plain).value_or(launch_s_));
    warm_up_s_ = launch_s_;
  }

  /// By the host's clock, without the launcher's own time. The host may be delayed, so it must be seen three times.
  bool takes_longer_than(double limit_s) {
    sampler plain = by_host();
    const auto is_over = [&] { return launch_s_ - fixture_.call_time().count() > limit_s; };
    for (std::size_t seen = result_.method.warmup; seen < 3 && is_over(); ++seen)
      launch_s_ = std::fmin(launch_s_, take_sample(device_, plain).value_or(launch_s_));
    return options_.timer != timer::manual && is_over();
  }

  /// Finds a method that is right for the launcher, with batches that last about `target` if it has any.
  void arrange(seconds target, bool is_paired) {
    target_ = target;
    is_paired_ = is_paired;
    inspect();
    choose();
    if (options_.cache == cache::rotate) staging_->rotate(wanted_batch(), options_.copies);
    settle();
    fixture_.restore(0);  // another case may adopt the same memory
  }

  /// Runs `step`, and returns false if the method broke down in it. Call `settle` before the next sample.
  bool survives(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const blocker_expired&) {
      const bool was_batch = sampler_ && sampler_->batch() > 1 && sampler_->mechanism() == mechanism::gated;
      (was_batch && !seen_.overfills_queue ? seen_.overfills_queue : seen_.waits) = true;
    } catch (const trace_refused& e) {
      seen_.no_trace = e.why;
    } catch (const batch_overran& e) {
      launch_s_ = e.launch_s;
      max_batch_ = ceil_div(sampler_->batch(), 16);
    }
    return sound_ = false;
  }

  /// Each round either finds the method sound, or adds a finding that rules it out.
  void settle() {
    while (!sound_) {
      choose();
      survives([this] { sound_ = try_method(); });
    }
    describe_method();
  }

  /// Whether `use_trace` would be obeyed.
  [[nodiscard]] bool can_trace() const {
    findings compared = seen_;
    compared.compared_by_trace = true;
    return choose_method(asked_, compared).mechanism == mechanism::traced;
  }
  /// For a comparison with a case that needs the trace.
  void use_trace() {
    seen_.compared_by_trace = true;
    sound_ = sampler_->is_traced();
    settle();
  }

  /// Changes the number of launches in a sample, where the method and the user allow that.
  void use_batch(std::size_t batch) {
    if (options_.batch || !(plan_.batches || sampler_->is_traced())) return;
    survives([&] { sound_ = try_batch(plan_.batches ? staging_->fitted(batch) : batch); });
    settle();
  }

  /// Poisons the outputs of the next sample, so that `finish` can tell whether what was timed wrote them.
  void begin_sampling() {
    watched_copy_ = sampler_->next_last_copy();
    if (options_.audit) fixture_.buffers().poison(watched_copy_);
    staging_->disturbed();
    sampler_->kernels() = {};
    waited_before_ = device_.waited_for_processors();
    sampled_from_ = device_.now();
  }

  void finish() {
    device_.wait_for_all();
    if (const seconds waited = device_.waited_for_processors() - waited_before_; waited.count() > 0)
      allow_for_busy_processors(result_, waited / (device_.now() - sampled_from_));
    if (staging_->copies() > 1) fixture_.buffers().require_rotation_followed();
    if (options_.audit)
      fixture_.buffers().require_written(watched_copy_, "while it was timed", [this] { take_a_turn(seconds{1e9}); });
    if (!is_look_) fixture_.last_launch(staging_->copies() - 1, options_.seed, plan_.isolated);
    for (const std::vector<warning>* list : {&staging_->warnings(), &std::as_const(plan_.warnings)})
      for (const warning& w : *list) warn(result_, w.code.c_str(), "%s", w.message.c_str());
    fixture_.describe_calls(sampler_->is_traced() ? sampler_->kernels() : kernels_);
    result_.figures = fixture_.kernel().figures(result_);
    fixture_.buffers().describe(result_);  // `figures` may have added metrics and warnings
  }

 private:
  sampler by_host() {
    return {device_, fixture_, *staging_, {.timer = timer::cpu, .mechanism = mechanism::host, .isolated = true}};
  }

  static request request_of(const candidate& c, const options& o, const calibration& floors) {
    if (c.restore_every_launch && o.batch.value_or(1) > 1)
      reject("the kernel asks to be restored before every launch, so its batch cannot be above 1");
    return {.timer = o.timer,
            .mechanism = o.mechanism,
            .batch = o.batch ? std::optional{static_cast<std::size_t>(*o.batch)} : std::nullopt,
            .flushes = o.cache == cache::flush,
            .restores_every_launch = c.restore_every_launch,
            .any_stream = c.any_stream,
            .declares_waiting = o.waits,
            .cheapest = c.avoids_graphs && floors.batches == mechanism::graph ? mechanism::gated : floors.batches};
  }

  void choose() {
    plan_ = choose_method(asked_, seen_);
    if (!plan_.refusal.empty()) fail(status::wrong, "%s", plan_.refusal.c_str());
  }

  /// With exact counts and single launches, a launcher that looked ordinary is launched no more often than was asked.
  void inspect() {
    const bool is_exact = options_.warmup && options_.repeat && !seen_.has_trace() && !asked_.any_stream &&
                          (options_.timer == timer::events || options_.timer == timer::cpu);
    if (!device_.asynchronous() || options_.timer == timer::manual || seen_.place != placement::timed_stream ||
        (is_exact && fixture_.first_launch_was_ordinary()))
      return;
    const auto look = [this] {
      inspector experiments{device_, fixture_, *staging_, asked_, seen_, launch_s_};
      experiments.run(options_.audit, options_.budget);
      launch_s_ = experiments.launch_s();
      traced_events_s_ = experiments.traced_events_s();
      kernels_ = experiments.take_kernels();
    };
    while (!survives(look)) {
    }
  }

  bool try_method() {
    cross_check second{device_, fixture_, *staging_, seen_, launch_s_};
    const bool has_state = fixture_.kernel().resets() || fixture_.buffers().has(role::inout);
    if (plan_.batches && has_state && (options_.batch ? *options_.batch > 1 : wanted_batch() > 1) &&
        !std::exchange(state_checked_, true) && second.uses_up_state()) {
      seen_.uses_up_state = true;
      return false;
    }
    if (plan_.mechanism == mechanism::traced && !seen_.waits && !seen_.is_long && traced_events_s_ > 0) {
      second.check_trace(std::exchange(traced_events_s_, 0));
      return false;
    }
    if (!find_batch()) return false;
    if (plan_.timer != timer::gpu || sampler_->is_traced()) return true;

    const std::size_t batch = sampler_->batch();
    if (batch > 1 && !options_.batch &&
        fixture_.buffers().count_not_finite_in_place(staging_->last_copy()) > not_finite_) {
      seen_.overflows = true;
      return false;
    }
    const bool is_graph = plan_.mechanism == mechanism::graph;
    std::optional<mismatch>& differs = is_graph ? seen_.graph : seen_.plain;
    const bool can_differ = device_.asynchronous() ? is_graph || batch > 1 || (plan_.batches && seen_.trusts_trace())
                                                   : has_state && batch > 1;
    if (differs || !can_differ || seen_.uses_up_state || !trial_s_ || seen_.is_long) return true;
    differs = second.compare(*sampler_, *trial_s_);
    if (seen_.trusts_trace()) {
      kernels_ = second.take_kernels();
      batch_and_trace_ = second.compared();
    }
    traced_events_s_ = 0;  // that has checked the trace too
    // The gaps between launches are part of what a user who fixes the batch or the mechanism wants to see.
    if (differs && asked_.fixes_batches() && !differs->hides_work()) differs.reset();
    // Between the candidates of a comparison, the queue's cost cancels.
    seen_.is_short = !is_paired_ && launch_s_ < 30e-6 && !(is_graph && differs && differs->hides_work());
    choose();
    return !differs && plan_.mechanism == sampler_->mechanism();
  }

  /// A launch on its own looks longer than it is, so the first guess at the batch is often too small.
  bool find_batch() {
    if (!plan_.batches || options_.batch) return try_batch(plan_.batches ? *asked_.batch : 1);
    for (std::size_t attempt = 0, batch = 0; attempt < 4; ++attempt) {
      const std::size_t next = staging_->fitted(wanted_batch());
      if (next <= batch) break;
      batch = next;
      if (!try_batch(batch)) return false;
      if (sample_s() > 0.6 * target_.count()) break;
    }
    return true;
  }

  /// Makes the sampler and tries it. Returns false if its graph cannot be used.
  bool try_batch(std::size_t batch) {
    device_.wait_for_all();
    sampler_.emplace(device_, fixture_, *staging_, plan_, batch);
    if (!options_.batch && !device_.asynchronous()) sampler_->limit_batches(seconds{0.1});
    trial_s_.reset();
    const bool is_graph = plan_.mechanism == mechanism::graph;
    if (is_graph && !capture()) return false;
    if (seen_.is_long ||
        (!device_.asynchronous() && batch == 1 && staging_->copies() == 1 && result_.method.warmup > 1))
      return true;
    // A batch that does not fit in the device's queue should be detected early.
    const blocker_limit_scope limited{device_, 8 * fixture_.call_time() * static_cast<double>(batch) + seconds{0.03}};
    // The first replay of a graph is slow, and the first turn of a rotation finds what copying left in the cache.
    if (is_graph || staging_->copies() > 1) take_a_turn(options_.budget / 4);
    if (!is_graph && !plan_.batches) return true;
    trial_s_ = take_sample(device_, *sampler_);
    launch_s_ = trial_s_.value_or(launch_s_);
    return true;
  }

  /// Work on a stream that the capture does not include runs at once, and so keeps the device busy every time.
  bool capture() {
    // A wait takes longer after much work on the host, as a launcher in Python does, because the caches are cold.
    const seconds idle = seconds{20e-6} + 0.05 * fixture_.call_time() * static_cast<double>(sampler_->batch());
    for (int i = 0; i < 5; ++i) {
      seen_.not_captured = sampler_->capture();
      if (options_.audit && contains(seen_.not_captured, "Unjoined")) seen_.place = placement::other_streams;
      if (!seen_.not_captured.empty()) return false;
      if (!options_.audit || seen_.has_trace() || sampler_->first_graph()->busy_after_capture < idle) return true;
    }
    seen_.side_work = true;
    return false;
  }

  void take_a_turn(seconds longest) {
    const seconds start = device_.now();
    std::vector<double> unused;
    pipeline flow{device_};
    for (std::size_t left = sampler_->samples_per_turn(); left > 0 && device_.now() - start < longest; --left) {
      flow.submit(*sampler_, unused);
      flow.collect(sampler_->is_traced() ? pipeline::depth_for(sample_s(), 5e-3) : 0);
    }
    flow.collect(0);
  }

  [[nodiscard]] std::size_t wanted_batch() {
    if (!plan_.batches) return 1;
    auto most = static_cast<double>(max_batch_);
    if (fixture_.buffers().has(role::inout))
      most = std::fmin(most, static_cast<double>(max_in_place_batch * staging_->copies()));
    // A launcher may be slow on the host, and its batch must still be queued long before the stream blocker expires.
    if (device_.asynchronous()) most = std::fmin(most, std::floor(device::gate_timeout / 8 / fixture_.call_time()));
    return static_cast<std::size_t>(std::fmax(std::fmin(std::ceil(target_.count() / launch_s_), most), 1));
  }

  void describe_method() {
    method& m = result_.method;
    m.timer = plan_.timer;
    m.requested = plan_.timer != asked_.timer ? std::optional{asked_.timer} : std::nullopt;
    m.mechanism = plan_.mechanism;
    m.batch = sampler_->batch();
    m.reason = plan_.reason;
    staging_->describe(m);
  }

  bool is_look_;
  device& device_;
  options options_;
  result& result_;
  request asked_;
  findings seen_;
  fixture fixture_;
  std::optional<staging> staging_;
  plan plan_;
  std::optional<sampler> sampler_;
  kernel_tally kernels_;
  seconds target_{};
  seconds sampled_from_{};
  seconds waited_before_{};
  double launch_s_ = 0;
  double warm_up_s_ = 0;
  /// The last trial sample of the batch, and what the inspector's events gave with the trace on.
  std::optional<double> trial_s_;
  double traced_events_s_ = 0;
  std::optional<mismatch> batch_and_trace_;
  std::size_t max_batch_ = device_.asynchronous() ? max_queued_batch : Mi;
  bool is_paired_ = false;
  bool state_checked_ = false;
  bool sound_ = false;
  std::uint64_t not_finite_ = 0;
  std::size_t watched_copy_ = 0;
};

}  // namespace bench::detail
