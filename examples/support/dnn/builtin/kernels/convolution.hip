// A dnn::convolution as a product on tiled.hip, whose operands are never laid out. Within a group:
//
//   result   rows             columns              summed over
//   y        y's pixels       y's channels         taps, x's channels
//   x        x's pixels       x's channels         taps, y's channels
//   w        y's channels     taps, x's channels   y's pixels
//
// All sizes are in the config, so that its divisions are cheap: `x`, `w` and `y` (a `grid` each, with the channels of a
// group), `padding`, `stride`, `dilation`, `flipped`, `computing`, `m`, `n`, `k`, `groups`, `splits`, `split_k`,
// `offset` (a type that can index any tensor), `result`, `c_in_runs`, and the orders of gemm.hip.
namespace dnn {

enum class computing { y, x, w };

struct triple {
  int first, second, third;
  __device__ constexpr int operator[](int axis) const { return axis == 0 ? first : axis == 1 ? second : third; }
};

// A tensor of five axes.
struct grid {
  int channels;
  triple size;
  i64 outer_stride, channel_stride, first_stride, second_stride, third_stride;
};

// A pixel of a batch's entry, or a tap of a channel.
struct point {
  int other;
  triple at;
};

template <class C>
struct convolution_indices {
  using offset = typename C::offset;

  static __device__ point pixel(int i, triple size) {
    const u32 u = static_cast<u32>(i);
    const u32 a = size.first, b = size.second, c = size.third;
    return {static_cast<int>(u / c / b / a),
            {static_cast<int>(u / c / b % a), static_cast<int>(u / c % b), static_cast<int>(u % c)}};
  }
  static __device__ point tap(int i, u32 channels) {
    constexpr grid w = C::w();
    return {static_cast<int>(i % channels), pixel(static_cast<int>(i / channels), w.size).at};
  }

  static __device__ offset offset_in(grid g, int outer, int channel, triple at) {
    return outer * static_cast<offset>(g.outer_stride) + channel * static_cast<offset>(g.channel_stride) +
           at.first * static_cast<offset>(g.first_stride) + at.second * static_cast<offset>(g.second_stride) +
           at.third * static_cast<offset>(g.third_stride);
  }

  static __device__ int reach(const point& t, int axis) {
    return (C::flipped ? C::w().size[axis] - 1 - t.at[axis] : t.at[axis]) * C::dilation()[axis] - C::padding()[axis];
  }

  // What a tap of one of y's pixels reads.
  static __device__ offset x_under(const point& p, const point& t, int group, bool& valid) {
    int at[3];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = p.at[axis] * C::stride()[axis] + reach(t, axis);
      valid = valid & (static_cast<u32>(at[axis]) < static_cast<u32>(C::x().size[axis]));
    }
    return valid ? offset_in(C::x(), p.other, group * C::x().channels + t.other, {at[0], at[1], at[2]}) : 0;
  }

  // The pixel of y whose tap reads this one of x.
  static __device__ offset y_over(const point& p, const point& t, int group, bool& valid) {
    int at[3];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const int scaled = p.at[axis] - reach(t, axis);
      at[axis] = static_cast<int>(static_cast<u32>(scaled) / C::stride()[axis]);
      valid =
          valid & (scaled >= 0) & (static_cast<u32>(scaled) % C::stride()[axis] == 0) & (at[axis] < C::y().size[axis]);
    }
    return valid ? offset_in(C::y(), p.other, group * C::y().channels + t.other, {at[0], at[1], at[2]}) : 0;
  }

  static __device__ offset of_result(int group, int row, int column) {
    if constexpr (C::computing == computing::w) {
      const point t = tap(column, C::x().channels);
      return offset_in(C::w(), group * C::y().channels + row, t.other, t.at);
    } else {
      constexpr grid g = C::computing == computing::y ? C::y() : C::x();
      const point p = pixel(row, g.size);
      return offset_in(g, p.other, group * g.channels + column, p.at);
    }
  }

  static __device__ typename C::result* result_in(const convolution_arguments& p) {
    return static_cast<typename C::result*>(C::computing == computing::y   ? p.y
                                            : C::computing == computing::x ? p.x
                                                                           : p.w);
  }
};

template <class C, class Stored, bool IsFirst>
struct convolution_source : convolution_indices<C> {
  using indices = convolution_indices<C>;
  static constexpr order own_order = IsFirst ? C::a_order : C::b_order;
  static constexpr bool in_runs = is_in_runs<own_order>, along_rows = is_along_rows<own_order>;
  using row = point;

