#!/usr/bin/env bash
# usage: tests/kernel/compilers.sh BUILD
# Compiles users' kernels with NVRTC and hipRTC from conda-forge, and runs hipRTC's code on the AMD interpreter.
build=$(realpath "${1:?usage: $0 BUILD}")
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

need_conda_packages "$tools/nvrtc-12.9" cuda-nvrtc=12.9
need_conda_packages "$tools/nvrtc-13.0" cuda-nvrtc=13.0
need_conda_packages "$tools/hiprtc-6.3" hip-runtime-amd=6.3
export QUERN_HIPRTC=$tools/hiprtc-6.3/lib/libhiprtc.so.6

# With the compilers there, no test may be skipped.
run_all() {
    local output
    output=$("$@" 2>&1) || die "$* failed: $output"
    [[ $output != *SKIPPED* ]] || die "$* skipped a test: $output"
}

for library in nvrtc-12.9/lib/libnvrtc.so.12 nvrtc-13.0/lib/libnvrtc.so.13; do
    QUERN_NVRTC=$tools/$library run_all "$build/tests/test_kernel_vendors"
done
for target in gfx942 gfx1100; do
    for name in compile launch tune; do
        run_all tests/backends/amd.sh "$target" "$build/tests/test_kernel_$name"
    done
done
