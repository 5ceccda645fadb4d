// What an exercise of a kernel on the host is written with: launches, buffers and expectations.
#pragma once

#include <bench/rtc/kernel.hpp>
#include <memory>

namespace kernels::host {

/// A wrong result, or a use of barriers or waves that a GPU does not allow.
struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[gnu::format(printf, 2, 3)]] inline void expect(bool holds, const char* format, ...) {
  if (holds) return;
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = bench::detail::vtext(format, arguments);
  va_end(arguments);
  throw fault{message};
}

/// Exactly `count` elements, so that AddressSanitizer sees a step past either end, and null if there are none.
/// It is aligned as a GPU's allocations are. Every bit starts set, which in a float is a NaN.
template <class T>
class buffer {
 public:
  explicit buffer(std::size_t count) : count_{count} {
    if (count == 0) return;
    void* memory = nullptr;
    if (::posix_memalign(&memory, 256, count * sizeof(T)) != 0) throw std::bad_alloc{};
    data_.reset(static_cast<T*>(std::memset(memory, 0xff, count * sizeof(T))));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return count_; }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  struct release {
    void operator()(T* memory) const { std::free(memory); }
  };

  std::size_t count_;
  std::unique_ptr<T, release> data_;
};

class kernel : bench::detail::pinned {
 public:
  /// Gives each `bench::wall_ticks()`. It is also the host's chance to act while the kernel runs.
  std::function<unsigned long long()> clock;

  virtual ~kernel() = default;
  [[nodiscard]] virtual std::size_t wave_size() const = 0;

  /// Returns when the grid has finished. Throws `fault`.
  template <class... Args>
  void operator()(const bench::rtc::geometry& g, Args... arguments) {
    void* pointers[] = {static_cast<void*>(&arguments)..., nullptr};
    launch(g, pointers, *bench::rtc::entry<Args...>("").arguments);
  }

  /// The same, with the arguments' addresses and their `rtc::argument_code`s.
  virtual void launch(const bench::rtc::geometry& g, void** arguments, const std::string& argument_codes) = 0;
};

}  // namespace kernels::host
