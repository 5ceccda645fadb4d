// What a suite's program does: read the flags, run and save the cases, report, and choose an exit code.
#pragma once

#include <bench/app/flags.hpp>
#include <bench/app/fleet.hpp>
#include <bench/app/provenance.hpp>

namespace bench::app {

inline int run_and_save(const suite& s, runner& cases, const settings& given, const run_info& now) {
  const std::optional<peaks> roofs = read_roofs(given.roofs, cases.device());
  std::optional<store::database> opened;
  store::database* db = given.db.empty() ? nullptr : &opened.emplace(given.db);
  run_results so_far = given.resume ? run_to_resume(given, db, now, cases.device()) : run_results{now, {}};
  rounds sweep{cases, so_far.results};
  outputs files{given, db, std::move(so_far), cases.cases()};

  profiler profiles{given, now};
  const sweep_outcome outcome =
      run_sweep(s, cases, sweep, roofs, profiles, [&files](const result& r) { files.add(r); });
  if (!files.takes_stdout()) {
    print_run(outcome.done, outcome.summary, s.conclusion_only);
    std::fputs(profiles.text(outcome.done).c_str(), stdout);
  }
  if (outcome.done.size() != cases.cases().size())
    std::fprintf(stderr, "Stopped after %zu of %zu cases%s\n", outcome.done.size(), cases.cases().size(),
                 db != nullptr || is_plain_file(given.json) ? "; --resume runs the rest" : "");
  flush_then([&] {
    files.finish(outcome.complete(), outcome.summary);
    if (outcome.problem) std::rethrow_exception(outcome.problem);
  });
  return outcome.signal != 0 ? 128 + outcome.signal : any_failed(outcome.done) ? 1 : 0;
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
    settings first = given;
    first.device = first_of(given.device);
    local_runner here{s, first};
    return run_untimed(here, given);
  }
  survive_failed_writes();
  if (fleet::wanted(given)) return fleet::job{s, given, now}.run();
  check_output_paths(given);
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
    std::optional<profile::request> profiled;
    if (argc == 3 && argv[1] == std::string_view{profile::flag}) profiled = profile::request::read(argv[2]);
    std::vector<std::string> words = profiled ? profiled->words : std::vector<std::string>{argv, argv + argc};
    const auto given = parse_flags(s, program, static_cast<int>(words.size()), pointers_to(words).data());
    if (!given) return 0;
    if (const auto prepare = s.prepare)
      if (const std::optional<int> code = prepare(s, given->fields, first_of(given->device))) return *code;
    if (profiled) return profile::launch_requested(s, *given, *profiled);
    return run_suite(s, *given, describe_run(program, argc, argv, given->options));
  } catch (const interrupted& by) {
    return 128 + by.signal;
  } catch (const std::exception& e) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), e.what());
    return dynamic_cast<const usage_error*>(&e) != nullptr ? 2 : 1;
  }
}

}  // namespace bench::app
