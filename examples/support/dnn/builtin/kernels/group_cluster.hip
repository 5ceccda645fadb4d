// The exchange of group_sharing.hip among the blocks of a cluster.
namespace dnn::layer {

// A block may write to another once that has started.
template <class C>
__device__ inline void start_in_cluster() {
  hopper::arrive_in_cluster();
}

template <class C>
__device__ inline void exchange_in_cluster(const group_arguments& p, summary<float> (&s)[1]) {
  __shared__ summary<float> of_part[C::cluster];
  hopper::await_cluster();
  if (threadIdx.x < C::cluster) *hopper::in_block(of_part + hopper::rank_in_cluster(), threadIdx.x) = s[0];
  hopper::sync_cluster();
  team<C::threads, C::cluster == 2 ? 2 : 4> few;
  tally<C> all;
  if (few.member() < C::cluster) all.add(p, few.member(), {of_part[few.member()]});
  all.merge(few, static_cast<float>(p.size), s);
}

}  // namespace dnn::layer
