"""usage: with_snarkjs.py FOLDER

Gives quern's Groth16 proofs to snarkjs and its Solidity verifier. FOLDER has a copy of tests/fflonk/outside,
after `npm ci`. QUERN_PROGRAM names the command, and QUERN_DEVICE the device.
"""

import shutil
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "cli"))
from fflonk import load
from groth16 import CIRCUITS, OUTPUTS, Groth16Test
from node import TOOLS, accepted_by_contract, node, snarkjs

INPUT = {"key": 2**250 + 9, "balance": 1000, "least": 999, "siblings": [3**150, 5**100], "sides": [1, 0]}


def run_ceremony(r1cs, power, zkey):
    snarkjs("powersoftau", "new", "bn128", power, "0.ptau")
    snarkjs("powersoftau", "contribute", "0.ptau", "1.ptau", "-e=for tests")
    snarkjs("powersoftau", "prepare", "phase2", "1.ptau", "2.ptau")
    snarkjs("groth16", "setup", r1cs, "2.ptau", "0.zkey")
    snarkjs("zkey", "contribute", "0.zkey", zkey, "-e=for tests")


class Snarkjs(Groth16Test):
    def try_circuit(self, zkey, wtns):
        files = "vkey.json", "public.json", "proof.json"
        self.groth16("vkey", zkey, "vkey.json")
        self.groth16("prove", zkey, wtns, *OUTPUTS)
        snarkjs("groth16", "verify", *files)
        # snarkjs's contract does not compile without a public signal.
        if load("vkey.json")["curve"] == "bn128" and load("public.json"):
            snarkjs("zkey", "export", "solidityverifier", zkey, "verifier.sol")
            calldata = self.groth16("calldata", *files).stdout
            self.assertEqual(calldata, snarkjs("zkey", "export", "soliditycalldata", *files[1:]))
            self.assertTrue(accepted_by_contract("verifier.sol", calldata))
            self.assertFalse(accepted_by_contract("verifier.sol", calldata, change_word=8))
        snarkjs("groth16", "prove", zkey, wtns, *OUTPUTS)
        self.groth16("verify", *files)

    def test_each_accepts_the_others_proofs_of_the_fixtures(self):
        for folder in CIRCUITS:
            with self.subTest(folder.name):
                self.try_circuit(folder / "circuit.zkey", folder / "witness.wtns")

    def test_a_circuit_of_circomlibs_parts(self):
        # The compiler sees only files under its working folder.
        shutil.copy(Path(__file__).with_name("membership.circom"), ".")
        shutil.copytree(TOOLS / "node_modules/circomlib/circuits", "circomlib/circuits")
        node("node_modules/circom2/cli.js", "membership.circom", "--O2", "--r1cs", "--wasm")
        text = {name: [*map(str, x)] if isinstance(x, list) else str(x) for name, x in INPUT.items()}
        snarkjs("wtns", "calculate", "membership_js/membership.wasm", self.file("input.json", text), "wtns")
        self.quern("r1cs", "check", "membership.r1cs", "wtns")
        run_ceremony("membership.r1cs", 11, "circuit.zkey")
        self.assertIn("--insecure-setup", self.refusal("groth16", "vkey", "0.zkey", "vkey.json"))
        self.try_circuit("circuit.zkey", "wtns")
        snarkjs("zkey", "export", "verificationkey", "circuit.zkey", "theirs.json")
        self.assertEqual(Path("vkey.json").read_text(), Path("theirs.json").read_text())


if __name__ == "__main__":
    unittest.main()
