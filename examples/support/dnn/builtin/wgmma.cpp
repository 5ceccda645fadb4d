// The instruction names each of its registers, so C++ cannot write it for any width.
#include <fmt/ranges.h>

#include "async_copies.hip.hpp"
#include "cluster.hip.hpp"
#include "hopper.hip.hpp"
#include "hopper.hpp"

namespace dnn::builtin {
namespace {

const char* shape_and_types(dtype type) {
  switch (type) {
    case dtype::fp16: return "k16.f32.f16.f16";
    case dtype::bf16: return "k16.f32.bf16.bf16";
    case dtype::fp8_e4m3: return "k32.f32.e4m3.e4m3";
    case dtype::fp8_e5m2: return "k32.f32.e5m2.e5m2";
    default: return "k32.s32.s8.s8";
  }
}

/// The first operand is a descriptor, or four registers.
std::string multiply_add(dtype type, int width, bool in_registers) {
  int count = 0;
  const auto next = [&count](int operands) {
    std::string out;
    while (operands-- > 0) bench::detail::append(out, ", ", fmt::format("%{}", count++));
    return out;
  };
  std::vector<std::string> outputs(as_size(width / 2));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = fmt::format(R"("+{}"(c[{}]))", type == dtype::int8 ? 'r' : 'f', i);
  const std::string sums = next(width / 2);
  const std::string a = in_registers ? "{" + next(4) + "}" : next(1);
  const std::string b = next(1);
  const std::string accumulate = next(1);
  const std::string transposed = next(in_registers ? 1 : 2);
  return fmt::format(
      R"(
  template <bool AT, bool BT>
  static __device__ void multiply_add(sum (&c)[{}], {}, u64 b, int accumulate) {{
    asm volatile("{{\n\t.reg .pred p;\n\tsetp.ne.b32 p, {}, 0;\n\twgmma.mma_async.sync.aligned.m64n{}{} {{{}}}, {}, {}, p{};\n\t}}"
                 : {} : {}, "l"(b), "r"(accumulate), {}"n"(int{{BT}}));
  }})",
      width / 2, in_registers ? "const u32 (&a)[4]" : "u64 a", accumulate, width, shape_and_types(type), sums, a, b,
      type == dtype::int8 ? ""
      : is_fp8(type)      ? ", 1, 1"
                          : ", 1, 1, " + transposed,
      fmt::join(outputs, ", "), in_registers ? R"("r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]))" : R"("l"(a))",
      in_registers ? "" : R"("n"(int{AT}), )");
}

}  // namespace

bench::rtc::source hopper_source(dtype type, const std::set<int>& widths) {
  bench::rtc::source out = bench::rtc::source::join(
      {bench::embedded::async_copies_hip(), bench::embedded::cluster_hip(), bench::embedded::hopper_hip()});
  for (const int width : widths)
    out = bench::rtc::source::join(
        {out,
         {"wgmma", fmt::format("template <>\nstruct dnn::hopper::wgmma<dnn::{}, {}> {{\n  using sum = {};{}{}\n}};\n",
                               name_of(type), width, type == dtype::int8 ? "int" : "float",
                               multiply_add(type, width, false), multiply_add(type, width, true))}});
  return out;
}

}  // namespace dnn::builtin
