// One kernel, set up on a device: single launches, and the checks and audits around them.
#pragma once

#include <bench/measure/candidate.hpp>
#include <bench/measure/detail/scopes.hpp>
#include <bench/measure/detail/timeline.hpp>
#include <bench/measure/detail/vote.hpp>
#include <bench/measure/detail/workspace.hpp>

namespace bench::detail {

class fixture : pinned {
 public:
  /// What the checks find goes into `r`; failures are thrown.
  fixture(device& d, const candidate& c, const options& o, result& r)
      : device_{d}, audit_{o.audit}, result_{r}, workspace_{d, o}, subject_{c.make(workspace_.kernel_context())} {
    device_.check_launch();
    device_.wait_for_all();
    workspace_.constructed();
  }

  workspace& buffers() { return workspace_; }
  subject& kernel() { return *subject_; }

  void launch(std::size_t copy, stream s) {
    workspace_.select(copy);
    const launcher_scope running{device_};
    subject_->launch(s);
    if (asynchronous_) device_.check_launch();
  }

  /// Puts a copy's in-place data, and whatever `reset()` covers, back as it was.
  void restore(std::size_t copy) {
    workspace_.select(copy);
    workspace_.restore(copy);
    subject_->reset(device_.stream());
    if (asynchronous_) device_.check_launch();
  }

  /// Returns how long it took by the host's clock. The stream is not blocked for it, because a first call may compile
  /// or load code. It is traced unless `no_trace` gives a reason, which it sets if the trace turns out to be taken.
  seconds first_launch(std::string& no_trace) {
    result_.work = subject_->work();
    for (const std::optional<double>& count : {result_.work.flops, result_.work.bytes, result_.work.items})
      if (count && (!is_finite(*count) || *count < 0))
        fail(status::error, "work() gave a count of %g: compute counts in double, where they cannot overflow", *count);
    if (audit_) workspace_.poison(0);
    restore(0);
    workspace_.forget_address_uses();
    device_.wait();
    std::optional<tracing> trace;
    try {
      if (no_trace.empty()) trace.emplace(device_);
    } catch (const trace_refused& e) {
      no_trace = e.why;
    }
    const seconds start = device_.now();
    launch(0, device_.stream());
    first_call_ = device_.now() - start;
    workspace_.launched();
    first_outlasted_ = outlasts_stream(start);
    const seconds took = device_.now() - start;
    first_wait_ = stream_done_ - start - first_call_;
    if (trace) first_kernels_.add(device_.take_trace());
    workspace_.describe(result_);
    return took;
  }

  [[nodiscard]] bool first_launch_escaped() {
    first_outlasted_ = audit_ && first_outlasted_ && escapes();
    return first_outlasted_;
  }
  void inspect_first_launch() { inspect(0, "in its first launch"); }

  /// Whether the first call returned at once, and left the stream busy. One that waits or queues nothing does not.
  [[nodiscard]] bool first_launch_was_ordinary() const {
    return first_call_ < seconds{20e-6} && first_wait_.count() > 2 * device_.calibrated()->host_floor_s;
  }

  /// Whether the device stays busy after the stream is done. A slow host may always take longer over the first wait
  /// after a launch, so each is compared with a spin, which is known to stay on the stream. `launch_s` is 0 if unknown.
  bool escapes(double launch_s = 0, std::size_t copy = 0) {
    return shows_by_vote(device_, launch_s, [&] {
      if (!launch_outlasts_stream(copy)) return false;
      const seconds after_launch = escaped_;
      const seconds start = device_.now();
      device_.spin(seconds{100e-6});
      outlasts_stream(start);
      return after_launch >= 2 * std::exchange(escaped_, after_launch);
    });
  }

  /// Notes how long one call of the launcher took on the host. The first few are enough.
  void note_call(seconds took) {
    if (calls_s_.size() < 15 && took < device_.blocker_limit() / 2) calls_s_.push_back(took.count());
  }
  [[nodiscard]] seconds call_time() const {
    return calls_s_.empty() ? first_call_ : seconds{statistics{calls_s_}.median()};
  }

