// bench-gemm and bench-attention, run as a user runs them.
#include <algorithm>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/dnn/suite/versus.hpp"
#include "support/files.hpp"

using test::says;

namespace {

constexpr const char* every_variant =
    "--variant a16w16,a8w8,a8w8_blockscale,a8wfp4,afp4wfp4,afp4wfp4_pre_quant,batched_bf16,batched_a8w8,"
    "batched_afp4wfp4,batched_afp4wfp4_pre_quant,fp32,fp64,a8w8_per_token_scale,a16w8_blockscale,batched_a16wfp4";

test::finished on_cpu(const std::string& command, const std::string& folder = ".") {
  return test::shell("cd '" + folder + "'; " BENCH_BIN "/bench-" + command + " --device cpu --repeat 1 --cache warm");
}

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string shapes_in(const std::string& csv) {
  const test::temporary_folder folder;
  test::write_file(folder / "s.csv", csv);
  const test::finished run = on_cpu("gemm --shapes s.csv --list", folder.path());
  return run.out + run.err;
}

}  // namespace

TEST_CASE("every variant and layout runs on the CPU, and is checked") {
  const test::finished run = on_cpu(std::string{"gemm --shape 5 9 160 --layout TN,TT,NN,NT "} + every_variant);
  CHECK(run.code == 0);
  CHECK_THAT(run.out, says("check: 60 passed"));
}

TEST_CASE("sizes from a pipe are refused for that reason") {
  const std::string flags = GENERATE("--shapes /dev/stdin", "--model all --model-configs /dev/stdin");
  const test::finished run = test::shell("echo 1,2,3 | " BENCH_BIN "/bench-gemm --device cpu --list " + flags);
  CHECK(run.code == 2);
  CHECK_THAT(run.err, says("/dev/stdin is a pipe"));
}

TEST_CASE("every variant, layout and mask passes on a GPU", "[.device]") {
  const std::string device = " --repeat 1 --engine builtin --device " + test::device_name();
  if (const test::finished listed = test::shell(BENCH_BIN "/bench-gemm --list" + device); listed.code == 2)
    test::skip(listed.err);
  for (const std::string& command : std::vector<std::string>{
           std::string{"gemm --quick "} + every_variant, "gemm --layout TT,NN,NT --shape 264 328 544 --shape 7 201 289",
           "gemm --quick --atomic --dtype fp16 --portable false,true",
           "gemm --shape 5 200 1500 --shape 300 200 1536 --splits 1,3,8,12 --variant a16w16,a8w8",
           "gemm --shape 264 328 544 --layout TN,TT,NN,NT --portable --tile 128x256",
           "attention --quick -mode fwd,bwd --dtype bf16,fp32 --portable false,true", "attention --quick -fp8",
           "attention -b 9 -hq 16 -hk 8 -sq 600 -sk 700 -d 72,128 -mode fwd,bwd",
           "attention -b 2 -hq 4 -hk 2 -sq 300 -sk 200 -causal -mode fwd,bwd --varlen --bias false,true",
           "attention -b 2 -hq 4 -hk 2 -sq 300 -sk 200 -d 192 -dv 128 -causal -mode fwd,bwd --varlen",
           "attention -b 3 -hq 8 -hk 2 -sq 1 -sk 3000 --page 5,8,16,96,128 --varlen --sink",
           "attention -b 2 -hq 4 -hk 2 -sq 150 -sk 333 -d 192 -dv 128 -causal --window-size-left 99 --page 16"}) {
    const test::finished run = test::shell((BENCH_BIN "/bench-" + command).append(device));
    CAPTURE(command, run.out, run.err);
    CHECK(run.code == 0);
    CHECK_THAT(run.out, says("passed") && !says("skipped"));
  }
}

