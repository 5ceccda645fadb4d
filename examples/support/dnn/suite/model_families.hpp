// What each family's class in transformers takes for the keys that a config leaves out.
#pragma once

#include <bench/dnn/tensor.hpp>

namespace dnn {

struct model_family {
  /// Its values of `model_type`, with spaces between.
  const char* types;
  /// 0: as many as the query heads.
  index kv_heads = 0;
  /// 0: the hidden size over the heads.
  index head_dim = 0;
  /// The share of a head that RoPE rotates.
  double rotary = 1;
  bool gated = true;
  bool tied = false;
  bool gates_attention = false;
  /// In latent attention: the part of a key that is not rotated, and the size of a value. 64 more are rotated.
  index unrotated = 0;
  index value_dim = 0;
  index query_rank = 0;
  /// The layers before those with experts.
  index dense_layers = 0;
  /// Without `layer_types`, every so manyth layer has full attention, and the others are of the kind `between`.
  /// 0: no layer is full.
  index full_every = 1;
  const char* between = "sliding_attention";
  index window = 0;
  index vocabulary = 0;
};

inline constexpr model_family model_families[] = {
    {"llama nemotron-nas"},
    {.types = "phi3", .full_every = 0},
    {.types = "llama4_text",
     .kv_heads = 8,
     .head_dim = 128,
     .full_every = 4,
     .between = "chunked_attention",
     .window = 8192},
    {"minimax_m2", 8, 128},
    {.types = "mistral", .kv_heads = 8, .full_every = 0, .window = 4096},
    {.types = "mixtral phimoe", .kv_heads = 8, .full_every = 0},
    {"qwen2", 32},
    {"qwen3 qwen3_vl_text", 32, 128},
    {"qwen2_moe qwen3_vl_moe_text", 16},
    {"qwen3_moe", 4},
    {.types = "qwen3_5_text",
     .kv_heads = 4,
     .head_dim = 256,
     .rotary = 0.25,
     .gates_attention = true,
     .full_every = 4,
     .between = "linear_attention"},
    {.types = "qwen3_next qwen3_5_moe_text",
     .kv_heads = 2,
     .head_dim = 256,
     .rotary = 0.25,
     .gates_attention = true,
     .full_every = 4,
     .between = "linear_attention"},
    {.types = "deepseek_v2", .unrotated = 128, .value_dim = 128, .query_rank = 1536},
    {.types = "deepseek_v3 deepseek_v32 kimi_k2",
     .unrotated = 128,
     .value_dim = 128,
     .query_rank = 1536,
     .dense_layers = 3},
    {.types = "kimi_linear", .rotary = 0, .unrotated = 128, .value_dim = 128},
    {.types = "glm4_moe_lite", .unrotated = 192, .value_dim = 256, .query_rank = 768, .dense_layers = 1},
    {.types = "glm_moe_dsa", .unrotated = 192, .value_dim = 256, .query_rank = 2048, .dense_layers = 3},
    {"deepseek_v4", 1, 512, 0.125},
    {"glm glm4", 2, 128, 0.5},
    {.types = "glm4_moe", .kv_heads = 8, .rotary = 0.5, .dense_layers = 1},
    {.types = "gemma", .kv_heads = 16, .head_dim = 256, .tied = true, .vocabulary = 256000},
    {.types = "gemma2",
     .kv_heads = 4,
     .head_dim = 256,
     .tied = true,
     .full_every = 2,
     .window = 4096,
     .vocabulary = 256000},
    {.types = "gemma3_text",
     .kv_heads = 4,
     .head_dim = 256,
     .tied = true,
     .full_every = 6,
     .window = 4096,
     .vocabulary = 262208},
    {.types = "gemma4_text",
     .kv_heads = 4,
     .head_dim = 256,
     .tied = true,
     .full_every = 6,
     .window = 512,
     .vocabulary = 262144},
    {"phi nemotron", 0, 0, 0.5, false},
    {.types = "falcon", .gated = false, .tied = true},
    {.types = "gpt_oss", .kv_heads = 8, .head_dim = 64, .full_every = 2, .window = 128},
    {"nemotron_h", 8, 128, 0, false},
};

}  // namespace dnn
