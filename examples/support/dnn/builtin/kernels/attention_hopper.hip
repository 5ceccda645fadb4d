// The `Units` of attention.hip on Hopper. Each warpgroup has 64 kept rows, and one more loads. A block takes several
// shares of the work, and the loads run ahead into the next.
namespace dnn {

template <class C>
class attention_hopper {
  using T = typename C::element;
  using plan = attention_plan<C>;
  using rings = attention_rings<C>;
  template <int Which>
  static constexpr int width = Which == 0 ? C::d : C::dv;
  using tile_sums = float[C::tile / 2];

  // The weights as wgmma's first operand.
  struct narrowed {
    u32 at[C::tile / 16][4];

    __device__ void take(const tile_sums& weights) {
#pragma unroll
      for (int i = 0; i < C::tile / 4; ++i) at[i / 4][i % 4] = narrow_pair<T>(weights[2 * i], weights[2 * i + 1]);
#pragma unroll
      for (int slice = 0; slice < C::tile / 16; ++slice) hopper::pin(at[slice]);
    }
  };

 public:
  static constexpr int rows_in_lane = 2, columns_in_lane = 2, lanes_in_row = 4;
  static constexpr bool in_pairs = true;
  static __device__ constexpr int count_of(int columns) { return columns / 2; }
  static __device__ constexpr int slot_of(int i) { return i / 2 % 2; }
  static __device__ int row_of(int slot) { return fresh(threadIdx.x / 128 * 64 + hopper::row_of(2 * slot)); }
  static __device__ int column_of(int i) { return i / 4 * 8 + i % 2; }
  static __device__ int lane_column() { return hopper::column_of(0); }
  template <int Width>
  static __device__ int sum_column_of(int i) {
    return hopper::column_of(i);
  }

  __device__ attention_hopper(const rings& all, int group) : rings_(all), group_(group) {}

  template <class Step>
  __device__ void stream(const plan& share, Step step) {
    if (share.tiles == 0) return;
    rings_.keeps.await_full();
#pragma unroll 1
    for (int number = 0; number < share.tiles; ++number) {
      rings_.streams[0].await_full();
      rings_.streams[1].await_full();
      step(share.tile_at(number));
      release(rings_.streams[0]);
      release(rings_.streams[1]);
    }
    release(rings_.keeps);
  }

  // A tile's softmax runs beside the product of the previous tile's weights, and beside the other group's products.
  template <class Weigh, class Shrink>
  __device__ void attend(const plan& share, float (&out)[C::dv / 2], Weigh weigh, Shrink shrink) {
    if (share.tiles == 0) return;
    tile_sums s;
    narrowed weights;
    rings_.keeps.await_full();
    rings_.streams[0].await_full();
    request<0>(s);
    scores<0, 0>(s);
    release(rings_.streams[0]);
    weigh(s, share.tile_at(0));
    weights.take(s);
    if (share.tiles > 1) rings_.streams[0].await_full();
#pragma unroll 1
    for (int number = 1; number < share.tiles; ++number) {
      rings_.streams[1].await_full();
      request<0>(s);
      shrink();
      add_product<1>(out, weights);
      scores<0, 1>(s);
      release(rings_.streams[0]);
      weigh(s, share.tile_at(number));
      hopper::pin(s);
      // Without a branch here, ptxas would move the next wait in front of the softmax.
      if (number + 1 < share.tiles) rings_.streams[0].await_full();
      settle(out);
      release(rings_.streams[1]);
      weights.take(s);
    }
    release(rings_.keeps);
    shrink();
    rings_.streams[1].await_full();
    add_product<1>(out, weights);
    settle(out);
    release(rings_.streams[1]);
  }

  __device__ const pack<float, 2>* notes(const plan& /*share*/, const typename plan::tile& /*t*/) const {
    return hopper::pointer_to<pack<float, 2>>(rings_.notes());
  }

  template <int Which>
  __device__ void request(tile_sums& out) const {
    const u64 a = hopper::descriptor(rings_.template kept<Which>(group_));
    const u64 b = hopper::descriptor(rings_.template streamed<Which>());
    hopper::begin(out);
#pragma unroll
    for (int slice = 0; slice < width<Which> / 16; ++slice)
      hopper::wgmma<T, C::tile>::template multiply_add<false, false>(
          out, a + (slice / 4 * hopper::box_bytes + slice % 4 * 32) / 16,
          b + (slice / 4 * rings::strip_bytes + slice % 4 * 32) / 16, slice != 0);
    hopper::commit();
  }

  template <int Which, int Later>
  static __device__ void scores(tile_sums& out) {
    hopper::wait<Later>(out);
  }
  template <int Count>
  static __device__ void settle(float (&out)[Count]) {
    hopper::wait<0>(out);
  }

