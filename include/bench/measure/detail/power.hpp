// The power limit. A heavy kernel runs at full clock for a burst of about 50 ms, and then settles at a longer time.
#pragma once

#include <bench/measure/detail/sampling.hpp>

namespace bench::detail {

/// A clock under this share of its usual rate is throttled.
inline constexpr double held_clock = 0.97;
/// Launches shorter than this are sampled for too short a time to use up the burst.
inline constexpr double heavy_launch_s = 120e-6;

/// Waits for a clock that earlier work has pulled down. A spin keeps the device awake, and draws almost no power.
inline void await_full_clock(device& d) {
  std::optional<double>& usual = d.calibrated()->usual_clock_mhz;
  if (!d.asynchronous() || !usual) return;
  const seconds end = d.now() + seconds{0.5};
  double clock_mhz = 0;
  while ((clock_mhz = d.sensors().clock_mhz.value_or(*usual)) < 0.99 * *usual && d.now() < end) {
    d.spin(seconds{0.01});
    d.wait();
  }
  // A clock that has not come back is not waited for again.
  if (clock_mhz > *usual || clock_mhz < 0.99 * *usual) usual = clock_mhz;
}

inline bool clock_fell(const telemetry& t) { return t.clock_mhz && t.clock_mhz->low < held_clock * t.clock_mhz->high; }

/// The clock can still fall shortly after a heavy load has ended, and so under the next case.
inline bool was_slowed_by_last_case(device& d, const trial& t, const result& r) {
  const calibration& known = *d.calibrated();
  return t.launch_s() <= heavy_launch_s && known.heavy_load_ended && d.now() - *known.heavy_load_ended < seconds{1} &&
         r.telemetry.clock_mhz && r.telemetry.clock_mhz->low < 0.99 * known.usual_clock_mhz.value_or(0);
}

/// The flag for the power limit stays up for half a second after the load that raised it. So it counts for this case
/// only if the clock was low too.
inline bool power_held_clock(const result& r) {
  const telemetry& t = r.telemetry;
  return (t.throttle.value_or(0) & throttle::power) != 0 &&
         (clock_fell(t) || (t.clock_mhz && t.clock_mhz->low < held_clock * r.device.clock_mhz));
}

/// Where the clock cannot be read, a flag is known to be stale only if it was set before the load began.
inline bool is_flagged_without_clock(device& d) {
  return !d.calibrated()->usual_clock_mhz && (d.sensors().throttle.value_or(0) & throttle::power) != 0;
}

/// The median of the first few times of a load, and of its second half.
inline double burst_of(const std::vector<double>& times) {
  return statistics{times.data(), times.size() < 5 ? 1 : times.size() < 15 ? std::size_t{3} : 5}.median();
}
inline double settled_of(const std::vector<double>& times) {
  return statistics{times.data() + times.size() / 2, times.size() - times.size() / 2}.median();
}

/// Keeps a heavy kernel running after its samples, for long enough to meet the limit. Returns all the times.
inline std::vector<double> prolong_load(device& d, trial& t, seconds began, seconds deadline, result& r) {
  std::vector<double> times = r.samples_s;
  kernel_tally sampled = std::exchange(t.samples().kernels(), {});
  sensor_watch sensors{d, r.telemetry};
  // The flag for the limit comes about 0.2 s late.
  for (const seconds length : {seconds{0.16}, seconds{0.3}}) {
    const seconds end = began + length < deadline ? began + length : deadline;
    pipeline flow{d};
    while (d.now() < end) {
      flow.submit(t.samples(), times);
      sensors.poll();
      flow.collect(t.sample_s() < 5e-3 ? pipeline::depth_for(t.sample_s(), 5e-3) : 0);
    }
    sensors.read();
    flow.collect(0);
    std::erase_if(times, [](double time_s) { return !is_valid_sample(time_s); });
    if (!clock_fell(sensors.seen())) break;
  }
  r.telemetry = sensors.seen();
  t.samples().kernels() = std::move(sampled);
  return times;
}

/// Drops the samples after the burst, but leaves enough for an interval.
inline void keep_burst(std::vector<double>& samples, double burst_s) {
  const auto is_slow = [&](std::size_t i) { return samples[i] > (1 + drift_limit) * burst_s; };
  for (std::size_t i = 6; i + 1 < samples.size(); ++i)
    if (is_slow(i) && is_slow(i + 1)) return samples.resize(i);
}

/// Gives a kernel that met the limit its settled time, its warning, and a range for reruns that holds both times.
inline void note_power_limit(result& r, double burst_s, double settled_s) {
  const double median_s = r.median_s();
  r.settled_s = settled_s;
  // Settled times differ by 2 to 4% between runs, even of seconds.
  r.rerun_s = interval{0.98 * std::fmin(r.method.sustain ? median_s : burst_s, median_s), 1.02 * settled_s};
  const bool has_burst = settled_s > (1 + drift_limit) * burst_s;
  const std::string times = has_burst ? text("it takes %s in a burst, and %s once the clock has fallen",
                                             time_text(burst_s).c_str(), time_text(settled_s).c_str())
                                      : "the clock falls while it runs";
  const double share = has_burst ? (median_s - burst_s) / (settled_s - burst_s) : 1;
  warn(r, "power_limit", "the kernel reaches the power limit: %s. This is %s%s. %s", times.c_str(),
       share < 0.3   ? "the burst time"
       : share > 0.7 ? "the settled time"
                     : "a mix of the two",
       has_burst && !r.method.sustain ? ", and its interval spans both" : "",
       r.method.sustain ? "It depends on the card's power and cooling"
                        : "For a settled time, use sustain; for a difference, a paired comparison");
}

inline bool only_moves_data(const work& w) { return w.bytes > w.flops.value_or(0); }

/// Whether the times of a long, computing kernel move as they do when the clock is being adjusted.
inline bool suggests_power_limit(const result& r, const std::vector<double>& times) {
  const statistics s{times};
  return s.median() > heavy_launch_s && !only_moves_data(r.work) && s.percentile(90) > 1.03 * s.percentile(10);
}

/// The checks of a kernel of milliseconds can use up the burst. Its times are then steady, but longer than at first.
inline bool slowed_since_warm_up(const trial& t, const result& r) {
  return t.warm_up_s() > 1e-3 && !only_moves_data(r.work) && r.median_s() > 1.03 * t.warm_up_s();
}

/// The sensors report the limit up to 0.2 s late, so a short load can end before they show it.
inline void await_late_sensors(device& d, telemetry& seen) {
  const auto is_shown = [&seen] { return seen.throttle.value_or(0) != 0 || clock_fell(seen); };
  for (const seconds end = d.now() + seconds{0.2}; seen.throttle && !is_shown() && d.now() < end;) {
    d.spin(seconds{0.01});
    d.wait();
    seen.add(d.sensors());
  }
}

/// Tells from the `times` of a load, and from the result's telemetry, whether it met the limit. `flagged_before`: the
/// flag for the limit was up when the load began. `slowed`: a kernel of the load is slower than in its warm-up.
/// `may_drop`: the samples after the burst may be dropped.
inline void judge_power_limit(result& r, const std::vector<double>& times, bool flagged_before, bool slowed,
                              bool may_drop) {
  telemetry& seen = r.telemetry;
  const double burst_s = r.burst_s.value_or(burst_of(times));
  const double settled_s = settled_of(times);
  const bool rose = settled_s > (1 + drift_limit) * burst_s;
  const unsigned reasons = seen.throttle.value_or(0);
  const bool flagged = (reasons & throttle::power) != 0;
  const bool is_suggested = slowed || suggests_power_limit(r, times);
  const bool own_flag =
      (flagged && is_suggested) || (seen.clock_mhz ? power_held_clock(r) : flagged && (!flagged_before || rose));
  if (flagged && !own_flag) seen.throttle = reasons & ~throttle::power;

  const bool could_be_cause = rose || burst_s > heavy_launch_s || r.method.sustain;
  const bool before_flag = (rose || is_suggested) && reasons == 0 && clock_fell(seen);
  if (!(own_flag && could_be_cause) && !before_flag) return;
  if (rose && may_drop) keep_burst(r.samples_s, burst_s);
  note_power_limit(r, burst_s, settled_s);
}

/// Call straight after sampling. `began` is the time at which sampling began. The load may go on until `deadline`.
inline void check_power_limit(device& d, trial& t, const options& o, seconds began, seconds deadline,
                              bool flagged_before, result& r) {
  if (!d.asynchronous() || (!r.telemetry.clock_mhz && !r.telemetry.throttle)) return;
  const bool is_free = !o.repeat && !o.sustain && !o.stop_when;
  const bool may_prolong =
      is_free && t.launch_s() > heavy_launch_s && !only_moves_data(r.work) && o.timer != timer::trace;
  const std::vector<double> times = may_prolong ? prolong_load(d, t, began, deadline, r) : r.samples_s;
  const bool slowed = slowed_since_warm_up(t, r);
  if (o.timer != timer::trace && (slowed || suggests_power_limit(r, times))) await_late_sensors(d, r.telemetry);
  judge_power_limit(r, times, flagged_before, slowed, is_free);
  if (t.launch_s() > heavy_launch_s) d.calibrated()->heavy_load_ended = d.now();
}

}  // namespace bench::detail
