#include "model_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/app/values.hpp>

#include "model_families.hpp"

namespace dnn {
namespace {

using bench::json;

/// A member of an object, or null.
const json& member(const json& object, const char* key) {
  static const json absent;
  return object.contains(key) ? object[key] : absent;
}

/// An entry of a list, or null.
const json& item(const json& list, index place) {
  static const json absent;
  return list.is_array() && place < std::ssize(list) ? list[static_cast<std::size_t>(place)] : absent;
}

bool lists(const json& list, index number) { return list.is_array() && std::count(list.begin(), list.end(), number); }

/// Counts a layer among those of its kind.
template <class Layer>
void tally(std::vector<Layer>& kinds, Layer one) {
  for (Layer& kind : kinds) {
    one.count = kind.count;
    if (one == kind) return void(++kind.count);
  }
  kinds.emplace_back(one).count = 1;
}

class config_reader {
 public:
  config_reader(const json& fields, const std::string& name) : fields_{fields}, type_{text("model_type")} {
    out_.name = name;
    for (const model_family& f : model_families)
      if (const std::vector<std::string> types = bench::app::split(f.types, ' '); std::ranges::count(types, type_) != 0)
        known_ = &f;
  }

  model read() {
    out_.hidden = out_.need(size({"hidden_size", "n_embd", "d_model"}), "hidden_size");
    if (known_ == nullptr && !type_.empty())
      note(fmt::format("the model_type '{}' is not known, so its keys are read as other families' are", type_));
    out_.vocabulary = size_or_default("vocab_size", family().vocabulary, 0);
    out_.tied = at("tie_word_embeddings").is_boolean() ? at("tie_word_embeddings") == true : family().tied;
    const std::string activation = text("hidden_act") + text("mlp_hidden_act") + text("activation_function");
    const bool suggests_no_gate = activation.starts_with("relu") || activation == "gelu" || activation == "gelu_new";
    out_.gated = known_ != nullptr ? known_->gated : !suggests_no_gate;
    read_experts();
    read_layers();
    if (fields_.contains("index_topk") || fields_.contains("sparse_attention_config"))
      note("its sparse attention is taken as dense, and what selects the keys is left out");
    return out_;
  }

 private:
  [[nodiscard]] const model_family& family() const {
    static constexpr model_family plain{""};
    return known_ != nullptr ? *known_ : plain;
  }

  [[nodiscard]] const json& at(const char* key) const { return member(fields_, key); }
  [[nodiscard]] std::string text(const char* key) const {
    return at(key).is_string() ? at(key).get<std::string>() : "";
  }

  void note(const std::string& what) {
    if (std::ranges::count(out_.notes, what) == 0) out_.notes.push_back(what);
  }

  [[nodiscard]] index whole_number(const json& found, const char* key, index otherwise = 0) const {
    if (found.is_null()) return otherwise;
    const double x = found.is_number() ? found.get<double>() : -1;
    if (x < 0 || x > 1 << 24 || x != std::floor(x))
      throw bench::usage_error{fmt::format("{}: {} must be a whole number from 0 to 2^24, not {}", out_.name, key,
                                           found.is_structured() ? found.type_name() : found.dump())};
    return static_cast<index>(x);
  }

  /// The first of the keys that is there and not null.
  [[nodiscard]] index size(std::initializer_list<const char*> keys, index otherwise = 0) const {
    for (const char* key : keys)
      if (!at(key).is_null()) return whole_number(at(key), key);
    return otherwise;
  }
  [[nodiscard]] index needed(const char* key) const { return out_.need(size({key}), key); }

  /// A key that is left out has its class's default, if that is not 0. One that is null follows from the other sizes.
  index size_or_default(const char* key, index of_class, index derived) {
    const bool is_default = !fields_.contains(key) && of_class != 0;
    const index found = size({key}, is_default ? of_class : derived);
    if (is_default || (at(key).is_null() && known_ == nullptr && found != 0))
      note(fmt::format("{} is not given, and is taken as {}", key, found));
    return found;
  }

  void read_layers() {
    const std::string pattern = text("hybrid_override_pattern");
    const index listed = std::ssize(pattern) + std::ssize(at("layers_block_type"));
    const index depth = listed != 0 ? listed : size({"num_hidden_layers", "n_layer", "num_layers"});
    if (depth > 10000) throw bench::usage_error{fmt::format("{} has more than 10,000 layers", out_.name)};
    // Without a depth, enough layers are read to meet every kind.
    for (index i = 0; i < (depth != 0 ? depth : 60); ++i) {
      if (listed != 0)
        read_hybrid_layer(i < std::ssize(pattern) ? json(pattern.substr(static_cast<std::size_t>(i), 1))
                                                  : item(at("layers_block_type"), i));
      else if (type_ == "nemotron-nas")
        read_searched_layer(item(at("block_configs"), i));
      else
        read_layer(i);
    }
    out_.has_depth = depth != 0;
    if (out_.has_depth) return;
    for (attention_layer& a : out_.attention) a.count = 1;
    for (mlp_layer& m : out_.mlps) m.count = 1;
    for (index* count : {&out_.sparse.count, &out_.recurrent.count}) *count = std::min<index>(*count, 1);
  }

