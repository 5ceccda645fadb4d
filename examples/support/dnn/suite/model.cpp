#include "model.hpp"

#include <fmt/format.h>

namespace dnn {
namespace {

using bench::ceil_div;

std::string text_of(const attention_layer& a) {
  std::string out = fmt::format("{} heads and {} KV heads of {}, with {} rotated and values of {}", a.heads, a.kv_heads,
                                a.head_dim, a.has_rope ? a.head_dim - a.unrotated : 0, a.value_dim);
  for (const auto& [what, size] : {std::pair{"queries of rank", a.query_rank},
                                   {"keys and values of rank", a.kv_rank},
                                   {"outputs of rank", a.out_rank},
                                   {"a window of", a.window}})
    if (size != 0) out += fmt::format(", {} {}", what, size);
  return out;
}

}  // namespace

index model::need(index size, const char* key) const {
  if (size == 0)
    throw bench::usage_error{fmt::format("the model {} has no {}: give it with --model-key {}=N", name, key, key)};
  return size;
}

const std::vector<attention_layer>& model::need_attention() const {
  (void)need(std::ssize(attention), "num_attention_heads");
  return attention;
}

std::pair<index, index> model::heads_of(const attention_layer& a, index degree) const {
  const index shared = need(a.kv_heads, "num_key_value_heads");
  if (a.heads % shared != 0)
    throw bench::usage_error{
        fmt::format("the {} heads of {} are not a multiple of its {} KV heads", a.heads, name, shared)};
  if (a.heads % degree != 0 || (shared % degree != 0 && degree % shared != 0))
    throw bench::usage_error{
        fmt::format("-tp {} does not divide the {} heads and {} KV heads of {}", degree, a.heads, shared, name)};
  return {a.heads / degree, ceil_div(shared, degree)};
}

std::vector<projection> model::projections_of(const attention_layer& a, index degree) const {
  using enum model_part;
  const auto [heads, kv_heads] = heads_of(a, degree);
  const index values = heads * a.value_dim;
  const index queries = heads * a.head_dim;
  const index gate = a.has_gate ? values : 0;
  const index keys_and_values = kv_heads * (a.head_dim + (a.keys_are_values ? 0 : a.value_dim));
  std::vector<projection> all;
  if (a.query_rank != 0)
    all = {{qkv, "q_a", a.query_rank, hidden}, {qkv, "q_b", queries, a.query_rank}};
  else if (a.kv_rank != 0)
    all = {{qkv, "q", queries, hidden}};
  if (all.empty()) {
    all = {{qkv, "qkv", queries + gate + keys_and_values, hidden}};
  } else {
    // The rotated part of a latent key is shared by all heads, and is not expanded.
    all.push_back(a.kv_rank != 0 ? projection{qkv, "kv_a", a.kv_rank + a.head_dim - a.unrotated, hidden}
                                 : projection{qkv, "kv", keys_and_values, hidden});
    if (a.kv_rank != 0) all.push_back({qkv, "kv_b", heads * (a.unrotated + a.value_dim), a.kv_rank});
    if (gate != 0) all.push_back({qkv, "output gate", gate, hidden});
  }
  if (a.out_rank == 0) {
    all.push_back({out, "out", hidden, values});
    return all;
  }
  const index groups = ceil_div(a.out_groups, degree);
  all.push_back({out, "out_a", a.out_rank, values / groups, groups});
  all.push_back({out, "out_b", hidden, groups * a.out_rank});
  return all;
}

std::vector<projection> model::projections_of(const recurrent_layer& r, index degree) const {
  if (r.count == 0) return {};
  return {{model_part::qkv, std::string{r.name} + " in", ceil_div(r.inputs, degree), hidden},
          {model_part::out, std::string{r.name} + " out", hidden, ceil_div(r.outputs, degree)}};
}

std::vector<projection> model::mlp_of(const std::string& prefix, index size, index input, index degree) const {
  return {{model_part::fc1, prefix + "fc1", ceil_div((gated ? 2 : 1) * need(size, "intermediate_size"), degree), input},
          {model_part::fc2, prefix + "fc2", input, ceil_div(size, degree)}};
}

std::vector<projection> model::projections_of(const expert_layer& e, index degree) const {
  if (e.count == 0) return {};
  std::vector<projection> all =
      mlp_of(mlps.empty() ? "" : "expert ", need(e.size, "moe_intermediate_size"), expert_input(), degree);
  for (projection& p : all) p.copies = e.experts;
  if (e.shared_size != 0)
    for (const projection& p : mlp_of("shared ", e.shared_size, hidden, degree)) all.push_back(p);
  if (e.latent != 0)
    for (const projection& p : latent_projections()) all.push_back(p);
  return all;
}

std::vector<projection> model::latent_projections() const {
  return {{model_part::fc1, "to latent", sparse.latent, hidden},
          {model_part::fc2, "from latent", hidden, sparse.latent}};
}

projection model::lm_head(index degree) const {
  return {model_part::lm_head, "lm_head", ceil_div(need(vocabulary, "vocab_size"), degree), hidden};
}

double model::weights() const try {
  double sum = 0;
  const auto add = [&sum](index count, const std::vector<projection>& all) {
    for (const projection& p : all)
      sum += static_cast<double>(count) * static_cast<double>(p.copies) * static_cast<double>(p.n) *
             static_cast<double>(p.k);
  };
  for (const attention_layer& a : need_attention()) add(a.count, projections_of(a, 1));
  for (const mlp_layer& m : mlps) add(m.count, mlp_of("", m.size, hidden, 1));
  add(recurrent.count, projections_of(recurrent, 1));
  add(sparse.count, projections_of(sparse, 1));
  add(sparse.count, {{model_part::fc1, "routing", sparse.experts, hidden}});
  add(tied ? 1 : 2, {lm_head(1)});
  return has_depth ? sum : 0;
} catch (const bench::usage_error&) {
  return 0;
}

std::string model::description() const {
  std::string out = fmt::format("{}: hidden size {}", name, hidden);
  if (vocabulary != 0) out += fmt::format("; vocabulary {}", vocabulary);
  if (const double count = weights(); count != 0) out += fmt::format("; {:.4g} billion weights", count / 1e9);
  const auto add = [&](index count, const std::string& text) {
    if (count != 0) out += has_depth ? fmt::format("\n  {} x {}", count, text) : "\n  " + text;
  };
  const char* gate = gated ? "gated" : "with no gate";
  for (const attention_layer& a : attention) add(a.count, text_of(a));
  add(recurrent.count,
      fmt::format("{}, with {} inputs and {} outputs", recurrent.name, recurrent.inputs, recurrent.outputs));
  for (const mlp_layer& m : mlps) add(m.size != 0 ? m.count : 0, fmt::format("MLP of {}, {}", m.size, gate));
  add(sparse.count,
      fmt::format("{} of {} experts of {} on {}, {}{}", sparse.top_k, sparse.experts, sparse.size, expert_input(), gate,
                  sparse.shared_size != 0 ? fmt::format(", and a shared one of {}", sparse.shared_size) : ""));
  for (const std::string& note : notes) out += "\n  note: " + note;
  return out + "\n";
}

}  // namespace dnn
