// The small kernels before and after attention's passes. The config has `element`, `result` and `run`, the
// elements of a row that can be read at once.
namespace dnn {

// A thread for each element of the output weighs the slices by their statistics.
template <class C>
__device__ inline void join_slices(const attention_arguments& p) {
  const u64 row = bench::thread_index() / p.dv;
  if (row >= static_cast<u64>(p.batches) * p.heads * p.queries) return;
  const int column = static_cast<int>(bench::thread_index() % p.dv);
  const int query = static_cast<int>(row % p.queries);
  const int head = static_cast<int>(row / p.queries % p.heads);
  const int batch = static_cast<int>(row / p.queries / p.heads);
  const float* const first = slice_row(p, 0, batch, head, query);
  const i64 step = slice_row(p, 1, batch, head, query) - first;
  float top = -infinity();
#pragma unroll 4
  for (int split = 0; split < p.splits; ++split) top = fmaxf(top, first[split * step + p.dv]);
  const int splits = top != -infinity() ? p.splits : 0;
  float total = 0;
  float sum = 0;
#pragma unroll 4
  for (int split = 0; split < splits; ++split) {
    const float weight = two_to(first[split * step + p.dv] - top);
    total += weight;
    sum += weight * first[split * step + column];
  }
  row_in<typename C::result>(p.o, batch, head, query)[column * p.o.column] =
      narrow<typename C::result>(total > 0 ? sum / total : 0);
  if (column == 0 && p.stats.data != nullptr)
    *row_in<float>(p.stats, batch, head, query) = (top + log2f(total)) / log2_of_e;
}

template <class T, int Run>
__device__ inline pack<T, Run> run_at(const head_rows& t, int batch, int head, int row, int column) {
  return *reinterpret_cast<const pack<T, Run>*>(row_in<const T>(t, batch, head, row) + column * t.column);
}

// Sixteen lanes for each row. One without keys gets a statistic of infinity, which makes its probabilities zero. Any
// sums for the gradient of q are zeroed.
template <class C>
__device__ inline void note_rows(const attention_arguments& p) {
  const u64 row = bench::thread_index() / 16;
  const int query = static_cast<int>(row % padded_queries(p));
  const int head = static_cast<int>(row / padded_queries(p) % p.heads);
  const int batch = static_cast<int>(row / padded_queries(p) / p.heads);
  const bool counts = query < length_of(p.q_lengths, batch, p.queries);
  float sum = 0;
  for (int column = threadIdx.x % 16 * C::run; counts && column < p.dv; column += 16 * C::run) {
    const auto o = run_at<typename C::result, C::run>(p.o, batch, head, query, column);
    const auto d_o = run_at<typename C::element, C::run>(p.d_o, batch, head, query, column);
#pragma unroll
    for (int i = 0; i < C::run; ++i) sum += widen(o.at[i]) * widen(d_o.at[i]);
  }
  if (p.d_q_sums != nullptr) reinterpret_cast<pack<float, 8>*>(p.d_q_sums)[bench::thread_index()] = {};
  for (int distance = 1; distance < 16; distance *= 2) sum += bench::shuffle_xor(sum, distance);
  const float statistic = counts ? log2_of_e * *row_in<const float>(p.stats, batch, head, query) : -infinity();
  if (threadIdx.x % 16 == 0)
    notes_of(p, batch, head)[query] = {{statistic == -infinity() ? infinity() : statistic, sum}};
}

// From `d_q_sums` to the gradient. A thread takes what four lanes have added: eight columns of two rows.
template <class C>
__device__ inline void store_query_gradient(const attention_arguments& p) {
  const u64 pair = bench::thread_index() / 16;
  const int piece = threadIdx.x % 16, pairs = padded_queries(p) / 2;
  const int query = pair % pairs / 8 * 16 + pair % 8, head = pair / pairs % p.heads, batch = pair / pairs / p.heads;
  const auto sums = *reinterpret_cast<const pack<float, 16>*>(query_sums(p, batch, head, query / 64 * 64) +
                                                              piece * 512 + pair % 32 * 16);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    float row[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) row[i] = p.scale * sums.at[i / 2 * 4 + 2 * half + i % 2];
    if (query + 8 * half >= p.queries || 8 * piece >= p.d) continue;
    using result = typename C::result;
    const bool counts = query + 8 * half < length_of(p.q_lengths, batch, p.queries);
    reinterpret_cast<pack<result, 8>*>(row_in<result>(p.d_q, batch, head, query + 8 * half))[piece] =
        counts ? narrow_all<result>(row) : pack<result, 8>{};
  }
}

// The bias's gradient is summed in `notes`, packed; the four sizes are here its own. This kernel zeroes those sums, or
// copies them to the gradient.
template <class C>
__device__ inline void move_bias_gradient(const attention_arguments& p) {
  const u64 i = bench::thread_index();
  const u64 row = i / p.keys;
  if (row >= static_cast<u64>(p.batches) * p.heads * p.queries) return;
  if (p.d_bias.data == nullptr) {
    p.notes[i] = 0;
    return;
  }
  auto* const to =
      row_in<typename C::result>(p.d_bias, static_cast<int>(row / p.queries / p.heads),
                                 static_cast<int>(row / p.queries % p.heads), static_cast<int>(row % p.queries));
  to[i % p.keys * p.d_bias.column] = narrow<typename C::result>(p.notes[i]);
}

}  // namespace dnn
