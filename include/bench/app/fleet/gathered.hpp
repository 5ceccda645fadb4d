// The runs of a whole fleet, put together from what its members sent, and saved in one place.
#pragma once

#include <bench/app/outputs.hpp>
#include <bench/store/fleet.hpp>

namespace bench::app::fleet {

class gathered {
 public:
  /// A member's line, after its rank and its number: "3 0 result {...}".
  void take(const std::string& line) {
    const std::size_t verb = line.find(' ', line.find(' ') + 1) + 1;
    const std::size_t rest = line.find(' ', verb) + 1;
    run_results& each = by_member_[{std::stoi(line), std::stoi(line.substr(line.find(' '), 16))}];
    if (line.compare(verb, 4, "run ") == 0)
      each.run = run_from_json(json::parse(line.substr(rest)));
    else if (line.compare(verb, 7, "result ") == 0)
      each.results.push_back(result_from_json(json::parse(line.substr(rest))));
    else if (!each.run.complete && find(each.run.details, "problem") == nullptr)
      set(each.run.details, "problem", "its process " + line.substr(rest));
  }

  std::vector<run_results> runs() && {
    std::vector<run_results> out;
    out.reserve(by_member_.size());
    for (auto& each : by_member_) out.push_back(std::move(each.second));
    return out;
  }

 private:
  std::map<std::pair<int, int>, run_results> by_member_;
};

/// Beyond a few devices, plots and tables of every case would bury the fleet, so the page has only that.
inline std::string fleet_page(const std::vector<run_results>& runs, const fleet_verdict& verdict) {
  if (verdict.gpus.size() > page::most_devices) return html_text(std::vector<run_results>{}, {.fleet = verdict});
  return html_text(runs, {.fleet = verdict});
}

inline void save_all(const settings& given, const std::vector<run_results>& runs, const fleet_verdict& verdict) {
  if (!given.json.empty()) save_file(given.json, json_lines(runs));
  if (!given.db.empty()) store::database{given.db}.merge(runs);
  if (!given.csv.empty()) save_file(given.csv, csv_text(runs));
  if (!given.markdown.empty()) save_file(given.markdown, markdown_text(runs));
  if (!given.report.empty()) save_file(given.report, fleet_page(runs, verdict));
}

}  // namespace bench::app::fleet
