// Experiments that find out where a launcher's work goes, and whether the launcher waits for it.
#pragma once

#include <bench/measure/detail/calibrate.hpp>
#include <bench/measure/detail/pipeline.hpp>

namespace bench::detail {

class inspector : pinned {
 public:
  /// Findings go into `seen`. `launch_s` is the best estimate so far of a launch, which the experiments improve.
  inspector(device& d, fixture& f, staging& s, const request& asked, findings& seen, double launch_s)
      : device_{d},
        fixture_{f},
        staging_{s},
        floors_{*d.calibrated()},
        asked_{asked},
        seen_{seen},
        launch_s_{launch_s} {}

  void run(bool audit, seconds budget) {
    audit_ = audit;
    budget_ = budget;
    const bool traced = seen_.has_trace() && inspect_by_trace();
    if (!traced) inspect_by_events();
    if (!traced && seen_.has_trace() && seen_.place < placement::unseen)
      seen_.no_trace = "it does not show this launcher's work";
    seen_.is_long = launch_s_ > budget.count();
  }

  [[nodiscard]] double launch_s() const { return launch_s_; }
  /// What a pair of events gave for a launch while the trace was on; 0 if that is unknown.
  [[nodiscard]] double traced_events_s() const { return traced_events_s_; }
  kernel_tally take_kernels() { return std::move(kernels_); }

 private:
  /// What one launch on a blocked stream showed.
  struct observation {
    bool waited = false;
    double events_s = 0;
    /// From the trace: all of the launch's activity, and whether any ran while the stream was held or after it was
    /// done.
    std::vector<activity> work = {};
    bool ran_elsewhere = false;
    bool lost = false;
  };

  [[nodiscard]] seconds wait_limit() const { return 2 * fixture_.call_time() + seconds{0.5e-3}; }

  /// The trace then holds a mark, the blocker, a longer mark, the launch, a mark, and a mark after the device is idle.
  observation launch_while_blocked(bool traced, seconds limit, int launches = 1) {
    device_.wait_for_all();
    const std::size_t copy = staging_.prepare(1);
    std::optional<tracing> trace;
    if (traced) trace.emplace(device_);
    if (traced) device_.mark({});
    device_.wait();
    const bool blocks = !asked_.declares_waiting;
    {
      const blocker_limit_scope limited{device_, limit};
      const stream_blocker held{device_, 0, blocks};
      if (traced) device_.mark(seconds{30e-6});
      device_.record_start(0);
      for (int i = 0; i < launches; ++i) fixture_.launch(copy, device_.stream());
      device_.record_stop(0);
      if (traced) device_.mark({});
    }
    observation s{.events_s = device_.elapsed(0).count()};
    s.waited = !blocks || device_.gate_expired(0);
    device_.wait_for_all();
    if (!traced) return s;
    device_.mark({});
    read_trace(s);
    return s;
  }

  void read_trace(observation& s) {
    constexpr std::int64_t slack_ns = 2000;  // a dependent launch starts a little before its predecessor ends
    const std::vector<span> spans = split_at_marks(device_.take_trace());
    s.lost = spans.size() != 4;
    for (std::size_t i = 0; i < 3 && !s.lost; ++i) {
      for (const activity& a : spans[i].after) {
        s.ran_elsewhere |= a.start_ns < spans[1].mark.end_ns - slack_ns || a.end_ns > spans[2].mark.start_ns + slack_ns;
        s.work.push_back(a);
      }
    }
    // Work on another stream can fall between the marks by chance, but the events do not wait for it.
    s.ran_elsewhere |= !s.waited && s.events_s >= 0 && s.events_s < busy_s(s.work) / 2 - 1e-6;
  }

  /// A blocker also expires when the host is delayed, so a launcher counts as waiting only if several expire in a row.
  observation observe(bool traced, int attempts) {
    const seconds start = device_.now();
    seconds limit = wait_limit();
    observation s = launch_while_blocked(traced, limit);
    for (int i = 1; i < attempts && s.waited && !asked_.declares_waiting; ++i) {
      if (device_.now() - start > (i == 1 ? budget_ : seconds{0.015})) break;
      if (!traced) limit *= 3;
      s = launch_while_blocked(traced, limit);
    }
    return s;
  }

  /// Events also count what the trace has no record of, such as a prefetch or a host function.
  [[nodiscard]] bool exceeds_trace(const observation& s) const {
    // Changing between a copy and a kernel takes the stream up to 10 us.
    const double gaps_s = 10e-6 + 10e-6 * static_cast<double>(s.work.size());
    return !s.waited && !s.ran_elsewhere && s.events_s > floors_.pair_floor_s + 1.1 * busy_s(s.work) + gaps_s;
  }

  /// Returns false if the trace shows nothing.
  bool inspect_by_trace() {
    observation s = observe(true, 2);
    // Anything unusual must be seen twice.
    if (s.work.empty() || exceeds_trace(s) || (s.ran_elsewhere && !asked_.any_stream)) s = observe(true, 2);
    if (s.lost) seen_.no_trace = "it lost records";
    if (s.work.empty()) return false;
    seen_.place = s.ran_elsewhere ? placement::other_streams : placement::timed_stream;
    if (const default_stream_scope elsewhere{device_, s.ran_elsewhere && !s.waited && asked_.any_stream}) {
      if (observation again = observe(true, asked_.timer == timer::events ? 2 : 1);
          !again.ran_elsewhere && !again.work.empty()) {
        seen_.place = placement::default_stream;
        s = std::move(again);
      }
    }
    seen_.waits = s.waited;
    if (exceeds_trace(s)) seen_.no_trace = "it does not show all of this launcher's work";
    const bool enclosed = !s.waited && !s.ran_elsewhere && is_valid_sample(s.events_s);
    if (enclosed) traced_events_s_ = s.events_s;
    launch_s_ = enclosed ? s.events_s : std::fmax(busy_s(s.work), 1e-9);
    kernels_.add(s.work);
    return true;
  }

