#include "kernel.hpp"
#include "shapes.hpp"
#include "support/dnn/suite/flags.hpp"
#include "support/dnn/suite/spellings.hpp"

namespace gemm_suite {
namespace {

bench::sweep<params> points(const bench::app::plan& p) {
  const std::vector<variant> variants = p.has("variant") ? p.values<variant>("variant") : std::vector{variant::a16w16};
  const std::vector<params> shapes = shapes_of(p);
  if (p.has("winners") && !p.has("tune")) throw bench::usage_error{"--winners needs --tune"};
  if (p.has("winners")) gemm::winners_file = p.given.at("winners");
  std::vector<params> out;
  for (const variant v : variants) {
    for (params point : shapes) {
      if (point.b == 0) point.b = !is_batched(v) ? 1 : p.quick ? 3 : 16;
      const params example{.variant = v};
      const std::vector<std::string> engines = dnn::engines_asked_for(p, [&] { return problem_of(example, p.device); });
      for (const half type : p.has("dtype") ? p.values<half>("dtype") : std::vector{half::bf16}) {
        const bool is_fp32 = type == half::fp32 && (v == variant::a16w16 || v == variant::fp32);
        point.variant = is_fp32 ? variant::fp32 : v;
        point.dtype = is_fp32 ? half::bf16 : type;
        for (const std::string& engine : engines) out.emplace_back(point).engine = engine;
      }
    }
  }
  bench::sweep<params> all(std::move(out));
  return p.has("layer") && !chooses_projections(p) ? all.over(&params::layer, p.values<std::string>("layer")) : all;
}

}  // namespace
}  // namespace gemm_suite

void bench_suite(bench::app::suite& suite) {
  using namespace gemm_suite;
  suite.summary = "Matrix products in every format of aiter's benchmarks, beside the vendor's library.";
  suite.add<gemm, params>(points);
  suite.add_own_flag({"shapes", "A CSV file with the columns M, N, K and perhaps B", "FILE"});
  suite.add_own_flag({"fc1", "Only a model's up-projection"});
  suite.add_own_flag({"fc2", "Only its down-projection"});
  suite.add_own_flag({"no-glu", "The up-projection has no gate, and so half the N"});
  suite.add_own_flag({"winners", "With --tune: save the best tilings here, and reuse those that are here", "FILE"});
  dnn::behave_like_aiter(
      suite,
      {"bench-gemm.csv",
       {{"-M", "--m"}, {"-N", "--n"}, {"-K", "--k"}, {"-B", "--b"}, {"-no_glu", "--no-glu"}, {"--no_glu", "--no-glu"}},
       [](const bench::record& r, const bench::device_info& d) { return problem_of(dnn::params_from<params>(r), d); },
       [](const bench::record& r) { return tiling_of(dnn::params_from<params>(r)); }},
      "[B] M N K");
  suite.prepare = [common = suite.prepare](bench::app::suite& s, const auto& given, const std::string& device) {
    const bench::app::plan p{{}, false, false, given};
    if (p.has("layer") && !chooses_projections(p) && !p.has("shape") && !p.has("shapes"))
      dnn::tell("--layer is only a label here. With --model, it chooses among qkv, out, fc1, fc2, lm_head and all");
    return common(s, given, device);
  };
}
