"""`quern fflonk verify` accepts snarkjs's proofs and ZKsync's real one, and no changed copy of them."""

import copy
import json
import re
import unittest

from fflonk import CIRCOM, FIXTURES, SUMS, TINY, FflonkTest, load
from iden3 import Q, R

NAMES = ("vkey.json", "public.json", "proof.json")
ZKSYNC_KEY, ZKSYNC_PROOF = FIXTURES / "zksync/final_vk.json", FIXTURES / "zksync/final_proof.json"


def fields(tree, path=()):
    """The path of each number, flag or list of four limbs."""
    is_limbs = isinstance(tree, list) and len(tree) == 4 and isinstance(tree[0], int)
    if is_limbs or not isinstance(tree, (dict, list)):
        yield path
    else:
        for key in tree if isinstance(tree, dict) else range(len(tree)):
            yield from fields(tree[key], (*path, key))


def changed(tree, path, change):
    node = tree = copy.deepcopy(tree)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = change(node[path[-1]])
    return tree


def plus(amount):
    return lambda text: str(int(text) + amount)


class Snarkjs(FflonkTest):
    def verify(self, code, folder=TINY, **given):
        """Files that are not given are the fixture's. Returns the message."""
        paths = [self.file(name, given[name[:-5]]) if name[:-5] in given else folder / name for name in NAMES]
        return self.fflonk("verify", *paths, code=code).stderr

    def test_snarkjss_proofs_are_valid(self):
        for folder in (TINY, SUMS, FIXTURES / "poseidon"):
            self.assertEqual(
                self.answer("fflonk", "verify", *(folder / name for name in NAMES)), {"valid": True}
            )

    def test_no_number_of_a_proof_may_change(self):
        proof = load(TINY / "proof.json")
        for path in fields(proof):
            if len(path) > 1:
                with self.subTest(path):
                    self.verify(1, proof=changed(proof, path, plus(1)))

    def test_other_points_of_the_curve_fail_the_pairing(self):
        proof = load(TINY / "proof.json")
        for name, (x, y, z) in proof["polynomials"].items():
            for point in ([x, str(Q - int(y)), z], ["0", "1", "0"]):
                forged = {**proof, "polynomials": {**proof["polynomials"], name: point}}
                self.assertIn("pairing", self.verify(1, proof=forged))

    def test_what_snarkjs_lets_pass_is_refused(self):
        proof = load(TINY / "proof.json")
        for path, change, cause in [
            (("evaluations", "inv"), plus(1), "inv is wrong"),
            (("evaluations", "a"), plus(R), "a is not canonical"),
            (("evaluations", "a"), plus(2**256), "a is not canonical"),
            (("evaluations", "a"), plus(-R), "a is not canonical"),
            (("evaluations", "a"), lambda text: "0" + text, "a is not canonical"),
            (("polynomials", "C1", 0), plus(Q), "C1 is not canonical"),
            (("polynomials", "W2"), lambda _: ["0", "0", "1"], "W2 is not on the curve"),
        ]:
            self.assertIn(cause, self.verify(1, proof=changed(proof, path, change)))

    def test_public_signals_must_be_the_proofs(self):
        self.assertIn("pairing", self.verify(1, SUMS, public=load(SUMS / "public.json")[::-1]))
        self.assertIn("not canonical", self.verify(1, public=[str(1360 + R)]))
        self.assertIn("takes 1 public signals, not 2", self.verify(1, public=["1360", "0"]))
        answer = self.answer(
            "fflonk", "verify", TINY / NAMES[0], self.file("none", []), TINY / NAMES[2], code=1
        )
        self.assertEqual(answer, {"valid": False, "reason": "none: the key takes 1 public signals, not 0"})

    def test_a_malformed_key_is_bad_input(self):
        key = load(TINY / "vkey.json")
        for path in fields(key):
            if path[0] not in ("protocol", "curve", "nPublic"):
                with self.subTest(path):
                    self.assertRegex(self.verify(2, vkey=changed(key, path, plus(1))), "^vkey.json: ")
        x0, x1, y0, y1 = (
            str(int(text, 16)) for text in load(FIXTURES / "../bn254/noble.json")["outsiders"][0]
        )
        self.assertIn("subgroup", self.verify(2, vkey={**key, "X_2": [[x0, x1], [y0, y1], ["1", "0"]]}))
        self.assertIn("Groth16", self.verify(2, vkey={**key, "protocol": "groth16"}))
        self.assertIn("another curve", self.verify(2, vkey={**key, "curve": "bls12381"}))
        self.assertIn("do not fit", self.verify(2, vkey={**key, "nPublic": 2**32 - 1}))

    def test_files_as_people_save_them(self):
        saved = {
            name[:-5]: (SUMS / name).read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig")
            for name in NAMES
        }
        self.verify(0, SUMS, **saved)
        self.verify(0, SUMS, public=[int(text) for text in load(SUMS / "public.json")])
        self.verify(0, proof={"note": 'ключ \\" 12', **load(TINY / "proof.json")})

    def test_what_snarkjs_reads_is_read(self):
        self.verify(0, CIRCOM / "hex")
        key, proof = load(TINY / "vkey.json"), load(TINY / "proof.json")
        points = {name: [hex(int(x)), f"0x{int(y):064X}"] for name, (x, y, _) in proof["polynomials"].items()}
        self.verify(0, proof={**proof, "polynomials": points})
        self.verify(0, vkey={**key, "C0": key["C0"][:2], "X_2": key["X_2"][:2]})
        for curve in ("bn254", "BN128", "alt_bn128"):
            self.verify(0, vkey={**key, "curve": curve}, proof={**proof, "curve": curve})
        self.verify(0, public=b'["1360"]\n' + bytes(300))
        self.assertIn("not canonical", self.verify(1, public=[hex(1360 + R)]))
        self.assertIn("not a whole number", self.verify(2, public=["0x"]))

    def test_proofs_by_snarkjs_0_6_are_valid_or_named(self):
        self.verify(0, CIRCOM / "oldhint")
        self.assertIn("snarkjs 0.6", self.verify(1, SUMS, proof=load(SUMS / "proof-0.6.json")))

    def test_calldata_is_snarkjss_and_only_for_a_valid_proof(self):
        paths = [CIRCOM / "calldata" / name for name in NAMES]
        expected = (CIRCOM / "calldata/expected.txt").read_text().strip()
        self.assertEqual(self.fflonk("calldata", *paths).stdout, expected + "\n")
        answer, words = self.answer("fflonk", "calldata", *paths), re.findall(r"0x\w+", expected)
        self.assertEqual(answer, {"valid": True, "proof": words[:24], "publics": words[24:]})
        paths[1] = self.file("public.json", ["60", "6"])
        self.assertIn("pairing", self.refusal("fflonk", "calldata", *paths, code=1))

    def test_what_is_no_proof_names_the_cause(self):
        proof = (TINY / "proof.json").read_text()
        for content, cause in [
            (proof.encode("utf-16"), "UTF-16"),
            (proof[:200].encode(), "^proof.json:6: this is not JSON"),
            (proof.replace('"qr"', '"ql"').encode(), "duplicate"),
            (proof.replace('"qr"', '"qx"').encode(), "qr is missing"),
            (proof.replace('"1"', "1.0").encode(), "C1 is not a whole number"),
            (b"[" * 100000, "depth"),
            (b" " * 2**24 + b"[]", "longer than 16 MiB"),
            (b"", "empty"),
            ((TINY / "circuit.zkey").read_bytes(), "this is a proving key"),
            (load(TINY / "public.json"), "a list of public signals, where a snarkjs proof is needed"),
            (load(TINY / "vkey.json"), "this is a snarkjs verification key"),
            (load(ZKSYNC_PROOF), "this is a ZKsync proof.*dialect"),
        ]:
            with self.subTest(cause):
                self.assertRegex(self.verify(2, proof=content), cause)


