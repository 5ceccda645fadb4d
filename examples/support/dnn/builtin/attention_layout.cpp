#include "attention_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace dnn::builtin {

using bench::ceil_div;

attention_divider::attention_divider(attention_backward op, bench::device_info device, const tiling& requested)
    : op_{std::move(op)}, device_{std::move(device)}, requested_{requested} {
  for (const int size : {requested.m, requested.n})
    if (size != 0 && size != 16 && size != 32 && size != 64 && size != 128)
      throw bench::skip{"a tile of attention has sides of 16, 32, 64 or 128"};
  const attention& f = op_.forward;
  const dtype type = f.q.type;
  const auto is_plain = [](dtype t) { return t == dtype::fp32 || t == dtype::fp16 || t == dtype::bf16; };
  if (!(is_plain(type) || (is_fp8(type) && !op_.d_o)) || !is_plain(f.o.type) || f.k.type != type || f.v.type != type ||
      (op_.d_o && op_.d_o.type != type))
    throw bench::skip{"the built-in attention takes q, k and v of one type: fp16, bf16, fp32 or, forward, FP8"};
  if (f.stats && f.stats.type != dtype::fp32) throw bench::skip{"the built-in attention has its statistics in fp32"};
  if (std::max(f.q.dim(3), f.v.dim(3)) > 256) throw bench::skip{"the built-in attention takes heads of up to 256"};
  if (std::max(f.queries() * f.heads(), f.keys()) >= longest_sequence)
    throw bench::skip{"the built-in attention counts rows in 29 bits"};
  how_ = arithmetic_for(type, is_fp8(type) ? dtype::bf16 : type, device_);
  if (how_.emulated_in == dtype::fp32)
    throw bench::skip{fmt::format("the built-in attention needs matrix units for {}", name_of(type))};
  for (const tensor* t :
       std::initializer_list<const tensor*>{&f.q, &f.k, &f.v, &f.o, &op_.d_o, &op_.d_q, &op_.d_k, &op_.d_v})
    in_runs_ = in_runs_ && (!*t || (t->has_aligned_runs(3) && t->dim(3) * t->element_bytes() % 16 == 0));
  sharers_ = std::gcd(f.heads() / f.k.dim(1), f.heads() / f.v.dim(1));
}

std::vector<attention_job> attention_divider::backward_jobs() const {
  const attention& f = op_.forward;
  // With large heads, a lane has too few registers for both gradients.
  const index room =
      device_.backend == "cuda" && f.q.element_bytes() == 2 && !f.bias ? 256 : index{4} * device_.wave_size;
  if (f.q.dim(3) + f.v.dim(3) > room || op_.d_k.type != op_.d_v.type)
    return {{"by_queries"}, {"by_keys", true, false}, {"by_keys", false, true}};
  const attention_job both{"by_keys", true, true};
  const attention_layout l = layout_of(both);
  if (l.on_hopper && l.d == 128 && l.block_rows == 128 && l.tile == 64 && !op_.d_bias && op_.d_q.element_bytes() == 2)
    return {{"by_keys", true, true, true}};
  return {{"by_queries"}, both};
}

attention_layout attention_divider::layout_of(const attention_job& j) const {
  const attention& f = op_.forward;
  attention_layout l{.on_hopper = suits_hopper()};
  const int grain = l.on_hopper ? 64 : std::max({16, how_.k, how_.n});
  l.d = static_cast<int>(ceil_div(f.q.dim(3), grain)) * grain;
  l.dv = static_cast<int>(ceil_div(f.v.dim(3), grain)) * grain;
  // A wave with 32 rows reads half as much shared memory for each product, if it has the registers.
  const bool doubles_rows = j.pass == "forward" && std::max(l.d, l.dv) <= 128 && !f.bias && in_runs_ &&
                            how_.a.bits == 16 && (how_.family == "mma" || (how_.family == "mfma" && !f.k_pages));
  const int most_rows = (l.on_hopper || doubles_rows) && kept_rows(j) > 64 ? 128 : 64;
  for (l.block_rows = requested_.m != 0 ? requested_.m : most_rows; l.block_rows >= (l.on_hopper ? 64 : 16);
       l.block_rows /= 2) {
    l.wave_rows = doubles_rows && l.block_rows == 128 ? 32 : 16;
    for (l.tile = requested_.n != 0 ? std::max(requested_.n, grain) : longest_tile(j, l);
         l.tile >= std::max(grain, requested_.n); l.tile /= 2) {
      if (!fit(j, l)) continue;
      share_out(j, l);
      return l;
    }
  }
  throw bench::skip{"these heads do not fit in the device's shared memory"};
}

int attention_divider::box_lines() const {
  return op_.forward.k_pages ? static_cast<int>(std::gcd(op_.forward.k.dim(2), 64)) : 64;
}

index attention_divider::kept_rows(const attention_job& j) const {
  return j.pass == "by_keys" ? op_.forward.keys() : op_.forward.queries() * sharers_;
}

