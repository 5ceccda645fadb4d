// The engines by name.
#pragma once

#include "dnn/builtin/tiling.hpp"
#include "dnn/interface/engine.hpp"

namespace dnn {

struct engine_choice {
  std::string name;
  /// For `builtin`.
  builtin::tiling tiling = {};
};

/// All that this program knows, whether or not they can run here.
std::vector<std::string> engine_names();

/// Those that run when none is asked for. The vendor's is first, so that the others are compared with it.
std::vector<std::string> default_engines(const bench::device_info& device, const operation& op);

/// Skips the case if the engine cannot run on the device. With `report`, it adds its kernels' resources to the result.
std::unique_ptr<engine> open_engine(bench::context& ctx, const engine_choice& choice, bool report = true);

}  // namespace dnn
