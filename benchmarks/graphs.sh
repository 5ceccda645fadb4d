#!/usr/bin/env bash
# graphs.sh check|public|resnet|memory [FLAG...]: bench-graph against a target. The flags go to bench-graph.
# `public` takes its graphs from the folder that PUBLIC_GRAPHS names.
# shellcheck source=benchmarks/figure.sh
source "$(dirname "$0")/figure.sh"
target=${1:-}
shift || true
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# graph NAME TYPE TENSORS NODES
graph() {
  echo "{\"name\": \"$1\", \"compute_data_type\": \"float\", \"io_data_type\": \"$2\",
 \"intermediate_data_type\": \"float\", \"tensors\": [$3], \"nodes\": [$4]}" >"$folder/$1.json"
}

# nhwc UID N C H W
nhwc() {
  echo "{\"uid\": $1, \"name\": \"tensor $1\", \"dims\": [$2, $3, $4, $5], \"data_type\": \"unset\", \"virtual\": false,
 \"strides\": [$(($3 * $4 * $5)), 1, $(($3 * $5)), $3]}"
}

# convolution BATCH CHANNELS SIZE FILTERS TAPS STRIDE
convolution() {
  local pad=$(($5 / 2)) out=$(($3 / $6))
  graph "c$2_h$3_k$4_r$5_s$6" half "$(nhwc 1 "$1" "$2" "$3" "$3"), $(nhwc 2 "$4" "$2" "$5" "$5"), $(nhwc 3 "$1" "$4" $out $out)" \
    "{\"name\": \"conv\", \"type\": \"ConvolutionFwdAttributes\", \"compute_data_type\": \"float\",
 \"inputs\": {\"x_tensor_uid\": 1, \"w_tensor_uid\": 2}, \"outputs\": {\"y_tensor_uid\": 3},
 \"parameters\": {\"conv_mode\": \"CROSS_CORRELATION\", \"pre_padding\": [$pad, $pad], \"post_padding\": [$pad, $pad],
 \"stride\": [$6, $6], \"dilation\": [1, 1]}}"
}

# The 23 distinct convolutions of ResNet-50 v1.5, which strides in the 3x3 of a bottleneck.
resnet_graphs() {
  local batch=${BATCH:-64} width size=56
  convolution "$batch" 3 224 64 7 2
  convolution "$batch" 64 56 64 1 1
  for width in 64 128 256 512; do
    if [ $width -gt 64 ]; then
      convolution "$batch" $((2 * width)) $size $width 1 1
      convolution "$batch" $width $size $width 3 2
      convolution "$batch" $((2 * width)) $size $((4 * width)) 1 2
      size=$((size / 2))
    fi
    convolution "$batch" $((4 * width)) $size $width 1 1
    convolution "$batch" $width $size $width 3 1
    convolution "$batch" $width $size $((4 * width)) 1 1
  done
}

# node TYPE SETTINGS ROLE=UID...
node() {
  local text="{\"type\": \"$1Attributes\"$2" pair
  for pair in "${@:3}"; do text+=", \"${pair%=*}_tensor_uid\": ${pair#*=}"; done
  echo "$text}"
}
step() { node Pointwise ", \"operation\": \"$1\"" "${@:2}"; }

# tensors DIMS UID...
tensors() {
  local uid text=
  for uid in "${@:2}"; do text+="${text:+, }{\"uid\": $uid, \"dims\": [$1]}"; done
  echo "$text"
}

memory_graphs() {
  local rows='32768, 4096' between='{"uid": 8, "virtual": true}, {"uid": 9, "virtual": true}'
  local epsilon='{"uid": 7, "dims": [1], "value": 1e-5}'
  graph add_fp32 float "$(tensors "$rows" 1 2 3)" "$(step add in_0=1 in_1=2 out_0=3)"
  graph relu_fp16 half "$(tensors "$rows" 1 2)" "$(step relu_fwd in_0=1 out_0=2)"
  graph bias_gelu_bf16 bfloat16 "$(tensors "$rows" 1 3), $(tensors 4096 2), $between" \
    "$(step add in_0=1 in_1=2 out_0=8), $(step gelu_fwd in_0=8 out_0=3)"
  graph swiglu_bf16 bfloat16 "$(tensors "$rows" 1 2 3), $between" \
    "$(step swish_fwd in_0=1 out_0=8), $(step mul in_0=8 in_1=2 out_0=3)"
  graph bias_residual_relu_nchw_fp16 half "$(tensors '128, 256, 56, 56' 1 3 4), $(tensors '1, 256, 1, 1' 2), $between" \
    "$(step add in_0=1 in_1=2 out_0=8), $(step add in_0=8 in_1=3 out_0=9), $(step relu_fwd in_0=9 out_0=4)"
  graph layernorm_bf16 bfloat16 "$(tensors "$rows" 1 4), $(tensors 4096 2 3), $epsilon" \
    "$(node Layernorm '' x=1 scale=2 bias=3 epsilon=7 y=4)"
  graph rmsnorm_fp32 float "$(tensors "$rows" 1 4), $(tensors '1, 4096' 2), $epsilon" \
    "$(node RMSNorm '' x=1 scale=2 epsilon=7 y=4)"
  graph batchnorm_inference_nhwc_fp16 half \
    "$(nhwc 1 128 256 56 56), $(nhwc 6 128 256 56 56), $(tensors '1, 256, 1, 1' 2 3 4 5)" \
    "$(node BatchnormInference '' x=1 mean=2 inv_variance=3 scale=4 bias=5 y=6)"
}

