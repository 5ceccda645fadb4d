// Hopper's asynchronous machinery: barriers in shared memory, the bulk tensor copy, and wgmma.
namespace dnn::hopper {

// A box is what one bulk copy brings: lines of 128 bytes, swizzled. There are 64 unless its map says otherwise.
constexpr int box_lines = 64, line_bytes = 128, box_bytes = box_lines * line_bytes;

// The dynamic shared memory from its first multiple of 1024, as the swizzle needs. If the compiler knew that, it would
// turn additions into logic, which an address cannot hold.
__device__ inline u32 aligned_shared() {
  u32 address = (static_cast<u32>(__cvta_generic_to_shared(bench::dynamic_shared())) + 1023) & ~1023u;
  asm("" : "+r"(address));
  return address;
}

template <class T>
__device__ inline T* pointer_to(u32 address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

// By a shuffle, so that the compiler knows it to be the same throughout a warp.
__device__ inline int warp() { return __shfl_sync(~0u, threadIdx.x / 32, 0); }

struct barrier {
  u32 address;

  __device__ void start(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }
  __device__ void arrive() const { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory"); }
  // At the barrier with this address in another block of the cluster.
  __device__ void arrive_in(u32 block) const {
    asm volatile(
        "{\n\t.reg .b32 far;\n\tmapa.shared::cluster.u32 far, %0, %1;\n\tmbarrier.arrive.shared::cluster.b64 _, "
        "[far];\n\t}" ::"r"(address),
        "r"(block)
        : "memory");
  }
  // Once this thread's copies of words have arrived.
  __device__ void arrive_after_words() const {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(address) : "memory");
  }
  __device__ void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }
  // Until the phase with this parity is over. After seconds it faults, and does not hang the GPU. It does so by a
  // store: a trap would become one exit for all warpgroups, and the compiler would then deny each its own count of
  // registers.
  __device__ void wait(u32 parity) const {
    asm volatile(
        "{\n\t.reg .pred p;\n\t.reg .u64 start, now;\n\t"
        "mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n\t"
        "@p bra over;\n\t"
        "mov.u64 start, %%clock64;\n"
        "again:\n\t"
        "mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n\t"
        "@p bra over;\n\t"
        "mov.u64 now, %%clock64;\n\t"
        "sub.u64 now, now, start;\n\t"
        "setp.gt.u64 p, now, 0x200000000;\n\t"
        "mov.u64 now, 0;\n\t"
        "@p st.global.u32 [now], 0;\n\t"
        "bra again;\n"
        "over:\n\t}" ::"r"(address),
        "r"(parity)
        : "memory");
  }
};

// A place in a ring of stages, each with a barrier for "full" and one for "empty".
template <int Stages>
struct ring {
  static constexpr int bytes = 16 * Stages;
  u32 barriers;
  int stage = 0;
  u32 parity = 0;

  __device__ barrier full() const { return {barriers + 16 * stage}; }
  __device__ barrier empty() const { return {barriers + 16 * stage + 8}; }
  __device__ void await_full() const { full().wait(parity); }
  // It passes at once in the first lap.
  __device__ void await_empty() const { empty().wait(parity ^ 1); }
  __device__ void advance() {
    if (++stage != Stages) return;
    stage = 0;
    parity ^= 1;
  }

  // By one thread, before a barrier of all.
  __device__ void start(int readers, int writers = 1) const {
    for (ring each = *this; each.parity == 0; each.advance()) {
      each.full().start(writers);
      each.empty().start(readers);
    }
    asm volatile("fence.mbarrier_init.release.cluster;\n\tfence.proxy.async.shared::cta;" ::: "memory");
  }
};

// A box of a map of four axes, innermost first; what lies outside comes as zeros. With `Blocks` above 1 it goes to the
// same address, and counts towards the same barrier, in each block of the cluster.
template <int Blocks = 1>
__device__ inline void load_box(u32 to, const tensor_map& map, barrier done, int x, int y, int z, int w = 0) {
  if constexpr (Blocks == 1)
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5, %6}], "
        "[%2];" ::"r"(to),
        "l"(&map), "r"(done.address), "r"(x), "r"(y), "r"(z), "r"(w)
        : "memory");
  else
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, "
        "{%3, %4, %5, %6}], [%2], %7;" ::"r"(to),
        "l"(&map), "r"(done.address), "r"(x), "r"(y), "r"(z), "r"(w), "h"(static_cast<u16>((1 << Blocks) - 1))
        : "memory");
}

