// Hopper's clusters: blocks that run at the same time, and can reach each other's shared memory.
namespace dnn::hopper {

__device__ inline u32 rank_in_cluster() {
  u32 rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

// The same place of shared memory in another block.
template <class T>
__device__ inline T* in_block(T* own, u32 rank) {
  T* far;
  asm("mapa.u64 %0, %1, %2;" : "=l"(far) : "l"(own), "r"(rank));
  return far;
}

// Threads that have left the kernel are not waited for.
__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive;\n\tbarrier.cluster.wait;" ::: "memory"); }
// The same, without waiting for this thread's stores; and its two halves.
__device__ inline void arrive_in_cluster() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
__device__ inline void await_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__device__ inline void meet_cluster() {
  arrive_in_cluster();
  await_cluster();
}

}  // namespace dnn::hopper