TEST_CASE("Hopper's tiles need not be a power of two wide", "[.device]") {
  if (test::device().info().arch != "sm_90") {
    WARN("skipped in part: this GPU is not a Hopper");
    return;
  }
  const test::finished run =
      test::shell(BENCH_BIN
                  "/bench-gemm --shape 5 200 1488 --shape 300 200 1536 --tile 64x24,128x80 --splits 1,3,8,12 "
                  "--variant a16w16,a8w8 --repeat 1 --engine builtin --device " +
                  test::device_name());
  CHECK_THAT(run.out, says("check: 32 passed"));
}

TEST_CASE("blaslt:tuned says which of the library's candidates it kept", "[.device]") {
  const test::finished run = test::shell(
      BENCH_BIN "/bench-gemm --shape 20 4000 1024 --engine blaslt:tuned --json - --device " + test::device_name());
  if (run.code == 2) test::skip(run.err);
  CHECK_THAT(run.out, (says("passed") && says("the fastest of")) || says("built without"));
}

TEST_CASE("aiter's flags give aiter's shapes") {
  const auto [flags, wanted, rows] = GENERATE(table<const char*, const char*, std::size_t>({
      {"gemm", "m=16384 n=1280 k=8192 ", 15},
      {"gemm -M 7", "m=7 n=1280 k=8192 ", 1},
      {"gemm -m 3 -n 5 -k 9 --dtype fp16 --atomic", "dtype=fp16 atomic=true layout=TN m=3 n=5 k=9 ", 1},
      {"gemm --model llama3_70B -tp 8 -fc1", "m=16384 n=7168 k=8192 ", 15},
      {"gemm --model llama3-70b -tp 8 -fc1 -no_glu -M 2", "m=2 n=3584 k=8192 ", 1},
      {"gemm --model llama3-70B -tp 8 -fc2 -no-glu -M 2", "m=2 n=8192 k=3584 ", 1},
      {"gemm --model mixtral,llama3-8B -M 1", "mixtral-22B fc2 m=1 n=6144 k=16384 ", 6},
      {"gemm --model all", "glm47fp8-tp4 fc1 m=4096 n=768 k=5120 ", 20},
      {"gemm --variant batched_bf16 --shape 1 2 3", "b=16 m=1 n=2 k=3 ", 1},
      {"gemm --variant batched_bf16 --shape 4 1 2 3 --shape 1 2 3 -B 4", "b=4 m=1 n=2 k=3 ", 1},
      {"attention -b 2 -hq 16 -sq 64 -d 96 -causal True", "b=2 hq=16 hk=16 sq=64 sk=64 d=96 dv=96 causal=true ", 1},
      {"attention --model llama3-8B -sq 1024", "sq=1024 sk=1024 d=128 dv=128 causal=true ", 1},
      {"attention --model llama3-8B -causal false", "b=8 hq=32 hk=8 sq=1024 sk=4096 d=128 dv=128 causal=false ", 1},
      {"attention -hq 2 -sq 64 -fp8", "dtype=fp8 b=1 hq=2 hk=2 sq=64 sk=64 d=128 dv=128 causal=true ", 2},
      {"attention -fn fwd_varlen -equal_seqlens -sq 8 -impl default -test_mode", "causal=true engine=", 1},
      {"gemm -m 3 -n 5 -k 9 --dtype fp32 --pipeline v3 --arch gfx942", "variant=fp32 layout=TN m=3 n=5 k=9 ", 1},
      {"gemm --model llama3-70B -tp 8 --layer qkv -M 2 --no-bias",
       "no_bias=true layout=TN layer=llama3-70B qkv m=2 n=1280 k=8192 ", 1},
      {"gemm --model llama3-8B --layer all -M 2", "lm_head m=2 n=128256 k=4096 ", 5},
      {"gemm --model deepseek-V3 -tp 8 --layer qkv -M 2", "kv_b m=2 n=4096 k=512 ", 4},
      {"attention --model deepseek-V3 -tp 8", "b=64 hq=16 hk=16 sq=1 sk=8192 d=192 dv=128 ", 7},
      {"attention -fn bwd_varlen -sq 40", "mode=bwd dtype=bf16 label=llama3-8B b=1 hq=32 hk=8 sq=40 ", 1},
  }));
  const test::finished run = on_cpu(std::string{flags} + " --list");
  CAPTURE(flags, run.err);
  CHECK_THAT(run.out, says(wanted));
  CHECK(count_of(run.out, "\n") == rows);
}

