#!/usr/bin/env bash
# On a GPU, 20 runs of `bench-results ab` on a program against itself, and 3 against a build that does 3% more.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"

# alarms RUNS NEW_PROGRAM
alarms() {
  local count=0 code
  for _ in $(seq "$1"); do
    code=0
    bench-results ab "$(command -v planted-0)" "$(command -v "$2")" >&2 || code=$?
    [ $code -le 1 ] || exit $code
    count=$((count + code))
  done
  echo $count
}

planted=$(alarms 3 planted-3)
figure "alarms in 3 runs against 3% more work" "$planted" '= 3'
same=$(alarms 20 planted-0)
figure "alarms in 20 runs of a program against itself" "$same" '= 0'
