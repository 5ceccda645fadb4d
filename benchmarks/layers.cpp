// The built-in layers on large inputs, each paired with stream copy or with PyTorch. Bandwidth counts each operand
// once.
#include <fmt/core.h>

#include <bench/app/devices.hpp>

#include "figure.hpp"
#include "suites/layers/batchnorm.hpp"
#include "suites/stream/kernel.hpp"
#include "support/dnn/execution.hpp"

namespace {

using namespace layers_suite;

struct subject {
  std::string name;
  dnn::problem problem;
  /// In percent of stream copy, or of the pytorch engine's speed.
  const char* target;
  bool against_pytorch = false;
  /// The floats of the copy, if not its default.
  std::size_t copied = 0;
};

std::vector<subject> subjects() {
  using enum op;
  constexpr const char* forward = ">= 85";
  constexpr const char* other = ">= 80";
  std::vector<subject> all;
  const auto add = [&all](const char* name, const params& p, const char* target) {
    all.push_back({name, problem_of(p), target});
  };
  add("rmsnorm 32768 x 4096", {.op = rmsnorm, .m = 32768, .n = 4096}, forward);
  add("rmsnorm 16384 x 7168", {.op = rmsnorm, .m = 16384, .n = 7168}, forward);
  add("rmsnorm 8192 x 16384", {.op = rmsnorm, .m = 8192, .n = 16384}, forward);
  add("layernorm 131072 x 1024", {.op = layernorm, .m = 131072, .n = 1024}, forward);
  add("layernorm 16384 x 8192", {.op = layernorm, .m = 16384, .n = 8192}, forward);
  add("layernorm 16384 x 4096, fp32", {.op = layernorm, .dtype = number::fp32, .m = 16384, .n = 4096}, forward);
  add("rope 8192 x 256 x 64, gptj", {.op = rope, .b = 1, .s = 8192, .kv_heads = 128, .group = 1, .d = 64}, forward);
  add("rope 16384 x 72 x 128, neox",
      {.op = rope, .b = 4, .s = 4096, .kv_heads = 8, .group = 8, .d = 128, .rotate_style = dnn::rope_style::neox},
      forward);
  add("softmax 16384 x 8192", {.op = softmax, .m = 16384, .n = 8192}, forward);
  add("softmax 1024 x 128256", {.op = softmax, .m = 1024, .n = 128256}, forward);
  add("softmax 64 x 128256", {.op = softmax, .m = 64, .n = 128256}, forward);
  all.push_back({"softmax 64 x 128256, beside a copy of its size", all.back().problem, "", false, 64 * 128256 / 2});
  add("softmax 4096 x 50257", {.op = softmax, .m = 4096, .n = 50257}, forward);
  add("rmsnorm backward 32768 x 4096", {.op = rmsnorm, .m = 32768, .n = 4096, .bwd = true}, other);
  add("layernorm backward 16384 x 8192", {.op = layernorm, .m = 16384, .n = 8192, .bwd = true}, other);
  for (const pass which : {pass::inference, pass::training, pass::backward})
    for (const bool channels_last : {false, true})
      all.push_back(
          {"batchnorm " + bench::to_value(which).text() + " 128 x 256 x 56 x 56, " + (channels_last ? "NHWC" : "NCHW"),
           batchnorm_problem({128, 256, 56, 56}, bench::dtype::bf16, channels_last, which),
           channels_last && which != pass::inference ? ">= 100" : other, channels_last && which != pass::inference});
  add("top-16 of 1024 x 128256, fp32", {.op = topk, .dtype = number::fp32, .m = 1024, .n = 128256, .topk = 16}, "");
  return all;
}

struct choice {
  std::size_t number = 0;
  std::string engine = "builtin";
};

struct layer : dnn::execution {
  layer(bench::context& ctx, const choice& c) : execution{ctx, subjects().at(c.number).problem, {c.engine}} {}
};

/// Stream copy without its check, which bench-stream runs and which takes longer than all that is measured here.
struct copy {
  stream::kernel<float, stream::operation::copy> kernel;

  copy(bench::context& ctx, const stream::params& p) : kernel{ctx, p} {}
  [[nodiscard]] bench::work work() const { return kernel.work(); }
  void operator()(bench::stream s) { kernel(s); }
};

}  // namespace

/// The arguments are a device, and text that the names must contain.
int main(int argc, char** argv) try {
  const std::string pytorch = dnn::require_engine("pytorch");  // a plug-in is tried before a device is opened
  const std::unique_ptr<bench::device> d = bench::app::open_device(argc > 1 ? argv[1] : "auto");
  const bench::options o{.repeat = 10, .init = bench::init::normal()};
  const std::vector<subject> all = subjects();
  fmt::print("{}; bf16 unless named\n", d->info().name);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (argc > 2 && !bench::detail::contains(all[i].name, argv[2])) continue;
    const stream::params peer{.n = all[i].copied != 0 ? all[i].copied : stream::default_length(d->info())};
    const bench::comparison c = bench::compare(
        *d,
        {all[i].against_pytorch ? bench::make_candidate<layer>(choice{i, pytorch}) : bench::make_candidate<copy>(peer),
         bench::make_candidate<layer>(choice{i})},
        o);
    const std::optional<bench::ratio> time = c.ratio_of(1);
    const std::string what = all[i].name + (all[i].against_pytorch ? ", percent of pytorch" : ", percent of copy");
    if (!time) {
      fmt::print("{}: {}{}\n", all[i].name, c.results[0].reason, c.results[1].reason);
      figure(what, NAN, all[i].target);
      continue;
    }
    const auto bytes = [&c](std::size_t which) { return c.results[which].work.bytes.value_or(0); };
    fmt::print("{}: {:.0f} GB/s, beside its peer at {:.0f}\n", all[i].name, bytes(1) / c.results[1].median_s() / 1e9,
               bytes(0) / c.results[0].median_s() / 1e9);
    figure(what, 100 * bytes(1) / bytes(0) / time->value, all[i].target);
  }
} catch (const std::exception& e) {
  return failure("measure-layers", e);
}
