"""`quern r1cs` gives circom's counts, and the constraint that `snarkjs wtns check` names."""

import unittest

import iden3
from fflonk import CIRCOM, FIXTURES, SUMS, TINY, FflonkTest


class R1cs(FflonkTest):
    def test_info_gives_the_counts(self):
        circuit = self.file("r1cs", iden3.squares(9, 2)[0])
        counts = {"wires": 11, "constraints": 7, "outputs": 0, "public_inputs": 2, "private_inputs": 0}
        self.assertEqual(
            self.answer("r1cs", "info", circuit),
            {"curve": "bn128", **counts, "labels": 11, "custom_gates": False},
        )
        self.assertRegex(self.quern("r1cs", "info", circuit).stdout, r"constraints +7\n")

    def test_check_passes_satisfying_witnesses(self):
        for folder in (TINY, SUMS, FIXTURES / "poseidon"):
            self.quern("r1cs", "check", folder / "circuit.r1cs", folder / "witness.wtns")
        for r1cs, wtns in iden3.CIRCUITS.values():
            files = self.file("r1cs", r1cs), self.file("wtns", wtns)
            self.assertEqual(self.answer("r1cs", "check", *files), {"satisfied": True})

    def test_check_names_the_constraint_that_snarkjs_does(self):
        folder = CIRCOM / "constraint"
        words = "r1cs", "check", folder / "circuit.r1cs", folder / "unsatisfied.wtns"
        number = int((folder / "constraint.txt").read_text())
        self.assertIn(f"constraint {number}.", self.quern(*words, code=1).stdout)
        self.assertEqual(self.answer(*words, code=1), {"satisfied": False, "constraint": number})

    def test_either_file_may_be_a_pipe(self):
        r1cs, wtns = SUMS / "circuit.r1cs", SUMS / "witness.wtns"
        self.quern("r1cs", "check", "/dev/stdin", wtns, program=self.piping(r1cs))
        self.quern("r1cs", "check", r1cs, "/dev/stdin", program=self.piping(wtns))

    def test_bad_input_names_its_file(self):
        r1cs, wtns = TINY / "circuit.r1cs", TINY / "witness.wtns"
        gates = iden3.join(b"r1cs", {**iden3.split(r1cs.read_bytes())[1], 5: b"\1\0\0\0"})
        self.assertTrue(self.answer("r1cs", "info", self.file("gates", gates))["custom_gates"])
        for words, cause in [
            (("check", "gates", wtns), "^gates: .*custom gates"),
            (("check", wtns, r1cs), "witness.wtns: this is a witness"),
            (("check", r1cs, SUMS / "witness.wtns"), "39 values, but the circuit needs 4"),
            (("check", r1cs, self.file("zeros", iden3.wtns([0] * 4))), "^zeros: .*start with 1"),
            (("check", r1cs), "takes circuit.r1cs witness.wtns"),
            (("print", r1cs), "no 'print'"),
        ]:
            self.assertRegex(self.refusal("r1cs", *words), cause)


if __name__ == "__main__":
    unittest.main()
