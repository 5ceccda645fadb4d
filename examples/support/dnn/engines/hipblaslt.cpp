#include "libraries.hpp"

#ifdef BENCH_USE_HIPBLASLT
#include <hipblaslt/hipblaslt.h>

#define BENCH_LT(name) hipblasLt##name
#define BENCH_LT_CONSTANT(name) HIPBLASLT_##name
#include "blaslt.hpp"

namespace dnn {
namespace {

struct amd {
  static constexpr auto name = "hipBLASLt";
  using stream = hipStream_t;
  static constexpr auto success = HIPBLAS_STATUS_SUCCESS;
  static constexpr auto not_supported = HIPBLAS_STATUS_NOT_SUPPORTED;
  static constexpr auto no_memory = HIPBLAS_STATUS_ALLOC_FAILED;
  static constexpr auto plain = HIPBLAS_OP_N;
  static constexpr auto transposed = HIPBLAS_OP_T;

  static auto sum_in(dtype type) {
    if (type == dtype::int32) return HIPBLAS_COMPUTE_32I;
    return type == dtype::fp64 ? HIPBLAS_COMPUTE_64F : HIPBLAS_COMPUTE_32F;
  }

  static std::optional<hipDataType> type_of(dtype type) {
    switch (type) {
      case dtype::fp64: return HIP_R_64F;
      case dtype::fp32: return HIP_R_32F;
      case dtype::fp16: return HIP_R_16F;
      case dtype::bf16: return HIP_R_16BF;
      case dtype::int32: return HIP_R_32I;
      case dtype::int8: return HIP_R_8I;
      case dtype::fp8_e4m3_fnuz: return HIP_R_8F_E4M3_FNUZ;
      case dtype::fp8_e5m2_fnuz: return HIP_R_8F_E5M2_FNUZ;
#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 604
      case dtype::fp8_e4m3: return HIP_R_8F_E4M3;
      case dtype::fp8_e5m2: return HIP_R_8F_E5M2;
#endif
#if HIPBLASLT_VERSION_MAJOR >= 1
      // Its name is HIP_R_4F_E2M1_EXT in some releases, and HIP_R_4F_E2M1 in others.
      case dtype::mxfp4: return static_cast<hipDataType>(33);
#endif
      default: return std::nullopt;
    }
  }

  /// hipBLASLt has no such preference.
  static void keep_sums_wide(hipblasLtMatmulPreference_t /*preference*/) {}

  static void set_bias_stride(hipblasLtMatmulDesc_t /*d*/, index /*stride*/) {
    throw bench::skip{"hipBLASLt has one bias for a whole batch"};
  }

  static void set_scales([[maybe_unused]] hipblasLtMatmulDesc_t d, [[maybe_unused]] bool of_a, scale_form form,
                         [[maybe_unused]] void* scales) {
    if (form == scale_form::per_128 || form == scale_form::per_128_by_128)
      throw bench::skip{"hipBLASLt has no scales for blocks of 128"};
#if HIPBLASLT_VERSION_MAJOR >= 1
    blaslt<amd>::set(d, of_a ? HIPBLASLT_MATMUL_DESC_A_SCALE_MODE : HIPBLASLT_MATMUL_DESC_B_SCALE_MODE,
                     form == scale_form::per_32 ? HIPBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0
                                                : HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    blaslt<amd>::set(d, of_a ? HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER : HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales);
#elif HIPBLASLT_VERSION_MINOR >= 10
    if (form == scale_form::per_32) throw bench::skip{"scales for blocks of 32 need hipBLASLt 1.0"};
    blaslt<amd>::set(
        d, of_a ? HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER_VEC_EXT : HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER_VEC_EXT,
        scales);
#else
    throw bench::skip{"scales for rows need hipBLASLt 0.10"};
#endif
  }
};

}  // namespace

library_opener find_hipblaslt() {
  return []() -> std::unique_ptr<library> { return std::make_unique<blaslt<amd>>(); };
}

}  // namespace dnn
#else
dnn::library_opener dnn::find_hipblaslt() { return nullptr; }
#endif
