#!/usr/bin/env bash
# How long nvcc takes over the smallest benchmark, as a ratio to a bare .cu file. Each is the least of five turns.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cat >"$scratch/bare.cu" <<'CODE'
__global__ void k() {}
int main() { k<<<1, 1>>>(); }
CODE
cat >"$scratch/minimal.cu" <<'CODE'
#include <bench/gpu.hpp>
__global__ void k() {}
int main() {
  bench::gpu::device gpu;
  bench::print(bench::run(gpu, "k", [](bench::stream s) { k<<<1, 1, 0, bench::gpu::native(s)>>>(); }));
}
CODE

compile() { nvcc -std=c++20 -O3 -arch=sm_90 -I "$root/include" -c -o "$scratch/out.o" "$@"; }

bare=() header_only=() precompiled=()
for _ in 1 2 3 4 5; do
  bare+=("$(seconds_of compile "$scratch/bare.cu")")
  header_only+=("$(seconds_of compile "$scratch/minimal.cu")")
  precompiled+=("$(seconds_of compile "$scratch/minimal.cu" -DBENCH_PRECOMPILED)")
done
unit=$(least "${bare[@]}")
figure "nvcc on a bare file, s" "$unit"
figure "the smallest benchmark, over that" "$(calculate "$(least "${header_only[@]}") / $unit")" '<= 3.5'
figure "the same with bench_precompile" "$(calculate "$(least "${precompiled[@]}") / $unit")"
