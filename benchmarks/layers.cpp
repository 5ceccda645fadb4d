// The built-in layers on large inputs, each paired with stream copy. Bandwidth counts each operand once.
#include <bench/app/devices.hpp>

#include "dnn/execution.hpp"
#include "layers/problems.hpp"
#include "stream/kernel.hpp"

namespace {

using namespace layers_suite;

struct subject {
  std::string name;
  dnn::problem problem;
  /// In percent of stream copy. 0 for none.
  double target;
};

std::vector<subject> subjects() {
  using enum op;
  std::vector<subject> all;
  const auto add = [&all](const char* name, const params& p, double target) {
    all.push_back({name, problem_of(p), target});
  };
  add("rmsnorm 32768 x 4096", {.op = rmsnorm, .m = 32768, .n = 4096}, 85);
  add("rmsnorm 16384 x 7168", {.op = rmsnorm, .m = 16384, .n = 7168}, 85);
  add("rmsnorm 8192 x 16384", {.op = rmsnorm, .m = 8192, .n = 16384}, 85);
  add("layernorm 131072 x 1024", {.op = layernorm, .m = 131072, .n = 1024}, 85);
  add("layernorm 16384 x 8192", {.op = layernorm, .m = 16384, .n = 8192}, 85);
  add("layernorm 16384 x 4096, fp32", {.op = layernorm, .dtype = number::fp32, .m = 16384, .n = 4096}, 85);
  add("rope 8192 x 256 x 64, gptj", {.op = rope, .b = 1, .s = 8192, .kv_heads = 128, .group = 1, .d = 64}, 85);
  add("rope 16384 x 72 x 128, neox",
      {.op = rope, .b = 4, .s = 4096, .kv_heads = 8, .group = 8, .d = 128, .rotate_style = dnn::rope_style::neox}, 85);
  add("softmax 16384 x 8192", {.op = softmax, .m = 16384, .n = 8192}, 85);
  add("softmax 1024 x 128256", {.op = softmax, .m = 1024, .n = 128256}, 85);
  add("rmsnorm backward 32768 x 4096", {.op = rmsnorm, .m = 32768, .n = 4096, .bwd = true}, 80);
  add("layernorm backward 16384 x 8192", {.op = layernorm, .m = 16384, .n = 8192, .bwd = true}, 80);
  for (const pass which : {pass::inference, pass::training, pass::backward})
    for (const bool channels_last : {false, true})
      all.push_back(
          {"batchnorm " + bench::to_value(which).text() + " 128 x 256 x 56 x 56, " + (channels_last ? "NHWC" : "NCHW"),
           batchnorm_problem({128, 256, 56, 56}, bench::dtype::bf16, channels_last, which), 80});
  add("top-16 of 1024 x 128256, fp32", {.op = topk, .dtype = number::fp32, .m = 1024, .n = 128256, .topk = 16}, 0);
  return all;
}

struct choice {
  std::size_t number = 0;
};

struct layer : dnn::execution {
  layer(bench::context& ctx, const choice& c) : execution{ctx, subjects().at(c.number).problem, {"builtin"}} {}
};

/// Without its check, which is bench-stream's business and takes longer than all that is measured here.
struct copy {
  stream::kernel<float, stream::operation::copy> kernel;

  copy(bench::context& ctx, const stream::params& p) : kernel{ctx, p} {}
  [[nodiscard]] bench::work work() const { return kernel.work(); }
  void operator()(bench::stream s) { kernel(s); }
};

}  // namespace

/// The arguments are a device, and text that the names must contain.
int main(int argc, char** argv) try {
  const std::unique_ptr<bench::device> d = bench::app::open_device(argc > 1 ? argv[1] : "auto");
  const stream::params peer{.n = stream::default_length(d->info())};
  const bench::options o{.repeat = 10, .init = bench::init::normal()};
  const std::vector<subject> all = subjects();
  bool met = true;
  std::printf("%s\n%-48s %7s %7s %8s %6s\n", d->info().name.c_str(), "bf16 unless named", "GB/s", "copy", "of copy",
              "target");
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (argc > 2 && !bench::detail::contains(all[i].name, argv[2])) continue;
    const bench::comparison c =
        bench::compare(*d, {bench::make_candidate<copy>(peer), bench::make_candidate<layer>(choice{i})}, o);
    const std::optional<bench::ratio> time = c.ratio_of(1);
    if (!time) {
      std::printf("%-48s %s%s\n", all[i].name.c_str(), c.results[0].reason.c_str(), c.results[1].reason.c_str());
      met = false;
      continue;
    }
    const auto bytes = [&c](std::size_t which) { return c.results[which].work.bytes.value_or(0); };
    const double percent = 100 * bytes(1) / bytes(0) / time->value;
    std::printf("%-48s %7.0f %7.0f %7.1f%%", all[i].name.c_str(), bytes(1) / c.results[1].median_s() / 1e9,
                bytes(0) / c.results[0].median_s() / 1e9, percent);
    if (all[i].target > 0) std::printf(" %5.0f%% %s", all[i].target, percent >= all[i].target ? "met" : "MISSED");
    std::puts("");
    std::fflush(stdout);
    met = met && percent >= all[i].target;
  }
  return met ? 0 : 1;
} catch (const std::exception& e) {
  std::fprintf(stderr, "measure-layers: %s\n", e.what());
  return 2;
}
