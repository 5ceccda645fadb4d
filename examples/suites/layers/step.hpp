// The kernels of one step of a model, from the embedding to the sampled token.
#pragma once

#include <algorithm>

#include "models.hpp"

namespace layers_suite {

struct step_sizes {
  const char* phase;
  index batch;
  /// The new tokens of a sequence, and all its tokens.
  index queries;
  index context;
  weight_format weights;
  index page;
};

class step {
 public:
  step(const model_share& share, const step_sizes& sizes)
      : share_{share},
        model_{share.whole()},
        sizes_{sizes},
        m_{static_cast<index>(
            bench::checked_product(static_cast<std::size_t>(sizes.batch), static_cast<std::size_t>(sizes.queries)))} {
    // Looking the rows up moves the same bytes as copying them.
    if (model_.vocabulary != 0) add("embedding", 1, rows(op::copy, model_.hidden));
    for (const dnn::attention_layer& a : model_.need_attention()) add_attention(a);
    add_recurrent(model_.recurrent);
    for (const dnn::mlp_layer& mlp : model_.mlps) {
      add_norm_and_residual("mlp", mlp.count);
      add_mlp("", mlp.count, mlp.size);
    }
    if (model_.sparse.count != 0) add_experts(model_.sparse);
    if (model_.vocabulary == 0) return;
    // Only the last token of a sequence needs logits.
    const dnn::projection head = model_.lm_head(share.degree());
    add("final norm", 1, {.op = op::rmsnorm, .m = sizes.batch, .n = model_.hidden});
    add("lm_head", 1, {.op = op::linear, .m = sizes.batch, .n = head.n, .k = head.k});
    add("sampling", 1, {.op = op::topk, .m = sizes.batch, .n = model_.vocabulary, .topk = 1});
  }

  /// Each once, with its count. Labels are "MODEL PHASE: KERNEL".
  [[nodiscard]] const std::vector<params>& kernels() const { return kernels_; }

 private:
  [[nodiscard]] params rows(op which, index width) const { return {.op = which, .m = m_, .n = width}; }

  void add(const std::string& name, index count, params p) {
    p.layer = fmt::format("{} {}: {}", model_.name, sizes_.phase, name);
    p.tokens = m_;
    p.context = sizes_.context;
    for (params& known : kernels_) {
      p.count = known.count;
      if (bench::to_record(p) == bench::to_record(known)) return void(known.count += count);
    }
    kernels_.emplace_back(p).count = count;
  }

  void add_product(const dnn::projection& w, index count) {
    add(w.name, count * w.copies, {.op = op::linear, .m = m_, .n = w.n, .k = w.k, .weights = sizes_.weights});
  }

  void add_norm_and_residual(const std::string& of, index count) {
    add(of + " norm", count, rows(op::rmsnorm, model_.hidden));
    add(of + " residual", count, rows(op::residual, model_.hidden));
  }

  void add_attention(const dnn::attention_layer& a) {
    add_norm_and_residual("attention", a.count);
    for (const dnn::projection& w : model_.projections_of(a, share_.degree())) add_product(w, a.count);
    if (a.has_rope) {
      // As in transformers, where a step looks up its cosines and sines once for all layers.
      params rotation = share_.rope(a, sizes_.batch, sizes_.queries);
      rotation.rotate_style = dnn::rope_style::neox;
      rotation.pos = rotation.reuse_freqs_front_part = false;
      add("rope", a.count, rotation);
    }
    params p = share_.heads(op::attention, a, sizes_.batch, sizes_.queries);
    p.dv = a.value_dim;
    p.keys = sizes_.context;
    p.page = sizes_.page;
    const bool slides = a.window != 0 && a.window < sizes_.context;
    if (slides) (sizes_.queries == 1 ? p.keys : p.window) = a.window;
    add("cache write", a.count, rows(op::copy, p.kv_heads * (p.d + p.dv)));
    add(slides ? "sliding attention" : "attention", a.count, p);
    if (a.has_gate) add("attention gate", a.count, rows(op::gate, p.kv_heads * p.group * p.dv));
  }

  void add_recurrent(const dnn::recurrent_layer& r) {
    if (r.count != 0) add_norm_and_residual(r.name, r.count);
    for (const dnn::projection& w : model_.projections_of(r, share_.degree())) add_product(w, r.count);
  }

  void add_activation(const std::string& prefix, index count, index tokens, index width) {
    add(prefix + (model_.gated ? "gate" : "activation"), count,
        {.op = model_.gated ? op::gate : op::activation, .m = tokens, .n = width});
  }

  void add_mlp(const std::string& prefix, index count, index size) {
    const std::vector<dnn::projection> pair = model_.mlp_of(prefix, size, model_.hidden, share_.degree());
    add_product(pair[0], count);
    add_activation(prefix, count, m_, pair[1].k);
    add_product(pair[1], count);
  }

  void add_experts(const dnn::expert_layer& e) {
    params up = share_.experts(m_, false);
    params down = share_.experts(m_, true);
    up.weights = down.weights = sizes_.weights;
    add_norm_and_residual("mlp", e.count);
    add("routing", e.count, share_.routing(m_));
    add("experts fc1", e.count, up);
    add_activation("experts ", e.count, m_ * down.topk, down.k);
    add("experts fc2", e.count, down);
    add("combine", e.count, {.op = op::combine, .m = m_, .n = down.n, .topk = down.topk});
    if (e.latent != 0)
      for (const dnn::projection& w : model_.latent_projections()) add_product(w, e.count);
    if (e.shared_size == 0) return;
    add_mlp("shared ", e.count, e.shared_size);
    add("shared sum", e.count, rows(op::residual, model_.hidden));
  }

  const model_share& share_;
  const dnn::model& model_;
  step_sizes sizes_;
  index m_;
  std::vector<params> kernels_;
};

/// What a step of this model has, and `step` lacks or simplifies.
inline std::vector<std::string> omissions_of(const dnn::model& m) {
  std::vector<std::string> out = m.notes;
  if (!m.has_depth)
    out.emplace_back("its depth is not given, so this is one layer of each kind. Add --model-key num_hidden_layers=N");
  if (m.vocabulary == 0)
    out.emplace_back("the embedding, the LM head and sampling are left out. Add --model-key vocab_size=N");
  if (m.recurrent.count != 0)
    out.push_back(
        fmt::format("the scan of its {} layers is left out: only their projections are timed", m.recurrent.name));
  if (std::ranges::any_of(m.attention, [](const dnn::attention_layer& a) { return a.kv_rank != 0; }))
    out.emplace_back(
        "the cache holds each head's keys and values, as in transformers. A server that caches the latent reads far "
        "less in decoding");
  return out;
}

}  // namespace layers_suite
