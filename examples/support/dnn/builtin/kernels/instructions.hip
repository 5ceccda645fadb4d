// More instructions in the form of matrix.hip: stand-ins for those that are missing, and combinations.
namespace dnn {

template <class I>
constexpr bool is_mma = !BENCH_AMD && same<typename I::word, u32>;

// An AMD instruction, repeated until a lane takes 16 contiguous bytes of each operand. The order of a sum is free.
template <class I>
struct in_pieces : I {
  using word = typename I::word;
  static constexpr int a_words = 16 / sizeof(word), b_words = a_words, repeats = a_words / I::a_words;
  static constexpr int k = I::k * repeats, row_words = I::row_words * repeats;

  static __device__ matrix::place a_place(int lane, int i) { return {lane % 16, lane / 16 * a_words % row_words + i}; }
  static __device__ matrix::place b_place(int lane, int i) { return a_place(lane, i); }
  static __device__ void multiply_add(matrix::c_fragment<I>& c, const matrix::registers<word, a_words>& a,
                                      const matrix::registers<word, a_words>& b) {
    using parts = matrix::registers<matrix::a_fragment<I>, repeats>;
    const auto x = same_bits<parts>(a), y = same_bits<parts>(b);
#pragma unroll
    for (int i = 0; i < repeats; ++i) I::multiply_add(c, x.at[i], y.at[i]);
  }
};

// The vector units, in the form of matrix.hip. A lane has four rows of A and two of B.
template <class T>
struct lanes {
  using word = T;
  using sum = T;
  static constexpr int across = bench::wave_size / 4;
  static constexpr int m = 16, n = 2 * across, k = 16 / sizeof(T), threads = bench::wave_size;
  static constexpr int row_words = k, a_words = 4 * k, b_words = 2 * k, c_sums = 8;
  static constexpr bool is_tf32 = false;

  static __device__ matrix::place a_place(int lane, int i) { return {lane / across + i / k * 4, i % k}; }
  static __device__ matrix::place b_place(int lane, int i) { return {lane % across + i / k * across, i % k}; }
  static __device__ matrix::place c_place(int lane, int i) {
    return {lane / across + i / 2 * 4, lane % across + i % 2 * across};
  }
  static __device__ void multiply_add(matrix::registers<T, 8>& c, const matrix::registers<T, a_words>& a,
                                      const matrix::registers<T, b_words>& b) {
#pragma unroll
    for (int j = 0; j < k; ++j)
#pragma unroll
      for (int i = 0; i < 8; ++i) c.at[i] += a.at[i / 2 * k + j] * b.at[i % 2 * k + j];
  }
};

#if defined(__gfx950__)
// FP8 times MXFP4.
struct mfma_fp8_by_mxfp4 : matrix::mfma_fp8_e4m3 {
  static constexpr int b_words = 4;
  static __device__ matrix::place b_place(int lane, int i) { return matrix::mfma_mxfp4::b_place(lane, i); }
  static __device__ void multiply_add(matrix::registers<float, 4>& sums, const matrix::registers<u32, 8>& a,
                                      const matrix::registers<u32, 4>& y, int a_scale, int b_scale) {
    matrix::vector<int, 8> b{};
#pragma unroll
    for (int i = 0; i < 4; ++i) b[i] = y.at[i];
    sums = same_bits<matrix::registers<float, 4>>(__builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(
        same_bits<matrix::vector<int, 8>>(a), b, same_bits<matrix::vector<float, 4>>(sums), 0, 4, 0, a_scale, 0,
        b_scale));
  }
};
#endif

}  // namespace dnn
