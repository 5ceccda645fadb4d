// One case from set-up to last check. Between `warm_up` and `finish`, its samples are taken by someone else.
#pragma once

#include <bench/measure/engine/pipeline.hpp>

namespace bench::detail {

class trial : pinned {
 public:
  /// Flush reads twice the last-level cache. Rotation spans four times, because replacement is not strictly by age.
  static constexpr std::size_t flush_span = 2;
  static constexpr std::size_t rotation_span = 4;
  static constexpr std::size_t max_copies = 256;
  /// 256 launches bring a pair of events, about 2 us, down to 0.01 us each.
  static constexpr std::size_t max_queued_batch = 256;
  /// In-place data compounds within a batch, so a copy is launched on at most this often before it is restored.
  static constexpr std::size_t max_in_place_batch = 32;

  /// Sets the kernel up, launches it once and checks it.
  trial(device& d, const candidate& c, const options& o, result& r)
      : device_{d},
        options_{o},
        result_{r},
        calibration_{prepare_device(d, o.device_warmup)},
        fixture_{d, c, o, r},
        sampler_{d, fixture_, r},
        single_launches_{c.restore_every_launch || o.timer != timer::gpu || o.cache == cache::flush},
        launch_s_{fixture_.first_launch().count()},
        not_finite_{fixture_.buffers().count_not_finite_in_place(0)} {
    if (c.restore_every_launch && o.batch.value_or(1) > 1)
      reject("the kernel asks to be restored before every launch, so its batch cannot be above 1");
    result_.method.warmup = options_.warmup == 0 ? 0 : 1;
    if (o.cache == cache::flush) sampler_.flush_with(checked_product(flush_span, cache_bytes()));
    if (o.cache == cache::rotate && fixture_.buffers().footprint() == 0)
      fail(status::error,
           "cache mode rotate needs buffers to rotate, and this kernel uses none: give it bench::input and "
           "bench::output members, or use the cache mode flush");
  }
  /// Work that is still queued uses the buffers and graphs that are about to go.
  ~trial() {
    try {
      device_.wait_for_all();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the failure that led here is already on its way up
    }
  }

  sampler& samples() { return sampler_; }
  [[nodiscard]] std::size_t cache_bytes() const {
    return options_.cache_bytes.value_or(device_.info().last_level_bytes);
  }
  /// The best estimate so far of one launch, and of one sample.
  [[nodiscard]] double launch_s() const { return launch_s_; }
  [[nodiscard]] double sample_s() const { return launch_s_ * static_cast<double>(result_.method.batch); }

  /// The first launch counts as the first of the warm-up. These are not gated either.
  void warm_up() {
    sampler_.arrange(device_.asynchronous() && options_.timer != timer::cpu ? mechanism::ungated : mechanism::host, 1);
    const seconds start = device_.now();
    const bool is_long = launch_s_ > options_.budget.count();
    std::size_t& done = result_.method.warmup;
    const auto more = [&] {
      if (options_.warmup) return done < static_cast<std::size_t>(*options_.warmup);
      return !is_long && (done < 2 || (done < 16 && device_.now() - start < seconds{1e-3}));
    };
    for (; more(); ++done) launch_s_ = std::fmin(launch_s_, take_one().value_or(launch_s_));
  }

  /// Makes the copies, and finds a batch that lasts about `target`. Returns with the rotation in its steady state.
  void arrange(seconds target) {
    if (options_.cache == cache::rotate) rotate(wanted_batch(target));
    std::size_t batch = options_.batch ? static_cast<std::size_t>(*options_.batch) : wanted_batch(target);
    // A launch on its own looks longer than it is, so the first guess at the batch is often too small.
    for (int attempt = 0; attempt < 4; ++attempt) {
      const seconds start = device_.now();
      if (!use_batch(batch) || options_.batch || sample_s() > 0.6 * target.count()) return;
      // A launcher may be slow on the host, and its batch must still be queued long before the gate expires.
      const double growth = device::gate_timeout / 4 / (device_.now() - start);
      batch = static_cast<std::size_t>(
          std::fmin(static_cast<double>(wanted_batch(target)), static_cast<double>(result_.method.batch) * growth));
      if (batch <= result_.method.batch || fitted(batch) <= result_.method.batch) return;
    }
  }

  /// Arranges batches of about this size, and tries them. Returns false if the size cannot be chosen any more.
  bool use_batch(std::size_t batch) {
    if (result_.method.timer != options_.timer) return false;
    const bool batched = options_.timer == timer::gpu;
    const mechanism how = options_.timer == timer::cpu || !device_.asynchronous() ? mechanism::host
                          : batched && options_.cache != cache::flush
                              ? options_.mechanism.value_or(calibration_.batches)
                              : mechanism::gated;
    sampler_.arrange(how, single_launches_ ? 1 : options_.batch ? batch : fitted(batch));
    try {
      try_batches();
    } catch (const gate_expired&) {
      sampler_.stop_gating();
    }
    if (result_.method.batch == 1 || options_.batch || !overflows_in_place()) return !single_launches_;
    single_launches_ = true;
    warn(result_, "in_place_overflow",
         "in-place data overflows within a batch, so it is restored before every launch and each has its own pair "
         "of events. Say so with `static constexpr bool restore_every_launch = true`");
    return use_batch(1);
  }