// 64 channels of the pixels of an image that one tap of a filter reads, from the window at (x, y) on.
__device__ inline void load_pixels(u32 to, const tensor_map& map, barrier done, int channel, int x, int y, int image,
                                   u16 tap_x, u16 tap_y) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4, %5, "
      "%6}], [%2], {%7, %8};" ::"r"(to),
      "l"(&map), "r"(done.address), "r"(channel), "r"(x), "r"(y), "r"(image), "h"(tap_x), "h"(tap_y)
      : "memory");
}

// The whole warp calls it, and one lane, always the same, starts the copy.
__device__ inline void store_box(u32 from, const tensor_map& map, int x, int y, int z) {
  asm volatile(
      "{\n\t.reg .pred p;\n\telect.sync _|p, ~0;\n\t@p cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%2, "
      "%3, %4, 0}], [%1];\n\t}" ::"l"(&map),
      "r"(from), "r"(x), "r"(y), "r"(z)
      : "memory");
}

__device__ inline void load_bytes(u32 to, const void* from, int bytes, barrier done) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
               "l"(from), "r"(bytes), "r"(done.address)
               : "memory");
}

__device__ inline void load_word(u32 to, const void* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory");
}

__device__ inline void prefetch(const tensor_map& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Lets wgmma read what this thread has stored in shared memory.
__device__ inline void publish_stores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// A warpgroup that only starts copies gives its registers to those that multiply.
template <int Registers>
__device__ inline void shrink_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}
template <int Registers>
__device__ inline void grow_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

// Of an operand made of boxes. A line of a box runs along k, or if the operand is transposed across it; the next 64
// rows are then `next_box` bytes on. The fields count 16 bytes, and the top names the swizzle.
__device__ inline u64 descriptor(u32 address, u32 next_box = box_bytes) {
  return (address & 0x3ffff) >> 4 | u64{next_box >> 4} << 16 | u64{8 * line_bytes >> 4} << 32 | 1ull << 62;
}

// From one instruction's share of k to the next.
template <bool Transposed>
constexpr int slice_bytes = Transposed ? 16 * line_bytes : 32;

// Keeps the compiler from moving other uses of registers that wgmma works on across this point.
__device__ inline void pin(float& x) { asm volatile("" : "+f"(x)::"memory"); }
__device__ inline void pin(int& x) { asm volatile("" : "+r"(x)::"memory"); }
__device__ inline void pin(u32& x) { asm volatile("" : "+r"(x)::"memory"); }
template <class T, int Count>
__device__ inline void pin(T (&all)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) pin(all[i]);
}

// A warpgroup calls begin, multiply_add any number of times, commit, and wait. It may not touch the sums in between.
template <class Sums>
__device__ inline void begin(Sums& sums) {
  pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
__device__ inline void commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
// Until no more than `Pending` commits are unfinished.
template <int Pending, class Sums>
__device__ inline void wait(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  pin(sums);
}

// The row and the column, among 64 rows, of a thread's sum number i.
__device__ inline int row_of(int i) { return threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8; }
__device__ inline int column_of(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }

// wgmma<T, N>::multiply_add<ATransposed, BTransposed>(sums, a, b, accumulate) for 64 x N sums and 32 bytes of k. `b`
// is a descriptor, and `a` another or four registers. Only 16-bit types can be transposed. Each width lists its own
// registers, so the host writes those that a kernel needs.
template <class T, int N>
struct wgmma;

}  // namespace dnn::hopper
