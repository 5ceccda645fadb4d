// An operation as launches of run-time kernels. Making one needs no device, so any architecture's can be inspected.
#pragma once

#include <fmt/format.h>

#include <bench/dnn/operation.hpp>
#include <bench/rtc/kernel.hpp>

#include "tiling.hpp"

namespace dnn::builtin {

/// Every kernel takes one struct, which a .hip file defines for both the host and the device.
struct step {
  bench::rtc::request request;
  bench::rtc::geometry geometry;
  /// The bytes of that struct.
  std::function<std::string(const addresses&, void* workspace)> arguments;
};

struct program {
  std::vector<step> steps;
  std::size_t workspace_bytes = 0;
  /// As in `prepared`.
  std::string method = {};
  std::optional<dtype> emulated_in = {};
};

/// Throws `bench::skip` for what the kernels cannot do.
program lower(const attention& op, const bench::device_info& device, const tiling& requested);
program lower(const attention_backward& op, const bench::device_info& device, const tiling& requested);
program lower(const convolution& op, const bench::device_info& device, const tiling& requested);
program lower(const grouped_matmul& op, const bench::device_info& device, const tiling& requested);
program lower(const grouped_matmul_backward& op, const bench::device_info& device, const tiling& requested);
program lower(const dequantise& op, const bench::device_info& device, const tiling& requested);
program lower(const pointwise& op, const bench::device_info& device, const tiling& requested);
program lower(const pooling& op, const bench::device_info& device, const tiling& requested);
program lower(const pooling_backward& op, const bench::device_info& device, const tiling& requested);
program lower(const quantise& op, const bench::device_info& device, const tiling& requested);
program lower(const reduction& op, const bench::device_info& device, const tiling& requested);
program lower(const matmul& op, const bench::device_info& device, const tiling& requested);
program lower(const moe_routing& op, const bench::device_info& device, const tiling& requested);
program lower(const normalisation& op, const bench::device_info& device, const tiling& requested);
program lower(const normalisation_backward& op, const bench::device_info& device, const tiling& requested);
program lower(const rope& op, const bench::device_info& device, const tiling& requested);
program lower(const softmax& op, const bench::device_info& device, const tiling& requested);
program lower(const top_k& op, const bench::device_info& device, const tiling& requested);

inline program program_of(const operation& op, const bench::device_info& device, const tiling& requested = {}) {
  return std::visit([&](const auto& known) { return lower(known, device, requested); }, op);
}

/// The compile-time half of a kernel's arguments: the members of a struct `config` that its template reads.
class config {
 public:
  config& type(const char* name, const std::string& type) {
    text_ += fmt::format("  using {} = {};\n", name, type);
    return *this;
  }
  config& type(const char* name, dtype t) { return type(name, std::string{"dnn::"} + name_of(t)); }
  config& number(const char* name, index x) {
    const bool is_long = x > INT32_MAX || x < INT32_MIN;
    text_ += fmt::format("  static constexpr {} {} = {};\n", is_long ? "long long" : "int", name, x);
    return *this;
  }
  config& flag(const char* name, bool on) {
    text_ += fmt::format("  static constexpr bool {} = {};\n", name, on);
    return *this;
  }
  /// Any other member, as source text.
  config& member(const std::string& text) {
    text_ += text + "\n";
    return *this;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct kernel_text {
  /// It follows kernels/numbers.hip.
  bench::rtc::source source;
  /// A template `dnn::NAME<config>(const dnn::ARGUMENTS&)` in that source.
  std::string name;
  std::string arguments;
  /// More attributes of the kernel.
  std::string attributes = {};
  /// The compiler leaves registers for so many threads on a compute unit, if those are more than a block's.
  std::size_t resident = 0;
};

/// The attribute of a kernel whose neighbouring blocks form clusters.
inline std::string cluster_of(index blocks) {
  return blocks > 1 ? fmt::format("__cluster_dims__({}, 1, 1)", blocks) : "";
}

/// The source, and a kernel of the template's name that calls it.
bench::rtc::source whole_source(const kernel_text& kernel, const config& c, std::size_t threads);

/// `make(at, workspace)` gives the struct of arguments.
template <class Make>
step step_of(const kernel_text& kernel, const config& c, const bench::rtc::geometry& g, const Make& make) {
  using arguments = std::invoke_result_t<Make, const addresses&, void*>;
  return {bench::rtc::kernel<arguments>::request_for(whole_source(kernel, c, g.block.x), kernel.name), g,
          [make](const addresses& at, void* workspace) {
            const arguments made = make(at, workspace);
            return std::string(reinterpret_cast<const char*>(&made), sizeof made);
          }};
}

/// Skips the case if a size does not fit the kernels' 32 bits, with room for rounding up to a tile.
inline int narrowed(index size, const char* what) {
  if (size > INT32_MAX - (1 << 16))
    throw bench::skip{std::string{"the built-in kernels count "} + what + " in 31 bits"};
  return static_cast<int>(size);
}

inline std::size_t as_size(index count) { return static_cast<std::size_t>(count); }

}  // namespace dnn::builtin
