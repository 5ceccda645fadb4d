#include "module.hpp"

#include "../command.hpp"
#include "../elf.hpp"
#include "scheduler.hpp"

/// Wide red zones catch an access that is a whole row too far. Fibers do not carry the sanitizer's fake stacks.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this name
extern "C" const char* __asan_default_options() {
  return "redzone=2048:detect_stack_use_after_return=0:detect_leaks=0";
}

namespace kernels::host {

struct module::loaded final : kernel {
  module& owner;
  std::size_t index;
  direction order;
  int launches = 0;

  loaded(module& m, std::size_t i, direction d) : owner{m}, index{i}, order{d} {}
  [[nodiscard]] std::size_t wave_size() const override { return owner.arch_.wave_size; }

  void launch(const bench::rtc::geometry& g, void** arguments, const std::string& argument_codes) override {
    expect(owner.entries_[index].arguments.value_or(argument_codes) == argument_codes,
           "the arguments differ from those of the kernel's entry");
    ++launches;
    const auto* functions = static_cast<const thread_function*>(owner.library_.symbol("bench_threads"));
    owner.scheduler_->run({functions[index], arguments, g, order, clock});
  }
};

module::module(const bench::rtc::request& r, const std::string& arch) :module{r, arch, r.full_text()} {}

module::module(const bench::rtc::request& r, const std::string& arch, const std::string& text) :entries_{r.kernels},
    arch_{architecture_named(arch)}, library_{build(r, text).c_str()},
    scheduler_{std::make_unique<scheduler>(arch_, shared_variables())} {}

module::~module() = default;

void module::run(const std::string& expression, const std::function<void(kernel&)>& exercise) {
  std::size_t index = 0;
  while (entries_.at(index).expression != expression) ++index;
  for (const direction order : {direction::ascending, direction::descending}) {
    loaded k{*this, index, order};
    exercise(k);
    expect(k.launches != 0, "the exercise never launches the kernel");
  }
}

/// GCC puts no red zones around a static variable of a template unless it is in an unnamed namespace.
/// Without optimisation, every access of the source is made and checked.
std::string module::build(const bench::rtc::request& r, const std::string& text) const {
  std::string whole = "namespace {\n" + text + "}\nextern \"C\" const kernels::host::thread_function bench_threads[]{";
  for (const bench::rtc::entry_point& k : r.kernels)
    whole += "\n[](kernels::host::machine& m, void** a) { kernels::host::run_thread(&" + k.expression + ", m, a); },";
  test::write_file(folder_ / "kernels.cpp", whole + "};\n");
  std::vector<std::string> command{BENCH_HOST_COMPILER,
                                   "-std=c++17",
                                   "-O0",
                                   "-g1",
                                   "-w",
                                   "-fPIC",
                                   "-shared",
                                   "-fno-rtti",
                                   BENCH_SANITIZERS,
                                   "-fno-sanitize-recover=all",
                                   "-include",
                                   BENCH_DIALECT,
                                   folder_ / "kernels.cpp",
                                   "-o",
                                   path()};
  command.push_back(bench::detail::text("-D__%s__", arch_.name));
  command.push_back(bench::detail::text("-D%s", arch_.family));
  for (const std::string& flag : r.flags)
    if (flag.starts_with("-D")) command.push_back(flag);
  output_of(command);
  return path();
}

/// They are the library's static variables of functions, whose names start with _ZZ, that have no initial value.
std::vector<std::span<char>> module::shared_variables() const {
  Dl_info library{};
  if (!library_ || ::dladdr(library_.symbol("bench_threads"), &library) == 0)
    throw std::runtime_error{::dlerror()};  // NOLINT(concurrency-mt-unsafe): there is one thread
  const std::string bytes = test::contents_of(path());
  const elf file{bytes};
  const Elf64_Shdr zeroed = file.section(".bss");
  std::vector<std::span<char>> out;
  for (const elf::symbol& s : file.symbols()) {
    if (!s.name.starts_with("_ZZ") || s.st_value - zeroed.sh_addr >= zeroed.sh_size) continue;
    char* start = static_cast<char*>(library.dli_fbase) + s.st_value;
    auto* red_zone = static_cast<char*>(__asan_region_is_poisoned(start, s.st_size));
    out.emplace_back(start, red_zone != nullptr ? red_zone : start + s.st_size);
  }
  return out;
}

}  // namespace kernels::host
