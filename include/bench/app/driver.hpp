// What a suite's program does: read the flags, run and save the cases, report, and choose an exit code.
#pragma once

#include <bench/app/flags.hpp>
#include <bench/app/provenance.hpp>
#include <bench/app/resume.hpp>
#include <bench/app/rounds.hpp>

namespace bench::app {

inline std::vector<run_results> read_own_runs(const std::string& path) {
  if (store::is_sqlite_file(path)) return store::database::read_only(path).select();
  return detail::reading(path, [&] { return detail::result_document{detail::contents_or_reject(path)}.take(); });
}

/// The highest rates in a result file, which must be of the same model of device. Empty without a path.
inline std::optional<peaks> read_roofs(const std::string& path, const device_info& device) {
  if (path.empty()) return std::nullopt;
  std::vector<result> alike;
  std::string other;
  for (run_results& each : for_flag("roofs", [&] { return read_own_runs(path); })) {
    for (result& r : each.results) {
      if (r.device.name == device.name && r.device.compute_units == device.compute_units)
        alike.push_back(std::move(r));
      else
        other = r.device.name;
    }
  }
  if (alike.empty() && !other.empty())
    detail::reject("--roofs: %s was measured on %s, and this device is %s with %d compute units", path.c_str(),
                   other.c_str(), device.name.c_str(), device.compute_units);
  peaks found = measured_peaks(alike, "measured, in " + std::filesystem::path{path}.filename().string());
  if (!found.bytes_per_s && found.compute.empty())
    detail::reject("--roofs: %s has no checked result with a rate: save bench-roofline's with --json", path.c_str());
  return found;
}

inline void print_run(std::vector<result> rows, const std::string& summary, bool summary_only) {
  const bool brief = summary_only && !summary.empty();
  if (brief) std::erase_if(rows, [](const result& r) { return !r.failed(); });
  if (!brief || !rows.empty()) print(rows);
  if (!summary.empty()) std::printf("%s%s", rows.empty() ? "" : "\n", summary.c_str());
}

inline int run_and_save(const suite& s, runner& cases, const settings& given, const run_info& now) {
  const std::optional<peaks> roofs = read_roofs(given.roofs, cases.device());
  std::optional<store::database> opened;
  store::database* db = given.db.empty() ? nullptr : &opened.emplace(given.db);
  run_results so_far = given.resume ? run_to_resume(given, db, now, cases.device()) : run_results{now, {}};
  rounds sweep{cases, so_far.results};
  outputs files{given, db, std::move(so_far), cases.cases()};

  // However the sweep ends, what was measured is shown.
  int code = 0;
  std::exception_ptr problem;
  std::string summary;
  try {
    sweep.run(s, [&](result& r) {
      if (roofs) use_roofs(r, *roofs);
      files.add(r);
    });
    if (s.conclude) summary = s.conclude(sweep.results());
  } catch (const interrupted& by) {
    code = 128 + by.signal;
  } catch (const std::exception&) {
    problem = std::current_exception();
  }
  const std::vector<result> done = sweep.results();
  if (!files.takes_stdout()) print_run(done, summary, s.conclusion_only);
  if (done.size() != cases.cases().size())
    std::fprintf(stderr, "Stopped after %zu of %zu cases%s\n", done.size(), cases.cases().size(),
                 db != nullptr || is_plain_file(given.json) ? "; --resume runs the rest" : "");
  if (std::fflush(stdout) != 0 && !problem)
    problem = std::make_exception_ptr(error{"cannot write the table: " + std::generic_category().message(errno)});
  files.finish(code == 0 && done.size() == cases.cases().size(), summary);
  if (problem) std::rethrow_exception(problem);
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
    return run_and_save(s, here, given, now);
  }
  const deferred_signals deferred;
  isolated_runner apart{s, given};
  return run_and_save(s, apart, given, now);
}

/// The whole program. 0: all is well; 1: a case failed; 2: bad usage or input; 130 and 143: interrupted.
inline int main(int argc, const char* const* argv, void (*define)(suite&)) {
  const std::string program = std::filesystem::path{argv[0]}.filename();
  try {
    suite s;
    define(s);
    const std::optional<settings> given = parse_flags(s, program, argc, argv);
    if (!given) return 0;
    if (const auto prepare = s.prepare)
      if (const std::optional<int> code = prepare(s, given->fields, given->device)) return *code;
    return run_suite(s, *given, describe_run(program, argc, argv, given->options));
  } catch (const interrupted& by) {
    return 128 + by.signal;
  } catch (const std::exception& e) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), e.what());
    return dynamic_cast<const usage_error*>(&e) != nullptr ? 2 : 1;
  }
}

}  // namespace bench::app
