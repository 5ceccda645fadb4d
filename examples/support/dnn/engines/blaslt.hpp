// hipBLASLt and cuBLASLt, whose names differ only in their prefix. The file that includes this defines BENCH_LT and
// BENCH_LT_CONSTANT to add that prefix, and gives the rest in a `Vendor`.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "libraries.hpp"
#include "support/dnn/reference/memory.hpp"

namespace dnn {

/// How an operand's scales are described to a library. `per_32` is MXFP4's, with the scales of a row side by side.
enum class scale_form { per_row, per_128, per_128_by_128, per_32 };

template <class Vendor>
class blaslt final : public library {
  using handle = BENCH_LT(Handle_t);
  using description = std::remove_pointer_t<BENCH_LT(MatmulDesc_t)>;
  using layout = std::remove_pointer_t<BENCH_LT(MatrixLayout_t)>;
  using heuristic = BENCH_LT(MatmulHeuristicResult_t);

 public:
  blaslt() { check(BENCH_LT(Create)(&handle_), "making a handle"); }
  ~blaslt() override { BENCH_LT(Destroy)(handle_); }

  [[nodiscard]] const char* name() const override { return Vendor::name; }

  /// The library is column-major, so it computes the transpose of the result, and its A is our `b`.
  std::vector<prepared> candidates(const operation& any, int most) override {
    const matmul& op = as_blas_product(any);
    if (op.quantise_a) throw bench::skip{std::string{Vendor::name} + " does not quantise its operands"};
    const layouts shapes{layout_of(op.b, op.c), layout_of(op.a, op.c), layout_of(op.c, op.c)};
    if (op.a.type == dtype::int8 && (op.c.type != dtype::int32 || op.bias || op.a_scale || op.b_scale))
      throw bench::skip{std::string{Vendor::name} + " multiplies int8 only into int32, with no scales and no bias"};
    std::vector<prepared> out;
    for (const heuristic& one : suggestions(op, shapes, most))
      out.push_back({binder(op, shapes, one), one.workspaceSize,
                     std::string{Vendor::name} + ", the first choice of its heuristic"});
    return out;
  }

  template <class Status>
  static void check(Status code, const char* doing) {
    if (code == Vendor::success) return;
    const bench::status kind = code == Vendor::not_supported ? bench::status::skipped
                               : code == Vendor::no_memory   ? bench::status::oom
                                                             : bench::status::error;
    throw bench::error{
        fmt::format("{}, {}: {} ({})", Vendor::name, doing,
                    code == Vendor::not_supported ? "this is not supported" : "failed", static_cast<int>(code)),
        kind};
  }

  template <class Attribute, class Value>
  static void set(description* d, Attribute attribute, Value value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some attributes are pointers
    check(BENCH_LT(MatmulDescSetAttribute)(d, attribute, static_cast<const void*>(&value), sizeof value),
          "describing the product");
  }

 private:
  struct layouts {
    std::shared_ptr<layout> a, b, c;
  };

  struct scalar {
    alignas(double) unsigned char bytes[sizeof(double)];
  };

  decltype(prepared::bind) binder(const matmul& op, const layouts& shapes, const heuristic& chosen) {
    return [this, op, shapes, chosen](const addresses& at, void* workspace) -> launcher {
      return [=, this, how = describe(op, at), a = at[op.b], b = at[op.a], c = at[op.c], one = factor(op, 1),
              zero = factor(op, 0)](bench::stream s) {
        check(BENCH_LT(Matmul)(handle_, how.get(), one.bytes, a, shapes.a.get(), b, shapes.b.get(), zero.bytes, c,
                               shapes.c.get(), c, shapes.c.get(), &chosen.algo, workspace, chosen.workspaceSize,
                               static_cast<typename Vendor::stream>(s.handle)),
              "multiplying");
      };
    };
  }

  static dtype type_of_sums(const matmul& op) {
    return op.a.type == dtype::int8 ? dtype::int32 : arithmetic_of(op.c.type);
  }

  /// Alpha or beta, which have the type of the sums.
  static scalar factor(const matmul& op, double value) {
    scalar out{};
    encode(type_of_sums(op), value, out.bytes);
    return out;
  }

  static auto type_of(dtype type) {
    if (const auto known = Vendor::type_of(type)) return *known;
    throw bench::skip{fmt::format("this engine does not give {} operands to {}", name_of(type), Vendor::name)};
  }

  static std::shared_ptr<layout> layout_of(const tensor& t, const tensor& c) {
    const auto type = type_of(t.type);
    const blas_operand form = as_blas_operand(t, c);
    const tensor stored = form.k_is_contiguous ? t : t.transposed();
    // The library counts values, and an element of MXFP4 holds two neighbours along k.
    const index values = t.type == dtype::mxfp4 ? 2 : 1;
    if (values > 1 && !form.k_is_contiguous)
      throw bench::skip{std::string{Vendor::name} + " takes MXFP4 only where k is contiguous"};
    const index batch_stride = values * form.batch_stride;
    layout* made = nullptr;
    check(BENCH_LT(MatrixLayoutCreate)(&made, type, static_cast<std::uint64_t>(values * stored.dim(-1)),
                                       static_cast<std::uint64_t>(stored.dim(-2)), values * form.leading),
          "describing a matrix");
    std::shared_ptr<layout> out{made, BENCH_LT(MatrixLayoutDestroy)};
    const index batches = c.count() / (c.dim(-1) * c.dim(-2));
    if (batches > INT32_MAX) throw bench::skip{"a batch is counted in 32 bits"};
    const auto count = static_cast<std::int32_t>(batches);
    check(BENCH_LT(MatrixLayoutSetAttribute)(made, BENCH_LT_CONSTANT(MATRIX_LAYOUT_BATCH_COUNT), &count, sizeof count),
          "describing a batch");
    check(BENCH_LT(MatrixLayoutSetAttribute)(made, BENCH_LT_CONSTANT(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), &batch_stride,
                                             sizeof batch_stride),
          "describing a batch");
    return out;
  }

