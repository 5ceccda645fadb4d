// A suite joins every check by adding its program here.
#include "suites/harness.hpp"
#include "suites/quickstart.hpp"
#include "suites/stream.hpp"

std::vector<kernels::program> kernels::listed_programs() {
  return {
      harness_checks::listed(),
      quickstart_checks::listed(),
      stream_checks::listed(),
  };
}
