#!/usr/bin/env bash
# headers.sh PATTERN COMPILER FLAG...: each header whose path matches, or with a leading ! does not, compiles alone.
set -euo pipefail
pattern=$1
shift
cd "$(dirname "$0")/../../include"
if [[ $pattern == !* ]]; then choose=(grep -vE "${pattern#!}"); else choose=(grep -E "$pattern"); fi
find bench -name '*.hpp' | "${choose[@]}" | sort | while read -r header; do
  echo "$header"
  echo "#include <$header>" | "$@" -std=c++20 -Wall -Wextra -Werror -I. -fsyntax-only -x c++ -
done
