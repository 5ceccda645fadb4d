#include "problems.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bench/measure/random.hpp>
#include <bench/model/layers.hpp>
#include <numeric>

#include "suites/attention/problem.hpp"
#include "support/dnn/suite/flags.hpp"

namespace layers_suite {
namespace {

using bench::dtype;
using bench::init;
using dnn::problem;
using dnn::tensor;
using mode = dnn::pointwise::mode;
using named_size = std::pair<const char*, index>;

double real(index x) { return static_cast<double>(x); }
std::size_t place(index x) { return static_cast<std::size_t>(x); }
dtype type_of(const params& p) {
  return std::array{dtype::bf16, dtype::fp16, dtype::fp32}[static_cast<std::size_t>(p.dtype)];
}

/// The values vary, so that a check notices one that was read from the wrong place.
init near_one() { return init::uniform(0.5, 1.5); }
/// Keeps sums of k products near 1.
init weights_for(index k) { return init::normal(0, std::ldexp(1, -std::ilogb(real(k)) / 2)); }

/// The extents of one tensor.
void require_sizes(std::initializer_list<named_size> sizes) {
  double count = 1;
  std::vector<std::string> all;
  for (const auto& [name, size] : sizes) {
    dnn::require_size(name, size);
    count *= real(size);
    all.push_back(fmt::format("{}={}", name, size));
  }
  if (count >= 0x1p59)
    throw bench::usage_error{
        fmt::format("size overflow: the bytes of a tensor of {} do not fit in 64 bits", fmt::join(all, " "))};
}

void require_choice(const params& p, index among, const char* what) {
  dnn::require_size("--topk", p.topk);
  if (p.topk > among) throw bench::usage_error{fmt::format("--topk {} is more than the {} {}", p.topk, among, what)};
}

problem norm_problem(const params& p) {
  require_sizes({{"M", p.m}, {"N", p.n}});
  if (p.bwd && p.add_residual)
    throw bench::usage_error{"--add-residual belongs to the forward pass, and cannot go with --bwd"};
  const dtype type = type_of(p);
  const bool rms = p.op == op::rmsnorm;
  problem out;
  out.work = (rms ? bench::rmsnorm_work : bench::layernorm_work)(real(p.m), real(p.n), type, p.bwd);
  dnn::normalisation f{.kind = rms ? dnn::norm::rms : dnn::norm::layer,
                       .axes = {1},
                       .x = out.input(type, {p.m, p.n}),
                       .y = p.bwd ? out.input(type, {p.m, p.n}) : out.output(type, {p.m, p.n}),
                       .scale = out.input(type, {1, p.n}, near_one()),
                       .bias = rms || p.bwd ? tensor{} : out.input(type, {1, p.n}),
                       .epsilon = rms ? 1e-6 : 1e-5};
  if (p.bwd) {
    // The gradients are linear in d_y whatever the statistics are, so these need only be plausible.
    out.operations = {
        dnn::normalisation_backward{.kind = f.kind,
                                    .axes = f.axes,
                                    .x = f.x,
                                    .d_y = f.y,
                                    .scale = f.scale,
                                    .d_x = out.output(type, {p.m, p.n}),
                                    .d_scale = out.output(type, {1, p.n}),
                                    .d_bias = rms ? tensor{} : out.output(type, {1, p.n}),
                                    .mean = rms ? tensor{} : out.input(dtype::fp32, {p.m, 1}, init::normal(0, 0.1)),
                                    .r = out.input(dtype::fp32, {p.m, 1}, near_one())}};
    return out;
  }
  if (p.add_residual) {
    const tensor sum = out.output(type, {p.m, p.n});
    out.operations.emplace_back(
        dnn::pointwise{{std::exchange(f.x, sum), out.input(type, {p.m, p.n})}, {{mode::add, {0, 1}}}, {{2, sum}}});
    const bench::work more = bench::elementwise_work(real(p.m * p.n), 1, 2, type);
    out.work.flops = out.work.flops.value_or(0) + more.flops.value_or(0);
    out.work.bytes = out.work.bytes.value_or(0) + more.bytes.value_or(0);
  }
  out.operations.emplace_back(f);
  return out;
}

problem rope_problem(const params& p) {
  require_sizes({{"B", p.b}, {"S", p.s}, {"H", p.kv_heads}, {"Q", p.group}, {"D", p.d}});
  if (p.d % (p.nope ? 4 : 2) != 0)
    throw bench::usage_error{fmt::format("rope rotates pairs{}, so D must be a multiple of {}, and {} is not",
                                         p.nope ? " in half of a head" : "", p.nope ? 4 : 2, p.d)};
  if (p.rotated < 0 || p.rotated > p.d || p.rotated % 2 != 0)
    throw bench::usage_error{
        fmt::format("--rotated must be an even number up to D, which is {}, not {}", p.d, p.rotated)};
  if (p.nope_first && !p.nope && p.rotated == 0) throw bench::usage_error{"--nope_first needs --nope or --rotated"};
  if (p.offs && !p.pos) throw bench::usage_error{"--offs adds to the positions, and needs --pos true"};
  if (p.group != 1 && !p.two_inputs)
    throw bench::usage_error{"-Q counts the heads of Q for each of K, and needs --two_inputs true"};
  const dtype type = type_of(p);
  const index rotated = p.nope ? p.d / 2 : p.rotated != 0 ? p.rotated : p.d;
  const index places = std::max(p.s, p.keys);
  const index width = p.reuse_freqs_front_part ? rotated / 2 : rotated;
  problem out;
  const auto heads = [&](bench::role role, index count) {
    if (p.layout == token_order::thd) return out.add(role, type, {p.b, p.s, count, p.d});
    return out.add(role, type, {p.s, p.b, count, p.d}).transposed(0, 1);
  };
  const auto table = [&](dtype stored, double (*of)(double)) {
    const bool gptj = p.rotate_style == dnn::rope_style::gptj;
    return out.input(stored, {places, width}, init::from([=](std::size_t i) {
                       const index row = static_cast<index>(i) / width;
                       const index column = static_cast<index>(i) % width;
                       const index pair = width == rotated && gptj ? column / 2 : column % (rotated / 2);
                       return of(real(row) * std::pow(1e4, -2 * real(pair) / real(rotated)));
                     }));
  };
  dnn::rope r{.style = p.rotate_style,
              .q = heads(bench::role::input, p.kv_heads * p.group),
              .q_out = heads(bench::role::output, p.kv_heads * p.group),
              .rotated = rotated,
              .first = p.nope_first ? p.d - rotated : 0,
              .backward = p.bwd};
  if (p.two_inputs) {
    r.k = heads(bench::role::input, p.kv_heads);
    r.k_out = heads(bench::role::output, p.kv_heads);
  }
  if (p.cached) {
    r.cos = table(type, [](double x) { return std::cos(x); });
    r.sin = table(type, [](double x) { return std::sin(x); });
  } else {
    r.angles = table(dtype::fp32, [](double x) { return x; });
  }
  const index shift = p.offs ? places / 4 : 0;
  if (p.pos) r.positions = out.input(dtype::int64, {p.b, p.s}, init::uniform(real(shift), real(places - shift)));
  if (p.offs) r.offsets = out.input(dtype::int64, {p.b, p.s}, init::uniform(real(-shift), real(shift + 1)));
  const double elements = real(r.q.count() + (r.k ? r.k.count() : 0));
  const index entry_bytes = p.cached ? 2 * r.cos.element_bytes() : 4;
  const index other_bytes =
      std::min(places, p.b * p.s) * width * entry_bytes + p.b * p.s * ((p.pos ? 8 : 0) + (p.offs ? 8 : 0));
  out.work = bench::rope_work(elements, elements / real(p.d) * real(rotated), real(other_bytes), type);
  out.operations = {r};
  return out;
}

problem experts_problem(const params& p, dtype operands) {
  require_sizes({{"--experts", p.experts}, {"N", p.n}, {"K", p.k}});
  require_choice(p, p.experts, "experts");
  require_sizes({{"M", p.m}, {"--topk", p.topk}, {p.n > p.k ? "N" : "K", std::max(p.n, p.k)}});
  const index rows = p.m * p.topk;
  if (std::max(rows, p.experts) > 1 << 24)
    throw bench::usage_error{
        "the rows are dealt to the experts on the host, so --experts and M times --topk are at most 2^24"};
  const auto dealt = std::make_shared<const assignment>(assign_experts(p.m, p.experts, p.topk));
  const dtype type = type_of(p);
  problem out;
  const auto indices = [&](std::vector<int> assignment::* list) {
    return out.input(dtype::int32, {std::ssize(*dealt.*list)},
                     init::from([dealt, list](std::size_t i) { return (*dealt.*list)[i]; }));
  };
  const index input_rows = p.scatter ? rows : p.m;
  out.operations = {dnn::grouped_matmul{.tokens = out.input(operands, {input_rows, p.k}),
                                        .weights = out.input(operands, {p.experts, p.n, p.k}, weights_for(p.k)),
                                        .out = out.output(type, {rows, p.n}),
                                        .offsets = indices(&assignment::offsets),
                                        .token_index = indices(&assignment::tokens),
                                        .token_ks = p.scatter ? indices(&assignment::choices) : tensor{},
                                        .top_k = p.topk}};
  index active = 0;
  for (std::size_t e = 0; e < dealt->offsets.size(); ++e)
    active += dealt->offsets[e] < (e + 1 < dealt->offsets.size() ? dealt->offsets[e + 1] : rows) ? 1 : 0;
  out.work = bench::experts_work(real(rows), real(input_rows), real(active), real(p.n), real(p.k), operands);
  const index wider = static_cast<index>(info_of(type).bytes - info_of(operands).bytes) * rows * p.n;
  out.work.bytes = out.work.bytes.value_or(0) + real(wider);
  return out;
}

problem attention_problem(const params& p) {
  return attention_suite::problem_of(
      {.dtype = bench::app::parse_enum<attention_suite::element>(bench::to_value(p.dtype).text()),
       .b = p.b,
       .hq = p.kv_heads * p.group,
       .hk = p.kv_heads,
       .sq = p.s,
       .sk = p.keys,
       .d = p.d,
       .dv = p.dv,
       .causal = p.s != 1,
       .left = p.window - 1,
       .page = p.page});
}

/// FP8 operands have a scale for each row.
problem linear_problem(const params& p, dtype operands) {
  const dtype type = type_of(p);
  const bench::scaled_by scales = operands == type ? bench::scaled_by::none : bench::scaled_by::row;
  problem out;
  dnn::matmul product{out.input(operands, {p.m, p.k}), out.input(operands, {p.n, p.k}, weights_for(p.k)),
                      out.output(type, {p.m, p.n})};
  if (operands != type) {
    product.a_scale = {out.input(dtype::fp32, {p.m, 1}, near_one())};
    product.b_scale = {out.input(dtype::fp32, {p.n, 1}, near_one())};
  }
  out.operations = {product};
  out.work = bench::gemm_work({operands, operands, type, scales, scales}, real(p.m), real(p.n), real(p.k));
  return out;
}

/// An MLP's gate or activation, a residual sum, a copy, or the experts' results weighted by their gates.
problem pointwise_problem(const params& p) {
  const dtype type = type_of(p);
  const dnn::extents dims{p.m, p.n};
  const std::size_t terms = p.op == op::combine ? place(p.topk) : p.op >= op::activation ? 1 : 2;
  problem out;
  dnn::pointwise chain;
  const auto add_step = [&](mode does, std::size_t a, std::size_t b = 0) {
    chain.steps.push_back({does, {a, b}});
    return chain.inputs.size() + chain.steps.size() - 1;
  };
  // Each input of a gate is half of every row of fc1's result.
  for (std::size_t i = 0; i < terms; ++i)
    chain.inputs.emplace_back(out.input(type, {p.m, (p.op == op::gate ? 2 : 1) * p.n})).dims = dims;
  std::size_t result = 0;
  if (p.op == op::combine) {
    for (std::size_t i = 0; i < terms; ++i)
      chain.inputs.push_back(dnn::broadcast(out.input(dtype::fp32, {p.m, 1}, near_one()), dims));
    result = add_step(mode::mul, 0, terms);
    for (std::size_t i = 1; i < terms; ++i) result = add_step(mode::add, result, add_step(mode::mul, i, terms + i));
  } else if (terms == 1) {
    result = add_step(p.op == op::copy ? mode::identity : mode::gelu_fwd, 0);
  } else {
    result = p.op == op::gate ? add_step(mode::mul, add_step(mode::swish_fwd, 0), 1) : add_step(mode::add, 0, 1);
  }
  chain.outputs = {{result, out.output(type, dims)}};
  out.work =
      bench::elementwise_work(real(p.m * p.n), real(std::ssize(chain.steps)), static_cast<double>(terms + 1), type);
  out.operations = {chain};
  return out;
}

}  // namespace

assignment assign_experts(index tokens, index experts, index top_k) {
  std::uint64_t draws = 0;
  const auto random = [&draws] { return bench::random_bits(1, draws++); };
  std::vector<double> bounds(place(experts));
  for (std::size_t e = 0; e < bounds.size(); ++e) {
    bounds[e] = 1 / std::sqrt(static_cast<double>(e + 1));
    std::swap(bounds[e], bounds[random() % (e + 1)]);
  }
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  std::vector<std::vector<std::pair<int, int>>> rows(bounds.size());
  for (int token = 0; token < tokens; ++token) {
    for (int choice = 0; choice < top_k;) {
      const double x = static_cast<double>(random() >> 11) * 0x1p-53 * bounds.back();
      auto& own = rows[place(std::lower_bound(bounds.begin(), bounds.end(), x) - bounds.begin())];
      if (own.empty() || own.back().first != token) own.emplace_back(token, choice++);
    }
  }
  assignment out;
  for (const auto& own : rows) {
    out.offsets.push_back(static_cast<int>(out.tokens.size()));
    for (const auto& [token, choice] : own) {
      out.tokens.push_back(token);
      out.choices.push_back(choice);
    }
  }
  return out;
}

problem problem_of(const params& p, const bench::device_info& device) {
  const dtype operands = p.weights == weight_format::fp8 ? dnn::e4m3_of(device) : type_of(p);
  if (p.op == op::rmsnorm || p.op == op::layernorm) return norm_problem(p);
  if (p.op == op::rope) return rope_problem(p);
  if (p.op == op::experts) return experts_problem(p, operands);
  if (p.op == op::attention) return attention_problem(p);
  require_sizes({{"M", p.m}, {"N", p.n}});
  if (p.op >= op::gate) return pointwise_problem(p);
  const dtype type = type_of(p);
  problem out;
  if (p.op == op::softmax) {
    out.operations = {dnn::softmax{out.input(type, {p.m, p.n}), out.output(type, {p.m, p.n})}};
    out.work = bench::softmax_work(real(p.m), real(p.n), type);
  } else if (p.op == op::topk) {
    require_choice(p, p.n, "values of a row");
    out.operations = {dnn::top_k{out.input(type, {p.m, p.n}), out.output(type, {p.m, p.topk}),
                                 out.output(dtype::int64, {p.m, p.topk})}};
    out.work = bench::top_k_work(real(p.m), real(p.n), real(p.topk), type);
  } else {
    require_sizes({{p.m > p.n ? "M" : "N", std::max(p.m, p.n)}, {"K", p.k}});
    if (p.op == op::linear) return linear_problem(p, operands);
    const tensor tokens = out.input(type, {p.m, p.k});
    const tensor weights = out.input(type, {p.n, p.k}, weights_for(p.k));
    require_choice(p, p.n, "experts");
    out.operations = {dnn::moe_routing{p.score, tokens, weights, out.output(dtype::int32, {p.m, p.topk}),
                                       out.output(dtype::fp32, {p.m, p.topk})}};
    out.work = bench::routing_work(real(p.m), real(p.n), real(p.k), real(p.topk), type);
  }
  return out;
}

}  // namespace layers_suite
