// The product of two tiles on the matrix units of any GPU: the core of GEMM, grouped GEMM and convolution.
//
// The config has `instruction`, `a_format`, `b_format`, `tile_m`, `tile_n`, `tile_k`, `waves_m`, `waves_n`, `stages`,
// `b_direct` (see skinny.hip; it has two stages and one row of waves), and `promote_k`: unless that is 0, sums are kept
// apart for so much of k, and then scaled and added to the total.
//
// A task is one block's share of a problem:
//   a(), b()                    the sources, as in stager.hip, each with locate(row of the tile)
//   first_k, end_k
//   factor(row, column, k)      the scale of a promoted sum. It may depend on the column only by blocks of 128
//   write(row, column, sums)    takes `run_length` neighbours in a row of the tile, which may lie outside the result
namespace dnn {

constexpr int run_length = 8;

template <class C, class Task>
class tiled {
  using I = typename C::instruction;
  using sum = typename I::sum;
  static constexpr int threads = C::waves_m * C::waves_n * bench::wave_size;
  static constexpr int wave_m = C::tile_m / C::waves_m, wave_n = C::tile_n / C::waves_n;
  static constexpr int down = wave_m / I::m, across = wave_n / I::n;
  static constexpr int a_bytes = tile_bytes<typename C::a_format, C::tile_m, C::tile_k>;
  static constexpr int stage_bytes =
      a_bytes + (C::b_direct ? 0 : tile_bytes<typename C::b_format, C::tile_n, C::tile_k>);
  using sums = matrix::c_fragment<I>[down][across];
  using a_source = decltype(static_cast<const Task*>(nullptr)->a());
  using b_source = decltype(static_cast<const Task*>(nullptr)->b());
  using a_loader = stager<typename C::a_format, a_source, C::tile_m, C::tile_k, threads>;
  using b_loader = either<C::b_direct, direct_operand<I, typename C::b_format, b_source, wave_n, C::tile_k>,
                          stager<typename C::b_format, b_source, C::tile_n, C::tile_k, threads>>;
  using a_fragments = fragments<I, true, down, C::a_format::bits, is_transposed<a_source> ? C::tile_m : C::tile_k,
                                is_transposed<a_source>>;
  using b_fragments = fragments<I, false, across, C::b_format::bits, is_transposed<b_source> ? C::tile_n : C::tile_k,
                                is_transposed<b_source>>;
  static constexpr int steps = C::tile_k / I::k;
  static constexpr bool is_async = a_loader::is_async && b_loader::is_async;
  // A step's products then come after the next step's loads, also across the barrier, and the copies are spread over
  // the steps. Loads that pass through registers need those registers, and the whole round to arrive.
  static constexpr bool lags = is_async && is_mma<I> && steps % 2 == 0 && C::promote_k == 0;

 public:
  __device__ explicit tiled(const Task& task) : task_(task), a_(task.a()), b_(task.b()) {
    a_.aim([&](int row) { return task.a().locate(row); });
    b_.aim([&](int row) { return task.b().locate(row); });
  }

  // A stage is filled `ahead` rounds before it is used, and was last read in the round before that.
  __device__ void run() {
    constexpr int ahead = C::stages - 1;
    u8* const shared = bench::dynamic_shared();
    // Without a lag, the first rounds of the main loop fill the stages, which keeps its products in a branch of their
    // own. Without that branch, AMD's compiler would put them after the deposits, and spill all their operands.
    constexpr int prefilled = lags ? ahead : 0;
#pragma unroll 1
    for (int i = 0; i < prefilled; ++i) {
      fetch(shared + i * stage_bytes, task_.first_k + i * C::tile_k, 0, 1);
      commit_copies();
    }
    if constexpr (lags) await_stage();
    u8* filled = shared + prefilled * stage_bytes;
    u8* used = shared + (prefilled + 1) % C::stages * stage_bytes;
    sums total{};
    sums part{};
    operands held[2] = {};
#pragma unroll 1
    for (int k = task_.first_k - (ahead - prefilled) * C::tile_k; k < task_.end_k; k += C::tile_k) {
      const int coming = k + ahead * C::tile_k;
      const bool fetches = is_async || coming < task_.end_k;
      if (fetches && !lags) fetch(filled, coming, 0, 1);
      if (lags || k >= task_.first_k) {
        if constexpr (C::b_direct) b_.template multiply<C::tile_k * C::a_format::bits / 8>(total, used);
#pragma unroll
        for (int step = 0; step < steps; ++step) {
          if constexpr (!C::b_direct) {
            held[step % 2].load(used, step * I::k);
            if constexpr (lags) fetch(filled, coming, step, steps);
            held[(step + lags) % 2].multiply(C::promote_k != 0 ? part : total, used, step * I::k);
          }
        }
        if constexpr (C::promote_k != 0)
          if ((k + C::tile_k) % C::promote_k == 0 || k + C::tile_k >= task_.end_k) promote(total, part, k);
      }
      commit_copies();
      if (fetches) {
        a_.deposit(filled);
        b_.deposit(filled + a_bytes);
      }
      await_stage();
      filled = used;
      used = used == shared + ahead * stage_bytes ? shared : used + stage_bytes;
    }
    if constexpr (lags) held[1].multiply(total, used, 0);
    await_copies<0>();
    write(total, reinterpret_cast<sum*>(shared));
  }

