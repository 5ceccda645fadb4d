// What saving, querying and comparing cost with 10,000 and with 100,000 stored results.
// usage: measure-store, with bench-results beside it. The databases go in TMPDIR.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <bench/store/database.hpp>
#include <chrono>

namespace {

struct cost {
  double wall_s;
  double cpu_s;
  double peak_mib;
};

/// Runs `work` in a child, whose time and memory are then its own.
cost cost_of(const std::function<void()>& work) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    std::_Exit(0);
  }
  int status = 0;
  rusage used{};
  if (::wait4(child, &status, 0, &used) < 0 || status != 0) throw std::runtime_error{"a step failed"};
  const auto seconds_in = [](timeval t) {
    return static_cast<double>(t.tv_sec) + 1e-6 * static_cast<double>(t.tv_usec);
  };
  return {bench::seconds{std::chrono::steady_clock::now() - start}.count(),
          seconds_in(used.ru_utime) + seconds_in(used.ru_stime), static_cast<double>(used.ru_maxrss) / 1024};
}

/// Four runs of the same cases, 25 samples each, saved one by one as a suite saves them.
void fill(const std::string& path, int results) {
  bench::store::database db{path};
  std::mt19937 random{1};
  std::normal_distribution<double> noise{1, 0.001};
  for (int day = 1; day <= 4; ++day) {
    const bench::run_info run{"run" + std::to_string(day), bench::detail::text("2026-01-0%dT12:00:00Z", day), "host"};
    db.begin_run(run);
    for (int i = 0; i < results / 4; ++i) {
      bench::result r{.name = "kernel" + std::to_string(i % 25), .device = {.name = "GPU", .arch = "gfx942"}};
      r.params = {
          {"type", i / 25 % 2 == 0 ? "fp32" : "fp64"}, {"block", 32 << (i / 50 % 5)}, {"n", 1024 * (1 + i / 250)}};
      r.work = {.flops = 2e6, .bytes = 12e6};
      const double centre = 1e-4 * noise(random);
      for (int sample = 0; sample < 25; ++sample) r.samples_s.push_back(centre * noise(random));
      db.add(run.id, r);
    }
    db.finish_run(run.id);
  }
}

/// The median of five.
void time_command(const char* label, std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  std::vector<double> wall_s;
  std::vector<double> cpu_s;
  double peak_mib = 0;
  for (int i = 0; i < 5; ++i) {
    const cost c = cost_of([&words] {
      ::dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO);
      ::execv(words[0], words.data());
      std::_Exit(127);
    });
    wall_s.push_back(c.wall_s);
    cpu_s.push_back(c.cpu_s);
    peak_mib = std::fmax(peak_mib, c.peak_mib);
  }
  std::printf("  %-36s %7.3f s wall %7.3f s CPU %6.1f MiB\n", label, bench::statistics{wall_s}.median(),
              bench::statistics{cpu_s}.median(), peak_mib);
}

}  // namespace

int main() {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bench-results");
  for (const int results : {10'000, 100'000}) {
    const std::string db = std::filesystem::temp_directory_path() / ("bench-" + bench::run_info::begin().id + ".db");
    const cost saving = cost_of([&] { fill(db, results); });
    std::printf("%d results, %s\n  %-36s %6.3f ms wall %6.3f ms CPU %6.1f MiB\n", results,
                bench::size_text(std::filesystem::file_size(db)).c_str(), "saving one", 1e3 * saving.wall_s / results,
                1e3 * saving.cpu_s / results, saving.peak_mib);
    time_command("query by benchmark and size", {program, "query", db, "--benchmark", "kernel3", "--param", "n=4Ki"});
    time_command("query by benchmark (4% of rows)", {program, "query", db, "--benchmark", "kernel3"});
    time_command("query by device, date and type (1/8)",
                 {program, "query", db, "--device", "gfx942", "--since", "2026-01-04", "--param", "type=fp32"});
    time_command("summary of one benchmark's sweep", {program, "query", db, "--benchmark", "kernel3", "--by", "n"});
    time_command("compare two runs with two",
                 {program, "compare", "--baseline", db + "@run1", db + "@run2", "--candidate", db + "@last2"});
    time_command("compare all with all", {program, "compare", db, db});
    std::filesystem::remove(db);
  }
}
