// The targets of bench-gemm and bench-attention on a GPU. Each is a ratio to a peer, measured in pairs.
#include <fmt/core.h>

#include <algorithm>
#include <bench/app/devices.hpp>
#include <map>
#include <set>

#include "figure.hpp"
#include "suites/attention/kernel.hpp"
#include "suites/gemm/kernel.hpp"
#include "suites/stream/kernel.hpp"
#include "support/dnn/suite/models.hpp"

namespace {

/// The speed of `own` / that of `peer`; with `by_bytes`, the ratio of their bandwidths. NaN if either fails.
double speed_of(bench::device& d, const std::string& what, const bench::candidate& own, const bench::candidate& peer,
                double budget_s = 0.2, bool by_bytes = false) {
  const bench::comparison c = bench::compare(
      d, {own, peer},
      {.cache = bench::cache::rotate, .init = bench::init::normal(), .budget = bench::seconds{budget_s}});
  const std::optional<bench::ratio> times = c.ratio_of(1);
  const bench::result& r = c.results[0];
  if (!times) {
    fmt::print("{}: {}\n", what, c.results[r.ok() ? 1 : 0].reason);
    return NAN;
  }
  const double ratio = times->value * (by_bytes ? r.work.bytes.value_or(0) / c.results[1].work.bytes.value_or(0) : 1);
  const bench::roofline rates = bench::roofline_of(r);
  fmt::print("{}: {:.3f}; {:.1f} us, {:.0f} TFLOP/s, {:.0f} GB/s; {}\n", what, ratio, r.median_s() * 1e6,
             rates.flops_per_s.value_or(0) / 1e12, rates.bytes_per_s.value_or(0) / 1e9,
             bench::find(r.metrics, "method")->text());
  return ratio;
}

void report(bench::device& d, const std::string& what, const bench::candidate& own, const bench::candidate& peer,
            const char* target, bool by_bytes = false) {
  figure(what, speed_of(d, what, own, peer, 0.2, by_bytes), target);
}

void report_set(const std::string& what, const std::vector<double>& speeds, const char* of_mean, const char* of_worst) {
  double sum = 0;
  for (const double speed : speeds) sum += std::log(speed);
  figure(fmt::format("{} {}, geometric mean", speeds.size(), what), std::exp(sum / static_cast<double>(speeds.size())),
         of_mean);
  figure("the worst of them", std::isnan(sum) ? NAN : std::ranges::min(speeds), of_worst);
}

template <class Kernel, class Params>
bench::candidate on(const std::string& engine, Params p) {
  p.engine = dnn::require_engine(engine);
  return bench::make_candidate<Kernel>(p);
}

void gemm_targets(bench::device& d) {
  using namespace gemm_suite;
  const auto versus = [&d](const char* what, const params& own, const params& peer, const char* target) {
    report(d, what, on<gemm>("builtin", own), on<gemm>("blaslt", peer), target);
  };
  const params cube{.m = 4096, .n = 4096, .k = 4096};
  const params large{.m = 8192, .n = 8192, .k = 8192};
  const params fp8{.variant = variant::a8w8, .m = 4096, .n = 4096, .k = 4096};
  const params decode{.m = 16, .n = 28672, .k = 4096};
  versus("bf16 4096^3 over blaslt", cube, cube, ">= 0.85");
  versus("bf16 8192^3 over blaslt", large, large, ">= 0.85");
  versus("FP8 4096^3 over blaslt", fp8, fp8, ">= 0.75");
  const params blocks{.variant = variant::a8w8_blockscale, .m = 4096, .n = 4096, .k = 4096};
  versus("a8w8_blockscale 4096^3 over blaslt", blocks, blocks, ">= 0.85");
  versus("bf16 16 x 28672 x 4096 over blaslt", decode, decode, ">= 0.9");
  versus("afp4wfp4 16 x 28672 x 4096 over blaslt's bf16",
         {.variant = variant::afp4wfp4, .m = 16, .n = 28672, .k = 4096}, decode, "> 1");
  for (params p : {cube, params{.m = 256, .n = 8192, .k = 8192}}) {
    for (const char* layout : {"TN", "TT", "NN", "NT"}) {
      p.layout = layout;
      params portable = p;
      portable.portable = true;
      versus(fmt::format("portable bf16 {} x {} x {} {} over blaslt", p.m, p.n, p.k, layout).c_str(), portable, p,
             ">= 0.55");
    }
  }
}

void projection_targets(bench::device& d) {
  using namespace gemm_suite;
  std::set<std::pair<dnn::index, dnn::index>> sizes;
  for (const dnn::model& m : dnn::choose_models(dnn::known_models(), "llama3-8B,llama3-70B"))
    for (const dnn::index degree : {1, 8})
      for (const std::vector<dnn::projection>& some : {m.projections_of(m.attention[0], degree),
                                                       m.mlp_of("", m.mlps[0].size, m.hidden, degree),
                                                       {m.lm_head(degree)}})
        for (const dnn::projection& w : some) sizes.emplace(w.n, w.k);
  std::vector<double> speeds;
  for (const auto& [n, k] : sizes) {
    for (const dnn::index m : {1, 16, 128, 512, 4096}) {
      const params p{.no_bias = true, .m = m, .n = n, .k = k};
      speeds.push_back(
          speed_of(d, fmt::format("{} x {} x {}", m, n, k), on<gemm>("builtin", p), on<gemm>("blaslt:tuned", p), 0.03));
    }
  }
  report_set("projections over blaslt:tuned", speeds, ">= 0.95", ">= 0.8");
}

void decode_targets(bench::device& d) {
  using namespace attention_suite;
  const auto read =
      bench::make_candidate<stream::kernel<float, stream::operation::read>>(stream::params{.n = 128 * bench::Mi});
  for (const dnn::index page : {0, 16})
    report(d, page == 0 ? "decode over stream read" : "the same from pages of 16",
           on<attention>("builtin", params{.b = 64, .hk = 8, .sq = 1, .sk = 8192, .page = page}), read, ">= 0.8", true);
  report(d, "the same by the portable kernel",
         on<attention>("builtin", params{.b = 64, .hk = 8, .sq = 1, .sk = 8192, .page = 16, .portable = true}), read,
         ">= 0.75", true);
}

void attention_targets(bench::device& d) {
  using namespace attention_suite;
  for (const pass mode : {pass::fwd, pass::bwd}) {
    for (const bool causal : {false, true}) {
      const params p{.mode = mode, .b = 4, .sq = 4096, .causal = causal};
      for (const std::string peer : {"pytorch:flash", "pytorch:cudnn"}) {
        const std::string what =
            std::string{mode == pass::fwd ? "forward" : "backward"} + (causal ? ", causal," : "") + " over " + peer;
        report(
            d, what, on<attention>("builtin", p), on<attention>(peer, p),
            peer.ends_with("cudnn") ? (mode == pass::fwd ? "" : ">= 0.85") : (mode == pass::fwd ? ">= 1" : ">= 0.6"));
      }
    }
  }
  for (const bool causal : {false, true})
    report(d, causal ? "portable forward, causal, over pytorch:flash" : "portable forward over pytorch:flash",
           on<attention>("builtin", params{.b = 4, .sq = 4096, .causal = causal, .portable = true}),
           on<attention>("pytorch:flash", params{.b = 4, .sq = 4096, .causal = causal}), ">= 0.8");
  std::vector<double> speeds;
  for (params p : default_workloads()) {
    p.hk = 8;
    speeds.push_back(speed_of(d, fmt::format("b{} sq{} sk{}", p.b, p.sq, p.completed().sk), on<attention>("builtin", p),
                              on<attention>("pytorch", p)));
  }
  report_set("default workloads over pytorch", speeds, ">= 0.92", ">= 0.75");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(bench::device&)> all{{"gemm", gemm_targets},
                                                            {"projections", projection_targets},
                                                            {"decode", decode_targets},
                                                            {"attention", attention_targets}};
  const std::string which = argc == 2 ? argv[1] : "";
  if (!all.contains(which)) throw bench::usage_error{"usage: measure-dnn gemm|projections|decode|attention"};
  if (which == "attention") dnn::require_engine("pytorch:flash");  // a plug-in is tried before a device is opened
  const std::unique_ptr<bench::device> d = bench::app::open_device("auto");
  fmt::print("{}\n", d->info().name);
  all.at(which)(*d);
} catch (const std::exception& e) {
  return failure("measure-dnn", e);
}
