// Divides a tensor into groups, and each group among blocks and threads, for kernels/groups.hip.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "async_copies.hip.hpp"
#include "cluster.hip.hpp"
#include "group_cluster.hip.hpp"
#include "group_parts.hip.hpp"
#include "group_rules.hip.hpp"
#include "group_sharing.hip.hpp"
#include "group_tile.hip.hpp"
#include "groups.hip.hpp"
#include "teams.hpp"

namespace dnn::builtin {

namespace role = layer::role;

/// One rule of kernels/group_rules.hip, over the groups of `of[role::x]`.
struct group_pass {
  const char* rule;
  /// The extents of x, with 1 on the axes that a group spans.
  extents kept;
  std::array<tensor, role::count> of = {};
  /// For an operand that is in the workspace, its first byte there.
  std::array<std::optional<std::size_t>, role::count> in_workspace = {};
  bool centred = true;
  bool r_is_variance = false;
  double epsilon = 0;
  double momentum = 0;

  [[nodiscard]] dtype real() const { return arithmetic_of(of[role::x].type); }
};

class group_layout {
 public:
  /// Each of a team's threads holds `packs` runs of a tile, and a part is `tiles` tiles. `width` teams are interleaved.
  struct cut {
    index team;
    index packs;
    index parts = 1;
    index width = 1;
    index threads = team_block;
    index tiles = 1;
  };

  /// Without `in_runs`, each run is one element.
  explicit group_layout(group_pass pass, bool in_runs = true) : pass_{std::move(pass)} {
    for (const tensor& t : pass_.of) require_float(t, "normalisation or softmax");
    outer_ = axes(false);
    inner_ = axes(true);
    columns_ =
        outer_[0].extent > 1 && (inner_[0].extent == 1 || outer_[0].strides[role::x] < inner_[0].strides[role::x]);
    axis& along = columns_ ? outer_[0] : inner_[0];
    lanes_ = along.strides;
    run_ = in_runs ? 16 / pass_.of[role::x].element_bytes() : 1;
    const auto is_aligned = [&] { return along.extent % run_ == 0 && has_runs(role::x); };
    if (!is_aligned() && may_be_skewed()) skewed_length_ = narrowed(along.extent, "a row's elements");
    while (run_ > 1 && skewed_length_ == 0 && !is_aligned()) run_ /= 2;
    along.extent = bench::ceil_div(along.extent + (skewed_length_ != 0 ? run_ - 1 : 0), run_);
    for (index& stride : along.strides) stride *= run_;
  }

  [[nodiscard]] const group_pass& pass() const { return pass_; }
  /// Whether the elements of a run belong to neighbouring groups.
  [[nodiscard]] bool in_columns() const { return columns_; }
  [[nodiscard]] index run() const { return run_; }
  [[nodiscard]] index run_bytes() const { return run_ * pass_.of[role::x].element_bytes(); }
  /// One of the two counts runs.
  [[nodiscard]] index outer() const { return count_of(outer_); }
  [[nodiscard]] index inner() const { return count_of(inner_); }
  [[nodiscard]] index groups() const { return outer() * (columns_ ? run_ : 1); }
  [[nodiscard]] index size() const { return inner() * (columns_ ? 1 : run_); }
  [[nodiscard]] index part_size(const cut& c) const { return c.tiles * c.team * c.packs * (columns_ ? 1 : run_); }
  [[nodiscard]] index tile_bytes(const cut& c) const {
    const tensor& d_y = pass_.of[role::d_y];
    return c.threads * c.packs * (run_bytes() + (d_y ? run_ * d_y.element_bytes() : 0));
  }
  /// For each part.
  [[nodiscard]] index blocks(const cut& c) const { return bench::ceil_div(outer(), c.threads / c.team); }

  [[nodiscard]] config config_of(const cut& c) const {
    constexpr const char* names[] = {"x",     "d_y",    "y",        "scale",        "bias",     "mean",        "r",
                                     "first", "second", "old_mean", "old_variance", "new_mean", "new_variance"};
    config out;
    for (std::size_t i = 0; i < role::count; ++i) out.type(names[i], operand_of(i));
    const bool is_small =
        std::all_of(pass_.of.begin(), pass_.of.end(), [](const tensor& t) { return t.span() <= INT32_MAX; });
    return out.member(fmt::format("  template <class C> using rule = dnn::layer::{}<C>;", pass_.rule))
        .type("real", pass_.real())
        .type("offset", is_small ? "dnn::u32" : "dnn::u64")
        .number("outer_axes", std::ssize(outer_))
        .number("inner_axes", std::ssize(inner_))
        .number("run", run_)
        .number("packs", c.packs)
        .number("team", c.team)
        .number("width", c.width)
        .number("threads", c.threads)
        .flag("columns", columns_)
        .flag("skewed", skewed_length_ != 0)
        .flag("centred", pass_.centred)
        .flag("r_is_variance", pass_.r_is_variance);
  }

  /// The kernel's arguments, except for the addresses.
  [[nodiscard]] layer::group_arguments arguments(const cut& c) const {
    layer::group_arguments out{};
    for (std::size_t i = 0; i < role::count; ++i) {
      for (std::size_t a = 0; a < outer_.size(); ++a) out.of[i].outer[a] = outer_[a].strides[i];
      for (std::size_t a = 0; a < inner_.size(); ++a) out.of[i].inner[a] = inner_[a].strides[i];
      out.of[i].lane = lanes_[i];
    }
    out.outer = set_of(outer_);
    out.inner = set_of(inner_);
    out.neighbours = divisor_of(columns_ ? blocks(c) : c.parts);
    out.parts = static_cast<int>(c.parts);
    out.part_size = part_size(c);
    out.tiles = static_cast<int>(c.tiles);
    out.length = static_cast<unsigned>(skewed_length_);
    out.size = static_cast<double>(size());
    out.share = 1 / out.size;
    out.epsilon = pass_.epsilon;
    out.momentum = pass_.momentum;
    return out;
  }

