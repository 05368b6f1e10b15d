"""The simulator and circuits, against NumPy and known states."""

import gc
import unittest
import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import quern
from common import FIXTURES

H = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
PAULIS = {"I": np.eye(2), "X": [[0, 1], [1, 0]], "Y": [[0, -1j], [1j, 0]], "Z": np.diag([1, -1])}


def applied(state, matrix, targets, controls=(), negated=()):
    indices = np.arange(len(state))
    rows = sum((indices >> target & 1) << k for k, target in enumerate(targets))
    rest = indices & ~sum(1 << target for target in targets)
    result = sum(
        np.asarray(matrix)[rows, column]
        * state[rest | sum((column >> k & 1) << t for k, t in enumerate(targets))]
        for column in range(len(matrix))
    )
    ones, zeros = (sum(1 << q for q in qubits) for qubits in (controls, negated))
    return np.where(indices & (ones | zeros) == ones, result, state)


def scrambled(qubits, device=None, dtype=np.complex128):
    rng = np.random.default_rng(qubits)
    state = rng.normal(size=1 << qubits) + 1j * rng.normal(size=1 << qubits)
    state /= np.linalg.norm(state)
    sim = quern.Simulator(qubits, device, dtype=dtype, seed=1)
    sim.write(state)
    for _ in range(12):
        a, b, c, d = rng.permutation(qubits)[:4]
        matrix = np.linalg.qr(rng.normal(size=(4, 4)) + 1j * rng.normal(size=(4, 4)))[0].T
        sim.gate(matrix, [a, b], [c], [d])
        sim.swap(a, c)
        sim.x(b, [a])
        sim.phase(0.3, [d])
        sim.parity_phase(0.8, [a, d])
        sim.gate([1, 1j], [c])
        state = applied(state, matrix, [a, b], [c], [d])
        state = applied(state, np.eye(4)[[0, 2, 1, 3]], [a, c])
        state = applied(state, PAULIS["X"], [b], [a])
        state = applied(state, np.diag([1, np.exp(0.3j)]), [d])
        state = applied(state, np.diag(np.exp([-0.4j, 0.4j, 0.4j, -0.4j])), [a, d])
        state = applied(state, np.diag([1, 1j]), [c])
    return sim, state


