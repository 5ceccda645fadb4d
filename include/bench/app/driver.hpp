// What a suite's program does: read the flags, run the cases, report, and choose an exit code.
#pragma once

#include <bench/app/devices.hpp>
#include <bench/app/flags.hpp>
#include <bench/app/progress.hpp>
#include <bench/report/json.hpp>
#include <filesystem>
#include <fstream>
#include <regex>

namespace bench::app {

/// A case as `--list` shows it and `--filter` matches it.
inline std::string label_of(const candidate& c) { return c.params.empty() ? c.name : c.name + " " + to_text(c.params); }

inline std::vector<candidate> select_cases(const suite& s, const settings& given, const device_info& device) {
  std::vector<candidate> cases = s.cases({device, given.quick}, given.fields);
  try {
    const std::regex pattern{given.filter};
    std::erase_if(cases, [&](const candidate& c) { return !std::regex_search(label_of(c), pattern); });
  } catch (const std::regex_error& e) {
    detail::reject("--filter: '%s' is not a regular expression: %s", given.filter.c_str(), e.what());
  }
  if (cases.empty()) detail::reject("no case matches the flags: --list shows those there are");
  return cases;
}

/// Finds a bad path before the cases run, and leaves what the file holds as it is.
inline void require_writable(const char* flag, const std::string& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(path, ignored);
  if (!std::ofstream{path, std::ios::app})
    detail::reject("--%s: cannot write %s: %s", flag, path.c_str(), std::generic_category().message(errno).c_str());
  if (!existed) std::filesystem::remove(path, ignored);
}

inline int run_suite(const suite& s, const std::string& program, const settings& given) {
  std::string passed_over;
  const std::unique_ptr<device> d = open_device(given.device, &passed_over);
  if (!passed_over.empty()) std::fprintf(stderr, "%s: using the CPU (%s)\n", program.c_str(), passed_over.c_str());
  const std::vector<candidate> cases = select_cases(s, given, d->info());
  if (given.list) {
    for (const candidate& c : cases) std::puts(label_of(c).c_str());
    return 0;
  }
  const bool json_file = !given.json.empty() && given.json != "-";
  if (json_file) require_writable("json", given.json);

  const run_info run = run_info::begin();
  std::vector<result> results;
  {
    const progress line{cases.size()};
    for (const candidate& c : cases) {
      line.starting(results.size(), label_of(c));
      results.push_back(measure(*d, c, given.options));
    }
  }
  std::fputs((given.json == "-" ? json_text(results, run) : to_text(results)).c_str(), stdout);
  if (json_file && !(std::ofstream{given.json} << json_text(results, run) << std::flush))
    detail::fail(status::error, "cannot write %s: %s", given.json.c_str(),
                 std::generic_category().message(errno).c_str());
  return std::any_of(results.begin(), results.end(), [](const result& r) { return r.failed(); }) ? 1 : 0;
}

/// The whole program. 0: all is well; 1: a case failed; 2: bad usage.
inline int main(int argc, const char* const* argv, void (*define)(suite&)) {
  const std::string program = std::filesystem::path{argv[0]}.filename();
  try {
    suite s;
    define(s);
    const std::optional<settings> given = parse_flags(s, program, argc, argv);
    return given ? run_suite(s, program, *given) : 0;
  } catch (const std::exception& e) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), e.what());
    return dynamic_cast<const usage_error*>(&e) != nullptr ? 2 : 1;
  }
}

}  // namespace bench::app
