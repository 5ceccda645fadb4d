// A file that is whole after every addition, even if the disk fills.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <bench/core/error.hpp>
#include <bench/core/owned.hpp>
#include <bench/rtc/files.hpp>
#include <filesystem>
#include <system_error>

namespace bench::app {

[[noreturn]] inline void cannot_write(const std::string& path, int cause = errno) {
  detail::fail(status::error, "cannot write %s: %s", path.c_str(), std::generic_category().message(cause).c_str());
}

/// Its text is a body, which grows, and then an ending.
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

}  // namespace bench::app
