// Buffers, and operations on them.
#pragma once

#include <bench/dnn/engine.hpp>
#include <bench/measure/close.hpp>
#include <bench/measure/storage.hpp>
#include <map>

namespace dnn {

/// The kind of e4m3 that a device multiplies.
inline dtype e4m3_of(const bench::device_info& device) {
  return device.arch == "gfx942" ? dtype::fp8_e4m3_fnuz : dtype::fp8_e4m3;
}

struct storage {
  bench::role role;
  dtype type;
  std::size_t count;
  /// Unset: as the options say.
  std::optional<bench::init> how = {};

  [[nodiscard]] std::size_t bytes() const { return bench::checked_product(count, info_of(type).bytes); }
};

/// A problem as an engine that takes whole graphs runs it.
struct fused_form {
  whole_graph graph;
  /// They replace the problem's own, slot for slot, and may be more.
  std::vector<storage> buffers;
  /// By slot. These tensors have memory only during the preparations and the check, so that rotation does not count
  /// them.
  std::map<int, std::size_t> virtual_bytes = {};
  /// Why no such engine can run it, or "".
  std::string obstacle = {};
};

struct problem {
  std::vector<storage> buffers;
  /// They run once, untimed, and compute inputs that must agree with others: a backward pass's statistics, say.
  std::vector<operation> preparations;
  std::vector<operation> operations;
  bench::work work;
  /// Only a graph file has one.
  std::optional<fused_form> fused = {};

  /// A new buffer and its packed, row-major view.
  tensor add(bench::role role, dtype type, extents dims, std::optional<bench::init> how = {}) {
    tensor t = tensor::packed(static_cast<int>(buffers.size()), type, std::move(dims));
    buffers.push_back({role, type, static_cast<std::size_t>(t.span()), std::move(how)});
    return t;
  }
  tensor input(dtype type, extents dims, std::optional<bench::init> how = {}) {
    return add(bench::role::input, type, std::move(dims), std::move(how));
  }
  tensor output(dtype type, extents dims) { return add(bench::role::output, type, std::move(dims)); }

  /// Says which operation a failure is of, if there are several.
  [[nodiscard]] bench::verdict naming_operation(std::size_t place, bench::verdict v) const {
    if (!v.passed && operations.size() > 1)
      v.reason = "operation " + std::to_string(place + 1) + " (" + name_of(operations[place]) + "): " + v.reason;
    return v;
  }
};

}  // namespace dnn
