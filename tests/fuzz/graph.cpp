// Any text is a graph with work to do, or has a status and a reason.
#include "graph/graph.hpp"

#include "target.hpp"

void try_input(const std::string& input) {
  const graph_suite::graph g = graph_suite::load("input.json", input);
  require((g.status == bench::status::ok) == g.reason.empty(), "exactly the graphs that cannot run have a reason");
  if (g.status != bench::status::ok) return;
  for (const double amount : {g.problem.work.flops.value_or(0), g.problem.work.bytes.value_or(0)})
    require(bench::is_finite(amount) && amount >= 0, "a graph's work is a count");
}
