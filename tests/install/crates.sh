#!/usr/bin/env bash
# usage: tests/install/crates.sh [resolve] [oldest]
# Tries the Rust crates in new projects, with no lock file. zksync.sh does the same for quern-fflonk.
#   resolve   Cargo finds versions for each beside the crates that its users have, and one release of what they share
#   oldest    each passes `cargo check` on the oldest Rust that its manifest states
# QUERN_BUILD_DIR may name a build of the C library.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

crates=$PWD/bindings/rust
work=$PWD/build-crates

# project CRATE [DEPENDENCY...] makes a user's crate in $work/CRATE, and resolves it for the Rust on the PATH.
project() {
    mkdir -p "$work/$1/src"
    echo "use ${1//-/_} as _;" >"$work/$1/src/lib.rs"
    printf '%s\n' '[package]' 'name = "user"' 'edition = "2021"' 'resolver = "3"' '[workspace]' '[dependencies]' \
        "$1 = { path = \"$crates/$1\" }" "${@:2}" >"$work/$1/Cargo.toml"
    cargo generate-lockfile --quiet --manifest-path "$work/$1/Cargo.toml"
}

# beside CRATE SHARED DEPENDENCY... Types of two releases of the crate SHARED would not mix.
beside() {
    project "$1" "${@:3}"
    [[ $(grep -cx "name = \"$2\"" "$work/$1/Cargo.lock") == 1 ]] || die "$1 beside ${*:3} has not one release of $2"
    echo "$1 resolves beside ${*:3}"
}

trial_resolve() {
    need_rust
    beside quern quern-sys "quern-sys = { path = \"$crates/quern-sys\" }" 'fflonk-cuda = "=0.156.2"'
    beside quern-stwo stwo 'stwo-cairo-prover = "=1.3.0"'
    beside quern-openvm openvm-stark-backend 'openvm-stark-backend = "=2.0.0"'
    beside quern-openvm openvm-stark-backend 'openvm-sdk = "=2.0.2"'
    beside quern-openvm openvm-cuda-backend 'openvm-sdk = { version = "=2.0.2", features = ["cuda"] }' \
        '[features]' 'default = ["quern-openvm/cuda"]'
}

trial_oldest() {
    local crate rust
    for crate in quern-sys quern quern-stwo quern-openvm; do
        rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$crates/$crate/Cargo.toml")
        need_conda_packages "$tools/rust-$rust" "rust=$rust"
        (
            export PATH=$tools/rust-$rust/bin:$PATH CARGO_TARGET_DIR=$work/target-$rust CARGO_BUILD_JOBS=$jobs
            unset RUSTC_BOOTSTRAP
            [[ $crate != quern-stwo ]] || export RUSTC_BOOTSTRAP=1
            project "$crate"
            cargo check --quiet --manifest-path "$work/$crate/Cargo.toml"
        )
        echo "$crate builds on Rust $rust"
    done
}

need "${build_needs[@]}"
(($#)) || set -- resolve oldest
for trial; do
    "trial_$trial"
done
