#include "flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/report/detail/terminal.hpp>

#include "reports.hpp"
#include "spellings.hpp"
#include "versus.hpp"

namespace dnn {
namespace {

using bench::app::field_settings;
using bench::app::for_flag;
using bench::app::plan;

void add_engine_flags(bench::app::suite& suite) {
  suite.add_own_flag(
      {"plugin-path", "Engines' plug-ins or their folders, with commas, besides those next to the program", "FILE"});
  suite.add_own_flag({"pytorch-sdpa-backend", "The only attention back end that the pytorch engine may use",
                      "default|flash|math|efficient|cudnn|overrideable"});
  suite.add_own_flag({"pytorch-rocm-fa-library", "The library behind flash on ROCm", "default|aotriton|ck"});
}

engine_settings engine_settings_of(const field_settings& given) {
  const auto text = [&given](const char* flag) { return given.contains(flag) ? given.at(flag) : ""; };
  return {given.contains("plugin-path") ? bench::app::split(text("plugin-path"), ',') : std::vector<std::string>{},
          text("pytorch-sdpa-backend"), text("pytorch-rocm-fa-library")};
}

}  // namespace

void behave_like_aiter(bench::app::suite& suite, aiter_suite own, const std::string& shape_help) {
  suite.defaults.cache = bench::cache::rotate;
  suite.defaults.init = bench::init::normal();
  suite.defaults.budget = bench::seconds{0.1};
  suite.summary += " A flag also works with one dash, and -o [" +
                   std::string{own.saves_in_folder ? "FOLDER|FILE.csv" : "FILE"} + "] is --csv, by default " +
                   own.csv_name + ".";
  if (!shape_help.empty()) suite.add_own_flag({"shape", "Sizes, with spaces between; it may be repeated", shape_help});
  suite.add_own_flag({"model", "A model, a family, a list with commas, or all", "NAME"});
  suite.add_own_flag({"model-configs", "Models from aiter's model_configs.json or a Hugging Face config.json", "FILE"});
  suite.add_own_flag({"model-key", "Keys that --model-configs lacks, or has wrong, with commas between", "KEY=VALUE"});
  suite.add_own_flag({"tp", "Take one GPU's share of a model that is split over so many", "N"});
  suite.add_own_flag(
      {"metric", "End with a table of this one figure, with a column for each engine", "time|throughput|bandwidth"});
  suite.add_own_flag(
      {"print_vgpr",
       "Print the registers, spills, shared memory and occupancy of builtin's kernels, and time nothing"});
  suite.add_own_flag(
      {"arch", "With --print_vgpr, compile for this architecture, which needs no GPU", "gfx942|sm_90|..."});
  add_engine_flags(suite);
  suite.conclude = versus_summary;
  suite.respell = [own](std::vector<std::string>& words) { respell(words, own); };
  suite.prepare = [own = std::move(own)](bench::app::suite& s, const field_settings& given,
                                         const std::string& device) -> std::optional<int> {
    if (given.contains("arch") && !given.contains("print_vgpr"))
      tell("--arch applies only to --print_vgpr: kernels that run are compiled for the device");
    if (given.contains("metric"))
      s.conclude = [table = for_flag("metric", [&] { return metric_table(given.at("metric")); })](const auto& results) {
        const std::string summary = versus_summary(results);
        return table(results) + (summary.empty() ? "" : "\n") + summary;
      };
    configure_engines(engine_settings_of(given));
    s.inputs = plugin_paths();
    const bench::device_info any = device_like("gfx942");
    for (const bench::candidate& c : s.cases({any, false, false, given})) {
      own.problem_of(c.params, any);
      if (own.tiling_of) own.tiling_of(c.params);
    }
    for (const model& m : models_asked_for({any, false, false, given}))
      std::fputs(bench::detail::terminal_text(m.description(), "\n").c_str(), stderr);
    if (!given.contains("print_vgpr")) return std::nullopt;
    print_resources(s, own, given, device);
    return 0;
  };
}

std::vector<model> models_asked_for(const plan& p) {
  if (p.has("model-key") && !p.has("model-configs")) throw bench::usage_error{"--model-key needs --model-configs"};
  if (!p.has("model") && !p.has("model-configs")) return {};
  if (p.has("shape")) throw bench::usage_error{"--shape and --model both give the sizes: use one of them"};
  const auto read = [&p] {
    return read_models(p.given.at("model-configs"), p.has("model-key") ? p.given.at("model-key") : "");
  };
  const std::vector<model> among = p.has("model-configs") ? for_flag("model-configs", read) : known_models();
  return p.has("model") ? for_flag("model", [&] { return choose_models(among, p.given.at("model")); }) : among;
}

bool asks_for_all_models(const plan& p) {
  return p.has("model") && bench::detail::lower_case(p.given.at("model")) == "all";
}

std::vector<index> model_tokens(const plan& p) {
  if (p.quick) return {16};
  return asks_for_all_models(p) ? std::vector<index>{4096} : bench::geometric(index{1}, index{16384});
}

std::vector<extents> shapes_asked_for(const plan& p) {
  std::vector<extents> out;
  if (!p.has("shape")) return out;
  for (const std::string& shape : bench::app::split(p.given.at("shape"), ';')) {
    out.emplace_back();
    for (const std::string& size : bench::app::split(shape, ','))
      out.back().push_back(for_flag("shape", [&] { return bench::app::parse_as<index>(size); }));
  }
  return out;
}

index parallel_degree(const plan& p) {
  if (!p.has("tp")) return 1;
  if (!p.has("model") && !p.has("model-configs"))
    throw bench::usage_error{"-tp divides a model's sizes, and needs --model"};
  const auto degree = for_flag("tp", [&] { return bench::app::parse_as<index>(p.given.at("tp")); });
  require_size("-tp", degree);
  return degree;
}

std::vector<std::string> engines_asked_for(const plan& p, const std::function<problem()>& example) {
  std::vector<std::string> asked = p.values<std::string>("engine");
  if (asked.empty()) {
    asked = default_engines(p.device, example().operations.front());
    for (const std::string& name : configured_engines()) asked.push_back(name);
  }
  if (p.has("pytorch-sdpa-backend") && std::find(asked.begin(), asked.end(), "pytorch") == asked.end())
    throw bench::usage_error{"--pytorch-sdpa-backend applies to the engine pytorch, which --engine does not name"};
  for (std::string& name : asked) name = for_flag("engine", [&] { return require_engine(name); });
  return asked;
}

builtin::tiling parse_tile(const std::string& text) {
  if (text.empty()) return {};
  std::vector<int> sizes;
  for (const std::string& size : bench::app::split(text, 'x'))
    sizes.push_back(for_flag("tile", [&] { return bench::app::parse_as<std::uint16_t>(size); }));
  if (sizes.size() < 2 || sizes.size() > 3 || std::count(sizes.begin(), sizes.end(), 0) != 0)
    throw bench::usage_error{fmt::format("--tile: '{}' is not MxN or MxNxK", text)};
  sizes.resize(3);
  return {sizes[0], sizes[1], sizes[2]};
}

void require_size(const char* name, index size) {
  if (size < 1) throw bench::usage_error{fmt::format("{} must be at least 1, not {}", name, size)};
}

}  // namespace dnn
