// Writing files, so that none is left in part even if the disk fills.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <bench/core/error.hpp>
#include <bench/core/owned.hpp>
#include <bench/rtc/files.hpp>
#include <csignal>
#include <filesystem>
#include <system_error>

namespace bench::app {

[[noreturn]] inline void cannot_write(const std::string& path, int cause = errno) {
  detail::fail(status::error, "cannot write %s: %s", path.c_str(), std::generic_category().message(cause).c_str());
}

/// A limit on file size and a reader that has gone then are errors, like a full disk, after which the rest is saved.
inline void survive_failed_writes() {
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
}

/// Whether a path is, or will be, an ordinary file. Anything else, such as a pipe, is written once, at the end.
inline bool is_plain_file(const std::string& path) {
  // /dev/stdout and its like may lead to an ordinary file, which is open already and must not be replaced.
  const bool special = (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) || path.starts_with("/proc/");
  std::error_code ignored;
  return !path.empty() && path != "-" && !special &&
         (!std::filesystem::exists(path, ignored) || std::filesystem::is_regular_file(path, ignored));
}

/// "-" is the standard output.
inline void write_in_place(const std::string& path, const std::string& text) {
  std::FILE* file = path == "-" ? stdout : std::fopen(path.c_str(), "we");
  bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr) written = (file == stdout ? std::fflush(file) : std::fclose(file)) == 0 && written;
  if (!written) cannot_write(path == "-" ? "the output" : path);
}

/// Whole after every addition. Its text is a body, which grows, and then an ending.
class growing_file : detail::pinned {
 public:
  /// What the path held stays until the new file is whole. A symbolic link is followed, and permissions are kept.
  growing_file(std::string path, const std::string& body, std::string ending)
      : path_{std::move(path)}, ending_{std::move(ending)}, size_{body.size()} {
    struct stat old{};
    const bool existed = ::stat(path_.c_str(), &old) == 0;
    const std::string target = existed ? std::filesystem::canonical(path_).string() : path_;
    const std::string temporary = target + ".part" + std::to_string(::getpid());
    file_ = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file_ < 0) cannot_write(path_);
    if (existed) ::fchmod(file_, old.st_mode & 0777);
    if (put(0, body + ending_) && std::rename(temporary.c_str(), target.c_str()) == 0) return;
    const int cause = errno;
    ::close(file_);
    std::remove(temporary.c_str());
    cannot_write(path_, cause);
  }
  ~growing_file() { ::close(file_); }

  void add(const std::string& text) {
    if (put(size_, text + ending_)) {
      size_ += text.size();
      return;
    }
    const int cause = errno;
    if (::ftruncate(file_, static_cast<off_t>(size_ + ending_.size())) == 0) put(size_, ending_);
    cannot_write(path_, cause);
  }

  /// Changes bytes of the body.
  void overwrite(std::size_t offset, std::string_view text) {
    if (!put(offset, text)) cannot_write(path_);
  }

 private:
  bool put(std::size_t offset, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
    while (!text.empty()) {
      const ssize_t written = ::pwrite(file_, text.data(), text.size(), static_cast<off_t>(offset));
      if (written <= 0) return false;
      offset += static_cast<std::size_t>(written);
      text.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
  }

  std::string path_;
  std::string ending_;
  std::size_t size_;
  int file_ = -1;
};

/// An ordinary file keeps what it held until the new text is whole.
inline void save_file(const std::string& path, const std::string& text) {
  if (!is_plain_file(path)) return write_in_place(path, text);
  const growing_file whole{path, text, ""};
}

}  // namespace bench::app
