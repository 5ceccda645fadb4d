// A dnn::matmul on Hopper. Blocks are persistent: each computes many tiles. One thread keeps bulk copies running ahead,
// into the next tile too, while each other warpgroup multiplies 64 rows. The blocks of a cluster either take tiles
// above each other and share `b`, or take the slices of one tile and add them up.
//
// Beyond product.hip, the config has `element`, `tile_m`, `tile_n`, `stages`, `cluster`, `cluster_splits`,
// `a_transposed`, `b_transposed`, `rows_overlap`, `columns_overlap`, `a_lines` (the rows of `a` that a stage has room
// for), `b_box` (the rows of `b` in a box), and `promotes`: FP8's sums keep about 14 bits, so each stage's are added to
// a total in fp32. Unless `channels` is 0, the rows of `a` are the windows of a convolution, which `x()` and `y()`
// describe.
namespace dnn {

// Along one axis of an image.
struct windows {
  int count, stride, padding, taps, dilation;
};

template <class C>
class hopper_gemm {
  static constexpr int groups = C::tile_m / 64;
  static constexpr int tile_k = hopper::line_bytes / sizeof(typename C::element);
  // With fewer lines than rows, wgmma reads on into what follows. The sums of those rows are not used.
  static constexpr int a_bytes = C::a_lines * hopper::line_bytes,
                       stage_bytes = a_bytes + C::tile_n * hopper::line_bytes;
  // A total and a part as wide would not fit in the registers.
  static constexpr int width = C::promotes && C::tile_n == 256 ? 128 : C::tile_n;
  static constexpr int pieces = C::tile_n / width;
  // After the stages come the results' buffers, the scales of each stage, and the barriers.
  static constexpr int factors_at = C::ring_bytes + C::buffers * C::tile_m * hopper::line_bytes;
  static constexpr int factors_bytes = C::scale_depth != 0 ? 4 * (C::tile_m + 2) : 0;
  using instruction = hopper::wgmma<typename C::element, width>;
  using sum = typename instruction::sum;
  using tile = product_tile<C>;

 public:
  __device__ explicit hopper_gemm(const hopper_arguments& arguments)
      : p_(arguments), shared_(hopper::aligned_shared()), ring_{shared_ + factors_at + C::stages * factors_bytes} {}

  __device__ void run() {
    if (threadIdx.x - 32 < (C::buffers != 0 ? 3 : 2))
      hopper::prefetch(threadIdx.x == 32 ? p_.a : threadIdx.x == 33 ? p_.b : p_.c);
    if (threadIdx.x == 0) ring_.start(4 * groups * C::cluster, C::scale_depth != 0 ? 33 : 1);
    sync();
    const int group = hopper::warp() / 4;
    if (group == groups) {
      if constexpr (groups > 1) hopper::shrink_to<40>();
      if (threadIdx.x % 128 == 0) for_each_tile([this](const tile& t) { load(t); });
      if constexpr (C::scale_depth != 0)
        if (threadIdx.x % 128 / 32 == 1) load_factors();
      __syncwarp();
      if constexpr (C::cluster > 1) sync();
    } else {
      if constexpr (groups > 1) hopper::grow_to<232>();
      for_each_tile([this, group](const tile& t) { compute(t, group); });
      hopper_results<C>::template await_buffer<0>();
      if constexpr (C::cluster > 1) sync();  // no block may leave while another can still reach its barriers
    }
  }

 private:
  static __device__ void sync() { C::cluster > 1 ? hopper::meet_cluster() : __syncthreads(); }
  static __device__ int rank() { return C::cluster > 1 ? hopper::rank_in_cluster() : 0; }

  template <class Visit>
  __device__ void for_each_tile(Visit visit) const {
    constexpr int rows = C::cluster * C::tile_m;
    const int count = tile::count(p_.product, rows);
    for (int number = blockIdx.x / C::cluster; number < count; number += gridDim.x / C::cluster) {
      tile t(p_.product, number, rows);
      t.first_row += rank() * C::tile_m;
      // A bulk copy is slow for lines outside the tensor, so the last tile overlaps its neighbour where it can.
      if constexpr (C::rows_overlap) t.first_row = least(t.first_row, p_.product.m - C::tile_m);
      if constexpr (C::columns_overlap) t.first_column = least(t.first_column, p_.product.n - C::tile_n);
      if constexpr (C::cluster_splits > 1) t.split = 0;  // each block writes whole sums, with their bias
      visit(t);
    }
  }

