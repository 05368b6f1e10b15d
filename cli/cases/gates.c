/* Random states and gates for the simulator's cases. Matrices come in each of the shapes that a scheduler
 * might treat specially, and are well conditioned, so that one error bound serves any sequence of them. */
#include "cli/cases/gates.h"
#include "support/bits.h"

#include <complex.h>
#include <math.h>

enum shape { UNITARY, NOT_UNITARY, REAL, MONOMIAL, DIAGONAL, CONTROLLED, SHAPE_COUNT };

static double random_signed(struct trial *trial) {
    return 2 * qn_random_unit(&trial->random) - 1;
}

/* One in four is an extreme value. */
static double random_angle(struct trial *trial) {
    static const double extremes[] = {0, M_PI, -M_PI, M_PI_2, 2 * M_PI, 1e-9, 1e-300, 1e15};
    return trial_below(trial, 4) ? M_PI * random_signed(trial)
                                 : extremes[trial_below(trial, QN_COUNT(extremes))];
}

static quern_complex to_api(double complex z) {
    return (quern_complex){creal(z), cimag(z)};
}

static unsigned random_qubit_outside(struct trial *trial, const quern_sim *sim, uint64_t taken) {
    const uint64_t rest = qn_low_bits(quern_sim_qubits(sim)) & ~taken;
    return qn_lowest(qn_deposit(qn_bit((unsigned)trial_below(trial, qn_popcount(rest))), rest));
}

uint64_t random_qubits(struct trial *trial, const quern_sim *sim, unsigned count, unsigned *qubits) {
    uint64_t mask = 0;
    for (unsigned i = 0; i < count; i++) {
        qubits[i] = random_qubit_outside(trial, sim, mask);
        mask |= qn_bit(qubits[i]);
    }
    return mask;
}

/* Often none, mostly few, and sometimes every qubit that is not a target. */
static quern_controls random_controls(struct trial *trial, const quern_sim *sim, uint64_t targets) {
    static const unsigned counts[] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 5, QUERN_SIM_MAX_QUBITS};
    const unsigned room = quern_sim_qubits(sim) - qn_popcount(targets);
    quern_controls controls = QUERN_NO_CONTROLS;
    for (uint64_t left = qn_min(counts[trial_below(trial, QN_COUNT(counts))], room); left; left--) {
        const uint64_t bit =
            qn_bit(random_qubit_outside(trial, sim, targets | controls.ones | controls.zeros));
        *(trial_below(trial, 3) ? &controls.ones : &controls.zeros) |= bit;
    }
    return controls;
}

/* A real orthogonal matrix: the tensor product of one rotation for each target, built up in place. */
static void fill_rotations(struct trial *trial, size_t side, double complex *matrix) {
    matrix[0] = 1;
    for (size_t half = 1; half < side; half *= 2) {
        const double angle = M_PI * random_signed(trial), c = cos(angle), s = sin(angle);
        for (size_t row = 0; row < half; row++)
            for (size_t column = 0; column < half; column++) {
                double complex *corner = &matrix[row * side + column];
                corner[half] = -s * *corner;
                corner[half * side] = s * *corner;
                *corner = corner[half * side + half] = c * *corner;
            }
    }
}

static void fill_permutation(struct trial *trial, size_t side, double complex *matrix, bool identity) {
    const size_t stride = identity ? 1 : trial_below(trial, side) | 1;
    const size_t shift = identity ? 0 : trial_below(trial, side);
    for (size_t row = 0; row < side; row++)
        matrix[row * side + (row * stride + shift) % side] = 1;
}

/* Gives each row and each column a phase. */
static void add_phases(struct trial *trial, size_t side, double complex *matrix) {
    double complex *columns = trial_memory(trial, side, sizeof *columns);
    for (size_t column = 0; column < side; column++)
        columns[column] = cexp(I * random_angle(trial));
    for (size_t row = 0; row < side; row++) {
        const double complex phase = cexp(I * random_angle(trial));
        for (size_t column = 0; column < side; column++)
            matrix[row * side + column] *= phase * columns[column];
    }
}

