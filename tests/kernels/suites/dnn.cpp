#include "dnn.hpp"

#include <set>

#include "support/dnn/reference/reference.hpp"
#include "support/dnn/suite/reports.hpp"

namespace kernels {
namespace {

/// A problem's buffers, of exact sizes, with its inputs filled.
struct on_host {
  std::vector<host::buffer<unsigned char>> buffers;
  dnn::addresses at;

  explicit on_host(const dnn::problem& p) {
    for (const dnn::storage& s : p.buffers) {
      const std::size_t each = info_of(s.type).bytes;
      unsigned char* data = buffers.emplace_back(s.count * each).data();
      at.slots.push_back(data);
      if (s.role == bench::role::output) continue;
      const bench::init how =
          s.role == bench::role::scratch ? bench::init::zero() : s.how.value_or(bench::init::normal());
      const bench::dtype type = s.type == bench::dtype::e8m0 ? bench::dtype::uint8 : s.type;
      for (std::size_t i = 0; how.function && i < s.count; ++i) dnn::encode(type, how.function(i), data + i * each);
      if (!how.function)
        bench::detail::fill_on_host(bench::detail::plan_fill(how, type, 1, buffers.size()), data, 0, s.count);
    }
    for (const dnn::operation& op : p.preparations) dnn::compute_reference(op, at);
  }
};

/// The host runs each kernel once in each direction, and each direction has buffers of its own.
struct progress {
  dnn::problem problem;
  std::optional<on_host> data[2] = {};
  std::optional<host::buffer<unsigned char>> workspace[2] = {};
  std::size_t launches = 0;
};

void exercise(host::kernel& k, progress& state, const dnn::operation& op, const dnn::builtin::program& p,
              std::size_t number) {
  const std::size_t direction = state.launches++ % 2;
  if (!state.data[direction]) state.data[direction].emplace(state.problem);
  if (number == 0) state.workspace[direction].emplace(p.workspace_bytes);
  const dnn::addresses& at = state.data[direction]->at;
  const dnn::builtin::step& s = p.steps[number];
  std::string arguments = s.arguments(at, state.workspace[direction]->data());
  void* pointers[] = {arguments.data()};
  k.launch(s.geometry, pointers, s.request.kernels.front().arguments.value_or(""));
  if (number + 1 != p.steps.size()) return;
  dnn::memory data{at};
  const bench::verdict v = dnn::check(op, data);
  host::expect(v.passed && v.doubt.empty(), "%s by %s: %s%s", name_of(op), p.method.c_str(), v.reason.c_str(),
               v.doubt.c_str());
}

}  // namespace

void add_source(std::string& whole, std::set<std::string>& seen, const std::string& text, const std::string& space) {
  const std::size_t entry = text.rfind("#line 1 \"");
  for (std::size_t start = 0; start < entry;) {
    const std::size_t end = text.find("#line 1 \"", start + 1);
    std::string file = text.substr(start, end - start);
    file.erase(file.find_last_not_of('\n') + 1);
    if (seen.insert(file).second) whole += file + "\n";
    start = end;
  }
  whole += "namespace " + space + " {\n" + text.substr(entry) + "}\n";
}

bench::device_info small_device(const std::string& arch) {
  bench::device_info device = dnn::device_like(arch == "sm_89" ? "sm_80" : arch);
  device.arch = arch;
  device.compute_units = 2;
  return device;
}

program program_of(const std::string& name, const std::string& arch, const std::vector<listed_problem>& problems) {
  program out{{name, ""}, {}, {}};
  std::set<std::string> seen;
  for (const listed_problem& listed : problems) {
    const auto state = std::make_shared<progress>(progress{listed.problem});
    std::set<std::string> names;
    for (const dnn::operation& op : listed.problem.operations) {
      const dnn::builtin::program p = dnn::builtin::program_of(op, small_device(arch), listed.tiling);
      for (std::size_t i = 0; i < p.steps.size(); ++i) {
        bench::rtc::entry_point entry = p.steps[i].request.kernels.front();
        const auto rules = listed.rules.find(*names.insert(entry.expression).first);
        const std::string space =
            bench::detail::text("problem_%td_step_%zu", &listed - problems.data(), out.kernels.size());
        add_source(out.source.text, seen, p.steps[i].request.source.text, space);
        entry.expression = space + "::" + entry.expression;
        out.kernels.push_back({entry, rules != listed.rules.end() ? rules->second : std::vector<rule>{},
                               [=](host::kernel& k) { exercise(k, *state, op, p, i); }, listed.nvidia_scratch_bytes});
      }
    }
    for (const auto& [kernel, rules] : listed.rules)
      if (!names.contains(kernel))
        throw std::invalid_argument{"there are rules for " + kernel + ", which does not run"};
  }
  return out;
}

}  // namespace kernels
