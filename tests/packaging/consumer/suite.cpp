// [suite]
#include <bench/app/suite.hpp>

struct fill_params {
  std::size_t bytes = bench::Mi;
};

struct fill {
  static constexpr auto name = "fill";
  bench::device& device;
  bench::output<char> out;

  fill(bench::context& ctx, const fill_params& p) : device{ctx.device()}, out{ctx, p.bytes} {}
  [[nodiscard]] bench::work work() const { return {.bytes = out.bytes()}; }
  void operator()(bench::stream /*stream*/) { device.set_bytes(out.data(), 1, out.bytes()); }
};

void bench_suite(bench::app::suite& suite) {
  suite.summary = "How fast memory is set.";
  suite.add<fill, fill_params>();
}
// [suite]
