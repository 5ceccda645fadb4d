// A compiler in a child process, an architecture, and the checks of what they make of a kernel.
#pragma once

#include "../command.hpp"
#include "../rules.hpp"
#include "metadata.hpp"
#include "wire.hpp"

namespace kernels {

/// The child reported a `compile_error` with this message. A child that dies gives another exception.
struct refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct inspected {
  std::string arch;
  /// What bench says of the kernel.
  bench::rtc::compiled_kernel reported;
  metadata independent;
  listing instructions;

  [[nodiscard]] bool is_amd() const { return arch.starts_with("gfx"); }
};

struct target {
  /// A program that calls `serve`.
  std::string compiler;
  std::string arch;

  /// The one that CTest names.
  static target from_environment() {
    const std::optional<std::string> program = bench::detail::environment("BENCH_TEST_COMPILER");
    const std::optional<std::string> name = bench::detail::environment("BENCH_TEST_ARCH");
    if (!program || !name) throw std::runtime_error{"set BENCH_TEST_COMPILER and BENCH_TEST_ARCH, as CTest does"};
    return {*program, *name};
  }

  [[nodiscard]] bool is_amd() const { return arch.starts_with("gfx"); }

  /// As a device names it: sm_90a is code for an sm_90.
  [[nodiscard]] std::string device_arch() const {
    return !is_amd() && arch.ends_with('a') ? arch.substr(0, arch.size() - 1) : arch;
  }

  [[nodiscard]] bench::rtc::binary compile(const bench::rtc::request& r) const {
    const test::temporary_folder folder;
    test::write_file(folder / "request", wire::encode(r));
    const test::finished done = run_command({compiler, arch, folder / "request", folder / "binary"});
    if (done.code == wire::refused) throw refusal{done.out};
    if (done.code != 0)
      throw std::runtime_error{"the compiler died with code " + std::to_string(done.code) + ":\n" + done.err};
    return wire::decode<bench::rtc::binary>(test::contents_of(folder / "binary"));
  }

  /// In the order of the request.
  [[nodiscard]] std::vector<inspected> inspect(const bench::rtc::request& r) const {
    const bench::rtc::binary b = compile(r);
    std::vector<inspected> out;
    if (!is_amd()) {
      const std::string ptx = target{compiler, "compute_" + arch.substr(3)}.compile(r).code;
      for (const bench::rtc::compiled_kernel& k : b.kernels)
        out.push_back({arch, k, cubin_metadata(b.code, k.symbol), listing::of_ptx(ptx, k.symbol)});
      return out;
    }
    const test::temporary_folder folder;
    test::write_file(folder / "code", b.code);
    const std::string notes = output_of({BENCH_LLVM_READELF, "--notes", folder / "code"});
    const std::string disassembly =
        output_of({BENCH_LLVM_OBJDUMP, "--disassemble", "--symbolize-operands", "--no-leading-addr", folder / "code"});
    for (const bench::rtc::compiled_kernel& k : b.kernels)
      out.push_back({arch, k, amd_metadata(notes, k.symbol), listing::of_amd(disassembly, k.symbol)});
    return out;
  }
};

// Each of these gives a line for each thing that is wrong.

inline std::string miscounts(const inspected& k) {
  std::string out;
  const auto compare = [&](const char* what, int bench::rtc::resources::* count) {
    const int said = k.reported.resources.*count;
    const int found = k.independent.resources.*count;
    if (said != found || said < 0) out += bench::detail::text("%s: bench says %d, the binary %d\n", what, said, found);
  };
  compare("registers", &bench::rtc::resources::registers);
  compare("scratch bytes", &bench::rtc::resources::scratch_bytes);
  compare("shared bytes", &bench::rtc::resources::shared_bytes);
  if (k.is_amd()) compare("spills", &bench::rtc::resources::spills);
  return out;
}

inline std::string uses_of_scratch(const inspected& k, int nvidia_bytes = 0) {
  const bench::rtc::resources& r = k.reported.resources;
  std::string out;
  if (r.spills != 0) out += bench::detail::text("%d spills\n", r.spills);
  if (r.scratch_bytes < 0 || r.scratch_bytes > (k.is_amd() ? 0 : nvidia_bytes))
    out += bench::detail::text("%d bytes of scratch\n", r.scratch_bytes);
  return out;
}

inline std::string broken_rules(const inspected& k, const std::vector<rule>& rules) {
  std::string out;
  for (const rule& r : rules) {
    const std::string& expression = k.is_amd() ? r.amd : r.ptx;
    if (expression.empty() || !pattern{r.architectures}(k.arch)) continue;
    int found = k.instructions.count(expression, r.looped);
    if (k.is_amd() && !r.amd_pairs.empty()) found += k.instructions.count(r.amd_pairs, r.looped);
    if (found < r.at_least) out += bench::detail::text("too few %s: %d of %d\n", r.what.c_str(), found, r.at_least);
    if (found > r.at_most) out += bench::detail::text("too many %s: %d\n", r.what.c_str(), found);
  }
  return out;
}

}  // namespace kernels
