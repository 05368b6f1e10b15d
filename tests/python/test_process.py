"""Sharing a process: signals, threads, forks and other libraries. Also the command and the examples."""

import re
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import quern
from common import FIXTURES, ROOT, WORK_AND_FORK, run_python


class Process(unittest.TestCase):
    def test_another_thread_runs_and_ctrl_c_ends_a_long_call(self):
        # The timer's thread needs the GIL to send the signal, and neither call would end for hours.
        script = """
            import os, signal, threading, quern
            signal.signal(signal.SIGINT, signal.default_int_handler)
            sim, hasher = quern.Simulator(22, "cpu"), quern.uhash.Hasher("cpu")
            circuit = quern.Circuit('''include "stdgates.inc"; qubit[22] q;
                for int k in [1:100000] { h q; cx q[0:10], q[11:21]; t q; cx q[11:20], q[1:10]; }''')
            for call in (lambda: sim.apply(circuit), lambda: hasher.search(b"", 200)):
                try:
                    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
                    call()
                except KeyboardInterrupt:
                    print("stopped")
            sim.restart()
            print(sim.measure(0), hasher.search(b"", 0).nonce)
        """
        self.assertEqual(run_python(script).split(), ["stopped", "stopped", "0", "0"])

    def test_threads_share_a_context(self):
        context = quern.Context("cpu")

        def flip(qubit):
            sim = quern.Simulator(14, context)
            sim.x(qubit)
            return int(sim.sample(1)[0])

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(flip, list(range(14)) * 20)), [1 << q for q in range(14)] * 20)

    def test_a_forked_child_computes_after_its_parent(self):
        script = """
context = quern.Context("cpu", threads=2)
def inherited():
    return work(context)
print(work(context), in_child(work), in_child(inherited), work())
"""
        self.assertEqual(run_python(WORK_AND_FORK + script).split(), ["0.64"] * 4)

    def test_a_forked_child_keeps_away_from_its_parents_drivers(self):
        device = next((device.id for device in quern.devices() if device.id != "cpu"), None)
        if not device:
            self.skipTest("there is only the CPU")
        script = f"""
context = quern.Context("{device}")
def inherited():
    return work(context)
print(work(context), in_child(work, "auto"))
for call in [(work, "{device}"), (inherited,)]:
    try:
        in_child(*call)
    except (quern.DeviceError, RuntimeError) as error:
        print("fork" in str(error))
"""
        self.assertEqual(run_python(WORK_AND_FORK + script).split(), ["0.64", "0.64", "True", "True"])

    def test_aer_and_numpy_work_beside_it_in_either_order(self):
        script = """
import numpy, qiskit, qiskit_aer
circuit = qiskit.QuantumCircuit(16)
circuit.x(range(16))
circuit.measure_all()
print(work(), *qiskit_aer.AerSimulator(method="statevector").run(circuit).result().get_counts())
print((numpy.ones((500, 500)) @ numpy.ones((500, 500)))[0, 0], in_child(work))
"""
        for first in ("", "import qiskit_aer\n"):
            self.assertEqual(
                run_python(first + WORK_AND_FORK + script).split(), ["0.64", "1" * 16, "500.0", "0.64"]
            )

    def test_the_module_runs_the_command(self):
        command = [sys.executable, "-B", "-m", "quern", "sim", FIXTURES / "absent.qasm"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, "absent.qasm" in done.stderr), (2, True))

    def test_the_manuals_examples_run(self):
        pages = [page.read_text() for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
        found = [re.findall(r"```python\n(.*?)```", page, re.DOTALL) for page in pages]
        self.assertGreater(sum(map(bool, found)), 5)
        for examples in filter(None, found):
            start = (
                "import os, shutil, tempfile\nfolder = tempfile.TemporaryDirectory()\nos.chdir(folder.name)\n"
            )
            start += f"shutil.copytree({str(FIXTURES / 'groth16/product')!r}, '.', dirs_exist_ok=True)\n"
            run_python(start + "\n".join(examples), QUERN_DEVICE="cpu")
