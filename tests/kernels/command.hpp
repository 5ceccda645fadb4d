// Running a tool whose arguments may hold any character.
#pragma once

#include "support/files.hpp"

namespace kernels {

inline test::finished run_command(const std::vector<std::string>& words) {
  std::string line = "exec";
  for (const std::string& word : words) {
    line += " '";
    for (const char c : word) line += c == '\'' ? std::string{"'\\''"} : std::string{c};
    line += '\'';
  }
  return test::shell(line);
}

/// Throws unless the tool succeeds.
inline std::string output_of(const std::vector<std::string>& words) {
  const test::finished done = run_command(words);
  if (done.code != 0)
    throw std::runtime_error{words.front() + " ended with code " + std::to_string(done.code) + ":\n" + done.err};
  return done.out;
}

}  // namespace kernels
