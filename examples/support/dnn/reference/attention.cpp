#include <algorithm>
#include <map>

#include "dot.hpp"
#include "reference.hpp"

namespace dnn {
namespace {

using row = std::vector<double>;

/// The rows of one operation's tensors, decoded once for as long as the batch entry and the head stay the same.
class rows {
 public:
  rows(attention described, memory& buffers) : op{std::move(described)}, data{buffers} {}

  /// Of a tensor whose heads may be shared. `head` is the query's.
  const row& of(const tensor& t, index batch, index head, index place, const tensor& pages = {}) {
    const index own = head / (op.heads() / t.dim(1));
    kept& k = kept_[&t];
    if (std::exchange(k.owner, {batch, own}) != std::pair{batch, own}) k.rows.clear();
    if (static_cast<std::size_t>(place) >= k.rows.size()) k.rows.resize(static_cast<std::size_t>(place) + 1);
    row& wanted = k.rows[static_cast<std::size_t>(place)];
    if (!wanted.empty()) return wanted;
    const index entry = pages ? static_cast<index>(data(pages, extents{batch, place / t.dim(2)})) : batch;
    return wanted = data.row(t, t.offset({entry, own, place % t.dim(2)}));
  }

  std::pair<index, index> keys_of(index batch, index query) {
    const auto length = [&](const tensor& lengths, index most) {
      return lengths ? std::clamp<index>(static_cast<index>(data(lengths, batch * lengths.stride(0))), 0, most) : most;
    };
    const index queries = length(op.q_lengths, op.queries());
    return query < queries ? op.band.keys_of(query, queries, length(op.kv_lengths, op.keys()))
                           : std::pair<index, index>{};
  }

  double score(index batch, index head, index query, index key) {
    const double bias = op.bias ? data(op.bias, extents{batch, head, query, key}) : 0;
    return op.scale * dot(of(op.q, batch, head, query), of(op.k, batch, head, key, op.k_pages)) + bias;
  }

  attention op;
  memory& data;

 private:
  struct kept {
    std::pair<index, index> owner{-1, -1};
    std::vector<row> rows;
  };
  std::map<const tensor*, kept> kept_;
};

void add_multiple(row& sum, double factor, const row& x) {
  for (std::size_t i = 0; i < x.size(); ++i) sum[i] += factor * x[i];
}

/// A row of the output, followed by its statistic.
row attend(rows& all, index batch, index head, index query) {
  const attention& op = all.op;
  const auto [first, end] = all.keys_of(batch, query);
  row scores;
  for (index key = first; key < end; ++key) scores.push_back(all.score(batch, head, query, key));
  if (op.sinks) scores.push_back(all.data(op.sinks, head * op.sinks.stride(0)));
  row out(static_cast<std::size_t>(op.o.dim(3)) + 1);
  out.back() = scores.empty() ? -HUGE_VAL : *std::max_element(scores.begin(), scores.end());
  if (out.back() == -HUGE_VAL) return out;
  double sum = 0;
  for (const double s : scores) sum += std::exp(s - out.back());
  out.back() += std::log(sum);
  for (index key = first; key < end; ++key)
    add_multiple(out, std::exp(scores[static_cast<std::size_t>(key - first)] - out.back()),
                 all.of(op.v, batch, head, key, op.v_pages));
  return out;
}

/// An element of a row that `compute` makes from the first three coordinates; its last, if there are only three.
template <class Compute>
auto by_rows(const Compute& compute) {
  return [compute, latest = extents{}, values = row{}](const extents& position) mutable {
    if (latest.empty() || !std::equal(latest.begin(), latest.end(), position.begin())) {
      latest.assign(position.begin(), position.begin() + 3);
      values = compute(position[0], position[1], position[2]);
    }
    return position.size() == 3 ? values.back() : values[static_cast<std::size_t>(position[3])];
  };
}

/// Kernels round the probabilities, or dS, to the operands' type. The error of a row follows that row's own size, which
/// with a causal mask is far above the typical one's in the first rows.
bench::tolerance tolerance_of(const attention& op, dtype stored) {
  bench::tolerance t = tolerance_of_products(op.q.type, stored, op.keys() + op.q.dim(3));
  const double rounding = bench::epsilon_of(op.q.type) + 16 * bench::epsilon_of(arithmetic_of(op.q.type));
  t.relative += rounding;
  t.of_typical += (is_fp8(op.q.type) ? 2 : 8) * rounding;
  return t;
}

class gradients {
 public:
  gradients(const attention_backward& op, memory& data) : all_{op.forward, data}, d_o_{op.d_o} {}

