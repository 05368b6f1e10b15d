"""The defaults, inputs and forms of output of `quern sim`."""

import os
import pty
import tempfile
import unittest
from pathlib import Path

from command import CommandTest

HEAD = 'OPENQASM 3;\ninclude "stdgates.inc";\n'


class SimOutput(CommandTest):
    def circuit(self, text):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name, "circuit.qasm")
        path.write_text(text)
        return path

    def test_the_default_is_shots_if_anything_is_measured(self):
        text = HEAD + "qubit[2] q; x q[0];"
        self.assertEqual(list(self.answer("sim", self.circuit(text))["probabilities"]), ["01"])
        self.assertEqual(
            self.answer("sim", self.circuit(text + "bit c = measure q[0];"))["counts"], {"1": 1024}
        )

    def test_one_run_gives_both_results_for_its_inputs(self):
        path = self.circuit(HEAD + "input float t; input int n; qubit[n] q; ry(t) q[0];")
        words = ("--input", "t=pi/3", "--input", "n=2", "--precision", "single")
        answer = self.answer("sim", path, "--probabilities", "--shots", 10, *words)
        self.assertAlmostEqual(answer["probabilities"]["01"], 0.25, delta=1e-6)
        self.assertEqual(sum(answer["counts"].values()), 10)
        self.assertIn(f"{path}:3: the input 'n'", self.refusal("sim", path, *words[:2]))

    def test_probabilities_past_the_first_chunk_keep_their_keys(self):
        answer = self.answer("sim", self.circuit(HEAD + "qubit[21] q; z q; h q[20]; x q[1];"))
        self.assertEqual(list(answer["probabilities"]), [f"{2:021b}", f"{2**20 + 2:021b}"])

    def test_idle_qubits_take_no_memory_and_keep_their_place_in_keys(self):
        path = self.circuit(HEAD + "qubit[127] q; x q[3]; h q[70]; cx q[70], q[126];")
        answer = self.answer("sim", path, "--probabilities", "--shots", 100)
        keys = [f"{8:0127b}", f"{8 + 2**70 + 2**126:0127b}"]
        self.assertEqual((answer["qubits"], list(answer["probabilities"])), (127, keys))
        self.assertEqual(list(answer["counts"]), keys)

    def test_circuits_without_an_answer_are_refused(self):
        path = self.circuit(HEAD + "qubit q; h q; measure q;\nh q;")
        self.assertTrue(self.refusal("sim", path, "--probabilities").startswith(f"{path}:4: "))
        self.assertIn("too long", self.refusal("sim", path, "--max-steps", 3))
        self.assertIn("empty", self.refusal("sim", self.circuit("")))
        self.assertIn("47 qubits", self.refusal("sim", self.circuit(HEAD + "qubit[47] q; h q;"), code=3))

    def test_a_pipe_gets_every_line_and_a_terminal_a_chart_of_the_likeliest(self):
        path = self.circuit(HEAD + "qubit[6] q; ry(2.0) q;")
        rows = [line for line in self.quern("sim", path).stdout.splitlines() if not line.startswith("#")]
        self.assertEqual([row.split("\t")[0] for row in rows], [f"{k:06b}" for k in range(64)])
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.quern("sim", path, stdout=theirs)
        chart = b""
        while not chart.endswith(b"all\r\n"):
            chart += os.read(ours, 4096)
        self.assertRegex(chart.decode(), r"111111 +0\.126\d* +#{40}\r\n\.\.\. and 24 more")
        self.assertNotIn(b"\n000000", chart)


if __name__ == "__main__":
    unittest.main()
