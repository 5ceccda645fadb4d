// The time and memory that a child process takes.
#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bench/core/statistics.hpp>
#include <chrono>
#include <filesystem>
#include <functional>

struct cost {
  double wall_s;
  /// It leaves out any wait for a core on a busy machine.
  double cpu_s;
  double peak_mib;
};

/// The program bench-results, which is beside this one.
inline std::string bench_results() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("bench-results");
}

/// Runs `work` in a child, and throws if its exit code is above `worst_code`.
inline cost cost_of(const std::string& name, const std::function<void()>& work, int worst_code = 0) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    std::_Exit(0);
  }
  int status = 0;
  rusage used{};
  if (child < 0 || ::wait4(child, &status, 0, &used) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) > worst_code)
    throw std::runtime_error{name + " failed"};
  const auto in_s = [](timeval t) { return static_cast<double>(t.tv_sec) + 1e-6 * static_cast<double>(t.tv_usec); };
  return {std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count(),
          in_s(used.ru_utime) + in_s(used.ru_stime), static_cast<double>(used.ru_maxrss) / 1024};
}

/// The command's standard output is discarded.
inline cost cost_of(std::vector<std::string> command, int worst_code = 0) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  const auto become = [&words] {
    ::dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO);
    ::execvp(words[0], words.data());
    std::_Exit(127);
  };
  return cost_of(command[0], become, worst_code);
}

/// The median times of five runs, and the most memory.
inline cost median_cost_of(const std::vector<std::string>& command) {
  std::vector<double> wall_s;
  std::vector<double> cpu_s;
  double peak_mib = 0;
  for (int i = 0; i < 5; ++i) {
    const cost c = cost_of(command);
    wall_s.push_back(c.wall_s);
    cpu_s.push_back(c.cpu_s);
    peak_mib = std::fmax(peak_mib, c.peak_mib);
  }
  return {bench::statistics{wall_s}.median(), bench::statistics{cpu_s}.median(), peak_mib};
}
