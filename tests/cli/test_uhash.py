"""`quern uhash`, and its benchmark and demo. The expected hashes are uhash-core's."""

import json
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import PROGRAM, ROOT, CommandTest

ANSWERS = json.loads((ROOT / "tests/fixtures/uhash/answers.json").read_text())
LATER = json.loads((ROOT / "tests/fixtures/uhash/answers-0.5.1.json").read_text())
HASH, SEARCH = ANSWERS["hash"][4], ANSWERS["search"][0]
LAST = 2**64 - 1


class Hash(CommandTest):
    def test_it_gives_the_hash(self):
        for known in (ANSWERS["hash"][8], ANSWERS["hash"][-1]):
            answer = self.answer("uhash", "hash", "--header", known["header"], "--nonce", known["nonce"])
            self.assertEqual((answer["nonce"], answer["hash"]), (known["nonce"], known["hash"]))

    def test_it_says_which_revision_the_hash_is_of(self):
        for known, revision, more in (HASH, "0.4", []), (LATER["hash"][0], "0.5.1", ["--revision", "0.5.1"]):
            words = ["uhash", "hash", "--header", known["header"], "--nonce", known["nonce"], *more]
            answer, done = self.answer(*words), self.quern(*words)
            self.assertEqual((answer["revision"], answer["hash"]), (revision, known["hash"]))
            self.assertEqual(done.stdout, known["hash"] + "\n")
            self.assertIn(f"revision {revision}\n", done.stderr)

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

    def test_verify_wants_the_hash_and_the_difficulty(self):
        words = ["uhash", "verify", "--header", SEARCH["header"], "--nonce", SEARCH["nonce"], "--hash"]
        self.assertEqual(self.quern(*words, SEARCH["hash"].upper()).stdout, "valid\n")
        self.assertTrue(self.answer(*words, SEARCH["hash"], "--difficulty", 6)["valid"])
        hard = self.answer(*words, SEARCH["hash"], "--difficulty", 7, code=1)
        self.assertEqual((hard["valid"], hard["matches"], hard["meets"]), (False, True, False))
        false = self.answer(*words, "00" * 32, "--difficulty", 6, code=1)
        self.assertEqual((false["valid"], false["matches"], false["hash"]), (False, False, SEARCH["hash"]))

    def test_auto_takes_the_cpu(self):
        answer = self.answer("uhash", "hash", "--header", "", "--nonce", 0, QUERN_DEVICE="auto")
        self.assertEqual(answer["device"], "cpu")

    def test_bad_input_names_the_cause(self):
        for words, cause in [
            ("dig --header 00", "'dig'"),
            ("verify --header 00 --nonce 1", "needs --hash"),
            ("verify --header 00 --nonce 1 --hash 00", "32 bytes, not 1"),
            ("search --header 00 --difficulty 1 --proofs 2", "takes no --proofs"),
            ("hash --header 0g --nonce 1", "character 2 ('g')"),
            ("hash --header 000 --nonce 1", "two hexadecimal digits for each byte"),
            ("hash --header 00", "needs --nonce"),
            (f"hash --header 00 --nonce {LAST + 1}", "2^64 - 1"),
            ("hash --header 00 --nonce 1 --start 1", "--start"),
            ("hash --header 00 --nonce 1 --revision 0.5.0", "or 0.5.1"),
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

    def test_it_searches_in_the_revision_that_it_names(self):
        known = LATER["search"][1]
        words = ["uhash", "search", "--revision", "0.5.1"]
        words += [word for key in ("header", "start", "difficulty") for word in (f"--{key}", known[key])]
        answer = self.answer(*words)
        self.assertEqual((answer["revision"], answer["nonce"]), ("0.5.1", known["nonce"]))
        self.assertRegex(self.quern(*words).stdout, rf"(?s)hash   {known['hash']}\n.*revision 0.5.1\n")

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
        while not (resume := re.search(rb"resume with --start (\d+) --count (\d+) --revision 0.4\s", shown)):
            shown += os.read(terminal, 4096)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertGreater(int(resume[1]), 1000)
        self.assertEqual(int(resume[1]) + int(resume[2]), 1000 + 10**15)


class Mine(CommandTest):
    words = ("uhash", "mine", "--header", SEARCH["header"], "--difficulty")

    def lines(self, *words, **options):
        return [json.loads(line) for line in self.quern(*self.words, *words, **options).stdout.splitlines()]

    def test_it_prints_the_proofs_that_searches_find_one_by_one(self):
        expected, start = [], 0
        for _ in range(4):
            found = self.answer("uhash", "search", *self.words[2:], 2, "--start", start)
            expected.append(("proof", found["nonce"], found["hash"]))
            start = int(found["nonce"]) + 1
        for limit in ["--count", start], ["--proofs", 4], ["--proofs", 4, "--device", "cpu,cpu"]:
            *proofs, end = self.lines(2, *limit)
            self.assertEqual([(line["event"], line["nonce"], line["hash"]) for line in proofs], expected)
            self.assertEqual((end["event"], end["proofs"]), ("end", 4))
            self.assertEqual(end.get("resume"), str(start) if limit[0] == "--proofs" else None)

    def test_the_last_line_has_the_telemetry(self):
        (end,) = self.lines(200, "--count", 3, "--memory-limit", "4M", code=1)
        self.assertEqual(end["function"], {"chains": 4, "chain_bytes": 512 * 1024, "rounds": 12288})
        self.assertEqual((end["hashes"], end["proofs"], end["room"]), (3, 0, 2))
        self.assertIn(end["tuned"], {False, bool(end["tuning"])})
        self.assertLessEqual(end["in_flight"], end["batches"] * end["batch_hashes"])
        self.assertGreater(end["startup_seconds"], 0)
        self.assertLessEqual({"vendor", "architecture", "wave_width", "memory"}, set(end["device_facts"]))

    def test_proofs_come_as_they_are_found_until_a_signal(self):
        words = [*PROGRAM, *self.words, "1", "--memory-limit", "2M"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as miner:
            first = json.loads(miner.stdout.readline())
            miner.terminate()
            *proofs, end = first, *map(json.loads, miner.stdout)
        self.assertEqual(miner.returncode, -signal.SIGTERM)
        self.assertEqual(end["proofs"], len(proofs))
        self.assertGreater(int(end["resume"]), int(proofs[-1]["nonce"]))

    def test_it_stops_when_it_cannot_write(self):
        with Path("/dev/full").open("w") as full:
            self.assertIn(
                "cannot write", self.quern(*self.words, 0, "--count", 99, stdout=full, code=2).stderr
            )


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

    def test_each_revision_has_its_own_benchmark_and_tuning(self):
        words = ["--device", "cpu", "--threads", 1, "--memory-limit", "8M", "--repeat", 1]
        (result,) = self.answer("bench", "uhash-0.5.1", *words)["results"]
        self.assertEqual((result["revision"], list(result["tuning"])), ("0.5.1", ["uhash-0.5.1"]))
        last = ["--header", result["header"], "--nonce", result["count"] - 1, "--revision", "0.5.1"]
        self.assertEqual(result["last_hash"], self.answer("uhash", "hash", *last)["hash"])

    def test_the_demo_finds_its_nonce(self):
        (shown,) = (result for result in self.answer("demo")["results"] if result["name"] == "uhash")
        self.assertEqual((shown["nonce"], shown["hash"]), (SEARCH["nonce"], SEARCH["hash"]))
        self.assertEqual(shown["revision"], "0.4")


if __name__ == "__main__":
    unittest.main()
