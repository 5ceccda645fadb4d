#!/usr/bin/env bash
# survey.sh FOLDER_OF_PROGRAMS RESULTS.json [FLAG...]: a survey with no compiled kernel cached, and its targets.
set -euo pipefail
programs=$1
results=$2
shift 2
start=$(date +%s%N)
BENCH_CACHE_DIR='' CUDA_CACHE_DISABLE=1 "$programs/bench-survey" --json "$results" "$@"
milliseconds=$((($(date +%s%N) - start) / 1000000))
echo
"$programs/measure-survey" "$results" "${milliseconds}e-3"