  /// P and dS. Both are 0 outside the band.
  std::pair<double, double> at(index batch, index head, index query, index key) {
    const attention& op = all_.op;
    const auto [first, end] = all_.keys_of(batch, query);
    const double statistic =
        all_.data(op.stats, batch * op.stats.stride(0) + head * op.stats.stride(1) + query * op.stats.stride(2));
    if (key < first || key >= end || statistic == -HUGE_VAL) return {};
    const double p = std::exp(all_.score(batch, head, query, key) - statistic);
    const row& d_o = all_.of(d_o_, batch, head, query);
    return {p, p * (dot(d_o, all_.of(op.v, batch, head, key)) - dot(d_o, all_.of(op.o, batch, head, query)))};
  }

  row of_query(index batch, index head, index query) {
    row out(static_cast<std::size_t>(all_.op.q.dim(3)));
    const auto [first, end] = all_.keys_of(batch, query);
    for (index key = first; key < end; ++key) {
      const double d_s = at(batch, head, query, key).second;
      add_multiple(out, all_.op.scale * d_s, all_.of(all_.op.k, batch, head, key));
    }
    return out;
  }

  row of_key(bool value, index batch, index own_head, index key) {
    const attention& op = all_.op;
    const tensor& t = value ? op.v : op.k;
    const index sharers = op.heads() / t.dim(1);
    row out(static_cast<std::size_t>(t.dim(3)));
    for (index head = own_head * sharers; head < (own_head + 1) * sharers; ++head) {
      for (index query = 0; query < op.queries(); ++query) {
        const auto [p, d_s] = at(batch, head, query, key);
        if (p != 0) add_multiple(out, value ? p : op.scale * d_s, all_.of(value ? d_o_ : op.q, batch, head, query));
      }
    }
    return out;
  }

 private:
  rows all_;
  tensor d_o_;
};

}  // namespace

std::vector<expectation> expect(const attention& op, memory& data) {
  const auto all = std::make_shared<rows>(op, data);
  const auto values = by_rows([all](index batch, index head, index query) { return attend(*all, batch, head, query); });
  const double pairs = bench::attention_pairs(op.queries(), op.keys(), op.band);
  // Decoding a head's keys and values costs as much as eight rows.
  const double row_cost = (pairs + 8.0 * static_cast<double>(op.keys())) / static_cast<double>(op.queries()) *
                          static_cast<double>(op.q.dim(3) + op.v.dim(3) + 30);
  std::vector<expectation> out{
      {op.o, values, tolerance_of(op, op.o.type), row_cost / static_cast<double>(op.o.dim(3)), true}};
  if (op.stats)
    out.push_back(
        {op.stats, values, {.relative = 1e-4, .absolute = 1e-4 + bench::epsilon_of(op.q.type) / 2}, row_cost});
  return out;
}

std::vector<expectation> expect(const attention_backward& op, memory& data) {
  const attention& f = op.forward;
  const auto all = std::make_shared<gradients>(op, data);
  const double pair_cost = 4.0 * static_cast<double>(f.q.dim(3) + f.v.dim(3)) + 100;
  const auto one = [&](const tensor& t, index terms, const auto& compute) {
    return expectation{t, by_rows(compute), tolerance_of(f, t.type),
                       pair_cost * static_cast<double>(terms) / static_cast<double>(t.dim(3)), true};
  };
  std::vector<expectation> out{
      one(op.d_q, f.keys(), [all](index b, index h, index i) { return all->of_query(b, h, i); }),
      one(op.d_k, f.queries() * f.heads() / f.k.dim(1),
          [all](index b, index h, index j) { return all->of_key(false, b, h, j); }),
      one(op.d_v, f.queries() * f.heads() / f.v.dim(1),
          [all](index b, index h, index j) { return all->of_key(true, b, h, j); })};
  if (!op.d_bias) return out;
  const extents whole{f.batch(), f.heads(), f.queries(), f.keys()};
  const auto bias_at = [all, whole, dims = op.d_bias.dims](const extents& position) {
    std::vector<extents> axes(4);
    for (std::size_t axis = 0; axis < 4; ++axis)
      for (index i = 0; i < whole[axis] / dims[axis]; ++i) axes[axis].push_back(position[axis] + i);
    double sum = 0;
    for_each_position(axes, [&](const extents& p) { sum += all->at(p[0], p[1], p[2], p[3]).second; });
    return sum;
  };
  const double sharers =
      static_cast<double>(tensor::packed(0, dtype::fp32, whole).count()) / static_cast<double>(op.d_bias.count());
  out.push_back({op.d_bias, bias_at, tolerance_of(f, op.d_bias.type), pair_cost * sharers});
  return out;
}

}  // namespace dnn
