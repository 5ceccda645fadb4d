// Brings a tile of an operand into shared memory, whatever its format and wherever its elements lie.
//
// A source says where they lie:
//   row                    what a thread keeps about one row
//   at(row, k, valid)      the address of stored element k. If that is padding, it clears `valid` and gives any address
//                          that can be read
//   scale(row, block)      for MXFP4
//   in_runs                whether each unit is contiguous and aligned to 16 bytes
//   along_rows             whether neighbouring rows are neighbours in memory. With `in_runs`, a unit then runs across
//                          k, and the tile is transposed
namespace dnn {

// MXFP4's scales follow the tile, with 16 bytes for each row.
template <class Format, int Rows, int Depth>
constexpr int tile_bytes = Rows * (Depth * Format::bits / 8 + (Format::bits == 4 ? 16 : 0));

template <class Source>
constexpr bool is_transposed = Source::in_runs && Source::along_rows;

template <class Format, class Source, int Rows, int Depth, int Threads>
class stager {
  using stored = typename Format::stored;
  static constexpr bool transposed = is_transposed<Source>, lines_first = Source::along_rows && !transposed;
  // The tile's lines in shared memory, and the units of each.
  static constexpr int lines = transposed ? Depth : Rows, across = (transposed ? Rows : Depth) / Format::unit;
  static constexpr int unit_bytes = Format::unit * Format::bits / 8;
  static constexpr int turns = (lines * across + Threads - 1) / Threads;
  static constexpr int pieces = Format::count * sizeof(stored) / 16;

 public:
  static constexpr bool is_async = has_async_copies && Format::verbatim && Source::in_runs;

  __device__ explicit stager(const Source& source) : source_(source) {}

  // `locate(i)` gives the source's `row` for row i of the tile.
  template <class Locate>
  __device__ void aim(Locate locate) {
#pragma unroll
    for (int turn = 0; turn < turns; ++turn)
      rows_[turn] = locate(transposed ? column_of(turn) * Format::unit : line_of(turn));
  }

  // Starts to load the values from `k` on, or one of several parts of them. Those from `end` on are zeros. Unless the
  // copies are asynchronous, `k` must be less than `end`.
  __device__ void fetch(u8* tile, int k, int end, int part = 0, int parts = 1) {
    constexpr int per_stored = Format::unit / Format::count;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      if (turn * parts / turns != part || !has_work(turn)) continue;
      const int first = k + (transposed ? line_of(turn) : column_of(turn) * Format::unit);
      bool valid = first < end;
      const int safe = valid || is_async ? first : k;
      if constexpr (Format::has_scales) scales_[turn] = source_.scale(rows_[turn], safe / 32);
      if constexpr (Source::in_runs) {
        const auto* from = reinterpret_cast<const sixteen_bytes*>(source_.at(rows_[turn], safe / per_stored, valid));
        if constexpr (is_async) copy_async(place_of(tile, turn % period, 0), from, valid, shift_of(turn));
#pragma unroll
        for (int i = 0; i < pieces && !is_async; ++i) raw_[turn][i] = from[i];
      } else {
        gather(turn, safe / per_stored, end / per_stored);
      }
      valid_[turn / 32] = (turn % 32 == 0 ? 0 : valid_[turn / 32]) | u32{valid} << turn % 32;
    }
  }

  // Finishes the load. It is separate from `fetch`, so that the loads have time to arrive.
  __device__ void deposit(u8* tile) {
#pragma unroll
    for (int turn = 0; turn < turns && !is_async; ++turn) {
      if (!has_work(turn)) continue;
      const bool valid = (valid_[turn / 32] >> turn % 32 & 1) != 0;
#pragma unroll
      for (int i = 0; i < 4 * pieces; ++i) raw_[turn][i / 4].at[i % 4] = valid ? raw_[turn][i / 4].at[i % 4] : 0;
      sixteen_bytes held[unit_bytes / 16];
      Format::put(held, tile + lines * across * unit_bytes + line_of(turn) * 16 + column_of(turn), raw_[turn],
                  Format::has_scales ? scales_[turn] : 0);
#pragma unroll
      for (int i = 0; i < unit_bytes / 16; ++i)
        *reinterpret_cast<sixteen_bytes*>(place_of(tile, turn % period, i) + shift_of(turn)) = held[i];
    }
  }

 private:
  static __device__ u32 unit_of(int turn) { return threadIdx.x % Threads + turn * Threads; }
  static __device__ bool has_work(int turn) { return lines * across % Threads == 0 || unit_of(turn) < lines * across; }
  static __device__ int line_of(int turn) {
    if (!lines_first && Threads % across == 0 && lines * across % Threads == 0)
      return unit_of(0) / across + turn * (Threads / across);
    return (lines_first ? unit_of(turn) : unit_of(turn) / across) % lines;
  }
  static __device__ int column_of(int turn) { return lines_first ? unit_of(turn) / lines : unit_of(turn) % across; }
  static __device__ u8* place_of(u8* tile, int turn, int piece) {
    return tile + swizzled<across * unit_bytes>(line_of(turn), column_of(turn) * unit_bytes + 16 * piece);
  }
  // The swizzle repeats after 16 lines, so later turns lie at a constant distance from the first few.
  static constexpr int period = !lines_first && (16 * across % Threads == 0 || Threads % (16 * across) == 0)
                                    ? greatest(16 * across / Threads, 1)
                                    : turns;
  static __device__ int shift_of(int turn) { return turn / period * period * Threads * unit_bytes; }

  __device__ void gather(int turn, int first, int end) {
    constexpr int each = 16 / sizeof(stored);
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      pack<stored, each> elements;
#pragma unroll
      for (int i = 0; i < each; ++i) {
        const int k = first + piece * each + i;
        bool valid = k < end;
        const stored x = *source_.at(rows_[turn], valid ? k : first, valid);
        elements.at[i] = valid ? x : stored{};
      }
      raw_[turn][piece] = same_bits<sixteen_bytes>(elements);
    }
  }

  Source source_;
  typename Source::row rows_[turns];
  sixteen_bytes raw_[turns][pieces];
  u32 scales_[turns];
  // A bit for each turn. On AMD, each bool would take two scalar registers.
  u32 valid_[(turns + 31) / 32];
};

}  // namespace dnn