  /// Gives the result its kernels and the host's time.
  void describe_calls(const kernel_tally& later) {
    if (asynchronous_ && !calls_s_.empty()) result_.host_s = call_time().count();
    result_.kernels = later.medians();
    const auto each_s = [](const kernel_time& k) { return k.time_s / static_cast<double>(k.count); };
    for (const kernel_time& first : first_kernels_.medians())
      for (const kernel_time& k : result_.kernels)
        if (k.name == first.name && k.count == first.count && each_s(first) > 5 * each_s(k) + 20e-6)
          warn(
              result_, "first_launch_slower",
              "a kernel took %s in the first launch and %s later. If the first launch uses up state, such as a counter "
              "or unsorted data, make that an inout buffer or restore it in reset()",
              time_text(each_s(first)).c_str(), time_text(each_s(k)).c_str());
    for (kernel_time& k : result_.kernels) k.name = demangled(k.name);
  }

  /// Checks again, after timing, on new values at the same addresses. An answer saved earlier cannot pass.
  /// Unless `any_stream_was_timed`, work that has begun to escape makes the case wrong.
  void last_launch(std::size_t copy, std::uint64_t seed, bool any_stream_was_timed) {
    if (audit_) workspace_.require_intact("while it was timed");
    const bool has_something_to_check = result_.check != check::unchecked || (audit_ && workspace_.has(role::output));
    if (has_something_to_check) {
      if (audit_) {
        workspace_.refill(seed + 1);
        workspace_.poison(copy);
      }
      if (launch_outlasts_stream(copy) && audit_ && !any_stream_was_timed && escapes(0, copy))
        fail(status::wrong,
             "work escaped to another stream: the device stayed busy for %s after the timed stream had finished, "
             "which it did not at first",
             time_text(escaped_.count()).c_str());
      inspect(copy, "after timing, on fresh inputs");
    }
    // The user's memory has no guards, but a copy of it has.
    if (audit_ && copy == 0 && workspace_.can_guard_adopted()) {
      workspace_.make_copies(2);
      launch_outlasts_stream(1);
      workspace_.require_intact("on a copy of the adopted memory");
      workspace_.select(0);
    }
    workspace_.describe(result_);
  }

 private:
  /// Waits for the stream and then for the device, and tells whether the second wait found more work.
  bool outlasts_stream(seconds launched) {
    device_.wait();
    stream_done_ = device_.now();
    if (!asynchronous_) return false;
    device_.wait_for_all();
    const seconds device_done = device_.now();
    device_.wait_for_all();
    const seconds idle_wait = device_.now() - device_done;
    escaped_ = device_done - stream_done_ - idle_wait;
    // A first launch may spend a long time loading code, so the share of the launch that counts is capped.
    return escaped_.count() > 10e-6 + std::fmin(0.01 * (stream_done_ - launched).count(), 50e-6);
  }

  bool launch_outlasts_stream(std::size_t copy) {
    restore(copy);
    device_.wait();
    const seconds start = device_.now();
    launch(copy, device_.stream());
    return outlasts_stream(start);
  }

  void inspect(std::size_t copy, const char* when) {
    if (audit_) {
      workspace_.require_intact(when);
      workspace_.require_written(copy, when, [this, copy] { launch_outlasts_stream(copy); });
    }
    workspace_.select(copy);
    const std::optional<verdict> v = subject_->check();
    if (!v) return;
    if (!v->passed)
      fail(status::wrong, "the check failed %s%s%s", when, v->reason.empty() ? "" : ": ", v->reason.c_str());
    result_.check = check::passed;
    if (!v->doubt.empty()) warn(result_, "weak_check", "%s", v->doubt.c_str());
  }

  device& device_;
  bool asynchronous_ = device_.asynchronous();
  bool audit_;
  result& result_;
  workspace workspace_;
  owned<subject> subject_;
  seconds stream_done_{};
  seconds escaped_{};
  seconds first_call_{};
  seconds first_wait_{};
  bool first_outlasted_ = false;
  kernel_tally first_kernels_;
  std::vector<double> calls_s_;
};

}  // namespace bench::detail
