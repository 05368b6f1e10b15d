#!/usr/bin/env python3
"""Times the whole `quern fflonk setup` and `prove` commands, with their peak host memory.

With --snarkjs, it times snarkjs's prover on the same files and cores, and each verifies the other's proof.
QUERN_DEVICE chooses the device. The files take 3 KB a row, and are in the page cache.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: float


def run(command: list[str], folder: Path) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{shlex.join(command)} failed")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)


def report(name: str, costs: list[Cost], rows: int) -> Cost:
    walls = [cost.wall for cost in costs]
    cpu = statistics.median(cost.cpu for cost in costs)
    cost = Cost(statistics.median(walls), cpu, max(cost.peak_bytes for cost in costs))
    print(
        f"{name}: {cost.wall:.2f} s ({min(walls):.2f} to {max(walls):.2f}), CPU {cost.cpu:.2f} s, "
        f"peak {cost.peak_bytes / 1e6:.0f} MB, {cost.peak_bytes / rows:.0f} bytes a row",
        flush=True,
    )
    return cost


def measure(options: argparse.Namespace, folder: Path) -> None:
    build, rows = options.build.resolve(), 2**options.log_size
    quern = [str(build / "quern"), "fflonk"]
    prove = ["prove", "circuit.zkey", "witness.wtns", "proof.json", "public.json"]
    verify = ["verify", "vkey.json", "public.json", "proof.json"]
    run([str(build / "fflonk_files"), str(options.log_size)], folder)
    report("setup", [run([*quern, "setup", "circuit.r1cs", "powers.ptau", "circuit.zkey"], folder)], rows)
    run([*quern, "vkey", "circuit.zkey", "vkey.json"], folder)
    ours = report("prove", [run([*quern, *prove], folder) for _ in range(options.repeat)], rows)
    report("verify", [run([*quern, *verify], folder)], rows)
    if options.keep:
        for name in verify[1:]:
            shutil.copy(folder / name, options.keep / name)
    if options.snarkjs:
        snarkjs = [*shlex.split(options.snarkjs), "fflonk"]
        run([*snarkjs, *verify], folder)
        theirs = report("snarkjs prove", [run([*snarkjs, *prove], folder)], rows)
        run([*quern, *verify], folder)
        wall, cpu = theirs.wall / ours.wall, theirs.cpu / ours.cpu
        print(f"snarkjs / quern: {wall:.1f} in wall time, {cpu:.1f} in CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log_size", type=int, help="of the number of rows")
    parser.add_argument(
        "--build", type=Path, default=Path("build"), help="the folder with quern and fflonk_files"
    )
    parser.add_argument("--repeat", type=int, default=3, help="runs of prove")
    parser.add_argument("--snarkjs", help="how to start snarkjs, from any folder")
    parser.add_argument(
        "--keep", type=Path, help="a folder that gets our last proof, with its vkey and publics"
    )
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