class Simulator(unittest.TestCase):
    def test_results_agree_with_numpy(self):
        sim, state = scrambled(5)
        weights = np.abs(state) ** 2
        assert_allclose(sim.read(), state, atol=1e-13)
        assert_allclose(sim.amplitudes([7, 0]), state[[7, 0]], atol=1e-13)
        assert_allclose(sim.probabilities(), weights, atol=1e-13)
        assert_allclose(sim.probabilities([4, 0]), weights.reshape(2, 8, 2).sum(1).T.ravel(), atol=1e-13)
        assert_allclose(np.bincount(sim.sample(100_000).astype(int)) / 100_000, weights, atol=0.005)
        other = state
        for qubit, letter in enumerate(reversed("XIYZY")):
            other = applied(other, PAULIS[letter], [qubit])
        assert_allclose(sim.expectation(["XIYZY", "IIIII"]), [np.vdot(state, other).real, 1], atol=1e-13)

    def test_measurement_collapses_the_state(self):
        sim = quern.Simulator(3)
        sim.gate(H, [0])
        sim.x(1, [0])
        sim.gate(H, [2])
        self.assertAlmostEqual(sim.collapse(0, 1), 0.5)
        self.assertEqual(sim.measure(1), 1)
        sim.reset(2)
        assert_allclose(sim.probabilities(), np.eye(8)[3], atol=1e-13)

    def test_bad_arguments_are_exceptions_and_change_nothing(self):
        sim = quern.Simulator(2)
        for call, cause in [
            (lambda: sim.gate(H, [2]), "no qubit 2"),
            (lambda: sim.gate(H, [-1]), "negative"),
            (lambda: sim.gate(H, [0, 1]), "shape"),
            (lambda: sim.gate(H * np.nan, [0]), "not finite"),
            (lambda: sim.x(0, [64]), "no qubit 64"),
            (lambda: sim.x(0, [1, 1]), "twice"),
            (lambda: sim.measure(2**32), "too large"),
            (lambda: sim.probabilities(range(60)), "no qubit 2"),
            (lambda: sim.expectation(["XQ"]), "letters"),
            (lambda: sim.write([1, 0]), "shape"),
            (lambda: quern.Simulator(2, dtype=float), "dtype"),
            (lambda: quern.Circuit("qubit q;\nnope q;"), "circuit:2: unknown gate"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                call()
        self.assertRaises(TypeError, sim.x, 0.5)
        self.assertRaises(MemoryError, quern.Simulator, 20, quern.Context("cpu", memory_limit=1 << 20))
        self.assertRaises(quern.DeviceError, quern.Context, "cuda:99")
        assert_array_equal(sim.read(), [1, 0, 0, 0])

    def test_circuits_run_from_text_and_files(self):
        text = 'include "stdgates.inc"; input float a; qubit[2] q; rx(a) q[0]; rx(parameters[0]) q[1];'
        circuit = quern.Circuit(text, inputs={"a": np.pi}, parameters=[0])
        sim = quern.Simulator(circuit.qubits)
        self.assertEqual(sim.run(circuit, 10).counts, {"01": 10})
        circuit.bind([np.pi / 2])
        shots = sim.run(circuit, 100, sequence=True)
        self.assertEqual(dict(zip(["01", "11"], np.bincount(shots.sequence), strict=True)), shots.counts)
        self.assertEqual(sim.run(circuit, 100, seed=shots.seed).counts, shots.counts)
        self.assertEqual(quern.Circuit(FIXTURES / "qasm/qiskit2_grover6.qasm").qubits, 6)

    def test_a_fallback_warns(self):
        device = next((device.id for device in quern.devices() if device.id != "cpu"), None)
        if not device:
            self.skipTest("there is only the CPU")
        context = quern.Context(device, memory_limit=1 << 20)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            sim = quern.Simulator(17, context)
            sim.x(16)
            self.assertEqual(sim.amplitudes([1 << 16]), [1])
        self.assertIn(context.fallback, [str(warning.message) for warning in caught])


class Sharing(unittest.TestCase):
    def test_the_array_is_the_state(self):
        for qubits, dtype in [(4, np.complex128), (13, np.complex128), (12, np.complex64)]:
            sim, state = scrambled(qubits, "cpu", dtype)
            array = np.from_dlpack(sim)
            self.assertEqual(array.dtype, dtype)
            assert_allclose(array, state, atol=1e-6)
            self.assertTrue(np.shares_memory(array, np.from_dlpack(sim)))
            self.assertFalse(np.shares_memory(array, np.from_dlpack(sim, copy=True)))
            array[1] = 0.5
            self.assertEqual(sim.amplitudes([1]), [0.5])

    def test_the_array_follows_later_gates_and_outlives_the_simulator(self):
        sim, state = scrambled(13, "cpu")
        array = np.from_dlpack(sim)
        sim.gate(H, [12])
        sim.swap(0, 9)
        del sim
        gc.collect()
        scrambled(13, "cpu")
        assert_allclose(array, applied(applied(state, H, [12]), np.eye(4)[[0, 2, 1, 3]], [0, 9]), atol=1e-13)

    def test_memory_returns_when_the_last_user_goes(self):
        context = quern.Context("cpu", memory_limit=6 << 20)
        for share in (np.from_dlpack, quern.Simulator.__dlpack__):
            shared = share(quern.Simulator(18, context))
            self.assertRaises(quern.NoMemoryError, quern.Simulator, 18, context)
            del shared
            quern.Simulator(18, context)

    def test_any_device_gives_a_copy(self):
        sim, state = scrambled(4)
        assert_allclose(np.from_dlpack(sim, device="cpu"), state, atol=1e-13)
        if sim.context.device.id.startswith("opencl"):
            self.assertRaisesRegex(BufferError, "no device pointers", sim.__dlpack__)
