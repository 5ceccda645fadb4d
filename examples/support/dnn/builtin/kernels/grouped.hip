// A dnn::grouped_matmul and its gradient, on tiled.hip. The config also has `result`, `c_in_runs`, and the orders of
// gemm.hip.
namespace dnn {

__device__ inline int entry_at(const matrices& vector, int i) {
  return static_cast<const int*>(vector.data)[i * vector.row];
}

// Group -1 is the rows before the first, which get zeros.
__device__ inline int start_of_group(const grouped_arguments& p, int group) {
  return group < 0 ? 0 : group == p.groups ? p.rows : least(greatest(entry_at(p.offsets, group), 0), p.rows);
}

template <class Stored, order Order, class Offset>
struct token_source : dense_source<Stored, Order, Offset> {
  // Null unless the rows are gathered.
  const int* tokens;
  i64 token_stride;

  __device__ int locate(int i) const {
    const int row = dense_source<Stored, Order, Offset>::locate(i);
    return tokens != nullptr ? tokens[row * token_stride] : row;
  }
};

template <class C>
struct grouped_task {
  const grouped_arguments& p;
  int expert, first_row, end_row, first_column;
  int first_k = 0, end_k;

  // A group's tiles start at this row of the grid, which leaves enough for each however the groups lie.
  __device__ int first_tile_of(int group) const { return start_of_group(p, group) / C::tile_m + group + 1; }

  __device__ explicit grouped_task(const grouped_arguments& arguments) : p(arguments) {
    const pack<int, 2> tile =
        tile_in_patches(static_cast<int>(blockIdx.x), p.rows / C::tile_m + p.groups + 1, (p.n - 1) / C::tile_n + 1);
    int group = -1;
    for (int end = p.groups; end - group > 1;) {
      const int middle = (group + end) / 2;
      const bool is_earlier = first_tile_of(middle) <= tile.at[0];
      group = is_earlier ? middle : group;
      end = is_earlier ? end : middle;
    }
    expert = greatest(group, 0) % p.experts;
    first_row = start_of_group(p, group) + (tile.at[0] - first_tile_of(group)) * C::tile_m;
    end_row = start_of_group(p, group + 1);
    first_column = tile.at[1] * C::tile_n;
    end_k = group < 0 ? 0 : p.k;
  }

  __device__ auto a() const {
    using stored = typename C::a_format::stored;
    const bool gathers = p.token_index.data != nullptr && p.token_ks.data == nullptr;
    return token_source<stored, C::a_order, typename C::offset>{
        {static_cast<const stored*>(p.a.data), nullptr, p.a, p.a, first_row, end_row},
        gathers ? static_cast<const int*>(p.token_index.data) : nullptr,
        p.token_index.row};
  }
  __device__ auto b() const {
    using stored = typename C::b_format::stored;
    return dense_source<stored, C::b_order, typename C::offset>{
        static_cast<const stored*>(p.b.data) + expert * p.b.batch[0], nullptr, p.b, p.b, first_column, p.n};
  }
  __device__ float factor(int /*row*/, int /*column*/, int /*k*/) const { return 1; }

  template <class Sum>
  __device__ void write(int row, int column, const Sum (&sums)[run_length]) const {
    row += first_row;
    column += first_column;
    if (row >= end_row || column >= p.n) return;
    if (p.token_ks.data != nullptr) row = entry_at(p.token_index, row) * p.top_k + entry_at(p.token_ks, row);
    store_run<C::c_in_runs>(static_cast<typename C::result*>(p.c.data) + row * p.c.row + column * p.c.column,
                            p.c.column, sums, p.n - column);
  }
};

template <class C>
__device__ inline void grouped_gemm(const grouped_arguments& p) {
  const grouped_task<C> task(p);
  if (task.first_row < task.end_row) multiply_tile<C>(task);
}

template <class C>
__device__ inline void zero_rows(const grouped_arguments& p) {
  const u64 i = bench::thread_index();
  if (i / p.n < static_cast<u64>(p.out_rows))
    static_cast<typename C::result*>(p.c.data)[i / p.n * p.c.row + i % p.n * p.c.column] = {};
}

// The result has n rows of k, and a group's rows are what is summed over.
template <class C>
struct expert_gradient_task {
  const grouped_arguments& p;
  int expert, first_row, first_column, first_k, end_k;

  __device__ explicit expert_gradient_task(const grouped_arguments& arguments) : p(arguments) {
    const int down = (p.n - 1) / C::tile_m + 1;
    const int across = (p.k - 1) / C::tile_n + 1;
    const pack<int, 2> tile = tile_in_patches(static_cast<int>(blockIdx.x % (down * across)), down, across);
    expert = static_cast<int>(blockIdx.x / (down * across));
    first_row = tile.at[0] * C::tile_m;
    first_column = tile.at[1] * C::tile_n;
    first_k = start_of_group(p, expert);
    end_k = start_of_group(p, expert + 1);
  }

  template <class Format, order Order>
  static __device__ auto source(const matrices& view, int first, int rows) {
    using stored = typename Format::stored;
    return dense_source<stored, Order, typename C::offset>{
        static_cast<const stored*>(view.data), nullptr, view, view, first, rows};
  }
  __device__ auto a() const { return source<typename C::a_format, C::a_order>(p.a, first_row, p.n); }
  __device__ auto b() const { return source<typename C::b_format, C::b_order>(p.b, first_column, p.k); }
  __device__ float factor(int /*row*/, int /*column*/, int /*k*/) const { return 1; }

  template <class Sum>
  __device__ void write(int row, int column, const Sum (&sums)[run_length]) const {
    row += first_row;
    column += first_column;
    if (row >= p.n || column >= p.k) return;
    auto* const matrix = static_cast<typename C::result*>(p.c.data) + expert * p.c.batch[0];
    store_run<C::c_in_runs>(matrix + row * p.c.row + column * p.c.column, p.c.column, sums, p.k - column);
  }
};

template <class C>
__device__ inline void expert_gradients(const grouped_arguments& p) {
  multiply_tile<C>(expert_gradient_task<C>(p));
}

}  // namespace dnn
