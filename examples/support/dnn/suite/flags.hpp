// What the suites that replace aiter's scripts have in common: its spellings, models, engines and reports.
#pragma once

#include <bench/app/suite.hpp>

#include "models.hpp"
#include "support/dnn/execution.hpp"

namespace dnn {

struct aiter_suite {
  /// The file that a bare -o writes.
  std::string csv_name;
  /// Words to replace, beyond the rule that -name is --name: {"-M", "--m"}.
  std::map<std::string, std::string> spellings = {};
  /// The problem of a case, as on this device. It throws a `usage_error` if the case makes no sense anywhere.
  std::function<problem(const bench::record& params, const bench::device_info&)> problem_of;
  /// The tiling that a case requests of `builtin`.
  std::function<builtin::tiling(const bench::record& params)> tiling_of = {};
  /// Whether -o NAME is a folder, unless NAME ends in .csv.
  bool saves_in_folder = false;
};

/// Adds --shape, --model, --model-configs, -tp, --metric, -o, --print_vgpr and --arch, and has every case validated
/// before a device is opened.
void behave_like_aiter(bench::app::suite& suite, aiter_suite own, const std::string& shape_help);

/// The models of --model, or all of --model-configs if that stands alone. Empty if neither was given.
std::vector<model> models_asked_for(const bench::app::plan& p);

bool asks_for_all_models(const bench::app::plan& p);

/// The numbers of tokens that a model's layers are run with, unless a flag gives them.
std::vector<index> model_tokens(const bench::app::plan& p);

/// The numbers of each --shape.
std::vector<extents> shapes_asked_for(const bench::app::plan& p);

/// -tp; 1 if it was not given.
index parallel_degree(const bench::app::plan& p);

/// The engines of --engine, or else the device's defaults for this problem and the plug-ins that other flags enable.
std::vector<std::string> engines_asked_for(const bench::app::plan& p, const std::function<problem()>& example);

/// "MxN", "MxNxK", or "" for none.
builtin::tiling parse_tile(const std::string& text);

/// Throws a `usage_error` that names the size unless it is at least 1.
void require_size(const char* name, index size);

/// The inverse of `bench::to_record`. A field that the record lacks keeps its default.
template <class Params>
Params params_from(const bench::record& r) {
  Params out{};
  bench::for_each_field(out, [&r]<class T>(const bench::field_info& field, T& member) {
    const bench::value* given = bench::find(r, field.name);
    if constexpr (std::is_same_v<T, std::string>)
      member = given != nullptr ? given->text() : member;
    else if (given != nullptr)
      member = bench::app::parse_values<T>(given->text()).at(0);
  });
  return out;
}

}  // namespace dnn
