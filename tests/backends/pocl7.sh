#!/usr/bin/env bash
# Runs `quern check --small` on PoCL 7.1, which miscompiles loops that Debian's PoCL gets right.
#
# usage: tests/backends/pocl7.sh QUERN [NAME...]
quern=$(realpath "${1:?usage: $0 QUERN [NAME...]}") || exit
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

need_conda_packages "$tools/pocl-7.1" pocl-cpu=7.1
cache=$(mktemp -d)
trap 'rm -rf "$cache"' EXIT
export OCL_ICD_VENDORS=$tools/pocl-7.1/etc/OpenCL/vendors XDG_CACHE_HOME=$cache

[[ $("$quern" devices) == *"Portable Computing Language, driver 7.1"* ]] || die "quern does not find PoCL 7.1"
"$quern" check --small --device opencl "${@:2}"
