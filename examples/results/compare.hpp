// The subcommand `compare`, and the flags and reports that `ab` shares with it.
#pragma once

#include <bench/store/gate_text.hpp>

#include "graphs.hpp"
#include "output.hpp"

namespace results {

using bench::app::parse_percent;

struct gate_flags {
  store::gate_options options;
  std::string markdown = {};
  std::string json = {};
  bool all = false;

  static void add(CLI::App& cli, const std::string& name, const char* kind, const std::string& help,
                  const std::function<void(const std::string&)>& use) {
    const auto read = [name, use](const std::string& text) { bench::app::for_flag(name, [&] { use(text); }); };
    cli.add_option_function<std::string>("--" + name, read, help)->type_name(kind);
  }

  void add_to(CLI::App& cli) {
    using bench::detail::text;
    add(cli, "threshold", "PERCENT", text("The least change that counts (default: %g%%)", 100 * options.threshold),
        [this](const std::string& t) { options.threshold = parse_percent(t); });
    add(cli, "floor", "TIME", text("The least change in time that counts (default: %gns)", 1e9 * options.floor.count()),
        [this](const std::string& t) { options.floor = bench::app::parse_time(t); });
    add(cli, "false-alarm", "PERCENT",
        text("How often noise alone may fail the gate (default: %g%%)", 100 * options.false_alarm),
        [this](const std::string& t) { options.false_alarm = parse_percent(t); });
    cli.add_flag("--strict", options.strict, "Fail on a case beyond the threshold even if it is inconclusive");
    cli.add_flag("--all", all, "Show every case, not the worst 50");
    cli.add_option("--markdown", markdown, "Also write a Markdown summary; - prints it instead")->type_name("FILE");
    cli.add_option("--json", json, "Also write every verdict as JSON; - prints it instead")->type_name("FILE");
  }

  void check(const std::vector<std::string>& inputs) const {
    store::validate(options);
    if (!json.empty() && json == markdown) reject("--json and --markdown both name %s", json.c_str());
    for (const std::string& path : {markdown, json}) require_output(path, inputs);
  }

  /// Returns the exit code.
  [[nodiscard]] int publish(const store::gate_report& report) const {
    const std::size_t rows = all ? report.findings.size() : 50;
    if (markdown != "-" && json != "-") write("-", store::gate_text(report, rows));
    if (!markdown.empty()) write(markdown, store::gate_markdown(report, rows));
    if (!json.empty()) write(json, store::gate_json(report));
    return report.passed ? 0 : 1;
  }
};

/// Clears `only_graphs` if a run is of anything else.
inline store::side read_side(const std::vector<std::string>& sources, store::filter wanted, bool& only_graphs) {
  store::side runs;
  std::multimap<std::string, std::size_t> ids;
  for_each_source(sources, [&](source& s) {
    for (const bench::run_info& run : s.runs) {
      only_graphs = only_graphs && graphs::is_graph_run(run);
      wanted.runs = {run.id};
      std::vector<store::summary> cases = s.database.summaries(wanted);
      // A copy of a run would pass for a second one without any noise.
      const auto [first, last] = ids.equal_range(run.id);
      if (std::any_of(first, last, [&](const auto& earlier) { return runs[earlier.second] == cases; })) {
        remark("run " + run.id + " is given twice, and counts once");
        continue;
      }
      if (!run.complete && !cases.empty()) remark(s.database.sql().path() + ": run " + run.id + " is incomplete");
      ids.emplace(run.id, runs.size());
      runs.push_back(std::move(cases));
    }
  });
  return runs;
}

inline action add_compare(CLI::App& cli) {
  struct flags {
    std::vector<std::string> pair, baseline, candidate;
    std::string by;
    gate_flags gate;
    filter_flags filters;
  };
  const auto f = std::make_shared<flags>();
  cli.add_option("results", f->pair, "Each is one or more runs, such as a.json,b.json")
      ->type_name("BASELINE CANDIDATE");
  cli.add_option("--baseline", f->baseline, "The baseline, as any number of arguments")->type_name("RESULTS");
  cli.add_option("--candidate", f->candidate, "The candidate, likewise")->type_name("RESULTS");
  f->gate.add_to(cli);
  gate_flags::add(cli, "noise", "PERCENT",
                  "The standard deviation between runs, for cases with one run a side (default: 2%)",
                  [f](const std::string& t) { f->gate.options.noise = parse_percent(t); });
  cli.add_flag("--allow-different-devices", f->gate.options.allow_different_devices, "Compare across models of GPU");
  cli.add_option("--by", f->by,
                 "For graphs: each engine, or each graph's best (default: best if no engine is on both sides)")
      ->check(CLI::IsMember({"engine", "best"}));
  f->filters.add_to(cli);
  cli.footer(std::string{sources_help} +
             "\nExits with 1 for a slower, missing or failed case or if no case can be compared, and 2 for bad input.");
  return [f] {
    if (f->pair.size() == 2 && f->baseline.empty() && f->candidate.empty()) {
      f->baseline = {f->pair[0]};
      f->candidate = {f->pair[1]};
    } else if (!f->pair.empty() || f->baseline.empty() || f->candidate.empty()) {
      reject("compare takes BASELINE CANDIDATE, or --baseline RESULTS... --candidate RESULTS... (see --help)");
    }
    f->gate.check(f->baseline);
    f->gate.check(f->candidate);
    bool only_graphs = true;
    store::side baseline = read_side(f->baseline, f->filters.filter(), only_graphs);
    store::side candidate = read_side(f->candidate, f->filters.filter(), only_graphs);
    if (!only_graphs && !f->by.empty()) reject("--by is for the results of bench-graph and dnn-benchmarking");
    if (only_graphs && (f->by.empty() ? !graphs::share_an_engine(baseline, candidate) : f->by == "best")) {
      remark("each graph is compared by its fastest engine");
      for (store::side* runs : {&baseline, &candidate}) graphs::keep_the_best(*runs);
    }
    return f->gate.publish(store::compare_runs(baseline, candidate, f->gate.options));
  };
}

}  // namespace results
