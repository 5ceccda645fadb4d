#!/usr/bin/env bash
# benchmarks/run.sh on a folder of mock programs: what it concludes from their figures, and what it skips.
set -euo pipefail
run=$(dirname "$0")/../../../benchmarks/run.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
bin="$scratch/the programs"
mkdir "$bin"

# mock PROGRAM COMMANDS
mock() {
  printf '#!/bin/sh\n%s\n' "$2" >"$bin/$1"
  chmod +x "$bin/$1"
}

# expect CODE TEXT ARGUMENT...: the text is found once runs of spaces are made one.
expect() {
  local code=0 said
  said=$("$run" "$bin" "${@:3}" 2>&1 | tr -s ' ') || code=$?
  [[ $code == "$1" && $said == *"$2"* ]] || { printf 'expected %s and "%s", but got %s and:\n%s\n' "$1" "$2" $code "$said" && exit 1; }
}

# The verdict, the value as it is stated and as it is shown, and the target.
cases='met,0.99,0.99,>= 0.99
MISSED,0.989996,0.989996,>= 0.99
MISSED,1,1,> 1
met,10,10,> 9
met,60,60,<= 60
MISSED,2,2,< 2
met,5e-05,5e-05,< 2
met,14,14,= 14
MISSED,13,13,= 14
MISSED,32.2,32.2,34 +- 5%
met,32.4321,32.43,34 +- 5%
MISSED,35.8,35.8,34 +- 5%
,0.78,0.78,
NOT RUN,-nan,-,< 2
NOT RUN,inf,-,> 2
NOT RUN,,-,< 2
NOT RUN,nan,-,
INVALID,1,1,about 1'
awk -F, '{ print "figure\tspeed\t" $2 "\t" $4 }' <<<"$cases" >"$scratch/figures"
mock measure-gate "cat '$scratch/figures'"
expect 1 "$(awk -F, '{ print " " $1 " speed " $3 " " $4 }' <<<"$cases" | tr -s ' ')" gate
grep -q '6 met, 6 missed, 0 skipped, 5 failed' "$scratch/measurements/summary.txt"
mock measure-gate "printf 'figure\tspeed\t1\t> 1\n'"
expect 1 '0 met, 1 missed, 0 skipped, 0 failed' gate

mock measure-gate 'echo all is well'
expect 1 'FAILED it stated no figure' gate
mock measure-gate "printf 'figure\tspeed\t1\t= 1\n'; echo 'out of memory' >&2; exit 2"
expect 1 'FAILED with exit code 2: out of memory' gate --logs "$scratch/logs"
grep -q 'out of memory' "$scratch/logs/gate.log"
grep -q '1 met, 0 missed, 0 skipped, 1 failed' "$scratch/logs/summary.txt"

mock measure-stream "printf 'figure\tcopy\t1\t= 1\n'"
mock bench-stream 'echo "no driver" >&2; exit 2'
expect 1 'SKIPPED there is no GPU (no driver; no driver)' stream
# shellcheck disable=SC2016  # the mock expands it
mock bench-stream '[ "$2" = hip ]'
expect 0 '1 met' stream
expect 1 'SKIPPED it needs an NVIDIA GPU' paired
expect 1 'SKIPPED measure-layers is not in' layers
mock bench-graph 'exit 1'
expect 1 'SKIPPED the PyTorch plug-in' graph-resnet
expect 1 'SKIPPED there are no public graphs' graph-public
expect 1 '1 met, 0 missed, 22 skipped, 1 failed'
expect 2 "there is no measurement 'steam'" steam

# A program that fails at once must not pass for a fast one.
mock bench-stream 'exit 2'
expect 1 '0 met, 0 missed, 0 skipped, 1 failed' isolation
