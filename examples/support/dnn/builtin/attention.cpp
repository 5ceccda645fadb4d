#include <fmt/format.h>

#include <algorithm>

#include "attention.hip.hpp"
#include "attention_arguments.hip.hpp"
#include "attention_helpers.hip.hpp"
#include "attention_hopper.hip.hpp"
#include "attention_hopper_loads.hip.hpp"
#include "attention_layout.hpp"
#include "attention_plan.hip.hpp"
#include "attention_tiles.hip.hpp"
#include "hopper.hpp"
#include "product_arguments.hip.hpp"

namespace dnn::builtin {
namespace {

using bench::ceil_div;
using bench::rtc::source;

source common_source() {
  using namespace bench::embedded;
  return source::join({product_arguments_hip(), attention_arguments_hip(), attention_plan_hip(), attention_hip()});
}

std::string type_or_void(const tensor& t) { return t ? std::string{"dnn::"} + name_of(t.type) : "void"; }

head_rows rows_of(const tensor& t, const addresses& at) {
  extents strides = t.strides;
  strides.resize(4);
  return {at[t], strides[0], strides[1], strides[2], strides[3]};
}

class planner {
 public:
  planner(const attention_backward& op, const bench::device_info& device, const tiling& requested)
      : op_{op}, divider_{op, device, requested} {}

  [[nodiscard]] const attention_divider& divider() const { return divider_; }

  [[nodiscard]] attention_arguments arguments(const addresses& at, void* workspace, const attention_layout& l) const {
    const attention& f = op_.forward;
    const auto rows = [&at](const tensor& t) { return rows_of(t, at); };
    const auto small = [](index x) { return static_cast<int>(x); };
    const auto bound = [&](index x) { return small(x < 0 ? longest_sequence : std::min(x, longest_sequence)); };
    return {rows(f.q),
            rows(f.k),
            rows(f.v),
            rows(f.o),
            rows(f.stats),
            rows(f.bias),
            rows(f.sinks),
            rows(f.q_lengths),
            rows(f.kv_lengths),
            rows(f.k_pages),
            rows(f.v_pages),
            rows(op_.d_o),
            rows(op_.d_q),
            rows(op_.d_k),
            rows(op_.d_v),
            bias_sums(workspace),
            static_cast<float*>(workspace),
            sums_d_q_ ? after_notes(workspace) : nullptr,
            small(f.batch()),
            small(f.heads()),
            small(f.queries()),
            small(f.keys()),
            small(f.q.dim(3)),
            small(f.v.dim(3)),
            bound(f.band.left),
            bound(f.band.right),
            f.band.bottom_right ? 1 : 0,
            l.splits,
            l.shares,
            l.shares_in_turn,
            static_cast<float>(f.scale)};
  }

  [[nodiscard]] step pass_step(const attention_job& j, const attention_layout& l) const {
    const attention& f = op_.forward;
    config c;
    c.member("  static constexpr auto pass = dnn::pass::" + j.pass + ";")
        .type("element", f.q.type)
        .type("result", (j.pass == "forward" ? f.o
                         : j.d_k             ? op_.d_k
                         : j.d_v             ? op_.d_v
                                             : op_.d_q)
                            .type)
        .type("bias", type_or_void(f.bias))
        .type("sink", type_or_void(f.sinks))
        .number("d", l.d)
        .number("dv", l.dv)
        .number("block_rows", l.block_rows)
        .number("tile", l.tile)
        .number("page_size", f.k_pages ? f.k.dim(2) : 0)
        .number("k_sharers", f.heads() / f.k.dim(1))
        .number("v_sharers", f.heads() / f.v.dim(1))
        .number("sharers", divider_.sharers())
        .flag("in_runs", divider_.in_runs())
        .flag("sliced", l.splits > 1)
        .flag("scales_late", !f.bias && static_cast<float>(f.scale) > 1e-30F)
        .flag("d_q", j.d_q)
        .flag("d_k", j.d_k)
        .flag("d_v", j.d_v)
        .flag("d_bias", static_cast<bool>(op_.d_bias));
    const bench::rtc::geometry g{as_size(l.blocks), l.threads, l.shared_bytes};
    if (!l.on_hopper) {
      const arithmetic& how = divider_.how();
      c.type("instruction", how.instruction)
          .type("format", how.a.name)
          .flag("on_matrix_units", how.family != "vector units");
      c.number("wave_rows", l.wave_rows).number("unrolled", how.family == "mma" ? 16 : 1);
      return step_of({source::join({tiled_plan::source(), common_source(), bench::embedded::attention_tiles_hip()}),
                      "attend", "attention_arguments"},
                     c, g, [*this, l](const addresses& at, void* workspace) { return arguments(at, workspace, l); });
    }
    const tensor first = j.pass == "by_keys" ? f.q : f.k;
    const tensor second = j.pass == "by_keys" ? op_.d_o : f.v;
    return step_of(
        {source_for_hopper({64, l.tile, l.d, l.dv}), "attend_hopper", "hopper_attention_arguments"},
        c.number("stages", l.stages).number("kept_stages", l.kept_stages).number("box_lines", divider_.box_lines()), g,
        [*this, l, first, second](const addresses& at, void* workspace) {
          const auto map = [&](const tensor& t) { return map_of(t, at[t], {3, 2, 1, 0}, divider_.box_lines()); };
          return hopper_attention_arguments{{map(first), map(second)}, arguments(at, workspace, l)};
        });
  }

