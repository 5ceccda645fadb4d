// Kernels compiled at run time, and typed launches of them.
#pragma once

#include <bench/measure/context.hpp>
#include <bench/rtc/compiler.hpp>

namespace bench::rtc {

/// Wide, so that a count which is too large is an error and not a smaller grid.
struct extent {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;

  // NOLINTNEXTLINE(google-explicit-constructor): most grids are one number
  extent(std::size_t width = 1, std::size_t height = 1, std::size_t depth = 1) : x{width}, y{height}, z{depth} {}
};

struct geometry {
  /// In blocks.
  extent grid = {};
  extent block = {};
  std::size_t dynamic_shared_bytes = 0;
};

/// A loaded kernel. It lives as long as its device.
struct function {
  void* handle = nullptr;
  std::string expression;
  rtc::resources resources;
};

/// A device that can compile and launch kernels.
class target : public device {
 public:
  /// One function for each kernel of the request. The same request is compiled and loaded only once.
  virtual std::vector<function> load(const request& r) = 0;
  virtual void launch(const function& f, const geometry& g, bench::stream s, void** arguments) = 0;
  /// How many blocks of this size a multiprocessor can hold at once.
  virtual int resident_blocks(const function& f, std::size_t block_threads, std::size_t dynamic_shared_bytes) = 0;
  /// The rate of `bench::wall_ticks()` in a kernel.
  [[nodiscard]] virtual double wall_ticks_per_second() const = 0;

  /// Skips the case on any other device.
  static target& of(device& d) {
    auto* found = dynamic_cast<target*>(&d);
    if (found == nullptr)
      throw skip{detail::text("run-time kernels need a GPU, and this device is the %s", d.info().backend.c_str())};
    return *found;
  }
};

/// A kernel that takes `Args`. Compiling fails if its parameters differ from them in number, size or kind.
template <class... Args>
class kernel {
  static_assert((std::is_trivially_copyable_v<Args> && ...), "a kernel's arguments are copied byte by byte");

 public:
  /// What the constructor compiles, for checking a kernel without a GPU.
  static request request_for(const source& text, std::string expression, std::vector<std::string> flags = {}) {
    return {text, {entry<Args...>(std::move(expression))}, std::move(flags)};
  }

  kernel(device& d, const source& text, std::string expression, std::vector<std::string> flags = {})
      : target_{&target::of(d)},
        function_{target_->load(request_for(text, std::move(expression), std::move(flags))).front()} {}

  /// Also adds the kernel's register, spill and shared-memory counts to the result.
  kernel(context& ctx, const source& text, std::string expression, std::vector<std::string> flags = {})
      : kernel{ctx.device(), text, std::move(expression), std::move(flags)} {
    const rtc::resources& r = resources();
    if (r.registers >= 0) ctx.metric("registers", r.registers);
    if (r.spills >= 0) ctx.metric("spills", r.spills);
    if (r.shared_bytes >= 0) ctx.metric("shared_bytes", r.shared_bytes);
  }

  void operator()(stream s, const geometry& g, Args... arguments) const {
    void* pointers[] = {static_cast<void*>(&arguments)..., nullptr};
    target_->launch(function_, g, s, pointers);
  }

  [[nodiscard]] const rtc::resources& resources() const { return function_.resources; }
  [[nodiscard]] int resident_blocks(std::size_t block_threads, std::size_t dynamic_shared_bytes = 0) const {
    return target_->resident_blocks(function_, block_threads, dynamic_shared_bytes);
  }

 private:
  target* target_;
  function function_;
};

}  // namespace bench::rtc
