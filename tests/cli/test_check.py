"""`quern check` passes on a sound library, and catches each fault that faulty.c plants."""

import json
import re
import shlex
import unittest

from command import FAULTY, CommandTest


class Sound(CommandTest):
    def test_every_operation_in_the_help_agrees(self):
        names = re.findall(r"^  ([a-z]\S+)", self.quern("check", "--help").stdout, re.M)
        answer = self.answer("check")
        self.assertEqual((answer["operations"], answer["mismatches"]), (len(names), 0))
        self.assertGreater(answer["cases"], 10 * len(names))
        self.assertEqual(answer["reference"], "cpu:baseline" if answer["device"].startswith("cpu") else "cpu")

    def test_a_word_names_an_operation_or_a_family(self):
        self.assertEqual(self.answer("check", "buffer-fill", "--small")["operations"], 1)
        self.assertEqual(self.answer("check", "buffer", "buffer-fill", "--small")["operations"], 4)

    def test_options_set_the_number_of_cases(self):
        def cases(*options):
            return self.answer("check", "buffer-copy", "--device", "cpu:baseline", *options)["cases"]

        self.assertEqual(cases("--case", 2**64 - 1), 1)
        self.assertLess(cases("--small"), cases())
        self.assertLess(cases("--small"), cases("--small", "--seconds", 1))


class Faulty(CommandTest):
    def check(self, fault, *words, code=1):
        return self.quern("check", "--device", "cpu", *words, program=FAULTY, FAULT=fault, code=code)

    def assert_caught(self, fault, operation, message):
        done = self.check(fault, operation, "--small", "--seed", 42, "--json")
        self.assertGreater(json.loads(done.stdout)["mismatches"], 0)
        report, repeat = done.stderr.splitlines()[:2]
        self.assertRegex(report, message)
        words = shlex.split(repeat.removeprefix("  repeat with: quern "))
        again = self.quern(*words, program=FAULTY, FAULT=fault, code=1)
        self.assertEqual(again.stderr.splitlines(), [report, repeat])
        self.quern(*words)
        return done

    def test_nothing_is_found_without_a_fault(self):
        self.check("", "butterfly", "sim-matrix", "--small", code=0)

    def test_a_kernel_that_misses_its_last_element_is_caught(self):
        self.assert_caught(
            "last element", "butterfly", r"17 words: .*\[16\] is 0x\w+, not 0x\w+; 1 of 17 differ"
        )

    def test_the_baseline_is_compared_with_one_thread_of_itself(self):
        words = "check", "butterfly", "--small", "--device", "cpu:baseline", "--threads", 2
        self.assertIn("17 words", self.quern(*words, program=FAULTY, FAULT="threads", code=1).stderr)

    def test_an_error_in_the_eleventh_digit_is_caught(self):
        self.assert_caught("drift", "sim-matrix", r"amplitude\[\d+\]\.re is \S+, not \S+ within")

    def test_a_nan_is_caught(self):
        self.assert_caught("not a number", "sim-matrix", r"amplitude\[\d+\]\.re is -?nan")

    def test_a_write_past_a_buffer_is_caught_and_blamed_on_its_case_alone(self):
        done = self.assert_caught("overrun", "butterfly", "17 words: .*buffer")
        answer = json.loads(done.stdout)
        self.assertEqual(answer["mismatches"], len(answer["device"].split()))

    def test_a_failed_known_answer_test_is_a_mismatch(self):
        self.assert_caught("extra round", "butterfly", "known")

    def test_a_device_that_spoils_a_groth16_proof_is_blamed(self):
        self.assertIn("known-answer", self.check("no carries", "groth16", "--small").stderr)
        self.assertIn("does not verify", self.check("no later carries", "groth16", "--small").stderr)

    def test_the_seed_changes_the_input(self):
        reports = {
            self.check("drift", "sim-cz", "--case", 6, "--seed", s).stderr.split("\n")[0] for s in (1, 2)
        }
        self.assertEqual(len(reports), 2)


class Crowded(CommandTest):
    """Another process holds the device."""

    def run_with(self, fault, *words, code):
        words = *words, "--device", "cpu:baseline", "--threads", 2, "--json"
        return self.quern(*words, program=FAULTY, FAULT=fault, code=code)

    def test_work_that_the_cpu_took_over_is_no_result(self):
        jobs = (("check", "ntt", "--small"), ("check", "buffer-fill"), ("bench", "ntt", "--log-size", 4))
        for fault in ("closed card", "full card"):
            for words in jobs:
                with self.subTest(fault=fault, words=words):
                    self.assertEqual(self.run_with(fault, *words, code=3).stdout, "")

    def test_a_memory_limit_asks_for_fallbacks_and_they_are_counted(self):
        words = "check", "ntt", "--small", "--memory-limit", "1M"
        answer = json.loads(self.run_with("full card", *words, code=0).stdout)
        self.assertEqual(answer["fell_back"], answer["cases"])
        self.assertEqual(json.loads(self.run_with("", *words, code=0).stdout)["fell_back"], 0)
        self.run_with("closed card", *words, code=3)
        self.run_with("full card", "bench", "ntt", "--log-size", 4, "--memory-limit", "1M", code=0)


if __name__ == "__main__":
    unittest.main()
