#!/usr/bin/env bash
# loading.sh BENCH_GEMM FOLDER: FOLDER has the plug-ins, in good and bad.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$1" "$scratch/bench-gemm" # so that no plug-in is beside it
cp -r "$2/good" "$2/bad" "$scratch"
cd "$scratch"
gemm() { ./bench-gemm --device cpu --variant fp32 --shape 5 7 9 --repeat 3 --cache warm "$@"; }

# refused TEXT FLAG...
refused() {
  local code=0
  gemm "${@:2}" >out 2>err || code=$?
  if [ $code != 2 ] || [ -s out ] || ! grep -qF -- "$1" err; then
    echo "${*:2}: wanted exit 2 and '$1', got $code and: $(cat out err)"
    exit 1
  fi
}

gemm --plugin-path good --engine reference,loops --layout TN,NT --csv all.csv
[ "$(grep loops all.csv | grep 'three loops' | grep -c passed)" = 2 ]
gemm --plugin-path good/bench-engine-loops.so,good --list | grep -c engine=loops | grep -x 1
gemm --plugin-path good --engine loops --variant a16w16 | grep 'only the plain product'

refused 'nowhere.so: No such file' --plugin-path nowhere.so
echo text >text.so
refused 'cannot load' --plugin-path text.so
refused 'no plug-in' --plugin-path "$(ldd bench-gemm | awk '/libm\.so/ { print $3 }')"
refused 'has version 999 of the plug-in interface' --plugin-path bad/version.so
refused '_GLIBCXX_USE_CXX11_ABI=0' --plugin-path bad/old_abi.so
refused 'another version of bench' --plugin-path bad/layout.so
refused 'signal 6' --plugin-path bad/crash.so
refused 'a second HIP runtime' --plugin-path bad/two_hips.so
mkdir empty
refused 'no file named bench-engine-NAME.so' --plugin-path empty
ours='builtin, blaslt, blas, reference'
for path in bad/foreign.so bad rocm/lib/hipdnn_plugins/engines; do
  refused "$path: hipDNN's own plug-ins run only in bench-graph" --plugin-path $path
done
refused "built where hipDNN is found. The engines here are $ours" --engine MIOPEN_ENGINE
refused "'loops' is not one of $ours" --engine loops
refused "has no variant 'fast'" --plugin-path good --engine loops:fast
refused "blaslt has no variant 'fast': it has tuned" --engine blaslt:fast
cp good/bench-engine-loops.so builtin.so
refused "the name 'builtin'" --plugin-path builtin.so
cp good/bench-engine-loops.so libloops.so
refused "are both the engine 'loops'" --plugin-path good,libloops.so

refused 'has no bench-engine-pytorch.so' --engine pytorch
refused "'fast' is not one of default, flash" --pytorch-sdpa-backend fast
refused 'needs --pytorch-sdpa-backend flash' --pytorch-sdpa-backend math --pytorch-rocm-fa-library ck
refused '--engine does not name' --pytorch-sdpa-backend math --engine reference

# Beside the program a plug-in needs no flag, and a broken one harms only those who ask for it.
cp good/bench-engine-loops.so .
cp bad/crash.so bench-engine-broken.so
gemm --engine loops --csv - | grep -c passed
refused 'signal 6' --engine broken
