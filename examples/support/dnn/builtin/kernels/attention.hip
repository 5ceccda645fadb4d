// Attention's three passes, over either attention_tiles.hip or attention_hopper.hip. No score leaves the chip.
//
// `Units` multiplies, and says where a lane's sums lie:
//   rows_in_lane, row_of(slot)              the block's rows that a lane has sums of
//   count_of(width), slot_of(i), columns_in_lane, lanes_in_row, in_pairs
//   lane_column() + column_of(i)            the column of score i
//   sum_column_of<Width>(i)                 that of what `accumulate` adds to
//   stream(plan, step)                      calls step(tile) for each tile
//   scores<Which, Later>(sums)              kept tensor `Which` times the transpose of the streamed one
//   accumulate<Which>(sums, weights)        adds the weights times streamed tensor `Which`
//   attend(plan, sums, weigh, shrink)       for each tile: scores<0>, weigh(scores, tile), shrink(), accumulate<1>
//   notes(plan, tile)                       those of a tile of queries
//
// Products may run in the background. `request<Which>` starts the scores early, and `Later` counts the products that
// were started after those. `settle(sums)` waits for `accumulate`.
//
// Scores and statistics are in units of log2. With `scales_late`, scores lack their scale until the exponential takes
// it in. The backward passes also read `d_q`, `d_k`, `d_v` and `d_bias` in the config.
namespace dnn {

__device__ inline i64 padded_queries(const attention_arguments& p) {
  return (p.queries + notes_grain - 1) / notes_grain * notes_grain;
}
__device__ inline pack<float, 2>* notes_of(const attention_arguments& p, int batch, int head) {
  return reinterpret_cast<pack<float, 2>*>(p.notes) + (i64{batch} * p.heads + head) * padded_queries(p);
}
__device__ inline float* slice_row(const attention_arguments& p, int split, int batch, int head, int query) {
  return p.notes + (((i64{split} * p.batches + batch) * p.heads + head) * p.queries + query) * (p.dv + 1);
}
// With `d_q`, a warpgroup of Hopper sums 64 x 64 of that gradient for each tile. In `d_q_sums` they lie as its threads
// hold them: for each 64 queries and each group, eight times four sums of each thread.
__device__ inline float* query_sums(const attention_arguments& p, int batch, int head, int first_query) {
  return p.d_q_sums + ((i64{batch} * p.heads + head) * padded_queries(p) + first_query) * 128;
}

template <class C, class Units>
class attention_pass {
  using plan = attention_plan<C>;
  using tile = typename plan::tile;
  using kept_row = typename plan::row;
  static constexpr int slots = Units::rows_in_lane, count = Units::count_of(C::tile);
  template <int Width>
  using sums = float[Units::count_of(Width)];
  // The backward passes' weights shrink as 1 / keys, and the matrix units of gfx90a take fp16 subnormals as zero. So
  // there the weights are multiplied by this, and the sums divided by it.
#ifdef __gfx90a__
  static constexpr float gain = same<typename C::element, fp16> ? 256 : 1;
#else
  static constexpr float gain = 1;
#endif

 public:
  __device__ attention_pass(const plan& share, Units& units) : plan_(share), p_(share.p), units_(units) {}

  __device__ void run() {
    if constexpr (C::pass == pass::forward) forward();
    if constexpr (C::pass == pass::by_queries) by_queries();
    if constexpr (C::pass == pass::by_keys) by_keys();
  }

 private:
  __device__ kept_row row(int slot) const { return plan_.row_at(Units::row_of(slot)); }

  __device__ float late_scale() const { return C::scales_late ? p_.scale * log2_of_e : 1; }
  __device__ float weight_of(float score, float base) const { return two_to(score * late_scale() - base); }

  __device__ void bias_and_mask(sums<C::tile>& s, const tile& t) const {
#pragma unroll
    for (int i = 0; i < count && !C::scales_late; ++i) s[i] *= p_.scale * log2_of_e;
    if constexpr (!same<typename C::bias, void>) add_bias(s, t);
    if (t.is_whole) return;
    // From this lane's first column.
    int first[slots];
    u32 seen[slots];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      const kept_row r = row(slot);
      first[slot] = r.first - t.first - Units::lane_column();
      seen[slot] = greatest(r.end - r.first, 0);
    }
#pragma unroll
    for (int i = 0; i < count; ++i)
      if (static_cast<u32>(Units::column_of(i) - first[Units::slot_of(i)]) >= seen[Units::slot_of(i)])
        s[i] = -infinity();
  }

