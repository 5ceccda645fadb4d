// The arguments of the attention kernels, for the host and the device alike. They follow product_arguments.hip.
namespace dnn {

// Strides count elements. `data` is null for a tensor that is absent.
struct head_rows {
  void* data;
  long long batch, head, row, column;
};

struct attention_arguments {
  head_rows q, k, v, o, stats, bias, sinks, q_lengths, kv_lengths, k_pages, v_pages, d_o, d_q, d_k, d_v, d_bias;
  // Forward, each slice's rows, followed each by its statistic. Backward, each row's statistic and its sum of d_o * o.
  float* notes;
  // The gradient of q in fp32, where one pass makes all three. attention.hip has its layout.
  float* d_q_sums;
  int batches, heads, queries, keys, d, dv;
  // A bound that is absent is very large.
  int left, right, bottom_right;
  // The slices of the keys that different blocks take.
  int splits;
  // The shares of the work, and how many neighbouring ones a block takes at a time. Two are a long and a short one.
  int shares, shares_in_turn;
  float scale;
};

// The backward pass has notes for a multiple of so many queries.
constexpr int notes_grain = 128;

struct hopper_attention_arguments {
  tensor_map streamed[2];
  attention_arguments attention;
};

}  // namespace dnn
