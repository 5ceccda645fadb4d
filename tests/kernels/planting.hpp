// Running a kernel on the host with a fault planted in it, to see what the checks say.
#pragma once

#include <fcntl.h>

#include <csignal>

#include "host/module.hpp"
#include "list.hpp"

namespace kernels {

/// What `work` throws or a sanitizer reports, or "passes". A sanitizer ends the process, so this is in a child.
inline std::string outcome_of(const std::function<void()>& work) {
  const test::temporary_folder folder;
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(::creat((folder / "report").c_str(), 0600), STDERR_FILENO);
    std::signal(SIGSEGV, SIG_DFL);  // Catch2 would go on with the other tests in the child
    try {
      work();
    } catch (const std::exception& e) {
      std::fputs(e.what(), stderr);
      std::_Exit(1);
    }
    std::_Exit(0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0 ? "passes" : test::contents_of(folder / "report");
}

/// With the first `from` replaced.
inline std::string changed(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos) throw std::invalid_argument{"the text has no " + from};
  return text.replace(at, from.size(), to);
}

/// The outcome of a listed kernel's own exercise, with one place of its text or of the prelude changed.
inline std::string with_change(const std::string& expression, const std::string& arch, const std::string& from,
                               const std::string& to) {
  for (const program& p : listed_programs(arch))
    for (const listed_kernel& k : p.kernels) {
      if (k.entry.expression != expression) continue;
      const bench::rtc::request r{p.source, {k.entry}, p.flags};
      host::module built{r, arch, changed(r.full_text(), from, to)};
      return outcome_of([&] { built.run(expression, k.exercise); });
    }
  throw std::invalid_argument{expression + " is not listed"};
}

}  // namespace kernels
