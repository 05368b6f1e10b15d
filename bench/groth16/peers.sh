#!/usr/bin/env bash
# usage: bench/groth16/peers.sh FOLDER [PEER:LOG_SIZE[:SHAPE]...]
# Times Groth16 beside other provers, on the circuit of `quern bench groth16`, with each key loaded. FOLDER has quern,
# groth16_files and the drivers: quern-bench-risc0 for a CUDA card, and quern-bench-ark and quern-bench-gnark for the
# CPU. The shape is dense, or for risc0 also bits. Only quern's times include verifying.
set -euo pipefail
shopt -s inherit_errexit
folder=$(realpath "$1")
shift
(($#)) || set -- risc0:{20,22}:{dense,bits} {ark,gnark}:20
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# time_quern DEVICE LOG_SIZE SHAPE
time_quern() {
    local name=groth16
    [[ $3 == dense ]] || name+=-$3
    "$folder/quern" bench "$name" --device "$1" --log-size "$2" --repeat 5 | awk -v name="$name" '$1 == name { print $2 }'
}

# time_risc0 LOG_SIZE SHAPE proves from the same files. quern checks its proof, with the public signal of its own.
time_risc0() {
    local quern=("$folder/quern" groth16) ms
    QUERN_DEVICE=cuda "$folder/groth16_files" "$1" "$2"
    "${quern[@]}" vkey circuit.zkey vkey.json >/dev/null
    "${quern[@]}" prove circuit.zkey witness.wtns proof.json public.json --device cuda >/dev/null
    ms=$("$folder/quern-bench-risc0" circuit.zkey witness.wtns proof.json)
    if ! "${quern[@]}" verify vkey.json public.json proof.json >/dev/null; then
        echo "$0: risc0's proof, which took $ms ms, is not valid" >&2
        return 1
    fi
    echo "$ms"
}

declare -A ours
for job; do
    IFS=: read -r peer log_size shape <<<"$job"
    if [[ $peer == risc0 ]]; then
        device=cuda shape=${shape:-dense}
        theirs=$(time_risc0 "$log_size" "$shape")
    else
        device=cpu shape=dense
        theirs=$("$folder/quern-bench-$peer" "$log_size")
    fi
    title="2^$log_size $shape on $device"
    [[ ${ours[$title]:-} ]] || ours[$title]=$(time_quern "$device" "$log_size" "$shape")
    awk -v job="$title" -v peer="$peer" -v ours="${ours[$title]}" -v theirs="$theirs" \
        'BEGIN { printf "%s: quern %.1f ms, %s %.1f ms, ratio %.2f\n", job, ours, peer, theirs, theirs / ours }'
done
