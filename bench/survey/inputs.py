"""The survey's jobs: their sizes, their files, and their command lines."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

FIRST_POWER = 80  # the offset in the ptau that fflonk_files writes
NEW_KEY = Path("new.zkey")  # removed between runs, as replacing a file waits for the disk


def circuit(_build: Path, qubits: int) -> None:
    lines = ['include "stdgates.inc";', "input float theta;", f"qubit[{qubits}] q;"]
    for step in range(6 * qubits):
        qubit = step % qubits
        lines.append(f"ry(theta * {1 + step / 7}) q[{qubit}]; cx q[{qubit}], q[{(qubit + 1) % qubits}];")
    Path("circuit.qasm").write_text("\n".join([*lines, f"bit[{qubits}] c = measure q;"]))
    strings = [
        [{"name": "pauli", "qubits": [0, 1], "params": [string]}] for string in ("II", "XI", "IY", "ZZ")
    ]
    error = {"type": "qerror", "operations": ["cx"], "instructions": strings}
    Path("noise.json").write_text(json.dumps({"errors": [error | {"probabilities": [0.997] + 3 * [0.001]}]}))


def run(program: Path, words: str) -> None:
    subprocess.run([program, *words.split()], check=True, stdout=subprocess.DEVNULL)


def proof_files(build: Path, protocol: str, log_rows: int) -> None:
    run(build / f"{protocol}_files", str(log_rows))
    if protocol == "fflonk":
        run(build / "quern", command(protocol, "setup"))
        NEW_KEY.rename("circuit.zkey")
    for action in ("vkey", "prove"):
        run(build / "quern", command(protocol, action))


def command(protocol: str, action: str) -> str:
    files = {
        "setup": f"circuit.r1cs powers.ptau {NEW_KEY}",
        "vkey": "circuit.zkey vkey.json",
        "prove": "circuit.zkey witness.wtns proof.json public.json",
        "verify": "vkey.json public.json proof.json",
    }
    return f"{protocol} {action} {files[action]} --insecure-setup"


def write_words(count: int, bits: int) -> None:
    np.random.default_rng(1).integers(0, 2**bits - 1, count, np.uint32).tofile("words.bin")


def write_scalars(count: int) -> None:
    limbs = np.random.default_rng(1).integers(0, 2**64, (count, 4), np.uint64)
    limbs[:, 3] >>= 3
    limbs.tofile("words.bin")


def points(build: Path, count: int) -> None:
    write_scalars(count)
    run(build / "fflonk_files", str(max((count // 9).bit_length(), 3)))
    np.fromfile("powers.ptau", np.uint64, 8 * count, offset=FIRST_POWER).tofile("bases.bin")


class Job(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, int, int, int]
    """Tiny, middling, large on a CPU, and large on a GPU. No benchmark has them."""
    prepare: Callable[[Path, int], None]
    """Writes its files in the current folder, with the programs of a build."""
    command: str = ""


def proof_job(protocol: str, action: str, sizes: tuple[int, int, int, int]) -> Job:
    def prepare(build: Path, log_rows: int) -> None:
        proof_files(build, protocol, log_rows)

    return Job(f"{protocol}-{action}", "log rows", sizes, prepare, command(protocol, action))


SHOTS = "sim circuit.qasm --input theta=0.3 --shots 1000"
GRADIENT = "sim circuit.qasm --parameter theta=0.3 --observable Z0*Z1+X0 --gradient"
SEARCH = f"uhash search --header {b'survey'.hex()} --difficulty 200 --count {{size}}"
JOBS = [
    Job("counts", "qubits", (3, 17, 23, 29), circuit, SHOTS),
    Job("noise", "qubits", (3, 11, 17, 23), circuit, f"{SHOTS} --noise noise.json"),
    Job("gradient", "qubits", (3, 15, 21, 27), circuit, GRADIENT),
    Job("state", "qubits", (3, 17, 23, 27), lambda *_: None),
    Job("density", "qubits", (3, 7, 11, 14), lambda *_: None),
    proof_job("groth16", "prove", (5, 13, 17, 21)),
    proof_job("groth16", "verify", (5, 5, 5, 5)),
    proof_job("fflonk", "setup", (5, 11, 15, 19)),
    proof_job("fflonk", "prove", (5, 11, 15, 19)),
    proof_job("fflonk", "verify", (5, 5, 5, 5)),
    Job("msm", "points", (3, 3000, 280_000, 9_000_000), points),
    Job("ntt", "log size", (3, 13, 21, 25), lambda _, log_size: write_scalars(2**log_size)),
    Job("commit", "log rows", (3, 13, 19, 23), lambda _, log_rows: write_words(37 * 2**log_rows, 31)),
    Job("chains", "segments", (3, 700, 30_000, 3_000_000), lambda _, count: write_words(70 * count, 31)),
    Job("uhash", "nonces", (1, 50, 1500, 150_000), lambda *_: None, SEARCH),
]
