"""The commands on several ranks: of a group, or with QUERN_MPIRUN set, of that launcher's processes."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from command import PROGRAM, ROOT, CommandTest

MPIRUN = shlex.split(os.environ.get("QUERN_MPIRUN", ""))
OTHER = os.environ.get("QUERN_DEVICE", "cpu")
SUMS = ROOT / "tests/fixtures/fflonk/sums"


def team(size):
    """The program and options for so many ranks, of which every second has the device under test."""
    devices = ["--device", ",".join((["cpu", OTHER] * size)[:size])]
    return ([*MPIRUN, "-np", str(size), *PROGRAM], [*devices, "--mpi"]) if MPIRUN else (PROGRAM, devices)


class TeamTest(CommandTest):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def shared(self, size, *words, **options):
        program, more = team(size)
        return self.answer(*words, *more, program=program, **options)

    def complaints(self, size, *words, code):
        program, more = team(size)
        return self.refusal(*words, *more, program=program, code=code)

    def test_a_proof_from_any_number_of_ranks_verifies(self):
        files = self.folder / "proof.json", self.folder / "public.json"
        for size in (1, 2, 3, 4):
            self.shared(size, "fflonk", "prove", SUMS / "circuit.zkey", SUMS / "witness.wtns", *files)
            self.quern("fflonk", "verify", SUMS / "vkey.json", files[1], files[0])
            self.assertEqual(sorted(self.folder.iterdir()), sorted(files))
            files[0].unlink()

    def test_ranks_share_a_groth16_proof(self):
        files = self.folder / "proof.json", self.folder / "public.json"
        circuit = SUMS / "../../groth16/fullhouse"
        self.shared(3, "groth16", "prove", circuit / "circuit.zkey", circuit / "witness.wtns", *files)
        self.quern("groth16", "verify", circuit / "vkey.json", files[1], files[0])

    def test_an_unsatisfied_witness_is_reported_once(self):
        outputs = self.folder / "proof.json", self.folder / "public.json"
        words = "fflonk", "prove", SUMS / "circuit.zkey", SUMS / "unsatisfied.wtns", *outputs
        self.assertEqual(self.complaints(3, *words, code=2).count("does not satisfy row"), 1)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_search_gives_the_lowest_nonce(self):
        words = "uhash", "search", "--header", "c0ffee", "--difficulty", "5", "--start", "3"
        alone, shared = self.answer(*words, "--device", "cpu"), self.shared(3, *words)
        self.assertEqual((shared["nonce"], shared["hash"]), (alone["nonce"], alone["hash"]))

    def test_benchmarks_name_each_rank(self):
        msm, ntt = self.shared(2, "bench", "msm", "ntt", "--log-size", "8", "--repeat", "1")["results"]
        self.assertTrue(msm["correct"] and ntt["correct"])
        self.assertEqual(
            [rank["device"].split(":")[0] for rank in msm["ranks"]], ["cpu", OTHER.split(":")[0]]
        )
        self.assertNotIn("ranks", ntt)

    def test_check_counts_the_cases_of_every_rank(self):
        alone = self.answer("check", "ntt", "--small", "--device", "cpu")
        shared = self.shared(3, "check", "ntt", "--small")
        self.assertGreater(shared["cases"], 2 * alone["cases"])
        self.assertEqual(shared["mismatches"], 0)

    def test_bad_usage_is_reported_once(self):
        self.assertEqual(self.complaints(2, "bench", "--repeat", "x", code=2).count("--repeat takes"), 1)

    def test_other_commands_speak_once(self):
        self.assertIn("devices", self.shared(2, "devices"))

    @unittest.skipUnless(MPIRUN, "needs QUERN_MPIRUN")
    def test_a_fault_of_one_process_ends_them_all(self):
        circuit = ROOT / "tests/fixtures/qasm/qiskit2_qft18.qasm"
        sim, search = ["sim", circuit], ["uhash", "search", "--header", "00", "--difficulty", "20"]
        for good, bad, code, words in [
            (sim, ["sim", self.folder / "absent.qasm"], 2, "absent.qasm"),
            (search, [*search, "--memory-limit", "1K"], 3, "memory limit"),
            (sim, [*sim, "--device", "cuda:77"], 3, "cuda:77"),
            (sim, [*sim, "--shots", "x"], 2, "--shots takes"),
        ]:
            first, second = (["-np", 1, *PROGRAM, *command, "--mpi"] for command in (good, bad))
            message = self.refusal(*first, ":", *second, program=MPIRUN, code=code, QUERN_DEVICE="cpu")
            self.assertEqual(message.count("(on rank 1)"), 1, message)
            self.assertIn(words, message)

    def test_the_command_needs_no_mpi_until_it_is_asked_for(self):
        if len(PROGRAM) > 1:
            self.skipTest("under an emulator")
        program = Path(PROGRAM[0])
        for file in (program, *program.parent.glob("libquern.so.*")):
            shutil.copy(file, self.folder)
        alone = self.folder / program.name
        self.assertIn("devices", json.loads(subprocess.check_output([alone, "devices", "--json"])))
        self.assertIn("--mpi needs quern_mpi", self.refusal("devices", "--mpi", program=[alone], code=3))


if __name__ == "__main__":
    unittest.main()
