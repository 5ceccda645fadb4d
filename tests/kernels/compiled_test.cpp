// The real compilers, with no GPU. [code] is run for each architecture, and [errors] once for each compiler.
#include "compiled/target.hpp"
#include "list.hpp"
#include "planted.hip.hpp"
#include "support/catch.hpp"

namespace {

using namespace kernels;
namespace rtc = bench::rtc;
using test::says;

const inspected& planted(const std::string& expression) {
  static const std::map<std::string, inspected> all = [] {
    rtc::request r{bench::embedded::planted_hip(), {}};
    for (const char* name : {"true_wave", "other_wave", "after_one_byte", "narrow_copy", "one_wide_copy",
                             "unused_loads", "spin_without_a_loop", "spin_on_the_shader_clock", "cached_poll",
                             "acquiring_poll", "indexed_array", "spilling"})
      r.kernels.push_back({name});
    const std::vector<inspected> found = target::from_environment().inspect(r);
    std::map<std::string, inspected> out;
    for (std::size_t i = 0; i < found.size(); ++i) out.emplace(r.kernels[i].expression, found[i]);
    return out;
  }();
  return all.at(expression);
}

/// What the rules of a listed kernel find in a planted one.
std::string held_to(const std::string& listed, const std::string& expression) {
  for (const program& p : programs_for_any_gpu())
    for (const listed_kernel& k : p.kernels)
      if (k.entry.expression == listed) return broken_rules(planted(expression), k.rules);
  throw std::invalid_argument{listed + " is not listed"};
}

bool has_a_word_for_each_lane(const inspected& k) {
  return k.independent.resources.shared_bytes == 4 * k.independent.wave_size;
}

std::string refusal_of(const rtc::request& r, const target& t = target::from_environment()) {
  try {
    static_cast<void>(t.compile(r));
  } catch (const refusal& e) {
    return e.what();
  }
  return "it compiles";
}

/// As clang writes a place, or as NVRTC does.
std::string place(const std::string& file, int line) {
  return bench::detail::text(target::from_environment().is_amd() ? "%s:%d:" : "%s(%d)", file.c_str(), line);
}

rtc::source scaling() {
  return {"scale.hip", "template <class T, int N> __global__ void scale(T* x, T s, int n) { x[n] *= s * N; }"};
}

}  // namespace

TEST_CASE("every listed kernel has its instructions, true counts and no scratch", "[code]") {
  for (const program& p : chosen(listed_programs(target::from_environment().device_arch()))) {
    const std::vector<inspected> found = target::from_environment().inspect(p.request());
    REQUIRE(found.size() == p.kernels.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      const std::string faults = miscounts(found[i]) + uses_of_scratch(found[i], p.kernels[i].nvidia_scratch_bytes) +
                                 broken_rules(found[i], p.kernels[i].rules);
      if (!faults.empty())
        UNSCOPED_INFO(p.kernels[i].entry.expression << ":\n" << found[i].instructions.text() << faults);
      CHECK(faults.empty());
    }
  }
}

TEST_CASE("the prelude's wave size is the binary's", "[code][wave]") {
  CHECK(has_a_word_for_each_lane(planted("true_wave")));
  CHECK_FALSE(has_a_word_for_each_lane(planted("other_wave")));
}

TEST_CASE("dynamic shared memory starts at a multiple of 128 bytes", "[code]") {
  CHECK(planted("after_one_byte").independent.resources.shared_bytes == 128);
}

TEST_CASE("spills and scratch memory are found, and counted as the binary counts them", "[code]") {
  const inspected& spilling = planted("spilling");
  CHECK_THAT(uses_of_scratch(spilling), says("spills") && says("bytes of scratch"));
  CHECK(miscounts(spilling).empty());
  // What the registers cannot hold of the 64 values is spilled, and each spill needs a word.
  const rtc::resources& r = spilling.reported.resources;
  CHECK(r.spills >= 64 - r.registers);
  CHECK(4 * r.spills <= r.scratch_bytes);

  const inspected& indexed = planted("indexed_array");
  CHECK_THAT(uses_of_scratch(indexed), !says("spills") && says("bytes of scratch"));
  CHECK(miscounts(indexed).empty());
  CHECK(indexed.reported.resources.scratch_bytes >= 400);
}

