#!/usr/bin/env bash
# How long bench-gemm takes over a whole model, with its checks, and with no compiled kernel cached.
# It leaves model.csv in the current folder.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"

seconds=$(BENCH_CACHE_DIR='' seconds_of bench-gemm --model llama3-70B --csv model.csv)
figure "bench-gemm --model llama3-70B, s" "$seconds" '< 30'
figure "its rows that passed their check" "$(grep -c ,passed, model.csv)" "= $(($(wc -l <model.csv) - 1))"