  /// The first bytes of the summaries and the totals in the workspace.
  struct places {
    std::size_t summaries = 0;
    std::size_t totals = 0;
  };

  static bench::rtc::source source() {
    namespace files = bench::embedded;
    return with_teams(files::async_copies_hip(), files::group_tile_hip(), files::group_rules_hip(), files::groups_hip(),
                      files::group_parts_hip(), files::group_sharing_hip());
  }

  [[nodiscard]] step launch(const char* name, const config& c, const bench::rtc::geometry& g,
                            const layer::group_arguments& fixed, const places& where, std::size_t resident = 0,
                            index cluster = 0) const {
    kernel_text kernel{source(), name, "layer::group_arguments", {}, resident};
    if (cluster > 1) {
      kernel.source =
          bench::rtc::source::join({source(), bench::embedded::cluster_hip(), bench::embedded::group_cluster_hip()});
      kernel.attributes = cluster_of(cluster);
    }
    return step_of(kernel, c, g, [fixed, where, pass = pass_](const addresses& at, void* workspace) {
      auto* bytes = static_cast<char*>(workspace);
      layer::group_arguments p = fixed;
      for (std::size_t i = 0; i < role::count; ++i)
        p.of[i].data = pass.in_workspace[i] ? bytes + pass.in_workspace[i].value_or(0) : at[pass.of[i]];
      p.summaries = bytes + where.summaries;
      p.totals = bytes + where.totals;
      return p;
    });
  }

 private:
  using per_role = std::array<index, role::count>;
  struct axis {
    index extent = 1;
    per_role strides = {};
  };

  /// At least one axis, in the order of x in memory. Neighbouring axes are merged where every operand allows it.
  [[nodiscard]] std::vector<axis> axes(bool spanned) const {
    std::vector<axis> all;
    const tensor& x = pass_.of[role::x];
    for (std::size_t a = x.dims.size(); a-- > 0;) {
      if (x.dims[a] == 1 || (pass_.kept[a] == 1) != spanned) continue;
      const auto is_further = [&](const axis& other) { return other.strides[role::x] > x.strides[a]; };
      axis& one = *all.insert(std::find_if(all.begin(), all.end(), is_further), axis{x.dims[a]});
      for (std::size_t i = 0; i < role::count; ++i)
        one.strides[i] = pass_.of[i] && pass_.of[i].dims[a] != 1 ? pass_.of[i].strides[a] : 0;
    }
    std::vector<axis> out;
    for (const axis& next : all) {
      const auto continues = [&](index low, index high) { return low * out.back().extent == high; };
      if (!out.empty() &&
          std::equal(out.back().strides.begin(), out.back().strides.end(), next.strides.begin(), continues))
        out.back().extent *= next.extent;
      else
        out.push_back(next);
    }
    if (out.size() > layer::most_axes)
      throw bench::skip{"the built-in kernels take at most four separate axes inside a group, and four outside"};
    return out.empty() ? std::vector<axis>(1) : out;
  }

  static index count_of(const std::vector<axis>& axes) {
    index count = 1;
    for (const axis& a : axes) count *= a.extent;
    return count;
  }

  static layer::axis_set set_of(const std::vector<axis>& axes) {
    layer::axis_set out{narrowed(count_of(axes), "groups and their elements"), {}};
    for (std::size_t a = 0; a < axes.size(); ++a) out.extents[a] = divisor_of(axes[a].extent);
    return out;
  }

  [[nodiscard]] bool has_runs(std::size_t i) const {
    const axis* along = columns_ ? outer_.data() : inner_.data();
    const auto is_aligned = [&](const axis& a) { return &a == along || a.strides[i] % run_ == 0; };
    return lanes_[i] == 1 && std::all_of(outer_.begin(), outer_.end(), is_aligned) &&
           std::all_of(inner_.begin(), inner_.end(), is_aligned);
  }

  /// As in group_tile.hip. Each row of the result must start at the same place in a run as that of x.
  [[nodiscard]] bool may_be_skewed() const {
    const tensor& x = pass_.of[role::x];
    const tensor& y = pass_.of[role::y];
    return std::string_view{pass_.rule} == "exponentiating" && !columns_ && lanes_[role::x] == 1 && run_ > 1 &&
           inner_[0].extent >= 32 * run_ && x.strides == y.strides && x.element_bytes() == y.element_bytes();
  }

  [[nodiscard]] std::string operand_of(std::size_t i) const {
    if (!pass_.of[i]) return "dnn::layer::absent";
    const bool steady =
        i > role::y && std::all_of(inner_.begin(), inner_.end(), [i](const axis& a) { return a.strides[i] == 0; });
    const char* how = run_ == 1 || has_runs(i) || (skewed_length_ != 0 && i <= role::y) ? "run"
                      : lanes_[i] == 0 && i != role::y                                  ? "repeated"
                                                                                        : "strided";
    return fmt::format("dnn::layer::operand<dnn::{}, dnn::layer::access::{}, {}>", name_of(pass_.of[i].type), how,
                       steady);
  }

  group_pass pass_;
  std::vector<axis> outer_;
  std::vector<axis> inner_;
  per_role lanes_ = {};
  bool columns_ = false;
  index run_ = 1;
  index skewed_length_ = 0;
};

}  // namespace dnn::builtin
