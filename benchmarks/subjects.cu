#include "subjects.hpp"

#ifdef __HIP__
#include <hip/hip_runtime.h>
using native_stream = hipStream_t;
#else
using native_stream = cudaStream_t;
#endif

namespace {

constexpr unsigned block = 256;

__global__ void timed_empty() {}

__global__ void timed_spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__global__ void timed_read(const float4* from, float4* to) {
  const float4 v = from[std::size_t{blockIdx.x} * block + threadIdx.x];
  if (v.x + v.y + v.z + v.w == 1e30F) *to = v;
}

__global__ void timed_copy(const float4* from, float4* to) {
  const std::size_t i = std::size_t{blockIdx.x} * block + threadIdx.x;
  to[i] = from[i];
}

void over_bytes(void (*kernel)(const float4*, float4*), void* stream, const void* from, void* to, std::size_t bytes) {
  kernel<<<bytes / sizeof(float4) / block, block, 0, static_cast<native_stream>(stream)>>>(
      static_cast<const float4*>(from), static_cast<float4*>(to));
}

}  // namespace

void subject_empty(void* stream) { timed_empty<<<1, 32, 0, static_cast<native_stream>(stream)>>>(); }
void subject_spin(void* stream, long long cycles) {
  timed_spin<<<1, 32, 0, static_cast<native_stream>(stream)>>>(cycles);
}
void subject_read(void* stream, const void* from, void* to, std::size_t bytes) {
  over_bytes(timed_read, stream, from, to, bytes);
}
void subject_copy(void* stream, const void* from, void* to, std::size_t bytes) {
  over_bytes(timed_copy, stream, from, to, bytes);
}