TEST_CASE("another kernel's counts do not pass", "[code]") {
  inspected mixed = planted("spilling");
  mixed.reported = planted("true_wave").reported;
  CHECK_THAT(miscounts(mixed), says("registers") && says("scratch bytes") && says("shared bytes"));
  if (mixed.is_amd()) CHECK_THAT(miscounts(mixed), says("spills"));
}

TEST_CASE("narrow and missing accesses are found", "[code]") {
  CHECK(held_to("elementwise<float, 1>", "one_wide_copy").empty());
  CHECK(held_to("elementwise<float, 1>", "narrow_copy") ==
        "too few 16-byte stores: 0 of 1\ntoo few 16-byte loads: 0 of 1\n");
  CHECK(held_to("elementwise<double, 4>", "one_wide_copy") == "too few 16-byte loads: 1 of 2\n");
  CHECK(held_to("reduce<float, true, 4>", "one_wide_copy") ==
        "too few barriers: 0 of 1\ntoo few 16-byte loads: 1 of 8\n");
  for (const char* kernel : {"unused_loads", "one_wide_copy"})
    CHECK(held_to("bench::harness::flush", kernel) == "too few 16-byte loads in a loop: 0 of 1\n");
}

TEST_CASE("a spin that does not loop, or that reads the wrong clock, is found", "[code]") {
  CHECK(held_to("bench::harness::spin", "spin_without_a_loop") == "too few clock reads in a loop: 0 of 1\n");
  CHECK_THAT(held_to("bench::harness::spin", "spin_on_the_shader_clock"), says("too few clock reads: 0 of 2"));
}

TEST_CASE("a poll that may be cached, or that invalidates the caches, is found", "[code]") {
  CHECK(held_to("bench::harness::gate", "cached_poll") == "too few system-scope loads in a loop: 0 of 1\n");
  CHECK_THAT(held_to("bench::harness::gate", "acquiring_poll"), says("too many cache invalidations in a loop"));
}

TEST_CASE("a rule holds only for its vendor and its architectures", "[code]") {
  const inspected& k = planted("narrow_copy");
  CHECK(held_to("bench::harness::flush_instructions", "narrow_copy") ==
        (k.is_amd() ? "too few instruction cache invalidations: 0 of 1\n" : ""));
  rule r = wide_loads();
  r.architectures = "gfx90a|sm_80";
  CHECK(broken_rules(k, {r}).empty() == (k.arch != "gfx90a" && k.arch != "sm_80"));
}

TEST_CASE("an architecture that the compiler does not know is an error", "[errors]") {
  const target known = target::from_environment();
  const rtc::request r{scaling(), {{"scale<float, 1>"}}};
  const std::vector<std::string> amd{
      "gfx9999",        "gfx11-generic", "sm_80", "", known.arch + ":nonsense+", known.arch + ":xnack",
      known.arch + ":", "gfx1030:xnack+"};
  for (const std::string& arch : known.is_amd() ? amd : std::vector<std::string>{"sm_1", "gfx90a", ""}) {
    INFO(arch);
    CHECK_THAT(refusal_of(r, {known.compiler, arch}),
               says("scale.hip does not compile for " + arch + ":") && says("architecture"));
  }
  if (!known.is_amd()) return;
  CHECK_THAT(refusal_of(r, {known.compiler, "gfx9999"}), says(known.arch));
  // It is real, and newer than hipRTC 5.2 and 6.3.
  CHECK_THAT(refusal_of(r, {known.compiler, "gfx950"}), says("a newer ROCm may") || says("it compiles"));
}

