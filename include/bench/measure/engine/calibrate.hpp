// What happens once for each device, before its first measurement.
#pragma once

#include <bench/measure/device.hpp>

namespace bench::detail {

/// Holds the stream while a sample is queued, and lets it go however the scope ends.
class gate : pinned {
 public:
  gate(device& d, unsigned slot, bool wanted) : device_{wanted ? &d : nullptr} {
    if (wanted) d.close_gate(slot);
  }
  ~gate() {
    if (device_ != nullptr) device_->open_gate();
  }

 private:
  device* device_;
};

/// The least of several gated timings of `queue`, in seconds.
inline double least_time(device& d, const std::function<void()>& queue) {
  double least = 0;
  for (int i = 0; i < 7; ++i) {
    {
      const gate held{d, 0, d.asynchronous()};
      d.record_start(0);
      queue();
      d.record_stop(0);
    }
    const double time_s = d.elapsed(0).count();
    if (is_finite(time_s) && time_s > 0 && (least == 0 || time_s < least)) least = time_s;
    if (d.gate_expired(0)) break;
  }
  return least;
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

/// Times empty kernels by each mechanism. It also makes the first use of each helper, which loads its code.
inline calibration calibrate(device& d) {
  constexpr int batch = 64;
  const auto launch_batch = [&d](stream) {
    for (int i = 0; i < batch; ++i) d.spin(seconds{0});
  };
  calibration c;
  d.spin(seconds{0});
  d.wait();
  c.pair_floor_s = least_time(d, [&d] { d.spin(seconds{0}); });
  c.launch_floor_s = least_time(d, [&] { launch_batch({}); }) / batch;
  for (int i = 0; i < 7; ++i) {
    const seconds start = d.now();
    d.spin(seconds{0});
    d.wait();
    const double time_s = (d.now() - start).count();
    if (i == 0 || time_s < c.host_floor_s) c.host_floor_s = time_s;
  }
  if (!d.asynchronous()) return c;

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

}  // namespace bench::detail
