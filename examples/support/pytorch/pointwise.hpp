// Pointwise chains, as PyTorch runs them eagerly: an operation for each step.
#pragma once

#include <ATen/ops/arange.h>
#include <ATen/ops/broadcast_tensors.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/elu_backward.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/gelu_backward.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/sigmoid_backward.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/silu_backward.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/softplus_backward.h>
#include <ATen/ops/tanh_backward.h>
#include <ATen/ops/threshold_backward.h>

#include "frame.hpp"

namespace pytorch {

using pointwise_step = dnn::pointwise::step;

/// Above it softplus is taken to be linear. PyTorch's default of 20 shows in fp64.
inline constexpr double softplus_threshold = 40;

inline bool is_unclipped(const pointwise_step& s) { return s.lower == 0 && std::isinf(s.upper); }

inline Tensor relu(const pointwise_step& s, const Tensor& a) {
  if (is_unclipped(s)) return s.slope == 0 ? a.relu() : at::leaky_relu(a, s.slope);
  if (s.slope == 0) return a.clamp(s.lower, s.upper);
  return at::leaky_relu(a.sub(s.lower), s.slope).add(s.lower).where(a.le(s.lower), a.clamp_max(s.upper));
}

inline Tensor relu_gradient(const pointwise_step& s, const Tensor& a, const Tensor& b) {
  if (is_unclipped(s) && s.slope == 0) return at::threshold_backward(a, b, 0);
  return a.mul(s.slope).where(b.le(s.lower), a.mul(b.le(s.upper)));
}

/// oneDNN's does not broadcast.
inline Tensor gelu_gradient(const Tensor& a, const Tensor& b) {
  const tensors alike = at::broadcast_tensors({a, b});
  return at::gelu_backward(alike[0], alike[1]);
}

inline Tensor result_of(const pointwise_step& s, const Tensor& a, const Tensor& b, const Tensor& t) {
  using enum dnn::pointwise::mode;
  switch (s.does) {
    case abs: return a.abs();
    case neg: return a.neg();
    case exp: return a.exp();
    case log: return a.log();
    case sqrt: return a.sqrt();
    case rsqrt: return a.rsqrt();
    case reciprocal: return a.reciprocal();
    case ceil: return a.ceil();
    case floor: return a.floor();
    case erf: return a.erf();
    case sin: return a.sin();
    case tan: return a.tan();
    case logical_not: return a.logical_not();
    case relu_fwd: return relu(s, a);
    case sigmoid_fwd: return a.sigmoid();
    case tanh_fwd: return a.tanh();
    case gelu_fwd: return at::gelu(a);
    case gelu_approx_tanh_fwd: return at::gelu(a, "tanh");
    case swish_fwd: return s.factor == 1 ? at::silu(a) : a.mul(s.factor).sigmoid().mul(a);
    case elu_fwd: return at::elu(a, s.factor);
    case softplus_fwd: return at::softplus(a, s.factor, softplus_threshold);
    case relu_bwd: return relu_gradient(s, a, b);
    case sigmoid_bwd: return at::sigmoid_backward(a, b.sigmoid());
    case tanh_bwd: return at::tanh_backward(a, b.tanh());
    case gelu_bwd: return gelu_gradient(a, b);
    case gelu_approx_tanh_bwd: return at::gelu_backward(a, b, "tanh");
    case swish_bwd: return at::silu_backward(a, s.factor == 1 ? b : b.mul(s.factor));
    case elu_bwd: return at::elu_backward(a, s.factor, 1, 1, false, b);
    case softplus_bwd: return at::softplus_backward(a, b, s.factor, softplus_threshold);
    case add: return a.add(b);
    case sub: return a.sub(b);
    case mul: return a.mul(b);
    case div: return a.div(b);
    case min_op: return a.fmin(b);
    case max_op: return a.fmax(b);
    case add_square: return a.addcmul(b, b);
    case cmp_eq: return a.eq(b);
    case cmp_neq: return a.ne(b);
    case cmp_gt: return a.gt(b);
    case cmp_ge: return a.ge(b);
    case cmp_lt: return a.lt(b);
    case cmp_le: return a.le(b);
    case logical_and: return a.logical_and(b);
    case logical_or: return a.logical_or(b);
    case binary_select: return a.where(t.ne(0), b);
    default: return a.clone();
  }
}

/// Whether PyTorch rounds only the step's result, and none of its parameters.
inline bool rounds_once(const pointwise_step& s) {
  using enum dnn::pointwise::mode;
  if (s.does == relu_fwd || s.does == relu_bwd) return is_unclipped(s);
  if (s.does == swish_fwd || s.does == swish_bwd) return s.factor == 1;
  return s.does > gen_index && s.does != sigmoid_bwd && s.does != tanh_bwd;
}

/// The values of the steps that have no operands. The others are undefined.
inline tensors constants_of(const dnn::pointwise& op, const at::TensorOptions& options) {
  tensors out(op.steps.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    const pointwise_step& s = op.steps[i];
    if (s.does == dnn::pointwise::mode::constant) out[i] = at::scalar_tensor(s.factor, options);
    if (s.does != dnn::pointwise::mode::gen_index) continue;
    extents dims(op.dims().size(), 1);
    dims.at(static_cast<std::size_t>(s.axis)) = -1;
    out[i] = at::arange(op.dims().at(static_cast<std::size_t>(s.axis)), options).reshape(dims);
  }
  return out;
}

inline plan plan_of(const dnn::pointwise& op, const setting& /*s*/) {
  std::vector<tensor> outputs;
  outputs.reserve(op.outputs.size());
  for (const dnn::pointwise::output& o : op.outputs) outputs.push_back(o.to);
  std::vector<tensor> all = op.inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  const bool is_single = op.steps.size() == 1 && rounds_once(op.steps[0]);
  // Products only add up relative errors, so a gate such as silu(a) * b can stay in its own type, as models have it.
  const bool is_gate =
      op.steps.size() == 2 && rounds_once(op.steps[0]) && op.steps[1].does == dnn::pointwise::mode::mul &&
      op.steps[0].does >= dnn::pointwise::mode::relu_fwd && op.steps[0].does < dnn::pointwise::mode::relu_bwd;
  const ScalarType type = is_single || is_gate ? common_type(all) : type_of(op.arithmetic());
  const auto run = [op, type](frame& f, const tensors& constants) {
    tensors values;
    for (const tensor& t : op.inputs) values.push_back(f(compact(t), type));
    for (std::size_t i = 0; i < op.steps.size(); ++i) {
      const pointwise_step& s = op.steps[i];
      Tensor operands[3];
      for (std::size_t j = 0; j < dnn::pointwise::operand_count(s.does); ++j)
        operands[j] = values[s.operands[j]].to(type);
      values.push_back(constants[i].defined() ? constants[i] : result_of(s, operands[0], operands[1], operands[2]));
    }
    for (const dnn::pointwise::output& o : op.outputs) {
      const Tensor& x = values[o.value];
      const bool is_made = o.value >= op.inputs.size() && !constants[o.value - op.inputs.size()].defined() &&
                           x.sizes().equals(op.dims());
      f.keep(o.to, is_made ? x : x.expand(op.dims()).clone());
    }
  };
  return {is_single ? dnn::pointwise::mode_names[static_cast<int>(op.steps[0].does)] : "an operation for each step",
          outputs, run, [op, type](frame& f) { return constants_of(op, f.options(type)); }};
}

}  // namespace pytorch
