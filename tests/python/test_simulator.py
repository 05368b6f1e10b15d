"""The simulator and circuits, against NumPy and known states."""

import ctypes
import functools
import gc
import struct
import unittest
import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import quern
from common import FIXTURES

IS_COPIED = 2  # DLPack's flag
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
    def test_pauli_rotations_and_multiplexers_match_their_matrices(self):
        sim, state = scrambled(7)
        string = functools.reduce(np.kron, [PAULIS[letter] for letter in "XYIZZXY"])
        sim.pauli_rotation(0.6, "XYIZZXY")
        state = np.cos(0.3) * state - 1j * np.sin(0.3) * string @ state
        matrices = np.random.default_rng(1).normal(size=(16, 2, 2))
        sim.multiplexer(matrices, [3], [6, 0, 1, 5], negated=[2])
        whole = sum(np.kron(np.diag(np.eye(16)[k]), matrices[k]) for k in range(16))
        assert_allclose(sim.read(), applied(state, whole, [3, 6, 0, 1, 5], negated=[2]), atol=1e-13)
        with self.assertRaisesRegex(quern.InvalidError, "must have"):
            sim.multiplexer(matrices, [3], [6, 0, 1])
        with self.assertRaisesRegex(quern.InvalidError, "7 letters"):
            sim.pauli_rotation(1, "XY")

    def test_results_beyond_the_hosts_memory_are_refused(self):
        sim, circuit = quern.Simulator(1), quern.Circuit("qubit q;")
        with self.assertRaisesRegex(quern.NoMemoryError, "host memory"):
            sim.sample(1 << 45)
        with self.assertRaisesRegex(quern.NoMemoryError, "host memory"):
            sim.run(circuit, 1 << 45, sequence=True)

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


def header(capsule):
    """The major version and the flags of a DLManagedTensorVersioned."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    major, _, _, _, flags = struct.unpack("IIPPQ", ctypes.string_at(address, 32))
    return major, flags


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
        for dtype in (np.complex128, np.complex64):
            sim, state = scrambled(12, dtype=dtype)
            on_gpu = sim.__dlpack_device__()[0] in (2, 10)
            for asked in [{"device": "cpu", "copy": True}] + [{"copy": True}] * (not on_gpu):
                array = np.from_dlpack(sim, **asked)
                self.assertEqual(array.dtype, dtype)
                assert_allclose(array, state, atol=1e-6)
                array[:] = 0
                assert_allclose(sim.read(), state, atol=1e-6)
            assert_allclose(np.from_dlpack(sim, device="cpu"), state, atol=1e-6)
            self.assertEqual(header(sim.__dlpack__(max_version=(1, 0), copy=True)), (1, IS_COPIED))

    def test_only_a_copy_is_marked_as_one(self):
        sim, _ = scrambled(4)
        on_cpu = sim.__dlpack_device__() == (1, 0)
        capsule = sim.__dlpack__(max_version=(2, 3), dl_device=(1, 0))
        self.assertEqual(header(capsule), (1, 0 if on_cpu else IS_COPIED))
        self.assertIn('"dltensor"', repr(sim.__dlpack__(max_version=(0, 8), copy=True)))

    def test_a_copy_needs_no_room_in_the_budget(self):
        sim = quern.Simulator(18, quern.Context("cpu", memory_limit=6 << 20))
        sim.x(3)
        assert_array_equal(np.from_dlpack(sim, copy=True).nonzero(), [[8]])

    def test_what_cannot_be_given_is_a_buffer_error(self):
        sim, _ = scrambled(4)
        self.assertRaises(BufferError, sim.__dlpack__, dl_device=(8, 0), copy=True)
        if sim.context.device.id.startswith("opencl"):
            self.assertRaisesRegex(BufferError, "no device pointers", sim.__dlpack__)
            self.assertRaises(BufferError, sim.__dlpack__, dl_device=(1, 0), copy=False)
            self.assertRaises(BufferError, sim.__dlpack__, dl_device=sim.__dlpack_device__(), copy=True)

    def test_a_cross_check_follows_what_the_array_is_given(self):
        sim = quern.Simulator(3, quern.Context("cpu", cross_check="cpu:baseline"))
        array = np.from_dlpack(sim)
        array[[0, 5]] = 0, 1
        sim.x(1)
        self.assertEqual(list(sim.sample(1)), [7])
