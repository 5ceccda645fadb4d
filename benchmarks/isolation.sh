#!/usr/bin/env bash
# isolation.sh BENCH_STREAM: what the worker process and saving to JSON, CSV and a database add to each case.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cases=2000

time_of() {
  local start
  rm -f "$scratch"/*
  start=$(date +%s%N)
  "$program" --device cpu --filter '^copy' --type fp32 --n "1:$cases" --timer cpu --repeat 25 "$@" >/dev/null
  echo $(($(date +%s%N) - start))
}

program=$1
for _ in 1 2 3; do
  echo "$(time_of --in-process) $(time_of --json "$scratch/a.json" --csv "$scratch/a.csv" --db "$scratch/a.db")"
done | awk -v cases=$cases '
  NR == 1 || $1 < bare { bare = $1 }
  NR == 1 || $2 < full { full = $2 }
  END { printf "in process and unsaved %.2f s; isolated and saved %.2f s; %.2f ms more a case (target 2)\n", bare / 1e9, full / 1e9, (full - bare) / cases / 1e6 }'
