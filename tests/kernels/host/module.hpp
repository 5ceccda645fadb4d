// A request's whole text, built by the host's compiler with sanitizers and loaded into this process.
#pragma once

#include <bench/backend/gpu/library.hpp>

#include "../command.hpp"
#include "../elf.hpp"
#include "scheduler.hpp"

namespace kernels::host {

class module : bench::detail::pinned {
 public:
  module(const bench::rtc::request& r, std::size_t wave_size) :module{r, wave_size, r.full_text()} {}

  /// With `text` in place of the request's own, for planting a fault.
  module(const bench::rtc::request& r, std::size_t wave_size, const std::string& text) :entries_{r.kernels},
      wave_size_{wave_size}, library_{build(r, text).c_str()}, scheduler_{wave_size, shared_variables()} {}

  /// Gives `exercise` the kernel of this name expression, once for each direction.
  void run(const std::string& expression, const std::function<void(kernel&)>& exercise) {
    std::size_t index = 0;
    while (entries_.at(index).expression != expression) ++index;
    for (const direction order : {direction::ascending, direction::descending}) {
      loaded k{*this, index, order};
      exercise(k);
      expect(k.launches != 0, "the exercise never launches the kernel");
    }
  }

 private:
  struct loaded final : kernel {
    module& owner;
    std::size_t index;
    direction order;
    int launches = 0;

    loaded(module& m, std::size_t i, direction d) : owner{m}, index{i}, order{d} {}
    [[nodiscard]] std::size_t wave_size() const override { return owner.wave_size_; }

    void launch(const bench::rtc::geometry& g, void** arguments, const std::string& argument_codes) override {
      expect(owner.entries_[index].arguments.value_or(argument_codes) == argument_codes,
             "the arguments differ from those of the kernel's entry");
      ++launches;
      const auto* functions = static_cast<const thread_function*>(owner.library_.symbol("bench_threads"));
      owner.scheduler_.run({functions[index], arguments, g, order, clock});
    }
  };

  /// GCC puts no red zones around a static variable of a template unless it is in an unnamed namespace.
  /// Without optimisation, every access of the source is made and checked.
  [[nodiscard]] std::string build(const bench::rtc::request& r, const std::string& text) const {
    std::string whole =
        "namespace {\n" + text + "}\nextern \"C\" const kernels::host::thread_function bench_threads[]{";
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
    if (wave_size_ == 64) command.emplace_back("-D__GFX9__");
    for (const std::string& flag : r.flags)
      if (flag.starts_with("-D")) command.push_back(flag);
    output_of(command);
    return path();
  }

  /// They are the library's static variables of functions, whose names start with _ZZ, that have no initial value.
  [[nodiscard]] std::vector<std::span<char>> shared_variables() const {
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

  [[nodiscard]] std::string path() const { return folder_ / "kernels.so"; }

  test::temporary_folder folder_;
  std::vector<bench::rtc::entry_point> entries_;
  std::size_t wave_size_;
  bench::detail::shared_library library_;
  scheduler scheduler_;
};

}  // namespace kernels::host
