// The kernels' own text, executed on the host; and proof that faults planted in it are caught.
#include <fcntl.h>

#include "host/module.hpp"
#include "list.hpp"
#include "support/catch.hpp"

/// Wide red zones catch an access that is a whole row too far. Fibers do not carry the sanitizer's fake stacks.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer looks for this name
extern "C" const char* __asan_default_options() {
  return "redzone=2048:detect_stack_use_after_return=0:detect_leaks=0";
}

namespace {

using namespace kernels;
namespace rtc = bench::rtc;
using test::says;

/// What `work` throws or a sanitizer reports, or "passes". A sanitizer ends the process, so this is in a child.
std::string outcome_of(const std::function<void()>& work) {
  const test::temporary_folder folder;
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(::creat((folder / "report").c_str(), 0600), STDERR_FILENO);
    try {
      work();
    } catch (const std::exception& e) {
      std::fputs(e.what(), stderr);
      std::_Exit(1);
    }
    std::_Exit(0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0 ? "passes" : test::contents_of(folder / "report");
}

/// The outcome of a listed kernel's own exercise, with one place of its text or of the prelude changed.
std::string with_change(const std::string& expression, std::size_t wave_size, const std::string& from,
                        const std::string& to) {
  for (const program& p : listed_programs())
    for (const listed_kernel& k : p.kernels) {
      if (k.entry.expression != expression) continue;
      const rtc::request r{p.source, {k.entry}, p.flags};
      std::string text = r.full_text();
      const std::size_t at = text.find(from);
      if (at == std::string::npos) throw std::invalid_argument{"the text has no " + from};
      host::module changed{r, wave_size, text.replace(at, from.size(), to)};
      return outcome_of([&] { changed.run(expression, k.exercise); });
    }
  throw std::invalid_argument{expression + " is not listed"};
}

/// The outcome of one of the kernels below, which must leave its `threads * blocks` words counting up from zero.
std::string small(const std::string& name, const rtc::geometry& g) {
  static host::module kernels{{rtc::source::here(R"(
    __global__ void numbering(int* out) {
      const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      const int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
      out[i] = i;
    }
    __global__ void swapping(int* out) { out[threadIdx.x] = bench::shuffle_xor(int(threadIdx.x ^ 37), 37); }
    __global__ void unwritten_shared(int* out) {
      __shared__ int zero;
      out[threadIdx.x] = threadIdx.x + zero;
      __syncthreads();
      zero = 0;
    }
    __global__ void past_a_local_array(int* out) {
      int own[4] = {};
      const int* p = own;
      __syncthreads();
      out[threadIdx.x] = threadIdx.x + p[threadIdx.x];
    }
    __global__ void lonely_barrier(int* out) {
      out[threadIdx.x] = threadIdx.x;
      if (threadIdx.x < 5) __syncthreads();
    }
    __global__ void lonely_shuffle(int* out) {
      out[threadIdx.x] = threadIdx.x;
      if (threadIdx.x < 5) bench::shuffle_xor(1, 1);
    })"),
                               {{"numbering"},
                                {"swapping"},
                                {"unwritten_shared"},
                                {"past_a_local_array"},
                                {"lonely_barrier"},
                                {"lonely_shuffle"}}},
                              64};
  return outcome_of([&] {
    kernels.run(name, [&](host::kernel& k) {
      const host::buffer<int> out{g.grid.x * g.grid.y * g.grid.z * g.block.x * g.block.y * g.block.z};
      k(g, out.data());
      for (std::size_t i = 0; i < out.size(); ++i)
        host::expect(out[i] == static_cast<int>(i), "word %zu is %d", i, out[i]);
    });
  });
}

constexpr const char* copy = "elementwise<float, 1>";
constexpr const char* dot = "reduce<float, true, 4>";

}  // namespace

TEST_CASE("every listed kernel agrees with its reference at wave sizes 32 and 64", "[listed]") {
  for (const std::size_t wave_size : {32U, 64U})
    for (const program& p : listed_programs()) {
      host::module built{p.request(), wave_size};
      for (const listed_kernel& k : p.kernels) {
        INFO(k.entry.expression << " with waves of " << wave_size);
        CHECK_NOTHROW(built.run(k.entry.expression, k.exercise));
      }
    }
}

TEST_CASE("threads have their indices, and lanes their partners", "[planted]") {
  CHECK(small("numbering", {{2, 3, 2}, {5, 3, 7}}) == "passes");
  CHECK(small("swapping", {1, 128}) == "passes");
  CHECK_THAT(small("numbering", {1, 1025}), says("no GPU launches"));
}

TEST_CASE("an access out of bounds is caught, with its file and line", "[planted]") {
  CHECK_THAT(with_change(copy, 64, "i = first; i < n; ++i) out", "i = first; i <= n; ++i) out"),
             says("heap-buffer-overflow") && says("stream.hip:"));
  // A pack that ends past the array, of which the part that is used lies inside it.
  CHECK_THAT(with_change("stencil<float, 3>", 32, "packs * lanes<T> > n + Points - 1", "lanes<T> > n"),
             says("AddressSanitizer") && says("READ of size 16"));
  CHECK_THAT(with_change(dot, 32, "T of_wave[32];", "T store[16]; T* of_wave = store;"),
             says("global-buffer-overflow"));
  CHECK(small("past_a_local_array", {1, 4}) == "passes");
  CHECK_THAT(small("past_a_local_array", {1, 5}), says("stack-buffer-overflow"));
}

// Clang does not check the alignment of a struct that is copied whole.
#ifndef __clang__
TEST_CASE("a misaligned pack is caught", "[planted]") {
  CHECK_THAT(with_change(copy, 64, "<const packed<T>*>(a + first)", "<const packed<T>*>(a + first + (n > 4))"),
             says("misaligned address"));
  CHECK_THAT(with_change(copy, 64, "(out + first) = x", "(out + first + (n > 4)) = x"), says("misaligned address"));
  CHECK_THAT(with_change(dot, 64, "+ threadIdx.x * lanes<T>;", "+ threadIdx.x;"), says("misaligned address"));
}
#endif

TEST_CASE("a missing barrier is caught", "[planted]") {
  CHECK_THAT(with_change(dot, 64, "__syncthreads(); if (threadIdx.x == 0)", "if (threadIdx.x == 0)"),
             says("output 0 is"));
  // This one only keeps a second sum from overwriting the first too early.
  CHECK_THAT(with_change("bench::harness::scan", 64, "wave_sum(x); __syncthreads();", "wave_sum(x);"),
             says("the tally"));
}

TEST_CASE("an assumed wave size is caught at the other size", "[planted]") {
  CHECK(with_change(dot, 32, "distance = wave_size / 2", "distance = 16") == "passes");
  CHECK_THAT(with_change(dot, 64, "distance = wave_size / 2", "distance = 16"), says("output 0 is"));
  CHECK_THAT(with_change(dot, 32, "distance = wave_size / 2", "distance = 32"), says("output 0 is"));
}

TEST_CASE("shared memory does not start as zeros", "[planted]") {
  CHECK(small("unwritten_shared", {1, 64}) == "word 0 is -1");
}

TEST_CASE("a barrier or a shuffle that only some threads reach is caught", "[planted]") {
  CHECK_THAT(small("lonely_barrier", {1, 64}), says("5 of 64 threads wait at a barrier"));
  CHECK_THAT(small("lonely_shuffle", {1, 64}), says("only 5 of 64 lanes"));
}

TEST_CASE("a gate that never gives up is caught", "[planted]") {
  CHECK_THAT(with_change("bench::harness::gate", 64, "< ticks) continue", "< ticks || true) continue"),
             says("reads the clock without end"));
}