  // Indices past the edges are clamped to the last element.
  template <class T>
  __device__ T* pair_in(const head_rows& tensor, const kept_row& r, const tile& t, int i) const {
    const int place = t.first + Units::lane_column() + Units::column_of(i);
    return row_in<T>(tensor, plan_.batch, plan::by_keys ? t.heads[0] : r.head,
                     least(plan::by_keys ? place : r.place, p_.queries - 1)) +
           least(plan::by_keys ? r.place : place, p_.keys - 1) * tensor.column;
  }

  __device__ void add_bias(sums<C::tile>& s, const tile& t) const {
#pragma unroll
    for (int i = 0; i < count; ++i)
      s[i] += log2_of_e * widen(*pair_in<const typename C::bias>(p_.bias, row(Units::slot_of(i)), t, i));
  }

  // A row that sees nothing is written as zeros, whatever its sums hold. The whole wave calls it.
  template <int Width, class T>
  __device__ void store(T* to, i64 stride, int width, const kept_row& r, int slot, const sums<Width>& values,
                        float factor) const {
    const int written = r.exists ? width : 0;
    const auto scaled = [&](int i) { return r.sees_any() ? values[i] * factor : 0; };
    if constexpr (Units::in_pairs && C::in_runs && sizeof(T) == 2) {
#pragma unroll
      for (int first = 0; first < Width; first += 32) {
        pack<u32, 4> words{};
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          const int i = 2 * ((first / 8 + j) * slots + slot);
          if (first + 8 * j < Width) words.at[j] = narrow_pair<T>(scaled(i), scaled(i + 1));
        }
        gather_runs(words);
        const int column = first + threadIdx.x % 4 * 8;
        if (column < written) *reinterpret_cast<pack<u32, 4>*>(to + column) = words;
      }
    } else {
#pragma unroll
      for (int j = 0; j < Units::count_of(Width) / slots; ++j) {
        const int i = (j / Units::columns_in_lane * slots + slot) * Units::columns_in_lane + j % Units::columns_in_lane;
        const int column = Units::template sum_column_of<Width>(i);
        if ((C::in_runs ? column & -4 : column) < written)
          to[column * (C::in_runs ? 1 : stride)] = narrow<T>(scaled(i));
      }
    }
  }

  template <int Width>
  __device__ void store_row(const head_rows& to, int width, const kept_row& r, int slot, const sums<Width>& values,
                            float factor) const {
    store<Width>(row_in<typename C::result>(to, plan_.batch, r.head, r.place), to.column, width, r, slot, values,
                 factor);
  }

  template <int Width>
  __device__ void store_rows(const head_rows& to, int width, const sums<Width>& values, float factor) const {
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) store_row<Width>(to, width, row(slot), slot, values, factor);
  }

  __device__ void forward() {
    sums<C::dv> out = {};
    // The greatest score so far, and this lane's share of the sum of 2^(score - that).
    float top[slots];
    float total[slots];
    float shrinking[slots];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      top[slot] = -infinity();
      total[slot] = 0;
    }
    const auto weigh = [&](sums<C::tile>& s, const tile& t) {
      bias_and_mask(s, t);
      float base[slots];
#pragma unroll
      for (int slot = 0; slot < slots; ++slot) base[slot] = -infinity();
#pragma unroll
      for (int i = 0; i < count; ++i) base[Units::slot_of(i)] = fmaxf(base[Units::slot_of(i)], s[i]);
#pragma unroll
      for (int slot = 0; slot < slots; ++slot) {
#pragma unroll
        for (int d = 1; d < Units::lanes_in_row; d *= 2)
          base[slot] = fmaxf(base[slot], bench::shuffle_xor(base[slot], d));
        const float before = top[slot];
        top[slot] = fmaxf(before, base[slot] * late_scale());
        base[slot] = top[slot] == -infinity() ? 0 : top[slot];
        shrinking[slot] = two_to(before - base[slot]);
        total[slot] *= shrinking[slot];
      }
#pragma unroll
      for (int i = 0; i < count; ++i) total[Units::slot_of(i)] += s[i] = weight_of(s[i], base[Units::slot_of(i)]);
    };
    units_.attend(plan_, out, weigh, [&] {
#pragma unroll
      for (int i = 0; i < Units::count_of(C::dv); ++i) out[i] *= shrinking[Units::slot_of(i)];
    });
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) finish_row(slot, out, top[slot], total[slot]);
  }

  __device__ void finish_row(int slot, const sums<C::dv>& out, float top, float total) const {
#pragma unroll
    for (int d = 1; d < Units::lanes_in_row; d *= 2) total += bench::shuffle_xor(total, d);
    const kept_row r = row(slot);
    const bool reports = r.exists && threadIdx.x % Units::lanes_in_row == 0;
    const float own = r.sees_any() && total > 0 ? top + log2f(total) : -infinity();
    float all = own;
    if constexpr (!same<typename C::sink, void>) {
      const float sink = log2_of_e * widen(*row_in<const typename C::sink>(p_.sinks, r.head, 0, 0));
      if (plan_.split == 0 && sink != -infinity()) all = fmaxf(own, sink) + log2f(1 + two_to(-fabsf(own - sink)));
    }
    const float factor = own == -infinity() ? 0 : two_to(own - all) / total;
    if constexpr (C::sliced) {
      float* const to = slice_row(p_, plan_.split, plan_.batch, r.head, r.place);
      store<C::dv>(to, 1, p_.dv, r, slot, out, factor);
      if (reports) to[p_.dv] = all;
    } else {
      store_row<C::dv>(p_.o, p_.dv, r, slot, out, factor);
      if (reports && p_.stats.data != nullptr) *row_in<float>(p_.stats, plan_.batch, r.head, r.place) = all / log2_of_e;
    }
  }

  __device__ void by_queries() {
    sums<C::d> d_q = {};
    pack<float, 2> notes[slots];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      const kept_row r = row(slot);
      notes[slot] = notes_of(p_, plan_.batch, r.head)[least(r.place, p_.queries - 1)];
    }
    units_.stream(plan_, [&](const tile& t) {
      sums<C::tile> s;
      sums<C::tile> d_s;
      units_.template request<0>(s);
      units_.template request<1>(d_s);
      units_.template scores<0, 1>(s);
      bias_and_mask(s, t);
#pragma unroll
      for (int i = 0; i < count; ++i) s[i] = weight_of(s[i], notes[Units::slot_of(i)].at[0]);
      units_.template scores<1, 0>(d_s);
#pragma unroll
      for (int i = 0; i < count; ++i) {
        d_s[i] = s[i] * (d_s[i] - notes[Units::slot_of(i)].at[1]);
        if constexpr (C::d_bias)
          if (row(Units::slot_of(i)).sees_any() && d_s[i] != 0)
            atomicAdd(pair_in<float>(p_.d_bias, row(Units::slot_of(i)), t, i), d_s[i]);
        if constexpr (gain != 1) d_s[i] *= gain;
      }
      units_.template accumulate<0>(d_q, d_s);
      units_.settle(d_q);
    });
    store_rows<C::d>(p_.d_q, p_.d, d_q, p_.scale / gain);
  }

  __device__ void by_keys() {
    sums<C::d> d_k = {};
    sums<C::dv> d_v = {};
    units_.stream(plan_, [&](const tile& t) {
      const pack<float, 2>* const notes = units_.notes(plan_, t) + Units::lane_column();
      sums<C::tile> s;
      sums<C::tile> d_s;
      units_.template request<0>(s);
      if constexpr (C::d_k) units_.template request<1>(d_s);
      units_.template scores<0, C::d_k>(s);
      bias_and_mask(s, t);
#pragma unroll
      for (int i = 0; i < count; ++i) s[i] = gain * weight_of(s[i], notes[Units::column_of(i)].at[0]);
      if constexpr (C::d_v) units_.template accumulate<1>(d_v, s);
      if constexpr (C::d_k) {
        units_.template scores<1, C::d_v>(d_s);
#pragma unroll
        for (int i = 0; i < count; ++i) d_s[i] = s[i] * (d_s[i] - notes[Units::column_of(i)].at[1]);
        if constexpr (C::d_q)
          units_.accumulate_both(d_k, d_s, plan_, t);
        else
          units_.template accumulate<0>(d_k, d_s);
        units_.settle(d_k);
      }
      if constexpr (C::d_v) units_.settle(d_v);
    });
    if constexpr (C::d_k) store_rows<C::d>(p_.d_k, p_.d, d_k, p_.scale / gain);
    if constexpr (C::d_v) store_rows<C::dv>(p_.d_v, p_.dv, d_v, 1 / gain);
  }

  const plan& plan_;
  const attention_arguments& p_;
  Units& units_;
};

}  // namespace dnn
