// What a report of 10,000 results costs: the time to write it, its size, and the time that Chromium takes to open it.
// usage: measure-report [CHROMIUM], with bench-results beside it. The files go in TMPDIR.
#include <sys/resource.h>

#include <bench/report/json.hpp>
#include <chrono>

#include "report/browser.hpp"

namespace {

constexpr int total = 10'000;

/// How the results divide into runs, benchmarks and lines. The rest are the points of each line.
struct shape {
  const char* label;
  int runs;
  int benchmarks;
  int lines;
};

/// Each has 100 samples, its sensors and a figure, as a GPU's has. One in ten warns, and one in a hundred failed.
bench::result invented(const shape& s, int i, std::mt19937& random) {
  std::normal_distribution<double> noise{1, 0.01};
  const int line = i / s.benchmarks % s.lines;
  const int n = 1024 * (1 + i / s.benchmarks / s.lines);
  bench::result r{.name = "kernel" + std::to_string(i % s.benchmarks),
                  .params = {{"type", line % 2 == 0 ? "fp32" : "fp64"}, {"block", 32 * (1 + line / 2)}, {"n", n}},
                  .device = {.name = "NVIDIA H200", .arch = "sm_90", .compute_units = 132, .clock_mhz = 1980}};
  if (i % 100 == 99) {
    r.status = bench::status::oom;
    r.reason = "out of memory at n=" + std::to_string(n);
    return r;
  }
  r.work = {.flops = 2e3 * n, .bytes = 12e3 * n, .type = bench::dtype::fp32};
  r.check = bench::check::passed;
  const double centre = (2e-6 + 3e-9 * n * (1 + line)) * noise(random);
  for (int sample = 0; sample < 100; ++sample) r.samples_s.push_back(centre * noise(random));
  r.method.warmup = random() % 200;
  r.telemetry.clock_mhz = {1900 * noise(random), 2100};
  r.telemetry.power_w = {300 * noise(random), 400 * noise(random)};
  r.figures = {{"bytes_per_cycle", 60 * noise(random)}};
  if (i % 10 == 0)
    r.warnings = {{"drift", "the time rose by " + std::to_string(noise(random)) + "%: warm up for longer"}};
  return r;
}

/// Returns the names of the files, each after a space.
std::string save(const shape& s, const test::temporary_folder& folder) {
  std::mt19937 random{1};
  std::string names;
  for (int run = 0; run < s.runs; ++run) {
    const std::string id = "run" + std::to_string(run);
    std::vector<bench::result> results(static_cast<std::size_t>(total / s.runs));
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = invented(s, static_cast<int>(i), random);
    const std::string started = bench::detail::text("2026-%02d-%02dT12:00:00Z", 1 + run / 25, 1 + run % 25);
    test::write_file(folder / id + ".json", bench::json_text(results, {id, started, "host"}));
    names += " " + folder / id + ".json";
  }
  return names;
}

/// Of the programs that have ended. It leaves out any wait for a core on a busy machine.
double children_cpu_s() {
  rusage used{};
  ::getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

struct cost {
  double wall_s;
  double cpu_s;
};

cost median_of_five(const std::function<void()>& work) {
  std::vector<double> wall_s;
  std::vector<double> cpu_s;
  for (int i = 0; i < 5; ++i) {
    const double cpu_before_s = children_cpu_s();
    const auto start = std::chrono::steady_clock::now();
    work();
    wall_s.push_back(bench::seconds{std::chrono::steady_clock::now() - start}.count());
    cpu_s.push_back(children_cpu_s() - cpu_before_s);
  }
  return {bench::statistics{wall_s}.median(), bench::statistics{cpu_s}.median()};
}

void run(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) bench::detail::append(command, " ", word);
  const test::finished done = test::shell(command);
  if (done.code != 0) throw std::runtime_error{command + " failed: " + done.err};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bench-results");
  test::browser chromium{argc > 1 ? argv[1] : "chromium"};
  std::printf("%-26s %17s %17s %8s %8s\n", "10,000 results, as", "from JSON (CPU)", "from SQLite (CPU)", "size",
              "opens");
  for (const shape& s : {shape{"25 benchmarks of 10 lines", 1, 25, 10}, shape{"one benchmark of 2 lines", 1, 1, 2},
                         shape{"two runs, compared", 2, 25, 10}, shape{"a history of 100 runs", 100, 5, 2}}) {
    const test::temporary_folder folder;
    const std::string files = save(s, folder);
    const std::string page = folder / "page.html";
    const std::string db = folder / "all.db";
    run({program, "import", files, "--db", db});
    const cost from_db = median_of_five([&] { run({program, "report", db, "-o", page}); });
    const cost from_json = median_of_five([&] { run({program, "report", files, "-o", page}); });
    const double open_s = median_of_five([&] { chromium.open(page); }).wall_s;
    if (!chromium.problems.empty()) throw std::runtime_error{"the page has an error: " + chromium.problems[0]};
    if (chromium.evaluate("data.cases.length") != total) throw std::runtime_error{"the page lacks some results"};
    std::printf("%-26s %6.2f s (%.2f s) %6.2f s (%.2f s) %5.1f MB %6.2f s\n", s.label, from_json.wall_s,
                from_json.cpu_s, from_db.wall_s, from_db.cpu_s,
                static_cast<double>(std::filesystem::file_size(page)) / 1e6, open_s);
  }
} catch (const std::exception& e) {
  std::fprintf(stderr, "measure-report: %s\n", e.what());
  return 1;
}
