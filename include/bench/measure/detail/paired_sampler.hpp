// The definition of `compare`: rounds in which every candidate gives one sample.
#pragma once

#include <bench/measure/compare.hpp>
#include <bench/measure/detail/attempt.hpp>
#include <bench/measure/detail/compile_ahead.hpp>
#include <bench/measure/detail/diagnose.hpp>
#include <bench/measure/detail/power.hpp>

namespace bench {

BENCH_API std::optional<ratio> comparison::ratio_of(std::size_t index, std::size_t baseline) const {
  const result& top = results.at(index);
  const result& bottom = results.at(baseline);
  if (!top.ok() || !bottom.ok()) return std::nullopt;
  std::vector<double> rounds(top.samples_s.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) rounds[i] = top.samples_s[i] / bottom.samples_s.at(i);
  const statistics s{rounds};
  ratio out{s.median(), s.median_interval(1 - 0.05 / std::fmax(static_cast<double>(results.size()) - 1, 1))};
  if (out.range && out.range->low > 1 && out.value > 1 + margin) out.verdict = outcome::slower;
  if (out.range && out.range->high < 1 && out.value < 1 / (1 + margin)) out.verdict = outcome::faster;
  return out;
}

namespace detail {

inline bool differ(const method& a, const method& b) {
  return a.mechanism != b.mechanism || (a.timer != b.timer && a.mechanism != mechanism::traced);
}

class paired_sampler : pinned {
 public:
  paired_sampler(device& d, const std::vector<candidate>& candidates, const options& o, comparison& out)
      : device_{d}, candidates_{candidates}, options_{o}, out_{out}, trials_(candidates.size()) {}

  void run() {
    for_each([this](std::size_t i) { set_up(i); });
    // If a candidate fails or falls back to another method, all the rounds start again.
    do {
      for_each([this](std::size_t i) { trials_[i]->settle(); });
      match_timers();
      match_batches();
      await_clock();
      deadline_ = device_.now() + options_.budget;
    } while (!ok_cases().empty() && !sample_rounds());
    check_power();
    for_each([this](std::size_t i) {
      trials_[i]->finish();
      diagnose(device_, candidates_[i], candidates_[i].adjusted(options_), out_.results[i]);
      // These warnings are about an absolute time. Pairing cancels their causes, and the ratio's interval shows the
      // rest.
      std::erase_if(out_.results[i].warnings, [](const warning& w) {
        return w.code == "imprecise" || w.code == "correlated" || w.code == "drift" || w.code == "throttled";
      });
    });
  }

 private:
  [[nodiscard]] std::vector<std::size_t> ok_cases() const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < trials_.size(); ++i)
      if (out_.results[i].ok()) indices.push_back(i);
    return indices;
  }

  template <class Step>
  void for_each(const Step& step) {
    for (const std::size_t i : ok_cases())
      if (!attempt(device_, out_.results[i], [&] { step(i); })) trials_[i] = {};
  }

  void set_up(std::size_t i) {
    result& r = out_.results[i];
    const options own = candidates_[i].adjusted(options_);
    validate(own);
    trials_[i] = owned<trial>{new trial{device_, compiling_ahead(candidates_, i, options_), own, r}};
    trial& t = *trials_[i];
    t.warm_up();
    t.arrange(seconds{700e-6}, true);
    // Without this, the first launch of a batch would be cold whenever another candidate went before it.
    if (t.stage().fits_in_cache() && t.launch_s() < 100e-6) t.stage().rewarm_each_sample();
  }

  /// Waits for the clock to recover, unless a candidate would only pull it down again. Only the first candidate's turn
  /// can take any time.
  void await_clock() {
    bool is_heavy = false;
    for (const std::size_t i : ok_cases()) {
      const work& w = out_.results[i].work;
      const bool waits_on_memory = w.bytes && w.flops.value_or(0) < 50 * *w.bytes;
      is_heavy = is_heavy || (trials_[i]->launch_s() > heavy_launch_s && !waits_on_memory);
    }
    for_each([&](std::size_t /*i*/) {
      if (!is_heavy) await_full_clock(device_);
      flagged_before_ = is_flagged_without_clock(device_);
    });
  }

  /// The candidates shared one load, and so share its telemetry.
  void check_power() {
    if (!device_.asynchronous()) return;
    bool slowed = false;
    for (const std::size_t i : ok_cases()) slowed = slowed || slowed_since_warm_up(*trials_[i], out_.results[i]);
    std::optional<telemetry> late;
    for_each([&](std::size_t i) {
      result& r = out_.results[i];
      if (late || !(slowed || suggests_power_limit(r, r.samples_s))) return;
      await_late_sensors(device_, late.emplace(r.telemetry));
    });
    for_each([&](std::size_t i) {
      result& r = out_.results[i];
      r.telemetry = late.value_or(r.telemetry);
      judge_power_limit(r, r.samples_s, flagged_before_, slowed, false);
    });
  }

  /// Each way of timing has a cost of its own. Where candidates need different ways, the trace can serve them all.
  void match_timers() {
    const std::vector<std::size_t> active = ok_cases();
    bool mixed = false;
    for (const std::size_t i : active) {
      if (!trials_[i]->can_trace()) return;
      mixed = mixed || differ(out_.results[i].method, out_.results[active[0]].method);
    }
    if (mixed) for_each([this](std::size_t i) { trials_[i]->use_trace(); });
  }

