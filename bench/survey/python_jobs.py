"""The survey's jobs through the Python package, on the files in the current folder."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import quern
from quern import fflonk, groth16, uhash
from quern.curves import BN254

LAYERS = 6
TURN = np.array([[0.6, 0.8j], [0.8j, 0.6]])


def with_layers(sim: quern.Simulator, channel: quern.Channel | None = None) -> quern.Simulator:
    for qubit in list(range(sim.qubits)) * LAYERS:
        sim.gate(TURN, [qubit])
        sim.x((qubit + 1) % sim.qubits, controls=[qubit])
        if channel:
            sim.channel(channel, [qubit])
    return sim


def prove(key: groth16.ProvingKey | fflonk.ProvingKey) -> None:
    key.vkey.save_proof(key.prove("witness.wtns"), "proof.json", "public.json")


def verify(vkey: groth16.VerificationKey | fflonk.VerificationKey) -> None:
    if not vkey.verify(vkey.load_proof("proof.json", "public.json")):
        raise ValueError("the proof is not valid")


def jobs(context: quern.Context, size: int) -> dict[str, Callable[[], object]]:
    words, bases = (
        np.fromfile(name, np.uint64) if Path(name).exists() else np.empty(0, np.uint64)
        for name in ("words.bin", "bases.bin")
    )
    qasm, theta = Path("circuit.qasm"), {"theta": 0.3}

    def counts(noise: quern.Noise | None) -> dict[str, int]:
        return quern.simulate(quern.Circuit(qasm, inputs=theta, noise=noise), 1000, context).counts

    def gradient() -> object:
        ansatz = quern.Ansatz.from_circuit(quern.Circuit(qasm, free_inputs=theta))
        return ansatz.gradients([0.3], quern.Observable({(0, 3): 1, (1, 0): 1}), device=context)

    def density() -> object:
        rho = quern.Simulator(size, context, density=True)
        return with_layers(rho, quern.Channel.depolarizing(0.01)).density([0, 1])

    return {
        "counts": lambda: counts(None),
        "noise": lambda: counts(quern.Noise.load(Path("noise.json"))),
        "gradient": gradient,
        "state": lambda: with_layers(quern.Simulator(size, context)).read(),
        "density": density,
        "groth16-prove": lambda: prove(
            groth16.ProvingKey("circuit.zkey", context, one_proof=True, insecure_setup=True)
        ),
        "groth16-verify": lambda: verify(groth16.VerificationKey.load("vkey.json", insecure_setup=True)),
        "fflonk-setup": lambda: fflonk.setup("circuit.r1cs", "powers.ptau", "new.zkey", context),
        "fflonk-prove": lambda: prove(fflonk.ProvingKey("circuit.zkey", context)),
        "fflonk-verify": lambda: verify(fflonk.VerificationKey.load("vkey.json")),
        "msm": lambda: BN254.g1.msm(bases.reshape(-1, 2, 4), words.reshape(-1, 4), context),
        "ntt": lambda: BN254.ntt(words.reshape(-1, 4), context),
        "uhash": lambda: uhash.Hasher(context).search(b"survey", 200, last=size - 1),
    }
