// The tiles of the products and of attention have no bank conflicts in a 64-lane wave. Each value of a tile is its own
// place, so the fragments say which addresses the lanes have read.
#include <set>

#include "dnn.hpp"
#include "support/dnn/builtin/tiled.hpp"

namespace kernels::of_banks {
namespace {

constexpr const char* tracing = R"(
namespace dnn {
struct traced { u16* places; };
template <class C>
__device__ inline void trace_reads(const traced& p) {
  u16* const tile = reinterpret_cast<u16*>(bench::dynamic_shared());
  for (int i = threadIdx.x; i < 64 * C::length; i += bench::wave_size) tile[i] = i;
  __syncthreads();
  fragments<typename C::instruction, false, 4, 16, C::length, C::transposed> read;
  read.load(bench::dynamic_shared(), 0, 0);
  reinterpret_cast<decltype(read)*>(p.places)[threadIdx.x] = read;
}
}
)";

/// A lane has four fragments of eight values.
constexpr std::size_t lanes = 64;
constexpr std::size_t values = 32;

/// The lanes that LDS serves together, as Composable Kernel's documentation gives them for 32 banks. For reads of 16
/// bytes, they are 0 to 3 with 20 to 23, 4 to 7 with 16 to 19, and so on.
std::size_t phase_of(std::size_t lane, std::size_t bytes) {
  return bytes == 8 ? lane / 16 : lane / 32 * 4 + (lane / 4 % 4 ^ lane / 16 % 2);
}

void exercise(host::kernel& k, const dnn::builtin::step& s, bool transposed) {
  const host::buffer<unsigned short> places{lanes * values};
  void* data = places.data();
  void* pointers[] = {static_cast<void*>(&data)};
  k.launch(s.geometry, pointers, s.request.kernels.front().arguments.value_or(""));
  // A read gives one value of each fragment of a transposed tile, and otherwise a whole fragment.
  const std::size_t bytes = transposed ? 8 : 16;
  for (std::size_t read = 0; read < 2 * values / bytes; ++read) {
    std::set<std::pair<std::size_t, std::size_t>> used;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      used.emplace(phase_of(lane, bytes), std::size_t{2} * places[lane * values + read * (transposed ? 1 : 8)] % 128);
    host::expect(used.size() == lanes, "in read %zu, %zu lanes wait for a bank", read, lanes - used.size());
  }
}

kernels::program listed(const std::string& arch) {
  using namespace dnn::builtin;
  kernels::program out{{"banks", ""}, {}, {}};
  const bench::device_info device = small_device(arch);
  if (device.wave_size != 64) return out;
  std::set<std::string> seen;
  for (const auto& [length, transposed] :
       {std::pair{32, false}, {64, false}, {96, false}, {128, false}, {64, true}, {128, true}}) {
    const step s =
        step_of({bench::rtc::source::join({tiled_plan::source(), {"tracing", tracing}}), "trace_reads", "traced"},
                config{}
                    .type("instruction", arithmetic_for(bench::dtype::bf16, bench::dtype::bf16, device).instruction)
                    .number("length", length)
                    .flag("transposed", transposed),
                {1, lanes, 128 * as_size(length)}, [](const dnn::addresses&, void*) { return 0L; });
    const std::string space = "tile_" + std::to_string(out.kernels.size());
    add_source(out.source.text, seen, s.request.source.text, space);
    bench::rtc::entry_point entry = s.request.kernels.front();
    entry.expression = space + "::" + entry.expression;
    const rule reads{"reads of that width", transposed ? "ds_read(2(st64)?)?_b64 " : "ds_read_b128 ", ""};
    out.kernels.push_back({entry, {reads}, [s, across = transposed](host::kernel& k) { exercise(k, s, across); }});
  }
  return out;
}

const enlisted entry{listed};

}  // namespace
}  // namespace kernels::of_banks