static double complex *make_matrix(struct trial *trial, size_t side, enum shape shape) {
    double complex *matrix = trial_memory(trial, side * side, sizeof *matrix);
    if (shape == MONOMIAL || shape == DIAGONAL)
        fill_permutation(trial, side, matrix, shape == DIAGONAL);
    else
        fill_rotations(trial, side, matrix);
    if (shape != REAL)
        add_phases(trial, side, matrix);
    const double noise = 0.2 / sqrt((double)side);
    for (size_t entry = 0; entry < side * side && shape == NOT_UNITARY; entry++)
        matrix[entry] += noise * random_signed(trial);
    return matrix;
}

/* The identity where the first target is 0, and a unitary matrix where it is 1. */
static double complex *make_controlled(struct trial *trial, size_t side) {
    const size_t half = side / 2;
    const double complex *inner = make_matrix(trial, half, UNITARY);
    double complex *matrix = trial_memory(trial, side * side, sizeof *matrix);
    for (size_t row = 0; row < half; row++) {
        matrix[2 * row * (side + 1)] = 1;
        for (size_t column = 0; column < half; column++)
            matrix[(2 * row + 1) * side + 2 * column + 1] = inner[row * half + column];
    }
    return matrix;
}

quern_status random_matrix_on(struct trial *trial, quern_sim *sim, unsigned count) {
    unsigned targets[QUERN_SIM_MAX_TARGETS];
    const quern_controls controls = random_controls(trial, sim, random_qubits(trial, sim, count, targets));
    const enum shape shape = (enum shape)trial_below(trial, SHAPE_COUNT);
    const double complex *matrix = shape == CONTROLLED ? make_controlled(trial, qn_bit(count))
                                                       : make_matrix(trial, qn_bit(count), shape);
    return quern_sim_matrix(sim, targets, count, (const quern_complex *)matrix, controls);
}

quern_status random_dense_on(struct trial *trial, quern_sim *sim, unsigned count) {
    unsigned targets[QUERN_SIM_MAX_TARGETS];
    random_qubits(trial, sim, count, targets);
    return quern_sim_matrix(sim, targets, count,
                            (const quern_complex *)make_matrix(trial, qn_bit(count), UNITARY),
                            QUERN_NO_CONTROLS);
}

quern_status random_diagonal_on(struct trial *trial, quern_sim *sim, unsigned count) {
    unsigned targets[QUERN_SIM_MAX_QUBITS];
    const quern_controls controls = random_controls(trial, sim, random_qubits(trial, sim, count, targets));
    quern_complex *entries = trial_memory(trial, qn_bit(count), sizeof *entries);
    const double spread = trial_below(trial, 3) ? 0 : 0.2;
    for (size_t i = 0; i < qn_bit(count); i++) {
        const double magnitude = 1 + spread * random_signed(trial);
        entries[i] = to_api(magnitude * cexp(I * random_angle(trial)));
    }
    return quern_sim_diagonal(sim, targets, count, entries, controls);
}

/* From 1 to `most`, as far as there are qubits. */
static unsigned random_count(struct trial *trial, const quern_sim *sim, unsigned most) {
    return 1 + (unsigned)trial_below(trial, qn_min(most, quern_sim_qubits(sim)));
}

quern_status random_matrix(struct trial *trial, quern_sim *sim) {
    return random_matrix_on(trial, sim, random_count(trial, sim, trial_below(trial, 4) ? 2 : 5));
}

quern_status random_diagonal(struct trial *trial, quern_sim *sim) {
    return random_diagonal_on(trial, sim, random_count(trial, sim, 6));
}

quern_status random_x(struct trial *trial, quern_sim *sim) {
    const unsigned target = random_qubit_outside(trial, sim, 0);
    return quern_sim_x(sim, target, random_controls(trial, sim, qn_bit(target)));
}

static bool random_pair(struct trial *trial, const quern_sim *sim, unsigned pair[2]) {
    return quern_sim_qubits(sim) >= 2 && random_qubits(trial, sim, 2, pair) != 0;
}

quern_status random_cx(struct trial *trial, quern_sim *sim) {
    unsigned pair[2];
    return random_pair(trial, sim, pair) ? quern_sim_cx(sim, pair[0], pair[1]) : QUERN_OK;
}

