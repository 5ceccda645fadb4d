// The `Units` of attention.hip on any GPU. The config also has `instruction`, the `format` of the operands, and the
// `wave_rows` that each wave keeps.
namespace dnn {

// For stager.hip: a row is its distance in bytes from the tensor's start. Given an address from shared memory, AMD's
// compiler would use flat loads, which every read of shared memory then waits for.
template <class T, bool InRuns>
struct found_rows {
  static constexpr bool in_runs = InRuns, along_rows = false;
  using row = i64;
  const head_rows& tensor;

  __device__ row row_at(const T* first) const {
    return reinterpret_cast<const u8*>(first) - static_cast<const u8*>(tensor.data);
  }
  __device__ const T* at(row r, int k, bool& /*valid*/) const {
    return reinterpret_cast<const T*>(static_cast<const u8*>(tensor.data) +
                                      k * (InRuns ? 1 : tensor.column) * sizeof(T) + r);
  }
};

template <class C>
class attention_tiles {
  using I = typename C::instruction;
  using format = typename C::format;
  using stored = typename C::element;
  using T = either<format::verbatim, stored, bf16>;
  using plan = attention_plan<C>;
  using source = found_rows<stored, C::in_runs>;
  static constexpr int threads = C::block_rows / C::wave_rows * bench::wave_size, down = C::wave_rows / 16;
  template <int Which>
  static constexpr int width = Which == 0 ? C::d : C::dv;
  template <int Which, int Rows>
  using loader = stager<format, source, Rows, (Which == 0 ? C::d : C::dv), threads>;
  template <int Length>
  using first_operand = fragments<I, true, down, format::bits, Length, false>;
  // Where the sums fill half of the registers, a tile's loads cannot wait in the others.
  static constexpr bool prefetches =
      is_mma<I> || loader<0, C::tile>::is_async || greatest(C::d, C::dv) * C::wave_rows / bench::wave_size < 128;
  // What one load of a streamed tile gives `accumulate`.
  static __device__ constexpr int batch_of(int columns) {
    return is_mma<I> ? 2 : least(columns / I::n & -(columns / I::n), prefetches ? 64 / format::bits : 2);
  }
  template <int Width>
  using transposed_operand = fragments<I, false, batch_of(Width), format::bits, Width, true>;

  // Loads in registers wait there for a single stage to be free. Asynchronous ones need a second.
  static constexpr int stages = loader<0, C::tile>::is_async ? 2 : 1;
  static constexpr int kept_bytes = C::block_rows * (C::d + (C::pass == pass::forward ? 0 : C::dv)) * sizeof(T);
  static constexpr int stage_bytes = C::tile * (C::d + C::dv) * sizeof(T);
  // The addresses of the streamed rows of two tiles follow the stages, and then any weights.
  using addresses = i64[2][C::tile];

 public:
  static constexpr int columns_in_lane = is_mma<I> || !C::on_matrix_units ? 2 : 1;
  static constexpr int rows_in_lane = down * I::c_sums / columns_in_lane, lanes_in_row = I::n / columns_in_lane;
  static constexpr bool in_pairs = is_mma<I>;
  static __device__ constexpr int count_of(int columns) { return columns / I::n * down * I::c_sums; }
  static __device__ constexpr int slot_of(int i) { return i % (down * I::c_sums) / columns_in_lane; }
  static __device__ int row_of(int slot) {
    const u32 thread = fresh(threadIdx.x) % threads;
    const int i = slot * columns_in_lane;
    return fresh(thread / bench::wave_size * C::wave_rows + i / I::c_sums * 16 +
                 I::c_place(thread % bench::wave_size, i % I::c_sums).row);
  }
  static __device__ int column_of(int i) { return i / count_of(I::n) * I::n + I::c_place(0, i % I::c_sums).column; }
  static __device__ int lane_column() { return I::c_place(lane(), 0).column; }
  template <int Width>
  static __device__ int sum_column_of(int i) {
    return transposed_operand<Width>::row_of(i / count_of(I::n), I::c_place(lane(), i % I::c_sums).column);
  }

