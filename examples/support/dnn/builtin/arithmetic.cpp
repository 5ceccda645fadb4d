#include <fmt/format.h>

#include "support/matrix/instructions.hpp"
#include "tiled.hpp"

namespace dnn::builtin {
namespace {

int bits_of(dtype t) { return t == dtype::mxfp4 ? 4 : 8 * static_cast<int>(info_of(t).bytes); }

operand_format format_for(dtype stored, dtype held, bool quantise = false) {
  if (quantise)
    return {fmt::format("dnn::quantised<dnn::{}, dnn::{}>", name_of(stored), name_of(held)), 32, 32, bits_of(held)};
  if (stored == dtype::mxfp4) return {fmt::format("dnn::mxfp4_as<dnn::{}>", name_of(held)), 32, 16, bits_of(held)};
  const int count = 128 / bits_of(stored);
  if (stored == held) return {fmt::format("dnn::as_stored<dnn::{}>", name_of(held)), count, count, bits_of(held), true};
  return {fmt::format("dnn::widened<dnn::{}, dnn::{}>", name_of(stored), name_of(held)), count, count, bits_of(held)};
}

std::optional<matrix::instruction> instruction_for(dtype type, const bench::device_info& device) {
  for (const matrix::instruction& i : matrix::instructions_of(device.arch))
    if (i.type == type && i.family != matrix::family::wgmma) return i;
  return std::nullopt;
}

}  // namespace

arithmetic arithmetic_for(dtype a, dtype b, const bench::device_info& device, bool quantise_a) {
  for (const dtype t : {a, b})
    if ((t > dtype::mxfp4 && t != dtype::int8) || t == dtype::tf32 || (t == dtype::fp64 && a != b))
      throw bench::skip{fmt::format("the built-in kernels do not multiply {} by {}", name_of(a), name_of(b))};
  const dtype meant = quantise_a ? dtype::mxfp4 : a;
  const auto on = [&](const matrix::instruction& i, dtype a_held) {
    // The k at which each lane of an AMD wave has 16 bytes of a row. RDNA 3 gives every lane the whole row.
    const int piece_k = 128 / bits_of(i.type) * (device.arch.starts_with("gfx11") ? 1 : device.wave_size / 16);
    const bool in_pieces =
        i.family != matrix::family::mma && i.type != dtype::mxfp4 && static_cast<int>(i.k) <= piece_k;
    return arithmetic{in_pieces ? "dnn::in_pieces<" + i.name() + ">" : i.name(),
                      name_of(i.family),
                      static_cast<int>(i.m),
                      static_cast<int>(i.n),
                      in_pieces ? piece_k : static_cast<int>(i.k),
                      format_for(a, a_held, quantise_a),
                      format_for(b, i.type),
                      i.type == dtype::fp64,
                      i.has_narrow_sums()};
  };
  if (const auto native = instruction_for(b, device)) {
    if (meant == b) return on(*native, b);
    if (meant == dtype::fp8_e4m3 && b == dtype::mxfp4) {
      arithmetic mixed = on(*native, a);
      mixed.instruction = "dnn::mfma_fp8_by_mxfp4";
      return mixed;
    }
  }
  const auto fits_bf16 = [](dtype t) { return is_fp8(t) || t == dtype::mxfp4 || t == dtype::bf16; };
  if (const auto wider = instruction_for(dtype::bf16, device); wider && fits_bf16(a) && fits_bf16(b)) {
    arithmetic decoded = on(*wider, dtype::bf16);
    decoded.emulated_in = dtype::bf16;
    return decoded;
  }
  const dtype held = arithmetic_of(a);
  const bool verbatim = a == held && b == held;
  return {fmt::format("dnn::lanes<dnn::{}>", name_of(held)),
          "vector units",
          16,
          device.wave_size / 2,
          128 / bits_of(held),
          format_for(a, held, quantise_a),
          format_for(b, held),
          held == dtype::fp64,
          false,
          verbatim ? std::nullopt : std::optional{held}};
}

}  // namespace dnn::builtin
