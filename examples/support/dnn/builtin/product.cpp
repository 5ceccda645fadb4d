#include "product.hpp"

#include <fmt/format.h>

#include "product.hip.hpp"
#include "product_arguments.hip.hpp"

namespace dnn::builtin {
namespace {

/// MXFP4's scales belong to its format, and not here.
index rows_of(const scaling& s) { return s && s.values.type != dtype::e8m0 ? s.rows : 0; }

}  // namespace

void require_float_result(const tensor& result) {
  if (result.type > dtype::bf16)
    throw bench::skip{std::string{"the built-in kernels write no product as "} + name_of(result.type)};
}

arithmetic unscaled_arithmetic(dtype a, dtype b, const bench::device_info& device) {
  if (a == dtype::mxfp4 || b == dtype::mxfp4) throw bench::skip{"only a matmul takes MXFP4"};
  return arithmetic_for(a, b, device);
}

int scale_depth(const matmul& op) {
  const index a = rows_of(op.a_scale) != 0 ? op.a_scale.depth : 0;
  const index b = rows_of(op.b_scale) != 0 ? op.b_scale.depth : 0;
  const bool is_by_blocks =
      (a == 128 || !op.a_scale) && b == 128 && op.b_scale.rows % 128 == 0 && op.a.type != dtype::int8;
  if (!is_by_blocks && (a != 0 || b != 0)) throw bench::skip{"the built-in kernels scale whole rows, or blocks of 128"};
  return static_cast<int>(b);
}

sliced_product::sliced_product(matmul op, int splits, int grain, bool in_cluster)
    : op_{std::move(op)},
      split_k_{
          static_cast<int>(bench::round_up(as_size(bench::ceil_div(narrowed(op_.k(), "k"), splits)), as_size(grain)))},
      splits_{static_cast<int>(bench::ceil_div(op_.k(), split_k_))},
      in_cluster_{in_cluster},
      written_{op_.c} {
  narrowed(std::max(op_.m(), op_.n()), "rows");
  narrowed(op_.batches(), "the batch");
  require_float_result(op_.c);
  for (int axis = op_.c.rank() - 3; axis >= 0; --axis)
    if (op_.c.dim(axis) != 1) batch_axes_.push_back(axis);
  if (batch_axes_.size() > most_batch_axes) throw bench::skip{"the built-in kernels take a batch of at most four axes"};
  if (uses_workspace()) written_ = tensor::packed(0, arithmetic_of(op_.c.type), op_.c.dims);
}

bench::rtc::source sliced_product::source() {
  return bench::rtc::source::join({bench::embedded::product_arguments_hip(), bench::embedded::product_hip()});
}

index sliced_product::tiles(int rows, int columns) const {
  return narrowed(bench::ceil_div(op_.m(), rows) * bench::ceil_div(op_.n(), columns) * op_.batches(), "tiles") *
         index{splits_};
}

config sliced_product::with_results(config c) const {
  return c.type("result", written_.type)
      .type("bias", op_.bias ? std::string{"dnn::"} + name_of(op_.bias.type) : "void")
      .number("batch_axes", static_cast<index>(batch_axes_.size()))
      .number("a_scale_rows", rows_of(op_.a_scale))
      .number("b_scale_rows", rows_of(op_.b_scale))
      .number("scale_depth", scale_depth(op_))
      .flag("sliced", splits_ > 1)
      .flag("atomic", op_.atomic)
      .flag("c_in_runs", written_.has_aligned_runs(-1) && op_.n() % 8 == 0);
}

matrices sliced_product::view_of(const tensor& t, void* data) const {
  matrices out{data, t ? t.stride(-2) : 0, t ? t.stride(-1) : 0, {}, {1, 1, 1, 1}};
  for (std::size_t i = 0; t && i < batch_axes_.size(); ++i) {
    out.batch[i] = t.stride(batch_axes_[i]);
    out.repeat[i] = static_cast<int>(op_.c.dim(batch_axes_[i]) / t.dim(batch_axes_[i]));
  }
  return out;
}

product_arguments sliced_product::arguments(const addresses& at, void* workspace) const {
  const auto view = [&](const tensor& t) { return view_of(t, at[t]); };
  product_arguments out{view(op_.a),
                        view(op_.b),
                        view_of(written_, uses_workspace() ? workspace : at[op_.c]),
                        view(op_.bias),
                        view(op_.a_scale.values),
                        view(op_.b_scale.values),
                        {},
                        static_cast<int>(op_.batches()),
                        static_cast<int>(op_.m()),
                        static_cast<int>(op_.n()),
                        static_cast<int>(op_.k()),
                        splits_,
                        split_k_,
                        uses_workspace() ? op_.c.count() : 0};
  for (std::size_t i = 0; i < batch_axes_.size(); ++i) out.batches[i] = static_cast<int>(op_.c.dim(batch_axes_[i]));
  return out;
}

step sliced_product::adding_step() const {
  const index run = op_.n() % 4 == 0 && op_.c.has_aligned_runs(-1, 4 * op_.c.element_bytes()) ? 4 : 1;
  const config c = config{}
                       .type("result", op_.c.type)
                       .number("batch_axes", static_cast<index>(batch_axes_.size()))
                       .number("run", run);
  return step_of({source(), "add_slices", "product_arguments"}, c,
                 {as_size(bench::ceil_div(op_.c.count(), 256 * run)), 256},
                 [*this](const addresses& at, void* workspace) {
                   product_arguments p = arguments(at, workspace);
                   p.a.data = workspace;
                   p.c = view_of(op_.c, at[op_.c]);
                   p.splits = op_.atomic ? 0 : splits_;
                   return p;
                 });
}

program sliced_product::around(step main, const std::string& method) const {
  program out{{std::move(main)}, 0, splits_ > 1 ? fmt::format("{}, {} splits", method, splits_) : method};
  if (op_.atomic) out.steps.insert(out.steps.begin(), adding_step());
  if (!uses_workspace()) return out;
  out.steps.push_back(adding_step());
  out.workspace_bytes = bench::checked_product(as_size(written_.count()), as_size(splits_ * written_.element_bytes()));
  return out;
}

}  // namespace dnn::builtin
