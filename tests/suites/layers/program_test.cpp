// bench-layers on the CPU: its flags, its models and its breakdown.
#include <bench/report/json_read.hpp>

#include "suites/layers/breakdown.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using test::says;

namespace {

test::finished program(const std::string& flags) {
  return test::shell(BENCH_BIN "/bench-layers --device cpu --warmup 0 --repeat 1 --cache warm " + flags);
}

std::string output_of(const std::string& flags) {
  const test::finished run = program(flags);
  CAPTURE(flags, run.err);
  REQUIRE(run.code == 0);
  return run.out;
}

std::string cases_of(const std::string& flags) { return output_of("--list " + flags); }

std::size_t checked_cases(const std::string& flags) {
  const std::vector<bench::result> results = bench::results_from_json_text(output_of(flags + " --json -")).results;
  for (const bench::result& r : results) {
    CAPTURE(bench::to_text(r.params), r.reason);
    CHECK(r.check == bench::check::passed);
  }
  return results.size();
}

/// With one space wherever there were several.
std::string squeezed(std::string text) {
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  return text;
}

}  // namespace

TEST_CASE("every operation runs and is checked", "[program]") {
  CHECK(checked_cases("--quick") == 7);
  CHECK(checked_cases("--quick --bwd") == 3);
  CHECK(checked_cases("--shape 3 50 --add-residual --dtype fp16,fp32") == 4);
  CHECK(checked_cases("--quick --scatter") == 1);
  CHECK(checked_cases("-B 2 -S 5 -H 2 -Q 3 -D 8 -l sbhd --rotate_style neox --cached false --offs true --nope true") ==
        1);
}

TEST_CASE("a case names only the sizes that it has, and -B and -S take lists", "[program]") {
  CHECK(cases_of("-B 2,3 -S 5,7 -H 4 --engine reference") ==
        "layer op=rope dtype=bf16 b=2 s=5 kv_heads=4 group=1 d=64 engine=reference\n"
        "layer op=rope dtype=bf16 b=2 s=7 kv_heads=4 group=1 d=64 engine=reference\n"
        "layer op=rope dtype=bf16 b=3 s=5 kv_heads=4 group=1 d=64 engine=reference\n"
        "layer op=rope dtype=bf16 b=3 s=7 kv_heads=4 group=1 d=64 engine=reference\n");
}

TEST_CASE("a model gives each operation its sizes", "[program]") {
  CHECK_THAT(cases_of("--op rmsnorm --model llama3_70B -M 5"), says("m=5 n=8192"));
  CHECK_THAT(cases_of("--op topk --model mixtral-7B -M 5 --topk 3"), says("dtype=fp32 m=5 n=32000 topk=3"));
  CHECK_THAT(cases_of("--op rope --model llama3-405B -S 5 -tp 16"), says("b=1 s=5 kv_heads=1 group=8 d=128"));
  CHECK_THAT(cases_of("--op rope --model deepseek -S 5"), says("d=192") && says("nope_first=true rotated=64"));
  CHECK_THAT(cases_of("--op routing --model deepseek -M 5"), says("m=5 n=256 k=7168 topk=8"));
  CHECK_THAT(cases_of("--op experts --model deepseek -M 5 -tp 4"),
             says("m=5 n=1024 k=7168 experts=256 topk=8") && says("m=5 n=7168 k=512 experts=256 topk=8 scatter=true"));
  CHECK_THAT(cases_of("--op rope --model glm47fp8-tp4 -T 5"),
             says("s=5 kv_heads=8 group=12 d=128") && says("rotated=64"));
  CHECK_THAT(cases_of("--model llama3-8B -M 5"), says("softmax") && !says("experts"));
  CHECK_THAT(cases_of("--op routing --model all"), says("mixtral") && !says("llama"));
  CHECK_THAT(cases_of("--breakdown --model llama3-70B -tp 8 -S 100 -B 7"),
             says("prefill: qkv dtype=bf16 m=100 n=1280 k=8192") && says("decode: fc1 dtype=bf16 m=7 n=7168 k=8192") &&
                 says("decode: attention dtype=bf16 b=7 s=1 keys=100 kv_heads=1 group=8 d=128 dv=128"));
}