  void read_layer(index i) {
    const std::string kind = attention_kind(i);
    if (kind == "linear_attention") {
      read_linear_attention();
    } else {
      if (kind != "full_attention" && kind != "sliding_attention" && kind != "chunked_attention")
        note(fmt::format("layers of the type {} are taken as full attention", kind));
      read_attention(kind);
    }
    if (has_experts(i))
      ++out_.sparse.count;
    else
      tally(out_.mlps, {1, dense_size()});
  }

  /// In Nemotron-H a layer is only one of these.
  void read_hybrid_layer(const json& kind) {
    if (kind == "*" || kind == "attention") return read_attention("full_attention");
    if (kind == "-" || kind == "mlp") return tally(out_.mlps, {1, dense_size()});
    if (kind == "E" || kind == "moe") return void(++out_.sparse.count);
    if (kind != "M" && kind != "mamba")
      throw bench::usage_error{fmt::format("{} has a layer of the unknown kind {}", out_.name, kind.dump())};
    const index inner = needed("mamba_num_heads") * needed("mamba_head_dim");
    out_.recurrent = {out_.recurrent.count + 1, "Mamba",
                      2 * (inner + needed("n_groups") * needed("ssm_state_size")) + needed("mamba_num_heads"), inner};
  }

  /// Llama-Nemotron's layers each have sizes of their own, and some have no attention.
  void read_searched_layer(const json& block) {
    const json& attention = member(block, "attention");
    const json& mlp = member(block, "ffn");
    if (member(attention, "replace_with_linear") == true || member(mlp, "replace_with_linear") == true)
      note("the single matrices that replace some layers are left out");
    if (const index group = whole_number(member(attention, "n_heads_in_group"), "n_heads_in_group"); group != 0) {
      const index heads = needed("num_attention_heads");
      const index head_dim = size({"head_dim"}, out_.hidden / heads);
      tally(out_.attention, {1, heads, heads / group, head_dim, head_dim});
    }
    if (const json& factor = member(mlp, "ffn_mult"); factor.is_number() && factor > 0) {
      const double inner = std::floor(2 * factor.get<double>() * static_cast<double>(out_.hidden) / 3);
      tally(out_.mlps, {1, bench::ceil_div(whole_number(inner, "the size from ffn_mult"), 256) * 256});
    }
  }

  /// As in `layer_types`.
  [[nodiscard]] std::string attention_kind(index i) const {
    if (const json& given = item(at("layer_types"), i); given.is_string()) return given;
    if (lists(member(at("linear_attn_config"), "kda_layers"), i + 1)) return "linear_attention";
    if (item(at("hybrid_layer_pattern"), i) == 1 ||
        (at("use_sliding_window") == true && i >= size({"max_window_layers"})))
      return "sliding_attention";
    const index period = size({"sliding_window_pattern", "full_attention_interval"}, family().full_every);
    return period != 0 && (i + 1) % period == 0 ? "full_attention" : family().between;
  }

  void read_linear_attention() {
    out_.recurrent.name = "linear attention";
    ++out_.recurrent.count;
    if (const json& kimi = at("linear_attn_config"); kimi.is_object()) {
      const index heads = whole_number(member(kimi, "num_heads"), "num_heads");
      const index head_dim = whole_number(member(kimi, "head_dim"), "head_dim");
      const index all = out_.recurrent.outputs = heads * head_dim;
      // Queries, keys, values, the decay's low rank, a rate for each head, and the gate.
      out_.recurrent.inputs =
          3 * all + head_dim + heads + (member(kimi, "use_full_rank_gate") == true ? all : head_dim);
      return;
    }
    const index heads = needed("linear_num_value_heads");
    out_.recurrent.outputs = heads * needed("linear_value_head_dim");
    out_.recurrent.inputs =
        2 * (needed("linear_num_key_heads") * needed("linear_key_head_dim") + out_.recurrent.outputs + heads);
  }

  void read_attention(const std::string& kind) {
    attention_layer a{1, size({"num_attention_heads", "n_head"}), 0, 0, 0};
    if (a.heads == 0) return;
    if (type_ == "falcon") {
      const bool shares_one = at("new_decoder_architecture") != true && at("multi_query") != false;
      a.kv_heads = shares_one ? 1 : size({"num_kv_heads"}, a.heads);
    } else {
      a.kv_heads = size_or_default("num_key_value_heads", family().kv_heads, a.heads);
    }
    a.has_gate = family().gates_attention || at("mla_use_output_gate") == true || at("attention_output_gate") == true;
    if (family().unrotated != 0 || fields_.contains("qk_nope_head_dim")) {
      a.unrotated = size_or_default("qk_nope_head_dim", family().unrotated, 0);
      a.head_dim = a.unrotated + size_or_default("qk_rope_head_dim", 64, 0);
      a.value_dim = size_or_default("v_head_dim", family().value_dim, a.head_dim);
      a.rotates_last = true;
      a.query_rank = size_or_default("q_lora_rank", family().query_rank, 0);
      a.kv_rank = size_or_default("kv_lora_rank", 512, 0);
      a.has_rope = family().rotary != 0;
    } else {
      read_heads(a, kind);
    }
    if (kind == "sliding_attention" || kind == "chunked_attention")
      a.window = size_or_default(kind[0] == 's' ? "sliding_window" : "attention_chunk_size", family().window, 0);
    tally(out_.attention, a);
  }

