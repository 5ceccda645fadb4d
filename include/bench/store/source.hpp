// Results from any file that bench can read, told apart by its contents.
#pragma once

#include <bench/store/database.hpp>
#include <bench/store/import/babelstream.hpp>
#include <bench/store/import/nvbench.hpp>
#include <bench/store/import/rocm_gpu_benches.hpp>
#include <bench/store/import/suite_result.hpp>

namespace bench::store {

namespace importing {

inline std::vector<run_results> read_text(const std::string& text, const std::string& path) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) detail::reject("it is empty");
  if (text[first] == '{' || text[first] == '[') {
    detail::result_document document{text};
    if (is_nvbench(document.rest())) return {read_nvbench(document.rest(), path)};
    if (is_suite_result(document.rest())) return {read_suite_result(document.rest())};
    return document.take();
  }
  if (babelstream_reader::recognises(text)) return babelstream_reader{}.read(text);
  detail::reject(
      "line 1: it is not bench's JSON or database, nvbench's JSON, BabelStream's CSV or a rocmGPUBenches database");
}

/// Empty for a database of ours.
inline std::optional<std::vector<run_results>> read_unless_ours(const std::string& path) {
  if (is_sqlite_file(path)) {
    sqlite::connection c{path, sqlite::access::read};
    if (c.integer("PRAGMA application_id") == application_id || !is_rocm_gpu_benches(c)) return std::nullopt;
    return read_rocm_gpu_benches(c);
  }
  std::vector<run_results> runs =
      detail::parse_file(path, SIZE_MAX, [&](const std::string& text) { return read_text(text, path); });
  for (run_results& each : runs)
    if (each.run.id.empty()) each.run.id = id_from(each.results);
  return runs;
}

}  // namespace importing

/// The runs in bench's JSON or database, nvbench's JSON, BabelStream's CSV or a database of rocmGPUBenches. The same
/// contents always give the same ids. A `usage_error` names the file and the place.
inline std::vector<run_results> read_runs(const std::string& path) {
  if (std::optional<std::vector<run_results>> runs = importing::read_unless_ours(path)) return std::move(*runs);
  return database::read_only(path).select();
}

/// Any of those files, to query. It is not changed.
inline database open_results(const std::string& path) {
  const std::optional<std::vector<run_results>> runs = importing::read_unless_ours(path);
  if (!runs) return database::read_only(path);
  database copy = database::in_memory(path);
  copy.merge(*runs);
  return copy;
}

}  // namespace bench::store
