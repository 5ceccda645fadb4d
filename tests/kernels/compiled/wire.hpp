// Requests and binaries as bytes, to pass between a test and the process that compiles for it.
#pragma once

#include <bench/rtc/compiler.hpp>

namespace kernels::wire {

/// The exit code of a compiling process that reports a `compile_error`.
inline constexpr int refused = 3;

struct writer {
  std::string bytes;

  void operator()(const std::string& s) { bytes += std::to_string(s.size()) + ":" + s; }
  void operator()(int n) { (*this)(std::to_string(n)); }
  void operator()(const std::optional<std::string>& s) { (*this)(s ? "+" + *s : std::string{}); }
  template <class T>
  void size_of(const std::vector<T>& list) {
    (*this)(static_cast<int>(list.size()));
  }
};

struct reader {
  std::string bytes;
  std::size_t at = 0;

  std::string next() {
    const std::size_t start = bytes.find(':', at) + 1;
    const std::size_t size = std::stoul(bytes.substr(at, start - at));
    at = start + size;
    return bytes.substr(start, size);
  }
  void operator()(std::string& s) { s = next(); }
  void operator()(int& n) { n = std::stoi(next()); }
  void operator()(std::optional<std::string>& s) {
    if (const std::string marked = next(); !marked.empty()) s = marked.substr(1);
  }
  template <class T>
  void size_of(std::vector<T>& list) {
    list.resize(std::stoul(next()));
  }
};

template <class Channel>
void transfer(Channel& channel, bench::rtc::request& r) {
  channel(r.source.name);
  channel(r.source.text);
  channel(r.source.first_line);
  channel.size_of(r.kernels);
  for (bench::rtc::entry_point& k : r.kernels) {
    channel(k.expression);
    channel(k.arguments);
  }
  channel.size_of(r.flags);
  for (std::string& flag : r.flags) channel(flag);
}

template <class Channel>
void transfer(Channel& channel, bench::rtc::binary& b) {
  channel(b.code);
  channel(b.log);
  channel.size_of(b.kernels);
  for (bench::rtc::compiled_kernel& k : b.kernels) {
    channel(k.symbol);
    for (int* count :
         {&k.resources.registers, &k.resources.spills, &k.resources.scratch_bytes, &k.resources.shared_bytes})
      channel(*count);
  }
}

template <class T>
std::string encode(T value) {
  writer out;
  transfer(out, value);
  return out.bytes;
}

template <class T>
T decode(std::string bytes) {
  reader in{std::move(bytes)};
  T value;
  transfer(in, value);
  return value;
}

}  // namespace kernels::wire
