# shellcheck shell=bash
# What the scripts share. Each takes bench's programs from the PATH.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

# figure WHAT VALUE [TARGET]: as in figure.hpp.
figure() { printf 'figure\t%s\t%s\t%s\n' "$1" "$2" "${3:-}"; }

# calculate EXPRESSION
calculate() { awk "BEGIN { printf \"%.9g\", $1 }"; }

# seconds_of COMMAND...: how long it took. Its own output goes to the standard error.
seconds_of() {
  local start=$EPOCHREALTIME
  "$@" >&2
  calculate "$EPOCHREALTIME - $start"
}

# least NUMBER...
least() { printf '%s\n' "$@" | sort -g | sed -n 1p; }
