#include <algorithm>

#include "hopper.hpp"

#ifdef BENCH_USE_CUDA
#include <cuda.h>
#include <fmt/format.h>

#include <bench/os/library.hpp>
#endif

namespace dnn::builtin {
namespace {

/// How far the start of the last window lies past the image's last pixel, along axis 0 or 1 of the image.
index last_start(const convolution& op, int axis) {
  return (op.y.dim(axis + 2) - 1) * op.stride[as_size(axis)] - op.padding[as_size(axis)] - (op.x.dim(axis + 2) - 1);
}

#ifdef BENCH_USE_CUDA
/// `box` are the arguments in which the two kinds of map differ. `bytes` is the length of a line, which sets the
/// swizzle.
template <class Encode, class... Box>
tensor_map encoded(Encode encode, const tensor& t, void* data, const std::vector<int>& axes, int bytes, Box... box) {
  if (encode == nullptr) throw bench::error{"the CUDA driver is too old for tensor maps"};
  cuuint64_t dims[] = {1, 1, 1, 1};
  cuuint64_t strides[] = {16, 16, 16, 16};  // an axis of one element may have any that is aligned
  for (std::size_t i = 0; i < axes.size(); ++i) {
    dims[i] = as_size(t.dim(axes[i]));
    if (dims[i] != 1) strides[i] = as_size(t.stride(axes[i]) * t.element_bytes());
  }
  CUtensorMap map{};
  const CUresult code =
      encode(&map, t.element_bytes() == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 4, data,
             dims, strides + 1, box..., CU_TENSOR_MAP_INTERLEAVE_NONE,
             bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
             : bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                           : CU_TENSOR_MAP_SWIZZLE_32B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (code != CUDA_SUCCESS)
    throw bench::error{fmt::format("making a tensor map failed with CUDA's error {}", static_cast<int>(code))};
  static_assert(sizeof(tensor_map) == sizeof map);
  return bench::portable::same_bits<tensor_map>(map);
}
#endif

}  // namespace

bool has_map_of_windows(const convolution& op) {
  // CUTLASS corrects the driver's maps of images under 128 KiB, by a bit that is not documented.
  bool has = op.x.rank() == 4 && op.x.element_bytes() == 2 && op.x.dim(1) % 64 == 0 && op.x.has_aligned_runs(1) &&
             op.x.count() >= 1 << 16 && std::ranges::count(op.x.strides, 0) == 0;
  for (int axis = 0; axis < 2 && has; ++axis) {
    const std::size_t i = as_size(axis);
    has = op.stride[i] <= 8 && std::max({std::abs(op.padding[i]), std::abs(last_start(op, axis)),
                                         (op.w.dim(axis + 2) - 1) * op.dilation[i]}) < 128;
  }
  return has;
}

#ifdef BENCH_USE_CUDA
tensor_map map_of(const tensor& t, void* data, const std::vector<int>& axes, int lines, int bytes) {
  const cuuint32_t box[] = {static_cast<cuuint32_t>(bytes / t.element_bytes()), static_cast<cuuint32_t>(lines), 1, 1};
  const cuuint32_t steps[] = {1, 1, 1, 1};
  return encoded(BENCH_SYMBOL(bench::detail::shared_library{"libcuda.so.1"}, cuTensorMapEncodeTiled), t, data, axes,
                 bytes, +box, +steps);
}

tensor_map map_of_windows(const convolution& op, void* x, int lines) {
  const int first[] = {static_cast<int>(-op.padding[1]), static_cast<int>(-op.padding[0])};
  const int last[] = {static_cast<int>(last_start(op, 1)), static_cast<int>(last_start(op, 0))};
  const cuuint32_t steps[] = {1, static_cast<cuuint32_t>(op.stride[1]), static_cast<cuuint32_t>(op.stride[0]), 1};
  return encoded(BENCH_SYMBOL(bench::detail::shared_library{"libcuda.so.1"}, cuTensorMapEncodeIm2col), op.x, x,
                 {1, 3, 2, 0}, 128, +first, +last, 64U, static_cast<cuuint32_t>(lines), +steps);
}
#else
tensor_map map_of(const tensor& /*t*/, void* /*data*/, const std::vector<int>& /*axes*/, int /*lines*/, int /*bytes*/) {
  throw bench::error{"this program was built without CUDA"};
}

tensor_map map_of_windows(const convolution& op, void* x, int lines) { return map_of(op.x, x, {}, lines); }
#endif

}  // namespace dnn::builtin