  /// `change` alters the arguments.
  [[nodiscard]] step helper_step(const char* name, dtype result, index threads,
                                 const std::function<void(attention_arguments&, const addresses&)>& change = {}) const {
    const index widest = std::max(op_.forward.q.element_bytes(), op_.forward.o.element_bytes());
    return step_of(
        {source::join({common_source(), bench::embedded::attention_helpers_hip()}), name, "attention_arguments"},
        config{}
            .type("element", op_.forward.q.type)
            .type("result", result)
            .number("run", divider_.in_runs() ? 16 / widest : 1),
        {as_size(ceil_div(threads, 256)), 256}, [*this, change](const addresses& at, void* workspace) {
          attention_arguments p = arguments(at, workspace, {});
          if (change) change(p, at);
          return p;
        });
  }

  [[nodiscard]] std::string method_of(const attention_layout& l) const {
    return fmt::format("{}, tile {}x{}, {} stages", l.on_hopper ? "wgmma" : divider_.how().family, l.block_rows, l.tile,
                       l.stages);
  }

  [[nodiscard]] index noted_rows() const {
    return op_.forward.batch() * op_.forward.heads() * ceil_div(op_.forward.queries(), notes_grain) * notes_grain;
  }

  /// The workspace holds two notes for each row, and then the sums for the gradient of the bias or of q.
  [[nodiscard]] std::size_t backward_workspace_bytes() const {
    return as_size(4 * (2 * noted_rows() + (op_.d_bias ? op_.d_bias.count() : sums_d_q_ ? 128 * noted_rows() : 0)));
  }

 private:
  [[nodiscard]] float* after_notes(void* workspace) const { return static_cast<float*>(workspace) + 2 * noted_rows(); }

  [[nodiscard]] source source_for_hopper(const std::set<int>& widths) const {
    using namespace bench::embedded;
    return source::join({common_source(), hopper_source(op_.forward.q.type, widths), attention_hopper_loads_hip(),
                         attention_hopper_hip()});
  }

  [[nodiscard]] head_rows bias_sums(void* workspace) const {
    if (!op_.d_bias) return {};
    const tensor packed = tensor::packed(0, dtype::fp32, op_.d_bias.dims);
    const auto stride = [&](int axis) { return packed.dim(axis) == 1 ? 0 : packed.stride(axis); };
    return {after_notes(workspace), stride(0), stride(1), stride(2), stride(3)};
  }

  attention_backward op_;
  attention_divider divider_;
  bool sums_d_q_ = op_.d_o && divider_.backward_jobs().front().d_q;
};

}  // namespace

program lower(const attention& op, const bench::device_info& device, const tiling& requested) {
  const planner plan{{op, {}, {}, {}, {}}, device, requested};
  const attention_job forward{"forward"};
  const attention_layout l = plan.divider().layout_of(forward);
  program out{{plan.pass_step(forward, l)}, 0, plan.method_of(l), plan.divider().how().emulated_in};
  if (l.splits == 1) return out;
  out.steps.push_back(
      plan.helper_step("join_slices", op.o.type, op.o.count(),
                       [splits = l.splits](attention_arguments& p, const addresses&) { p.splits = splits; }));
  out.workspace_bytes =
      bench::checked_product(as_size(op.o.count() + op.o.count() / op.o.dim(3)), as_size(4 * index{l.splits}));
  out.method += fmt::format(", {} splits", l.splits);
  return out;
}

program lower(const attention_backward& op, const bench::device_info& device, const tiling& requested) {
  const attention& f = op.forward;
  if (f.k.dim(1) != f.v.dim(1)) throw bench::skip{"the built-in backward pass needs as many heads in k as in v"};
  const planner plan{op, device, requested};
  program out{{plan.helper_step("note_rows", f.o.type, 16 * plan.noted_rows())}, plan.backward_workspace_bytes()};
  const auto move_bias_gradient = [&](bool is_done) {
    if (!op.d_bias) return;
    out.steps.push_back(plan.helper_step("move_bias_gradient", op.d_bias.type, op.d_bias.count(),
                                         [is_done, t = op.d_bias](attention_arguments& p, const addresses& at) {
                                           p.notes = static_cast<float*>(p.d_bias.data);
                                           p.d_bias = is_done ? rows_of(t, at) : head_rows{};
                                           p.batches = static_cast<int>(t.dim(0));
                                           p.heads = static_cast<int>(t.dim(1));
                                           p.queries = static_cast<int>(t.dim(2));
                                           p.keys = static_cast<int>(t.dim(3));
                                         }));
  };
  const std::vector<attention_job> jobs = plan.divider().backward_jobs();
  move_bias_gradient(false);
  for (const attention_job& j : jobs) {
    const attention_layout l = plan.divider().layout_of(j);
    out.steps.push_back(plan.pass_step(j, l));
    if (j.d_q) out.steps.push_back(plan.helper_step("store_query_gradient", op.d_q.type, 8 * plan.noted_rows()));
    out.method = plan.method_of(l) + (j.d_q ? ", 1 pass" : fmt::format(", {} passes", jobs.size()));
  }
  move_bias_gradient(true);
  return out;
}

}  // namespace dnn::builtin
