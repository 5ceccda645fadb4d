#include <bench/gpu.hpp>

int main() try {
  bench::gpu::device gpu;
  bench::print(bench::run(gpu, "spin", [&](bench::stream) { gpu.spin(bench::seconds{1e-5}); }));
} catch (const bench::usage_error& e) {
  std::puts(e.what());
}
