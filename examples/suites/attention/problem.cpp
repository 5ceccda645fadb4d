#include "problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/measure/random.hpp>
#include <numeric>

#include "support/dnn/suite/flags.hpp"

namespace attention_suite {
namespace {

using bench::dtype;
using bench::role;
using dnn::extents;
using dnn::tensor;

void validate(const params& p) {
  double elements = 8;
  for (const auto& [name, size] :
       {std::pair{"b", p.b}, {"hq", p.hq}, {"hk", p.hk}, {"sq", p.sq}, {"sk", p.sk}, {"d", p.d}, {"dv", p.dv}})
    dnn::require_size(name, size);
  for (const index size : {p.b, p.hq, std::max({p.sq, p.sk, p.page}), std::max(p.d, p.dv), p.bias ? p.sk : 1,
                           std::max<index>(p.padding, 1)})
    elements *= static_cast<double>(size);
  if (elements >= 0x1p61 || std::max({p.b, p.sq, p.sk}) > INT32_MAX)
    throw bench::usage_error{"size overflow: these tensors cannot be counted in 64 bits, or their lengths in 32"};
  if (p.hq % p.hk != 0)
    throw bench::usage_error{fmt::format("hk must divide hq, and {} does not divide {}", p.hk, p.hq)};
  if (p.left < -1 || p.right < -1) throw bench::usage_error{"a window's size is -1, for no limit, or more"};
  if (p.causal && p.right > 0)
    throw bench::usage_error{"a causal mask hides all later keys, so it cannot go with --window-size-right"};
  if (p.page < 0 || p.padding < 0) throw bench::usage_error{"--page and --padding cannot be negative"};
  if (p.page != 0 && p.mode == pass::bwd)
    throw bench::usage_error{"a paged cache is for inference, and has no backward pass"};
  if (p.dtype == element::fp8 && p.mode == pass::bwd)
    throw bench::usage_error{"--dtype fp8 is for inference, and has no backward pass"};
  if (!std::ranges::is_permutation(p.layout, std::string_view{"bhsd"}))
    throw bench::usage_error{fmt::format("--layout: '{}' is not an order of the letters b, h, s and d", p.layout)};
}

/// `dims` are those of b, h, s and d.
tensor laid_out(dnn::problem& out, const params& p, role r, dtype type, const extents& dims) {
  extents stored;
  for (const char axis : p.layout) stored.push_back(dims[std::string_view{"bhsd"}.find(axis)]);
  stored.back() += p.padding;
  // Nothing writes the gaps.
  const tensor whole = out.add(r == role::output && p.padding != 0 ? role::scratch : r, type, stored);
  tensor view{whole.slot, whole.type, dims, {}};
  for (const char axis : {'b', 'h', 's', 'd'}) view.strides.push_back(whole.strides[p.layout.find(axis)]);
  return view;
}

index length_of(const params& p, index most, index sequence) {
  const auto shorter = static_cast<index>(bench::random_bits(1, static_cast<std::uint64_t>(sequence)) % 21);
  return p.varlen ? std::max<index>(most - shorter, 1) : most;
}

tensor lengths(dnn::problem& out, const params& p, index most) {
  return out.input(dtype::int32, {p.b}, bench::init::from([p, most](std::size_t i) {
                     return static_cast<double>(length_of(p, most, static_cast<index>(i)));
                   }));
}

/// A stride that shares no factor with the pool's size visits each page once, and never two neighbours in a row.
tensor page_table(dnn::problem& out, index sequences, index each) {
  const auto pool = static_cast<std::size_t>(sequences * each);
  std::size_t stride = std::min<std::size_t>(pool * 5 / 8 + 1, 40503);
  while (std::gcd(stride, pool) != 1) ++stride;
  return out.input(dtype::int32, {sequences, each},
                   bench::init::from([=](std::size_t i) { return static_cast<double>(i * stride % pool); }));
}

bench::work work_of(const params& p, const dnn::attention& op) {
  bench::work all{.flops = 0,
                  .bytes = op.bias ? static_cast<double>(op.bias.span() * op.bias.element_bytes()) : 0,
                  .type = op.q.type};
  const index distinct = p.varlen ? p.b : 1;
  for (index i = 0; i < distinct; ++i) {
    const bench::work one = bench::attention_work(
        {p.hq, p.hk, length_of(p, p.sq, i), length_of(p, p.sk, i), p.d, p.dv, op.band}, op.q.type, p.mode == pass::bwd);
    const index wider = (op.o.element_bytes() - op.q.element_bytes()) * p.hq * length_of(p, p.sq, i) * p.dv;
    all.flops = all.flops.value_or(0) + one.flops.value_or(0) * static_cast<double>(p.varlen ? 1 : p.b);
    all.bytes = all.bytes.value_or(0) +
                (one.bytes.value_or(0) + static_cast<double>(wider)) * static_cast<double>(p.varlen ? 1 : p.b);
  }
  return all;
}

}  // namespace

dnn::problem problem_of(const params& given, const bench::device_info& device) {
  const params p = given.completed();
  validate(p);
  const bool backward = p.mode == pass::bwd;
  const index pages = p.page != 0 ? bench::ceil_div(p.sk, p.page) : 1;
  const index stored_keys = p.page != 0 ? p.page : p.sk;
  const dtype type =
      std::array{dtype::bf16, dtype::fp16, dtype::fp32, dnn::e4m3_of(device)}.at(static_cast<std::size_t>(p.dtype));
  const dtype result = p.dtype == element::fp8 ? dtype::bf16 : type;
  dnn::problem out;
  dnn::attention op{laid_out(out, p, role::input, type, {p.b, p.hq, p.sq, p.d}),
                    laid_out(out, p, role::input, type, {p.b * pages, p.hk, stored_keys, p.d}),
                    laid_out(out, p, role::input, type, {p.b * pages, p.hk, stored_keys, p.dv}),
                    laid_out(out, p, backward ? role::input : role::output, result, {p.b, p.hq, p.sq, p.dv}),
                    1 / std::sqrt(static_cast<double>(p.d)),
                    {p.left, p.causal ? 0 : p.right, p.align == corner::bottom_right}};
  if (p.bias) {
    op.bias = out.input(result, {1, p.hq, p.sq, p.sk});
    op.bias.dims[0] = p.b;
    op.bias.strides[0] = 0;
  }
  if (p.sink) op.sinks = out.input(dtype::fp32, {p.hq});
  if (p.varlen) op.q_lengths = lengths(out, p, p.sq);
  if (p.varlen || p.page != 0) op.kv_lengths = lengths(out, p, p.sk);
  if (p.page != 0) op.k_pages = op.v_pages = page_table(out, p.b, pages);
  out.work = work_of(p, op);
  out.operations = {op};
  if (!backward) return out;
  op.stats = out.input(dtype::fp32, {p.b, p.hq, p.sq});
  out.preparations = {op};
  out.operations = {dnn::attention_backward{
      op, laid_out(out, p, role::input, type, op.o.dims), laid_out(out, p, role::output, type, op.q.dims),
      laid_out(out, p, role::output, type, op.k.dims), laid_out(out, p, role::output, type, op.v.dims)}};
  return out;
}

dnn::builtin::tiling tiling_of(const params& p) {
  dnn::builtin::tiling out = dnn::parse_tile(p.tile);
  if (out.k != 0) throw bench::usage_error{fmt::format("--tile: '{}' is not MxN", p.tile)};
  if (p.splits > 4096) throw bench::usage_error{"--splits is at most 4096"};
  out.splits = static_cast<int>(p.splits);
  out.portable = p.portable;
  return out;
}

}  // namespace attention_suite