  template <bool Transposed, int Blocks>
  __device__ void load_box(u32 to, const tensor_map& map, int row, int k, int entry) const {
    hopper::load_box<Blocks>(to, map, ring_.full(), Transposed ? row : k, Transposed ? k : row, entry);
  }

  __device__ void load_a(u32 stage, u32 row, u32 k, int entry) const {
    if constexpr (C::channels != 0) {
      constexpr windows x = C::x(), y = C::y();
      const u32 tap = k / C::channels;
      hopper::load_pixels(stage, p_.a, ring_.full(), k % C::channels, row % x.count * x.stride - x.padding,
                          row / x.count % y.count * y.stride - y.padding, row / x.count / y.count,
                          tap % x.taps * x.dilation, tap / x.taps * y.dilation);
    } else {
#pragma unroll
      for (int box = 0; box < (C::a_transposed ? groups : 1); ++box)
        load_box<C::a_transposed, 1>(stage + box * hopper::box_bytes, p_.a, row + 64 * box, k, entry);
    }
  }

  __device__ void load(const tile& t) {
    const int missing = C::a_transposed ? 0 : greatest(C::a_lines - p_.product.m, 0);
    const int a_entry = t.batch / p_.product.a.repeat[0];
    const int b_entry = t.batch / p_.product.b.repeat[0];
    for (int k = t.first_k; k < t.end_k; k += tile_k, ring_.advance()) {
      const u32 stage = shared_ + ring_.stage * stage_bytes;
      ring_.await_empty();
      ring_.full().arrive_expecting(stage_bytes - missing * hopper::line_bytes);
      load_a(stage, t.first_row, k, a_entry);
#pragma unroll
      for (int turn = 0; turn < C::tile_n / C::b_box / C::cluster; ++turn) {
        const int first = (turn * C::cluster + rank()) * C::b_box;
        load_box<C::b_transposed, C::cluster>(stage + a_bytes + first * hopper::line_bytes, p_.b,
                                              t.first_column + first, k, b_entry);
      }
    }
  }

  __device__ u32 factors_of_stage() const { return shared_ + factors_at + ring_.stage * factors_bytes; }

  // One warp adds the scales to each stage. A load of them by the warps that multiply would queue behind all the
  // stages.
  __device__ void load_factors() {
    const int lane = threadIdx.x % 32;
    const product_arguments& p = p_.product;
    for_each_tile([&](const tile& t) {
      for (int k = t.first_k; k < t.end_k; k += tile_k, ring_.advance()) {
        ring_.await_empty();
        if constexpr (C::a_scale_rows != 0)
          for (int row = lane; row < C::tile_m; row += 32)
            hopper::load_word(factors_of_stage() + 4 * row,
                              t.template scale_address<C::a_scale_rows>(p.a_scale, t.row_at(row), k / 128));
        if (lane < pieces)
          hopper::load_word(factors_of_stage() + 4 * (C::tile_m + lane),
                            t.template scale_address<C::b_scale_rows>(p.b_scale, t.column_at(lane * width), k / 128));
        ring_.full().arrive_after_words();
      }
    });
    asm volatile("cp.async.wait_all;" ::: "memory");
  }

  __device__ void multiply(sum (&sums)[width / 2], int group, int first_column, bool accumulate) const {
    const u32 stage = shared_ + ring_.stage * stage_bytes;
    const u64 a = hopper::descriptor(stage + group * hopper::box_bytes);
    const u64 b = hopper::descriptor(stage + a_bytes + first_column * hopper::line_bytes);
    hopper::begin(sums);
#pragma unroll
    for (int slice = 0; slice < 4; ++slice)
      instruction::template multiply_add<C::a_transposed, C::b_transposed>(
          sums, a + slice * hopper::slice_bytes<C::a_transposed> / 16,
          b + slice * hopper::slice_bytes<C::b_transposed> / 16, accumulate || slice != 0);
    hopper::commit();
  }

