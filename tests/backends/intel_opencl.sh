#!/usr/bin/env bash
# Runs `quern check --small` on Intel's OpenCL runtime for x86-64 processors, whose licence is proprietary.
#
# usage: tests/backends/intel_opencl.sh QUERN [NAME...]
quern=$(realpath "${1:?usage: $0 QUERN [NAME...]}") || exit
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

need_conda_packages "$tools/intel-opencl" intel-opencl-rt=2026.2
# It needs its own libstdc++, and another driver may have loaded the system's first.
export LD_LIBRARY_PATH=$tools/intel-opencl/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
check_opencl_in "$tools/intel-opencl" "Intel(R) OpenCL, driver 2026" "$quern" "${@:2}"
