// The kernels that apply a rule to groups. Beyond what group_tile.hip reads, the config has the template `rule`.
namespace dnn::layer {

template <class C>
struct group_work {
  using real = typename C::real;
  using tile = group_tile<C>;
  using rule = typename C::template rule<C>;
  using pair = summary<real>;
  static constexpr int groups = tile::groups;
  // Up to 32 elements, a thread has the registers to keep what it computed of them.
  static constexpr bool is_tight = C::packs * C::run * (C::d_y::present ? 2 : 1) > 32;

  const group_arguments& p;
  typename tile::crew crew = {};
  pair totals[groups] = {};

  // Of the block: which of the groups it has, and which of their parts.
  struct share {
    int groups, part;
  };
  __device__ share share_of(int block) const {
    const int near = take_remainder(block, p.neighbours);
    return C::columns ? share{near, block} : share{block, near};
  }

  __device__ real size_of(int part) const {
    constexpr int each = C::columns ? 1 : C::run;
    return static_cast<real>(least<i64>(p.part_size, i64{p.inner.count} * each - i64{part} * p.part_size));
  }

  __device__ void summarise(tile& t, real inverse_size) {
    real firsts[groups] = {};
    real seconds[groups];
    constexpr bool at_once = rule::has_first && !rule::has_centre;
    if constexpr (rule::has_first)
      t.template fold<typename rule::how>(p, rule::start(), firsts,
                                          [](int, const element<real>& e) { return rule::first(e); });
    if constexpr (rule::has_first && !at_once) {
      crew.template reduce<typename rule::how>(firsts);
      if constexpr (is_tight) t.forget(p);
    }
    t.template fold<adding>(p, 0, seconds, [&](int g, const element<real>& e) {
      return rule::second(e, rule::centre(firsts[g], inverse_size));
    });
    real both[2 * groups];
#pragma unroll
    for (int g = 0; g < 2 * groups; ++g) both[g] = g < groups ? firsts[g] : seconds[g - groups];
    if constexpr (at_once)
      crew.template reduce<adding>(both);
    else
      crew.template reduce<adding>(seconds);
    if constexpr (is_tight) t.forget(p);
#pragma unroll
    for (int g = 0; g < groups; ++g) totals[g] = {both[g], at_once ? both[groups + g] : seconds[g]};
  }

  // The totals, from the summary that `of(part)` gives of each part.
  template <int Size, int Width, class Summaries>
  __device__ pair combined(team<C::threads, Size, Width> readers, Summaries of) const {
    constexpr int in_flight = Width > 1 ? 4 : 1;
    real first = rule::start();
    real second = 0;
    if constexpr (rule::has_first) {
#pragma unroll in_flight
      for (int part = readers.member(); part < p.parts; part += Size) first = rule::how::of(first, of(part).first);
      first = readers.template reduced<typename rule::how>(first);
    }
    const real centre = rule::centre(first, static_cast<real>(p.share));
#pragma unroll in_flight
    for (int part = readers.member(); part < p.parts; part += Size) {
      const pair s = of(part);
      second += rule::moved(s.second, size_of(part), rule::centre(s.first, 1 / size_of(part)), centre);
    }
    return {first, readers.template reduced<adding>(second)};
  }

  __device__ void report(const tile& t) const {
    if (!t.is_live || crew.member() != 0) return;
#pragma unroll
    for (int g = 0; g < groups; ++g) rule::report(p, t, g, totals[g]);
  }

  __device__ void apply(const tile& t) const {
    pair factors[groups];
#pragma unroll
    for (int g = 0; g < groups; ++g) factors[g] = rule::factors(p, totals[g]);
    t.write(p, [&](int, int lane, const element<real>& e) { return rule::result(p, e, factors[lane % groups]); });
  }
};

// What `clear_summaries` leaves. It is a NaN that no summary is given.
constexpr u32 unknown = ~0u;

// Publishes the summary of part `own` among `words`, and copies all parts' to `known`. It gives a part that is still
// missing after `patience` more looks, or -1. Every word says for itself whether it is there, so no fence is needed.
// One whole wave calls it.
template <class Wave>
__device__ inline int exchange(u32* words, int parts, int own, summary<float> s, summary<float>* known, int patience) {
  if (Wave::member() == 0) {
    bench::store_to_host(words + 2 * own, least(same_bits<u32>(s.first), unknown - 1));
    bench::store_to_host(words + 2 * own + 1, least(same_bits<u32>(s.second), unknown - 1));
  }
  int missing = -1;
#pragma unroll 1
  for (int part = Wave::member(); part < parts && missing < 0;) {
    const u32 first = bench::load_from_host(words + 2 * part);
    const u32 second = bench::load_from_host(words + 2 * part + 1);
    known[part] = part == own ? s : summary<float>{same_bits<float>(first), same_bits<float>(second)};
    if (part == own || (first != unknown && second != unknown))
      part += bench::wave_size;
    else if (patience-- == 0)
      missing = part;
  }
  return Wave{}.template reduced<keeping_largest>(missing);
}

}  // namespace dnn::layer