  static __device__ void release(hopper::barrier empty) {
    if (threadIdx.x % 32 >= C::cluster) return;
    C::cluster > 1 ? empty.arrive_in(threadIdx.x % 32) : empty.arrive();
  }

  __device__ void compute(const tile& t, int group) {
    const hopper_results<C> results(t);
    sum total[C::tile_n / 2];
    if constexpr (C::promotes) {
#pragma unroll
      for (int i = 0; i < C::tile_n / 2; ++i) total[i] = 0;
      for (int k = t.first_k; k < t.end_k; k += tile_k, ring_.advance()) promote_stage(total, group);
    } else {
      hopper::barrier last{};
      for (int k = t.first_k; k < t.end_k; k += tile_k, ring_.advance()) {
        ring_.await_full();
        multiply(total, group, 0, k != t.first_k);
        hopper::wait<1>(total);
        if (k != t.first_k) release(last);
        last = ring_.empty();
      }
      hopper::wait<0>(total);
      release(last);
    }
    if (add_slices(total, t)) results.write(total, p_.c, shared_ + C::ring_bytes);
  }

  // Each warp's rows belong to one block of the cluster, to whose stages the others send their sums. True in that
  // block.
  __device__ bool add_slices(sum (&total)[C::tile_n / 2], const tile& t) const {
    constexpr int splits = C::cluster_splits, runs = C::tile_n / 8;
    if constexpr (splits == 1) return true;
    const u32 warp = hopper::warp(), owner = warp % splits, own = hopper::rank_in_cluster();
    const bool has_rows = t.holds(16 * warp, 0);
    const auto place_of = [&](u32 sender) {
      return shared_ + (warp / splits * (splits - 1) + sender) * runs * 512 + threadIdx.x % 32 * 16;
    };
    hopper::meet_cluster();  // no block reads its stages any more
    if (has_rows && own != owner) {
      auto* const to = hopper::in_block(hopper::pointer_to<pack<sum, 4>>(place_of(own - (own > owner))), owner);
#pragma unroll
      for (int i = 0; i < runs; ++i)
        to[32 * i] = {{total[4 * i], total[4 * i + 1], total[4 * i + 2], total[4 * i + 3]}};
    }
    hopper::sync_cluster();
    if (!has_rows || own != owner) return false;
#pragma unroll 1
    for (int sender = 0; sender < splits - 1; ++sender) {
#pragma unroll
      for (int i = 0; i < runs; ++i) {
        const pack<sum, 4> more = hopper::pointer_to<pack<sum, 4>>(place_of(sender))[32 * i];
#pragma unroll
        for (int j = 0; j < 4; ++j) total[4 * i + j] += more.at[j];
      }
    }
    return true;
  }

  // While one warpgroup adds, the other has the matrix units.
  __device__ void promote_stage(float (&total)[C::tile_n / 2], int group) const {
    ring_.await_full();
    const float* const factors = hopper::pointer_to<float>(factors_of_stage());
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      float part[width / 2];
      multiply(part, group, piece * width, false);
      float factor[] = {1, 1};
#pragma unroll
      for (int half = 0; half < 2 && C::scale_depth != 0; ++half)
        factor[half] =
            factors[C::tile_m + piece] * (C::a_scale_rows != 0 ? factors[64 * group + hopper::row_of(2 * half)] : 1);
      hopper::wait<0>(part);
      if (piece == pieces - 1) release(ring_.empty());
#pragma unroll
      for (int i = 0; i < width / 2; ++i) total[piece * width / 2 + i] += factor[i / 2 % 2] * part[i];
    }
  }

  const hopper_arguments& p_;
  u32 shared_;
  hopper::ring<C::stages> ring_;
};

template <class C>
__device__ inline void gemm_hopper(const hopper_arguments& p) {
  hopper_gemm<C>(p).run();
}

}  // namespace dnn