# measure FOLDER FLAG...: writes -o's CSV, in which column 2 is the graph, 7 the engine, 9 the verdict, 10 the median in
# ms, and 19 GB/s. A row that went wrong shows there, and so does not end the script.
rows=$folder/rows.csv
measure() { bench-graph --quiet --validate reference -o "$rows" --graph "$@" || [ -s "$rows" ]; }

# column GRAPH ENGINE NUMBER: nan unless that row passed its validation.
column() { awk -F, -v g="$1" -v e="$2" -v n="$3" '$2 == g && $7 == e && $9 == "passed" { x = $n } END { print x == "" ? "nan" : x }' "$rows"; }

# ratio A B
ratio() { if [[ $1$2 == *nan* ]]; then echo nan; else calculate "$1 / $2"; fi; }

names() { basename -s .json "$folder"/*.json; }

case $target in
  check)
    resnet_graphs
    shapes=("$folder"/*.json)
    for count in 1000 10000; do
      mkdir "$folder/$count"
      for ((i = 0; i < count; ++i)); do
        IFS= read -r -d '' text <"${shapes[i % ${#shapes[@]}]}" || true
        echo "$text" >"$folder/$count/$i.json"
      done
      tar -czf "$folder/$count.tar.gz" -C "$folder" $count
      # Most of the peak is the libraries' pages, of which a first run maps fewer.
      bench-graph --check --graph "$folder/$count.tar.gz" "$@" >/dev/null
      command time -o "$folder/$count.cost" -f '%e %M' bench-graph --check --graph "$folder/$count.tar.gz" "$@" | tail -1
    done
    read -r seconds kib <"$folder/1000.cost"
    read -r _ kib_for_more <"$folder/10000.cost"
    figure "--check of 1,000 graphs in a tarball, s" "$seconds" '< 1'
    # To two decimals, because the peak varies by some pages between equal runs.
    figure "its memory for 10,000 graphs, over that for 1,000" "$(printf %.2f "$(ratio "$kib_for_more" "$kib")")" '<= 1'
    ;;
  public)
    measure "${PUBLIC_GRAPHS:?}" --engine builtin "$@"
    files=$(find "$PUBLIC_GRAPHS" -name '*.json' | wc -l)
    passed=$(grep -c ',success,passed,' "$rows" || true)
    contradictory=$(grep -c 'contradicts itself' "$rows" || true)
    figure "files that contradict themselves" "$contradictory" '<= 1'
    figure "files validated, of the others" "$passed" "= $((files - contradictory))"
    ;;
  resnet)
    resnet_graphs
    measure "$folder" --engine pytorch,builtin --timer gpu --iters 10 "$@"
    product=1 speeds=()
    for name in $(names); do
      speed=$(ratio "$(column "$name" pytorch 10)" "$(column "$name" builtin 10)")
      echo "$name: $speed; $(column "$name" builtin 10) ms"
      speeds+=("$speed")
      if [[ $product$speed == *nan* ]]; then product=nan; else product=$(calculate "$product * $speed"); fi
    done
    [ "$product" = nan ] || product=$(calculate "$product ^ (1 / $(names | wc -l))")
    figure "builtin over pytorch, geometric mean of $(names | wc -l) convolutions" "$product" '>= 0.8'
    figure "the worst of them" "$(least "${speeds[@]}")" '>= 0.55'
    ;;
  memory)
    memory_graphs
    measure "$folder" --engine builtin --timer gpu --iters 10 "$@"
    copy=$(bench-stream --filter '^copy' --type fp32 --csv - |
      awk -F, 'NR == 1 { for (i = 1; i <= NF; ++i) at[$i] = i; next } { print $at["bytes"] / $at["median_s"] / 1e9 }')
    figure "stream copy, GB/s" "$copy"
    for name in $(names); do figure "$name, over that" "$(ratio "$(column "$name" builtin 19)" "$copy")" '>= 0.8'; done
    ;;
  *)
    echo "graphs.sh: the target is check, public, resnet or memory" >&2
    exit 2
    ;;
esac
