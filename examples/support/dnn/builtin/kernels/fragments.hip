// From a tile in shared memory to the registers of a matrix instruction.
namespace dnn {

#if !BENCH_AMD
// Four blocks of eight rows of 16 bytes. Each lane gives the address of one row.
template <bool Transposed = false>
__device__ inline void load_four_blocks(u32& a, u32& b, u32& c, u32& d, u32 row) {
  if constexpr (Transposed)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
}
#endif

// `Count` fragments of an instruction's first or second operand, which lie one below the other in a tile of `Bits`-bit
// values. A row of the tile has `Length` of them. It runs along k, or if the tile is `Transposed` across it.
template <class I, bool First, int Count, int Bits, int Length, bool Transposed>
struct fragments {
  using word = typename I::word;
  static constexpr int height = First ? I::m : I::n, words = First ? I::a_words : I::b_words;
  static constexpr int row_bytes = Length * Bits / 8;
  static constexpr bool in_blocks = is_mma<I> && (!Transposed || Bits == 16);
  // Without ldmatrix, so many fragments of a transposed tile take its rows in turn, and one load serves them all.
  static constexpr int interleaved = Transposed && !in_blocks ? least(Count & -Count, 64 / Bits) : 1;

  matrix::registers<word, words> at[Count];

  // The operand's row, counted from `first`, that is a row of fragment `i`.
  static __device__ int row_of(int i, int row) {
    return (i / interleaved * height + row) * interleaved + i % interleaved;
  }

  // `first` is a multiple of 16.
  __device__ void load(const u8* tile, int first, int k) {
    // RDNA has no registers left to keep the addresses in.
    const int lane =
        static_cast<int>((BENCH_AMD && bench::wave_size == 32 ? fresh(threadIdx.x) : threadIdx.x) % bench::wave_size);
    if constexpr (in_blocks)
      load_blocks(tile, first, k, lane);
    else if constexpr (Transposed)
      load_interleaved(tile, first, k, lane);
    else
      load_rows(tile + first * row_bytes, k, lane);
  }

 private:
  template <int Bytes>
  using bits_of = either<Bytes == 8, u64, either<Bytes == 4, u32, either<Bytes == 2, u16, u8>>>;

  static __device__ matrix::place place_of(int lane, int i) {
    return First ? I::a_place(lane, i) : I::b_place(lane, i);
  }

  __device__ void load_blocks(const u8* tile, int first, int k, int lane) {
#if !BENCH_AMD
    // The four blocks are the quarters of 16 rows by 32 bytes.
    const int down = (First ? lane / 8 % 2 : lane / 16) * 8, along = (First ? lane / 16 : lane / 8 % 2) * 8;
#pragma unroll
    for (int i = 0; i < Count; i += 16 / height) {
      const u32 from =
          Transposed ? shared_address(tile + swizzled<row_bytes>(along + lane % 8, 2 * (first + i * height + down)),
                                      k * row_bytes)
                     : shared_address(
                           tile + first * row_bytes + swizzled<row_bytes>(down + lane % 8, k * Bits / 8 + 2 * along),
                           i * height * row_bytes);
      u32* const last = First ? at[i].at + 2 : at[i + 1].at;
      load_four_blocks<Transposed>(at[i].at[0], at[i].at[1], last[0], last[1], from);
    }
#endif
  }

  __device__ void load_rows(const u8* rows, int k, int lane) {
    constexpr int run = I::n == 8 ? 1 : 16 / sizeof(word);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
#pragma unroll
      for (int w = 0; w < words; w += run) {
        const matrix::place p = place_of(lane, w);
        const auto piece = *reinterpret_cast<const pack<word, run>*>(
            rows + swizzled<row_bytes>(i * height + p.row, k * Bits / 8 + p.column * sizeof(word)));
#pragma unroll
        for (int e = 0; e < run; ++e) at[i].at[w + e] = piece.at[e];
      }
    }
  }

  __device__ void load_interleaved(const u8* tile, int first, int k, int lane) {
    constexpr int bytes = Bits / 8, each = sizeof(word) / bytes;
#pragma unroll
    for (int i = 0; i < Count; i += interleaved) {
#pragma unroll
      for (int w = 0; w < words; ++w) {
        const matrix::place p = place_of(lane, w);
        pack<bits_of<bytes>, each> values[interleaved];
#pragma unroll
        for (int e = 0; e < each; ++e) {
          const auto all = *reinterpret_cast<const bits_of<interleaved * bytes>*>(
              tile + swizzled<row_bytes>(k + p.column * each + e, (first + row_of(i, p.row)) * bytes));
#pragma unroll
          for (int j = 0; j < interleaved; ++j) values[j].at[e] = static_cast<bits_of<bytes>>(all >> j * Bits);
        }
#pragma unroll
        for (int j = 0; j < interleaved; ++j) at[i + j].at[w] = same_bits<word>(values[j]);
      }
    }
  }
};

// Orders a wave's accesses to shared memory. Without a GPU, a shuffle synchronises the lanes.
__device__ inline void sync_wave() {
#if !BENCH_AMD
  __syncwarp();
#elif defined(__AMDGCN__)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  bench::shuffle_xor(0, 1);
#endif
}

}  // namespace dnn
