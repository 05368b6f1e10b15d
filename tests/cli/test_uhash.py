"""`quern uhash`, and its benchmark and demo. The expected hashes are uhash-core's."""

import json
import os
import re
import signal
import tempfile
import unittest

from command import ROOT, CommandTest

ANSWERS = json.loads((ROOT / "tests/fixtures/uhash/answers.json").read_text())
HASH, SEARCH = ANSWERS["hash"][4], ANSWERS["search"][0]
LAST = 2**64 - 1


class Hash(CommandTest):
    def test_it_gives_the_hash(self):
        for known in (ANSWERS["hash"][8], ANSWERS["hash"][-1]):
            answer = self.answer("uhash", "hash", "--header", known["header"], "--nonce", known["nonce"])
            self.assertEqual((answer["nonce"], answer["hash"]), (known["nonce"], known["hash"]))

    def test_hex_may_be_typed_in_any_usual_way(self):
        digits = HASH["header"]
        for text in ("0x" + digits.upper(), f"\ufeff {digits[:60]}\r\n{digits[60:]}\r\n"):
            done = self.quern("uhash", "hash", "--header", text, "--nonce", HASH["nonce"])
            self.assertEqual(done.stdout, HASH["hash"] + "\n")

    def test_a_header_may_be_given_in_its_parts(self):
        seed, address, timestamp = bytes(range(32)), "an address, é", 2**63 + 5
        whole = seed + address.encode() + timestamp.to_bytes(8, "little")
        parts = ["--seed", seed.hex(), "--address", address, "--timestamp", timestamp]
        self.assertEqual(
            self.answer("uhash", "hash", *parts, "--nonce", 1),
            self.answer("uhash", "hash", "--header", whole.hex(), "--nonce", 1),
        )

    def test_it_judges_a_difficulty(self):
        words = ["uhash", "hash", "--header", SEARCH["header"], "--nonce", SEARCH["nonce"], "--difficulty"]
        self.assertTrue(self.answer(*words, 6)["meets"])
        self.assertFalse(self.answer(*words, 7, code=1)["meets"])

    def test_auto_takes_the_cpu(self):
        answer = self.answer("uhash", "hash", "--header", "", "--nonce", 0, QUERN_DEVICE="auto")
        self.assertEqual(answer["device"], "cpu")

    def test_bad_input_names_the_cause(self):
        for words, cause in [
            ("mine --header 00", "'mine'"),
            ("hash --header 0g --nonce 1", "character 2 ('g')"),
            ("hash --header 000 --nonce 1", "two hexadecimal digits for each byte"),
            ("hash --header 00", "needs --nonce"),
            (f"hash --header 00 --nonce {LAST + 1}", "2^64 - 1"),
            ("hash --header 00 --nonce 1 --start 1", "--start"),
            ("hash --nonce 1", "--header"),
            ("hash --header 00 --timestamp 1 --nonce 1", "either"),
            ("hash --seed 00 --address a --timestamp 1 --nonce 1", "32 bytes, not 1"),
            ("search --header 00", "needs --difficulty"),
            ("search --header 00 --difficulty 257", "0 to 256"),
            ("search --header 00 --difficulty 1 --count 0", "--count"),
        ]:
            with self.subTest(words):
                self.assertIn(cause, self.refusal("uhash", *words.split()))


class Search(CommandTest):
    def search(self, difficulty, *words, **options):
        words = ["--header", SEARCH["header"], "--difficulty", difficulty, *words]
        return self.answer("uhash", "search", *words, **options)

    def test_it_gives_the_lowest_nonce_and_its_rate(self):
        answer = self.search(SEARCH["difficulty"], "--count", 20)
        self.assertEqual((answer["nonce"], answer["hash"]), (SEARCH["nonce"], SEARCH["hash"]))
        self.assertAlmostEqual(answer["per_second"] * answer["seconds"], answer["hashes"])
        self.assertEqual(answer["device_facts"]["id"], answer["device"])

    def test_a_range_without_a_winner_is_a_no(self):
        for words in (
            ["--start", 11, "--count", 3],
            ["--start", LAST - 2],
            ["--start", LAST - 2, "--count", LAST],
        ):
            answer = self.search(200, *words, code=1)
            self.assertEqual((answer["nonce"], answer["hashes"]), (None, 3))

    def test_ctrl_c_names_where_to_resume(self):
        words = [
            "--header",
            "00",
            "--difficulty",
            256,
            "--start",
            1000,
            "--count",
            10**15,
            "--memory-limit",
            "2M",
        ]
        process, terminal = self.start_on_terminal("uhash", "search", *words)
        shown = b""
        while b"hashes/s" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while not (resume := re.search(rb"resume with --start (\d+) --count (\d+)\s", shown)):
            shown += os.read(terminal, 4096)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertGreater(int(resume[1]), 1000)
        self.assertEqual(int(resume[1]) + int(resume[2]), 1000 + 10**15)


class Others(CommandTest):
    def test_the_benchmark_tunes_once(self):
        words = ["bench", "uhash", "--device", "cpu", "--threads", 1, "--memory-limit", "8M", "--repeat", 1]
        with tempfile.TemporaryDirectory() as home:
            first, second = (self.answer(*words, XDG_CACHE_HOME=home)["results"][0] for _ in range(2))
        self.assertFalse(first["tuning"]["uhash"]["cached"])
        self.assertEqual(second["tuning"], {"uhash": {**first["tuning"]["uhash"], "cached": True}})
        self.assertTrue(first["correct"])
        self.assertEqual(first["peak_bytes"], first["in_flight"] << 21)
        self.assertAlmostEqual(first["per_second"] * first["ms"] / 1e3, first["count"])

    def test_the_demo_finds_its_nonce(self):
        (shown,) = (result for result in self.answer("demo")["results"] if result["name"] == "uhash")
        self.assertEqual((shown["nonce"], shown["hash"]), (SEARCH["nonce"], SEARCH["hash"]))


if __name__ == "__main__":
    unittest.main()
