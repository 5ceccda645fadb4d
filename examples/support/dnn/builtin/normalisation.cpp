// The normalisations and softmax, as passes over groups.
#include <fmt/format.h>

#include "groups.hpp"

namespace dnn::builtin {
namespace {

using bench::ceil_div;
using cut = group_layout::cut;

/// Adds the steps of one pass after another to a program.
class passes {
 public:
  explicit passes(const bench::device_info& device)
      : units_{device.compute_units},
        shared_bytes_{static_cast<index>(device.shared_bytes_per_unit)},
        on_nvidia_{device.backend == "cuda"},
        has_clusters_{device.arch == "sm_90"} {}

  std::size_t reserve(index count, dtype type) {
    const std::size_t first = out_.workspace_bytes;
    out_.workspace_bytes += bench::round_up(as_size(count) * info_of(type).bytes, 256);
    return first;
  }

  /// A pass that needs no totals.
  void map(const group_pass& pass) {
    const group_layout l{pass};
    const cut c = cut_of(l, l.in_columns() ? 8 : 4);
    launch("map_groups", l, c);
    describe(l, c, "one pass");
  }

  void reduce(const group_pass& pass) {
    const group_layout l{pass};
    const cut c = cut_of(l, pass.of[role::d_y] ? 4 : 8);
    if (c.parts == 1) {
      launch("whole_groups", l, c);
      return describe(l, c, "in registers");
    }
    if (!share(l, c)) read_twice(l, c);
  }

  /// Both passes in one, for rows that fit a block's registers beside their sums. False if they do not.
  bool differentiate_rows(const group_pass& rows, const group_pass& parameters) {
    const group_layout l{rows};
    const index packs = std::min(l.inner(), 16 / std::max<index>(l.run(), rows.real() == dtype::fp64 ? 8 : 4));
    const index team = power_of_two_from(ceil_div(l.inner(), packs));
    if (l.in_columns() || l.size() == 1 || team > 2 * team_block) return false;
    cut c{.team = team, .packs = ceil_div(l.inner(), team), .threads = std::max(team, team_block)};
    const index blocks = std::min(l.blocks(c), units_ * 2 * team_block / c.threads);
    c.parts = blocks * c.threads / team;
    const group_layout::places where{reserve(2 * c.parts * l.size(), rows.real()), reserve(2 * l.size(), rows.real())};
    config settings = l.config_of(c);
    settings.flag("prefetch", c.packs * l.run_bytes() <= 32)
        .flag("sums_bias", static_cast<bool>(parameters.of[role::first]));
    out_.steps.push_back(l.launch("differentiate_rows", settings, blocks_of(blocks, c.threads), l.arguments(c), where));
    combine(parameters, c.parts, 1, where);
    describe(l, c, "in registers, with their sums");
    return true;
  }

  program finish() { return std::move(out_); }

 private:
  /// A thread holds at most `most` runs of 16 bytes, and half as many where that is enough for a group.
  [[nodiscard]] cut cut_of(const group_layout& l, index most) const {
    index width = l.in_columns() ? std::min<index>(16, power_of_two_from(l.outer())) : 1;
    while (width > 4 && ceil_div(l.outer(), width) * width * 7 > l.outer() * 8) width /= 2;
    if (l.run_bytes() < 8) most *= 2;
    const bool fills_device = l.outer() * l.inner() >= units_ * 4 * team_block;
    const index wanted = !fills_device ? 1 : l.in_columns() ? most : most / 2;
    // Eight threads cover a cache line.
    const index fewest = l.in_columns() ? 1 : std::min<index>(8, power_of_two_from(l.inner()));
    const index team = std::clamp(power_of_two_from(ceil_div(l.inner(), wanted)), fewest, team_block / width);
    const index packs = ceil_div(l.inner(), team * ceil_div(l.inner(), team * most));
    return {team, packs, ceil_div(l.inner(), team * packs), width};
  }

  /// Parts of at most `most` tiles, as even as can be.
  static cut joined(cut c, index most) {
    const index tiles = c.parts;
    c.parts = ceil_div(tiles, most);
    c.tiles = ceil_div(tiles, c.parts);
    return c;
  }

  /// The tiles that each of so many blocks on a compute unit can hold.
  [[nodiscard]] index room(const group_layout& l, const cut& c, index blocks) const {
    return 1 + std::max<index>(shared_bytes_ / blocks - 2048, 0) / l.tile_bytes(c);
  }

