// The engines over vendors' libraries. Each is null where its library was missing at build time or is at run time.
#pragma once

#include <bench/dnn/engine.hpp>

namespace dnn {

/// A library that has several kernels for a product.
class library : public engine {
 public:
  [[nodiscard]] virtual const char* name() const = 0;
  /// From one to `most`, of which the first is the library's own choice. Skips the case if there is none.
  virtual std::vector<prepared> candidates(const operation& op, int most) = 0;

  prepared prepare(const operation& op) final { return candidates(op, 1).front(); }
};

/// An engine that times the library's candidates, in the cache mode of the case, and keeps the fastest.
std::unique_ptr<engine> tuned(bench::context& ctx, std::unique_ptr<library> own);

using opener = std::unique_ptr<engine> (*)();
using library_opener = std::unique_ptr<library> (*)();

library_opener find_hipblaslt();
library_opener find_cublaslt();
opener find_blas();

/// How a column-major BLAS sees a matrix whose rows run along k.
struct blas_operand {
  bool k_is_contiguous;
  index leading;
  index batch_stride;
};

/// Skips the case unless the tensor is a batch, by one stride, of matrices with a contiguous axis.
inline blas_operand as_blas_operand(const tensor& t, const tensor& c) {
  index batch_stride = -1;
  index inner = 1;
  for (int axis = t.rank() - 3; axis >= 0; inner *= c.dim(axis--)) {
    if (c.dim(axis) == 1) continue;
    const index stride = t.dim(axis) == 1 ? 0 : t.stride(axis);
    if (batch_stride < 0) batch_stride = stride;
    if ((t.dim(axis) != 1 && t.dim(axis) != c.dim(axis)) || stride != batch_stride * inner)
      throw bench::skip{"a BLAS needs a single stride through the batch"};
  }
  for (const int axis : {-1, -2}) {
    const int other = -3 - axis;
    if ((t.stride(axis) == 1 || t.dim(axis) == 1) && (t.stride(other) >= t.dim(axis) || t.dim(other) == 1))
      return {axis == -1, std::max(t.stride(other), t.dim(axis)), std::max<index>(batch_stride, 0)};
  }
  throw bench::skip{"a BLAS needs one axis of each matrix to be contiguous"};
}

/// Skips the case unless it is a product with a row-major result.
inline const matmul& as_blas_product(const operation& op) {
  const auto* product = std::get_if<matmul>(&op);
  if (product == nullptr) throw bench::skip{std::string{"a BLAS has no "} + name_of(op)};
  if (!as_blas_operand(product->c, product->c).k_is_contiguous)
    throw bench::skip{"this engine needs a row-major result"};
  return *product;
}

}  // namespace dnn
