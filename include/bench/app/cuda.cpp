#include <bench/app/devices.hpp>
#ifdef BENCH_USE_CUDA
#include <bench/backend/cuda.hpp>
#include <bench/backend/cuda/compiler.hpp>
#endif

std::unique_ptr<bench::device> bench::app::open_cuda([[maybe_unused]] int index) {
#ifdef BENCH_USE_CUDA
  return std::make_unique<cuda::device>(index);
#else
  detail::reject("this program was built without CUDA");
#endif
}

std::unique_ptr<bench::rtc::compiler> bench::app::open_nvrtc() {
#ifdef BENCH_USE_CUDA
  return std::make_unique<cuda::compiler>();
#else
  detail::reject("this program was built without CUDA");
#endif
}