TEST_CASE("an architecture may carry features, as a device's name for it does", "[features]") {
  target t = target::from_environment();
  t.arch += ":sramecc+:xnack-";
  const test::temporary_folder folder;
  test::write_file(folder / "code", t.compile({scaling(), {{"scale<float, 1>"}}}).code);
  CHECK_THAT(output_of({BENCH_LLVM_READELF, "--notes", folder / "code"}), says("amdhsa--" + t.arch));
}

TEST_CASE("an error in a file names the file and the line", "[errors]") {
  const test::temporary_folder folder;
  const std::string path = folder / "my \"first\" kernel.hip";
  test::write_file(path,
                   "\xef\xbb\xbf// a byte-order mark opens this line\n__global__ void k(int* x) {\n  *x = lost;\n}");
  CHECK_THAT(refusal_of({rtc::source::file(path), {{"k"}}}),
             says(place(path, 3)) && says("lost") && !says(place(path, 1)));
}

TEST_CASE("an error in a raw string names the C++ file and its line", "[errors]") {
  const int line = __LINE__;
  const rtc::source text = rtc::source::here(R"(
    __global__ void k(int* x) {
      *x = lost;
    })");
  CHECK_THAT(refusal_of({text, {{"k"}}}), says(place(__FILE__, line + 3)) && says("lost"));
}

TEST_CASE("arguments that differ from the kernel's parameters do not compile", "[errors]") {
  const std::string name = "scale<float, 2>";
  CHECK(refusal_of({scaling(), {rtc::entry<float*, float, int>(name)}}) == "it compiles");
  for (const rtc::entry_point& wrong :
       {rtc::entry<float*, float>(name), rtc::entry<float*, double, int>(name), rtc::entry<float*, int, int>(name),
        rtc::entry<std::int64_t, float, int>(name)}) {
    INFO(*wrong.arguments);
    CHECK_THAT(refusal_of({scaling(), {wrong}}), says("parameters differ in number, size or kind"));
  }
}

TEST_CASE("a name that is no kernel is an error that names it", "[errors]") {
  CHECK_THAT(refusal_of({scaling(), {{"absent<float>"}}}),
             says("absent") && !says("scale.hip:") && !says("scale.hip("));
}

TEST_CASE("a name expression may compute its arguments, or else the error says how to spell it", "[errors]") {
  const rtc::request r{scaling(), {{"scale<bench::u32, 2 * TILE>"}}, {"-DTILE=4"}};
  const target t = target::from_environment();
  try {
    const rtc::binary b = t.compile(r);
    CHECK(b.kernels.at(0).symbol == "_Z5scaleIjLi8EEvPT_S0_i");
  } catch (const refusal& e) {
    CHECK(t.compiler.ends_with("with_hiprtc"));  // only the installed one can be so old
    CHECK_THAT(e.what(), says("2 * TILE> is not found. ROCm 5.2 needs a name as c++filt prints it"));
  }
}

TEST_CASE("name expressions give the symbols of the Itanium ABI, in the order asked", "[errors]") {
  rtc::request r{scaling(),
                 {{"scale<double, 8>"},
                  {"plain"},
                  {"outer::inner<bench::pack<float, 4>>"},
                  {"scale<float, -1>"},
                  {"scale<float, -1>"},
                  {"plain"}}};
  r.source.text += R"(
    extern "C" __global__ void plain() {}
    namespace outer { template <class T> __global__ void inner() {} })";
  std::vector<std::string> symbols;
  for (const inspected& k : target::from_environment().inspect(r)) symbols.push_back(k.reported.symbol);
  CHECK(symbols == std::vector<std::string>{"_Z5scaleIdLi8EEvPT_S0_i", "plain",
                                            "_ZN5outer5innerIN5bench4packIfLi4EEEEEvv", "_Z5scaleIfLin1EEvPT_S0_i",
                                            "_Z5scaleIfLin1EEvPT_S0_i", "plain"});
}
