"""fflonk and UniversalHash, against the fixtures from snarkjs, ZKsync and uhash-core."""

import dataclasses
import json
import pickle
import tempfile
import unittest
from pathlib import Path

import quern
from common import FIXTURES
from quern import fflonk, uhash

TINY = FIXTURES / "fflonk/tiny"


class Fflonk(unittest.TestCase):
    def test_outside_proofs_verify_for_their_own_publics_only(self):
        zksync = FIXTURES / "fflonk/zksync"
        for vkey, paths in [
            (fflonk.VerificationKey.load(TINY / "vkey.json"), [TINY / "proof.json", TINY / "public.json"]),
            (fflonk.VerificationKey.load(zksync / "final_vk.json", "zksync"), [zksync / "final_proof.json"]),
        ]:
            proof = vkey.load_proof(*paths)
            self.assertTrue(vkey.verify(pickle.loads(pickle.dumps(proof))))
            for publics in [(proof.publics[0] + 1,), (proof.publics[0] + fflonk.MODULUS,), ()]:
                self.assertFalse(vkey.verify(dataclasses.replace(proof, publics=publics)))

    def test_proofs_verify_with_snarkjs_key(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        vkey = fflonk.VerificationKey.load(TINY / "vkey.json")
        fflonk.setup(TINY / "circuit.r1cs", FIXTURES / "fflonk/pot6.ptau", folder / "zkey").save(
            folder / "vkey"
        )
        self.assertEqual((folder / "zkey").read_bytes(), (TINY / "circuit.zkey").read_bytes())
        self.assertEqual(
            json.loads((folder / "vkey").read_text()), json.loads((TINY / "vkey.json").read_text())
        )
        key = fflonk.ProvingKey(folder / "zkey")
        for witness, result in [(TINY / "witness.wtns", 1360), ([1, 19, 2, 4], 19)]:
            vkey.save_proof(key.prove(witness), folder / "proof", folder / "public")
            self.assertEqual(json.loads((folder / "public").read_text()), [str(result)])
            self.assertTrue(vkey.verify(vkey.load_proof(folder / "proof", folder / "public")))

    def test_a_setup_that_anyone_can_forge_must_be_asked_for(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        files = TINY / "circuit.r1cs", FIXTURES / "fflonk/circom/nocontribution/powers.ptau", folder / "zkey"
        fflonk.setup(*files, insecure_setup=True).save(folder / "vkey")
        for call, paths in [
            (fflonk.setup, files),
            (fflonk.ProvingKey, [folder / "zkey"]),
            (fflonk.VerificationKey.load, [folder / "vkey"]),
        ]:
            call(*paths, insecure_setup=True)
            self.assertRaisesRegex(quern.InvalidError, "anyone can forge", call, *paths)

    def test_bad_witnesses_are_refused(self):
        key = fflonk.ProvingKey(TINY / "circuit.zkey")
        for witness in [
            TINY / "unsatisfied.wtns",
            TINY / "absent",
            [1, 20, 2, 4],
            [1, 19],
            [1, 19, -2, 4],
            [],
        ]:
            self.assertRaises(quern.InvalidError, key.prove, witness)


class UniversalHash(unittest.TestCase):
    answers = json.loads((FIXTURES / "uhash/answers.json").read_text())

    def test_hashes_are_the_known_ones(self):
        case = self.answers["hash"][0]
        header, nonce = bytes.fromhex(case["header"]), int(case["nonce"])
        self.assertEqual(uhash.digest(header, nonce).hex(), case["hash"])
        self.assertEqual(uhash.Hasher().batch(header, [0, nonce])[1].tobytes().hex(), case["hash"])

    def test_a_search_finds_the_lowest_nonce(self):
        case, hasher = self.answers["search"][0], uhash.Hasher()
        header, nonce = bytes.fromhex(case["header"]), int(case["nonce"])
        self.assertEqual(hasher.search(header, case["difficulty"]), (nonce, bytes.fromhex(case["hash"])))
        self.assertIsNone(hasher.search(header, case["difficulty"], last=nonce - 1))

    def test_a_header_is_its_three_parts(self):
        self.assertEqual(uhash.header(bytes(32), "ab", 258), bytes(32) + b"ab\2\1" + bytes(6))
        self.assertRaises(ValueError, uhash.header, bytes(31), "ab", 0)
