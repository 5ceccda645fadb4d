// The attention of aiter's bench_mha, as a problem.
#pragma once

#include <bench/core/reflect.hpp>

#include "support/dnn/builtin/tiling.hpp"
#include "support/dnn/problem.hpp"

namespace attention_suite {

using dnn::index;

enum class pass { fwd, bwd };
enum class element { bf16, fp16, fp32, fp8 };
enum class corner { bottom_right, top_left };

struct params {
  pass mode = pass::fwd;
  element dtype = element::bf16;
  /// The model that the heads come from.
  std::string label = {};
  index b = 1;
  index hq = 32;
  index hk = 0;
  index sq = 1024;
  index sk = 0;
  index d = 128;
  index dv = 0;
  bool causal = false;
  corner align = corner::bottom_right;
  index left = -1;
  index right = -1;
  bool bias = false;
  bool sink = false;
  bool varlen = false;
  index page = 0;
  std::string layout = "bshd";
  index padding = 0;
  std::string tile = {};
  unsigned splits = 0;
  bool portable = false;
  std::string engine = "builtin";

  static auto fields() {
    using bench::field;
    return bench::field_list(
        field(&params::mode, "mode", "fwd (default) or bwd"),
        field(&params::dtype, "dtype", "bf16 (default), fp16, fp32, or fp8 with a result in bf16"),
        field(&params::label, "label", "any text; --model sets it").omit_default(), field(&params::b, "b", "sequences"),
        field(&params::hq, "hq", "query heads").set_by_points(),
        field(&params::hk, "hk", "heads of keys and values (default: hq)").set_by_points(),
        field(&params::sq, "sq", "queries of a sequence").set_by_points(),
        field(&params::sk, "sk", "its keys (default: sq)").set_by_points(),
        field(&params::d, "d", "the size of a query and a key").set_by_points(),
        field(&params::dv, "dv", "the size of a value (default: d)").set_by_points(),
        field(&params::causal, "causal", "a query sees no later key (default: as in aiter)").set_by_points(),
        field(&params::align, "align", "where masks meet the diagonal: bottom_right (default) or top_left")
            .omit_default(),
        field(&params::left, "window_size_left", "the earlier keys that a query sees (default: -1, all)")
            .omit_default(),
        field(&params::right, "window_size_right", "the later keys that it sees (default: -1, all)").omit_default(),
        field(&params::bias, "bias", "add a bias for each head, query and key").omit_default(),
        field(&params::sink, "sink", "give each head a logit without a value").omit_default(),
        field(&params::varlen, "varlen", "sequences are up to 20 shorter than sq and sk, at random").omit_default(),
        field(&params::page, "page", "keys and values lie in shuffled pages of this many tokens").omit_default(),
        field(&params::layout, "layout", "the order of the axes in memory: bshd (default), bhsd, sbhd or any other")
            .omit_default(),
        field(&params::padding, "padding", "unused elements after each run of the last axis").omit_default(),
        field(&params::tile, "tile", "builtin: a block's rows by the keys that it takes at a time, MxN").omit_default(),
        field(&params::splits, "splits", "builtin, forward: the slices of the keys").omit_default(),
        field(&params::portable, "portable", "builtin: use the portable kernel on every GPU").omit_default(),
        field(&params::engine, "engine",
              "builtin, reference, pytorch, pytorch:BACKEND or a plug-in; several are compared with the first")
            .set_by_points()
            .compared());
  }

  /// With the sizes that follow from others filled in.
  [[nodiscard]] params completed() const {
    params p = *this;
    p.hk = hk != 0 ? hk : hq;
    p.sk = sk != 0 ? sk : sq;
    p.dv = dv != 0 ? dv : d;
    return p;
  }
};

/// aiter's: prefill, attention across two sequences, and decoding.
inline std::vector<params> default_workloads() {
  return {{.b = 32, .sq = 256, .causal = true}, {.b = 8, .sq = 1024, .causal = true},
          {.b = 1, .sq = 8192, .causal = true}, {.b = 8, .sq = 1024, .sk = 4096},
          {.b = 64, .sq = 1, .sk = 1024},       {.b = 64, .sq = 1, .sk = 4096},
          {.b = 64, .sq = 1, .sk = 8192}};
}

/// Both throw a `usage_error` for parameters that make no sense. The device gives the kind of FP8.
dnn::problem problem_of(const params& given, const bench::device_info& device = {});
dnn::builtin::tiling tiling_of(const params& p);

}  // namespace attention_suite
