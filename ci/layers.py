"""Fails on an include that points up the layers of docs/architecture.md, or past the runtime's interface."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the top. A file may include those of its own layer and of any below.
LAYERS = ["workloads", "formats", "algebra", "runtime", "backends", "kernels", "support", "api"]
ABOVE_RUNTIME = LAYERS[: LAYERS.index("runtime")]

# Users of the public API, which may also take the inline helpers of support/.
USERS = ["bindings", "cli", "bench", "examples", "mpi"]

# What the layers above the runtime may not include, and may not mention.
RUNTIME_INSIDES = re.compile(r"backends/|runtime/(memory|pool|sites|staging|devices)\.h")
RUNTIME_WORDS = re.compile(r"\btwins?\b|(context|runner)->(backend|device|memory)\b|\bqn_report_fallback\b")

# What the runtime and the back ends may not include: kernels other than their language.
WORKLOAD_CODE = re.compile(r"modules/|kernels/\w+/")


def layer_of(header: str) -> str:
    folder = header.split("/")[0]
    return "api" if folder == "quern" else folder


def may_include(source: str, header: str) -> bool:
    ours, theirs = layer_of(source), layer_of(header)
    if ours in USERS:
        if theirs == "kernels":  # installed, for their own kernels
            return True
        return theirs not in LAYERS or theirs in ("api", "support")
    if ours == theirs == "workloads":
        return source.split("/")[1] == header.split("/")[1]
    if ours == "kernels":
        return theirs == "kernels"
    if (RUNTIME_INSIDES if ours in ABOVE_RUNTIME else WORKLOAD_CODE).match(header):
        return False
    return theirs not in [*USERS, "tests", *LAYERS[: LAYERS.index(ours)]]


def faults(path: Path) -> Iterator[str]:
    source = path.relative_to(ROOT).as_posix()
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include "([^"]+)"', line)
        if include and not may_include(source, include[1]):
            yield f"{source}:{number}: may not include {include[1]}"
        if layer_of(source) in ABOVE_RUNTIME and (word := RUNTIME_WORDS.search(line)):
            yield f"{source}:{number}: '{word[0]}' is the runtime's own affair"


def main() -> None:
    paths = (path for folder in LAYERS + USERS for path in sorted((ROOT / folder).rglob("*.[chly]")))
    found = [fault for path in paths if "target" not in path.parts for fault in faults(path)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
