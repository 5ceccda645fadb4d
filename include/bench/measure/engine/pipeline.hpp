// Samples in flight. The next is queued while the last one runs, so the device never waits for the host.
#pragma once

#include <bench/measure/engine/sampler.hpp>

namespace bench::detail {

/// Zero, negative times and NaN have all been seen from real timers.
inline bool is_valid_sample(double time_s) { return is_finite(time_s) && time_s > 0; }

class pipeline : pinned {
 public:
  explicit pipeline(device& d) : device_{d} {}

  [[nodiscard]] std::size_t in_flight() const { return queued_ - collected_; }

  /// Queues a sample. When it is collected, its time per launch is added to `sink`, valid or not.
  void submit(sampler& s, std::vector<double>& sink) {
    collect(device::slots - 1);
    const unsigned slot = queued_ % device::slots;
    const seconds start = device_.now();
    entries_[slot] = {&sink, static_cast<double>(s.method().batch), s.is_gated(), s.queue(slot)};
    ++queued_;
    // The gate may have expired. Find out now, before another sample waits as long.
    if (device_.now() - start > device::gate_timeout / 8) collect(0);
  }

  /// Waits until at most `keep` samples are in flight. Throws `gate_expired`, and then drops the rest.
  void collect(std::size_t keep) {
    while (in_flight() > keep) {
      const unsigned slot = collected_++ % device::slots;
      const entry& e = entries_[slot];
      const seconds time = e.host_time ? *e.host_time : device_.elapsed(slot);
      if (e.gated && device_.gate_expired(slot)) {
        collected_ = queued_;
        throw gate_expired{};
      }
      e.sink->push_back(time.count() / e.batch);
    }
  }

  /// How many samples of this length to keep in flight for `lead` seconds of work to be always queued.
  [[nodiscard]] static std::size_t depth_for(double sample_s, double lead_s) {
    return static_cast<std::size_t>(std::fmin(std::ceil(lead_s / sample_s), device::slots - 1));
  }

 private:
  struct entry {
    std::vector<double>* sink = nullptr;
    double batch = 1;
    bool gated = false;
    std::optional<seconds> host_time;
  };

  device& device_;
  entry entries_[device::slots];
  std::size_t queued_ = 0;
  std::size_t collected_ = 0;
};

}  // namespace bench::detail
