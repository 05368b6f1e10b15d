#!/usr/bin/env bash
# usage: trials.sh installed BUILD MPIRUN | packages BUILD | fetched MPIRUN | pip | wheel FILE | crates
# Tries each way to get quern as a new user would, in a folder outside the checkout. `fetched`, `pip` and `crates` take
# the latest commit.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export QUERN_DEVICE=cpu

fail() {
    echo "$0: $*" >&2
    exit 1
}

# build_user_project MPIRUN CMAKE_OPTION...
build_user_project() {
    local launcher
    read -rd '' -a launcher <<<"$1" || true
    cp -r "$root/tests/install/user" "$work/user"
    cp -r "$root/examples" "$work/user"
    cmake -S "$work/user" -B "$work/user/build" "${@:2}" >/dev/null
    cmake --build "$work/user/build" --parallel "$(nproc)" --target shared static cluster kernel relinked >/dev/null
    "$work/user/build/shared"
    "$work/user/build/static"
    "$work/user/build/kernel"
    [[ $(env -C "$root/tests/fixtures/groth16/product" "$work/user/build/relinked") == '["33"]' ]] ||
        fail "quern::rapidsnark does not work"
    [[ $(ldd "$work/user/build/static") != *libquern* ]] || fail "quern::static links the shared library"
    [[ $("${launcher[@]}" -np 2 "$work/user/build/cluster") == "2 ranks" ]] || fail "quern::mpi does not work"
}

try_headers() {
    local header
    for header in "$1"/include/quern/*.h "$1"/include/quern/*/*.h; do
        [[ $header != */mpi.h ]] || continue
        cc -std=c11 -pedantic-errors -Wall -Wextra -Werror -I "$1/include" -fsyntax-only -x c "$header"
        c++ -std=c++11 -pedantic-errors -Wall -Wextra -Werror -I "$1/include" -fsyntax-only -x c++ "$header"
    done
}

try_pkg_config() {
    local flags
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name quern.pc)")
    export PKG_CONFIG_PATH
    read -ra flags < <(pkg-config --cflags --libs quern)
    cc "$root/examples/bell.c" -o "$work/bell" "${flags[@]}" -lm
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir quern) "$work/bell"
    read -ra flags < <(pkg-config --static --cflags --libs quern)
    cc "$root/examples/bell.c" -o "$work/bell" "${flags[@]/#-lquern/-l:libquern.a}"
    "$work/bell"
}

# The example finds the GPU compilers by itself, and OpenCL compiles the source that it has embedded.
try_kernel_example() {
    cp -r "$root/examples/kernel" "$work/my kernel"
    cmake -S "$work/my kernel" -B "$work/my kernel/build" "-DCMAKE_PREFIX_PATH=$1" >/dev/null
    cmake --build "$work/my kernel/build" --parallel "$(nproc)" >/dev/null
    mv "$work/my kernel/build/kernel" "$work"
    rm -r "$work/my kernel"
    "$work/kernel"
    QUERN_DEVICE=opencl "$work/kernel"
    "$root/tests/backends/amd.sh" gfx1100 "$work/kernel"
}

# completes WANTED WORD... says whether the last word completes to WANTED.
completes() {
    COMP_WORDS=("${@:2}")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _quern quern "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}', not '$1'"
}

try_manual_and_completion() {
    local page word
    page=$(groff -ww -man -Tascii -P-cbou "$1/share/man/man1/quern.1" 2>"$work/warnings")
    [[ ! -s $work/warnings ]] || fail "the manual page has faults: $(cat "$work/warnings")"
    for word in "quern fflonk prove" "--shots N" "--memory-limit SIZE" "EXIT STATUS"; do
        [[ $page == *"$word"* ]] || fail "the manual page lacks '$word'"
    done
    # shellcheck source=packaging/completion.bash
    source "$1/share/bash-completion/completions/quern"
    completes fflonk "$1/bin/quern" ff
    completes "vkey verify" "$1/bin/quern" fflonk v
    completes --shots "$1/bin/quern" sim --sh
    completes sim-qft "$1/bin/quern" bench sim-qf
    completes opencl "$1/bin/quern" demo --device o
}

# The tree is moved after it is installed.
trial_installed() {
    local prefix="$work/moved" launcher
    read -rd '' -a launcher <<<"$2" || true
    cmake --install "$1" --prefix "$work/first" >/dev/null
    mv "$work/first" "$prefix"
    "$prefix/bin/quern" demo >/dev/null
    "${launcher[@]}" -np 2 "$prefix/bin/quern" devices --mpi >/dev/null
    try_headers "$prefix"
    try_pkg_config "$prefix"
    try_manual_and_completion "$prefix"
    try_kernel_example "$prefix"
    build_user_project "$2" "-DCMAKE_PREFIX_PATH=$prefix"
}