  template <int Which>
  __device__ void accumulate(float (&out)[width<Which> / 2], const tile_sums& weights) const {
    narrowed a;
    a.take(weights);
    add_product<Which>(out, a);
  }

  // Also adds to the gradient of q. The groups pool their weights, and each multiplies them by half of the columns of
  // k.
  __device__ void accumulate_both(float (&d_k)[C::d / 2], const tile_sums& weights, const plan& share,
                                  const typename plan::tile& t) {
    narrowed a;
    a.take(weights);
    const u32 pooled = rings_.shared + rings::weights_at + (turn_ ^= rings::weights_bytes);
    const u32 line = threadIdx.x / 32 * 16 + threadIdx.x % 16;
#pragma unroll
    for (int slice = 0; slice < 4; ++slice)
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       pooled + line * hopper::line_bytes + ((2 * slice + threadIdx.x % 32 / 16) ^ line % 8) * 16),
                   "r"(a.at[slice][0]), "r"(a.at[slice][1]), "r"(a.at[slice][2]), "r"(a.at[slice][3])
                   : "memory");
    hopper::publish_stores();
    asm volatile("bar.sync 1, 256;" ::: "memory");
    float d_q[32];
    const u64 transposed = hopper::descriptor(pooled);
    const u64 keys = hopper::descriptor(rings_.template kept<0>(0) + group_ * hopper::box_bytes);
    hopper::begin(d_q);
#pragma unroll
    for (int slice = 0; slice < 8; ++slice)
      hopper::wgmma<T, 64>::template multiply_add<true, true>(
          d_q, transposed + slice * hopper::slice_bytes<true> / 16,
          keys + (slice / 4 * rings::group_bytes + slice % 4 * hopper::slice_bytes<true>) / 16, slice != 0);
    hopper::commit();
    add_product<0>(d_k, a);
    hopper::wait<1>(d_q);
    float* const to = query_sums(share.p, share.batch, t.heads[0], t.first) + group_ * 4096 + threadIdx.x % 128 * 4;
#pragma unroll
    for (int i = 0; i < 32; i += 4)
      asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to + 128 * i), "f"(d_q[i]), "f"(d_q[i + 1]),
                   "f"(d_q[i + 2]), "f"(d_q[i + 3])
                   : "memory");
  }

 private:
  template <int Stages>
  static __device__ void release(hopper::ring<Stages>& r) {
    if (threadIdx.x % 32 == 0) r.empty().arrive();
    r.advance();
  }

  template <int Which>
  __device__ void add_product(float (&out)[width<Which> / 2], const narrowed& a) const {
    const u64 b = hopper::descriptor(rings_.template streamed<Which>(), rings::strip_bytes);
    hopper::begin(out);
#pragma unroll
    for (int slice = 0; slice < C::tile / 16; ++slice)
      hopper::wgmma<T, width<Which>>::template multiply_add<false, true>(out, a.at[slice],
                                                                         b + slice * hopper::slice_bytes<true> / 16, 1);
    hopper::commit();
  }

  rings rings_;
  int group_;
  u32 turn_ = 0;
};

template <class C, class Visit>
__device__ inline void for_each_share(const attention_arguments& p, Visit visit) {
#pragma unroll 1
  for (u32 number = blockIdx.x * p.shares_in_turn; number < p.shares;) {
    visit(attention_plan<C>(p, number));
    if ((++number & (p.shares_in_turn - 1)) == 0) number += (gridDim.x - 1) * p.shares_in_turn;
  }
}

template <class C>
__device__ inline void attend_hopper(const hopper_attention_arguments& p) {
  using plan = attention_plan<C>;
  attention_rings<C> rings;
  const int group = hopper::warp() / 4;
  if (threadIdx.x < 2) hopper::prefetch(p.streamed[threadIdx.x]);
  if (threadIdx.x == 0) rings.start();
  __syncthreads();
  if (group == rings.groups) {
    if constexpr (C::block_rows > 64) hopper::shrink_to<40>();
    if (threadIdx.x % 128 >= 32)
      for_each_share<C>(p.attention, [&](const plan& share) { rings.keep(share); });
    else if (threadIdx.x % 128 < rings.streamers)
      for_each_share<C>(p.attention, [&](const plan& share) { rings.stream(share, p.streamed); });
  } else {
    if constexpr (C::block_rows > 64) hopper::grow_to<232>();
    attention_hopper<C> units(rings, group);
    for_each_share<C>(p.attention,
                      [&](const plan& share) { attention_pass<C, attention_hopper<C>>(share, units).run(); });
  }
}

}  // namespace dnn
