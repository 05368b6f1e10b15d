#!/usr/bin/env bash
# Runs a command with an interpreter of AMD's machine code as its HIP runtime, and QUERN_DEVICE=hip.
# The interpreter is built on first use, and kept in QUERN_TOOLS. Where it stops a run, the status is 70.
#
# usage: tests/backends/amd.sh TARGET COMMAND...
set -euo pipefail

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 2
}

(($# >= 2)) || die "usage: $0 TARGET COMMAND..."
targets=(gfx90a gfx942 gfx1030 gfx1100 gfx1201)
[[ " ${targets[*]} " == *" $1 "* ]] || die "there is no target '$1'; there are: ${targets[*]}"

root=$(realpath "$(dirname "$(realpath "$0")")/../..")
sources=$root/tests/backends/amd
command -v "${CC:-cc}" >/dev/null || die "please install a C compiler, to build the interpreter"
compile=("${CC:-cc}" -std=c11 -O2 -ftree-vectorize -ffp-contract=off -fPIC -fvisibility=hidden -D_GNU_SOURCE)
[[ $(uname -m) != x86_64 ]] || compile+=(-march=native)
# The compiler's macros tell its version, and the processor's instructions.
digest=$({ "${compile[@]}" -dM -E - </dev/null | sort && cat "$0" "$sources"/*.[ch] "$root/backends/hip/api.h"; } | sha256sum)
tools=${QUERN_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/quern-tools}
folder=$(realpath -m "$tools/amd-interpreter/${digest:0:16}")

if [[ ! -e $folder/libamdhip64.so.7 ]]; then
    mkdir -p "$folder" || die "set QUERN_TOOLS to a folder that can be written"
    "${compile[@]}" -shared -I"$root" "$sources"/*.c -o "$folder/partial-$$" -lm -ldl -pthread >&2
    mv "$folder/partial-$$" "$folder/libamdhip64.so.7"
fi

export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} QUERN_AMD_TARGET=$1 QUERN_DEVICE=hip
exec "${@:2}"
