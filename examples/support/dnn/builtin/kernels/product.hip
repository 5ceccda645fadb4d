// What all kernels of a dnn::matmul share: which block takes which tile, the scales and the bias.
//
// The config has `result`, `bias` (void for none), `batch_axes`, `a_scale_rows` and `b_scale_rows` (0 for no scales),
// `scale_depth` (0 for the whole of k), `sliced`, `atomic`, and `c_in_runs`.
namespace dnn {

template <class T, class C>
__device__ inline T* entry_of(const matrices& t, const product_arguments& p, int batch) {
  T* data = static_cast<T*>(t.data);
#pragma unroll
  for (int axis = 0; axis < C::batch_axes; batch /= p.batches[axis++])
    data += batch % p.batches[axis] / t.repeat[axis] * t.batch[axis];
  return data;
}

// The row and the column of a tile. Those that run at the same time form a patch, eight high, whose operands stay in
// L2.
__device__ inline pack<int, 2> tile_in_patches(int number, int down, int across) {
  const int band = number / across / 8 * 8;
  const int height = least(8, down - band);
  return {{band + (number - band * across) % height, (number - band * across) / height}};
}

template <class C>
struct product_tile {
  using result = typename C::result;
  using wide = either<same<result, double>, double, float>;

  const product_arguments& p;
  int batch, split, first_row, first_column, first_k, end_k;

  static __device__ int count(const product_arguments& p, int rows) {
    return ((p.m - 1) / rows + 1) * ((p.n - 1) / C::tile_n + 1) * p.splits * p.batch_count;
  }

  // Tiles of `rows` rows.
  __device__ product_tile(const product_arguments& arguments, int number, int rows) : p(arguments) {
    const int down = (p.m - 1) / rows + 1;
    const int across = (p.n - 1) / C::tile_n + 1;
    const int tile = C::sliced ? number / p.splits : number;
    batch = C::batch_axes == 0 ? 0 : tile / (down * across);
    split = C::sliced ? number % p.splits : 0;
    const pack<int, 2> place = tile_in_patches(tile - batch * down * across, down, across);
    first_row = place.at[0] * rows;
    first_column = place.at[1] * C::tile_n;
    first_k = split * p.split_k;
    end_k = first_k + least(p.split_k, p.k - first_k);
  }

  // Rows and columns count from the tile's first. Past the edge they are clamped to the last.
  __device__ int row_at(int row) const { return least(first_row + row, p.m - 1); }
  __device__ int column_at(int column) const { return least(first_column + column, p.n - 1); }

  template <int Rows>
  __device__ const float* scale_address(const matrices& scales, int row, int block) const {
    return entry_of<const float, C>(scales, p, batch) + row / Rows * scales.row + block * scales.column;
  }
  template <int Rows>
  __device__ float scale_at(const matrices& scales, int row, int block) const {
    if constexpr (Rows == 0)
      return 1;
    else
      return *scale_address<Rows>(scales, row, block);
  }

  // The scales of the block that holds k.
  __device__ float factor(int row, int column, int k) const {
    if constexpr (C::scale_depth == 0) return 1;
    return scale_at<C::a_scale_rows>(p.a_scale, row_at(row), k / 128) *
           scale_at<C::b_scale_rows>(p.b_scale, column_at(column), k / 128);
  }

  // A sum is multiplied by these two, and the third is added.
  __device__ float row_scale(int row) const {
    return C::scale_depth == 0 ? scale_at<C::a_scale_rows>(p.a_scale, row_at(row), 0) : 1;
  }
  __device__ float column_scale(int column) const {
    return C::scale_depth == 0 ? scale_at<C::b_scale_rows>(p.b_scale, column_at(column), 0) : 1;
  }
  __device__ wide column_bias(int column) const {
    if constexpr (same<typename C::bias, void>) {
      return 0;
    } else {
      const wide bias = widen(entry_of<const typename C::bias, C>(p.bias, p, batch)[column_at(column) * p.bias.column]);
      return split == 0 ? bias : 0;
    }
  }

  __device__ bool holds(int row, int column) const { return first_row + row < p.m && first_column + column < p.n; }

  __device__ result* result_at(int row, int column) const {
    return entry_of<result, C>(p.c, p, batch) + split * p.split_stride + (first_row + row) * p.c.row +
           (first_column + column) * (C::c_in_runs ? 1 : p.c.column);
  }

  __device__ void put(int row, int column, wide x) const {
    if (!holds(row, column)) return;
    if constexpr (C::atomic)
      add_atomically(result_at(row, column), x);
    else
      *result_at(row, column) = narrow<result>(x);
  }

 private:
  static __device__ void add_atomically(float* to, float x) {
#if defined(__AMDGCN__) && (defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__))
    unsafeAtomicAdd(to, x);  // the hardware's own, which is right for device memory; atomicAdd would be a loop
#else
    atomicAdd(to, x);
#endif
  }
};

// Adds up the slices' results, which lie packed in `a`, into `c`. With no slices, that zeroes it. A thread takes `run`
// neighbours.
template <class C>
__device__ inline void add_slices(const product_arguments& p) {
  using wide = typename product_tile<C>::wide;
  using result = typename C::result;
  const u64 i = bench::thread_index() * C::run;
  const u64 rows = i / p.n;
  if (rows >= static_cast<u64>(p.batch_count) * p.m) return;
  wide total[C::run] = {};
#pragma unroll 8
  for (int split = 0; split < p.splits; ++split) {
    const auto slice =
        *reinterpret_cast<const pack<wide, C::run>*>(static_cast<const wide*>(p.a.data) + split * p.split_stride + i);
#pragma unroll
    for (int j = 0; j < C::run; ++j) total[j] += slice.at[j];
  }
  result* const to =
      entry_of<result, C>(p.c, p, static_cast<int>(rows / p.m)) + rows % p.m * p.c.row + i % p.n * p.c.column;
  if constexpr (C::run == 1)
    *to = narrow<result>(total[0]);
  else
    *reinterpret_cast<pack<result, C::run>*>(to) = narrow_all<result>(total);
}

}  // namespace dnn