  /// The cut that wastes least, among those in which one or two blocks hold a row and each has half of a compute unit.
  /// So few blocks hardly wait for each other. Empty if the rows are too long, or too few to fill the device.
  [[nodiscard]] std::optional<cut> in_halves(const group_layout& l, cut c) const {
    const auto runs = [](const cut& x) { return x.parts * x.tiles * x.packs; };
    std::optional<cut> best;
    for (const index packs : {4, 5}) {
      c.packs = packs;
      c.parts = ceil_div(l.inner(), c.team * packs);
      const cut held = joined(c, room(l, c, 2));
      if (held.parts <= 2 && 4 * l.outer() * held.parts >= 3 * units_ && (!best || runs(held) < runs(*best)))
        best = held;
    }
    if (!best || l.outer() * best->parts > units_) return best;
    // A block that has a compute unit to itself gets the threads of two.
    c = {.team = 2 * c.team, .packs = best->packs, .threads = 2 * c.threads};
    c.parts = ceil_div(l.inner(), c.team * c.packs);
    return joined(c, ceil_div(c.parts, best->parts));
  }

  /// Several blocks hold each row, so that it is read once. False if they cannot.
  bool share(const group_layout& l, cut c) {
    const group_pass& pass = l.pass();
    if (l.in_columns() || !pass.of[role::y] || pass.real() != dtype::fp32) return false;
    // A block keeps its part on the chip while it waits for the others, so the speed depends on how much a compute unit
    // holds. On NVIDIA, shared memory holds more than the registers can spare.
    if (on_nvidia_ && l.run_bytes() == 16) c.packs = std::min<index>(c.packs, 4);
    c.parts = ceil_div(l.inner(), c.team * c.packs);
    // There must be room for all the blocks of a row at once.
    const index fewest = ceil_div(c.parts, 2 * units_);
    if (fewest > room(l, c, 3)) return false;
    // A fourth block leaves a thread 64 registers. Only softmax does not spill then, and only with three tiles in
    // shared memory.
    const bool is_softmax = !pass.of[role::scale] && !pass.of[role::d_y];
    const std::optional<cut> larger = is_softmax && on_nvidia_ ? in_halves(l, c) : std::nullopt;
    c = joined(c, std::clamp(ceil_div(l.outer() * c.parts, 3 * units_), fewest, room(l, c, 3)));
    index blocks = is_softmax && c.tiles == 4 && room(l, c, 4) >= 4 ? 4 : 3;
    if (larger && larger->parts < c.parts) {
      c = *larger;
      blocks = 2 * team_block / c.threads;
    }

    const index cluster = c.parts == 1 || (has_clusters_ && c.parts <= 4) ? c.parts : 0;
    const group_layout::places where{reserve(cluster == 0 ? 2 * c.parts * l.groups() : 0, dtype::fp32)};
    if (cluster == 0) clear(where.summaries, c.parts * l.groups());
    bench::rtc::geometry g = blocks_of(l.outer() * c.parts, c.threads);
    g.dynamic_shared_bytes = as_size((c.tiles - 1) * l.tile_bytes(c));
    out_.steps.push_back(
        l.launch("shared_groups", l.config_of(c).number("shelved", c.tiles - 1).number("cluster", cluster), g,
                 l.arguments(c), where, resident(l, c) == 0 ? 0 : as_size(blocks * c.threads), cluster));
    describe(l, c, "held" + tiles_of(c));
    return true;
  }

  void read_twice(const group_layout& l, cut c) {
    // The blocks that summarise fill the device once, if the groups divide it well, and otherwise many times.
    const index at_once = 2 * units_;
    const index wanted = at_once >= 8 * l.blocks(c) ? at_once / l.blocks(c) : ceil_div(8 * at_once, l.blocks(c));
    c = joined(c, ceil_div(c.parts, wanted));
    const group_pass& pass = l.pass();
    const group_layout::places where{reserve(2 * c.parts * l.groups(), pass.real()),
                                     reserve(2 * l.groups(), pass.real())};
    const auto add = [&](const char* kernel, index blocks) {
      out_.steps.push_back(
          l.launch(kernel, l.config_of(c), blocks_of(blocks), l.arguments(c), where,
                   on_nvidia_ && pass.real() == dtype::fp32 && l.run_bytes() == 16 ? 2 * team_block : 0));
    };
    add("summarise_parts", l.blocks(c) * c.parts);
    combine(pass, c.parts, l.part_size(c), where);
    if (pass.of[role::y]) add("apply_totals", l.blocks(c) * c.parts * c.tiles);
    describe(l, c, (pass.of[role::y] ? "read twice" : "summed") + tiles_of(c));
  }

  /// Left alone, ptxas spends registers on early loads of the scale, until too few blocks fit to keep memory busy.
  /// These counts of resident threads leave each 64 or 80 registers. That is enough for runs of 16 bytes, except for
  /// eight runs with eight sets of factors.
  [[nodiscard]] std::size_t resident(const group_layout& l, const cut& c) const {
    if (!on_nvidia_ || l.run_bytes() != 16 || l.pass().real() == dtype::fp64) return 0;
    if (l.in_columns() && c.packs > 4) return 0;
    return l.in_columns() || l.pass().of[role::d_y] || c.packs > 4 ? 768 : 1024;
  }

