#include <bench/bench.hpp>

bench::result measure_in_other_file(bench::device& d);

int main() {
  bench::cpu::device cpu;
  bench::print(measure_in_other_file(cpu));
}
