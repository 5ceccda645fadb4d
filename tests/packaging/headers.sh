#!/usr/bin/env bash
# headers.sh PATTERN COMPILER FLAG...: each header whose path matches compiles alone.
set -euo pipefail
pattern=$1
shift
cd "$(dirname "$0")/../../include"
find bench -name '*.hpp' | grep -E "$pattern" | sort | while read -r header; do
  echo "$header"
  "$@" -std=c++20 -Wall -Wextra -Werror -I. -fsyntax-only -c "-DHEADER=<$header>" -x c++ ../tests/packaging/header.in
done
