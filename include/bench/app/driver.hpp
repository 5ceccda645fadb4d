// What a suite's program does: read the flags, run and save the cases, report, and choose an exit code.
#pragma once

#include <bench/app/flags.hpp>
#include <bench/app/progress.hpp>
#include <bench/app/provenance.hpp>
#include <bench/app/resume.hpp>
#include <bench/app/runner.hpp>

namespace bench::app {

/// A place for each case, holding its result if an earlier part of the run has one.
inline std::vector<std::optional<result>> match_results(const std::vector<candidate>& cases,
                                                        const std::vector<result>& earlier) {
  std::multimap<std::string, const result*> unused;
  for (const result& r : earlier) unused.emplace(label_of(r), &r);
  std::vector<std::optional<result>> rows(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i)
    if (const auto found = unused.extract(label_of(cases[i]))) rows[i] = *found.mapped();
  return rows;
}

inline void run_the_rest(runner& cases, outputs& files, std::vector<std::optional<result>>& rows) {
  const auto left = static_cast<std::size_t>(std::count(rows.begin(), rows.end(), std::nullopt));
  if (left != rows.size())
    std::fprintf(stderr, "Resuming: %zu of %zu cases are done\n", rows.size() - left, rows.size());
  progress line{left};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i]) continue;
    const std::string label = label_of(cases.cases()[i]);
    line.starting(label);
    rows[i] = cases.run(i);
    if (rows[i]->failed()) line.failed(name_of(rows[i]->status), label);
    files.add(*rows[i]);
  }
}

inline int run_and_save(runner& cases, const settings& given, const run_info& now) {
  std::optional<store::database> opened;
  store::database* db = given.db.empty() ? nullptr : &opened.emplace(given.db);
  run_results so_far = given.resume ? run_to_resume(given, db, now, cases.device()) : run_results{now, {}};
  std::vector<std::optional<result>> rows = match_results(cases.cases(), so_far.results);
  outputs files{given, db, std::move(so_far), cases.cases()};

  // However the sweep ends, what was measured is shown.
  int code = 0;
  std::exception_ptr problem;
  try {
    run_the_rest(cases, files, rows);
  } catch (const interrupted& by) {
    code = 128 + by.signal;
  } catch (const std::exception&) {
    problem = std::current_exception();
  }
  std::vector<result> done;
  for (std::optional<result>& row : rows)
    if (row) done.push_back(std::move(*row));
  if (!files.takes_stdout()) print(done);
  if (done.size() != rows.size())
    std::fprintf(stderr, "Stopped after %zu of %zu cases%s\n", done.size(), rows.size(),
                 db != nullptr || is_plain_file(given.json) ? "; --resume runs the rest" : "");
  files.finish(code == 0 && !problem);
  if (problem) std::rethrow_exception(problem);
  if (std::fflush(stdout) != 0) cannot_write("the table");
  return code != 0 ? code : std::any_of(done.begin(), done.end(), [](const result& r) { return r.failed(); }) ? 1 : 0;
}

/// `--list`, and `--once`.
inline int run_untimed(runner& cases, const settings& given) {
  int code = 0;
  for (std::size_t i = 0; i < cases.cases().size(); ++i) {
    std::string line = label_of(cases.cases()[i]);
    if (!given.list) {
      const result r = cases.run(i);
      line += r.ok() ? ": launched" : detail::text(": %s: %s", name_of(r.status), r.reason.c_str());
      code = r.failed() ? 1 : code;
    }
    std::puts(line.c_str());
  }
  return code;
}

inline int run_suite(const suite& s, const settings& given, const run_info& now) {
  if (given.list || given.once) {
    local_runner here{s, given};
    return run_untimed(here, given);
  }
  check_output_paths(given);
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  if (given.in_process) {
    local_runner here{s, given};
    return run_and_save(here, given, now);
  }
  const deferred_signals deferred;
  isolated_runner apart{s, given};
  return run_and_save(apart, given, now);
}

/// The whole program. 0: all is well; 1: a case failed; 2: bad usage or input; 130 and 143: interrupted.
inline int main(int argc, const char* const* argv, void (*define)(suite&)) {
  const std::string program = std::filesystem::path{argv[0]}.filename();
  try {
    suite s;
    define(s);
    const std::optional<settings> given = parse_flags(s, program, argc, argv);
    return given ? run_suite(s, *given, describe_run(program, argc, argv, given->options)) : 0;
  } catch (const interrupted& by) {
    return 128 + by.signal;
  } catch (const std::exception& e) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), e.what());
    return dynamic_cast<const usage_error*>(&e) != nullptr ? 2 : 1;
  }
}

}  // namespace bench::app
