// Instructions that a kernel must have, or must not.
#pragma once

#include <climits>
#include <string>

namespace kernels {

/// The patterns are extended regular expressions, matched from the start of an instruction. An empty one exempts
/// that vendor.
struct rule {
  std::string what;
  /// As llvm-objdump prints the instruction.
  std::string amd;
  /// Without its predicate.
  std::string ptx;
  int at_least = 1;
  int at_most = INT_MAX;
  /// Counts only instructions from which control can come back to themselves.
  bool looped = false;
  /// A pattern for the architectures that the rule applies to.
  std::string architectures = ".";
  /// Those of the AMD instructions that do the work of two, and count twice.
  std::string amd_pairs = {};
};

inline rule at_least(int count, rule r) {
  r.at_least = count;
  return r;
}

inline rule exactly(int count, rule r) {
  r.at_least = r.at_most = count;
  return r;
}

inline rule never(rule r) { return exactly(0, std::move(r)); }

inline rule in_a_loop(rule r) {
  r.what += " in a loop";
  r.looped = true;
  return r;
}

inline rule wide_loads() {
  return {"16-byte loads", "global_load_(dwordx4|b128) ", R"(ld\.global(\.nc)?\.(v4\.[bfsu]32|v2\.[bfsu]64) )"};
}

inline rule wide_stores() {
  return {"16-byte stores", "global_store_(dwordx4|b128) ", R"(st\.global\.(v4\.[bfsu]32|v2\.[bfsu]64) )"};
}

inline rule memory_accesses() {
  return {"memory accesses", "(global|flat|buffer|scratch)_(load|store|atomic)|ds_", R"((ld|st|atom|red)\.)"};
}

inline rule barriers() { return {"barriers", "s_barrier(_wait|$)", R"(bar(rier)?\.sync)"}; }

/// Of the constant-rate clock, not the shader's.
inline rule clock_reads() {
  return {"clock reads", "s_memrealtime|s_sendmsg_rtn_b64 .*REALTIME", "mov.u64 .*%globaltimer"};
}

/// Loads that pass the GPU's caches by, and so see what the host writes. Each generation marks them in its own way.
inline rule system_loads() {
  return {"system-scope loads", "(global|flat)_load_(dword|b32) .*(glc|sc0 sc1|scope:SCOPE_SYS)",
          R"(ld\.(volatile|(relaxed|acquire)\.sys))"};
}

/// PTX has no such instruction, but acquiring loads and fences become one.
inline rule cache_invalidations() {
  return {"cache invalidations", "buffer_(inv|wbinv|gl[01]_inv)|global_inv|s_dcache_inv|s_gl1_inv",
          R"(ld\.acquire|fence|membar)"};
}

inline rule instruction_cache_invalidations() { return {"instruction cache invalidations", "s_icache_inv", ""}; }

}  // namespace kernels