 private:
  static __device__ int lane() { return static_cast<int>(threadIdx.x % bench::wave_size); }
  static __device__ int wave_row() { return static_cast<int>(threadIdx.x % threads) / bench::wave_size / C::waves_n; }
  static __device__ int first_column() {
    return static_cast<int>(threadIdx.x / bench::wave_size % C::waves_n) * wave_n;
  }

  __device__ void fetch(u8* stage, int k, int part, int of) {
    a_.fetch(stage, k, task_.end_k, part, of);
    b_.fetch(stage + a_bytes, k, task_.end_k, part, of);
  }

  static __device__ void await_stage() {
    await_copies<C::stages - 2>();
    __syncthreads();
  }

  struct operands {
    a_fragments a;
    b_fragments b;

    __device__ void load(const u8* stage, int k) {
      a.load(stage, wave_row() * wave_m, k);
      b.load(stage + a_bytes, first_column(), k);
    }

    __device__ void multiply(sums& c, const u8* stage, int k) const {
#pragma unroll
      for (int i = 0; i < down; ++i) {
#pragma unroll
        for (int turn = 0; turn < across; ++turn) {
          // Back and forth, so that each product shares an operand with the one before.
          const int j = i % 2 == 0 ? turn : across - 1 - turn;
          if constexpr (C::b_format::bits == 4) {
            const u8* const scales = stage + lane() % 16 * 16 + k / 32 + lane() / 16;
            const int a_scale =
                C::a_format::bits == 4 ? scales[a_bytes + 16 * (wave_row() * wave_m + 16 * i - C::tile_m)] : 127;
            I::multiply_add(c[i][j], a.at[i], b.at[j], a_scale,
                            scales[stage_bytes + 16 * (first_column() + 16 * j - C::tile_n)]);
          } else {
            I::multiply_add(c[i][j], a.at[i], b.at[j]);
          }
        }
      }
    }
  };

  __device__ void promote(sums& total, sums& part, int k) const {
#pragma unroll
    for (int i = 0; i < down; ++i) {
#pragma unroll
      for (int s = 0; s < I::c_sums; ++s) {
        const int row = wave_row() * wave_m + a_fragments::row_of(i, I::c_place(lane(), s).row);
        const float factor = task_.factor(row, first_column(), k);
#pragma unroll
        for (int j = 0; j < across; ++j) {
          total[i][j].at[s] += factor * part[i][j].at[s];
          part[i][j].at[s] = 0;
        }
      }
    }
  }

  // Through shared memory, a row of fragments at a time, so that each thread has a run to store.
  __device__ void write(const sums& total, sum* staged) const {
    constexpr int pitch = C::tile_n + run_length;
    constexpr int runs_across = C::tile_n / run_length;
#pragma unroll
    for (int i = 0; i < down; ++i) {
      __syncthreads();
#pragma unroll
      for (int j = 0; j < across * I::c_sums; ++j) {
        const matrix::place p = I::c_place(lane(), j % I::c_sums);
        staged[(wave_row() * I::m + p.row) * pitch + first_column() + b_fragments::row_of(j / I::c_sums, p.column)] =
            total[i][j / I::c_sums].at[j % I::c_sums];
      }
      __syncthreads();
#pragma unroll 1
      for (int run = static_cast<int>(threadIdx.x); run < C::waves_m * I::m * runs_across; run += threads) {
        const int row = run / runs_across;
        const int column = run % runs_across * run_length;
        const auto values = *reinterpret_cast<const pack<sum, run_length>*>(staged + row * pitch + column);
        task_.write(row / I::m * wave_m + a_fragments::row_of(i, row % I::m), column, values.at);
      }
    }
  }

  const Task& task_;
  a_loader a_;
  b_loader b_;
};

template <class C, class Task>
__device__ inline void multiply_tile(const Task& task) {
  tiled<C, Task>(task).run();
}

// Stores the first `count` of a run, whose elements lie `stride` apart. `Whole` promises a contiguous, aligned run.
template <bool Whole, class T, class Wide>
__device__ inline void store_run(T* to, i64 stride, const Wide (&values)[run_length], int count) {
  if constexpr (Whole) {
    constexpr int each = least<int>(16 / sizeof(T), run_length);
    const auto all = narrow_all<T>(values);
#pragma unroll
    for (int first = 0; first < run_length; first += each)
      *reinterpret_cast<pack<T, each>*>(to + first) = *reinterpret_cast<const pack<T, each>*>(all.at + first);
  } else {
#pragma unroll
    for (int i = 0; i < run_length; ++i)
      if (i < count) to[i * stride] = narrow<T>(values[i]);
  }
}

}  // namespace dnn
