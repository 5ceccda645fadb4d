// One line on a terminal that says which case is running. In a pipe there is none.
#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <bench/core/owned.hpp>
#include <bench/rtc/files.hpp>

namespace bench::app {

class progress : detail::pinned {
 public:
  explicit progress(std::size_t total) : total_{total} {}
  ~progress() { draw(""); }

  void starting(std::size_t index, const std::string& label) const {
    draw(detail::text("[%zu/%zu] %s", index + 1, total_, label.c_str()));
  }

 private:
  void draw(const std::string& line) const {
    if (!shown_) return;
    winsize window{};
    const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
    std::fprintf(stderr, "\r%.*s\033[K", columns - 1, line.c_str());
  }

  std::size_t total_;
  bool shown_ = isatty(STDERR_FILENO) != 0 && detail::environment("TERM") != "dumb";
};

}  // namespace bench::app
