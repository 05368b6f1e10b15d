"""`quern sim` on several ranks: of a group, or with QUERN_MPIRUN set, of that launcher's processes."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import PROGRAM, ROOT, CommandTest
from test_team import MPIRUN, team

FIXTURES = ROOT / "tests/fixtures/qasm"
SPLIT_QUBITS = 15

TELEPORT_ACROSS = """
include "stdgates.inc";
qubit[17] q;
bit[4] c;
ry(0.9) q[16];
h q[15];
for int i in [14:-1:0] cx q[i + 1], q[i];
cx q[16], q[15];
h q[16];
c[0] = measure q[16];
c[1] = measure q[15];
if (c[1]) x q[0];
reset q[15];
c[2] = measure q[0];
c[3] = measure q[15];
"""


def fixtures():
    """Circuits, answers and team sizes. Under mpirun: those that are split, and a sixth of the others."""
    for number, path in enumerate(sorted(FIXTURES.glob("*.qasm"))):
        expected = json.loads(path.with_suffix(".json").read_text())
        if not MPIRUN or number % 6 == 0 or expected["qubits"] >= SPLIT_QUBITS:
            yield path, expected, 4 if expected["qubits"] >= SPLIT_QUBITS else 2 + number % 2


class SimTeam(CommandTest):
    def shared(self, size, *words):
        program, more = team(size)
        return self.answer(*words, *more, program=program)

    def written(self, text):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name) / "circuit.qasm"
        path.write_text(text)
        return path

    def test_fixtures_give_what_one_device_gives(self):
        for path, expected, size in fixtures():
            with self.subTest(path.name):
                wanted = ["--probabilities"] if "probabilities" in expected else []
                words = "sim", path, "--shots", 500, "--seed", 3, *wanted
                alone, shared = self.answer(*words, "--device", "cpu"), self.shared(size, *words)
                self.assertEqual((shared["ranks"], shared["counts"]), (size, alone["counts"]))
                ours, theirs = shared.get("probabilities", {}), alone.get("probabilities", {})
                errors = [abs(ours.get(bits, 0) - theirs.get(bits, 0)) for bits in ours | theirs]
                self.assertLess(max(errors, default=0), 1.1e-12)

    def test_a_dynamic_circuit_runs_in_a_third_of_its_size(self):
        words = "sim", self.written(TELEPORT_ACROSS), "--shots", 500, "--seed", 3
        limit = "--memory-limit", "640K", "--on-pressure", "fail"
        counts = self.answer(*words, "--device", "cpu")["counts"]
        self.assertEqual(len(counts), 8)
        self.assertEqual(self.shared(4, *words, *limit)["counts"], counts)
        program, more = team(3)
        message = self.refusal(*words, *limit, *more, program=program, code=3)
        self.assertEqual(message.count("17 qubits do not fit on 2 ranks"), 1, message)

    def test_a_fault_in_the_file_is_reported_once(self):
        path = self.written("qubit q;\nnonsense q;\n")
        program, more = team(3)
        self.assertEqual(self.refusal("sim", path, *more, program=program).count(f"{path}:2: "), 1)

    def test_each_rank_of_a_benchmark_holds_its_share_and_at_most_a_quarter_more(self):
        part, names = (16 << 16) // 4, ["sim-expectation", "sim-qft", "sim-qv", "sim-layers"]
        for result in self.shared(4, "bench", *names, "--qubits", 16, "--repeat", 1)["results"]:
            self.assertTrue(result["correct"])
            holders = [rank for rank in result["ranks"] if rank["peak_bytes"]]
            share = part * 4 // len(holders)
            for rank in holders:
                self.assertTrue(share < rank["peak_bytes"] <= 1.25 * share, result)
                self.assertGreaterEqual(rank["bytes_sent"], share // 2)

    @unittest.skipUnless(MPIRUN, "a group has one command line")
    def test_ranks_with_other_files_or_options_are_refused(self):
        text = 'include "stdgates.inc"; qubit[16] q; x q[0]; swap q[0], q[1];'
        path, stale = self.written(text), self.written(text.replace("q[1]", "q[2]"))
        common = "--mpi", "--device", "cpu", "--shots", "5"
        first = [*MPIRUN, "-np", "1", *PROGRAM, "sim", path, *common, ":", "-np", "1", *PROGRAM]
        for words, name in [
            ([stale], "the circuit"),
            ([path, "--seed", 2], "the seed"),
            ([path, "--precision", "single"], "the precision"),
            ([path, "--probabilities"], "the option --probabilities"),
        ]:
            message = self.refusal("sim", *words, *common, program=first)
            self.assertIn(f"rank 1 differs from rank 0 in {name};", message)

    @unittest.skipIf(MPIRUN, "each process reads the file")
    def test_a_group_reads_a_pipe_once_and_stops_at_a_full_disk(self):
        program, more = team(2)
        text = 'include "stdgates.inc"; qubit[21] q; h q;'
        with Path("/dev/full").open("w") as full:
            done = subprocess.run(
                [*program, "sim", "/dev/stdin", *more],
                input=text,
                stdout=full,
                stderr=subprocess.PIPE,
                text=True,
                timeout=300,
                check=False,
            )
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"\Aquern: cannot write[^\n]*\n\Z")


if __name__ == "__main__":
    unittest.main()
