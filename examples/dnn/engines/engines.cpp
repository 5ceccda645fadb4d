#include "engines.hpp"

#include "dnn/builtin/engine.hpp"
#include "dnn/reference/reference.hpp"
#include "libraries.hpp"

namespace dnn {
namespace {

opener find_blaslt(const bench::device_info& device) {
  return device.backend == "hip" ? find_hipblaslt() : device.backend == "cuda" ? find_cublaslt() : nullptr;
}

}  // namespace

std::vector<std::string> engine_names() { return {"builtin", "blaslt", "blas", "reference"}; }

std::vector<std::string> default_engines(const bench::device_info& device, const operation& op) {
  const auto* product = std::get_if<matmul>(&op);
  if (device.backend == "cpu") {
    const bool is_plain = product != nullptr && product->a.type <= dtype::fp32;
    return {is_plain && find_blas() != nullptr ? "blas" : "reference"};
  }
  if (product != nullptr && find_blaslt(device) != nullptr) return {"blaslt", "builtin"};
  return {"builtin"};
}

std::unique_ptr<engine> open_engine(bench::context& ctx, const engine_choice& choice, bool report) {
  const bench::device_info& device = ctx.device().info();
  const bool on_cpu = device.backend == "cpu";
  if (choice.name == "reference") return open_reference(ctx.device());
  if (choice.name == "blas") {
    if (!on_cpu) throw bench::skip{"the blas engine runs on the CPU: a GPU has blaslt"};
    if (const opener open = find_blas()) return open();
    throw bench::skip{"no BLAS was found: install one, such as libopenblas-dev, and build again"};
  }
  if (on_cpu) throw bench::skip{"the " + choice.name + " engine needs a GPU: the CPU has blas and reference"};
  if (choice.name == "builtin") return builtin::open(ctx, choice.tiling, report);
  if (choice.name != "blaslt") bench::detail::reject("there is no engine '%s'", choice.name.c_str());
  if (const opener open = find_blaslt(device)) return open();
  throw bench::skip{std::string{"this program was built without "} + (device.backend == "hip" ? "hipBLASLt" : "cuBLASLt")};
}

}  // namespace dnn
