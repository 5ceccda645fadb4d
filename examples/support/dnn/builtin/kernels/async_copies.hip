// Tiles in shared memory, and copies to them that pass no register, where the GPU has those.
namespace dnn {

// The place of a byte in a tile. The 16-byte pieces of a row are permuted by the row's number. So the lanes that shared
// memory serves together use different banks, both where they share a row and where they take a piece of each.
// For rows of 32, 64 and 128 bytes, this is also the swizzle of Hopper's bulk copies.
template <int RowBytes>
__device__ inline u32 swizzled(u32 row, u32 byte) {
  constexpr u32 pieces = RowBytes / 16, span = least(pieces & (0 - pieces), 16u);
  return row * RowBytes + (byte ^ row / greatest(8 / span, 1u) % span * 16);
}

#if !BENCH_AMD
// `shift` is a constant. The asm keeps it in the instruction: the compiler would otherwise add it in advance, and spend
// a register on each sum.
__device__ inline u32 shared_address(const void* p, int shift) {
  u32 address = static_cast<u32>(__cvta_generic_to_shared(p));
  asm("" : "+r"(address));
  return address + shift;
}
#endif

#if !BENCH_AMD && __CUDA_ARCH__ >= 800
constexpr bool has_async_copies = true;
// Zeros unless `valid`.
__device__ inline void copy_async(u8* to, const void* from, bool valid, int shift = 0) {
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to, shift)), "l"(from),
               "r"(valid ? 16 : 0)
               : "memory");
}
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Pending>
__device__ inline void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}
#else
constexpr bool has_async_copies = false;
__device__ inline void copy_async(u8* /*to*/, const void* /*from*/, bool /*valid*/, int /*shift*/ = 0) {}
__device__ inline void commit_copies() {}
template <int Pending>
__device__ inline void await_copies() {}
#endif

}  // namespace dnn
