# shellcheck shell=bash
# What the scripts in ci/ share: installing what is missing, and building. It moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools that do not come from the system's packages are kept here.
tools=${QUERN_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/quern-tools}
# shellcheck disable=SC2034 # used by the scripts that source this one
folder=${QUERN_BUILD:-build}
jobs=${QUERN_JOBS:-$(nproc)}

step() {
    printf '\n== %s (at %d s)\n' "$*" "$SECONDS" >&2
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

as_root() {
    if [[ $(id -u) == 0 ]]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo; run this as root, then try again: $*"
    fi
}

# Whether there is a command NAME, a header NAME.h, or for "package" the Debian package of that name.
present() {
    local thing=$1 package=$2
    case $thing in
    package) [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ;;
    *.h) "${CC:-cc}" -E -include "$thing" -x c /dev/null &>/dev/null ;;
    *) command -v "$thing" >/dev/null ;;
    esac
}

# need THING=PACKAGE... installs the packages of the things that are missing. A bare PACKAGE stands for itself.
need() {
    local item missing=() packages=()
    for item; do
        [[ $item == *=* ]] || item=package=$item
        if ! present "${item%%=*}" "${item#*=}"; then
            missing+=("${item#package=}")
            packages+=("${item#*=}")
        fi
    done
    ((${#packages[@]})) || return 0
    command -v apt-get >/dev/null ||
        die "please install: ${missing[*]%%=*} (the Debian packages are ${packages[*]})"
    step "Installing ${packages[*]}"
    # A source that is out of reach need not be one that these packages come from.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2
}

# shellcheck disable=SC2034 # used by the scripts that source this one
{
    build_needs=("${CC:-cc}=gcc" stdio.h=libc6-dev make=make cmake=cmake bison=bison flex=flex
        jansson.h=libjansson-dev)
    test_needs=(cmocka.h=libcmocka-dev gmp.h=libgmp-dev python3=python3 nm=binutils)
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    cmake -S . -B "$@" >&2
}

# build FOLDER [TARGET...]
build() {
    cmake --build "$1" --parallel "$jobs" ${2:+--target} "${@:2}" >&2
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() {
    ctest --output-on-failure --no-tests=error --parallel "$jobs" --test-dir "$@"
}

# need_conda_packages PREFIX PACKAGE... installs them there from conda-forge, unless that has been done.
need_conda_packages() {
    [[ ! -e $1/.complete ]] || return 0
    command -v micromamba >/dev/null || die "please install micromamba, which fetches $2 from conda-forge"
    step "Installing $2"
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
    touch "$1/.complete"
}

# check_opencl_in PREFIX DRIVER QUERN [NAME...] runs the small cases, with an empty cache, on the OpenCL driver of a
# conda environment. `quern devices` must describe it with the text DRIVER.
check_opencl_in() (
    cache=$(mktemp -d)
    trap 'rm -rf "$cache"' EXIT
    command=(env "OCL_ICD_VENDORS=$1/etc/OpenCL/vendors" "XDG_CACHE_HOME=$cache" "$3")
    [[ $("${command[@]}" devices) == *"$2"* ]] || die "quern does not find '$2'"
    "${command[@]}" check --small --device opencl "${@:4}"
)

# need_nvcc VERSION keeps nvcc and CUDA's headers in $tools/cuda-VERSION.
need_nvcc() {
    need g++=g++
    need_conda_packages "$tools/cuda-$1" cuda-{nvcc-impl,driver-dev,profiler-api}"=$1"
}

# need_python_packages NAME REQUIREMENTS keeps the virtual environment $tools/NAME in step with a file.
need_python_packages() {
    local prefix=$tools/$1
    ! cmp -s "$2" "$prefix/requirements.txt" || return 0
    need python3=python3
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv
    step "Installing $2"
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check --requirement "$2" >&2
    cp "$2" "$prefix/requirements.txt"
}

need_python_headers() {
    need python3=python3
    [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || need python3-dev
}

# need_node_packages NAME FOLDER keeps in $tools/NAME a copy of the folder's scripts, and the packages that it locks.
need_node_packages() {
    local prefix=$tools/$1
    need_conda_packages "$tools/node-22" nodejs=22
    export PATH=$tools/node-22/bin:$PATH
    mkdir -p "$prefix"
    cp "$2"/*.js "$2"/package*.json "$prefix"
    npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund --silent >&2
}

# Puts on the PATH a release of Rust, with rustfmt and clippy: the host's, if it is that, or else conda-forge's. The tests
# and the linter use 1.95, unless rust_version names another. Stwo uses unstable features, which RUSTC_BOOTSTRAP allows.
need_rust() {
    local version=${rust_version:-1.95}
    local prefix=$tools/rust-$version
    need "${CC:-cc}=gcc" stdio.h=libc6-dev
    export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/build-rust} CARGO_BUILD_JOBS=$jobs
    if [[ $(rustc --version 2>/dev/null) == "rustc $version."* ]] &&
        { cargo clippy --version && cargo fmt --version; } &>/dev/null; then
        return 0
    fi
    need_conda_packages "$prefix" "rust=$version"
    export PATH=$prefix/bin:$PATH
}
