#!/usr/bin/env bash
# misshapen.sh COMPILER: a member with the right name and the wrong shape is an error that says so.
set -euo pipefail
cd "$(dirname "$0")"
compile() { "$@" -std=c++20 -DBENCH_PRECOMPILED -I../../include -fsyntax-only misshapen.cpp 2>&1; }
compile "$1"
said=$(compile "$1" -DMISSHAPEN || true)
sed -n 's,.*// must say: ,,p' misshapen.cpp | while read -r message; do
  grep -F "$message" <<<"$said" | grep -m1 'error: static'
done
