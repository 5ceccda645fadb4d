#include "tiled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "async_copies.hip.hpp"
#include "formats.hip.hpp"
#include "fragments.hip.hpp"
#include "instructions.hip.hpp"
#include "skinny.hip.hpp"
#include "stager.hip.hpp"
#include "support/matrix/instructions.hpp"
#include "tiled.hip.hpp"

namespace dnn::builtin {

using bench::ceil_div;

namespace {

double count_blocks(const product_size& size, const tiling& t) {
  return static_cast<double>(ceil_div(size.m, t.m)) * static_cast<double>(ceil_div(size.n, t.n)) *
         static_cast<double>(size.batches) * t.splits;
}

}  // namespace

std::vector<int> splits_to_try(const product_size& size, const tiling& requested) {
  if (!size.may_split) return {1};
  if (requested.splits != 0) return {requested.splits};
  std::vector<int> out{size.must_split ? 2 : 1};
  for (const int splits : {2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256})
    if (splits > out.back() && size.k / splits >= 256) out.push_back(splits);
  return out;
}

double cycles_to_add(const product_size& size, int splits, const bench::device_info& device) {
  const double bytes =
      4.0 * static_cast<double>(size.m) * static_cast<double>(size.n) * static_cast<double>(size.batches) * splits;
  return splits == 1 ? 0 : 4000 + bytes / (10.0 * device.compute_units);
}

void sort_by_cycles(std::vector<rated_tiling>& all) {
  std::stable_sort(all.begin(), all.end(),
                   [](const rated_tiling& a, const rated_tiling& b) { return a.cycles < b.cycles; });
}

tiled_plan::tiled_plan(arithmetic how, operand_orders orders, const bench::device_info& device, bool b_may_be_direct,
                       int promote_k)
    : how_{std::move(how)},
      orders_{std::move(orders)},
      device_{device},
      promote_k_{promote_k == 0 && how_.narrow_sums ? 128 : promote_k},
      allows_direct_{b_may_be_direct && orders_.b == "runs" && orders_.a != "runs_of_rows" && promote_k_ == 0 &&
                     how_.family != "vector units" && how_.b.bits >= 8 && how_.b.bits <= 16} {}

int tiled_plan::least_k(const tiling& t) const {
  return std::max({how_.k, how_.a.unit, how_.b.unit * (is_direct(t) ? 4 : 1)});
}

bench::rtc::source tiled_plan::source() {
  using namespace bench::embedded;
  return bench::rtc::source::join({matrix::source(), async_copies_hip(), formats_hip(), instructions_hip(),
                                   fragments_hip(), stager_hip(), skinny_hip(), tiled_hip()});
}

/// At least four waves, and more until a lane's sums leave room for the rest. NVIDIA's asynchronous copies need none.
tiled_plan::waves tiled_plan::waves_of(const tiling& t) const {
  if (is_direct(t)) return {1, std::clamp(t.n / 16, 1, t.n > 128 ? 8 : 4)};
  const bool roomy = how_.family == "mma" && is_async();
  const int sums_in_lane = (roomy ? 128 : 64) / (how_.wide_sums ? 2 : 1) / (promote_k_ != 0 ? 2 : 1);
  const int wanted = std::max(4, t.m * t.n / (device_.wave_size * sums_in_lane));
  waves out;
  while (out.down * out.across < wanted) {
    const int rows = t.m / out.down;
    const int columns = t.n / out.across;
    if (columns >= rows && columns >= 2 * std::max(how_.n, 16))
      out.across *= 2;
    else if (rows >= 2 * std::max(how_.m, 16))
      out.down *= 2;
    else
      break;
  }
  return out;
}

std::size_t tiled_plan::shared_bytes(const tiling& t) const {
  const auto row_bytes = [&t](const operand_format& f) { return t.k * f.bits / 8 + (f.bits == 4 ? 16 : 0); };
  const index stage = index{t.m} * row_bytes(how_.a) + index{is_direct(t) ? 0 : t.n} * row_bytes(how_.b);
  const index results = index{waves_of(t).down} * how_.m * (t.n + 8) * (how_.wide_sums ? 8 : 4);
  return as_size(std::max(stage * t.stages, results));
}

tiling tiled_plan::completed(tiling t) const {
  const bool k_is_open = t.k == 0;
  if (k_is_open) {
    const int row_bytes = t.m + t.n <= 96 ? 256 : t.m + t.n <= 192 || (is_async() && how_.family == "mma") ? 128 : 64;
    t.k = std::max(least_k(t), std::min(8 * row_bytes / how_.a.bits, promote_k_ != 0 ? promote_k_ : 512));
  }
  // Each lane then has about 128 bytes of loads in flight.
  if (k_is_open && is_direct(t)) t.k = std::min(512, how_.b.unit * (how_.family == "wmma" ? 4 : t.n < 128 ? 16 : 8));
  if (k_is_open && orders_.gathers()) t.k = std::max(least_k(t), std::min(t.k, 512 / how_.a.bits));
  const bool stages_are_open = t.stages == 0;
  if (stages_are_open) t.stages = is_async() && !is_direct(t) ? 3 : 2;
  while (stages_are_open && t.stages > 2 && shared_bytes(t) > device_.shared_bytes_per_block) --t.stages;
  while (k_is_open && t.k > least_k(t) && shared_bytes(t) > device_.shared_bytes_per_block) t.k /= 2;
  t.cluster = 0;
  t.portable = true;
  return t;
}

std::string tiled_plan::flaw_of(const tiling& t) const {
  const auto fits = [](int x, int least, int most) {
    return x >= least && x <= most && std::has_single_bit(static_cast<unsigned>(x));
  };
  const int least_n = std::max(how_.n, 16);
  const int most_k = promote_k_ != 0 ? promote_k_ : 512;
  if (!fits(t.m, 16, 256) || !fits(t.n, least_n, 256) || !fits(t.k, least_k(t), most_k))
    return fmt::format("a tile's m, n and k are powers of two here, from 16, {} and {} up to 256, 256 and {}", least_n,
                       least_k(t), most_k);
  if (is_direct(t) && t.stages != 2) return "a tile of so few rows has 2 stages";
  if (t.stages < 2 || t.stages > 8) return "there must be 2 to 8 stages";
  if (const waves w = waves_of(t); w.down * w.across * device_.wave_size > 1024)
    return "the tile needs more than 1024 threads";
  if (shared_bytes(t) <= device_.shared_bytes_per_block) return {};
  return fmt::format("the tile needs {} of shared memory, and a block can have {}", bench::size_text(shared_bytes(t)),
                     bench::size_text(device_.shared_bytes_per_block));
}

/// A compute unit is limited by its arithmetic and its loads; or, with too few blocks on it, by the memory's latency.
double tiled_plan::cycles(const product_size& size, const tiling& t) const {
  const double each = std::ceil(count_blocks(size, t) / device_.compute_units);
  const double resident = std::clamp(
      std::floor(static_cast<double>(device_.shared_bytes_per_unit) / static_cast<double>(shared_bytes(t))), 1.0, 4.0);
  const double products_per_cycle = how_.a.bits >= 32 ? 128 : 25600 / how_.a.bits;
  const double busy =
      t.m * t.n / products_per_cycle + (t.m * how_.a.bits + t.n * how_.b.bits) / (is_direct(t) ? 640.0 : 880.0);
  const double waiting = (is_direct(t) ? 1000.0 : 1500.0) / (t.k * (t.stages - 1));
  const auto length = static_cast<double>(bench::round_up(as_size(ceil_div(size.k, t.splits)), as_size(t.k)));
  return std::max(each * busy, std::ceil(each / resident) * waiting) * length + each * (500 + t.m * t.n / 8.0) +
         cycles_to_add(size, t.splits, device_);
}

std::vector<rated_tiling> tiled_plan::tilings(const product_size& size, const tiling& requested) const {
  std::vector<std::pair<int, int>> shapes{{128, 128}, {128, 64}, {64, 128}, {64, 64}, {32, 64}, {16, 64}};
  if (is_async()) shapes.emplace_back(128, 256);
  if (allows_direct_) shapes.insert(shapes.end(), {{32, 128}, {16, 128}});
  if (requested.m != 0) shapes = {{requested.m, requested.n}};
  std::vector<rated_tiling> out;
  std::string flaw;
  for (const auto& [m, n] : shapes) {
    tiling t = requested;
    t.m = m;
    t.n = n;
    t = completed(t);
    if (flaw = flaw_of(t); !flaw.empty()) continue;
    // More waves would leave each too few registers.
    if (const waves w = waves_of(t); requested.m == 0 && w.down * w.across > 8) continue;
    for (const int splits : splits_to_try(size, requested)) {
      t.splits = splits;
      // A block that has a compute unit to itself can use the rest of its shared memory.
      tiling deeper = t;
      ++deeper.stages;
      const bool deepens = requested.stages == 0 && t.stages == 3 && count_blocks(size, t) <= device_.compute_units &&
                           flaw_of(deeper).empty();
      out.push_back({deepens ? deeper : t, cycles(size, t)});
    }
  }
  if (out.empty()) throw bench::skip{flaw};
  sort_by_cycles(out);
  return out;
}

config tiled_plan::config_of(const tiling& t) const {
  const waves w = waves_of(t);
  return config{}
      .member(fmt::format("  static constexpr auto a_order = dnn::order::{}, b_order = dnn::order::{};", orders_.a,
                          orders_.b))
      .type("instruction", how_.instruction)
      .type("a_format", how_.a.name)
      .type("b_format", how_.b.name)
      .number("tile_m", t.m)
      .number("tile_n", t.n)
      .number("tile_k", t.k)
      .number("waves_m", w.down)
      .number("waves_n", w.across)
      .number("stages", t.stages)
      .flag("b_direct", is_direct(t))
      .number("promote_k", promote_k_);
}

bench::rtc::geometry tiled_plan::geometry_of(const tiling& t, index blocks) const {
  const waves w = waves_of(t);
  return {as_size(narrowed(blocks, "tiles")), as_size(index{w.down} * w.across * device_.wave_size), shared_bytes(t)};
}

std::string tiled_plan::method_of(const tiling& t) const {
  return fmt::format("{}, tile {}x{}x{}, {} stages", how_.family, t.m, t.n, t.k, t.stages);
}

}  // namespace dnn::builtin
