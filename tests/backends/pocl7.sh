#!/usr/bin/env bash
# Runs `quern check --small` on PoCL 7.1, which miscompiles loops that Debian's PoCL gets right.
#
# usage: tests/backends/pocl7.sh QUERN [NAME...]
quern=$(realpath "${1:?usage: $0 QUERN [NAME...]}") || exit
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

need_conda_packages "$tools/pocl-7.1" pocl-cpu=7.1
check_opencl_in "$tools/pocl-7.1" "Portable Computing Language, driver 7.1" "$quern" "${@:2}"