  // A row's address is found once, by one thread, and a round before its loads: it may have to come from a page table.
  template <class Step>
  __device__ void stream(const plan& share, Step step) {
    if (share.tiles == 0) return;
    keep<0>(share);
    if constexpr (C::pass != pass::forward) keep<1>(share);
    find_rows(share, 0);
    __syncthreads();
    loader<0, C::tile> first(source{share.streamed(0)});
    loader<1, C::tile> second(source{share.streamed(1)});
    const bool has_rows = C::wave_rows > 16 || share.row_at(first_row()).exists;
#pragma unroll 1
    for (int number = -1; number < share.tiles; ++number) {
      if (number >= 0) {
        stage_ = stage_of(number);
        if constexpr (stages == 1) __syncthreads();
        if constexpr (!prefetches) fetch<0>(first, share, number);
        first.deposit(stage_);
        if constexpr (!prefetches) fetch<1>(second, share, number);
        second.deposit(stage_ + C::tile * C::d * sizeof(T));
        await_copies<0>();
        __syncthreads();
      }
      if (prefetches && number + 1 < share.tiles) {
        fetch<0>(first, share, number + 1);
        fetch<1>(second, share, number + 1);
        commit_copies();
      }
      if (number + 2 < share.tiles) find_rows(share, number + 2);
      if (number >= 0 && has_rows) step(share.tile_at(number));
    }
  }

  template <class Weigh, class Shrink>
  __device__ void attend(const plan& share, float (&out)[count_of(C::dv)], Weigh weigh, Shrink shrink) {
    stream(share, [&](const typename plan::tile& t) {
      float s[count_of(C::tile)];
      scores<0, 0>(s);
      weigh(s, t);
      shrink();
      accumulate<1>(out, s);
    });
  }

  static __device__ const pack<float, 2>* notes(const plan& share, const typename plan::tile& t) {
    return notes_of(share.p, share.batch, t.heads[0]) + t.first;
  }

  template <int Which>
  static __device__ void request(float* /*out*/) {}
  static __device__ void settle(float* /*out*/) {}

  template <int Which, int Later>
  __device__ void scores(float (&out)[count_of(C::tile)]) const {
#pragma unroll
    for (int i = 0; i < count_of(C::tile); ++i) out[i] = 0;
#pragma unroll C::unrolled
    for (int k = 0; k < width<Which>; k += I::k) {
      first_operand<width<Which>> a;
      fragments<I, false, C::tile / I::n, format::bits, width<Which>, false> b;
      a.load(kept<Which>(), first_row(), k);
      b.load(streamed<Which>(), 0, k);
#pragma unroll
      for (int j = 0; j < C::tile / I::n; ++j) multiply_into(out + count_of(j * I::n), a, b.at[j]);
    }
  }

  // NVIDIA's sums lie just as its first operand does. Elsewhere the weights change lanes through shared memory.
  template <int Which>
  __device__ void accumulate(float (&out)[count_of(width<Which>)], const float (&weights)[count_of(C::tile)]) const {
    u8* const exchanged = stage_of(0) + stages * stage_bytes + 2 * sizeof(addresses);
    if constexpr (!is_mma<I>) {
      sync_wave();
#pragma unroll
      for (int i = 0; i < count_of(C::tile); ++i)
        *reinterpret_cast<T*>(
            exchanged + swizzled<C::tile * sizeof(T)>(row_of(slot_of(i)), (lane_column() + column_of(i)) * sizeof(T))) =
            narrow<T>(weights[i]);
      sync_wave();
    }
#pragma unroll C::unrolled
    for (int k = 0; k < C::tile; k += I::k) {
      first_operand<C::tile> a;
      if constexpr (is_mma<I>) {
#pragma unroll
        for (int i = 0; i < 4 * down; ++i) {
          const int first = count_of(k + i % 4 / 2 * 8) + i / 4 * 4 + i % 2 * 2;
          a.at[i / 4].at[i % 4] = narrow_pair<T>(weights[first], weights[first + 1]);
        }
      } else {
        a.load(exchanged, first_row(), k);
      }
#pragma unroll
      for (int first = 0; first < width<Which>; first += batch_of(width<Which>) * I::n) {
        transposed_operand<width<Which>> b;
        b.load(streamed<Which>(), first, k);
#pragma unroll
        for (int j = 0; j < batch_of(width<Which>); ++j) multiply_into(out + count_of(first + j * I::n), a, b.at[j]);
        // Otherwise the compiler would load every fragment first, and spill them.
        if constexpr (I::b_words == 8) asm volatile("" ::: "memory");
      }
    }
  }

