"""usage: with_snarkjs.py FOLDER

Runs quern beside snarkjs and its Solidity verifier. FOLDER has a copy of this folder, after `npm ci`.
QUERN_PROGRAM names the command, and QUERN_DEVICE the device.
"""

import hashlib
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "cli"))
import iden3
from fflonk import FIXTURES, PTAU, SMALL_PTAU, FflonkTest, load
from node import accepted_by_contract, node, snarkjs

PROVE = ("prove", "our.zkey", "wtns", "proof.json", "public.json")
VERIFY = ("verify", "vkey.json", "public.json", "proof.json")


def circuits():
    for name in ("tiny", "sums", "poseidon"):
        yield name, [(FIXTURES / name / file).read_bytes() for file in ("circuit.r1cs", "witness.wtns")]
    yield from iden3.CIRCUITS.items()


class Snarkjs(FflonkTest):
    def test_keys_are_equal_and_each_accepts_the_others_proofs(self):
        for name, (r1cs, wtns) in circuits():
            with self.subTest(name):
                inputs = self.file("r1cs", r1cs), SMALL_PTAU if name == "tiny" else PTAU
                self.file("wtns", wtns)
                snarkjs("fflonk", "setup", *inputs, "their.zkey")
                theirs = Path("their.zkey").read_bytes()
                self.assertEqual(hashlib.sha256(theirs).hexdigest(), load(FIXTURES / "zkeys.json")[name])
                self.fflonk("setup", *inputs, "our.zkey")
                self.assertTrue(Path("our.zkey").read_bytes() == theirs)
                self.fflonk("vkey", "our.zkey", "vkey.json")
                self.fflonk(*PROVE)
                snarkjs("fflonk", *VERIFY)
                snarkjs("fflonk", *PROVE)
                self.fflonk(*VERIFY)

    def test_the_solidity_verifier_accepts_our_proof_and_needs_its_hint(self):
        for name in ("tiny", "sums"):
            zkey = FIXTURES / name / "circuit.zkey"
            snarkjs("zkey", "export", "solidityverifier", zkey, "verifier.sol")
            self.fflonk("prove", zkey, FIXTURES / name / "witness.wtns", "proof.json", "public.json")
            calldata = self.fflonk("calldata", FIXTURES / name / "vkey.json", *VERIFY[2:]).stdout
            self.assertTrue(accepted_by_contract("verifier.sol", calldata))
            self.assertFalse(accepted_by_contract("verifier.sol", calldata, change_word=23))

    def test_noble_gives_the_pairings_fixture(self):
        self.assertEqual(node("vectors.js"), (FIXTURES / "../bn254/noble.json").read_text())
        for curve in ("bn128", "bls12381"):
            self.assertEqual(node("curves.js", curve), (FIXTURES / f"../curves/{curve}.json").read_text())


if __name__ == "__main__":
    unittest.main()
