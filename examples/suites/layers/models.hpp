// The cases that a model's sizes give.
#pragma once

#include <fmt/format.h>

#include "params.hpp"
#include "support/dnn/suite/models.hpp"

namespace layers_suite {

/// One GPU's share of a model that is split over `degree` of them. A member throws a `usage_error` if the model lacks
/// a size that it needs.
class model_share {
 public:
  model_share(dnn::model whole, index degree) : whole_{std::move(whole)}, degree_{degree} {}

  [[nodiscard]] const dnn::model& whole() const { return whole_; }
  [[nodiscard]] index degree() const { return degree_; }

  /// One case; or for the experts their two projections, and for RoPE each kind of attention.
  [[nodiscard]] std::vector<params> cases_of(op which, index tokens) const {
    params p{.op = which, .layer = whole_.name, .m = tokens, .n = whole_.hidden};
    if (which == op::rope) {
      std::vector<params> out;
      for (const dnn::attention_layer& a : whole_.need_attention())
        if (a.has_rope) out.push_back(rope(a, 1, tokens));
      return out;
    }
    if (which == op::softmax || which == op::topk) {
      p.n = whole_.lm_head(1).n;
      if (which == op::topk) p.dtype = number::fp32;
      if (which == op::topk) p.topk = 1;
    } else if (which == op::routing) {
      p = routing(tokens);
    } else if (which == op::experts) {
      return {experts(tokens, false), experts(tokens, true)};
    }
    return {p};
  }

  [[nodiscard]] params heads(op which, const dnn::attention_layer& a, index batch, index length) const {
    const auto [queries, own] = whole_.heads_of(a, degree_);
    return {.op = which,
            .layer = whole_.name,
            .b = batch,
            .s = length,
            .kv_heads = own,
            .group = queries / own,
            .d = a.head_dim};
  }

  [[nodiscard]] params rope(const dnn::attention_layer& a, index batch, index length) const {
    params p = heads(op::rope, a, batch, length);
    if (a.unrotated == 0) return p;
    p.rotated = a.head_dim - a.unrotated;
    p.nope_first = a.rotates_last;
    return p;
  }

  [[nodiscard]] params routing(index tokens) const {
    if (whole_.sparse.experts == 0)
      throw bench::usage_error{
          fmt::format("{} is a dense model: it has no experts, and so no routing or expert GEMM", whole_.name)};
    return {.op = op::routing,
            .layer = whole_.name,
            .m = tokens,
            .n = whole_.sparse.experts,
            .k = whole_.hidden,
            .topk = whole_.need(whole_.sparse.top_k, "num_experts_per_tok")};
  }

  [[nodiscard]] params experts(index tokens, bool down) const {
    const index chosen = routing(tokens).topk;
    const index size = whole_.need(whole_.sparse.size, "moe_intermediate_size");
    const dnn::projection w = whole_.mlp_of(" ", size, whole_.expert_input(), degree_)[down ? 1 : 0];
    return {.op = op::experts,
            .layer = whole_.name + w.name,
            .m = tokens,
            .n = w.n,
            .k = w.k,
            .experts = whole_.sparse.experts,
            .topk = chosen,
            .scatter = down};
  }

 private:
  dnn::model whole_;
  index degree_;
};

}  // namespace layers_suite