TEST_CASE("bad input to bench-gemm or bench-attention exits with 2 and the cause") {
  const auto [flags, message] = GENERATE(table<const char*, const char*>({
      {"gemm --model llama3-8B,lama", "no model 'lama': the known ones are llama3-8B, llama3-70B"},
      {"gemm --model llama3 --shape 1 2 3", "--shape and --model"},
      {"gemm --variant afp4wfp4 --shape 1 2 48", "multiple of 32"},
      {"gemm --shape 1 0 3", "N must be at least 1"},
      {"gemm --shape 1 -2 3", "N must be at least 1"},
      {"gemm --shape 4Gi 4Gi 1", "size overflow"},
      {"gemm --shape 1 2", "not 2 numbers"},
      {"gemm --shape 2 1 2 3", "has no batch"},
      {"gemm -tp 2", "needs --model"},
      {"gemm -fc1", "needs --model"},
      {"gemm --variant a8w8 --atomic", "only to a16w16"},
      {"gemm --layout TX", "TN, TT, NN, NT"},
      {"gemm --engine bultin", "builtin"},
      {"gemm --tile 64", "MxN"},
      {"gemm --metric speed", "time, throughput, bandwidth"},
      {"gemm --print_vgpr --arch gfx9", "gfx90a, gfx942"},
      {"gemm --model-configs absent.json", "absent.json"},
      {"gemm --model llama3-8B --layer qkv,otu", "'otu' is not one of"},
      {"gemm --model llama3-8B --model-key head_dim=64", "needs --model-configs"},
      {"gemm --shuffle", "python -m bench_gpu"},
      {"attention -impl fav3_fp8", "-impl selects one of aiter's own implementations"},
      {"attention -fp8 -mode bwd", "no backward pass"},
      {"attention -hq 6 -hk 4", "4 does not divide 6"},
      {"attention -sq 8 -hk 0", "hk must be at least 1"},
      {"attention --model llama3-8B -tp 3", "does not divide"},
      {"attention -mode bwd --page 16", "no backward pass"},
      {"attention -sq 8 --layout bsdd", "order of the letters"},
  }));
  const test::finished run = on_cpu(flags);
  CAPTURE(flags);
  CHECK(run.code == 2);
  CHECK_THAT(run.err, says(message));
}

TEST_CASE("what does not fit is oom, and what an engine cannot do is skipped with its reason") {
  CHECK_THAT(on_cpu("gemm --engine builtin,blaslt --shape 1 2 3 --metric time").out,
             says("needs a GPU") && says("builtin, ms") && !says("passed"));
  const test::finished run = on_cpu("attention -hq 1 -sq 1 -d 1 --padding 1Ti");
  CHECK(run.code == 1);
  CHECK_THAT(run.out, says("oom["));
}

TEST_CASE("a bare -o saves a CSV file in the working folder") {
  const test::temporary_folder folder;
  CHECK(on_cpu("gemm -o --shape 2 3 4", folder.path()).code == 0);
  CHECK_THAT(test::contents_of(folder / "bench-gemm.csv"), says("a16w16"));
  CHECK(on_cpu("gemm -o=named.csv --shape 2 3 4", folder.path()).code == 0);
  CHECK_THAT(test::contents_of(folder / "named.csv"), says("a16w16"));
}

