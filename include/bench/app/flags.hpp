// The command line of a suite.
#pragma once

#include <CLI/CLI.hpp>
#include <bench/app/suite.hpp>

namespace bench::app {

struct settings {
  std::string device = "auto";
  bench::options options;
  bool quick = false;
  bool list = false;
  std::string filter;
  std::string json;
  field_settings fields;
};

namespace flags {

/// Adds a flag whose text `use` reads. A `usage_error` from it gains the flag's name.
inline void add(CLI::App& cli, const std::string& name, const char* kind, const std::string& help,
                std::function<void(const std::string&)> use) {
  const auto read = [name, use = std::move(use)](const std::string& text) { for_flag(name, [&] { use(text); }); };
  cli.add_option_function<std::string>("--" + name, read, help)->type_name(kind);
}

inline void add_method(CLI::App& cli, options& o) {
  const auto count = [&cli](const char* name, const char* help, std::optional<std::int64_t>& target) {
    add(cli, name, "N", help, [&target](const std::string& t) { target = parse_as<std::int64_t>(t); });
  };
  count("warmup", "Untimed launches (default: for a millisecond)", o.warmup);
  count("repeat", "Samples (default: until the median is precise)", o.repeat);
  add(cli, "timer", "gpu|events|cpu", "Batches, an event pair for each launch, or the host's clock (default: gpu)",
      [&o](const std::string& t) { o.timer = parse_enum<timer>(t); });
  add(cli, "cache", "warm|flush|rotate", "The state of the caches (default: warm); rotate is the better cold mode",
      [&o](const std::string& t) { o.cache = parse_enum<cache>(t); });
  cli.add_flag_callback(
         "--flush-cache", [&o] { o.cache = cache::flush; }, "The same as --cache flush")
      ->excludes("--cache");
  count("copies", "Copies to rotate over (default: four times the last-level cache)", o.copies);
  add(cli, "cache-bytes", "SIZE", "The size of the last-level cache, if bench has it wrong",
      [&o](const std::string& t) { o.cache_bytes = parse_as<std::size_t>(t); });
  add(cli, "init", "NAME",
      "random (default), uniform:LOW:HIGH, normal[:MEAN:SD], linear[:START:STEP], constant[:X] or zero",
      [&o](const std::string& t) { o.init = parse_init(t); });
  add(cli, "seed", "N", "The seed of the random data (default: 0)",
      [&o](const std::string& t) { o.seed = parse_as<std::uint64_t>(t); });
  add(cli, "sustain", "SECONDS", "Keep the device under load for this long, and report the settled figure",
      [&o](const std::string& t) { o.sustain = seconds{parse_as<double>(t)}; });
  count("batch", "Launches in each sample (default: by trial)", o.batch);
  add(cli, "precision", "FRACTION", "The width of the median's interval at which sampling stops (default: 0.01)",
      [&o](const std::string& t) { o.precision = parse_as<double>(t); });
  add(cli, "budget", "SECONDS", "The most time to spend sampling a case (default: 0.4)",
      [&o](const std::string& t) { o.budget = seconds{parse_as<double>(t)}; });
  cli.add_flag_callback(
      "--no-audit", [&o] { o.audit = false; }, "Do not look for stray writes, escaped work and the like");
}

inline void add_fields(CLI::App& cli, const suite& s, field_settings& given) {
  for (const field_flag& f : s.flags()) {
    std::string dashed = f.name;
    std::replace(dashed.begin(), dashed.end(), '_', '-');
    if (cli.get_option_no_throw("--" + dashed) != nullptr)
      detail::fail(status::error, "the field '%s' has the name of a common flag: rename it", f.name.c_str());
    const auto read = [&given, name = f.name](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) detail::append(given[name], ",", text);
    };
    cli.add_option_function<std::vector<std::string>>(dashed == f.name ? "--" + dashed : "--" + dashed + ",--" + f.name,
                                                      read, f.unit.empty() ? f.help : f.help + ", in " + f.unit)
        ->type_name("VALUES")
        ->group("Parameters (a value, a list a,b,c, or a range such as 1:8, 0:64:16 or 1Mi:64Mi:x2)");
  }
}

}  // namespace flags

/// Empty if the command line asked only for help or the version, which has then been printed.
inline std::optional<settings> parse_flags(const suite& s, const std::string& program, int argc,
                                           const char* const* argv) {
  settings out;
  CLI::App cli{s.summary, program};
  cli.set_version_flag("--version", program + " (bench " + version + ")");
  cli.add_option("--device", out.device, "auto (default), cpu, hip[:N] or cuda[:N]")->type_name("NAME");
  cli.add_flag("--quick", out.quick, "Run a few small cases");
  cli.add_flag("--list", out.list, "List the cases, and run none");
  cli.add_option("--filter", out.filter, "Run the cases whose line in --list matches")->type_name("REGEX");
  cli.add_option("--json", out.json, "Also write the results as JSON; - prints that instead of the table")
      ->type_name("FILE");
  flags::add_method(cli, out.options);
  flags::add_fields(cli, s, out.fields);
  try {
    cli.parse(argc, argv);
  } catch (const CLI::ParseError& e) {
    if (e.get_exit_code() != 0) detail::reject("%s (see --help)", e.what());
    cli.exit(e);
    return std::nullopt;
  }
  validate(out.options);
  s.validate(out.fields);
  return out;
}

}  // namespace bench::app
