// How the sums of gemm_hopper.hip become results. Unless the config's `buffers` is 0, a warp puts 64 columns at a time
// in one of so many buffers, and bulk copies of `c_box` columns take them away while the next tile is multiplied.
namespace dnn {

template <class C>
class hopper_results {
  using tile = product_tile<C>;
  using result = typename C::result;
  static constexpr int column_groups = (C::tile_n + 31) / 32, buffer_bytes = 16 * hopper::line_bytes;
  static constexpr bool has_bias = !same<typename C::bias, void>;
  static constexpr bool has_column_scales = C::scale_depth == 0 && C::b_scale_rows != 0;

 public:
  // The scales and the bias are loaded before the tile's products, so that nothing waits for them. A lane holds those
  // of every 32nd column.
  __device__ explicit hopper_results(const tile& t)
      : t_(t), row_scales_{t.row_scale(row_of(0)), t.row_scale(row_of(1))} {
#pragma unroll
    for (int i = 0; i < column_groups; ++i) {
      column_scales_[i] = t.column_scale(32 * i + threadIdx.x % 32);
      biases_[i] = t.column_bias(32 * i + threadIdx.x % 32);
    }
  }

  // `buffers` is where those of all warps begin.
  template <class Sum>
  __device__ void write(const Sum (&sums)[C::tile_n / 2], const tensor_map& map, u32 buffers) const {
    const int warp = hopper::warp();
    if (!t_.holds(16 * warp, 0)) return;
#pragma unroll
    for (int first = 0; first < C::tile_n; first += 64) {
      const u32 buffer = buffers + (warp * C::buffers + first / 64 % greatest(C::buffers, 1)) * buffer_bytes;
      if (first == 0) await_buffer<0>();
      if (first / 64 >= C::buffers) await_buffer<greatest(C::buffers - 1, 0)>();
#pragma unroll
      for (int column = first; column < least(first + 64, C::tile_n); column += 8) {
        float values[2][2];
        finish(values, sums, column);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          if constexpr (C::buffers == 0)
            put_pair(row_of(half), column + hopper::column_of(0), values[half]);
          else
            stage_pair(buffer, half, column - first, values[half]);
        }
      }
      if constexpr (C::buffers != 0) send(map, buffer, 16 * warp, first);
    }
  }

  // Until no more than `Pending` buffers are still being read. With 0, the warp may leave.
  template <int Pending>
  static __device__ void await_buffer() {
    if constexpr (C::buffers == 0) return;
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
    __syncwarp();
  }

 private:
  static __device__ int row_of(int half) { return threadIdx.x / 128 * 64 + hopper::row_of(2 * half); }

  // This lane's two rows and two columns among the eight from `column` on.
  template <class Sum>
  __device__ void finish(float (&values)[2][2], const Sum (&sums)[C::tile_n / 2], int column) const {
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      const int holder = column % 32 + hopper::column_of(j);
      const float scale = has_column_scales ? __shfl_sync(~0u, column_scales_[column / 32], holder) : 1;
      const float bias = has_bias ? __shfl_sync(~0u, biases_[column / 32], holder) : -0.f;
#pragma unroll
      for (int half = 0; half < 2; ++half)
        values[half][j] = static_cast<float>(sums[column / 2 + 2 * half + j]) * row_scales_[half] * scale + bias;
    }
  }

  __device__ void put_pair(int row, int column, const float (&values)[2]) const {
    if constexpr (!C::c_in_runs) {
      t_.put(row, column, values[0]);
      t_.put(row, column + 1, values[1]);
    } else if (t_.holds(row, column)) {
      result* const to = t_.result_at(row, column);
      if constexpr (C::atomic)
        asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(to), "f"(values[0]), "f"(values[1]) : "memory");
      else
        *reinterpret_cast<pack<result, 2>*>(to) = narrow_all<result>(values);
    }
  }

  static __device__ void stage_pair(u32 buffer, int half, int column, const float (&values)[2]) {
    constexpr int row_bytes = 2 * C::c_box;
    const u32 own = buffer + swizzled<row_bytes>(threadIdx.x % 32 / 4, 2 * (column % C::c_box + hopper::column_of(0)));
    *hopper::pointer_to<u32>(own + (column / C::c_box * 16 + 8 * half) * row_bytes) =
        narrow_pair<result>(values[0], values[1]);
  }

  __device__ void send(const tensor_map& map, u32 buffer, int row, int first) const {
    hopper::publish_stores();
    __syncwarp();
#pragma unroll
    for (int column = first; column < least(first + 64, C::tile_n); column += C::c_box)
      hopper::store_box(buffer + 32 * (column - first), map, t_.first_column + column, t_.first_row + row, t_.batch);
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  }

  const tile& t_;
  float row_scales_[2];
  float column_scales_[column_groups];
  float biases_[column_groups];
};

}  // namespace dnn
