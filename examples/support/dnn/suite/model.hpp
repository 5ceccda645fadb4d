// A language model as its kinds of layer, and the weight matrices that follow from them.
#pragma once

#include <bench/dnn/tensor.hpp>

namespace dnn {

// In each kind of layer, `count` is how many the model has. A size that a file did not give is 0.

struct attention_layer {
  index count;
  index heads;
  index kv_heads;
  /// Of queries and keys, and of values.
  index head_dim;
  index value_dim;
  /// The part of a head that RoPE leaves alone, and whether that part comes first.
  index unrotated = 0;
  bool rotates_last = false;
  /// In latent attention, the size of what the queries, and the keys and values, are expanded from.
  index query_rank = 0;
  index kv_rank = 0;
  /// If not 0, each group of heads is first projected to this size.
  index out_rank = 0;
  index out_groups = 1;
  /// The most keys that a query sees; 0 for all.
  index window = 0;
  /// Whether a gate for the output is projected with the queries.
  bool has_gate = false;
  bool keys_are_values = false;
  bool has_rope = true;

  bool operator==(const attention_layer&) const = default;
};

/// Mamba or linear attention, of which only the projections are known here.
struct recurrent_layer {
  index count = 0;
  const char* name = "";
  /// What the first projection gives, and what the second takes.
  index inputs = 0;
  index outputs = 0;
};

struct mlp_layer {
  index count;
  /// The intermediate size.
  index size;

  bool operator==(const mlp_layer&) const = default;
};

struct expert_layer {
  index count = 0;
  index experts = 0;
  index top_k = 0;
  /// The intermediate size of an expert, and of the MLP that every token also passes.
  index size = 0;
  index shared_size = 0;
  /// If not 0, the experts work on a projection of this size.
  index latent = 0;
};

/// The values of bench-gemm's --layer.
enum class model_part { qkv, out, fc1, fc2, lm_head };

/// A weight matrix of n rows and k columns.
struct projection {
  model_part part;
  std::string name;
  index n;
  index k;
  /// How many one layer has.
  index copies = 1;
};

/// A member that takes a `degree` gives one GPU's share of a model that is split over so many. Those that need a size
/// throw a `usage_error` if the model lacks it.
struct model {
  /// "family-size"
  std::string name;
  index hidden;
  index vocabulary;
  std::vector<attention_layer> attention;
  std::vector<mlp_layer> mlps;
  expert_layer sparse = {};
  recurrent_layer recurrent = {};
  /// Whether an up-projection is two matrices.
  bool gated = true;
  /// Whether the embedding is the LM head's matrix.
  bool tied = false;
  /// Whether it is a Hugging Face config, which describes the whole model. aiter runs one MLP of each of its models.
  bool is_config = false;
  /// Otherwise it has one layer of each kind.
  bool has_depth = true;
  /// What had to be assumed in reading a file.
  std::vector<std::string> notes = {};

  [[nodiscard]] index expert_input() const { return sparse.latent != 0 ? sparse.latent : hidden; }

  /// `size`, unless it is 0. `key` is its name in a config.
  [[nodiscard]] index need(index size, const char* key) const;
  [[nodiscard]] const std::vector<attention_layer>& need_attention() const;
  /// The heads of queries and of keys. A KV head that several GPUs need is replicated.
  [[nodiscard]] std::pair<index, index> heads_of(const attention_layer& a, index degree) const;

  [[nodiscard]] std::vector<projection> projections_of(const attention_layer& a, index degree) const;
  [[nodiscard]] std::vector<projection> projections_of(const recurrent_layer& r, index degree) const;
  /// fc1 and fc2, with `prefix` before their names.
  [[nodiscard]] std::vector<projection> mlp_of(const std::string& prefix, index size, index input, index degree) const;
  /// Those of an expert, of the shared expert, and to and from the latent size.
  [[nodiscard]] std::vector<projection> projections_of(const expert_layer& e, index degree) const;
  [[nodiscard]] std::vector<projection> latent_projections() const;
  [[nodiscard]] projection lm_head(index degree) const;

  /// The elements of all its matrices, or 0 if a size is missing.
  [[nodiscard]] double weights() const;
  /// Its sizes and its notes, as lines.
  [[nodiscard]] std::string description() const;
};

}  // namespace dnn
