#include <bench/bench.hpp>

bench::result measure_in_other_file(bench::device& d) {
  return bench::run(d, "from another file", [](bench::stream) { bench::clobber_memory(); }, {.repeat = 3});
}
