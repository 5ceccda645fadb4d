// Saving each result as it finishes.
#pragma once

#include <bench/app/files.hpp>
#include <bench/app/json_lines.hpp>
#include <bench/app/settings.hpp>
#include <bench/report/csv.hpp>
#include <bench/report/html.hpp>
#include <bench/report/markdown.hpp>
#include <bench/store/database.hpp>
#include <chrono>

namespace bench::app {

/// Whether the results, and so not the table, go to standard output.
inline bool takes_stdout(const settings& given) {
  return given.json == "-" || given.csv == "-" || given.markdown == "-" || given.report == "-";
}

/// Finds a bad path before any file is changed.
inline void check_output_paths(const settings& given) {
  std::map<std::filesystem::path, const char*> seen;
  for (const auto& [flag, path] : {std::pair{"json", given.json},
                                   {"csv", given.csv},
                                   {"markdown", given.markdown},
                                   {"db", given.db},
                                   {"report", given.report}}) {
    if (path.empty()) continue;
    std::error_code problem;
    const std::filesystem::path whole = std::filesystem::weakly_canonical(std::filesystem::absolute(path), problem);
    const auto [other, is_new] = seen.emplace(problem ? std::filesystem::path{path} : whole, flag);
    if (!is_new) detail::reject("--%s and --%s both name %s", other->second, flag, path.c_str());
    if (std::filesystem::is_directory(path, problem)) detail::reject("--%s: %s is a folder", flag, path.c_str());
    const bool exists = std::filesystem::exists(path, problem);
    if ((is_plain_file(path) && ::access(whole.parent_path().c_str(), W_OK) != 0) ||
        (exists && ::access(path.c_str(), W_OK) != 0))
      detail::reject("--%s: cannot write %s: %s", flag, path.c_str(), std::generic_category().message(errno).c_str());
  }
  if (!given.db.empty() && !is_plain_file(given.db))
    detail::reject("--db needs an ordinary file, not %s", given.db.c_str());
}

class outputs : detail::pinned {
 public:
  /// `so_far` is a new run with no results, or the one being resumed.
  outputs(const settings& given, store::database* db, run_results so_far, const std::vector<candidate>& cases)
      : given_{given}, db_{db}, all_{std::move(so_far)}, csv_rows_{parameter_names(cases)} {
    all_.run.complete = false;
    if (db_ != nullptr) db_->merge({all_});
    if (is_plain_file(given.json)) {
      const std::string body = json_body(all_);
      complete_at_ = body.find("false", body.find("\"complete\""));
      json_.emplace(given.json, body, json_ending);
    }
    if (is_plain_file(given.csv)) csv_.emplace(given.csv, csv_body(), "");
    save_markdown();
  }

  [[nodiscard]] bool takes_stdout() const { return app::takes_stdout(given_); }

  void add(const result& r) {
    all_.results.push_back(r);
    if (db_ != nullptr) db_->add(all_.run.id, r);
    if (json_) json_->add(json_line(r, all_.results.size() - 1));
    if (csv_) csv_->add(csv_rows_.row(all_.run, r));
    if (clock::now() >= markdown_due_) save_markdown();
  }

  void finish(bool complete, const std::string& summary) {
    all_.run.complete = complete;
    all_.run.summary = summary;
    if (complete && db_ != nullptr) db_->finish_run(all_.run.id, summary);
    if (complete && json_) json_->overwrite(complete_at_, "true ");
    if (json_ && !summary.empty()) json_.emplace(given_.json, json_body(all_), json_ending);
    // Only now are the names of the figures known.
    std::vector<std::string> figures;
    for (const result& r : all_.results) detail::add_new_names(figures, r.figures);
    csv_rows_.name_metrics(figures);
    if (csv_ && !figures.empty()) csv_.emplace(given_.csv, csv_body(), "");
    if (!json_ && !given_.json.empty()) write_in_place(given_.json, json_body(all_) + json_ending);
    if (!csv_ && !given_.csv.empty()) write_in_place(given_.csv, csv_body());
    if (!given_.markdown.empty()) save_file(given_.markdown, markdown_text(all_.results, all_.run));
    if (!given_.report.empty()) save_file(given_.report, html_text(all_.results, all_.run));
    if (is_plain_file(given_.report)) std::fprintf(stderr, "Report: %s\n", given_.report.c_str());
  }

 private:
  using clock = std::chrono::steady_clock;

  static std::vector<std::string> parameter_names(const std::vector<candidate>& cases) {
    std::vector<std::string> names;
    for (const candidate& c : cases) detail::add_new_names(names, c.params);
    return names;
  }

  [[nodiscard]] std::string csv_body() const {
    std::string text = csv_rows_.header();
    for (const result& r : all_.results) text += csv_rows_.row(all_.run, r);
    return text;
  }

  /// A table cannot be added to, so it is written anew, as often as keeps that to a fiftieth of the time.
  void save_markdown() {
    if (!is_plain_file(given_.markdown)) return;
    const clock::time_point start = clock::now();
    save_file(given_.markdown, markdown_text(all_.results, all_.run));
    markdown_due_ = clock::now() + 50 * (clock::now() - start);
  }

  const settings& given_;
  store::database* db_;
  run_results all_;
  csv_writer csv_rows_;
  std::optional<growing_file> json_;
  std::optional<growing_file> csv_;
  std::size_t complete_at_ = 0;
  clock::time_point markdown_due_;
};

}  // namespace bench::app