# The packages are left in BUILD/packages.
trial_packages() {
    rm -rf "$1"/packages/{*.deb,*.tar.gz,_CPack_Packages}
    cpack --config "$1/CPackConfig.cmake" -B "$1/packages" >/dev/null
    tar -xf "$1"/packages/*.tar.gz -C "$work" --strip-components 1
    "$work/bin/quern" demo >/dev/null
    local deb=("$1"/packages/quern_*.deb)
    [[ $(dpkg-deb --field "${deb[0]}" Depends) != *mpi* ]] || fail "the main package depends on MPI"
    apt-get --simulate install "$(realpath "${deb[0]}")" "$(realpath "$1"/packages/quern-mpi_*.deb)" >/dev/null
    dpkg-deb --extract "${deb[0]}" "$work/deb"
    "$work/deb/usr/bin/quern" demo >/dev/null
}

trial_fetched() {
    build_user_project "$1" "-DREPOSITORY=file://$root" "-DTAG=$(git -C "$root" rev-parse HEAD)" "-DQUERN_WITHOUT=cuda;hip"
}

# try_pip NAME REQUIREMENT installs into a new environment.
try_pip() {
    local prefix=$work/$1
    python3 -m venv "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$2"
    "$prefix/bin/quern" demo >/dev/null
    [[ $("$prefix/bin/quern" uhash mine --header 00 --difficulty 2 --proofs 2 | grep -c '"proof"') == 2 ]] ||
        fail "uhash mine does not give two proofs"
    "$prefix/bin/python" - <<'END'
import importlib.metadata
import quern

sim = quern.Simulator(2)
sim.x(1)
assert list(sim.sample(1)) == [2]
assert quern.__version__ == importlib.metadata.version("quern")
files = {file.name for file in importlib.metadata.files("quern")}
assert {"py.typed", "_native.pyi", "LICENSE-MIT"} <= files and not {"libquern.a", "device.h"} & files
END
}

# The wheel is built from the source distribution, and its clone is gone before it is tried.
trial_pip() {
    cd "$work"
    export CMAKE_ARGS="-DQUERN_WITHOUT=cuda;hip"
    git clone --quiet "$root" clone
    try_pip from-clone ./clone
    try_pip from-git "git+file://$root@$(git -C "$root" rev-parse HEAD)"
    from-git/bin/pip install --quiet --disable-pip-version-check build==1.6.1
    from-git/bin/python -m build --outdir wheels clone >/dev/null
    rm -rf clone
    try_pip from-wheel "$(echo wheels/*.whl)[qiskit,pennylane]"
    from-wheel/bin/python -c 'from quern.qiskit import QuernSimulator; print(QuernSimulator().name)'
    from-wheel/bin/python -c 'import pennylane; print(pennylane.device("quern.qubit").name)'
}

# Nothing but the environment is on the PATH, so there is no compiler.
trial_wheel() {
    local wheel file found prefix=$work/environment
    wheel=$(realpath "$1")
    cd "$work"
    PIP_ONLY_BINARY=:all: try_pip environment "$wheel"
    for file in "$prefix"/lib/*/site-packages/quern/{quern,*.so*}; do
        found=$(ldd "$file" | grep -vE "=> $prefix/|linux-vdso|ld-linux|lib(c|m|dl|rt|pthread)\.so") || true
        [[ -z $found ]] || fail "${file##*/} needs of the system: $found"
    done
    PATH=$prefix/bin QUERN_DEVICE=auto quern check --small >/dev/null
    found=$(PATH=$prefix/bin quern devices)
    [[ $found != *QUERN_WITHOUT* && $found != *"build again"* ]] || fail "a back end is left out: $found"
    PATH=$prefix/bin QUERN_DEVICE=auto python -B -m unittest discover -s "$root/tests/python" -p test_proofs.py
}

# With no lock file, as a new project has none.
trial_crates() {
    local crate
    cargo init --quiet --vcs none --name user "$work"
    for crate in quern-sys quern quern-stwo quern-openvm quern-fflonk; do
        printf '%s = { git = "file://%s", rev = "%s" }\n' "$crate" "$root" "$(git -C "$root" rev-parse HEAD)" >>"$work/Cargo.toml"
    done
    cat >"$work/src/main.rs" <<'END'
use {quern_fflonk as _, quern_openvm as _, quern_stwo as _, quern_sys as _};
use quern::sim::{Circuit, Simulation};
use quern::uhash::{Hasher, Revision};

fn main() -> quern::Result<()> {
    let circuit = Circuit::parse(r#"include "stdgates.inc"; qubit q; x q;"#, &Default::default())?;
    let options = quern::Options { device: Some("cpu,cpu".into()), ..Default::default() };
    quern::team::Group::new(&options)?.run(|context| {
        assert_eq!(circuit.simulate(context, &Simulation::shots(5))?.counts["1"], 5);
        assert!(Hasher::shared(context, Revision::V0_5_1)?.search(b"", 0..=99, 1)?.is_some());
        Ok(())
    })?;
    Ok(())
}
END
    env -u QUERN_BUILD_DIR QUERN_CMAKE_ARGS="-DQUERN_WITHOUT=cuda;hip" CARGO_PROFILE_DEV_DEBUG=false \
        cargo run --quiet --manifest-path "$work/Cargo.toml"
}

"trial_$1" "${@:2}"
echo "passed: $1"
