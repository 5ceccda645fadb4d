// One kernel, set up on a device: single launches, and the checks and audits around them.
#pragma once

#include <bench/measure/candidate.hpp>
#include <bench/measure/engine/workspace.hpp>

namespace bench::detail {

class fixture : pinned {
 public:
  /// Findings go into `r`; failures are thrown.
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

  /// Returns how long it took by the host's clock. It is never gated, because a first call may compile or load code.
  seconds first_launch() {
    result_.work = subject_->work();
    for (const std::optional<double>& count : {result_.work.flops, result_.work.bytes})
      if (count && (!is_finite(*count) || *count < 0))
        fail(status::error, "work() gave a count of %g: compute counts in double, where they cannot overflow", *count);
    if (audit_) workspace_.poison(0);
    restore(0);
    workspace_.forget_asks();
    device_.wait();
    const seconds start = device_.now();
    launch(0, device_.stream());
    workspace_.launched();
    const bool suspect = outlasts_stream(start);
    const seconds took = device_.now() - start;
    workspace_.describe(result_);
    if (suspect) confirm_escape(0);
    inspect(0, "in its first launch");
    return took;
  }

  /// Checks again, after timing, on new values at the same addresses. An answer saved earlier cannot pass.
  void last_launch(std::size_t copy, std::uint64_t seed) {
    if (audit_) workspace_.require_intact("while it was timed");
    const bool has_something_to_check = result_.check != check::unchecked || (audit_ && workspace_.has(role::output));
    if (has_something_to_check) {
      if (audit_) {
        workspace_.refill(seed + 1);
        workspace_.poison(copy);
      }
      if (launch_escapes(copy)) confirm_escape(copy);
      inspect(copy, "after timing, on fresh inputs");
    }
    workspace_.describe(result_);
  }

 private:
  /// Waits for the stream and then for the device, and tells whether the second wait found more work.
  bool outlasts_stream(seconds launched) {
    device_.wait();
    if (!audit_ || !asynchronous_) return false;
    const seconds stream_done = device_.now();
    device_.wait_for_all();
    const seconds device_done = device_.now();
    device_.wait_for_all();
    const seconds idle_wait = device_.now() - device_done;
    escaped_ = device_done - stream_done - idle_wait;
    // A first launch may spend long on loading, so the share of the launch that counts is capped.
    return escaped_.count() > 10e-6 + std::fmin(0.01 * (stream_done - launched).count(), 50e-6);
  }

  bool launch_escapes(std::size_t copy) {
    restore(copy);
    device_.wait();
    const seconds start = device_.now();
    launch(copy, device_.stream());
    return outlasts_stream(start);
  }

  /// A busy host can be held up several times running, but escaped work shows every time: in 16 launches, or in 3 or
  /// more that take a second. A slow host may always take longer over the first wait after a launch, so each is held
  /// against a spin, which is known to stay on the stream.
  void confirm_escape(std::size_t copy) {
    const seconds enough = device_.now() + seconds{1};
    for (int i = 0; i < 3 || (i < 16 && device_.now() < enough); ++i) {
      const seconds start = device_.now();
      device_.spin(seconds{100e-6});
      outlasts_stream(start);
      const seconds usual = escaped_;
      if (!launch_escapes(copy) || escaped_ < 2 * usual) return;
    }
    fail(status::wrong,
         "work escaped to another stream: the device stayed busy for %s after the timed stream had finished. Launch "
         "on the stream that is passed in, or make it wait for the other with an event",
         time_text(escaped_.count()).c_str());
  }

  void inspect(std::size_t copy, const char* when) {
    if (audit_) {
      workspace_.require_intact(when);
      workspace_.require_written(copy, when, [this, copy] { launch_escapes(copy); });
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
  seconds escaped_{};
};

}  // namespace bench::detail
