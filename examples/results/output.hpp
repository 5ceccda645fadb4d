// Writing to a file or to the standard output.
#pragma once

#include <bench/app/files.hpp>

#include "sources.hpp"

namespace results {

/// Finds a bad path before the work is done, and keeps results from being overwritten by a report about them.
inline void require_output(const std::string& path, const std::vector<std::string>& inputs) {
  if (path.empty() || path == "-") return;
  std::error_code ignored;
  for (const location& input : locate(inputs))
    if (std::filesystem::equivalent(path, input.path, ignored)) reject("%s is an input: write elsewhere", path.c_str());
  if (store::is_sqlite_file(path)) reject("%s is a database: write elsewhere", path.c_str());
  if (std::filesystem::is_directory(path, ignored)) reject("cannot write %s: it is a folder", path.c_str());
  const std::string target = exists(path) ? path : std::filesystem::absolute(path).parent_path().string();
  if (::access(target.c_str(), W_OK) != 0)
    reject("cannot write %s: %s", path.c_str(), std::generic_category().message(errno).c_str());
}

/// "-" is the standard output.
inline void write(const std::string& path, const std::string& text) { bench::app::write_in_place(path, text); }

inline void remark(const std::string& text) { std::fprintf(stderr, "bench-results: %s\n", text.c_str()); }

/// A subcommand: it adds its flags to `cli`, and returns what runs it and gives the exit code.
using action = std::function<int()>;

}  // namespace results
