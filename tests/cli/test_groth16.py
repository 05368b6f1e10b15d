"""`quern groth16` gives snarkjs's files, accepts its proofs and no changed copy, and names each fault."""

import os
import struct
import unittest
from pathlib import Path

import iden3
from fflonk import TINY, load
from groth16 import BLS, CIRCUITS, FIXTURES, OUTPUTS, PRODUCT, Groth16Test

ZKEY, WTNS = PRODUCT / "circuit.zkey", PRODUCT / "witness.wtns"
NAMES = "vkey.json", "public.json", "proof.json"


class Files(Groth16Test):
    def test_keys_signals_and_calldata_are_those_of_snarkjs(self):
        for folder in CIRCUITS:
            with self.subTest(folder.name):
                self.groth16("vkey", folder / "circuit.zkey", "vkey.json")
                self.groth16("prove", folder / "circuit.zkey", folder / "witness.wtns", *OUTPUTS)
                for name in NAMES[:2]:
                    self.assertEqual(Path(name).read_text(), (folder / name).read_text())
                self.groth16("verify", *NAMES)
                theirs = [folder / name for name in NAMES]
                self.assertEqual(self.answer("groth16", "verify", *theirs), {"valid": True})
                if folder == BLS:
                    self.assertIn("BN254 alone", self.refusal("groth16", "calldata", *theirs))
                else:
                    expected = (folder / "calldata.txt").read_text()
                    self.assertEqual(self.groth16("calldata", *theirs).stdout, expected)

    def test_a_witness_may_be_piped_to_one_device_or_a_group(self):
        for more in ([], ["--device", "cpu,cpu"]):
            words = "groth16", "prove", ZKEY, "/dev/stdin", *OUTPUTS, *more
            answer = self.answer(*words, program=self.piping(WTNS))
            self.assertEqual((answer["curve"], answer["power"], answer["publics"]), ("bn128", 2, 1))
            self.groth16("verify", PRODUCT / "vkey.json", *NAMES[1:])

    def test_a_small_key_starts_no_card(self):
        self.assertFalse(self.seeks_drivers("groth16", "prove", ZKEY, WTNS, *OUTPUTS))

    def test_sections_may_lie_past_4_gb(self):
        magic, sections = iden3.split(ZKEY.read_bytes())
        with Path("large.zkey").open("wb") as file:
            file.write(magic + struct.pack("<IIIQ", 1, len(sections) + 1, 99, 5 << 30))
            file.seek(5 << 30, os.SEEK_CUR)
            file.write(iden3.join(magic, sections)[12:])
        self.groth16("prove", "large.zkey", WTNS, *OUTPUTS)
        self.groth16("verify", PRODUCT / "vkey.json", *NAMES[1:])

    def test_a_key_with_no_contribution_needs_the_option(self):
        initial = PRODUCT / "initial.zkey"
        for words in (("vkey", initial, "vkey.json"), ("prove", initial, WTNS, *OUTPUTS), ("verify", *NAMES)):
            self.assertRegex(self.refusal("groth16", *words), "nobody has contributed.*--insecure-setup")
            self.groth16(*words, "--insecure-setup")


