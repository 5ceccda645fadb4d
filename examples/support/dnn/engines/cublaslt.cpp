#include "libraries.hpp"

#ifdef BENCH_USE_CUBLASLT
#include <cublasLt.h>

#define BENCH_LT(name) cublasLt##name
#define BENCH_LT_CONSTANT(name) CUBLASLT_##name
#include "blaslt.hpp"

namespace dnn {
namespace {

struct nvidia {
  static constexpr auto name = "cuBLASLt";
  using stream = cudaStream_t;
  static constexpr auto success = CUBLAS_STATUS_SUCCESS;
  static constexpr auto not_supported = CUBLAS_STATUS_NOT_SUPPORTED;
  static constexpr auto no_memory = CUBLAS_STATUS_ALLOC_FAILED;
  static constexpr auto plain = CUBLAS_OP_N;
  static constexpr auto transposed = CUBLAS_OP_T;

  static auto sum_in(dtype type) { return type == dtype::fp64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F; }

  static std::optional<cudaDataType> type_of(dtype type) {
    switch (type) {
      case dtype::fp64: return CUDA_R_64F;
      case dtype::fp32: return CUDA_R_32F;
      case dtype::fp16: return CUDA_R_16F;
      case dtype::bf16: return CUDA_R_16BF;
      case dtype::fp8_e4m3: return CUDA_R_8F_E4M3;
      case dtype::fp8_e5m2: return CUDA_R_8F_E5M2;
      default: return std::nullopt;
    }
  }

  /// Some candidates add up slices of k in the result's type, and would fail the check.
  static void keep_sums_wide(cublasLtMatmulPreference_t preference) {
    const std::uint32_t mask = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    blaslt<nvidia>::check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                                                               &mask, sizeof mask),
                          "asking for a kernel");
  }

  static void set_bias_stride(cublasLtMatmulDesc_t d, index stride) {
    blaslt<nvidia>::set(d, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, stride);
  }

#if CUBLAS_VER_MAJOR * 100 + CUBLAS_VER_MINOR >= 1209
  static void set_scales(cublasLtMatmulDesc_t d, bool of_a, scale_form form, void* scales) {
    if (form == scale_form::per_32) throw bench::skip{"this engine does not give scales for blocks of 32 to cuBLASLt"};
    constexpr cublasLtMatmulMatrixScale_t modes[] = {CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F,
                                                     CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F,
                                                     CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F};
    blaslt<nvidia>::set(d, of_a ? CUBLASLT_MATMUL_DESC_A_SCALE_MODE : CUBLASLT_MATMUL_DESC_B_SCALE_MODE,
                        modes[static_cast<int>(form)]);
    blaslt<nvidia>::set(d, of_a ? CUBLASLT_MATMUL_DESC_A_SCALE_POINTER : CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales);
  }
#else
  static void set_scales(cublasLtMatmulDesc_t, bool, scale_form, void*) {
    throw bench::skip{"scales for rows and blocks need cuBLASLt 12.9"};
  }
#endif
};

}  // namespace

library_opener find_cublaslt() {
  return []() -> std::unique_ptr<library> { return std::make_unique<blaslt<nvidia>>(); };
}

}  // namespace dnn
#else
dnn::library_opener dnn::find_cublaslt() { return nullptr; }
#endif