def altered(value):
    if isinstance(value, list):
        return [value[0] ^ 1, *value[1:]]
    return not value if isinstance(value, bool) else (value or 0) + 1


class Zksync(FflonkTest):
    def verify(self, code, key=None, proof=None):
        paths = (
            self.file("vk", key) if key else ZKSYNC_KEY,
            self.file("proof", proof) if proof else ZKSYNC_PROOF,
        )
        return self.fflonk("verify", "--dialect", "zksync", *paths, code=code).stderr

    def test_the_real_proof_is_valid(self):
        self.verify(0)
        self.verify(
            0, proof=json.dumps(load(ZKSYNC_PROOF), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
        )
        self.verify(0, proof={**load(ZKSYNC_PROOF), "n": 0})  # as fflonk-cuda writes it

    def test_no_field_of_the_proof_may_change(self):
        proof = load(ZKSYNC_PROOF)
        for path in fields(proof):
            with self.subTest(path):
                self.verify(2 if path == ("_c",) else 1, proof=changed(proof, path, altered))
        wide = changed(proof, ("evaluations", 0, 0), lambda limb: limb + 2**64)
        self.assertIn("more than 64 bits", self.verify(1, proof=wide))

    def test_no_field_of_the_key_may_change(self):
        key = load(ZKSYNC_KEY)
        for path in fields(key):
            with self.subTest(path):
                self.verify(1 if path == ("num_inputs",) else 2, key=changed(key, path, altered))
        self.assertIn("pairing", self.verify(1, {**key, "n": 2**22 - 1}, {**load(ZKSYNC_PROOF), "n": 0}))

    def test_the_other_dialects_files_are_named(self):
        self.assertIn("this is a snarkjs verification key", self.verify(2, key=load(TINY / "vkey.json")))
        self.assertIn("this is a ZKsync proof", self.verify(2, key=load(ZKSYNC_PROOF)))


if __name__ == "__main__":
    unittest.main()
