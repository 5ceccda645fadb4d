// Sizes from Hugging Face configs. The expected ones are those that the model's class in transformers builds.
#include "support/catch.hpp"
#include "support/dnn/suite/models.hpp"
#include "support/files.hpp"

namespace {

dnn::model model_of(const std::string& keys, const std::string& path = "Some/config.json") {
  const test::temporary_folder folder;
  bench::detail::make_parents(folder / path);
  test::write_file(folder / path, "{" + keys + "}");
  return dnn::read_models(folder / path).at(0);
}

}  // namespace

TEST_CASE("each family's keys and defaults give its sizes") {
  const auto [keys, expected] = GENERATE(table<const char*, const char*>({
      {R"("model_type": "falcon", "num_kv_heads": 2, "new_decoder_architecture": true)",
       "8 heads and 2 KV heads of 128, with 128 rotated and values of 128\n  MLP of 4096, with no gate"},
      {R"("model_type": "falcon", "num_kv_heads": 8)", "8 heads and 1 KV heads"},
      {R"("model_type": "gemma3_text", "num_key_value_heads": 4)", "note: head_dim is not given, and is taken as 256"},
      {R"("model_type": "mistral", "num_key_value_heads": null)", "8 heads and 8 KV heads of 128"},
      {R"("model_type": "phi", "intermediate_size": 64)",
       "with 64 rotated and values of 128\n  MLP of 64, with no gate"},
      {R"("model_type": "phi3", "rope_parameters": {"partial_rotary_factor": 0.75})", "with 96 rotated"},
      {R"("model_type": "deepseek_v3", "head_dim": 64)", "8 KV heads of 192, with 64 rotated and values of 128"},
      {R"("model_type": "kimi_linear", "num_experts": 9, "num_experts_per_token": 3, "top_k": 50,
          "moe_intermediate_size": 32, "routed_expert_hidden_size": 512)",
       "with 0 rotated and values of 128, keys and values of rank 512\n  3 of 9 experts of 32 on 512"},
      {R"("model_type": "qwen3_moe", "num_experts": 9, "intermediate_size": 96, "moe_intermediate_size": 32)",
       "values of 128\n  0 of 9 experts of 32 on 1024"},
      {R"("model_type": "qwen3_moe", "num_experts": 9, "intermediate_size": 96, "moe_intermediate_size": 32,
          "mlp_only_layers": [0])",
       "MLP of 96, gated\n  0 of 9 experts of 32"},
      {R"("model_type": "llama4_text", "num_local_experts": 9, "intermediate_size": 32, "intermediate_size_mlp": 96,
          "interleave_moe_layer_step": 2)",
       "MLP of 96, gated\n  0 of 9 experts of 32"},
      {R"("model_type": "llama4_text", "num_local_experts": 9, "intermediate_size": 32, "intermediate_size_mlp": 96,
          "interleave_moe_layer_step": 1)",
       "values of 128\n  0 of 9 experts of 32"},
      {R"("model_type": "llama4_text", "num_local_experts": 9, "intermediate_size": 32, "intermediate_size_mlp": 96)",
       "MLP of 96, gated\n  0 of 9 experts of 32"},
      {R"("model_type": "gemma4_text", "num_experts": 9, "top_k_experts": 2, "moe_intermediate_size": 32)", "2 of 9"},
      {R"("model_type": "nemotron_h", "intermediate_size": 64, "limit": [0.0, Infinity])", "MLP of 64, with no gate"},
      {R"("model_type": "new", "intermediate_size": 64, "hidden_act": "relu2")",
       "with no gate\n  note: the model_type 'new' is not known"},
  }));
  CHECK_THAT(model_of(std::string{R"("hidden_size": 1024, "num_attention_heads": 8, )"} + keys).description(),
             test::says(expected));
}

// The counts are those of the classes' parameters in transformers, which also has the norms' few.
TEST_CASE("a model's matrices add up to its parameter count") {
  const auto [keys, billions] = GENERATE(table<const char*, double>({
      {R"("model_type": "qwen3_moe", "hidden_size": 2048, "num_hidden_layers": 48, "num_attention_heads": 32,
          "head_dim": 128, "num_experts": 128, "moe_intermediate_size": 768, "vocab_size": 151936)",
       30.53},
      {R"("model_type": "deepseek_v3", "hidden_size": 7168, "num_hidden_layers": 61, "num_attention_heads": 128,
          "intermediate_size": 18432, "n_routed_experts": 256, "n_shared_experts": 1, "moe_intermediate_size": 2048,
          "vocab_size": 129280)",
       671.0},
      {R"("model_type": "gemma3_text", "hidden_size": 3840, "num_hidden_layers": 48, "num_attention_heads": 16,
          "num_key_value_heads": 8, "intermediate_size": 15360)",
       11.77},
      {R"("model_type": "llama4_text", "hidden_size": 5120, "num_hidden_layers": 48, "num_attention_heads": 40,
          "intermediate_size": 8192, "intermediate_size_mlp": 16384, "num_local_experts": 128,
          "interleave_moe_layer_step": 2, "vocab_size": 202048)",
       400.7},
      {R"("model_type": "qwen3_5_text", "hidden_size": 5120, "num_hidden_layers": 64, "num_attention_heads": 24,
          "intermediate_size": 17408, "linear_num_key_heads": 16, "linear_key_head_dim": 128,
          "linear_num_value_heads": 48, "linear_value_head_dim": 128, "vocab_size": 248320)",
       26.90},
  }));
  CHECK(model_of(keys).weights() / 1e9 == test::near(billions, 5e-4));
}

TEST_CASE("a config is read from Hugging Face's cache, however many layers its quantisation lists") {
  std::string layers;
  for (int i = 0; i < 5000; ++i) layers += "\"layer" + std::to_string(i) + R"(": {"bits": 4}, )";
  const dnn::model m = model_of(R"("quantization_config": {"layers": {)" + layers + R"("last": 1}}, "hidden_size": 8)",
                                "models--owner--Some-1B/snapshots/0123abcd/config.json");
  CHECK((m.name == "Some-1B" && m.hidden == 8));
}

TEST_CASE("aiter's file counts the gate in its tp4 models, and bench does not") {
  CHECK(model_of(R"("glm47fp8": {"tp4": {"hidden_size": 5120, "intermediate_size": 768}})").sparse.size == 384);
}
