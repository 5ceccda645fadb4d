// The cases that the flags ask for.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <bench/app/values.hpp>
#include <set>

#include "models.hpp"
#include "problems.hpp"
#include "step.hpp"
#include "support/dnn/suite/flags.hpp"

namespace layers_suite {

using bench::app::plan;

/// The flags that an operation takes.
struct usage {
  op which;
  /// The fields that --shape sets.
  std::vector<index params::*> shape;
  const char* shape_text;
  /// The fields that apply, besides those of every operation.
  std::set<std::string> flags;
};

inline std::vector<usage> usages() {
  const std::vector rows{&params::m, &params::n};
  const std::vector product{&params::m, &params::n, &params::k};
  return {{op::rmsnorm, rows, "M N", {"m", "n", "bwd", "add_residual"}},
          {op::layernorm, rows, "M N", {"m", "n", "bwd", "add_residual"}},
          {op::rope,
           {&params::b, &params::s, &params::kv_heads, &params::d},
           "B S H D",
           {"b", "s", "kv_heads", "group", "d", "bwd", "layout", "rotate_style", "cached", "pos", "offs", "two_inputs",
            "reuse_freqs_front_part", "nope", "nope_first", "rotated"}},
          {op::softmax, rows, "M N", {"m", "n"}},
          {op::topk, rows, "M N", {"m", "n", "topk"}},
          {op::routing, product, "M N K", {"m", "n", "k", "topk", "score"}},
          {op::experts, product, "M N K", {"m", "n", "k", "experts", "topk", "scatter"}}};
}

/// The first of the given fields that is not among `flags`, as a flag.
inline std::string inapplicable_flag(const plan& p, std::set<std::string> flags) {
  flags.insert({"op", "dtype", "layer", "engine"});
  for (const bench::entry& field : bench::to_record(params{}))
    if (p.has(field.name) && !flags.contains(field.name)) return "--" + field.name;
  return {};
}

/// Why an operation cannot go with the flags. Empty if it can.
inline std::string conflict_with(const usage& u, const plan& p) {
  const std::string name = bench::to_value(u.which).text();
  if (const std::string flag = inapplicable_flag(p, u.flags); !flag.empty()) return flag + " does not apply to " + name;
  for (const dnn::extents& sizes : dnn::shapes_asked_for(p))
    if (sizes.size() != u.shape.size())
      return fmt::format("the --shape of {} is {}, not {} numbers", name, u.shape_text, sizes.size());
  return {};
}

inline std::vector<usage> operations_asked_for(const plan& p) {
  const std::vector<usage> all = usages();
  std::vector<usage> out;
  std::vector<std::string> names;
  std::vector<std::string> conflicts;
  for (const usage& u : all) {
    names.push_back(bench::to_value(u.which).text());
    conflicts.push_back(conflict_with(u, p));
    if (!p.has("op") && conflicts.back().empty()) out.push_back(u);
  }
  for (const std::string& name : p.values<std::string>("op")) {
    out.push_back(all[bench::app::for_flag("op", [&] { return bench::app::parse_choice(name, names); })]);
    if (const std::string why = conflict_with(out.back(), p); !why.empty()) throw bench::usage_error{why};
  }
  if (out.empty())
    throw bench::usage_error{fmt::format("no operation takes all of these flags: {}", fmt::join(conflicts, "; "))};
  return out;
}

inline std::vector<params> default_cases(op which, bool quick) {
  const auto for_rows = [which](const std::vector<index>& rows, params p) {
    std::vector<params> out;
    p.op = which;
    for (const index m : rows) out.emplace_back(p).m = m;
    return out;
  };
  const std::vector<index> tokens = quick ? std::vector<index>{37} : std::vector<index>{1, 64, 1024, 16384};
  switch (which) {
    case op::rope:
      return {{.op = which, .b = 1, .s = quick ? 37 : 4096, .kv_heads = quick ? 3 : 128, .group = 1, .d = 64}};
    case op::topk: return for_rows({quick ? 5 : 1024}, {.dtype = number::fp32, .n = quick ? 5000 : 128256, .topk = 16});
    case op::routing: return for_rows(tokens, {.n = 128, .k = quick ? 136 : 5120, .topk = 1});
    case op::experts:
      return for_rows(
          tokens, {.n = quick ? 72 : 3072, .k = quick ? 136 : 4096, .experts = quick ? 8 : 128, .topk = quick ? 2 : 8});
    default: return for_rows(tokens, {.n = quick ? 1000 : 8192});
  }
}

inline std::vector<params> model_cases(op which, const std::vector<dnn::model>& models, const plan& p) {
  const bool needs_experts = which == op::routing || which == op::experts;
  // A dense model is an error only where it was named, and the experts were asked for.
  const bool asks_for_experts = p.has("op") || std::ranges::all_of(operations_asked_for(p), [](const usage& u) {
                                  return u.which >= op::routing;
                                });
  std::vector<params> out;
  for (const dnn::model& model : models) {
    if (needs_experts && model.sparse.experts == 0 && (dnn::asks_for_all_models(p) || !asks_for_experts)) continue;
    for (const index m : dnn::model_tokens(p))
      for (const params& one : model_share{model, dnn::parallel_degree(p)}.cases_of(which, m)) out.push_back(one);
  }
  return out;
}

inline std::vector<params> breakdown_cases(const std::vector<dnn::model>& models, const plan& p) {
  if (models.empty()) throw bench::usage_error{"--breakdown takes a model's step apart, and needs --model"};
  for (const char* flag : {"op", "layer", "metric", "benchmark_prefill", "benchmark_decode"})
    if (p.has(flag)) throw bench::usage_error{fmt::format("--{} cannot go with --breakdown", flag)};
  if (const std::string flag = inapplicable_flag(p, {"b", "s", "weights", "page"}); !flag.empty())
    throw bench::usage_error{fmt::format("{} cannot go with --breakdown, whose sizes are -S and -B", flag)};
  for (const char* flag : {"weights", "page"})
    if (p.values<std::string>(flag).size() > 1)
      throw bench::usage_error{fmt::format("--breakdown takes one value of --{}", flag)};
  const auto sizes = [&p](const char* flag, const char* name, index otherwise) {
    const std::vector<index> given = p.has(flag) ? p.values<index>(flag) : std::vector{otherwise};
    for (const index size : given) dnn::require_size(name, size);
    return given;
  };
  const weight_format weights = p.has("weights") ? p.values<weight_format>("weights").at(0) : weight_format::same;
  const index page = p.has("page") ? p.values<index>("page").at(0) : 0;
  std::vector<params> out;
  for (const dnn::model& model : models) {
    const model_share share{model, dnn::parallel_degree(p)};
    const auto add = [&](const step_sizes& s) { std::ranges::copy(step{share, s}.kernels(), std::back_inserter(out)); };
    for (const index context : sizes("s", "-S", p.quick ? 24 : 4096)) {
      add({"prefill", 1, context, context, weights, 0});
      for (const index batch : sizes("b", "-B", p.quick ? 3 : 64)) add({"decode", batch, 1, context, weights, page});
    }
  }
  return out;
}

/// aiter's two sets of shapes for routing.
inline std::vector<params> routing_presets(const plan& p) {
  std::vector<params> out;
  for (const index m : {1024, 2048, 4096, 8192, 64, 128, 256})
    for (const index n : {128, 16})
      if (p.has(m >= 1024 ? "benchmark_prefill" : "benchmark_decode"))
        out.push_back({.op = op::routing, .m = m, .n = n, .k = 5120, .topk = 1});
  return out;
}

inline std::vector<params> sized_cases(const plan& p) {
  const std::vector<dnn::model> models = dnn::models_asked_for(p);
  dnn::parallel_degree(p);
  for (const char* flag : {"n", "k", "kv_heads", "group", "d", "scatter"})
    if (!models.empty() && p.has(flag))
      throw bench::usage_error{fmt::format("--model gives the sizes, so --{} cannot go with it", flag)};
  if (p.has("breakdown")) return breakdown_cases(models, p);
  for (const char* flag : {"weights", "page"})
    if (p.has(flag)) throw bench::usage_error{fmt::format("--{} needs --breakdown", flag)};
  std::vector<params> out = routing_presets(p);
  if (!out.empty() && models.empty() && !p.has("shape")) return out;
  for (const usage& u : operations_asked_for(p)) {
    std::vector<params> own = models.empty() ? default_cases(u.which, p.quick) : model_cases(u.which, models, p);
    if (p.has("shape")) {
      const params base = std::exchange(own, {}).front();
      for (const dnn::extents& sizes : dnn::shapes_asked_for(p)) {
        params& one = own.emplace_back(base);
        for (std::size_t i = 0; i < sizes.size(); ++i) one.*u.shape[i] = sizes[i];
        if (u.which == op::topk) one.topk = 1;
      }
    }
    out.insert(out.end(), own.begin(), own.end());
  }
  return out;
}

inline bench::sweep<params> points(const plan& p) {
  std::vector<params> out;
  std::map<op, std::vector<std::string>> engines;
  for (const params& point : sized_cases(p)) {
    const auto example = [&] { return problem_of(point, p.device); };
    if (!engines.contains(point.op)) engines[point.op] = dnn::engines_asked_for(p, example);
    for (const std::string& engine : engines[point.op]) out.emplace_back(point).engine = engine;
  }
  bench::sweep<params> all(std::move(out));
  // A breakdown has worked its own sizes out from these two flags.
  if (p.has("breakdown")) return all;
  if (p.has("b")) all = all.over(&params::b, p.values<index>("b"));
  if (p.has("s")) all = all.over(&params::s, p.values<index>("s"));
  return all;
}

}  // namespace layers_suite
