// A dnn::matmul on any GPU. Beyond tiled.hip and product.hip, the config has `a_order`, `b_order`, and a type
// `offset` that can index either operand.
namespace dnn {

// How an operand is read: 16 bytes at a time, along k or across it; or an element at a time.
enum class order { runs, runs_of_rows, along_k, along_rows };
template <order Order>
constexpr bool is_in_runs = Order == order::runs || Order == order::runs_of_rows;
template <order Order>
constexpr bool is_along_rows = Order == order::along_rows || Order == order::runs_of_rows;

template <class Stored, order Order, class Offset>
struct dense_source {
  static constexpr bool in_runs = is_in_runs<Order>, along_rows = is_along_rows<Order>;
  using row = int;

  const Stored* data;
  const u8* scales;
  const matrices& view;
  const matrices& scale_view;
  int first_row;
  int rows;

  // Rows past the edge start again from the first. If all repeated the last, their loads would queue for one line.
  __device__ int locate(int i) const { return static_cast<u32>(first_row + i) % rows; }
  __device__ const Stored* at(int r, int k, bool& /*valid*/) const {
    return data + (r * static_cast<Offset>(Order == order::runs_of_rows ? 1 : view.row) +
                   k * static_cast<Offset>(Order == order::runs ? 1 : view.column));
  }
  __device__ u32 scale(int r, int block) const { return scales[r * scale_view.row + block * scale_view.column]; }
};

template <class C>
struct gemm_task : product_tile<C> {
  using tile = product_tile<C>;
  using tile::p;

  __device__ explicit gemm_task(const product_arguments& arguments)
      : tile(arguments, static_cast<int>(blockIdx.x), C::tile_m) {}

  template <class Format, order Order>
  __device__ auto source(const matrices& view, const matrices& scales, int first, int rows) const {
    using stored = typename Format::stored;
    return dense_source<stored, Order, typename C::offset>{
        entry_of<const stored, C>(view, p, this->batch),
        Format::has_scales ? entry_of<const u8, C>(scales, p, this->batch) : nullptr,
        view,
        scales,
        first,
        rows};
  }
  __device__ auto a() const { return source<typename C::a_format, C::a_order>(p.a, p.a_scale, this->first_row, p.m); }
  __device__ auto b() const {
    return source<typename C::b_format, C::b_order>(p.b, p.b_scale, this->first_column, p.n);
  }

  template <class Sum>
  __device__ void write(int row, int column, const Sum (&sums)[run_length]) const {
    if (!this->holds(row, column)) return;
    typename tile::wide values[run_length];
#pragma unroll
    for (int i = 0; i < run_length; ++i) {
      values[i] = static_cast<typename tile::wide>(sums[i]) * (this->row_scale(row) * this->column_scale(column + i)) +
                  this->column_bias(column + i);
      if constexpr (C::atomic) this->put(row, column + i, values[i]);
    }
    if constexpr (!C::atomic)
      store_run<C::c_in_runs>(this->result_at(row, column), p.c.column, values, p.n - this->first_column - column);
  }
};

template <class C>
__device__ inline void gemm(const product_arguments& p) {
  multiply_tile<C>(gemm_task<C>(p));
}

}  // namespace dnn
