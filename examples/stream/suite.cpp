#include <bench/app/suite.hpp>

#include "kernel.hpp"

namespace {

template <stream::operation Op>
struct of {
  template <class T>
  struct typed : stream::kernel<T, Op> {
    using stream::kernel<T, Op>::kernel;
  };
};

bench::sweep<stream::params> default_points(const bench::app::plan& plan) {
  return {{.n = plan.quick ? 256 * bench::Ki : stream::default_length(plan.device)}};
}

template <stream::operation... Op>
void add(bench::app::suite& suite) {
  (suite.add<of<Op>::template typed, stream::params>(bench::types<float, double>{}, default_points), ...);
}

}  // namespace

void bench_suite(bench::app::suite& suite) {
  using stream::operation;
  suite.summary = "The bandwidth of memory, by nine simple kernels. Every result is checked.";
  add<operation::init, operation::read, operation::copy, operation::scale, operation::add, operation::triad,
      operation::dot, operation::stencil3, operation::stencil5>(suite);
}