  static scale_form form_of(const scaling& s, const matmul& op) {
    const tensor& t = s.values;
    if (t.type == dtype::fp32 && op.batches() == 1) {
      if (s.depth == 0 && s.rows == 1 && t.stride(-2) == 1) return scale_form::per_row;
      if (s.depth == 128 && s.rows == 1 && t.stride(-2) == 1 && t.stride(-1) == t.dim(-2)) return scale_form::per_128;
      if (s.depth == 128 && s.rows == 128 && t.has_aligned_runs(-1)) return scale_form::per_128_by_128;
    }
    if (t.type == dtype::e8m0 && op.batches() == 1 && s.depth == 32 && s.rows == 1 && t.stride(-1) == 1 &&
        t.stride(-2) == t.dim(-1))
      return scale_form::per_32;
    throw bench::skip{std::string{Vendor::name} + " cannot take scales of this shape"};
  }

  static std::shared_ptr<description> describe(const matmul& op, const addresses& at) {
    const dtype sums = type_of_sums(op);
    description* d = nullptr;
    check(BENCH_LT(MatmulDescCreate)(&d, Vendor::sum_in(sums), type_of(sums)), "describing the product");
    std::shared_ptr<description> out{d, BENCH_LT(MatmulDescDestroy)};
    set(d, BENCH_LT_CONSTANT(MATMUL_DESC_TRANSA),
        as_blas_operand(op.b, op.c).k_is_contiguous ? Vendor::transposed : Vendor::plain);
    set(d, BENCH_LT_CONSTANT(MATMUL_DESC_TRANSB),
        as_blas_operand(op.a, op.c).k_is_contiguous ? Vendor::plain : Vendor::transposed);
    if (op.bias) {
      set(d, BENCH_LT_CONSTANT(MATMUL_DESC_EPILOGUE), BENCH_LT_CONSTANT(EPILOGUE_BIAS));
      set(d, BENCH_LT_CONSTANT(MATMUL_DESC_BIAS_DATA_TYPE), type_of(op.bias.type));
      set(d, BENCH_LT_CONSTANT(MATMUL_DESC_BIAS_POINTER), at[op.bias]);
      if (const index stride = as_blas_operand(op.bias, op.c).batch_stride; stride != 0)
        Vendor::set_bias_stride(d, stride);
    }
    if (op.b_scale) Vendor::set_scales(d, true, form_of(op.b_scale, op), at[op.b_scale.values]);
    if (op.a_scale) Vendor::set_scales(d, false, form_of(op.a_scale, op), at[op.a_scale.values]);
    return out;
  }

  std::vector<heuristic> suggestions(const matmul& op, const layouts& shapes, int most) {
    // The heuristic looks only at whether a pointer is null, and at its alignment.
    alignas(256) static char anywhere;
    addresses at;
    const int slots = 1 + std::max({op.bias.slot, op.a_scale.values.slot, op.b_scale.values.slot});
    at.slots.assign(static_cast<std::size_t>(slots), &anywhere);
    BENCH_LT(MatmulPreference_t) made = nullptr;
    check(BENCH_LT(MatmulPreferenceCreate)(&made), "asking for a kernel");
    const std::shared_ptr<std::remove_pointer_t<decltype(made)>> preference_owner{made,
                                                                                  BENCH_LT(MatmulPreferenceDestroy)};
    const std::uint64_t workspace = 128 * bench::Mi;
    check(BENCH_LT(MatmulPreferenceSetAttribute)(made, BENCH_LT_CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES), &workspace,
                                                 sizeof workspace),
          "asking for a kernel");
    const auto ask = [&](int count) {
      std::vector<heuristic> all(static_cast<std::size_t>(count));
      int found = 0;
      const auto code =
          BENCH_LT(MatmulAlgoGetHeuristic)(handle_, describe(op, at).get(), shapes.a.get(), shapes.b.get(),
                                           shapes.c.get(), shapes.c.get(), made, count, all.data(), &found);
      all.resize(code == Vendor::success ? static_cast<std::size_t>(found) : 0);
      return all;
    };
    std::vector<heuristic> out = ask(1);
    if (out.empty())
      throw bench::skip{std::string{Vendor::name} +
                        " has no kernel for these formats, sizes and layouts on this device"};
    if (most == 1) return out;
    Vendor::keep_sums_wide(made);
    for (const heuristic& other : ask(most))
      if (std::ssize(out) < most && !std::ranges::equal(other.algo.data, out[0].algo.data)) out.push_back(other);
    return out;
  }

  handle handle_{};
};

}  // namespace dnn
