// All the hardware suites as one.
#pragma once

#include "cache/cases.hpp"
#include "incore/cases.hpp"
#include "latency/cases.hpp"
#include "launch/cases.hpp"
#include "roofline/cases.hpp"
#include "stream/cases.hpp"
#include "strides/cases.hpp"
#include "transfer/cases.hpp"

namespace survey {

/// The roofline is last, because it leaves the device hot.
inline void add_every_suite(bench::app::suite& suite) {
  latency_suite::add_cases(suite);
  cache_suite::add_cases(suite);
  stream::add_cases(suite);
  strides_suite::add_cases(suite);
  incore_suite::add_cases(suite);
  launch_suite::add_cases(suite);
  transfer_suite::add_cases(suite);
  roofline_suite::add_cases(suite);
}

}  // namespace survey
