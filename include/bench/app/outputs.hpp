// Saving each result as it finishes.
#pragma once

#include <bench/app/growing_file.hpp>
#include <bench/app/settings.hpp>
#include <bench/report/csv.hpp>
#include <bench/report/html.hpp>
#include <bench/report/markdown.hpp>
#include <bench/store/database.hpp>
#include <chrono>
#include <fstream>

namespace bench::app {

/// Whether a path is, or will be, an ordinary file. Anything else, such as a pipe, is written once, at the end.
inline bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return !path.empty() && path != "-" && !path.starts_with("/dev/") &&
         (!std::filesystem::exists(path, ignored) || std::filesystem::is_regular_file(path, ignored));
}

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

/// The JSON file has a result on each line, so that a line which a crash has torn spoils only itself.
class outputs : detail::pinned {
 public:
  static constexpr const char* json_ending = "\n]}\n";

  /// `so_far` is a new run with no results, or the one being resumed.
  outputs(const settings& given, store::database* db, run_results so_far, const std::vector<candidate>& cases)
      : given_{given}, db_{db}, all_{std::move(so_far)}, csv_rows_{parameter_names(cases)} {
    all_.run.complete = false;
    if (db_ != nullptr) db_->merge({all_});
    if (is_plain_file(given.json)) {
      const std::string body = json_body();
      complete_at_ = body.find("false", body.find("\"complete\""));
      json_.emplace(given.json, body, json_ending);
    }
    if (is_plain_file(given.csv)) csv_.emplace(given.csv, csv_body(), "");
    save_markdown();
  }

  [[nodiscard]] bool takes_stdout() const { return app::takes_stdout(given_); }

  static void write_whole(const std::string& path, const std::string& text) {
    const bool written = path == "-" ? std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0
                                     : static_cast<bool>(std::ofstream{path} << text << std::flush);
    if (!written) cannot_write(path);
  }

  void add(const result& r) {
    all_.results.push_back(r);
    if (db_ != nullptr) db_->add(all_.run.id, r);
    if (json_) json_->add(json_line(all_.results.size() - 1));
    if (csv_) csv_->add(csv_rows_.row(all_.run, r));
    if (clock::now() >= markdown_due_) save_markdown();
  }

  void finish(bool complete, const std::string& summary) {
    all_.run.complete = complete;
    all_.run.summary = summary;
    if (complete && db_ != nullptr) db_->finish_run(all_.run.id, summary);
    if (complete && json_) json_->overwrite(complete_at_, "true ");
    if (json_ && !summary.empty()) json_.emplace(given_.json, json_body(), json_ending);
    // Only now are the names of the figures known.
    std::vector<std::string> figures;
    for (const result& r : all_.results) detail::add_new_names(figures, r.figures);
    csv_rows_.name_metrics(figures);
    if (csv_ && !figures.empty()) csv_.emplace(given_.csv, csv_body(), "");
    if (!json_ && !given_.json.empty()) write_whole(given_.json, json_body() + json_ending);
    if (!csv_ && !given_.csv.empty()) write_whole(given_.csv, csv_body());
    if (!is_plain_file(given_.markdown) && !given_.markdown.empty())
      write_whole(given_.markdown, markdown_text(all_.results, all_.run));
    save_markdown();
    save_report();
  }

 private:
  using clock = std::chrono::steady_clock;

  static std::vector<std::string> parameter_names(const std::vector<candidate>& cases) {
    std::vector<std::string> names;
    for (const candidate& c : cases) detail::add_new_names(names, c.params);
    return names;
  }

  [[nodiscard]] std::string json_line(std::size_t i) const {
    return (i == 0 ? "\n" : ",\n") + detail::dump(to_json(all_.results[i]), -1);
  }

  [[nodiscard]] std::string json_body() const {
    std::string text = detail::text(R"({"schema": %d, "run": %s, "results": [)", json_schema,
                                    detail::dump(to_json(all_.run), -1).c_str());
    for (std::size_t i = 0; i < all_.results.size(); ++i) text += json_line(i);
    return text;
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
    const growing_file whole{given_.markdown, markdown_text(all_.results, all_.run), ""};
    markdown_due_ = clock::now() + 50 * (clock::now() - start);
  }

  void save_report() const {
    if (given_.report.empty()) return;
    const std::string page = html_text(all_.results, all_.run);
    if (!is_plain_file(given_.report)) return write_whole(given_.report, page);
    const growing_file whole{given_.report, page, ""};
    std::fprintf(stderr, "Report: %s\n", given_.report.c_str());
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
