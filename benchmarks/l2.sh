#!/usr/bin/env bash
# The L2's read bandwidth. Long chunks are partly read from L1, as they are in gpu-benches, whose figure is an H200's.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"

# read_rate FLAG...: the device's name, a tab, and TB/s.
read_rate() {
  bench-cache --filter '^cache_read' --csv - "$@" |
    awk -F, 'NR == 1 { for (i = 1; i <= NF; ++i) at[$i] = i; next } NR == 2 { print $at["device"] "\t" $at["bytes"] / $at["median_s"] / 1e12 }'
}

own=$(read_rate --bytes 16Mi --chunk 4Ki)
theirs=$(read_rate --bytes 12Mi --block 1024 --chunk 512Ki)
figure "the L2's own bandwidth, TB/s" "${own##*$'\t'}"
figure "in gpu-benches' geometry, TB/s" "${theirs##*$'\t'}"
[[ $theirs != *H200* ]] || figure "that over gpu-benches' 9.7" "$(calculate "${theirs##*$'\t'} / 9.7")" '>= 0.98'
