# shellcheck shell=bash
# The stages of .ci/run and ci/release. Each is a function stage_NAME, and builds in a folder of its own.
# shellcheck source=ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

hip_needs=(clang-19 lld-19 clang-tools-19 libllvm19 libamdhip64-dev)
opencl_needs=(ocl-icd-libopencl1 opencl-c-headers pocl-opencl-icd oclgrind)

mpi_needs=(libopenmpi-dev openmpi-bin)

# Ranks on loopback, which may be more than the cores.
open_mpirun="mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"

# Compiled OpenCL programs stay out of the user's own cache.
export XDG_CACHE_HOME=$PWD/build-cache QUERN_TOOLS=$tools

# run_stages "DEFAULT..." [NAME...] runs the named stages, or else the default ones. One that is written NAME&
# runs beside those after it.
run_stages() {
    local defaults name beside=() process
    read -ra defaults <<<"$1"
    shift
    (($#)) || set -- "${defaults[@]}"
    for name; do
        declare -F "stage_${name%&}" >/dev/null || die "there is no stage '$name'; there are: ${defaults[*]}"
    done
    need "${build_needs[@]}" "${test_needs[@]}"
    for name; do
        step "Stage $name"
        if [[ $name == *'&' ]]; then
            "stage_${name%&}" &
            beside+=($!)
        else
            "stage_$name"
        fi
    done
    for process in "${beside[@]}"; do
        wait "$process" || die "a stage that ran beside the others failed"
    done
    step "Passed: $*"
}

# strict_test FOLDER CUDA_VERSION [CMAKE OPTION...] is ci/test on the CPU, with every back end built.
strict_test() {
    need "${hip_needs[@]}" "${opencl_needs[@]}" "${mpi_needs[@]}"
    need_nvcc "$2"
    need_python_headers
    QUERN_BUILD=$1 QUERN_DEVICE=cpu ci/test -DQUERN_WERROR=ON "-DQUERN_REQUIRE=cuda;hip;opencl;mpi" \
        "-DQUERN_NVCC=$tools/cuda-$2/bin/nvcc" -DQUERN_PYTHON=ON "-DPython_EXECUTABLE=$(command -v python3)" "${@:3}"
}

# complete_test FOLDER CMAKE_OPTION builds the HIP stand-in too, so that ci/lint has flags for every file.
complete_test() {
    need_nvcc 12.9 # HIP's headers do not compile with CUDA 13
    strict_test "$1" 13.0 "-DQUERN_HIP_STAND_IN=$tools/cuda-12.9" "$2"
}

# The stages down to lint use the build that this one leaves.
stage_test() {
    complete_test build-ci -DQUERN_CUDA_TARGETS=90
}

# On PoCL or under the sanitizers these take minutes each, so ci/release runs them there.
slow_tests='runtime_faults|cli_bench|cli_fflonk'

# The back ends' own tests do not depend on QUERN_DEVICE.
stage_pocl() {
    QUERN_DEVICE=opencl run_tests build-ci --exclude-regex "^((amd|backends|hip|oclgrind|opencl)_|$slow_tests)"
}

# test_ranks FOLDER MPIRUN
test_ranks() {
    local size script launcher
    read -rd '' -a launcher <<<"$2" || true
    for size in 1 2 3 4; do
        timeout 600 "${launcher[@]}" -np "$size" "$1/tests/team/team_ranks" cpu,opencl
    done
    timeout 600 "${launcher[@]}" -np 3 "$1/tests/team/team_ranks" cpu
    timeout 600 "${launcher[@]}" -np 2 "$1/msm_ranks" 10 1
    for script in test_team test_sim_team; do
        QUERN_MPIRUN=$2 QUERN_DEVICE=opencl QUERN_PROGRAM=$PWD/$1/quern \
            python3 -B "tests/cli/$script.py"
    done
}

stage_mpi() {
    test_ranks build-ci "$open_mpirun"
}

stage_install() {
    need c++=g++ pkg-config=pkgconf groff=groff-base
    tests/install/trials.sh installed build-ci "$open_mpirun"
    tests/install/old_examples.sh c build-ci
}

# with_module FOLDER ENVIRONMENT ARGUMENT... runs that environment's Python with the build's module.
with_module() {
    PYTHONPATH=$PWD/$1/python "$tools/$2/bin/python" -B "${@:3}"
}

stage_python() {
    need_python_packages peers bench/requirements.txt
    QUERN_DEVICE=cpu with_module build-ci peers -m unittest discover -s tests/python
    QUERN_DEVICE=opencl with_module build-ci peers -m unittest discover -s tests/python -k Sharing -k Simulator -k Kernels
    PYTHONPATH=$PWD/build-ci/python tests/install/old_examples.sh python "$tools/peers/bin/python"
}

# Whole proofs on curves take Oclgrind minutes, so ci/release has those.
stage_oclgrind() {
    local operations
    mapfile -t operations < <(build-ci/quern check --small --device cpu |
        awk '$3 == "cases" && $1 !~ /^(all$|fflonk|groth16)/ { print $1 }')
    tests/backends/oclgrind.sh build-ci/quern check --small "${operations[@]}"
}

stage_amd() {
    local target
    for target in gfx942 gfx1100; do
        tests/backends/amd/check.sh build-ci/quern "$target" --small
    done
}

# A test of quern-sys runs it.
need_bindgen() {
    need libclang1-19 clang-19
    export LIBCLANG_PATH=/usr/lib/llvm-19/lib
}

# The cap on memory is tested on OpenCL, as the CPU has nowhere to fall back to.
stage_rust() {
    need_rust
    need_bindgen
    local cargo_test=(cargo test --manifest-path bindings/rust/Cargo.toml --locked --quiet --features quern/uhash-prover)
    QUERN_BUILD_DIR=$PWD/build-ci QUERN_DEVICE=cpu "${cargo_test[@]}" -- --nocapture
    QUERN_BUILD_DIR=$PWD/build-ci QUERN_DEVICE=opencl "${cargo_test[@]}" --test proofs a_memory_cap
    QUERN_BUILD_DIR=$PWD/build-ci QUERN_DEVICE=opencl "${cargo_test[@]}" --test kernels
}

stage_lint() {
    QUERN_BUILD_DIR=$PWD/build-ci QUERN_BUILD=build-ci QUERN_LINT_ALL=1 ci/lint
}

build_sanitized() {
    need "${hip_needs[@]}" "${opencl_needs[@]}"
    configure build-sanitize -DQUERN_SANITIZE=ON -DQUERN_CHECKED=ON -DQUERN_WERROR=ON "-DQUERN_WITHOUT=cuda;mpi" \
        -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=-O1 -g1"
    build build-sanitize
    export LSAN_OPTIONS=suppressions=$PWD/ci/leaks.txt:print_suppressions=0 UBSAN_OPTIONS=print_stacktrace=1
    # Otherwise the leak check sometimes crashes at exit, after PoCL has loaded its compiler.
    export ASAN_OPTIONS=intercept_tls_get_addr=0
}

stage_sanitize() {
    build_sanitized
    QUERN_DEVICE=cpu run_tests build-sanitize --exclude-regex "^(amd_|oclgrind_|opencl_syntax|cli_check\$|$slow_tests)"
    build-sanitize/quern check --small --device opencl
}
