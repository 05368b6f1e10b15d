"""Clifford circuits on Stim, against Aer's stabilizer method and quern's own state vectors."""

import numpy as np
import qiskit_aer.primitives
from numpy.testing import assert_allclose
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Parameter, library
from qiskit.circuit.classical import expr, types
from qiskit.quantum_info import Clifford, SparsePauliOp, random_clifford
from qiskit_aer import AerSimulator, noise

from common import run_python
from qiskit_cases import SHOTS, Case, add_gates, dynamic_circuit
from quern.qiskit import EstimatorV2, QuernSimulator, SamplerV2, UnsupportedError

STANDARD = library.get_standard_gate_name_mapping()
AERS_GATES = ["id", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap", "ecr"]


def clifford_gates(rng, count):
    return [STANDARD[name] for name in rng.choice(AERS_GATES, count)]


def ghz(qubits):
    circuit = QuantumCircuit(qubits)
    circuit.h(0)
    circuit.cx(range(qubits - 1), range(1, qubits))
    return circuit


def clifford_noise(with_resets):
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.pauli_error([("XI", 0.1), ("ZY", 0.05), ("II", 0.85)]), "cx")
    model.add_all_qubit_quantum_error(noise.PauliLindbladError(["XZ", "IY"], [0.1, 0.05]), "cz")
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 1), ["sx", "measure"])
    model.add_readout_error([[0.9, 0.1], [0.3, 0.7]], [1])
    if with_resets:
        model.add_all_qubit_quantum_error(noise.thermal_relaxation_error(1, 0.7, 0.3, 0.2), "h")
    return model


