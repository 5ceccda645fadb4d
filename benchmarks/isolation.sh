#!/usr/bin/env bash
# What the worker process and saving to JSON, CSV and a database add to each case. Each time is the least of three.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cases=2000

sweep() { bench-stream --device cpu --filter '^copy' --type fp32 --n "1:$cases" --timer cpu --repeat 25 "$@" >/dev/null; }

bare=() full=()
for _ in 1 2 3; do
  rm -f "$scratch"/*
  bare+=("$(seconds_of sweep --in-process)")
  full+=("$(seconds_of sweep --json "$scratch/a.json" --csv "$scratch/a.csv" --db "$scratch/a.db")")
done
echo "in process and unsaved: ${bare[*]} s; isolated and saved: ${full[*]} s"
figure "the worker and saving, ms for each case" "$(calculate "($(least "${full[@]}") - $(least "${bare[@]}")) / $cases * 1000")" '< 2'
