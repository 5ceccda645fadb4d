// RoPE, softmax, top-k and routing.
#pragma once

#include <ATen/ops/_safe_softmax.h>
#include <ATen/ops/_softmax.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/stack.h>

#include "frame.hpp"

namespace pytorch {

/// Each pair (a, b) becomes (-b, a).
inline Tensor quarter_turn(const Tensor& x, dnn::rope_style style) {
  const bool interleaved = style == dnn::rope_style::gptj;
  const index axis = interleaved ? -1 : -2;
  const Tensor pairs = x.unflatten(-1, interleaved ? extents{-1, 2} : extents{2, -1});
  return at::stack({pairs.select(axis, 1).neg(), pairs.select(axis, 0)}, axis).flatten(-2);
}

/// The cosines and the sines, as [batch or 1, length, 1, rotated].
inline std::pair<Tensor, Tensor> turns_of(const dnn::rope& op, frame& f, ScalarType type) {
  const bool in_order = !op.positions && !op.offsets && op.q.dim(1) <= op.table().dim(0);
  Tensor rows;
  if (!in_order) {
    rows = op.positions ? f(op.positions, at::kLong) : at::arange(op.q.dim(1), f.options(at::kLong)).unsqueeze(0);
    rows = (op.offsets ? rows.add(f[op.offsets]) : rows).clamp(0, op.table().dim(0) - 1);
  }
  const auto entries = [&](const tensor& table) {
    Tensor x = (in_order ? f[table].narrow(0, 0, op.q.dim(1)) : f[table].index_select(0, rows.flatten())).to(type);
    if (op.has_entry_per_pair()) x = op.style == dnn::rope_style::gptj ? x.repeat_interleave(2, 1) : x.repeat({1, 2});
    return x.reshape({-1, op.q.dim(1), 1, op.rotated});
  };
  if (!op.angles) return {entries(op.cos), entries(op.sin)};
  const Tensor angles = entries(op.angles);
  return {angles.cos(), angles.sin()};
}

inline plan plan_of(const dnn::rope& op, const setting& s) {
  // Models rotate in their own type, but only a GPU's check allows for that rounding.
  const ScalarType type = s.on_gpu && op.cos ? common_type({op.q, op.cos}) : widened(common_type({op.q}));
  const auto run = [op, type](frame& f, const tensors& /*saved*/) {
    const auto [cos, sin] = turns_of(op, f, type);
    for (const auto& [from, to] : {std::pair{op.q, op.q_out}, {op.k, op.k_out}}) {
      if (!from) continue;
      const Tensor head = f[from];
      const Tensor x = head.narrow(3, op.first, op.rotated);
      const Tensor turned = converted(op.backward ? x.mul(cos).sub(quarter_turn(x.mul(sin), op.style))
                                                  : x.mul(cos).addcmul(quarter_turn(x, op.style), sin),
                                      to.type);
      f.keep(to, op.rotated == from.dim(3)
                     ? turned
                     : at::cat({head.slice(3, 0, op.first), turned, head.slice(3, op.first + op.rotated)}, 3));
    }
  };
  return {"composed of several operations", {op.q_out, op.k_out}, run};
}

inline plan plan_of(const dnn::softmax& op, const setting& /*s*/) {
  const ScalarType type = common_type({op.x, op.y});
  const bool in_place = type == type_of(op.y.type) && op.y == tensor::packed(op.y.slot, op.y.type, op.y.dims);
  // The plain softmax gives NaN for a row of minus infinity, and the safe one is slower.
  const auto set_up = [op, type](frame& f) { return tensors{f(op.x, type).amax(-1).isneginf().any().cpu()}; };
  const auto run = [op, type, in_place](frame& f, const tensors& saved) {
    const Tensor x = f(op.x, type);
    const bool has_empty_row = *saved[0].const_data_ptr<bool>();
    if (op.stats) f.keep(op.stats, x.to(widened(type)).logsumexp(-1, true));
    if (!in_place) return f.keep(op.y, has_empty_row ? at::_safe_softmax(x, -1) : x.softmax(-1));
    Tensor y = f.buffer(op.y);
    has_empty_row ? y.copy_(at::_safe_softmax(x, -1)) : at::_softmax_out(y, x, -1, false);
  };
  return {op.stats ? "softmax, logsumexp" : "softmax", {in_place ? tensor{} : op.y, op.stats}, run, set_up};
}

inline plan plan_of(const dnn::top_k& op, const setting& /*s*/) {
  return {"topk", {op.values, op.indices}, [op](frame& f, const tensors& /*saved*/) {
            const auto [values, places] = f[op.x].topk(op.values.dim(1));
            f.keep(op.values, values);
            f.keep(op.indices, places);
          }};
}

inline plan plan_of(const dnn::moe_routing& op, const setting& s) {
  const bool is_sigmoid = op.score == dnn::moe_routing::scoring::sigmoid;
  const ScalarType common = common_type({op.tokens, op.weights});
  const auto run = [op, is_sigmoid, type = s.on_gpu ? common : widened(common)](frame& f, const tensors& /*saved*/) {
    const Tensor tokens = f(op.tokens, type);
    const Tensor weights = f(op.weights, type).t();
    const auto [logits, ids] =
        (type == widened(type) ? tokens.mm(weights) : at::mm(tokens, weights, at::kFloat)).topk(op.ids.dim(1));
    f.keep(op.ids, ids);
    f.keep(op.gates, is_sigmoid ? logits.sigmoid() : logits.softmax(1));
  };
  return {is_sigmoid ? "mm, topk, sigmoid" : "mm, topk, softmax", {op.ids, op.gates}, run};
}

}  // namespace pytorch
