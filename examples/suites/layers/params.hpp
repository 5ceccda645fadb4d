// One case of bench-layers.
#pragma once

#include <bench/core/reflect.hpp>
#include <bench/dnn/layers.hpp>

namespace layers_suite {

using dnn::index;

/// Those from `linear` on appear only in a breakdown.
enum class op {
  rmsnorm,
  layernorm,
  rope,
  softmax,
  topk,
  routing,
  experts,
  linear,
  attention,
  gate,
  residual,
  combine,
  activation,
  copy
};

enum class number { bf16, fp16, fp32 };
enum class weight_format { same, fp8 };
enum class token_order { thd, sbhd };

/// A size that an operation does not have is 0.
struct params {
  layers_suite::op op = op::rmsnorm;
  /// The model and the layer that the sizes come from.
  std::string layer = {};
  number dtype = number::bf16;
  index m = 0;
  index n = 0;
  index k = 0;
  index experts = 0;
  index topk = 0;
  index b = 0;
  index s = 0;
  index keys = 0;
  index kv_heads = 0;
  index group = 0;
  index d = 0;
  index dv = 0;
  bool bwd = false;
  bool add_residual = false;
  token_order layout = token_order::thd;
  dnn::rope_style rotate_style = dnn::rope_style::gptj;
  bool cached = true;
  bool pos = true;
  bool offs = false;
  bool two_inputs = true;
  bool reuse_freqs_front_part = true;
  bool nope = false;
  bool nope_first = false;
  index rotated = 0;
  dnn::moe_routing::scoring score = dnn::moe_routing::scoring::sigmoid;
  bool scatter = false;
  weight_format weights = weight_format::same;
  index page = 0;
  index window = 0;
  /// In a breakdown: how often a step runs the kernel, and that step's new tokens and context.
  index count = 1;
  index tokens = 0;
  index context = 0;
  std::string engine = "builtin";

  static auto fields() {
    using bench::field;
    return bench::field_list(
        field(
            &params::op, "op",
            "rmsnorm, layernorm, rope, softmax, topk, routing or experts (default: all that the other flags apply to)")
            .set_by_points(),
        field(&params::layer, "layer", "a label; --model sets it").omit_default(),
        field(&params::dtype, "dtype", "bf16 (default), fp16 or fp32 (topk's default)"),
        field(&params::m, "m", "the rows, which are tokens; also -M").omit_default(),
        field(&params::n, "n", "the length of a row; routing: the experts; also -N").omit_default(),
        field(&params::k, "k", "routing and experts: the length of each sum; also -K").omit_default(),
        field(&params::experts, "experts", "experts: how many there are").omit_default(),
        field(&params::topk, "topk", "topk, routing and experts: how many are chosen for each row").omit_default(),
        field(&params::b, "b", "rope: the batch; --breakdown: the sequences in decoding (default: 64); also -B")
            .omit_default()
            .set_by_points(),
        field(&params::s, "s",
              "rope: the tokens of a sequence; --breakdown: those of the context (default: 4096); also -S and -T")
            .omit_default()
            .set_by_points(),
        field(&params::keys, "keys", "--breakdown sets it: the keys that a query attends to").omit_default(),
        field(&params::kv_heads, "kv_heads", "rope: the heads of K; also -H").omit_default(),
        field(&params::group, "group", "rope: the heads of Q for each of those; also -Q").omit_default(),
        field(&params::d, "d", "rope: the size of a head; also -D").omit_default(),
        field(&params::dv, "dv", "--breakdown sets it: the size of a head of V").omit_default(),
        field(&params::bwd, "bwd", "rmsnorm, layernorm and rope: the backward pass").omit_default(),
        field(&params::add_residual, "add_residual", "rmsnorm and layernorm: first add a residual, and keep the sum")
            .omit_default(),
        field(&params::layout, "layout", "rope: thd (default) or sbhd; also -l").omit_default(),
        field(&params::rotate_style, "rotate_style", "rope: gptj (default) or neox").omit_default(),
        field(&params::cached, "cached", "rope: read cosines and sines (default), and not angles").omit_default(),
        field(&params::pos, "pos", "rope: read each token's position (default)").omit_default(),
        field(&params::offs, "offs", "rope: add an offset to each position").omit_default(),
        field(&params::two_inputs, "two_inputs", "rope: rotate both Q and K (default)").omit_default(),
        field(&params::reuse_freqs_front_part, "reuse_freqs_front_part",
              "rope: the tables have an entry for each pair (default), and not for each element")
            .omit_default(),
        field(&params::nope, "nope", "rope: rotate only half of each head").omit_default(),
        field(&params::nope_first, "nope_first", "rope: with --nope or --rotated, the end of the head").omit_default(),
        field(&params::rotated, "rotated", "rope: rotate only so many elements of each head").omit_default(),
        field(&params::score, "score", "routing: sigmoid (default), or softmax over the chosen").omit_default(),
        field(&params::scatter, "scatter",
              "experts: the down-projection, which scatters its rows where the other gathers")
            .omit_default(),
        field(&params::weights, "weights", "--breakdown: same (default), or fp8 for the products but the LM head")
            .omit_default()
            .set_by_points(),
        field(&params::page, "page", "--breakdown: decoding reads the cache from shuffled pages of this many tokens")
            .omit_default()
            .set_by_points(),
        field(&params::window, "window", "--breakdown sets it: the most keys that a query sees").omit_default(),
        field(&params::count, "count", "--breakdown sets it: how often a step runs the kernel").omit_default(),
        field(&params::tokens, "tokens", "--breakdown sets it: the new tokens of the step").omit_default(),
        field(&params::context, "context", "--breakdown sets it: the tokens of a sequence").omit_default(),
        field(&params::engine, "engine",
              "builtin, reference or a plug-in's, such as pytorch; several are compared with the first")
            .set_by_points()
            .compared());
  }
};

}  // namespace layers_suite
