#!/usr/bin/env bash
# Runs bench's measurements of itself, and prints each figure beside its target.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

# A name, where it runs, what else it needs, and its command. A need is a file among the programs, or a case in `lacks`.
measurements='
stream        gpu   measure-stream                         measure-stream
accuracy      gpu   cuda,measure-accuracy                  measure-accuracy
launchers     gpu   cuda,measure-launchers                 measure-launchers
awkward       gpu   cuda,measure-awkward                   measure-awkward
intervals     gpu   cuda,measure-intervals                 measure-intervals
do-bench      gpu   cuda,libsubjects.so,triton             do_bench.py
python        gpu   cuda,bench_gpu                         python_package.py
tuning        gpu   measure-tuning                         measure-tuning
autotune      gpu   cuda,bench_gpu                         autotune.py
paired        gpu   cuda,measure-paired                    measure-paired
ab            gpu   bench-results,planted-0,planted-3      ab.sh
survey        gpu   bench-survey,measure-survey            survey.sh
l2            gpu   cuda,bench-cache                       l2.sh
roofs         gpu   cuda,measure-roofs                     measure-roofs
gemm          gpu   measure-dnn                            measure-dnn gemm
projections   gpu   measure-dnn                            measure-dnn projections
model         gpu   bench-gemm                             model.sh
decode        gpu   measure-dnn                            measure-dnn decode
attention     gpu   measure-dnn,pytorch                    measure-dnn attention
layers        gpu   measure-layers,pytorch                 measure-layers
step          gpu   cuda,bench-layers,pytorch,triton       step.py
graph-public  gpu   bench-graph,graphs                     graphs.sh public
graph-resnet  gpu   bench-graph,pytorch                    graphs.sh resnet
graph-memory  gpu   bench-graph                            graphs.sh memory
graph-check   host  bench-graph,time                       graphs.sh check
cpu-survey    host  bench-survey,measure-survey            survey.sh cpu
compile-time  host  nvcc                                   compile_time.sh
isolation     host  bench-stream                           isolation.sh
coverage      host  measure-coverage                       measure-coverage
gate          host  measure-gate                           measure-gate
busy-gate     host  bench-stream,bench-results             busy_gate.sh
store         host  bench-results,measure-store            measure-store
report        host  bench-results,measure-report,chromium  measure-report
fleet         host  bench-results,measure-fleet            measure-fleet
build-time    long  nvcc                                   build_time.sh'

# names WORD: the measurements that have this name or run there.
names() { awk -v word="$1" '$1 == word || $2 == word { print $1 }' <<<"$measurements"; }

usage() {
  cat <<TEXT
usage: run.sh PROGRAMS [--logs FOLDER] [--graphs FOLDER] [NAME...]

  PROGRAMS         the folder of bench's programs, such as build/bin
  --logs FOLDER    where each measurement's output and summary.txt go (default: PROGRAMS/../measurements)
  --graphs FOLDER  dnn-benchmarking's public graphs, for graph-public
  NAME             a measurement, or a group of them (default: gpu)

gpu:  $(names gpu | xargs)
host: $(names host | xargs)
long: $(names long | xargs)

It exits with 1 if a target is missed, or a measurement is skipped or fails.
TEXT
}

refuse() {
  echo "run.sh: $1" >&2
  exit 2
}

# Lists the cases of a suite, which fails with the reason if the back end has no device.
why_no_device() { { "$programs/bench-stream" --device "$1" --list >/dev/null; } 2>&1; }

# lacks NEED: prints why the need is not met, or nothing.
lacks() {
  local hip cuda
  case $1 in
    host | long) ;;
    gpu)
      [ -e "$programs/bench-stream" ] || { lacks bench-stream && return; }
      hip=$(why_no_device hip) || cuda=$(why_no_device cuda) || echo "there is no GPU (${hip##*--device: }; ${cuda##*--device: })"
      ;;
    cuda) why_no_device cuda >/dev/null || echo "it needs an NVIDIA GPU" ;;
    pytorch) [ -e "$programs/bench-engine-pytorch.so" ] || echo "the PyTorch plug-in, bench-engine-pytorch.so, is not in $programs" ;;
    graphs) [ -n "$PUBLIC_GRAPHS" ] || echo "there are no public graphs: name their folder with --graphs" ;;
    triton) python3 -c 'import torch, triton' 2>/dev/null || echo "python3 cannot import torch and triton" ;;
    bench_gpu) python3 -c 'import bench_gpu, cupy, torch, triton' 2>/dev/null || echo "python3 cannot import bench_gpu, cupy, torch and triton" ;;
    nvcc | chromium | time) type -P "$1" >/dev/null || echo "the program $1 is not on the PATH" ;;
    *) [ -e "$programs/$1" ] || echo "$1 is not in $programs" ;;
  esac
}

# measure NAME: its lines of the summary.
measure() {
  local place needs command need why log=$logs/$1.log start=$SECONDS code=0 figures
  read -r _ place needs command < <(grep "^$1 " <<<"$measurements")
  read -ra command <<<"$command"
  echo "$1"
  rm -f "$log"
  for need in "$place" ${needs//,/ }; do
    why=$(lacks "$need")
    [ -z "$why" ] || { echo "  SKIPPED $why" && return; }
  done
  [[ ${command[0]} != *.py ]] || command=(python3 "$here/${command[0]}" "$programs/libsubjects.so")
  (cd "$logs" && PATH=$programs:$here:$PATH "${command[@]}") </dev/null >"$log" 2>&1 || code=$?
  figures=$(LC_ALL=C awk -f "$here/judge.awk" "$log")
  [ -z "$figures" ] || echo "$figures"
  if [ $code != 0 ]; then
    echo "  FAILED  with exit code $code: $(tail -n 1 "$log")"
  elif [ -z "$figures" ]; then
    echo "  FAILED  it stated no figure"
  fi
  echo "          $((SECONDS - start)) s, in $log"
}

programs='' logs='' chosen=()
export PUBLIC_GRAPHS=''
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage && exit ;;
    --logs | --graphs)
      [ -n "${2:-}" ] || refuse "$1 needs a folder"
      [ "$1" = --logs ] || [ -d "$2" ] || refuse "--graphs: $2 is not a folder"
      if [ "$1" = --logs ]; then logs=$(realpath -m "$2"); else PUBLIC_GRAPHS=$(realpath "$2"); fi
      shift
      ;;
    -*) refuse "there is no flag $1; see --help" ;;
    *)
      if [ -z "$programs" ]; then
        [ -d "$1" ] || refuse "$1 is not a folder of programs; see --help"
        programs=$(realpath "$1")
      else
        [[ -n $1 && -n $(names "$1") ]] || refuse "there is no measurement '$1'; --help lists them"
        mapfile -t -O ${#chosen[@]} chosen < <(names "$1")
      fi
      ;;
  esac
  shift
done
[ -n "$programs" ] || { usage >&2 && exit 2; }
[ ${#chosen[@]} -gt 0 ] || mapfile -t chosen < <(names gpu)
logs=${logs:-$(dirname "$programs")/measurements}
mkdir -p "$logs" || refuse "cannot keep the logs in $logs"

summary=$logs/summary.txt
for name in "${chosen[@]}"; do measure "$name"; done | tee "$summary"

count() { grep -cE "^  ($1) " "$summary" || true; }
missed=$(count MISSED) skipped=$(count SKIPPED) failed=$(count 'FAILED|NOT RUN|INVALID')
printf '\n%s met, %s missed, %s skipped, %s failed\n' "$(count met)" "$missed" "$skipped" "$failed" | tee -a "$summary"
[ $((missed + skipped + failed)) = 0 ]