quern_status random_cz(struct trial *trial, quern_sim *sim) {
    unsigned pair[2];
    return random_pair(trial, sim, pair) ? quern_sim_cz(sim, pair[0], pair[1]) : QUERN_OK;
}

quern_status random_swap(struct trial *trial, quern_sim *sim) {
    unsigned pair[2];
    if (!random_pair(trial, sim, pair))
        return QUERN_OK;
    return quern_sim_swap(sim, pair[0], pair[1],
                          random_controls(trial, sim, qn_bit(pair[0]) | qn_bit(pair[1])));
}

quern_status random_phase(struct trial *trial, quern_sim *sim) {
    const double angle = random_angle(trial);
    return quern_sim_phase(sim, angle, random_controls(trial, sim, 0));
}

quern_status random_parity_phase(struct trial *trial, quern_sim *sim) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    const unsigned count = random_count(trial, sim, trial_below(trial, 2) ? 2 : QUERN_SIM_MAX_QUBITS);
    const uint64_t mask = random_qubits(trial, sim, count, qubits);
    const double angle = random_angle(trial);
    return quern_sim_parity_phase(sim, mask, angle, random_controls(trial, sim, mask));
}

/* Few have controls, with which a rotation becomes other gates. */
quern_status random_pauli_rotation(struct trial *trial, quern_sim *sim) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    const uint64_t mask = random_qubits(trial, sim, random_count(trial, sim, QUERN_SIM_MAX_QUBITS), qubits);
    const uint64_t x = trial_below(trial, 6) ? qn_random_next(&trial->random) & mask : 0;
    const quern_pauli string = {x, (qn_random_next(&trial->random) | ~x) & mask};
    const double angle = random_angle(trial);
    return quern_sim_pauli_rotation(
        sim, string, angle, trial_below(trial, 8) ? QUERN_NO_CONTROLS : random_controls(trial, sim, mask));
}

quern_status random_multiplexer(struct trial *trial, quern_sim *sim) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    const unsigned all = random_count(trial, sim, 12),
                   count = 1 + (unsigned)trial_below(trial, qn_min(all, 3));
    const quern_controls controls = random_controls(trial, sim, random_qubits(trial, sim, all, qubits));
    const size_t each = qn_bit(2 * count);
    double complex *matrices = trial_memory(trial, each << (all - count), sizeof *matrices);
    for (size_t k = 0; k < qn_bit(all - count); k++) {
        fill_rotations(trial, qn_bit(count), matrices + k * each);
        add_phases(trial, qn_bit(count), matrices + k * each);
    }
    return quern_sim_multiplexer(sim, qubits, count, qubits + count, all - count,
                                 (const quern_complex *)matrices, controls);
}

quern_status random_gate(struct trial *trial, quern_sim *sim) {
    static gate_maker *const makers[] = {random_matrix, random_matrix,      random_matrix, random_diagonal,
                                         random_x,      random_cx,          random_cz,     random_swap,
                                         random_phase,  random_parity_phase};
    return makers[trial_below(trial, QN_COUNT(makers))](trial, sim);
}

quern_status random_permutation(struct trial *trial, quern_sim *sim) {
    return trial_below(trial, 4) ? random_swap(trial, sim) : random_x(trial, sim);
}

quern_status random_gates(struct trial *trial, quern_sim *sim, gate_maker *maker, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        QN_TRY(maker(trial, sim));
    return QUERN_OK;
}

quern_status random_amplitudes(struct trial *trial, quern_sim *sim, uint64_t first, size_t count) {
    const size_t chunk = qn_min(count, 100003); /* odd, so that later writes start out of line */
    const double largest = sqrt(1.5 / (double)qn_bit(quern_sim_qubits(sim)));
    quern_complex *amplitudes = trial_memory(trial, chunk, sizeof *amplitudes);
    size_t done = 0;
    do {
        const size_t now = qn_min(chunk, count - done);
        for (size_t i = 0; i < now; i++) {
            amplitudes[i].re = largest * random_signed(trial);
            amplitudes[i].im = largest * random_signed(trial);
        }
        QN_TRY(quern_sim_write(sim, first + done, now, amplitudes));
        done += now;
    } while (done < count);
    return QUERN_OK;
}
