"""Times whole jobs through the command, C, Python and Rust, from files or ordinary host memory.

It prints a table in ms, of medians of three runs. "Command" is a whole process, and "C, first" the like: a
new context and its first run. The other columns have a context that has run the job before. QUERN_DEVICE
chooses the device.
"""

import argparse
import contextlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import inputs
import python_jobs

import quern


def median_seconds(run: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
        inputs.NEW_KEY.unlink(missing_ok=True)
    return statistics.median(times[1:])


def driver_seconds(program: Path | None, job: inputs.Job, size: int) -> list[float | None]:
    """Of the first run, and of later ones."""
    words = subprocess.check_output([program, job.name, str(size)]).split() if program else []
    return [float(word) for word in words] or [None, None]


def run_command(words: list[str]) -> None:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode and "no nonce" not in done.stderr:
        raise RuntimeError(done.stderr)


def measure(options: argparse.Namespace, job: inputs.Job, size: int) -> list[float | None]:
    job.prepare(options.build, size)
    words = [str(options.build / "quern"), *job.command.format(size=size).split()]
    command = median_seconds(lambda: run_command(words)) if job.command else None
    first, later = driver_seconds(options.build / "survey", job, size)
    in_python = python_jobs.jobs(quern.Context(), size).get(job.name)
    python = median_seconds(in_python) if in_python else None
    return [command, first, later, python, driver_seconds(options.rust, job, size)[1]]


def cell(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="those whose names start so; by default all")
    parser.add_argument("--build", type=absolute, default="build", help="the folder of a build")
    parser.add_argument("--rust", type=absolute, help="the crate's example `survey`, built with --release")
    parser.add_argument("--sizes", type=int, choices=(1, 2, 3), default=3, help="how many, from the smallest")
    options = parser.parse_args()
    large = 3 if quern.Context().device.is_gpu else 2
    print("| job | size | command | C, first | C | Python | Rust |\n|---|---|---|---|---|---|---|")
    for job in inputs.JOBS:
        wanted = job.name.startswith(tuple(options.jobs or [""]))
        for size in sorted({*job.sizes[:2], job.sizes[large]})[: options.sizes] if wanted else []:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                cells = [f"`{job.name}`", f"{size:,} {job.unit}", *map(cell, measure(options, job, size))]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
