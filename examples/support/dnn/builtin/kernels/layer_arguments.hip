// The arguments of the normalisations, softmax, RoPE and top-k, for the host and the device alike.
namespace dnn::layer {

// For a dividend below 2^31, the quotient is its 64-bit product with `multiplier`, shifted right.
struct divisor {
  unsigned value, multiplier, shift;
};

constexpr int most_axes = 4;

// Innermost first. `count` is the product of the extents.
struct axis_set {
  int count;
  divisor extents[most_axes];
};

// Strides count elements. The outer axes tell the groups apart, and the inner ones the members of a group. One axis
// is walked in runs: its extent and stride are those of whole runs, and `lane` is the stride inside one.
struct strided {
  void* data;
  long long outer[most_axes];
  long long inner[most_axes];
  long long lane;
};

// `first` and `second` take what is reported of a group.
namespace role {
enum : unsigned char { x, d_y, y, scale, bias, mean, r, first, second, old_mean, old_variance, new_mean, new_variance };
constexpr int count = new_variance + 1;
}  // namespace role

struct group_arguments {
  strided of[role::count];
  axis_set outer, inner;
  // The blocks that differ in their part for rows, and in their groups for columns, are neighbours.
  divisor neighbours;
  // A group is cut into parts of `tiles` tiles, or `part_size` elements. Each gives a summary of two numbers.
  int parts, tiles;
  long long part_size;
  unsigned zero;
  // Of a skewed row, in elements.
  unsigned length;
  void* summaries;
  void* totals;
  // The elements of a group, and the inverse of that.
  double size, share;
  double epsilon, momentum;
};

struct clear_arguments {
  unsigned long long* words;
  int count;
};

struct heads_view {
  void* data;
  long long batch, place, element;
  unsigned head;
};

struct matrix_view {
  void* data;
  long long row, column;
};

struct rope_arguments {
  heads_view q, q_out, k, k_out;
  matrix_view cos, sin, positions, offsets;
  // A thread has two runs in each of a few heads. The first `turned` such units of a head are rotated.
  divisor units, head_groups, length;
  int q_groups;
  int threads, turned, first, copied_runs;
  int q_heads, k_heads, places;
};

constexpr int segment_size = 128;

struct top_k_arguments {
  matrix_view x, values, indices;
  int rows, n, k;
  divisor segments;
  // [rows, segments]: each one's largest value, and [rows, k]: the segments with the largest maxima.
  unsigned* maxima;
  int* chosen;
};

}  // namespace dnn::layer
