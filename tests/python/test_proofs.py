"""Groth16, fflonk and UniversalHash, against the fixtures from snarkjs, ZKsync and uhash-core."""

import dataclasses
import json
import mmap
import pickle
import tempfile
import unittest
from pathlib import Path

import numpy as np

import quern
from common import FIXTURES, run_example
from quern import fflonk, groth16, uhash
from quern.curves import from_limbs

TINY = FIXTURES / "fflonk/tiny"

PRODUCT = FIXTURES / "groth16/product"
CIRCUITS = [
    (fflonk, TINY),
    (groth16, PRODUCT),
    (groth16, FIXTURES / "groth16/bls_cubes"),
    (groth16, FIXTURES / "groth16/nopublic"),
]


def values_of(folder):
    """They are a wtns file's last section."""
    return np.frombuffer((folder / "witness.wtns").read_bytes(), np.uint64, offset=76).reshape(-1, 4)


class BothProtocols(unittest.TestCase):
    def test_a_key_from_memory_proves_each_form_of_witness(self):
        for protocol, folder in CIRCUITS:
            zkey = bytearray((folder / "circuit.zkey").read_bytes())
            key, vkey = protocol.ProvingKey(zkey), protocol.VerificationKey.load(folder / "vkey.json")
            zkey.clear()
            wtns, values = folder / "witness.wtns", values_of(folder)
            with wtns.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
                for witness in [
                    wtns,
                    wtns.read_bytes(),
                    mapped,
                    values,
                    np.asfortranarray(values),
                    from_limbs(values),
                ]:
                    proof = key.prove(witness)
                    self.assertEqual(
                        list(map(str, proof.publics)), json.loads((folder / "public.json").read_text())
                    )
                    self.assertTrue(vkey.verify(proof))

    def test_texts_and_files_are_those_of_snarkjs(self):
        for protocol, folder in CIRCUITS:
            out, names = (
                Path(self.enterContext(tempfile.TemporaryDirectory())),
                ["vkey.json", "proof.json", "public.json"],
            )
            vkey = pickle.loads(pickle.dumps(protocol.VerificationKey.from_zkey(folder / "circuit.zkey")))
            proof = vkey.load_proof((folder / "proof.json").read_bytes(), folder / "public.json")
            self.assertTrue(protocol.VerificationKey.load(vkey.json().encode()).verify(proof))
            vkey.save(out / "vkey.json")
            vkey.save_proof(proof, out / "proof.json", out / "public.json")
            for name, text in zip(names, [vkey.json(), *vkey.proof_json(proof)], strict=True):
                self.assertEqual(text, (out / name).read_text())
                self.assertEqual(json.loads(text), json.loads((folder / name).read_text()))

    def test_a_proof_is_valid_for_its_own_publics_only(self):
        for protocol, folder in CIRCUITS[:2]:
            vkey = protocol.VerificationKey.load(folder / "vkey.json")
            proof = vkey.load_proof(folder / "proof.json", folder / "public.json")
            first, *rest = proof.publics
            self.assertEqual(vkey.calldata(proof)[-len(proof.publics) :], proof.publics)
            for others in [(first + 1,), (first + fflonk.MODULUS,), (-1,), (2**256,), ()]:
                wrong = dataclasses.replace(proof, publics=(*others, *rest))
                self.assertFalse(vkey.verify(wrong))
                self.assertRaises((quern.RejectedError, ValueError), vkey.calldata, wrong)

    def test_bad_input_in_memory_is_refused(self):
        for protocol, folder in CIRCUITS[:2]:
            zkey, values = (folder / "circuit.zkey").read_bytes(), values_of(folder)
            for cut in [b"", zkey[: len(zkey) // 2]]:
                self.assertRaises(quern.InvalidError, protocol.ProvingKey, cut)
            key, unsatisfied = protocol.ProvingKey(zkey), (folder / "unsatisfied.wtns").read_bytes()
            huge = [*from_limbs(values)[:-1], 2**256 - 1]
            for witness in [
                b"",
                zkey,
                unsatisfied,
                values[:1],
                values[:-1],
                values[1:],
                values.view(np.int64),
                huge,
            ]:
                self.assertRaises(quern.InvalidError, key.prove, witness)
            self.assertRaises(quern.InvalidError, key.vkey.load_proof, folder / "proof.json")


class Groth16(unittest.TestCase):
    def test_the_example_runs(self):
        output = run_example("groth16.py", PRODUCT / "circuit.zkey", *[PRODUCT / "witness.wtns"] * 2)
        self.assertEqual(output.count("pi_a"), 2)

    def test_calldata_is_that_of_snarkjs(self):
        vkey = groth16.VerificationKey.load(PRODUCT / "vkey.json")
        words = [int(word[:64], 16) for word in (PRODUCT / "calldata.txt").read_text().split("0x")[1:]]
        self.assertEqual(
            vkey.calldata(vkey.load_proof(PRODUCT / "proof.json", PRODUCT / "public.json")), tuple(words)
        )

    def test_a_key_that_anyone_can_forge_must_be_asked_for(self):
        key = groth16.ProvingKey(PRODUCT / "initial.zkey", one_proof=True, insecure_setup=True)
        self.assertEqual(key.vkey.curve, "bn254")
        self.assertTrue(pickle.loads(pickle.dumps(key.vkey)).verify(key.prove(PRODUCT / "witness.wtns")))
        for call in [groth16.ProvingKey, groth16.VerificationKey.from_zkey]:
            self.assertRaisesRegex(quern.InvalidError, "forge", call, PRODUCT / "initial.zkey")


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

    def test_a_miner_gets_every_nonce_that_meets_the_difficulty(self):
        hasher, nonces = uhash.Hasher(), range(2**64 - 24, 2**64)
        hashes = zip(nonces, map(bytes, hasher.batch(b"header", list(nonces))), strict=True)
        expected = [(nonce, digest) for nonce, digest in hashes if digest[0] < 64]
        self.assertEqual(list(hasher.mine(b"header", 2, first=nonces[0])), expected)
        self.assertGreater(len(expected), 1)

    def test_a_header_is_its_three_parts(self):
        self.assertEqual(uhash.header(bytes(32), "ab", 258), bytes(32) + b"ab\2\1" + bytes(6))
        self.assertRaises(ValueError, uhash.header, bytes(31), "ab", 0)
