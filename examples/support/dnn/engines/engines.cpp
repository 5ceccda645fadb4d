#include "engines.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bench/app/values.hpp>
#include <filesystem>
#include <map>

#include "libraries.hpp"
#include "plugins.hpp"
#include "support/dnn/builtin/engine.hpp"
#include "support/dnn/reference/reference.hpp"

namespace dnn {
namespace {

using bench::app::for_flag;

library_opener find_blaslt(const bench::device_info& device) {
  return device.backend == "hip" ? find_hipblaslt() : device.backend == "cuda" ? find_cublaslt() : nullptr;
}

/// bench-graph numbers the engines in this order, so it must not change.
std::vector<std::string> own_engines() { return {"builtin", "blaslt", "blas", "reference"}; }

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_own(const std::string& name) { return has(own_engines(), name) || name == "blaslt:tuned"; }

std::string listed(const std::vector<std::string>& names) { return fmt::format("{}", fmt::join(names, ", ")); }

std::string program_folder() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
}

struct catalogue {
  /// By engine.
  std::map<std::string, std::string> paths;
  /// By path, of those that have been probed.
  std::map<std::string, std::vector<std::string>> variants;
  std::vector<std::string> configured;
  std::string pytorch_variant;

  catalogue() {
    for (const plugin_file& file : plugins_in(program_folder()))
      if (!has(own_engines(), file.engine)) paths[file.engine] = file.path;
  }

  const std::vector<std::string>& probe(const std::string& path) {
    if (!variants.contains(path)) variants.emplace(path, probe_plugin(path));
    return variants.at(path);
  }

  void add(const plugin_file& file) {
    probe(file.path);
    if (file.engine.empty() || file.engine.find_first_of(":,") != std::string::npos || has(own_engines(), file.engine))
      throw bench::usage_error{
          fmt::format("{} cannot give an engine the name '{}': rename the file", file.path, file.engine)};
    if (!has(configured, file.engine))
      configured.push_back(file.engine);
    else if (!std::filesystem::equivalent(paths.at(file.engine), file.path))
      throw bench::usage_error{
          fmt::format("{} and {} are both the engine '{}': rename one", paths.at(file.engine), file.path, file.engine)};
    paths[file.engine] = file.path;
  }
};

/// A worker inherits it.
catalogue& plugins() {
  static catalogue all;
  return all;
}

std::string variant_of(const std::string& name) {
  const std::size_t colon = name.find(':');
  return colon == std::string::npos ? "" : name.substr(colon + 1);
}

std::string pytorch_variant_of(const engine_settings& s) {
  using bench::app::parse_choice;
  if (!s.sdpa_backend.empty())
    for_flag("pytorch-sdpa-backend", [&] {
      return parse_choice(s.sdpa_backend, {"default", "flash", "math", "efficient", "cudnn", "overrideable"});
    });
  if (s.rocm_fa_library.empty()) return s.sdpa_backend == "default" ? "" : s.sdpa_backend;
  if (s.sdpa_backend != "flash")
    throw bench::usage_error{"--pytorch-rocm-fa-library needs --pytorch-sdpa-backend flash"};
  for_flag("pytorch-rocm-fa-library", [&] { return parse_choice(s.rocm_fa_library, {"default", "aotriton", "ck"}); });
  return s.rocm_fa_library == "default" ? "flash" : "flash:" + s.rocm_fa_library;
}

[[noreturn]] void reject_unknown(const std::string& name) {
  const std::string ours = listed(engine_names());
  if (name.starts_with("blaslt:"))
    throw bench::usage_error{fmt::format("blaslt has no variant '{}': it has tuned", variant_of(name))};
  if (name == "pytorch" || name.starts_with("pytorch:"))
    throw bench::usage_error{fmt::format(
        "the pytorch engine is a plug-in, and {} has no bench-engine-pytorch.so: build it as docs/engines.md says, "
        "or give --plugin-path",
        program_folder())};
  if (bench::detail::contains(name, "_ENGINE") || bench::detail::contains(name, "_PLUGIN") || name == "hipdnn")
    throw bench::usage_error{fmt::format("cannot use {}: {}. The engines here are {}", name, hipdnn_needs, ours)};
  throw bench::usage_error{fmt::format("'{}' is not one of {}", name, ours)};
}

}  // namespace