TEST_CASE("bad input exits with 2 and its cause", "[program]") {
  const std::pair<const char*, const char*> all[] = {
      {"--op routing --model llama3-8B", "llama3-8B is a dense model"},
      {"--op experts --model mixtral,llama3", "is a dense model"},
      {"--model llama3-8B --experts 4", "is a dense model"},
      {"--breakdown", "needs --model"},
      {"--breakdown --model llama3-8B -M 4", "--m cannot go with --breakdown"},
      {"--breakdown --model llama3-8B -tp 3", "does not divide the 32 heads"},
      {"--weights fp8", "--weights needs --breakdown"},
      {"--op rmsnorm --quant fp8", "python -m bench_gpu"},
      {"--op gate", "'gate' is not one of"},
      {"--op softmax --topk 2", "--topk does not apply to softmax"},
      {"--op rope --shape 4 4", "B S H D, not 2 numbers"},
      {"--op rope -D 7", "multiple of 2"},
      {"--nope_first", "needs --nope"},
      {"--op topk --shape 4 8 --topk 9", "more than the 8 values"},
      {"--op softmax --shape 0 8", "M must be at least 1"},
      {"--op rmsnorm --shape 4G 4G", "size overflow"},
      {"--op experts -M 1G", "at most 2^24"},
      {"--model llama3-8B -N 5", "--model gives the sizes"},
  };
  for (const auto& [flags, cause] : all) {
    const test::finished run = program(flags);
    CAPTURE(flags);
    CHECK(run.code == 2);
    CHECK_THAT(run.err, says(cause));
  }
}

TEST_CASE("a breakdown runs every kernel of a dense and of a sparse model", "[program]") {
  const test::temporary_folder folder;
  const std::string common = R"("hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4,
      "num_key_value_heads": 2, "num_hidden_layers": 3, "vocab_size": 50)";
  test::write_file(folder / "models.json", R"({"tiny": {"dense": {)" + common + R"(}, "sparse": {)" + common +
                                               R"(, "num_expert": 4, "top_k": 3}}})");
  const std::string flags = "--breakdown --quick --model-configs " + folder / "models.json";
  // Twelve kernels in a layer and four outside, for prefill and for two batches.
  CHECK(checked_cases(flags + " --model tiny-dense -B 1,2 --weights fp8 --page 8") == 48);
  CHECK_THAT(squeezed(output_of(flags + " --model tiny-sparse -tp 2")),
             says("tiny-sparse prefill, bf16, reference") && says("tiny-sparse decode") &&
                 says("\ncombine m=3 n=32 topk=3 3 reference") && says("\nlm_head m=3 n=25 k=32 1 reference") &&
                 says("Communication between them is left out") && !says("incomplete"));
}

TEST_CASE("a breakdown takes each kernel's fastest engine, and ranks the kernels by the time that they lose",
          "[program]") {
  const auto kernel = [](const std::string& name, int count, const char* engine, double time_s, double flops,
                         double bytes) {
    bench::result r;
    r.params = {{"layer", "some decode: " + name},
                {"dtype", "bf16"},
                {"m", 3},
                {"count", count},
                {"tokens", 3},
                {"engine", engine}};
    r.samples_s = {time_s};
    r.work = {.flops = flops, .bytes = bytes, .type = bench::dtype::bf16};
    r.roofs = {1e12, 100e12, "given"};
    return r;
  };
  std::vector<bench::result> results{kernel("norm", 4, "builtin", 10e-6, 1e6, 8e6),
                                     kernel("fc1", 2, "builtin", 45e-6, 1.5e9, 3e6),
                                     kernel("fc1", 2, "blaslt", 30e-6, 1.5e9, 3e6)};
  CHECK_THAT(squeezed(layers_suite::breakdown(results)),
             says("fc1 m=3 2 blaslt 30.0 60.0% compute 50.0% 30.0 builtin 45.0\n"
                  "norm m=3 4 builtin 10.0 40.0% memory 80.0% 8.0\n"
                  "A step takes 0.1 ms: 30000 tokens/s. The roofline's bound is 0.062 ms: 48387 tokens/s."));
  results[0].status = bench::status::oom;
  results[0].reason = "no room";
  CHECK_THAT(layers_suite::breakdown(results),
             says("oom: no room") && says("only 1 of its 2 kernels") && !says("tokens/s"));
}
