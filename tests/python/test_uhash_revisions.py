"""UniversalHash's revisions, against the answers of uhash-core 0.5.1."""

import json
import unittest
from pathlib import Path

import quern
from quern import uhash

ANSWERS = json.loads((Path(__file__).parents[1] / "fixtures/uhash/answers-0.5.1.json").read_text())


class Revisions(unittest.TestCase):
    def test_a_hash_is_of_the_revision_that_is_named(self):
        case = ANSWERS["hash"][0]
        header, nonce = bytes.fromhex(case["header"]), int(case["nonce"])
        self.assertEqual(uhash.digest(header, nonce, revision="0.5.1").hex(), case["hash"])
        self.assertNotEqual(uhash.digest(header, nonce).hex(), case["hash"])

    def test_a_hasher_keeps_its_revision(self):
        case, hasher = ANSWERS["search"][1], uhash.Hasher(revision="0.5.1")
        found = hasher.search(bytes.fromhex(case["header"]), case["difficulty"], int(case["start"]))
        self.assertEqual(found, (int(case["nonce"]), bytes.fromhex(case["hash"])))
        self.assertEqual((hasher.revision, uhash.Hasher().revision), ("0.5.1", "0.4"))

    def test_another_name_is_refused(self):
        with self.assertRaisesRegex(quern.InvalidError, "not '0.5'"):
            uhash.Hasher(revision="0.5")
        self.assertRaises(TypeError, uhash.digest, b"", 0, revision=0.4)


if __name__ == "__main__":
    unittest.main()
