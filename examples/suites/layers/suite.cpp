#include "breakdown.hpp"
#include "points.hpp"

namespace layers_suite {
namespace {

struct layer : dnn::execution {
  static constexpr auto name = "layer";
  layer(bench::context& ctx, const params& p) : execution{ctx, problem_of(p, ctx.device().info()), {p.engine}} {}

  /// A step of many tokens keeps the GPU at its power limit, where its products take longer than in a burst.
  static void adjust(bench::options& o, const params& p) {
    const bool is_heavy = p.op == op::linear || p.op == op::experts || (p.op == op::attention && p.s > 1);
    if (is_heavy && p.tokens >= 256 && !o.repeat && !o.sustain) o.sustain = bench::seconds{0.5};
  }
};

/// What the tables of a breakdown leave out.
std::string step_notes(const plan& p) {
  std::string out;
  for (const dnn::model& m : dnn::models_asked_for(p))
    for (const std::string& note : omissions_of(m)) out += fmt::format("{}: {}.\n", m.name, note);
  if (const index degree = dnn::parallel_degree(p); degree > 1)
    out += fmt::format("This is one GPU of {}. Communication between them is left out.\n", degree);
  if (p.values<weight_format>("weights") == std::vector{weight_format::fp8})
    out += "The products take FP8 activations too. Quantising them is left out.\n";
  return out.empty() ? out : "\n" + out;
}

}  // namespace
}  // namespace layers_suite

void bench_suite(bench::app::suite& suite) {
  using namespace layers_suite;
  suite.summary = "A transformer's smaller kernels, and where the time of a whole step goes.";
  suite.add<layer, params>(points);
  suite.add_own_flag({"breakdown", "Time every kernel of a step of --model, for prefill and for decode"});
  suite.add_own_flag({"benchmark_prefill", "aiter's shapes for routing in prefill"});
  suite.add_own_flag({"benchmark_decode", "Its shapes for routing in decoding"});
  dnn::behave_like_aiter(
      suite,
      {"bench-layers.csv",
       {{"-M", "--m"},
        {"-N", "--n"},
        {"-K", "--k"},
        {"-B", "--b"},
        {"-S", "--s"},
        {"-T", "--s"},
        {"-H", "--kv_heads"},
        {"-Q", "--group"},
        {"-D", "--d"},
        {"-l", "--layout"}},
       [](const bench::record& r, const bench::device_info& d) { return problem_of(dnn::params_from<params>(r), d); }},
      "M N [K] | B S H D");
  suite.prepare = [common = suite.prepare](bench::app::suite& s, const auto& given, const std::string& device) {
    if (given.contains("breakdown")) {
      s.conclude = [notes = step_notes({{}, false, false, given})](const auto& results) {
        return breakdown(results) + notes;
      };
      s.conclusion_only = true;
      s.rivals.clear();  // engines cannot be measured in pairs under a sustained load
    }
    return common(s, given, device);
  };
}
