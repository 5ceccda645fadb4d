#include "models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/app/values.hpp>
#include <bench/report/detail/json_field.hpp>
#include <filesystem>

#include "model_config.hpp"
#include "sizes_file.hpp"

namespace dnn {
namespace {

using bench::json;

std::string plain_name(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return bench::detail::lower_case(name);
}

/// A snapshot's folder is named by a hash, and lies in "models--OWNER--NAME/snapshots".
std::string name_of_config(const std::filesystem::path& path) {
  if (path.stem() != "config") return path.stem();
  const std::filesystem::path folder = std::filesystem::absolute(path).lexically_normal().parent_path();
  if (folder.parent_path().filename() != "snapshots") return folder.filename();
  const std::string repository = folder.parent_path().parent_path().filename();
  return repository.starts_with("models--") ? repository.substr(repository.rfind("--") + 2) : repository;
}

/// aiter's file has no head sizes or depths, and hidden / heads is wrong for several of its models. It also
/// counts the gate in the intermediate size of its tp4 and ep4 models.
void complete_from_known(model& m, const json& fields) {
  for (const model& known : known_models()) {
    if (plain_name(known.name) != plain_name(m.name) || known.hidden != m.hidden) continue;
    const index given = m.mlps.empty() ? m.sparse.size : m.mlps[0].size;
    const index own = known.mlps.empty() ? known.sparse.size : known.mlps[0].size;
    const attention_layer& a = known.attention[0];
    const bool has_its_heads =
        m.attention.empty() || (m.attention[0].heads == a.heads && m.attention[0].kv_heads == a.kv_heads);
    if (given != own && !(m.name.ends_with("p4") && given == 2 * own)) continue;
    if (!has_its_heads || fields.contains("head_dim") || m.has_depth) continue;
    const model read = std::exchange(m, known);
    m.name = read.name;
    if (read.vocabulary != 0) m.vocabulary = read.vocabulary;
    if (read.sparse.experts != 0) {
      m.sparse.experts = read.sparse.experts;
      m.sparse.top_k = read.sparse.top_k;
      if (m.sparse.size == 0) m.sparse.size = given;
    }
    m.notes = {"its head sizes and its layers are those of the built-in model of this name"};
  }
}

/// "KEY=VALUE,..." as an object. A value that is not JSON is text.
json keys_in(const std::string& text) {
  json out = json::object();
  for (const std::string& setting : text.empty() ? std::vector<std::string>{} : bench::app::split(text, ',')) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw bench::usage_error{fmt::format("--model-key takes KEY=VALUE, not '{}'", setting)};
    const json value = json::parse(setting.substr(equals + 1), nullptr, false);
    out[setting.substr(0, equals)] = value.is_discarded() ? json(setting.substr(equals + 1)) : value;
  }
  return out;
}

std::vector<model> models_in(const json& whole, const std::filesystem::path& path, const json& keys) {
  if (!whole.is_object()) throw bench::usage_error{fmt::format("it must be a JSON object, not {}", whole.type_name())};
  json own = whole.contains("text_config") && whole["text_config"].is_object() ? whole["text_config"] : whole;
  if (own.contains("hidden_size") || own.contains("model_type")) {
    for (const char* key : {"model_type", "tie_word_embeddings"})
      if (whole.contains(key) && !own.contains(key)) own[key] = whole[key];
    own.update(keys);
    model one = model_in(own, name_of_config(path));
    one.is_config = true;
    return {one};
  }
  std::vector<model> out;
  for (const auto& family : whole.items()) {
    if (!family.value().is_object()) continue;
    for (const auto& size : family.value().items()) {
      if (!size.value().is_object()) continue;
      json fields = size.value();
      fields.update(keys);
      out.push_back(model_in(fields, family.key() + "-" + size.key()));
      complete_from_known(out.back(), fields);
    }
  }
  if (out.empty())
    throw bench::usage_error{"it has no model: there is no hidden_size, at the top or under a family and a size"};
  return out;
}

/// Python writes Infinity, and a quantised model's config can list more layers than an object may have keys.
json parse_config(const std::string& text) {
  int skipped_below = INT32_MAX;
  return bench::detail::parse_json(bench::detail::with_nulls_for_nan(text),
                                   [&](int depth, json::parse_event_t e, json& parsed) {
                                     if (e == json::parse_event_t::key && depth <= skipped_below)
                                       skipped_below = parsed == "quantization_config" ? depth : INT32_MAX;
                                     return depth <= skipped_below;
                                   });
}

}  // namespace

/// The published models. A row that ends in tp4 or ep4 has one GPU's share of the experts, and no dense layers.
std::vector<model> known_models() {
  const attention_layer glm{92, 96, 8, 128, 128, 64};
  const attention_layer kimi{61, 64, 64, 192, 128, 128, true, 1536, 512};
  return {
      {"llama3-8B", 4096, 128256, {{32, 32, 8, 128, 128}}, {{32, 14336}}},
      {"llama3-70B", 8192, 128256, {{80, 64, 8, 128, 128}}, {{80, 28672}}},
      {"llama3-405B", 16384, 128256, {{126, 128, 8, 128, 128}}, {{126, 53248}}},
      {"mixtral-7B", 4096, 32000, {{32, 32, 8, 128, 128}}, {}, {32, 8, 2, 14336}},
      {"mixtral-22B", 6144, 32000, {{56, 48, 8, 128, 128}}, {}, {56, 8, 2, 16384}},
      {"deepseek-V3",
       7168,
       129280,
       {{61, 128, 128, 192, 128, 128, true, 1536, 512}},
       {{3, 18432}},
       {58, 256, 8, 2048, 2048}},
      {"glm47fp8-tp4", 5120, 151552, {glm}, {}, {92, 160, 8, 384, 384}},
      {"glm47fp8-ep4", 5120, 151552, {glm}, {}, {92, 40, 2, 1536, 1536}},
      {"kimik25-tp4", 7168, 163840, {kimi}, {}, {61, 384, 8, 512, 512}},
      {"kimik25-ep4", 7168, 163840, {kimi}, {}, {61, 96, 2, 2048, 2048}},
  };
}

std::vector<model> read_models(const std::string& path, const std::string& keys) {
  const std::string text = sizes_text(path);
  const json overrides = keys_in(keys);
  return bench::detail::reading(path, [&] { return models_in(parse_config(text), path, overrides); });
}

std::vector<model> choose_models(const std::vector<model>& among, const std::string& names) {
  std::vector<model> out;
  for (const std::string& name : bench::app::split(names, ',')) {
    const std::string wanted = plain_name(name);
    const std::size_t before = out.size();
    std::string known;
    for (const model& m : among) {
      const std::string own = plain_name(m.name);
      if (wanted == "all" || own == wanted || own.starts_with(wanted + "-")) out.push_back(m);
      bench::detail::append(known, ", ", m.name);
    }
    if (out.size() == before)
      throw bench::usage_error{fmt::format("there is no model '{}': the known ones are {}", name, known)};
  }
  return out;
}

}  // namespace dnn
