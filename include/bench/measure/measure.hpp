// The one measuring function, which every form of `run` calls.
#pragma once

#include <bench/measure/diagnose.hpp>
#include <new>

namespace bench {

/// The row of a case that has not run yet.
inline result blank_result(const device_info& device, const candidate& c, const options& o) {
  result r;
  r.name = c.name;
  r.params = c.params;
  r.device = device;
  r.method.timer = o.timer;
  r.method.cache = o.cache;
  r.method.init = o.init.name();
  r.method.seed = o.seed;
  return r;
}

namespace detail {

inline void mark_failed(result& r, status s, const char* reason) {
  r.status = s;
  r.reason = reason;
  r.samples_s.clear();
  r.burst_s.reset();
  r.check = s == status::wrong ? check::failed : check::unchecked;
}

/// Runs a step of a case on its device, and turns any failure into the row's status. Returns whether it is still ok.
inline bool attempt(device& d, result& r, const std::function<void()>& step) {
  if (!r.ok()) return false;
  try {
    if (!d.lost_to().empty())
      fail(status::error, "not run: the fault in %s left the device unusable to this process", d.lost_to().c_str());
    const device_scope scope{d};
    d.forget_error();
    step();
  } catch (const error& e) {
    mark_failed(r, e.status(), e.what());
  } catch (const std::bad_alloc&) {
    mark_failed(r, status::oom, "the host ran out of memory");
  } catch (const std::exception& e) {
    mark_failed(r, status::error, e.what());
  } catch (const gate_expired&) {
    mark_failed(r, status::error, "the launcher began to wait for the stream after it had been timed without doing so");
  }
  if (r.status == status::faulted)
    d.lost_to() = r.params.empty() ? r.name : text("%s %s", r.name.c_str(), to_text(r.params).c_str());
  return r.ok();
}

inline void measure_case(device& d, const candidate& c, const options& o, result& r) {
  // The pair of events then adds under 1%, and a few milliseconds hold enough samples for an interval.
  constexpr seconds sample_length{400e-6};
  trial t{d, c, o, r};
  const seconds deadline = d.now() + o.budget;
  t.warm_up();
  t.arrange(sample_length);
  const auto sample = [&] {
    r.samples_s.clear();
    sample_burst(d, t, o, deadline, r);
    if (o.sustain) sample_sustained(d, t, *o.sustain, r);
  };
  try {
    sample();
  } catch (const gate_expired&) {
    t.samples().stop_gating();
    sample();
  }
  t.finish();
  diagnose(d, c, o, r);
}

}  // namespace detail

/// Bad options throw a `usage_error` before anything is allocated. Any other failure is the result's status.
inline result measure(device& d, const candidate& c, const options& o = {}) {
  validate(o);
  result r = blank_result(d.info(), c, o);
  detail::attempt(d, r, [&] { detail::measure_case(d, c, o, r); });
  return r;
}

}  // namespace bench
