// The subcommands `export` and `import`.
#pragma once

#include <bench/report/csv.hpp>
#include <bench/report/markdown.hpp>

#include "output.hpp"

namespace results {

/// Some results, and the files to write them to.
struct selection {
  std::vector<std::string> sources;
  filter_flags filters;
  std::string json, csv, markdown;

  void add_to(CLI::App& cli) {
    cli.add_option("results", sources, "Files or folders")->required();
    cli.add_option("--json", json, "Write JSON; - is the standard output")->type_name("FILE");
    cli.add_option("--csv", csv, "Write CSV")->type_name("FILE");
    cli.add_option("--markdown", markdown, "Write Markdown")->type_name("FILE");
    filters.add_to(cli);
    cli.footer(sources_help);
  }

  [[nodiscard]] bool names_output() const { return !json.empty() || !csv.empty() || !markdown.empty(); }
};

inline int export_results(const selection& given) {
  for (const std::string& path : {given.json, given.csv, given.markdown}) require_output(path, given.sources);
  const store::filter wanted = given.filters.filter();
  std::vector<bench::run_results> runs;
  for_each_source(given.sources, [&](source& s) {
    for (bench::run_results& each : s.database.select(s.narrowed(wanted))) runs.push_back(std::move(each));
  });
  if (runs.empty()) remark("no results match");
  if (!given.json.empty() || !given.names_output())
    write(given.json.empty() ? "-" : given.json, bench::json_text(runs));
  if (!given.csv.empty()) write(given.csv, bench::csv_text(runs));
  if (!given.markdown.empty()) write(given.markdown, bench::markdown_text(runs));
  return 0;
}

inline action add_export(CLI::App& cli) {
  const auto given = std::make_shared<selection>();
  given->add_to(cli);
  return [given] { return export_results(*given); };
}

/// Reads every file before it opens the database, and adds them in one transaction.
inline int import_results(const std::vector<std::string>& sources, const std::string& path, const std::string& device) {
  std::vector<bench::run_results> runs;
  std::size_t count = 0;
  for (const location& where : locate(sources)) {
    if (!where.runs) {
      for (bench::run_results& each : store::read_runs(where.path)) runs.push_back(std::move(each));
      continue;
    }
    for_each_source({where.path + "@" + *where.runs}, [&runs](source& s) {
      for (const bench::run_info& run : s.runs) runs.push_back({run, s.database.results_of(run.id)});
    });
  }
  for (bench::run_results& each : runs) {
    count += each.results.size();
    for (bench::result& r : each.results)
      if (r.device.name.empty()) r.device.name = device;
  }
  const std::size_t added = store::database{path}.merge(runs);
  write("-",
        bench::detail::text("%s: added %zu results; %zu were there already\n", path.c_str(), added, count - added));
  return 0;
}

inline action add_import(CLI::App& cli) {
  struct flags {
    std::vector<std::string> sources;
    std::string database, device;
  };
  const auto f = std::make_shared<flags>();
  cli.add_option("results", f->sources, "Files or folders")->required();
  cli.add_option("--db", f->database, "The database to add to; it is created if need be")
      ->required()
      ->type_name("FILE");
  cli.add_option("--device", f->device, "The device's name, for files that give none")->type_name("NAME");
  cli.footer(
      "Reads bench's JSON and databases, nvbench's JSON, BabelStream's CSV, the databases of rocmGPUBenches,\n"
      "and dnn-benchmarking's SuiteResult of either generation.\n"
      "Results that are there already are passed over. If any file is bad, nothing is added.");
  return [f] { return import_results(f->sources, f->database, f->device); };
}

}  // namespace results