TEST_CASE("attention's -o names a folder, unless it ends in .csv") {
  const test::temporary_folder folder;
  for (const std::string name : {"runs/first", "named.csv"})
    CHECK(on_cpu("attention -hq 1 -sq 2 -d 4 -metric -o " + name, folder.path()).code == 0);
  CHECK_THAT(test::contents_of(folder / "runs/first/bench-attention.csv"), says("bf16"));
  CHECK_THAT(test::contents_of(folder / "named.csv"), says("bf16"));
}

TEST_CASE("an activation and attention in FP8 are checked") {
  CHECK_THAT(on_cpu("gemm --shape 3 5 8 --activation gelu,silu,relu --no-bias").out, says("check: 3 passed"));
  CHECK_THAT(on_cpu("attention -hq 2 -sq 9 -d 16 --dtype fp8").out, says("check: 2 passed"));
}

TEST_CASE("several engines end with their wins, ties, losses, geometric mean and worst shape") {
  std::vector<bench::result> results;
  const auto add = [&results](int m, double speed, const char* verdict) {
    results.emplace_back().params = {{"m", m}, {"engine", "blaslt"}};
    bench::result& own = results.emplace_back();
    own.params = {{"m", m}, {"engine", "mine"}};
    own.figures = {{"relative_speed", speed}};
    if (verdict != nullptr) bench::set(own.figures, "verdict", verdict);
  };
  add(1, 4, "faster");
  add(2, 0.5, "slower");
  add(3, 1, "tied");
  add(4, 8, nullptr);
  add(5, 100, "faster");
  results.back().status = bench::status::skipped;
  CHECK_THAT(dnn::versus_summary(results),
             says("mine over blaslt: wins 1, ties 1, losses 1, too few samples to tell 1, not compared 1; geometric "
                  "mean 2.000; worst 0.500, at m=2\n") &&
                 says("blaslt is the library's first choice"));
}

TEST_CASE("shapes come from a CSV file as a spreadsheet saves it") {
  const std::string clean = shapes_in("M,N,K\n16,4096,32\n1,2,3\n");
  REQUIRE(count_of(clean, "gemm ") == 2);
  CHECK(shapes_in("\xef\xbb\xbfMy shapes;;;\r\n;;;\r\nnote; k ;n;m\r\n\"a;b\";32,00;4 096;16\r\n;;;\r\n;3;2;1") ==
        clean);
  CHECK(shapes_in("M,N,K\n16,\"4,096\",32.0\n1,2,3\n") == clean);
  CHECK(shapes_in("name,M,N,K\nup,16,4096,32\ndown,1,2,3\nTotal,17,4098,35\n") == clean);
  CHECK(shapes_in("16\t4096\t32\r1\t2\t3\r") == clean);
  CHECK_THAT(shapes_in("M;N;K\n16;4.096;32\n"), says("s.csv: row 2") && says("thousands"));
  CHECK_THAT(shapes_in("M,N,K\r\n1,2,3\r\n1,,3\r\n"), says("row 3: it has no N"));
  CHECK_THAT(shapes_in("M,N,K\n# a comment\n#N/A,2,3\n"), says("row 3: '#N/A'"));
  CHECK_THAT(shapes_in("rows,columns\n1,2\n"), says("has no shapes"));
}

TEST_CASE("a shapes file whose cells may have slipped is refused, with the line") {
  const auto [csv, message] = GENERATE(table<const char*, const char*>({
      {"M,N,K,note\n7,8,9,x\n1,2,3,\"open\n4,5,6,y\n", "line 3: a quote is never closed"},
      {"M;N;K;note\r1;2;3;\"two\rlines\"\r\"4;5;6\r", "line 4: a quote is never closed"},
      {"M,N,K,\"note\n1,2,3,x\n", "line 1: a quote is never closed"},
      {"\"M,N,K\n1,2,3\n", "line 1: a quote is never closed"},
      {"1,2,3\n\"4,5,6\n", "line 2: a quote is never closed"},
      {"M,N,K,note\n1,2,3,\"open\n4,5,6,\"y\"\n7,8,9,z\n", "line 2: a quote is not closed on its line"},
      {"M,N,K\n1,2,3\n1,280,64,32\n", "line 3 has 4 cells, and the first row has 3"},
      {"M,N,K,note\n8,064,16,32\n", "line 2: the cells 8 and 064 look like one number"},
      {"M,N,K,micro_batch\n1,2,3,4\n", "the column micro_batch may be the batch"},
      {"B,M,N,K,batch_size\n1,2,3,4,5\n", "the columns B and batch_size both give B"},
  }));
  CHECK_THAT(shapes_in(csv), says(message) && !says("gemm m="));
}

