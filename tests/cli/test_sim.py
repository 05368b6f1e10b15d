"""`quern sim` on the circuits in tests/fixtures/qasm, whose answers come from Qiskit."""

import json
import math
import re
import unittest

from command import ROOT, CommandTest

FIXTURES = ROOT / "tests/fixtures/qasm"
SHOTS = 20_000


def circuits_with(key):
    found = [
        (path, json.loads(path.with_suffix(".json").read_text())) for path in sorted(FIXTURES.glob("*.qasm"))
    ]
    chosen = [(path, expected) for path, expected in found if key in expected]
    assert chosen
    return chosen


class Sim(CommandTest):
    def assert_probabilities(self, answer, expected):
        self.assertEqual(answer["qubits"], expected["qubits"])
        for bits, probability in expected["probabilities"].items():
            self.assertAlmostEqual(answer["probabilities"].get(bits, 0), probability, delta=1e-10, msg=bits)
        if not expected.get("partial"):
            others = (
                p for bits, p in answer["probabilities"].items() if bits not in expected["probabilities"]
            )
            self.assertLess(max(others, default=0), 1e-10)

    def test_probabilities_are_qiskits(self):
        for path, expected in circuits_with("probabilities"):
            with self.subTest(path.name):
                answer = self.answer("sim", path, "--probabilities")
                self.assert_probabilities(answer, expected)
                self.assertNotIn("fallback", answer)

    def test_counts_of_dynamic_circuits_follow_qiskits_distributions(self):
        for path, expected in circuits_with("distribution"):
            with self.subTest(path.name):
                counts = self.answer("sim", path, "--shots", SHOTS, "--seed", 7)["counts"]
                self.assertEqual(sum(counts.values()), SHOTS)
                self.assertLessEqual(set(counts), set(expected["distribution"]))
                for key, p in expected["distribution"].items():
                    deviation = math.sqrt(SHOTS * p * abs(1 - p))
                    self.assertAlmostEqual(counts.get(key, 0), SHOTS * p, delta=5 * deviation + 3, msg=key)

    def test_invalid_circuits_are_refused_at_their_line(self):
        paths = sorted(FIXTURES.glob("invalid/*.qasm"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                line = re.match(rb"// error on line (\d+)", path.read_bytes())[1].decode()
                self.assertRegex(
                    self.refusal("sim", path, "--shots", 1), f"^{re.escape(str(path))}:{line}: ."
                )

    def test_a_missing_file_is_named(self):
        self.assertIn("absent.qasm", self.refusal("sim", FIXTURES / "absent.qasm"))

    def test_a_seed_repeats_a_run_on_any_device(self):
        run = ("sim", FIXTURES / "hand2_teleport.qasm", "--shots", 1000, "--seed")
        counts = self.answer(*run, 5)["counts"]
        self.assertEqual(self.answer(*run, 5, "--device", "cpu:baseline", "--threads", 1)["counts"], counts)
        self.assertNotEqual(self.answer(*run, 6)["counts"], counts)

    def test_a_cross_check_passes(self):
        path = FIXTURES / "qiskit2_volume14.qasm"
        answer = self.answer("sim", path, "--probabilities", "--cross-check", "cpu:baseline")
        self.assert_probabilities(answer, json.loads(path.with_suffix(".json").read_text()))

    def test_a_state_over_the_budget_is_refused_if_the_policy_says_so(self):
        run = ("sim", FIXTURES / "qiskit2_qft18.qasm", "--json", "--memory-limit", "1M", "--on-pressure")
        self.assertIn("MiB", self.refusal(*run, "fail", code=3))
        self.assertIn("MiB", self.refusal(*run, "wait", "--wait-seconds", 0.1, code=3))

    def test_a_fallback_gives_the_same_result_and_is_reported(self):
        others = [device["id"] for device in self.answer("devices")["devices"] if device["id"] != "cpu"]
        if not others:
            self.skipTest("there is no device but the CPU to fall back from")
        path = FIXTURES / "qiskit2_qft18.qasm"
        done = self.quern(
            "sim", path, "--probabilities", "--json", "--device", others[0], "--memory-limit", "1M"
        )
        answer = json.loads(done.stdout)
        self.assert_probabilities(answer, json.loads(path.with_suffix(".json").read_text()))
        self.assertIn(answer["fallback"], done.stderr)


if __name__ == "__main__":
    unittest.main()
