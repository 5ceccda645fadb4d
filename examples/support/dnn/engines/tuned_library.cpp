#include <fmt/format.h>

#include <algorithm>
#include <bench/measure/compare.hpp>

#include "libraries.hpp"
#include "support/dnn/execution.hpp"

namespace dnn {
namespace {

constexpr int most_candidates = 12;
constexpr std::size_t finalists = 3;

/// The product alone, on buffers of its own.
problem problem_around(const matmul& op) {
  problem out{{}, {}, {op}, {}};
  for (const tensor* t : {&op.a, &op.b, &op.bias, &op.a_scale.values, &op.b_scale.values, &op.c}) {
    if (!*t) continue;
    const auto slot = static_cast<std::size_t>(t->slot);
    if (slot >= out.buffers.size()) out.buffers.resize(slot + 1, {bench::role::input, dtype::uint8, 1});
    out.buffers[slot] = {t == &op.c ? bench::role::output : bench::role::input, t->type,
                         std::max(out.buffers[slot].count, static_cast<std::size_t>(t->span()))};
    if (t->type == dtype::e8m0) out.buffers[slot].how = bench::init::uniform(124, 128);
  }
  return out;
}

struct trial_params {
  const matmul* op;
  const prepared* plan;

  static auto fields() { return bench::field_list(); }
};

/// One candidate, which is only timed: the case that runs the winner checks it.
class trial {
 public:
  trial(bench::context& ctx, const trial_params& p)
      : run_{ctx, problem_around(*p.op), "blaslt", std::make_unique<only>(*p.plan)} {}
  void operator()(bench::stream s) { run_(s); }

 private:
  struct only final : engine {
    explicit only(prepared given) : plan{std::move(given)} {}
    prepared prepare(const operation& /*op*/) override { return plan; }
    prepared plan;
  };

  execution run_;
};

class tuned_library final : public engine {
 public:
  tuned_library(bench::context& ctx, std::unique_ptr<library> own) : ctx_{ctx}, library_{std::move(own)} {}

  prepared prepare(const operation& op) override {
    const std::vector<prepared> all = library_->candidates(op, most_candidates);
    const std::size_t place = all.size() == 1 ? 0 : fastest(std::get<matmul>(op), all);
    prepared best = all[place];
    best.method = fmt::format("{}, the fastest of {} candidates: number {}", library_->name(), all.size(), place + 1);
    return best;
  }

 private:
  /// A few samples of each pick the finalists, which are then measured in pairs with the library's first choice.
  [[nodiscard]] std::size_t fastest(const matmul& op, const std::vector<prepared>& all) const {
    const auto candidate = [&](std::size_t i) { return bench::make_candidate<trial>(trial_params{&op, &all[i]}); };
    const bench::options& given = ctx_.options();
    bench::options how{.cache = given.cache,
                       .copies = given.copies,
                       .init = given.init,
                       .budget = bench::seconds{0.002},
                       .cache_bytes = given.cache_bytes,
                       .audit = false,
                       .trace = false};
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 1; i < all.size(); ++i) {
      const bench::result r = bench::measure(ctx_.device(), candidate(i), how);
      if (r.status == bench::status::faulted) throw bench::error{"while tuning: " + r.reason, r.status};
      if (r.ok()) ranked.emplace_back(r.median_s(), i);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), finalists));
    if (ranked.empty()) return 0;
    std::vector<bench::candidate> last_round{candidate(0)};
    for (const auto& entry : ranked) last_round.push_back(candidate(entry.second));
    how.budget = bench::seconds{0.01};
    const bench::comparison c = bench::compare(ctx_.device(), last_round, how);
    std::pair<double, std::size_t> best{1, 0};
    for (std::size_t i = 0; i < last_round.size(); ++i) {
      const bench::result& r = c.results[i];
      if (!r.ok()) throw bench::error{"while tuning: " + r.reason, r.status};
      if (const auto times = c.ratio_of(i); i != 0 && times)
        best = std::min(best, {times->value, ranked[i - 1].second});
    }
    return best.second;
  }

  bench::context& ctx_;
  std::unique_ptr<library> library_;
};

}  // namespace

std::unique_ptr<engine> tuned(bench::context& ctx, std::unique_ptr<library> own) {
  return std::make_unique<tuned_library>(ctx, std::move(own));
}

}  // namespace dnn