void configure_engines(const engine_settings& settings) {
  catalogue& all = plugins() = {};
  all.pytorch_variant = pytorch_variant_of(settings);
  try {
    for (const std::string& path : settings.plugin_paths)
      for (const plugin_file& file : plugins_at(path)) all.add(file);
  } catch (const bench::usage_error& e) {
    throw bench::usage_error{
        fmt::format("--plugin-path: {}. The engines here are {}", e.what(), listed(engine_names()))};
  }
  if (!settings.sdpa_backend.empty() && !has(all.configured, "pytorch")) all.configured.emplace_back("pytorch");
}

std::string require_engine(const std::string& name) {
  if (is_own(name)) return name;
  const std::string path = plugin_path_of(name);
  if (path.empty()) reject_unknown(name);
  catalogue& all = plugins();
  std::string whole = name == "pytorch" && !all.pytorch_variant.empty() ? name + ":" + all.pytorch_variant : name;
  const std::vector<std::string>& variants = all.probe(path);
  if (bench::detail::contains(whole, ":") && !has(variants, variant_of(whole)))
    throw bench::usage_error{fmt::format("{} has no variant '{}': it has {}", path, variant_of(whole),
                                         variants.empty() ? "none" : listed(variants))};
  return whole;
}

std::vector<std::string> engine_names() {
  std::vector<std::string> names = own_engines();
  for (const auto& [name, path] : plugins().paths) names.push_back(name);
  return names;
}

std::vector<std::string> configured_engines() { return plugins().configured; }

std::string plugin_path_of(const std::string& name) {
  const auto found = plugins().paths.find(name.substr(0, name.find(':')));
  return found == plugins().paths.end() ? "" : found->second;
}

std::vector<std::string> plugin_paths() {
  std::vector<std::string> paths;
  for (const auto& [name, path] : plugins().paths) paths.push_back(path);
  return paths;
}

std::vector<std::string> default_engines(const bench::device_info& device, const operation& op) {
  const auto* product = std::get_if<matmul>(&op);
  if (device.backend == "cpu") {
    const bool is_plain = product != nullptr && product->a.type <= dtype::fp32;
    return {is_plain && find_blas() != nullptr ? "blas" : "reference"};
  }
  if (product != nullptr && find_blaslt(device) != nullptr) return {"blaslt", "builtin"};
  return {"builtin"};
}

std::unique_ptr<engine> open_engine(bench::context& ctx, const engine_choice& choice, bool report) {
  const bench::device_info& device = ctx.device().info();
  const bool on_cpu = device.backend == "cpu";
  if (const std::string path = plugin_path_of(choice.name); !path.empty()) {
    if (std::unique_ptr<engine> made = load_plugin(path).open(ctx, variant_of(choice.name))) return made;
    throw bench::error{path + " gave no engine"};
  }
  if (!is_own(choice.name)) reject_unknown(choice.name);
  if (choice.name == "reference") return open_reference(ctx.device());
  if (choice.name == "blas") {
    if (!on_cpu) throw bench::skip{"the blas engine runs on the CPU: a GPU has blaslt"};
    if (const opener open = find_blas()) return open();
    throw bench::skip{"no BLAS was found: install one, such as libopenblas-dev, and build again"};
  }
  if (on_cpu) throw bench::skip{"the " + choice.name + " engine needs a GPU: the CPU has blas and reference"};
  if (choice.name == "builtin") return builtin::open(ctx, choice.tiling, report);
  if (const library_opener open = find_blaslt(device)) return choice.name == "blaslt" ? open() : tuned(ctx, open());
  throw bench::skip{std::string{"this program was built without "} +
                    (device.backend == "hip" ? "hipBLASLt" : "cuBLASLt")};
}

}  // namespace dnn
