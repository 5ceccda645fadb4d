#include "shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/app/values.hpp>

#include "support/dnn/suite/flags.hpp"
#include "support/dnn/suite/shapes_file.hpp"

namespace gemm_suite {
namespace {

using bench::app::plan;

/// In the order of `model_part`.
std::vector<std::string> layer_names() { return {"qkv", "out", "fc1", "fc2", "lm_head", "all"}; }

params shape(index b, index m, index n, index k, std::string layer = {}) {
  return {.layer = std::move(layer), .b = b, .m = m, .n = n, .k = k};
}

using dnn::model_part;
using dnn::projection;

/// aiter's pair: the first MLP of a model, be it dense or an expert.
std::vector<projection> first_mlp_of(const dnn::model& m, index degree) {
  return m.mlps.empty() ? m.mlp_of("", m.sparse.size, m.expert_input(), degree)
                        : m.mlp_of("", m.mlps[0].size, m.hidden, degree);
}

/// Each distinct shape of one part of a model.
std::vector<projection> projections_in(const dnn::model& m, model_part part, index degree, bool whole) {
  std::vector<projection> out;
  const auto add = [&](const std::vector<projection>& more) {
    for (const projection& p : more)
      if (p.part == part && std::ranges::none_of(out, [&p](const projection& q) { return q.n == p.n && q.k == p.k; }))
        out.push_back(p);
  };
  if (part == model_part::lm_head) {
    add({m.lm_head(degree)});
  } else if (part == model_part::qkv || part == model_part::out) {
    for (const dnn::attention_layer& a : m.need_attention()) add(m.projections_of(a, degree));
    add(m.projections_of(m.recurrent, degree));
  } else if (whole) {
    for (const dnn::mlp_layer& mlp : m.mlps) add(m.mlp_of("", mlp.size, m.hidden, degree));
    add(m.projections_of(m.sparse, degree));
  } else {
    add(first_mlp_of(m, degree));
  }
  return out;
}

std::vector<model_part> parts_asked_for(const plan& p) {
  using enum model_part;
  if (!chooses_projections(p))
    return p.has("fc1") == p.has("fc2") ? std::vector{fc1, fc2} : std::vector{p.has("fc1") ? fc1 : fc2};
  if (p.has("fc1") || p.has("fc2"))
    throw bench::usage_error{"-fc1 and -fc2 cannot go with --layer: add them to its list"};
  std::vector<model_part> chosen;
  for (const std::string& name : p.values<std::string>("layer")) {
    const std::size_t place =
        bench::app::for_flag("layer", [&] { return bench::app::parse_choice(name, layer_names()); });
    for (const model_part part : {qkv, out, fc1, fc2, lm_head})
      if (name == "all" || static_cast<std::size_t>(part) == place) chosen.push_back(part);
  }
  return chosen;
}

std::vector<params> layers_of(const std::vector<dnn::model>& models, const plan& p) {
  const index degree = dnn::parallel_degree(p);
  std::vector<params> out;
  for (dnn::model model : models) {
    model.gated = model.gated && !p.has("no-glu");
    for (const model_part part : parts_asked_for(p))
      for (const projection& w : projections_in(model, part, degree, model.is_config || chooses_projections(p)))
        for (const index m : dnn::model_tokens(p)) out.push_back(shape(0, m, w.n, w.k, model.name + " " + w.name));
  }
  return out;
}

}  // namespace

bool chooses_projections(const plan& p) {
  const auto is_known = [names = layer_names()](const std::string& name) {
    return std::ranges::count(names, name) != 0;
  };
  return (p.has("model") || p.has("model-configs")) && std::ranges::any_of(p.values<std::string>("layer"), is_known);
}

std::vector<params> shapes_of(const plan& p) {
  const std::vector<dnn::model> models = dnn::models_asked_for(p);
  for (const char* flag : {"fc1", "fc2", "no-glu"})
    if (p.has(flag) && models.empty())
      throw bench::usage_error{fmt::format("-{} chooses among a model's layers, and needs --model", flag)};
  if (p.has("shapes") && !models.empty())
    throw bench::usage_error{"--shapes and --model both give the sizes: use one of them"};
  if (!models.empty() && (p.has("n") || p.has("k")))
    throw bench::usage_error{"--model gives N and K, so -n and -k cannot go with it"};
  if (!models.empty()) return layers_of(models, p);
  dnn::parallel_degree(p);

  std::vector<params> out;
  if (p.has("shapes"))
    for (const dnn::extents& s : bench::app::for_flag("shapes", [&] { return dnn::read_shapes(p.given.at("shapes")); }))
      out.push_back(shape(s[0], s[1], s[2], s[3]));
  for (const dnn::extents& sizes : dnn::shapes_asked_for(p)) {
    if (sizes.size() != 3 && sizes.size() != 4)
      throw bench::usage_error{fmt::format("--shape takes M N K or B M N K, not {} numbers", sizes.size())};
    if (sizes.size() == 4) dnn::require_size("B", sizes[0]);
    const auto last = sizes.end();
    out.push_back(shape(sizes.size() == 4 ? sizes[0] : 0, last[-3], last[-2], last[-1]));
  }
  if (!out.empty()) return out;
  if (p.quick) return {shape(0, 7, 200, 288), shape(0, 260, 328, 544)};
  for (const index m : {1, 32, 64, 128, 192, 256, 320, 512, 1024, 2048, 4096, 8192, 16384})
    out.push_back(shape(0, m, 1280, 8192));
  if (p.has("m") || p.has("n") || p.has("k")) return out;
  for (const index k : {4096, 4160}) out.push_back(shape(0, 4096, 4096, k));
  return out;
}

}  // namespace gemm_suite
