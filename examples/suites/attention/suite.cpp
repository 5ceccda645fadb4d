#include <fmt/format.h>

#include <algorithm>

#include "kernel.hpp"
#include "support/dnn/suite/flags.hpp"

namespace attention_suite {
namespace {

using bench::app::plan;

bool has_heads(const plan& p) { return p.has("hq") || p.has("hk") || p.has("d") || p.has("dv"); }

/// The points with each mask of -causal, if it was given.
std::vector<params> with_given_masks(const std::vector<params>& all, const plan& p) {
  std::vector<params> out;
  for (const params& point : all)
    for (const bool causal : p.has("causal") ? p.values<bool>("causal") : std::vector{point.causal}) {
      out.emplace_back(point).causal = causal;
    }
  return out;
}

/// As in aiter, one length of a model is causal, and explicit sizes run with both masks.
std::vector<params> sized_workloads(const plan& p) {
  const bool sees_ahead = std::ranges::any_of(p.values<index>("window_size_right"), [](index x) { return x > 0; });
  if (p.has("causal") || sees_ahead || !p.has("sq")) return with_given_masks({params{}}, p);
  std::vector<params> out(has_heads(p) ? 2 : 1);
  out.back().causal = true;
  return out;
}

std::vector<params> workloads(const plan& p) {
  if (p.quick)
    return with_given_masks({{.b = 2, .hq = 4, .hk = 2, .sq = 150, .d = 64, .causal = true},
                             {.b = 2, .hq = 4, .hk = 1, .sq = 1, .sk = 700}},
                            p);
  if (p.has("sq") || p.has("sk")) return sized_workloads(p);
  const std::vector<params> all = default_workloads();
  if (!p.has("causal") || has_heads(p)) return with_given_masks(all, p);
  // With a model's heads, -causal chooses among the workloads. aiter counts decoding as causal.
  std::vector<params> out;
  for (const params& point : all)
    for (const params& masked : with_given_masks({point}, p))
      if (masked.causal == (point.causal || point.sq == 1)) out.push_back(masked);
  return out;
}

/// The workloads with each size of heads that the model has.
std::vector<params> workloads_of(const dnn::model& m, const plan& p) {
  std::vector<params> out;
  for (const dnn::attention_layer& a : m.need_attention()) {
    for (params point : workloads(p)) {
      point.label = m.name;
      std::tie(point.hq, point.hk) = m.heads_of(a, dnn::parallel_degree(p));
      point.d = a.head_dim;
      point.dv = a.value_dim;
      out.push_back(point);
    }
  }
  return out;
}

bench::sweep<params> points(const plan& p) {
  std::vector<dnn::model> models = dnn::models_asked_for(p);
  dnn::parallel_degree(p);
  if (!models.empty() && has_heads(p))
    throw bench::usage_error{"--model gives the heads, so -hq, -hk, -d and -dv cannot go with it"};
  if (models.empty() && !has_heads(p) && !p.quick) models = dnn::choose_models(dnn::known_models(), "llama3-8B");
  std::vector<params> shapes = models.empty() ? workloads(p) : std::vector<params>{};
  for (const dnn::model& m : models)
    for (const params& point : workloads_of(m, p)) shapes.push_back(point);

  // hk, sk and dv default to hq, sq and d, so all six flags are applied here, before `completed`.
  bench::sweep<params> all(std::move(shapes));
  for (const auto& [flag, size] : {std::pair{"hq", &params::hq},
                                   {"hk", &params::hk},
                                   {"sq", &params::sq},
                                   {"sk", &params::sk},
                                   {"d", &params::d},
                                   {"dv", &params::dv}}) {
    for (const index given : p.values<index>(flag)) dnn::require_size(flag, given);
    if (p.has(flag)) all = all.over(size, p.values<index>(flag));
  }
  std::vector<params> out;
  const std::vector<std::string> engines = dnn::engines_asked_for(p, [] { return problem_of({}); });
  for (const params& point : all)
    for (const std::string& engine : engines) out.emplace_back(point.completed()).engine = engine;
  return bench::sweep<params>(std::move(out));
}

/// -fn is aiter's later name for the pass, with the kind of sequence in it, which -equal_seqlens overrides.
void respell_passes(std::vector<std::string>& words) {
  const std::map<std::string, std::vector<std::string>> passes{{"fwd", {"--mode=fwd"}},
                                                               {"bwd", {"--mode=bwd"}},
                                                               {"fwd_varlen", {"--mode=fwd", "--varlen=true"}},
                                                               {"bwd_varlen", {"--mode=bwd", "--varlen=true"}},
                                                               {"fwd_kvcache", {"--mode=fwd", "--sq=1"}}};
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i + 1] == "True" || words[i + 1] == "False") words[i + 1][0] = words[i + 1][0] == 'T' ? 't' : 'f';
    if (words[i] != "--fn") continue;
    const auto known = passes.find(words[i + 1]);
    if (known == passes.end())
      throw bench::usage_error{
          fmt::format("-fn: '{}' is not one of fwd, bwd, fwd_varlen, bwd_varlen, fwd_kvcache", words[i + 1])};
    const auto at = words.begin() + static_cast<std::ptrdiff_t>(i);
    words.insert(words.erase(at, at + 2), known->second.begin(), known->second.end());
  }
  if (std::erase(words, "--equal_seqlens") != 0) std::erase(words, "--varlen=true");
}

}  // namespace
}  // namespace attention_suite

void bench_suite(bench::app::suite& suite) {
  using namespace attention_suite;
  suite.summary = "Attention, forward and backward, from prefill to decoding. Without sizes it runs llama3-8B's heads.";
  suite.add<attention, params>(points);
  dnn::behave_like_aiter(
      suite,
      {"bench-attention.csv",
       {{"-fp8", "--dtype=fp8"}, {"-bench_torch", "--engine=pytorch,builtin"}},
       [](const bench::record& r, const bench::device_info& d) { return problem_of(dnn::params_from<params>(r), d); },
       [](const bench::record& r) { return tiling_of(dnn::params_from<params>(r)); },
       true},
      "");
  suite.respell = [common = suite.respell](std::vector<std::string>& words) {
    common(words);
    respell_passes(words);
  };
}
