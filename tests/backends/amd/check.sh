#!/usr/bin/env bash
# Runs `quern check` on the interpreter, and fails too unless that launches every kernel of the build.
#
# usage: tests/backends/amd/check.sh QUERN TARGET [OPTION...]
set -euo pipefail
(($# >= 2)) || { echo "usage: $0 QUERN TARGET [OPTION...]" >&2 && exit 2; }
here=$(dirname "$0")
log=$(mktemp)
trap 'rm -f "$log"' EXIT

QUERN_AMD_LAUNCHES=$log "$here/../amd.sh" "$2" "$1" check --device hip "${@:3}"
python3 -B "$here/unlaunched.py" "$1" "$2" "$log"
