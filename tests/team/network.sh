#!/usr/bin/env bash
# usage: network.sh BUILD
# Runs the teams' tests with Open MPI over TCP, on four "hosts": network namespaces, each with a name of its own, joined
# by a bridge. They lie within namespaces of this script's, so nothing reaches or changes the real network.
set -euo pipefail
script=$(realpath "$0")

# mpirun's way to a host, in place of ssh: network.sh --on HOST COMMAND...
if [[ $1 == --on ]]; then
    exec ip netns exec "$2" unshare --uts sh -c "hostname $2 && ${*:3}"
elif [[ $1 != --inside ]]; then
    exec unshare --user --map-root-user --net --mount --pid --fork --mount-proc "$script" --inside "$(realpath "$1")"
fi
build=$2
hosts=(north east south west)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$0: $*" >&2
    exit 1
}

make_hosts() {
    local host number=1
    mount -t tmpfs none /run
    ip link set lo up
    ip link add switch type bridge
    ip address add 192.0.2.254/24 dev switch
    ip link set switch up
    for host in "${hosts[@]}"; do
        ip netns add "$host"
        ip link add "$host" master switch type veth peer name eth0 netns "$host"
        ip link set "$host" up
        ip -n "$host" address add "192.0.2.$((number++))/24" dev eth0
        ip -n "$host" link set eth0 up
        ip -n "$host" link set lo up
    done
}

# field SUBSCRIPTS prints a part of the JSON on standard input.
field() {
    python3 -c "import json, sys; print(json.load(sys.stdin)$1)"
}

bytes_sent_by() {
    ip -n "$1" -json -statistics link show eth0 | field '[0]["stats64"]["tx"]["bytes"]'
}

printf '#!/bin/sh\nexec "%s" --on "$@"\n' "$script" >"$work/reach"
chmod +x "$work/reach"
launcher=(mpirun.openmpi --allow-run-as-root --bind-to none --host "$(IFS=, && echo "${hosts[*]}")"
    --mca plm_rsh_agent "$work/reach" --mca plm_rsh_no_tree_spawn 1 --mca if_base_do_not_resolve 1 --mca rtc ^hwloc
    --mca pml ob1 --mca btl "self,tcp" --mca btl_tcp_if_include 192.0.2.0/24 --mca oob_tcp_if_include 192.0.2.0/24
    --mca mpi_yield_when_idle 1 -x XDG_CACHE_HOME -x QUERN_DEVICE)
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$work} QUERN_DEVICE=cpu

# The library's cases on ranks of two back ends, and the commands' tests.
try_every_case() {
    local script
    timeout 900 "${launcher[@]}" -np 3 "$build/tests/team/team_ranks" cpu : -np 1 "$build/tests/team/team_ranks" opencl
    for script in test_team test_sim_team; do
        QUERN_MPIRUN=${launcher[*]} QUERN_PROGRAM=$build/quern python3 -B "$(dirname "$0")/../cli/$script.py"
    done
    (($(bytes_sent_by east) > 1 << 20)) || fail "the ranks' data did not cross the bridge"
}

# A state of 16 MiB, half of it on OpenCL and behind 20 Mbit/s. Its counts must be those of one device.
try_a_slow_link() {
    local circuit=$work/ring.qasm qubit before alone together
    echo 'include "stdgates.inc"; qubit[20] q; h q;' >"$circuit"
    for qubit in {0..19}; do
        echo "cp(0.3) q[$qubit], q[$(((qubit + 1) % 20))]; rx(0.2) q[$qubit]; h q[$qubit];"
    done >>"$circuit"
    local sim=("$build/quern" sim "$circuit" --shots 200 --seed 1 --json)
    tc -n east qdisc add dev eth0 root tbf rate 20mbit burst 32k latency 200ms
    before=$(bytes_sent_by east)
    alone=$("${sim[@]}" --device cpu | field '["counts"]')
    together=$(timeout 300 "${launcher[@]}" -np 1 "${sim[@]}" --device cpu --mpi : \
        -np 1 "${sim[@]}" --device opencl --mpi | field '["counts"]')
    tc -n east qdisc delete dev eth0 root
    [[ $together == "$alone" ]] || fail "over a slow link the counts differ"
    (($(bytes_sent_by east) - before >= 4 << 20)) || fail "the state did not cross the slow link"
}

try_a_rank_that_dies() {
    local job victim code=0
    timeout 120 "${launcher[@]}" -np 3 "$build/quern" uhash mine --header 00 --difficulty 4 --device cpu --mpi \
        >"$work/proofs" 2>"$work/log" &
    job=$!
    until [[ -s $work/proofs ]]; do
        kill -0 "$job" || fail "the miners did not start: $(cat "$work/log")"
        sleep 0.2
    done
    victim=$(grep -Fx -f <(ip netns pids south) <(pgrep -x quern))
    kill -KILL "$victim"
    wait "$job" || code=$?
    ((code != 0 && code != 124)) || fail "after a rank died, mpirun ended with $code"
    timeout 20 sh -c 'while pgrep -x -r D,R,S quern >/dev/null; do sleep 0.2; done' || fail "a rank outlived its team"
}

make_hosts
for trial in try_a_rank_that_dies try_a_slow_link try_every_case; do
    "$trial"
    echo "passed: $trial"
done
