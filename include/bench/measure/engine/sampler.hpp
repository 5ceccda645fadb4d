// Taking one sample of one kernel, in the way that its `method` says.
#pragma once

#include <bench/measure/engine/calibrate.hpp>
#include <bench/measure/engine/fixture.hpp>

namespace bench::detail {

/// Thrown when a gate opened by itself: the launcher waited for the stream, or filled its queue.
struct gate_expired {};

class sampler : pinned {
 public:
  /// Reads and updates `r.method`.
  sampler(device& d, fixture& f, result& r) : device_{d}, fixture_{f}, result_{r}, zeros_{d} {}

  [[nodiscard]] const bench::method& method() const { return result_.method; }

  [[nodiscard]] bool is_gated() const {
    return method().mechanism == mechanism::graph || method().mechanism == mechanism::gated;
  }

  /// Flushes this much before each sample.
  void flush_with(std::size_t bytes) {
    zeros_.reset(round_up(bytes, Ki));
    device_.set_bytes(zeros_.data(), 0, zeros_.size());
    flush();
    result_.method.flush_bytes = zeros_.size();
  }

  /// Launches once, untimed, before each sample. It brings back into the cache what another kernel pushed out.
  void rewarm_each_sample() { rewarm_ = true; }

  /// Readies samples of `batch` launches. A launcher that cannot be captured falls back to gated events.
  void arrange(mechanism how, std::size_t batch) {
    device_.wait();
    graphs_.clear();
    next_copy_ = 0;
    result_.method.mechanism = how;
    result_.method.batch = batch;
    if (how != mechanism::graph) return;

    // One graph for each place in the rotation at which a batch can start.
    std::size_t first = 0;
    do {
      std::string why_not;
      graphs_.push_back(device_.capture([this, first](stream s) { launch_batch(first, s); }, why_not));
      if (!graphs_.back()) {
        graphs_.clear();
        fall_back(mechanism::gated);
        warn(result_, "not_captured",
             "the launcher cannot be captured in a graph (%s), so each launch has its own pair of events, which adds "
             "a few microseconds. Move allocation and waiting out of it",
             why_not.c_str());
        return;
      }
      if (graphs_.back()->empty())
        fail(status::wrong,
             "the launcher queued nothing on the timed stream, so any work escaped to another. Launch on the stream "
             "that is passed in, as in kernel<<<grid, block, 0, bench::gpu::native(s)>>>");
      first = (first + batch) % method().copies;
    } while (first != 0);
    next_graph_ = 0;
  }

  /// After `gate_expired`.
  void stop_gating() {
    device_.wait();
    graphs_.clear();
    fall_back(mechanism::ungated);
    warn(result_, "gate_timeout",
         "the launcher waits for the stream or overfills its queue, so it is timed without a gate and the host's "
         "delays count. Remove the wait, or queue less in one launch");
  }

  /// Queues a sample in a slot. Under the cpu timer it is over at once, and its time is returned.
  std::optional<seconds> queue(unsigned slot) {
    prepare();
    const std::size_t first = next_copy_;
    used_first_ = first;
    used_ = method().batch;
    next_copy_ = (first + used_) % method().copies;
    if (method().timer == timer::cpu) {
      device_.wait();
      const seconds start = device_.now();
      launch_batch(first, device_.stream());
      device_.wait();
      return device_.now() - start;
    }
    const gate held{device_, slot, is_gated()};
    device_.record_start(slot);
    if (graphs_.empty())
      launch_batch(first, device_.stream());
    else
      graphs_[next_graph_++ % graphs_.size()]->replay();
    device_.record_stop(slot);
    return std::nullopt;
  }

  /// The copy that the next sample starts with.
  [[nodiscard]] std::size_t next_copy() const { return next_copy_; }
  /// Samples until the rotation is back where it is now.
  [[nodiscard]] std::size_t samples_per_turn() const {
    std::size_t samples = 1;
    while (samples * method().batch % method().copies != 0) ++samples;
    return samples;
  }

 private:
  void fall_back(mechanism how) {
    result_.method.timer = timer::events;
    result_.method.mechanism = how;
    result_.method.batch = 1;
  }

  void flush() { device_.flush(zeros_.data(), zeros_.size()); }

  /// Restores the copies that were used last, not those used next, which would bring them into the cache.
  void prepare() {
    for (std::size_t i = 0; i < used_ && i < method().copies; ++i)
      fixture_.restore((used_first_ + i) % method().copies);
    if (rewarm_) {
      fixture_.launch(0, device_.stream());
      fixture_.restore(0);
    }
    if (zeros_.size() != 0) flush();
  }

  void launch_batch(std::size_t copy, stream s) {
    const std::size_t copies = method().copies;
    for (std::size_t left = method().batch; left > 0; --left) {
      fixture_.launch(copy, s);
      if (++copy == copies) copy = 0;
    }
  }

  device& device_;
  fixture& fixture_;
  result& result_;
  allocation zeros_;
  std::vector<owned<graph>> graphs_;
  std::size_t next_graph_ = 0;
  std::size_t next_copy_ = 0;
  std::size_t used_first_ = 0;
  std::size_t used_ = 1;  // the first launch has used copy 0
  bool rewarm_ = false;
};

}  // namespace bench::detail