namespace dnn {

// A team holds all of its groups.
template <class C>
__device__ inline void whole_groups(const layer::group_arguments& p) {
  layer::group_work<C> work{p};
  layer::group_tile<C> t(p, work.crew.number(static_cast<int>(blockIdx.x)));
  t.load(p, 0);
  work.summarise(t, static_cast<typename C::real>(p.share));
  if constexpr (C::y::present) work.apply(t);
  work.report(t);
}

template <class C>
__device__ inline void clear_summaries(const layer::clear_arguments& p) {
  if (bench::thread_index() < static_cast<u64>(p.count)) p.words[bench::thread_index()] = ~0ull;
}

// Each block holds one part of a row, publishes its summary, and waits for the others', so that the row is read once.
// Nothing promises that those blocks run meanwhile: one that has waited too long computes what is missing itself.
// There are no more parts than threads.
template <class C>
__device__ inline void shared_groups(const layer::group_arguments& p) {
  using wave = layer::team<C::threads, bench::wave_size>;
  __shared__ layer::summary<float> known[C::threads];
  __shared__ layer::summary<float> totals;
  __shared__ int missing;
  layer::group_work<C> work{p};
  const auto own = work.share_of(static_cast<int>(blockIdx.x));
  layer::group_tile<C> t(p, own.groups);
  u32* words = static_cast<u32*>(p.summaries) + i64{own.groups} * p.parts * 2;
  for (int part = own.part, patience = 4096;; patience = 0) {
    t.load(p, part);
    work.summarise(t, 1 / work.size_of(part));
    if (threadIdx.x < bench::wave_size) {
      const int late = layer::exchange<wave>(words, p.parts, part, work.totals[0], known, patience);
      const auto all = work.combined(wave{}, [](int other) { return known[other]; });
      if (threadIdx.x == 0) {
        missing = late;
        totals = all;
      }
    }
    __syncthreads();
    if (missing < 0 && part == own.part) break;
    part = missing < 0 ? own.part : missing;
  }
  work.totals[0] = totals;
  work.apply(t);
  if (own.part == 0) work.report(t);
}

// The first of three kernels, for groups that are read twice. The summaries are [part, group].
template <class C>
__device__ inline void summarise_parts(const layer::group_arguments& p) {
  using work_type = layer::group_work<C>;
  work_type work{p};
  const auto own = work.share_of(static_cast<int>(blockIdx.x));
  layer::group_tile<C> t(p, work.crew.number(own.groups));
  t.load(p, own.part);
  work.summarise(t, 1 / work.size_of(own.part));
  if (!t.is_live || work.crew.member() != 0) return;
  pack<typename work_type::pair, work_type::groups> all;
#pragma unroll
  for (int g = 0; g < work_type::groups; ++g) all.at[g] = work.totals[g];
  static_cast<decltype(all)*>(p.summaries)[i64{own.part} * p.outer.count + t.group] = all;
}

// Its runs are single elements.
template <class C>
__device__ inline void combine_parts(const layer::group_arguments& p) {
  using pair = typename layer::group_work<C>::pair;
  layer::group_work<C> work{p};
  const layer::group_tile<C> t(p, work.crew.number(static_cast<int>(blockIdx.x)));
  work.totals[0] = work.combined(
      work.crew, [&](int part) { return static_cast<const pair*>(p.summaries)[i64{part} * p.outer.count + t.group]; });
  work.report(t);
  if (t.is_live && work.crew.member() == 0) static_cast<pair*>(p.totals)[t.group] = work.totals[0];
}

// It starts at the end, which `summarise_parts` has left in the cache.
template <class C>
__device__ inline void apply_totals(const layer::group_arguments& p) {
  using work_type = layer::group_work<C>;
  work_type work{p};
  const auto own = work.share_of(static_cast<int>(gridDim.x - 1 - blockIdx.x));
  layer::group_tile<C> t(p, work.crew.number(own.groups));
  t.load(p, own.part);
  const auto all = static_cast<const pack<typename work_type::pair, work_type::groups>*>(p.totals)[t.group];
#pragma unroll
  for (int g = 0; g < work_type::groups; ++g) work.totals[g] = all.at[g];
  work.apply(t);
}

// For a rule that needs no totals.
template <class C>
__device__ inline void map_groups(const layer::group_arguments& p) {
  using work_type = layer::group_work<C>;
  const auto own = work_type{p}.share_of(static_cast<int>(blockIdx.x));
  layer::group_tile<C> t(p, layer::group_tile<C>::crew::number(own.groups));
  t.load(p, own.part);
  t.write(p, [&](int, int, const layer::element<typename C::real>& e) { return work_type::rule::result(p, e, {}); });
}

// The backward pass of rows that share their scale. A team takes many rows, and keeps the sums for the scale's and the
// bias's gradients in registers. They become its part's summaries, for `combine_parts`.
template <class C>
__device__ inline void differentiate_rows(const layer::group_arguments& p) {
  using work_type = layer::group_work<C>;
  using rule = typename work_type::rule;
  using tile = layer::group_tile<C>;
  using real = typename C::real;
  work_type work{p};
  pack<typename work_type::pair, C::run> sums[C::packs] = {};
  const int own = work.crew.number(static_cast<int>(blockIdx.x));
  tile t(p, own);
  t.load(p, 0);
#pragma unroll 1
  for (int done = 0; done < p.outer.count; done += p.parts) {
    tile next(p, own + done + p.parts);
    if constexpr (C::prefetch) next.load(p, 0);
    work.summarise(t, 0);
    const auto factors = rule::factors(p, work.totals[0]);
    t.write(p, [&](int i, int lane, const layer::element<real>& e) {
      if (t.is_live) {
        if constexpr (C::sums_bias) sums[i].at[lane].first += e.d_y;
        sums[i].at[lane].second += e.d_y * rule::normalised(e);
      }
      return rule::result(p, e, factors);
    });
    if constexpr (!C::prefetch) next.load(p, 0);
    t = next;
  }
  auto* to = static_cast<pack<typename work_type::pair, C::run>*>(p.summaries) + i64{own} * p.inner.count;
#pragma unroll
  for (int i = 0; i < C::packs; ++i)
    if (t.holds(p, i)) to[t.first_run + i * C::team] = sums[i];
}

}  // namespace dnn
