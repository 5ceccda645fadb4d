#include "cases.hpp"

void bench_suite(bench::app::suite& suite) {
  suite.summary = "Copies between the GPU and the host or another GPU, and managed memory. Every result is checked.";
  suite.defaults.budget = bench::seconds{0.1};
  transfer_suite::add_cases(suite);
}