  /// Poisons the outputs of the next sample, so that `finish` can tell whether what was timed wrote them.
  void begin_sampling() {
    watched_copy_ = (sampler_.next_copy() + result_.method.batch - 1) % result_.method.copies;
    if (options_.audit) fixture_.buffers().poison(watched_copy_);
  }

  void finish() {
    device_.wait();
    if (result_.method.copies > 1) fixture_.buffers().require_rotation_followed();
    if (options_.audit)
      fixture_.buffers().require_written(watched_copy_, "while it was timed", [this] { take_a_turn(); });
    fixture_.last_launch(result_.method.copies - 1, options_.seed);
    result_.figures = fixture_.kernel().figures(result_);
  }

 private:
  std::optional<double> take_one() {
    std::vector<double> taken;
    pipeline flow{device_};
    flow.submit(sampler_, taken);
    flow.collect(0);
    return is_valid_sample(taken[0]) ? std::optional{taken[0]} : std::nullopt;
  }

  void take_a_turn() {
    for (std::size_t left = sampler_.samples_per_turn(); left > 0; --left) take_one();
  }

  /// The first replay of a graph is slow, and the first turn of a rotation finds what copying left in the cache.
  /// Neither matters to a long kernel.
  void try_batches() {
    const bench::method& m = result_.method;
    const bool needs_trial = m.mechanism == mechanism::graph || m.copies > 1 || (!single_launches_ && !options_.batch);
    if (!needs_trial || (m.batch == 1 && m.warmup > 1 && m.copies == 1 && m.mechanism != mechanism::graph)) return;
    if (launch_s_ > options_.budget.count() && launch_is_long()) return;
    const seconds start = device_.now();
    if (m.mechanism == mechanism::graph || m.copies > 1)
      for (std::size_t left = sampler_.samples_per_turn(); left > 0 && device_.now() - start < options_.budget / 4;
           --left)
        take_one();
    launch_s_ = take_one().value_or(launch_s_);
  }

  /// A first launch can be slow because it compiled something. One more launch tells.
  bool launch_is_long() {
    if (result_.method.warmup <= 1) launch_s_ = take_one().value_or(launch_s_);
    return launch_s_ > options_.budget.count();
  }

  bool overflows_in_place() {
    const std::size_t copies = result_.method.copies;
    return fixture_.buffers().count_not_finite_in_place((sampler_.next_copy() + copies - 1) % copies) > not_finite_;
  }

  [[nodiscard]] std::size_t wanted_batch(seconds target) {
    std::size_t most = device_.asynchronous() ? max_queued_batch : Mi;
    const std::size_t most_in_place = max_in_place_batch * result_.method.copies;
    if (fixture_.buffers().has(role::inout) && most_in_place < most) most = most_in_place;
    if (single_launches_) most = 1;
    return static_cast<std::size_t>(std::fmin(std::ceil(target.count() / launch_s_), static_cast<double>(most)));
  }

  /// A batch is whole turns of the rotation, or a turn is whole batches. With a flush between batches, no copy may
  /// come up twice in one.
  [[nodiscard]] std::size_t fitted(std::size_t batch) const {
    const std::size_t copies = result_.method.copies;
    if (copies == 1) return batch;
    if (batch >= copies) return result_.method.flush_bytes != 0 ? copies : batch / copies * copies;
    while (copies % batch != 0) ++batch;
    return batch;
  }

  void rotate(std::size_t batch) {
    workspace& buffers = fixture_.buffers();
    const std::size_t footprint = buffers.footprint();
    const std::size_t needed = ceil_div(checked_product(rotation_span, cache_bytes()), footprint);
    std::size_t wanted = needed > batch ? round_up(needed, batch) : needed;
    if (wanted > max_copies) wanted = max_copies;
    if (options_.copies) wanted = static_cast<std::size_t>(*options_.copies);
    const std::size_t fit = buffers.copies_that_fit();
    const std::size_t copies = wanted < fit ? wanted : fit;
    buffers.make_copies(copies);
    result_.method.copies = copies;
    if (copies < wanted)
      warn(result_, "fewer_copies", "there is memory for only %zu of %zu copies: free some, or use smaller buffers",
           copies, wanted);
    if (copies * footprint >= flush_span * cache_bytes()) return;

    if (!options_.copies && copies > 1 && copies == wanted) {
      sampler_.flush_with(flush_span * cache_bytes());  // small buffers: one flush serves a batch of distinct copies
    } else {
      if (copies == 1) result_.method.cache = cache::warm;
      warn(result_, "partly_cached",
           "the %zu copies span %s, less than twice the last-level cache, so launches may find their data cached. "
           "Use more copies, or the cache mode flush",
           copies, size_text(copies * footprint).c_str());
    }
  }

  device& device_;
  options options_;
  result& result_;
  const calibration& calibration_;
  fixture fixture_;
  sampler sampler_;
  bool single_launches_;
  double launch_s_;
  std::uint64_t not_finite_;
  std::size_t watched_copy_ = 0;
};

}  // namespace bench::detail
