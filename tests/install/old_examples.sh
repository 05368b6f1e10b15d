#!/usr/bin/env bash
# usage: old_examples.sh c BUILD | python PYTHON | rust
# Builds and runs the examples of release 0.1.0 against this tree, but for those that CHANGELOG.md says must change.
set -euo pipefail
release=2378c41
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export QUERN_DEVICE=cpu

if ! git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "skipped: this copy of quern lacks the history of commit $release"
    exit
fi
git -C "$root" archive "$release" | tar -x -C "$work"

# blocks LANGUAGE PAGE prints the page's examples in that language.
blocks() {
    awk -v start='```'"$1" '$0 == "```" { inside = 0 } inside; $0 == start { inside = 1 }' "$work/$2"
}

try_c() {
    local build example
    build=$(realpath "$1")
    blocks c README.md >"$work/examples/readme.c"
    rm "$work/examples/stacked.c" # quern_stacked_verify has lost an argument
    for example in "$work"/examples/*.c; do
        cc -std=c11 -Wall -Werror "$example" -I "$root/api" -o "$work/example" -L "$build" "-Wl,-rpath,$build" -lquern -lm
        env -C "$work/tests/fixtures/fflonk/tiny" "$work/example" >/dev/null
    done
}

# The interpreter must find quern and Qiskit.
try_python() {
    local page
    for page in README.md docs/python.md; do
        blocks python "$page" >"$work/example.py"
        [[ -s $work/example.py ]]
        env -C "$work/tests/fixtures/fflonk/tiny" "$1" -B "$work/example.py" >/dev/null
    done
}

try_rust() {
    cargo init --quiet --vcs none --edition 2021 --name user "$work/user"
    cp "$root/bindings/rust/Cargo.lock" "$work/user"
    cp "$work/bindings/rust/quern-stwo/examples/fibonacci.rs" "$work/user/src/main.rs"
    cat >>"$work/user/Cargo.toml" <<END
num-traits = "0.2"
quern-stwo = { path = "$root/bindings/rust/quern-stwo" }
stwo = { version = "2.3.0", features = ["prover"] }
stwo-constraint-framework = { version = "2.3.0", features = ["prover"] }
END
    cargo run --quiet --manifest-path "$work/user/Cargo.toml"
}

"try_$1" "${@:2}"
echo "passed: the examples of 0.1.0 in $1"
