#!/usr/bin/env bash
# How long nvcc takes over the smallest benchmark, as a ratio to a bare .cu file. Each is the least of five turns.
set -euo pipefail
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

time_of() {
  local label=$1 start
  shift
  start=$(date +%s%N)
  nvcc -std=c++20 -O3 -arch=sm_90 -I "$root/include" -c -o "$scratch/out.o" "$@"
  echo "$label $(($(date +%s%N) - start))"
}

for _ in 1 2 3 4 5; do
  time_of bare "$scratch/bare.cu"
  time_of header-only "$scratch/minimal.cu"
  time_of precompiled "$scratch/minimal.cu" -DBENCH_PRECOMPILED
done | awk '
  !($1 in least) || $2 < least[$1] { least[$1] = $2 }
  END {
    split("bare header-only precompiled", labels)
    for (i = 1; i <= 3; i++) printf "%-12s %5.2f s  %.2fx\n", labels[i], least[labels[i]] / 1e9, least[labels[i]] / least["bare"]
    print "target: 3.5x"
  }'
