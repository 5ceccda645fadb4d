// The normalisations, softmax, RoPE and top-k: each kernel once. BENCH_TEST_KERNELS=layers lists the whole assortment.
#include "../../suites/layers/assortment.hpp"
#include "dnn.hpp"

namespace kernels::of_layers {
namespace {

program listed(const std::string& arch) {
  const std::vector<rule> wide{wide_loads(), wide_stores()};
  rule polls = in_a_loop(system_loads());
  polls.architectures = "gfx|sm_80";  // Hopper has clusters instead
  const std::map<std::string, std::map<std::string, std::vector<rule>>> chosen{
      {"rmsnorm", {{"whole_groups", wide}}},
      {"layernorm backward", {{"differentiate_rows", {in_a_loop(wide_loads()), in_a_loop(wide_stores())}}}},
      {"NHWC inference", {{"map_groups", wide}}},
      {"NHWC training", {{"summarise_parts", {in_a_loop(wide_loads())}}, {"apply_totals", wide}}},
      {"NHWC training of many", {}},
      {"softmax of long rows", {{"shared_groups", {wide_loads(), wide_stores(), polls}}}},
      {"softmax of skewed rows", {{"whole_groups", wide}}},
      {"softmax of long skewed rows", {{"shared_groups", wide}}},
      {"rope", {{"rotate_pairs", wide}}},
      {"top-k", {{"segment_maxima", {wide_loads()}}}},
  };
  const bool wants_all = bench::detail::environment("BENCH_TEST_KERNELS") == "layers";
  std::vector<listed_problem> all;
  for (const auto& [name, problem] : test::assortment()) {
    if (chosen.contains(name))
      all.push_back({problem, chosen.at(name)});
    else if (wants_all)
      all.push_back({problem});
  }
  return program_of("layers", arch, all);
}

const enlisted entry{listed};

}  // namespace
}  // namespace kernels::of_layers