  void read_heads(attention_layer& a, const std::string& kind) {
    const char* key = fields_.contains("attention_head_dim") ? "attention_head_dim" : "head_dim";
    a.head_dim = size_or_default(key, family().head_dim, out_.hidden / a.heads);
    if (kind == "sliding_attention") {
      a.kv_heads = size({"swa_num_key_value_heads"}, a.kv_heads);
    } else if (type_ == "gemma4_text") {
      a.head_dim = size_or_default("global_head_dim", 512, a.head_dim);
      a.keys_are_values = at("attention_k_eq_v") == true;
      if (a.keys_are_values) a.kv_heads = size({"num_global_key_value_heads"}, a.kv_heads);
    }
    a.value_dim = size({"v_head_dim"}, a.head_dim);
    a.query_rank = size({"q_lora_rank"});
    a.out_rank = size({"o_lora_rank"});
    a.out_groups = std::max<index>(size({"o_groups"}), 1);
    a.keys_are_values = a.keys_are_values || a.out_rank != 0;
    const auto of_share = static_cast<index>(rotary_share(kind) * static_cast<double>(a.head_dim));
    a.unrotated = std::max<index>(a.head_dim - size({"qk_rope_head_dim", "rotary_dim"}, of_share), 0);
    a.rotates_last = fields_.contains("qk_rope_head_dim");
    a.has_rope = family().rotary != 0 && at("alibi") != true && a.unrotated < a.head_dim;
  }

  [[nodiscard]] double rotary_share(const std::string& kind) const {
    double share = family().rotary;
    const json& nested = at("rope_parameters");
    for (const json* given : {&at("partial_rotary_factor"), &at("rotary_pct"), &member(nested, "partial_rotary_factor"),
                              &member(member(nested, kind.c_str()), "partial_rotary_factor")}) {
      if (!given->is_null()) share = given->is_number() ? given->get<double>() : -1;
      if (share < 0 || share > 1)
        throw bench::usage_error{fmt::format("{}: the share of a head that is rotated must be from 0 to 1", out_.name)};
    }
    return share;
  }

  [[nodiscard]] index dense_size() const {
    return size({"intermediate_size_mlp", "dense_intermediate_size", "intermediate_size", "ffn_hidden_size", "ffn_dim",
                 "n_inner"},
                type_ == "falcon" ? 4 * out_.hidden : 0);
  }

  void read_experts() {
    expert_layer& e = out_.sparse;
    e.experts = size({"n_routed_experts", "num_local_experts", "num_experts", "num_expert"});
    if (e.experts == 0) return;
    // In a Hugging Face config, top_k is a setting of sampling.
    e.top_k = size({"num_experts_per_tok", "num_experts_per_token", "top_k_experts", "experts_per_token", "moe_top_k"},
                   type_.empty() ? size({"top_k"}) : 0);
    e.size = size({"moe_intermediate_size", "intermediate_size"});
    e.latent = size({"moe_latent_size", "routed_expert_hidden_size"});
    e.shared_size =
        size({"shared_expert_intermediate_size", "moe_shared_expert_intermediate_size", "shared_intermediate_size"},
             size({"n_shared_experts", "num_shared_experts"}, type_ == "llama4_text" ? 1 : 0) * e.size);
    if (type_ == "gemma4_text") e.shared_size = dense_size();
  }

  bool has_experts(index i) {
    if (out_.sparse.experts == 0) return false;
    if (const json& given = item(at("mlp_layer_types"), i); given.is_string()) return given != "dense";
    if (at("moe_layer_freq").is_array()) return item(at("moe_layer_freq"), i) != 0;
    if (at("moe_layers").is_array()) return lists(at("moe_layers"), i);
    // Without a depth, Llama 4 gets both kinds of layer if the file gives the size of each.
    const bool shows_both = fields_.contains("intermediate_size_mlp") && !fields_.contains("num_hidden_layers");
    const index interleave = size_or_default("interleave_moe_layer_step",
                                             type_ != "llama4_text" ? 0
                                             : shows_both           ? 2
                                                                    : 1,
                                             0);
    const auto divides = [](index step, index x) { return step == 0 || x % step == 0; };
    return i >= size_or_default("first_k_dense_replace", family().dense_layers, 0) &&
           !lists(at("mlp_only_layers"), i) && divides(size({"moe_layer_freq"}), i) &&
           divides(size({"decoder_sparse_step"}, interleave), i + 1);
  }

  const json& fields_;
  std::string type_;
  const model_family* known_ = nullptr;
  model out_{};
};

}  // namespace

model model_in(const bench::json& fields, const std::string& name) { return config_reader{fields, name}.read(); }

}  // namespace dnn