class Refusals(Groth16Test):
    def refused(self, cause, *words):
        before = {path: path.read_bytes() for path in Path().iterdir()}
        self.assertRegex(self.refusal("groth16", *words), cause)
        self.assertEqual({path: path.read_bytes() for path in Path().iterdir()}, before)

    def test_an_unsatisfied_witness_gives_no_proof_and_r1cs_check_says_why(self):
        for folder in (PRODUCT, BLS):
            zkey, r1cs, wrong = folder / "circuit.zkey", folder / "circuit.r1cs", folder / "unsatisfied.wtns"
            blame = "unsatisfied.wtns: .*witness.*or the key.*quern r1cs check"
            for more in ([], ["--device", "cpu,cpu"]):
                self.refused(blame, "prove", zkey, wrong, *OUTPUTS, *more)
            self.assertIn("constraint", self.quern("r1cs", "check", r1cs, wrong, code=1).stdout)
            self.quern("r1cs", "check", r1cs, folder / "witness.wtns")
            self.assertEqual(self.answer("r1cs", "info", r1cs)["curve"], load(folder / "vkey.json")["curve"])

    def test_files_of_another_kind_are_named(self):
        for cause, zkey, wtns in (
            ("key for fflonk, not Groth16", TINY / "circuit.zkey", WTNS),
            ("this is a witness", WTNS, ZKEY),
            ("7 values, but the key needs 4", ZKEY, FIXTURES / "linear/witness.wtns"),
            ("another curve or field than BN254.*it is for BLS12-381", ZKEY, BLS / "witness.wtns"),
        ):
            self.refused(cause, "prove", zkey, wtns, *OUTPUTS)
        vkey, public, proof = (PRODUCT / name for name in NAMES)
        self.refused("file of fflonk, not of Groth16", "verify", TINY / "vkey.json", public, proof)
        self.refused("is a Groth16 proof, where a list", "verify", vkey, proof, public)
        self.refused("it is for BLS12-381", "verify", vkey, public, BLS / "proof.json")
        self.refused("keys come from snarkjs", "setup", "circuit.r1cs")

    def test_a_cut_or_miscounted_zkey_is_called_so(self):
        data = ZKEY.read_bytes()
        self.refused("cut short: section 10", "vkey", self.file("zkey", data[:-1]), "vkey.json")
        for cause, section, offset, count in (
            ("section 5 has 256 bytes", 2, 72, 5),
            ("too few for its 4 public", 2, 76, 4),
            ("not a power of two", 2, 80, 6),
            (r"2\^28 rows", 2, 80, 1 << 28),
            ("section 4 has", 4, 0, 2**32 - 1),
        ):
            zkey = self.file("zkey", iden3.patched(data, section, offset, struct.pack("<I", count)))
            self.refused(cause, "prove", zkey, WTNS, *OUTPUTS)

    def test_a_point_off_the_curve_is_blamed_on_the_zkey(self):
        zkey = self.file("zkey", iden3.patched(ZKEY.read_bytes(), 9, 64, bytes(8)))
        self.refused("zkey: the key is damaged: base 1 ", "prove", zkey, WTNS, *OUTPUTS)

    def test_an_output_replaces_only_its_own_kind(self):
        zkey, other = self.file("zkey", ZKEY.read_bytes()), self.file("other", load(TINY / "proof.json"))
        self.refused("would replace a proving key", "prove", zkey, WTNS, zkey, "public.json")
        self.refused("not a Groth16 proof", "prove", zkey, WTNS, other, "public.json")
        self.refused("a file each", "prove", zkey, WTNS, "both", "both")


class Verifier(Groth16Test):
    def verify(self, code, **changed):
        paths = [PRODUCT / name for name in NAMES]
        paths = [self.file(p.name, changed[p.stem]) if p.stem in changed else p for p in paths]
        return self.groth16("verify", *paths, code=code).stderr

    def test_rapidsnarks_proof_has_no_curve_and_may_end_in_nuls(self):
        text = (PRODUCT / "proof.json").read_bytes().replace(b',\n "curve": "bn128"', b"")
        self.assertNotIn(b"curve", text)
        self.verify(0, proof=text + bytes(9))

    def test_a_signal_plus_r_and_other_changes_are_rejected(self):
        proof = load(PRODUCT / "proof.json")
        (x, y, _), (bx, by, bz) = proof["pi_a"], proof["pi_b"]
        self.assertIn("not canonical", self.verify(1, public=[str(33 + iden3.R)]))
        self.assertIn("pairing", self.verify(1, public=["34"]))
        self.assertIn("takes 1 public", self.verify(1, public=[]))
        for cause, change in (
            ("not canonical", {"pi_a": [str(int(x) + iden3.Q), y, "1"]}),
            ("not on the curve", {"pi_a": [y, x, "1"]}),
            ("not on the curve", {"pi_b": [bx[::-1], by[::-1], bz]}),
            ("pairing", {"pi_a": [x, str(iden3.Q - int(y)), "1"]}),
            ("pairing", {"pi_b": [["0", "0"], ["1", "0"], ["0", "0"]]}),
        ):
            self.assertIn(cause, self.verify(1, proof=proof | change))

    def test_a_bad_key_is_bad_input(self):
        vkey = load(PRODUCT / "vkey.json")
        for cause, change in (
            ("IC is not a list of 3", {"nPublic": 2}),
            ("alpha is at infinity", {"vk_alpha_1": ["0", "1", "0"]}),
            ("powers of tau.*--insecure-setup", {"vk_alpha_1": ["1", "2", "1"]}),
            ("not on the curve", {"vk_alpha_1": ["1", "3", "1"]}),
            ("another curve", {"curve": "bls12377"}),
        ):
            self.assertRegex(self.verify(2, vkey=vkey | change), cause)


if __name__ == "__main__":
    unittest.main()
