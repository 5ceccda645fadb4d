#include <bench/dnn/plugin.hpp>

class loops : public dnn::engine {
 public:
  dnn::prepared prepare(const dnn::operation& any) override {
    const auto* op = std::get_if<dnn::matmul>(&any);
    const auto is_fp32 = [](const dnn::tensor& t) { return t.type == dnn::dtype::fp32; };
    if (op == nullptr || !is_fp32(op->a) || !is_fp32(op->b) || !is_fp32(op->c) || op->batches() != 1 || op->bias ||
        op->a_scale || op->b_scale || op->quantise_a)
      throw bench::skip{"loops has only the plain product of two fp32 matrices"};
    const auto bind = [p = *op](const dnn::addresses& at, void* /*workspace*/) -> dnn::launcher {
      return [p, at](bench::stream /*stream*/) { multiply(p, at); };
    };
    return {.bind = bind, .method = "three loops"};
  }

 private:
  static void multiply(const dnn::matmul& p, const dnn::addresses& at) {
    const auto element = [&at](const dnn::tensor& t, dnn::index row, dnn::index column) -> float& {
      return static_cast<float*>(at[t])[row * t.stride(-2) + column * t.stride(-1)];
    };
    for (dnn::index m = 0; m < p.m(); ++m) {
      for (dnn::index n = 0; n < p.n(); ++n) {
        float& sum = element(p.c, m, n) = 0;
        for (dnn::index k = 0; k < p.k(); ++k) sum += element(p.a, m, k) * element(p.b, n, k);
      }
    }
  }
};

BENCH_ENGINE_PLUGIN([](bench::context& ctx, const std::string& /*variant*/) -> std::unique_ptr<dnn::engine> {
  if (ctx.device().info().backend != "cpu") throw bench::skip{"loops runs on the CPU"};
  return std::make_unique<loops>();
});
