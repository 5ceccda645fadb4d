// The core, and `bench::gpu` for the vendor in use: the compiler's own under hipcc or nvcc; else the one that
// BENCH_USE_HIP or BENCH_USE_CUDA names, as the CMake targets do; else the one whose headers can be found.
#pragma once

#include <bench/bench.hpp>

#if defined(__HIP__) || \
    (!defined(__CUDACC__) && (defined(BENCH_USE_HIP) || (!defined(BENCH_USE_CUDA) && __has_include(<hip/hip_runtime_api.h>))))
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <bench/backend/hip.hpp>
namespace bench {
namespace gpu = hip;
}
#elif __has_include(<cuda_runtime_api.h>)
#include <bench/backend/cuda.hpp>
namespace bench {
namespace gpu = cuda;
}
#else
#error "<bench/gpu.hpp> found neither HIP's headers nor CUDA's: add their folder with -I, or use <bench/bench.hpp>"
#endif