 private:
  static __device__ int lane() { return static_cast<int>(threadIdx.x % bench::wave_size); }
  static __device__ int first_row() {
    return static_cast<int>(threadIdx.x % threads) / bench::wave_size * C::wave_rows;
  }
  static __device__ u8* stage_of(u32 number) {
    return bench::dynamic_shared() + kept_bytes + number % stages * stage_bytes;
  }
  static __device__ addresses& addresses_of(u32 number) {
    return reinterpret_cast<addresses*>(stage_of(0) + stages * stage_bytes)[number % 2];
  }
  template <int Which>
  static __device__ u8* kept() {
    return bench::dynamic_shared() + Which * C::block_rows * C::d * sizeof(T);
  }
  template <int Which>
  __device__ const u8* streamed() const {
    return stage_ + Which * C::tile * C::d * sizeof(T);
  }

  template <int Which>
  static __device__ void keep(const plan& share) {
    const source from{share.kept(Which)};
    loader<Which, C::block_rows> rows(from);
    rows.aim([&](int i) { return from.row_at(share.kept_row(Which, i)); });
    rows.fetch(kept<Which>(), 0, share.width(Which));
    rows.deposit(kept<Which>());
  }

  template <int Which>
  static __device__ void fetch(loader<Which, C::tile>& rows, const plan& share, int number) {
    rows.aim([&](int i) { return addresses_of(number)[Which][i]; });
    rows.fetch(stage_of(number) + Which * C::tile * C::d * sizeof(T), 0, share.width(Which));
  }

  // By the last threads, since in decoding only the first wave has rows.
  static __device__ void find_rows(const plan& share, int number) {
    const typename plan::tile t = share.tile_at(number);
    for (int i = threads - 1 - fresh(threadIdx.x) % threads; i < C::tile; i += threads) {
      const i64 rows[] = {source{share.streamed(0)}.row_at(share.streamed_row(0, t, i)),
                          source{share.streamed(1)}.row_at(share.streamed_row(1, t, i))};
      addresses_of(number)[0][i] = rows[0];
      addresses_of(number)[1][i] = rows[1];
    }
  }

  template <class First>
  static __device__ void multiply_into(float* out, const First& a, const matrix::b_fragment<I>& b) {
#pragma unroll
    for (int row = 0; row < down; ++row, out += I::c_sums) {
      matrix::c_fragment<I> sums;
#pragma unroll
      for (int i = 0; i < I::c_sums; ++i) sums.at[i] = out[i];
      I::multiply_add(sums, a.at[row], b);
#pragma unroll
      for (int i = 0; i < I::c_sums; ++i) out[i] = sums.at[i];
    }
  }

  u8* stage_ = nullptr;
};

template <class C>
__device__ inline void attend(const attention_arguments& p) {
  const attention_plan<C> plan(p, blockIdx.x);
  attention_tiles<C> units;
  attention_pass<C, attention_tiles<C>>(plan, units).run();
}

}  // namespace dnn
