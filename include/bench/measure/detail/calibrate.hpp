// What happens once for each device, before its first measurement.
#pragma once

#include <bench/measure/detail/scopes.hpp>

namespace bench::detail {

/// Times `queue` once on a blocked stream, in seconds; 0 if the time is invalid.
inline double gated_time(device& d, const std::function<void()>& queue) {
  {
    const stream_blocker held{d, 0, d.asynchronous()};
    d.record_start(0);
    queue();
    d.record_stop(0);
  }
  const double time_s = d.elapsed(0).count();
  return is_finite(time_s) && time_s > 0 ? time_s : 0;
}

/// The minimum of several timings.
inline double least_time(device& d, const std::function<void()>& queue) {
  double least = 0;
  for (int i = 0; i < 7; ++i) {
    const double time_s = gated_time(d, queue);
    if (time_s > 0 && (least == 0 || time_s < least)) least = time_s;
    if (d.gate_expired(0)) break;
  }
  return least;
}

/// The least time that the host takes to launch an empty kernel and wait for it.
inline double host_floor_of(device& d) {
  double least = 0;
  for (int i = 0; i < 7; ++i) {
    const seconds start = d.now();
    d.spin(seconds{0});
    d.wait();
    const double time_s = (d.now() - start).count();
    if (i == 0 || time_s < least) least = time_s;
  }
  return least;
}

/// The least difference between the times that events give for spins of many lengths, from 0 to 4 us.
inline double step_of_events(device& d) {
  std::vector<double> times;
  for (int i = 0; i <= 20; ++i) {
    times.push_back(gated_time(d, [&d, i] { d.spin(seconds{0.01e-6 * i * i}); }));
    if (d.gate_expired(0)) return 0;
  }
  double step_s = 0;
  for (const double a : times)
    for (const double b : times)
      if (b > 0 && a - b > 0.5e-9 && (step_s == 0 || a - b < step_s)) step_s = a - b;
  return step_s;
}

/// Clocks take a while to rise on an idle device, and the first case of a sweep would pay for it.
inline void warm_up(device& d, seconds length) {
  const std::size_t room = d.free_bytes() / 4 / Ki * Ki;
  const allocation zeros{d, room < 64 * Mi ? room : 64 * Mi};
  d.set_bytes(zeros.data(), 0, zeros.size());
  const seconds start = d.now();
  do {
    for (int i = 0; i < (d.asynchronous() ? 32 : 1); ++i) d.flush(zeros.data(), zeros.size());
    d.wait();
  } while (d.now() - start < length);
}

/// Events on the default stream do not time a spin on a stream that does not synchronise with it.
inline bool default_stream_is_apart(device& d) {
  constexpr seconds length{200e-6};
  for (int i = 0; i < 3; ++i) {
    d.wait_for_all();
    if (const default_stream_scope elsewhere{d, true})
      d.record_start(0);
    else
      return false;
    d.spin(length);
    if (const default_stream_scope elsewhere{d, true}) d.record_stop(0);
    const bool apart = d.elapsed(0) < length / 2;
    d.wait_for_all();
    if (apart) return true;
  }
  return false;
}

/// Times empty kernels by each mechanism. It also makes the first use of each helper, which loads its code.
inline calibration calibrate(device& d) {
  constexpr int batch = 64;
  const auto launch_batch = [&d](stream) {
    for (int i = 0; i < batch; ++i) d.spin(seconds{0});
  };
  calibration c;
  c.usual_clock_mhz = d.sensors().clock_mhz;  // the first reading takes milliseconds
  d.spin(seconds{0});
  d.wait();
  c.pair_floor_s = least_time(d, [&d] { d.spin(seconds{0}); });
  c.launch_floor_s = least_time(d, [&] { launch_batch({}); }) / batch;
  c.host_floor_s = host_floor_of(d);
  if (!d.asynchronous()) return c;

  c.plain_floor_s = c.launch_floor_s;
  c.empty_pair_s = least_time(d, [] {});
  c.events_step_s = step_of_events(d);
  c.default_stream_apart = default_stream_is_apart(d);
  c.batches = mechanism::gated;
  std::string why_not;
  const owned<graph> recorded = d.capture(launch_batch, why_not);
  if (!recorded || recorded->empty()) return c;
  recorded->replay();
  const double replayed_s = least_time(d, [&] { recorded->replay(); }) / batch;
  if (replayed_s <= c.launch_floor_s) {
    c.batches = mechanism::graph;
    c.launch_floor_s = replayed_s;
  }
  return c;
}

inline const calibration& prepare_device(device& d, seconds warmup) {
  std::optional<calibration>& known = d.calibrated();
  const bool wants_warmup = warmup.count() > 0;
  if (known && (known->warmed_up || !wants_warmup)) return *known;
  if (!known) warm_up(d, seconds{0});  // loads the helpers' code, which must not count as time under load
  if (wants_warmup) warm_up(d, warmup);
  known = calibrate(d);
  known->warmed_up = wants_warmup;
  return *known;
}

/// Why a case cannot use the trace, or "". The first call for a device tests that a mark comes back.
inline std::string why_no_trace(device& d, const options& o) {
  if (!o.trace) return "it is turned off";
  calibration& known = *d.calibrated();
  if (known.no_trace) return *known.no_trace;
  try {
    const tracing trace{d};
    d.mark({});
    known.no_trace = "it gave no records; with HIP, open the device before any other HIP call";
    for (const activity& a : d.take_trace()) {
      if (!a.is_mark || a.end_ns <= a.start_ns) continue;
      known.trace_floor_s = std::fmin(static_cast<double>(a.end_ns - a.start_ns) * 1e-9, known.launch_floor_s);
      known.no_trace = "";
    }
    return *known.no_trace;
  } catch (const trace_refused& e) {
    return e.why;  // a profiler may release the trace later
  }
}

}  // namespace bench::detail