  void inspect_by_events() {
    seen_.place = placement::timed_stream;
    // Work can escape unseen from a first launch that loads code. Only a long launch is judged by that alone.
    const auto escapes = [this] {
      const bool looks_again = asked_.any_stream || (audit_ && launch_s_ <= budget_.count());
      return looks_again ? fixture_.escapes(launch_s_) : fixture_.first_launch_escaped();
    };
    if (!stream_holds_work())
      seen_.place = placement::unseen;
    else if (escapes())
      seen_.place = placement::other_streams;
    else if (asked_.any_stream || audit_)
      look_at_default_stream();

    if (const default_stream_scope elsewhere{device_, asked_.any_stream && seen_.place != placement::timed_stream}) {
      if (stream_holds_work()) seen_.place = placement::default_stream;
      if (fixture_.escapes(launch_s_)) seen_.place = placement::other_streams;
    }
    if ((seen_.waits || seen_.place == placement::unseen) && is_too_short_to_launch()) seen_.place = placement::nowhere;
  }

  /// Whether there is anything between a pair of events round a launch, or the launcher waits for that stream.
  bool stream_holds_work() {
    const observation s = observe(false, 4);
    seen_.waits = s.waited;
    if (s.waited) return true;
    // A small memset is shorter than an empty kernel, but several of them are longer.
    const double kernel_s = floors_.pair_floor_s - floors_.empty_pair_s;
    // The floors are the least of several timings, and noise only adds time, so a short time is taken again.
    const auto is_empty = [&](observation x, int launches, double kernels) {
      for (int retries = 2; !x.waited && x.events_s >= 0; --retries) {
        if (x.events_s < floors_.empty_pair_s + kernels * kernel_s) return true;
        if (retries == 0 || x.events_s > 4 * floors_.pair_floor_s) break;
        x = launch_while_blocked(false, launches * wait_limit(), launches);
      }
      return false;
    };
    const bool may_repeat = !asked_.restores_every_launch && fixture_.call_time() < seconds{1e-3};
    if (may_repeat ? is_empty(s, 1, 0.75) && is_empty(launch_while_blocked(false, 16 * wait_limit(), 16), 16, 1)
                   : is_empty(s, 1, 0.25))
      return false;
    if (is_valid_sample(s.events_s)) launch_s_ = s.events_s;
    return true;
  }

  /// While a spin holds the timed stream, only work that is not tied to that stream can pass between events on the
  /// default stream.
  void look_at_default_stream() {
    if (!floors_.default_stream_apart || seen_.waits || launch_s_ > budget_.count()) return;
    bool waited = false;
    const seconds hold = 2 * (seconds{launch_s_} + fixture_.call_time()) + seconds{200e-6};
    const auto look = [&] {
      const std::size_t copy = staging_.prepare(1);
      device_.wait_for_all();
      device_.spin(hold);
      {
        std::optional<default_stream_scope> elsewhere{std::in_place, device_, true};
        const blocker_limit_scope limited{device_, wait_limit()};
        const stream_blocker held{device_, 0, true};
        device_.record_start(0);
        elsewhere.reset();
        fixture_.launch(copy, device_.stream());
        elsewhere.emplace(device_, true);
        device_.record_stop(0);
      }
      const seconds between = device_.elapsed(0);
      device_.wait_for_all();
      // A launcher that waits for the default stream has work there, unless that wait is normally over at once.
      waited = device_.gate_expired(0);
      return waited ? fixture_.call_time() > seconds{20e-6}
                    : between.count() > floors_.pair_floor_s + 1e-6 && between < hold / 2;
    };
    if (!shows_by_vote(device_, launch_s_, look)) return;
    if (waited || asked_.any_stream)
      seen_.place = placement::other_streams;
    else
      seen_.side_work = true;
  }

  /// The host needs longer than this to launch even an empty kernel and wait for it.
  bool is_too_short_to_launch() {
    sampler on_host{device_, fixture_, staging_, {.timer = timer::cpu, .mechanism = mechanism::host, .isolated = true}};
    for (int i = 0; i < 3; ++i) {
      const double took_s = take_sample(device_, on_host).value_or(0);
      if (took_s > 0) launch_s_ = took_s;
      // Another process may have had the device during calibration, so the floor is timed again.
      if (took_s < 0.6 * floors_.host_floor_s && took_s < 0.6 * host_floor_of(device_)) return true;
      if (took_s > 1e-3) break;
    }
    return false;
  }

  device& device_;
  fixture& fixture_;
  staging& staging_;
  const calibration& floors_;
  const request& asked_;
  findings& seen_;
  double launch_s_;
  double traced_events_s_ = 0;
  kernel_tally kernels_;
  seconds budget_{};
  bool audit_ = true;
};

}  // namespace bench::detail