TEST_CASE("notes and empty cells do not disturb the shapes") {
  CHECK(shapes_in("M,N,K,note\n16,4096,32,\"a,\nb\",\n1,2,3,5\" disk,,\n") == shapes_in("16,4096,32\n1,2,3\n"));
}

TEST_CASE("the batch comes from a column of any usual name") {
  const test::temporary_folder folder;
  for (const char* csv : {"M,N,K,batch_size\n2,3,5,7\n", "Batch Size;M;N;K\n7;2;3;5\n",
                          "version: 1\n[0]:transA,batch_count,m,n,k,batch_stride,us\n    T,7,2,3,5,64,1.5\n"}) {
    test::write_file(folder / "s.csv", csv);
    CHECK_THAT(on_cpu("gemm --shapes s.csv --variant batched_bf16 --list", folder.path()).out,
               says("b=7 m=2 n=3 k=5 "));
    CHECK_THAT(shapes_in(csv), says("has no batch"));
  }
}

TEST_CASE("shapes and models are not written over") {
  const test::temporary_folder folder;
  for (const auto& [flag, text] : {std::pair{"--shapes", "M,N,K\n1,2,3\n"},
                                   {"-M 1 --model_configs", R"({"hidden_size": 8, "intermediate_size": 8})"}}) {
    test::write_file(folder / "in", text);
    CHECK(on_cpu(std::string{"gemm "} + flag + " in -o ./in", folder.path()).code == 2);
    CHECK(test::contents_of(folder / "in") == text);
  }
}

TEST_CASE("models come from aiter's file or from a config.json") {
  const test::temporary_folder folder;
  test::write_file(folder / "a.json",
                   R"({"mine": {"1B": {"hidden_size": 96, "intermediate_size": 200}, "2B": {"hidden_size": 8}}})");
  CHECK_THAT(on_cpu("gemm --model-configs a.json --model mine-1B -M 1 -tp 3 --list", folder.path()).out,
             says("fc1 m=1 n=134 k=96 ") && says("fc2 m=1 n=96 k=67 "));
  CHECK_THAT(on_cpu("gemm --model-configs a.json --model mine", folder.path()).err,
             says("mine-2B has no intermediate_size: give it with --model-key intermediate_size=N"));
  CHECK_THAT(
      on_cpu("gemm --model-configs a.json --model mine-2B --model-key intermediate_size=6 -M 1 --list", folder.path())
          .out,
      says("fc1 m=1 n=12 k=8 "));
  std::filesystem::create_directory(folder / "Tiny");
  test::write_file(folder / "Tiny/config.json",
                   "\xef\xbb\xbf"
                   R"({"text_config": {"hidden_size": 64, "num_attention_heads": 4,
      "num_key_value_heads": null, "head_dim": 32}})");
  CHECK_THAT(on_cpu("attention --model-configs Tiny/config.json -sq 5 --list", folder.path()).out,
             says("label=Tiny b=1 hq=4 hk=4 sq=5 sk=5 d=32 "));
  test::write_file(folder / "a.json", R"({"hidden_size": "large"})");
  CHECK_THAT(on_cpu("gemm --model-configs a.json", folder.path()).err,
             says("a.json: a: hidden_size must be a whole number"));
}
