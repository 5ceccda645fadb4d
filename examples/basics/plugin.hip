// A kernel of your own as an engine of bench-gemm: a product in bf16, for the few rows of decoding.
//   hipcc -std=c++20 -O3 -I include -shared -fPIC examples/basics/plugin.hip -o libmine.so
//   nvcc -std=c++20 -O3 -I include -shared -Xcompiler -fPIC -x cu examples/basics/plugin.hip -o libmine.so
//   bench-gemm --plugin-path libmine.so --engine blaslt:tuned,mine --model llama3-8B --layer all --no-bias -M 1
// [plugin]
#include <bench/dnn/plugin.hpp>
#include <bench/gpu.hpp>

constexpr int threads = 128;

/// A block computes one element of y = x w^T. Each word of x and w holds two numbers.
__global__ void dot_kernel(const unsigned* x, const unsigned* w, unsigned short* y, long long words) {
  __shared__ float sums[threads];
  float sum = 0;
  for (long long i = threadIdx.x; i < words; i += threads) {
    const unsigned a = x[blockIdx.y * words + i];
    const unsigned b = w[blockIdx.x * words + i];
    sum += __uint_as_float(a << 16) * __uint_as_float(b << 16) +
           __uint_as_float(a & 0xffff0000U) * __uint_as_float(b & 0xffff0000U);
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int i = 1; i < threads; ++i) sum += sums[i];
  y[1LL * blockIdx.y * gridDim.x + blockIdx.x] = static_cast<unsigned short>((__float_as_uint(sum) + 0x8000) >> 16);
}

struct mine : dnn::engine {
  dnn::prepared prepare(const dnn::operation& any) override {
    const auto* op = std::get_if<dnn::matmul>(&any);
    const auto is_plain = [](const dnn::tensor& t) {
      return t == dnn::tensor::packed(t.slot, dnn::dtype::bf16, t.dims);
    };
    if (op == nullptr || !is_plain(op->a) || !is_plain(op->b) || !is_plain(op->c) || op->batches() != 1 || op->bias ||
        op->a_scale || op->b_scale || op->quantise_a || op->m() > 16 || op->k() % 2 != 0)
      throw bench::skip{"mine takes packed bf16 in the layout TN, with up to 16 rows, an even K and no bias"};
    const auto bind = [p = *op](const dnn::addresses& at, void* /*workspace*/) -> dnn::launcher {
      return [p, at](bench::stream s) {
        const dim3 grid(static_cast<unsigned>(p.n()), static_cast<unsigned>(p.m()));
        dot_kernel<<<grid, threads, 0, bench::gpu::native(s)>>>(static_cast<const unsigned*>(at[p.a]),
                                                                static_cast<const unsigned*>(at[p.b]),
                                                                static_cast<unsigned short*>(at[p.c]), p.k() / 2);
      };
    };
    return {.bind = bind, .method = "a block for each element"};
  }
};

BENCH_ENGINE_PLUGIN([](bench::context& ctx, const std::string& /*variant*/) -> std::unique_ptr<dnn::engine> {
  if (ctx.device().info().backend != (BENCH_GPU_IS_HIP ? "hip" : "cuda"))
    throw bench::skip{"mine is for another device"};
  return std::make_unique<mine>();
});
// [plugin]
