// The arguments of the matrix products, for the host and the device alike.
namespace dnn {

constexpr int most_batch_axes = 4;

// Strides count elements. The batch's axes come innermost first, and an entry serves `repeat` of the result's.
struct matrices {
  void* data;
  long long row;
  long long column;
  long long batch[most_batch_axes];
  int repeat[most_batch_axes];
};

struct product_arguments {
  matrices a, b, c, bias, a_scale, b_scale;
  int batches[most_batch_axes];
  int batch_count;
  int m, n, k;
  int splits;
  // The k of each slice, and the distance between the slices' results, which is 0 if they are added atomically.
  int split_k;
  long long split_stride;
};

// A CUtensorMap.
struct alignas(128) tensor_map {
  unsigned long long opaque[16];
};

struct hopper_arguments {
  tensor_map a, b, c;
  product_arguments product;
};

}  // namespace dnn
