// Long rows that several blocks hold between them, and so read once. The config also has the number `shelved`,
// and `cluster`: unless that is 0, the blocks of a row are a cluster of so many.
namespace dnn::layer {

// Tiles in dynamic shared memory. A thread reads back only what it has put there.
template <class C>
struct shelf {
  using tile = group_tile<C>;
  template <class Operand>
  static constexpr int bytes_of = Operand::present ? sizeof(typename cursor<C, Operand>::run) * C::threads : 0;
  static constexpr int x_bytes = bytes_of<typename C::x>, pack_bytes = x_bytes + bytes_of<typename C::d_y>;

  // It is there after `await_copies`. Nothing past the end is copied: so many copies of one address are slow.
  __device__ static void put(const group_arguments& p, const tile& t, int number) {
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      put(t.x, p.of[role::x], t.place_of(p, i), t.holds(p, i), start_of(number, i));
      if constexpr (C::d_y::present)
        put(t.d_y, p.of[role::d_y], t.place_of(p, i), t.holds(p, i), start_of(number, i) + x_bytes);
    }
  }

  __device__ static void take(const group_arguments& p, tile& t, int number) {
#pragma unroll
    for (int i = 0; i < C::packs; ++i) {
      t.xs[i] = t.xs[i].load(own<typename C::x>(start_of(number, i)));
      if constexpr (C::d_y::present) t.d_ys[i] = t.d_ys[i].load(own<typename C::d_y>(start_of(number, i) + x_bytes));
    }
    t.load_edges(p);
  }

 private:
  __device__ static u8* start_of(int number, int i) {
    return bench::dynamic_shared() + (number * C::packs + i) * pack_bytes;
  }

  template <class Operand>
  __device__ static typename Operand::type* own(u8* start) {
    return reinterpret_cast<typename Operand::type*>(start + threadIdx.x * (bytes_of<Operand> / C::threads));
  }

  template <class Operand>
  __device__ static void put(const cursor<C, Operand>& from, const strided& view, const typename tile::place& at,
                             bool held, u8* start) {
    using run = typename cursor<C, Operand>::run;
    if constexpr (has_async_copies && Operand::how == access::run && sizeof(run) == 16)
      copy_async(reinterpret_cast<u8*>(own<Operand>(start)), from.address(view, at), held);
    else
      from.read(view, at).store(own<Operand>(start));
  }
};

// What `clear_summaries` leaves. It is a NaN that no summary is given.
constexpr u32 unknown = ~0u;

// Publishes `s` as the summary of `part`, and replaces it with that of all the parts. It gives a part that is still
// missing after `patience` more looks, or -1. A missing word is a special NaN, so no fence is needed.
// One whole wave calls it.
template <class C>
__device__ inline int exchange(const group_arguments& p, u32* words, int part, summary<float> (&s)[1], int patience) {
  team<C::threads, bench::wave_size> wave;
  if (wave.member() == 0) {
    bench::store_to_host(words + 2 * part, least(same_bits<u32>(s[0].first), unknown - 1));
    bench::store_to_host(words + 2 * part + 1, least(same_bits<u32>(s[0].second), unknown - 1));
  }
  tally<C> all;
  int missing = -1;
#pragma unroll 1
  for (int other = wave.member(); other < p.parts && missing < 0;) {
    const u32 first = bench::load_from_host(words + 2 * other);
    const u32 second = bench::load_from_host(words + 2 * other + 1);
    if (other == part || (first != unknown && second != unknown)) {
      all.add(p, other, {other == part ? s[0] : summary<float>{same_bits<float>(first), same_bits<float>(second)}});
      other += bench::wave_size;
    } else if (patience-- == 0) {
      missing = other;
    }
  }
  all.merge(wave, static_cast<float>(p.size), s);
  return wave.template reduced<keeping_largest>(missing);
}

template <class C>
__device__ inline void start_in_cluster();
template <class C>
__device__ inline void exchange_in_cluster(const group_arguments& p, summary<float> (&s)[1]);

}  // namespace dnn::layer

namespace dnn {

template <class C>
__device__ inline void clear_summaries(const layer::clear_arguments& p) {
  if (bench::thread_index() < static_cast<u64>(p.count)) p.words[bench::thread_index()] = ~0ull;
}

// Each block holds one part of a row, a tile in registers and the rest in shared memory (its `shelf`). It publishes its
// summary, and waits for the others'. Nothing promises that those blocks run meanwhile: one that has waited too long
// computes what is missing itself.
template <class C>
__device__ inline void shared_groups(const layer::group_arguments& p) {
  using shelf = layer::shelf<C>;
  constexpr int tiles = C::shelved + 1;
  __shared__ layer::summary<float> totals;
  __shared__ int missing;
  if constexpr (C::cluster > 1) layer::start_in_cluster<C>();
  layer::group_work<C> work{p};
  const auto own = work.share_of(static_cast<int>(blockIdx.x));
  layer::group_tile<C> t(p, own.groups);
  u32* words = static_cast<u32*>(p.summaries) + i64{own.groups} * p.parts * 2;
  for (int part = own.part, patience = 4096;; patience = 0) {
    t.load_runs(p, part * tiles + C::shelved);
    layer::group_tile<C> other = t;
#pragma unroll 1
    for (int i = 0; i < C::shelved; ++i) {
      other.move_to(part * tiles + i);
      shelf::put(p, other, i);
      commit_copies();
    }
    t.load_edges(p);
    layer::tally<C> seen;
    seen.add(p, t);
#pragma unroll 1
    for (int i = 0; i < C::shelved; ++i) {
      // An empty batch of copies makes the same wait cover the next tile.
      await_copies<greatest(C::shelved - 1, 0)>();
      commit_copies();
      other.move_to(part * tiles + i);
      shelf::take(p, other, i);
      seen.add(p, other);
    }
    seen.merge(work.own_team, seen.size_of(p, part), work.totals);
    if constexpr (C::cluster > 1) layer::exchange_in_cluster<C>(p, work.totals);
    if constexpr (C::cluster != 0) break;
    if (threadIdx.x < bench::wave_size) {
      const int late = layer::exchange<C>(p, words, part, work.totals, patience);
      if (threadIdx.x == 0) {
        missing = late;
        totals = work.totals[0];
      }
    }
    __syncthreads();
    if (missing < 0 && part == own.part) break;
    part = missing < 0 ? own.part : missing;
  }
  if constexpr (C::cluster == 0) work.totals[0] = totals;
  if (own.part == 0) work.report(t);
  work.apply(t);
#pragma unroll 1
  for (int i = 0; i < C::shelved; ++i) {
    t.move_to(own.part * tiles + i);
    shelf::take(p, t, i);
    work.apply(t);
  }
}

}  // namespace dnn
