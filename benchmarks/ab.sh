#!/usr/bin/env bash
# ab.sh BIN: on a GPU, 20 runs of `bench-results ab` on a program against itself, and 3 against a build that does 3% more.
set -euo pipefail
bin=$1

# alarms RUNS NEW_PROGRAM
alarms() {
  local count=0 code
  for _ in $(seq "$1"); do
    code=0
    "$bin/bench-results" ab "$bin/planted-0" "$bin/$2" >&2 || code=$?
    [ $code -le 1 ] || exit $code
    count=$((count + code))
  done
  echo $count
}

planted=$(alarms 3 planted-3)
same=$(alarms 20 planted-0)
echo "against itself: $same alarms in 20 (target 0); against 3% more work: $planted in 3 (target 3)"
[ "$same" = 0 ] && [ "$planted" = 3 ]