  const Stored* data;
  int group, first_row;

  __device__ point locate(int i) const {
    const int r = static_cast<u32>(first_row + i) % (IsFirst ? C::m : C::n);
    if (C::computing == computing::w) return IsFirst ? point{r, {}} : indices::tap(r, C::x().channels);
    return IsFirst ? indices::pixel(r, C::computing == computing::y ? C::y().size : C::x().size) : point{r, {}};
  }

  __device__ const Stored* at(const point& r, int k, bool& valid) const {
    const int filters = group * C::y().channels;
    if constexpr (C::computing == computing::y) {
      const point t = indices::tap(k, C::x().channels);
      return data + (IsFirst ? indices::x_under(r, t, group, valid)
                             : indices::offset_in(C::w(), filters + r.other, t.other, t.at));
    } else if constexpr (C::computing == computing::x) {
      const point t = indices::tap(k, C::y().channels);
      return data + (IsFirst ? indices::y_over(r, t, group, valid)
                             : indices::offset_in(C::w(), filters + t.other, r.other, t.at));
    } else {
      const point p = indices::pixel(k, C::y().size);
      return data + (IsFirst ? indices::offset_in(C::y(), p.other, filters + r.other, p.at)
                             : indices::x_under(p, r, group, valid));
    }
  }
};

template <class C>
struct convolution_task {
  using indices = convolution_indices<C>;
  const convolution_arguments& p;
  int slice, group, first_row, first_column, first_k, end_k;

  __device__ explicit convolution_task(const convolution_arguments& arguments) : p(arguments) {
    constexpr int down = (C::m - 1) / C::tile_m + 1, across = (C::n - 1) / C::tile_n + 1;
    const pack<int, 2> tile = tile_in_patches(static_cast<int>(blockIdx.x % (down * across)), down, across);
    slice = static_cast<int>(blockIdx.x / (down * across));
    group = slice % C::groups;
    first_row = tile.at[0] * C::tile_m;
    first_column = tile.at[1] * C::tile_n;
    first_k = slice / C::groups * C::split_k;
    end_k = first_k + least(C::split_k, C::k - first_k);
  }

  __device__ auto a() const {
    using stored = typename C::a_format::stored;
    return convolution_source<C, stored, true>{
        {}, static_cast<const stored*>(C::computing == computing::y ? p.x : p.y), group, first_row};
  }
  __device__ auto b() const {
    using stored = typename C::b_format::stored;
    return convolution_source<C, stored, false>{
        {}, static_cast<const stored*>(C::computing == computing::w ? p.x : p.w), group, first_column};
  }
  __device__ float factor(int /*row*/, int /*column*/, int /*k*/) const { return 1; }

  template <class Sum>
  __device__ void write(int row, int column, const Sum (&sums)[run_length]) const {
    row += first_row;
    column += first_column;
    if (row >= C::m || column >= C::n) return;
    if constexpr (C::splits > 1) {
      store_run<C::n % run_length == 0>(static_cast<Sum*>(p.slices) + (i64{slice} * C::m + row) * C::n + column, 1,
                                        sums, C::n - column);
    } else if constexpr (C::c_in_runs) {
      store_run<true>(indices::result_in(p) + indices::of_result(group, row, column), 1, sums, run_length);
    } else {
#pragma unroll
      for (int i = 0; i < run_length; ++i)
        if (column + i < C::n)
          indices::result_in(p)[indices::of_result(group, row, column + i)] = narrow<typename C::result>(sums[i]);
    }
  }
};

template <class C>
__device__ inline void convolve(const convolution_arguments& p) {
  multiply_tile<C>(convolution_task<C>(p));
}

template <class C>
__device__ inline void add_convolution_slices(const convolution_arguments& p) {
  using indices = convolution_indices<C>;
  using sum = typename C::instruction::sum;
  constexpr u64 count = u64{C::groups} * C::m * C::n;
  const u64 i = bench::thread_index();
  if (i >= count) return;
  sum total = 0;
#pragma unroll 8
  for (int split = 0; split < C::splits; ++split) total += static_cast<const sum*>(p.slices)[split * count + i];
  const auto at = indices::of_result(static_cast<int>(i / C::n / C::m), static_cast<int>(i / C::n % C::m),
                                     static_cast<int>(i % C::n));
  indices::result_in(p)[at] = narrow<typename C::result>(total);
}

}  // namespace dnn