  void launch(const char* kernel, const group_layout& l, const cut& c) {
    out_.steps.push_back(
        l.launch(kernel, l.config_of(c), blocks_of(l.blocks(c) * c.parts), l.arguments(c), {}, resident(l, c)));
  }

  void clear(std::size_t first_byte, index count) {
    const int words = narrowed(count, "blocks");
    out_.steps.push_back(step_of({group_layout::source(), "clear_summaries", "layer::clear_arguments"}, {},
                                 blocks_of(ceil_div(count, team_block)), [=](const addresses&, void* workspace) {
                                   return layer::clear_arguments{
                                       static_cast<unsigned long long*>(workspace) + first_byte / 8, words};
                                 }));
  }

  void combine(const group_pass& pass, index parts, index part_size, const group_layout::places& where) {
    const group_layout l{pass, false};
    // The smallest memory transaction holds four summaries.
    const index team = parts <= 64 ? 8 : parts <= 1024 ? 64 : 256;
    const cut c{.team = team,
                .packs = 1,
                .parts = parts,
                .width = team == 8 ? 16 : 4,
                .threads = std::max(team_block, 4 * team)};
    layer::group_arguments fixed = l.arguments(c);
    fixed.part_size = part_size;
    out_.steps.push_back(l.launch("combine_parts", l.config_of(c), blocks_of(l.blocks(c), c.threads), fixed, where));
  }

  static std::string tiles_of(const cut& c) { return fmt::format(" as {} x {} tiles", c.parts, c.tiles); }

  void describe(const group_layout& l, const cut& c, const std::string& how) {
    bench::detail::append(
        out_.method, "; ",
        fmt::format("{} {}, {} x {} x {} B", l.in_columns() ? "columns" : "rows", how, c.team, c.packs, l.run_bytes()));
  }

  index units_;
  index shared_bytes_;
  bool on_nvidia_;
  bool has_clusters_;
  program out_;
};

}  // namespace

program lower(const normalisation& op, const bench::device_info& device, const tiling& /*requested*/) {
  const tensor& r = op.given_r ? op.given_r : op.given_variance;
  const group_pass pass{.rule = r ? "inferring" : "normalising",
                        .kept = statistics_dims(op.x, op.axes),
                        .of = {op.x,
                               {},
                               op.y,
                               op.scale,
                               op.bias,
                               op.given_mean,
                               r,
                               op.saved_mean,
                               op.saved_r,
                               op.running_mean,
                               op.running_variance,
                               op.next_mean,
                               op.next_variance},
                        .centred = op.kind != norm::rms,
                        .r_is_variance = r && !op.given_r,
                        .epsilon = op.epsilon,
                        .momentum = op.momentum};
  passes all{device};
  if (r)
    all.map(pass);
  else
    all.reduce(pass);
  return all.finish();
}

program lower(const normalisation_backward& op, const bench::device_info& device, const tiling& /*requested*/) {
  passes all{device};
  group_pass data{.rule = "differentiating",
                  .kept = statistics_dims(op.x, op.axes),
                  .of = {op.x, op.d_y, op.d_x, op.scale, {}, op.mean, op.r},
                  .centred = op.kind != norm::rms};
  if (!op.r) {
    group_pass statistics{
        .rule = "normalising", .kept = data.kept, .of = {op.x}, .centred = data.centred, .epsilon = op.epsilon};
    const tensor one = tensor::packed(0, data.real(), data.kept);
    for (const auto& [written, read] : {std::pair{role::first, role::mean}, {role::second, role::r}}) {
      statistics.of[written] = data.of[read] = one;
      statistics.in_workspace[written] = data.in_workspace[read] = all.reserve(one.count(), one.type);
    }
    all.reduce(statistics);
  }

  group_pass parameters = data;
  parameters.kept = op.d_scale.dims;
  parameters.of[role::first] = op.d_bias;
  parameters.of[role::second] = op.d_scale;
  if (parameters.kept == data.kept) {
    all.reduce(parameters);
    return all.finish();
  }
  parameters.of[role::y] = parameters.of[role::scale] = {};
  parameters.centred = false;
  bool rows_share_scale = true;
  for (std::size_t axis = 0; axis < data.kept.size(); ++axis)
    rows_share_scale = rows_share_scale && data.kept[axis] * parameters.kept[axis] == op.x.dims[axis];
  if (!rows_share_scale || !all.differentiate_rows(data, parameters)) {
    all.reduce(data);
    all.reduce(parameters);
  }
  return all.finish();
}

program lower(const softmax& op, const bench::device_info& device, const tiling& /*requested*/) {
  group_pass pass{.rule = "exponentiating", .kept = statistics_dims(op.x, {op.x.rank() - 1}), .of = {op.x, {}, op.y}};
  pass.of[role::first] = op.stats;
  passes all{device};
  all.reduce(pass);
  return all.finish();
}

}  // namespace dnn::builtin
