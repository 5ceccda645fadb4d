// An engine in a shared library of its own.
#pragma once

#include <bench/dnn/engine.hpp>

namespace dnn {

/// Rises whenever a plug-in that was built before would misread what it is given.
inline constexpr std::uint32_t plugin_version = 1;

#if defined(_LIBCPP_VERSION)
inline constexpr const char* plugin_abi = "libc++";
#elif defined(_GLIBCXX_DEBUG)
inline constexpr const char* plugin_abi = "libstdc++ in debug mode";
#elif _GLIBCXX_USE_CXX11_ABI
inline constexpr const char* plugin_abi = "libstdc++";
#else
inline constexpr const char* plugin_abi = "libstdc++ with _GLIBCXX_USE_CXX11_ABI=0";
#endif

/// Of bench's version, the operations' names, and the sizes of what a program and its plug-ins share.
template <class... Operation>
constexpr std::uint64_t layout_digest(const std::variant<Operation...>* /*all*/) {
  std::uint64_t digest = 0;
  const auto add = [&digest](std::uint64_t x) { digest = (digest ^ x) * 0x100000001b3 + 1; };
  for (const std::string_view name : {bench::version, Operation::name...})
    for (const char letter : name) add(static_cast<unsigned char>(letter));
  for (const std::size_t size :
       {sizeof(bench::context), sizeof(bench::device), sizeof(prepared), sizeof(whole_graph), sizeof(Operation)...})
    add(size);
  return digest;
}

/// One of the engines that a plug-in's library loads for itself, as hipDNN does.
struct hosted_engine {
  std::string name;
  std::int64_t id;
  std::string version;
  /// What `plugin::open` is given to run it.
  std::string variant;
};

struct plugin {
  /// Makes the engine of one case. `variant` is what follows the colon in the engine's name, or "".
  std::unique_ptr<engine> (*open)(bench::context& ctx, const std::string& variant);
  /// Those that it has, with commas between.
  const char* variants = "";
  /// The library's engines in a folder, or for "" its default ones. It is called in a process of its own.
  std::vector<hosted_engine> (*hosted_engines)(const std::string& folder) = nullptr;
};

/// `version` stays first in every version.
struct plugin_entry {
  std::uint32_t version = plugin_version;
  const char* abi = plugin_abi;
  std::uint64_t layout = layout_digest(static_cast<const operation*>(nullptr));
  dnn::plugin plugin;
};

}  // namespace dnn

/// Once in a plug-in, outside any namespace. The arguments are the members of a `dnn::plugin`. The entry is not
/// const, because hipcc would then compile it for the GPU too, with the host functions that it points to.
#define BENCH_ENGINE_PLUGIN(...)                                                   \
  extern "C" [[gnu::visibility("default")]] dnn::plugin_entry bench_engine_plugin; \
  dnn::plugin_entry bench_engine_plugin {                                          \
    .plugin = { __VA_ARGS__ }                                                      \
  }