class Stabilizer(Case):
    def test_every_clifford_gate_gives_qiskits_tableau(self):
        rng = np.random.default_rng(1)
        names = [*AERS_GATES, "iswap", "dcx", "rx", "ry", "rz", "p", "u", "u2", "rzz", "rzx", "rxx", "ryy"]
        circuit = QuantumCircuit(4)
        add_gates(
            circuit, rng, [STANDARD[name] for name in names * 3], lambda: rng.integers(-9, 9) * np.pi / 2
        )
        circuit.cx(0, 2, ctrl_state=0)
        circuit.pauli("XZY", [3, 0, 1])
        circuit.append(random_clifford(3, seed=1), [2, 3, 0])
        wanted = Clifford(circuit)
        circuit.save_clifford()
        self.assertEqual(QuernSimulator().run(circuit).result().data()["clifford"], wanted)

    def test_counts_with_noise_and_control_flow_are_the_state_vectors(self):
        for seed in range(8):
            rng = np.random.default_rng(seed)
            if seed % 2:
                circuit = dynamic_circuit(rng, clifford_gates, np.pi / 2)
            else:
                circuit = add_gates(QuantumCircuit(4), rng, clifford_gates(rng, 20))
                circuit.reset(2)
                circuit.measure_all()
            options = {"noise_model": clifford_noise(seed & 2), "shots": 2000, "seed_simulator": seed}
            ours, again, wanted = (
                QuernSimulator(method=method).run(circuit, **options).result().get_counts()
                for method in ("stabilizer", "stabilizer", "statevector")
            )
            self.assertEqual(ours, again)
            self.assert_same_distribution(ours, wanted)

    def test_pauli_corrections_are_sampled_with_all_shots_at_once(self):
        for seed in range(6):
            rng, circuit = np.random.default_rng(seed), QuantumCircuit(4, 4)
            for _ in range(4):
                add_gates(circuit, rng, clifford_gates(rng, 6))
                a, b = (circuit.clbits[k] for k in rng.permutation(4)[:2])
                circuit.measure(int(rng.integers(4)), a)
                with circuit.if_test([(a, True), expr.bit_xor(a, b)][rng.integers(2)]):
                    add_gates(circuit, rng, [STANDARD[name] for name in rng.choice(["x", "y", "z"], 2)])
            circuit.measure([0, 1], [0, 1])
            ours, wanted = (
                QuernSimulator(method=method, shots=SHOTS, seed_simulator=seed).run(circuit).result()
                for method in ("stabilizer", "statevector")
            )
            self.assertTrue(ours.results[0].metadata["measure_sampling"])
            self.assert_same_distribution(ours.get_counts(), wanted.get_counts())

    def test_a_branch_that_every_shot_takes_gives_the_draws_of_its_body(self):
        def counts(branches):
            circuit = QuantumCircuit(2, 3)
            circuit.x(0)
            circuit.measure(0, 0)
            if branches:
                with circuit.switch(circuit.clbits[0]) as case:
                    with case(False):
                        circuit.x(1)
                    with case(True):
                        circuit.h(0)
            else:
                circuit.h(0)
            circuit.measure([0, 1], [1, 2])
            backend = QuernSimulator(method="stabilizer", seed_simulator=1)
            return backend.run(circuit, shots=10000).result().get_counts()

        self.assertEqual(set(counts(True)), {"001", "011"})
        self.assertEqual(counts(True), counts(False))

    def test_classical_arithmetic_is_the_librarys(self):
        out = ClassicalRegister(8)
        circuit = QuantumCircuit(QuantumRegister(1), out)
        byte = circuit.add_var("byte", expr.lift(200, types.Uint(8)))
        circuit.store(byte, expr.div(expr.mul(expr.add(byte, 100), 7), 3))  # 17
        circuit.store(expr.index(byte, 7), expr.cast(expr.shift_right(byte, 3), types.Bool()))  # 145
        circuit.store(out, expr.bit_xor(expr.bit_not(byte), 1))  # 111
        for method in ("stabilizer", "statevector"):
            counts = QuernSimulator(method=method).run(circuit, shots=2).result().get_counts()
            self.assertEqual(counts, {f"{111:08b}": 2})

    def test_saves_of_a_wide_state_are_aers(self):
        circuit = ghz(70)
        circuit.compose(random_clifford(5, seed=2).to_circuit(), [3, 69, 8, 40, 0], inplace=True)
        circuit.save_probabilities([69, 3, 1, 2])
        circuit.save_probabilities_dict([*range(5, 25), 69], label="sparse")
        operator = SparsePauliOp(["ZZII", "XYZI", "IZIZ"], [1, 2, 3])
        circuit.save_expectation_value_variance(operator, [1, 8, 2, 4])
        circuit.save_state()
        ours, theirs = (kind().run(circuit).result().data() for kind in (QuernSimulator, AerSimulator))
        self.assert_same_data(ours, theirs)

    def test_wide_clifford_circuits_go_to_stim_unasked(self):
        angle, circuit = Parameter("angle"), ghz(100)
        circuit.rz(angle, 50)
        measured = circuit.assign_parameters([np.pi]).measure_all(inplace=False)
        result = QuernSimulator().run(measured, shots=50, memory=True).result()
        self.assertEqual(result.results[0].metadata["method"], "stabilizer")
        self.assertEqual(set(result.get_memory()), {"0" * 100, "1" * 100})
        bits = SamplerV2().run([measured]).result()[0].data.meas
        self.assertEqual(bits.get_counts().keys(), result.get_counts().keys())
        values = EstimatorV2().run([(circuit, "X" * 100, [[0], [np.pi / 2], [np.pi]])]).result()[0].data.evs
        assert_allclose(values, [1, 0, -1])

    def test_a_wide_noisy_estimate_is_aers(self):
        model = noise.NoiseModel()
        model.add_all_qubit_quantum_error(noise.depolarizing_error(0.02, 2), "cx")
        options = {"run_options": {"noise_model": model, "seed_simulator": 1, "shots": SHOTS}}
        pub = ghz(40), ["X" * 40, "Z" + "I" * 38 + "Z"]
        estimators = EstimatorV2(options=options), qiskit_aer.primitives.EstimatorV2(options=options)
        assert_allclose(*(each.run([pub]).result()[0].data.evs for each in estimators), atol=0.1)

    def test_other_circuits_keep_their_state_vector_or_are_refused_by_name(self):
        circuit = ghz(20)
        circuit.rz(0.3, 0)
        circuit.measure_all()
        self.assertEqual(QuernSimulator().run(circuit).result().results[0].metadata["method"], "statevector")
        self.assertRaisesRegex(UnsupportedError, "'rz'", QuernSimulator(method="stabilizer").run, circuit)

    def test_without_stim_a_circuit_runs_if_it_fits_and_the_remedy_is_named(self):
        script = """
            import sys
            sys.modules["stim"] = None
            from qiskit import QuantumCircuit
            from quern.qiskit import QuernSimulator, UnsupportedError
            for qubits in (19, 60):
                circuit = QuantumCircuit(qubits)
                circuit.h(range(qubits))
                circuit.measure_all()
                try:
                    print(QuernSimulator().run(circuit).result().results[0].metadata["method"])
                except UnsupportedError as error:
                    print("extra 'stim'" in str(error))
        """
        self.assertEqual(run_python(script).split(), ["statevector", "True"])