bool attention_divider::suits_hopper() const {
  const attention& f = op_.forward;
  const auto fits = [](int asked) { return asked == 0 || asked == 64 || asked == 128; };
  bool suits = device_.arch == "sm_90" && !requested_.portable && fits(requested_.m) && fits(requested_.n) &&
               in_runs_ && f.q.element_bytes() == 2 && box_lines() >= 8;
  // In decoding, the portable kernel reads long rows of the cache faster, if it has blocks enough to end evenly.
  const bool decodes_many = !op_.d_o && f.queries() * sharers_ <= 16 && f.q.dim(3) >= 128 &&
                            f.batch() * f.heads() / sharers_ >= 3 * index{device_.compute_units};
  suits = suits && (!decodes_many || requested_.m != 0);
  for (const tensor* t : {&f.q, &f.k, &f.v, &op_.d_o})
    for (int axis = 0; axis < t->rank(); ++axis) suits = suits && (t->stride(axis) != 0 || t->dim(axis) == 1);
  return suits;
}

/// The longest that leaves registers for a wave's sums, after its scores and any loads that pass through registers.
int attention_divider::longest_tile(const attention_job& j, const attention_layout& l) const {
  const attention& f = op_.forward;
  const bool is_forward = j.pass == "forward";
  const int sums = (is_forward || j.d_v ? l.dv : 0) + (j.pass == "by_queries" || j.d_k ? l.d : 0);
  // Where a query sees few keys, a mask would hide much of a long tile.
  const bool is_short = bench::attention_pairs(f.queries(), f.keys(), f.band) <
                        std::min(192.0, 0.75 * static_cast<double>(f.keys())) * static_cast<double>(f.queries());
  if (l.on_hopper) return is_forward && sums <= 128 && !f.bias && !is_short ? 128 : 64;
  const int loaded = is_async() ? 0 : (l.d + l.dv) * how_.a.bits / 128 * (in_runs_ ? 1 : 4);
  const int each = (is_forward ? 32 : 48) * (f.bias ? 2 : 1) + (l.wave_rows - 16) * 3 / 4 + loaded;
  const int registers = how_.family == "mma" ? 216 : how_.family == "wmma" ? 110 : 160;
  int tile = 64;
  while (tile > std::max({16, how_.k, how_.n}) && (l.wave_rows * sums + tile * each) / device_.wave_size > registers)
    tile /= 2;
  return tile;
}

/// attention_tiles.hip and attention_hopper_loads.hip say what lies in shared memory.
bool attention_divider::fit(const attention_job& j, attention_layout& l) const {
  const int size = how_.a.bits / 8;
  const int kept = l.block_rows * (l.d + (j.pass == "forward" ? 0 : l.dv)) * size;
  const int stage = l.tile * ((l.d + l.dv) * size + (l.on_hopper && j.pass == "by_keys" ? 8 : 0));
  const int rest = l.on_hopper ? 1024 + 256 + (j.d_q ? 2 * l.block_rows * l.tile * size : 0)
                               : 32 * l.tile + (how_.family == "mma" ? 0 : l.block_rows * l.tile * size);
  const int room = static_cast<int>(device_.shared_bytes_per_block) - rest;
  l.kept_stages = l.on_hopper && 2 * kept + 2 * stage <= room && !j.d_q ? 2 : 1;
  const int fitting = (room - l.kept_stages * kept) / stage;
  l.stages = l.on_hopper ? std::clamp(requested_.stages != 0 ? requested_.stages : fitting, 2, 4) : is_async() ? 2 : 1;
  l.threads = as_size(l.on_hopper ? 2 * l.block_rows + 128 : l.block_rows / l.wave_rows * device_.wave_size);
  l.shared_bytes = as_size(rest + l.kept_stages * kept + l.stages * stage);
  return l.stages <= fitting;
}

void attention_divider::share_out(const attention_job& j, attention_layout& l) const {
  const attention& f = op_.forward;
  const index units = device_.compute_units;
  const index unsplit = ceil_div(kept_rows(j), l.block_rows) * f.batch() * (f.heads() / sharers_);
  const double pairs = bench::attention_pairs(f.queries(), f.keys(), f.band);
  const double tiles = pairs * static_cast<double>(sharers_) / static_cast<double>(kept_rows(j) * l.tile);
  // The keys are split until the device is full, as long as each slice has a few tiles.
  if (j.pass == "forward")
    l.splits = requested_.splits != 0
                   ? requested_.splits
                   : static_cast<int>(std::clamp<index>(
                         std::min(units * (l.on_hopper ? 1 : 4) / unsplit, static_cast<index>(tiles / 2)), 1, 128));
  l.blocks = l.shares = narrowed(unsplit * l.splits, "blocks");
  if (!l.on_hopper || f.q_lengths || f.kv_lengths || l.shares <= units) return;
  // A block that stays hides the start of each share, which takes as long as two tiles. But then the shares are dealt
  // in advance, so they must be even: under a mask, a long one goes with a short one.
  const bool is_masked = pairs < bench::attention_pairs(f.queries(), f.keys()) && kept_rows(j) > l.block_rows;
  const int in_turn = is_masked ? 2 : 1;
  const auto staying = static_cast<double>(ceil_div(l.shares, in_turn * units) * in_turn);
  const double leaving = is_masked ? l.shares / static_cast<double>(units) + 0.5 : staying;
  if (staying * (tiles + 1) > leaving * (tiles + 3)) return;
  l.shares_in_turn = in_turn;
  l.blocks = static_cast<int>(std::min<index>(units, ceil_div(l.shares, in_turn)));
}

}  // namespace dnn::builtin