  /// The events' cost is shared by a batch, so candidates with similar times get equal batches, and thus equal
  /// overheads.
  void match_batches() {
    for_each([this](std::size_t i) {
      // The trace's clock moves in steps, which the mean of several launches smooths.
      if (trials_[i]->samples().is_traced())
        return trials_[i]->use_batch(static_cast<std::size_t>(std::fmin(1 + 100e-6 / trials_[i]->launch_s(), 8)));
      for (const std::size_t earlier : ok_cases()) {
        if (earlier == i) return;
        if (!trials_[earlier]->batches()) continue;
        const double nearness = trials_[i]->launch_s() / trials_[earlier]->launch_s();
        if (nearness < 0.5 || nearness > 2) continue;
        const std::size_t batch = out_.results[earlier].method.batch;
        if (batch != out_.results[i].method.batch) trials_[i]->use_batch(batch);
        return;
      }
    });
  }

  void shuffle(std::vector<std::size_t>& order) {
    for (std::size_t i = order.size(); i > 1; --i)
      std::swap(order[i - 1], order[portable::draw(options_.seed, draws_++) % i]);
  }

  /// Moves the finished rounds into the results. A round in which any time is invalid is dropped whole.
  void keep_rounds(const std::vector<std::size_t>& active, std::vector<std::vector<double>>& raw, std::size_t& seen) {
    for (;; ++seen) {
      bool valid = true;
      for (const std::size_t i : active) {
        if (raw[i].size() <= seen) return;
        valid = valid && is_valid_sample(raw[i][seen]);
      }
      for (const std::size_t i : active) {
        if (valid)
          out_.results[i].samples_s.push_back(raw[i][seen]);
        else
          ++out_.results[i].dropped_samples;
      }
    }
  }

  /// Whether every ratio is known to a tenth of the precision asked of a time, or is far from a tie and known to it.
  [[nodiscard]] bool ratios_are_precise(const std::vector<std::size_t>& active) const {
    for (const std::size_t i : active) {
      const ratio r = out_.ratio_of(i, active[0]).value_or(ratio{});
      if (!r.range) return false;
      const double allowed = options_.precision * (std::fabs(r.value - 1) > 0.1 ? 1 : 0.1);
      if (r.range->high - r.range->low > allowed * r.value) return false;
    }
    return true;
  }

  /// Returns false if a candidate failed or changed its method, so that the rounds must start again.
  bool sample_rounds() {
    const std::vector<std::size_t> active = ok_cases();
    const result& first = out_.results[active[0]];
    const auto limit = options_.repeat ? static_cast<std::size_t>(*options_.repeat) : 10'000;
    std::vector<std::size_t> order = active;
    std::vector<std::vector<double>> raw(trials_.size());
    pipeline flow{device_};
    sensor_watch sensors{device_};
    for_each([this](std::size_t i) {
      out_.results[i].samples_s.clear();
      out_.results[i].dropped_samples = 0;
      trials_[i]->begin_sampling();
    });

    std::size_t seen = 0;
    stopping_rule rule{device_, options_, {.fewest = 8, .first_look = 40, .is_fixed = true}, deadline_};
    std::vector<const result*> cases(active.size());
    for (std::size_t i = 0; i < active.size(); ++i) cases[i] = &out_.results[active[i]];
    for (std::size_t round = 1;; ++round) {
      shuffle(order);
      const bool is_last = round - first.dropped_samples >= limit || first.dropped_samples > 20 + round / 2;
      for (const std::size_t i : order)
        if (!sample_case(flow, i, raw[i], 4)) return false;
      sensors.poll();
      if (is_last && !drain(flow, order.back())) return false;
      keep_rounds(active, raw, seen);
      const std::size_t rounds = first.samples_s.size();
      if (is_last && (rounds >= limit || first.dropped_samples > 20 + round / 2)) break;
      if (rule.should_stop(cases, flow.in_flight() / active.size(), [&] { return ratios_are_precise(active); })) break;
    }
    if (!drain(flow, order.back())) return false;
    keep_rounds(active, raw, seen);
    for_each([&](std::size_t i) {
      require_samples(out_.results[i], options_.repeat ? limit : 3);
      out_.results[i].telemetry = sensors.seen();
    });
    return true;
  }

  bool sample_case(pipeline& flow, std::size_t i, std::vector<double>& sink, std::size_t depth) {
    bool survived = false;
    const bool ok = attempt(device_, out_.results[i], [&] {
      survived = trials_[i]->survives([&] {
        flow.submit(trials_[i]->samples(), sink);
        flow.collect(trials_[i]->sample_s() < 5e-3 ? depth : 0);
      });
    });
    return ok && survived;
  }

  bool drain(pipeline& flow, std::size_t last) {
    return attempt(device_, out_.results[last], [&flow] { flow.collect(0); });
  }

  device& device_;
  const std::vector<candidate>& candidates_;
  const options& options_;
  comparison& out_;
  std::vector<owned<trial>> trials_;
  seconds deadline_{};
  bool flagged_before_ = false;
  std::uint64_t draws_ = 0;
};

}  // namespace detail

BENCH_API comparison compare(device& d, const std::vector<candidate>& candidates, const options& o) {
  validate(o);
  if (candidates.size() < 2) detail::reject("compare needs at least two candidates, not %zu", candidates.size());
  if (o.sustain) detail::reject("compare has no sustained mode: raise its budget, or set repeat");
  comparison out;
  for (const candidate& c : candidates) out.results.push_back(blank_result(d.info(), c, o));
  detail::paired_sampler{d, candidates, o, out}.run();

  // Times taken by different timers differ by the timers' costs, whatever the kernels do.
  for (result& r : out.results)
    for (const result& other : out.results)
      if (r.ok() && other.ok() && detail::differ(r.method, other.method))
        detail::warn(r, "mixed_timers",
                     "the candidates were timed in different ways, which biases the ratio: compare with the events "
                     "timer or, if a launcher waits, the cpu timer");
  if (o.on_result)
    for (const result& r : out.results) o.on_result(r);
  return out;
}

}  // namespace bench
