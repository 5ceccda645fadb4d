// The second operand of tiled.hip when a tile has few rows: straight from memory into the registers of the one wave
// that needs it. The order of a sum is free, so a lane takes whole units of its row, and reads the first operand to
// match.
namespace dnn {

template <class I, class Format, class Source, int Columns, int Depth>
class direct_operand {
  static constexpr int across = Columns / I::n;
  // The lanes that share a row take its chunks in turn.
  static constexpr int sharers = I::row_words / I::b_words;
  static constexpr int unit_words = Format::unit * Format::bits / 32;
  static constexpr int chunk_words = greatest(unit_words, I::b_words), chunk_units = chunk_words / unit_words;
  static constexpr int units = Depth / Format::unit / sharers;
  static_assert(units % chunk_units == 0 && units != 0 && Source::in_runs, "the tile's k is too short");

 public:
  static constexpr bool is_async = false;

  __device__ explicit direct_operand(const Source& source) : source_(source) {}

  template <class Locate>
  __device__ void aim(Locate locate) {
    const int first = static_cast<int>(threadIdx.x) / bench::wave_size * Columns + I::b_place(lane(), 0).row;
#pragma unroll
    for (int j = 0; j < across; ++j) rows_[j] = locate(first + j * I::n);
  }

  // What lies past `end` repeats earlier values, since the other operand has zeros there.
  __device__ void fetch(u8* /*tile*/, int k, int end, int /*part*/, int /*parts*/) {
#pragma unroll
    for (int u = 0; u < units; ++u) {
      const int first = k + unit_of(u) * Format::unit;
      const int safe = first < end ? first : k;
#pragma unroll
      for (int j = 0; j < across; ++j) {
        bool valid = true;
        coming_.raw[j][u] =
            *reinterpret_cast<const sixteen_bytes*>(source_.at(rows_[j], safe / (Format::unit / Format::count), valid));
        if constexpr (Format::has_scales) coming_.scales[u][j] = source_.scale(rows_[j], safe / 32);
      }
    }
  }

  // By words, because AMD's compiler would copy the whole struct through scratch memory.
  __device__ void deposit(u8* /*tile*/) {
#pragma unroll
    for (int i = 0; i < units * across; ++i) {
      const int u = i / across, j = i % across;
#pragma unroll
      for (int w = 0; w < 4; ++w) here_.raw[j][u].at[w] = coming_.raw[j][u].at[w];
      if constexpr (Format::has_scales) here_.scales[u][j] = coming_.scales[u][j];
    }
  }

  template <int RowBytes, int Down>
  __device__ void multiply(matrix::c_fragment<I> (&c)[Down][across], const u8* rows) const {
    constexpr int rows_in_lane = I::a_words / I::b_words;
#pragma unroll
    for (int u = 0; u < units; u += chunk_units) {
      sixteen_bytes a[Down][rows_in_lane][chunk_words / 4];
#pragma unroll
      for (int i = 0; i < Down * rows_in_lane; ++i) {
        const int row = i / rows_in_lane * I::m + I::a_place(lane(), i % rows_in_lane).row;
#pragma unroll
        for (int w = 0; w < chunk_words / 4; ++w)
          a[i / rows_in_lane][i % rows_in_lane][w] = *reinterpret_cast<const sixteen_bytes*>(
              rows + swizzled<RowBytes>(row, unit_of(u) * unit_words * 4 + 16 * w));
      }
#pragma unroll
      for (int j = 0; j < across; ++j) {
        sixteen_bytes b[chunk_words / 4];
#pragma unroll
        for (int e = 0; e < chunk_units; ++e)
          Format::put(b + e * unit_words / 4, nullptr, &here_.raw[j][u + e],
                      Format::has_scales ? here_.scales[u + e][j] : 0);
#pragma unroll
        for (int first = 0; first < chunk_words; first += I::b_words) {
          matrix::b_fragment<I> y;
#pragma unroll
          for (int w = 0; w < I::b_words; ++w) y.at[w] = word_of(b, first + w);
#pragma unroll
          for (int i = 0; i < Down; ++i) {
            matrix::a_fragment<I> x;
#pragma unroll
            for (int w = 0; w < I::a_words; ++w) x.at[w] = word_of(a[i][w % rows_in_lane], first + w / rows_in_lane);
            I::multiply_add(c[i][j], x, y);
          }
        }
      }
    }
  }

 private:
  static __device__ int lane() { return static_cast<int>(threadIdx.x % bench::wave_size); }
  static __device__ u32 word_of(const sixteen_bytes* words, int i) { return words[i / 4].at[i % 4]; }
  // The place in the tile's row of a lane's unit number `u`.
  static __device__ int unit_of(int u) {
    return (u / chunk_units * sharers + (is_mma<I> ? lane() : lane() / 16) % sharers) * chunk_units + u % chunk_units;
  }

  struct held {
    sixteen_bytes raw[across][units];
    u32 scales[units][across];
  };

  Source source_;
  typename Source::row rows_[across];
  held coming_;
  held here_;
};

}  // namespace dnn
