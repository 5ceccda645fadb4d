#!/usr/bin/env bash
# survey.sh [DEVICE]: a survey with no compiled kernel cached. It leaves survey-DEVICE.json in the current folder.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"

device=${1:-auto}
seconds=$(BENCH_CACHE_DIR='' CUDA_CACHE_DISABLE=1 seconds_of bench-survey --device "$device" --json "survey-$device.json")
measure-survey "survey-$device.json" "$seconds"
