#!/usr/bin/env bash
# usage: tests/install/zksync.sh [resolve] [test]
# Tries the crate quern-fflonk as a ZKsync project would, on the oldest Rust that its manifest states:
#   resolve   Cargo finds versions for it beside ZKsync's GPU crates. They need CUDA, so they are not built
#   test      its tests pass with the release of fflonk that those pin, and with their feature `allocator`
# QUERN_BUILD_DIR may name a build of the C library.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../../ci/common.sh"

crate=$PWD/bindings/rust/quern-fflonk
work=$PWD/build-zksync
rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$crate/Cargo.toml")
gpu_release=0.156.2
pinned_fflonk=0.32.10

# project NAME REST makes a user's crate, whose manifest ends with more dependencies.
project() {
    mkdir -p "$work/$1/src"
    echo 'use quern_fflonk as _;' >"$work/$1/src/lib.rs"
    cat >"$work/$1/Cargo.toml" <<END
[package]
name = "$1"
edition = "2021"
rust-version = "$rust"
resolver = "3"

[workspace]

[dependencies]
quern-fflonk = { path = "$crate" }
$2
END
    cargo generate-lockfile --quiet --manifest-path "$work/$1/Cargo.toml"
}

trial_resolve() {
    local versions
    project beside "$(printf "%s = \"=$gpu_release\"\n" fflonk-cuda proof-compression shivini zksync-gpu-prover)"
    versions=$(sed -n '/^name = "fflonk"$/{n;s/version = "\(.*\)"/\1/p}' "$work/beside/Cargo.lock")
    [[ $versions == "$pinned_fflonk" ]] || die "expected fflonk $pinned_fflonk alone, and got: $versions"
}

trial_test() {
    project pinned "fflonk = { version = \"=$pinned_fflonk\", features = [\"allocator\"] }
serde_json = \"1\"

[[test]]
name = \"proofs\"
path = \"$crate/tests/proofs.rs\"

$(sed -n '/^\[profile/,$p' "$crate/Cargo.toml")"
    cargo test --quiet --manifest-path "$work/pinned/Cargo.toml" --test proofs
}

need "${build_needs[@]}"
need_conda_packages "$tools/rust-$rust" "rust=$rust"
export PATH=$tools/rust-$rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$work/target CARGO_BUILD_JOBS=$jobs
(($#)) || set -- resolve test
for trial; do
    step "quern-fflonk on Rust $rust: $trial"
    "trial_$trial"
done
