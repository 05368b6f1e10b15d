/* The simulator's operations. Each case starts from a random state whose qubits have been relabelled. */
#include "cli/cases/circuits.h"
#include "cli/cases/gates.h"
#include "support/bits.h"

#include <math.h>

/* Lanes, tiles and passes change at up to 16 qubits, and readouts at 20. Sampling needs a kernel from 13 on.
 */
#define SMALL 1, 4, 10
#define OTHERS_TO_17 2, 3, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16, 17
enum { SMALL_QUBITS = 9, LARGE_QUBITS = 20 };
static const struct sizes usual = {"qubits", SIZES(SMALL), SIZES(OTHERS_TO_17)},
                          with_20 = {"qubits", SIZES(SMALL), SIZES(OTHERS_TO_17, 20)},
                          with_21 = {"qubits", SIZES(SMALL), SIZES(OTHERS_TO_17, 21)},
                          with_22 = {"qubits", SIZES(SMALL, 13),
                                     SIZES(2, 3, 5, 6, 7, 8, 9, 11, 12, 14, 15, 16, 17, 22)},
                          few = {"qubits", SIZES(2, 7), SIZES(1, 9, 12, 13, 15, 16)},
                          wide = {"targets", SIZES(3, 5, 6), SIZES(1, 2, 4, 7, 8, 9, 10)};

static uint64_t state_size(const quern_sim *sim) {
    return qn_bit(quern_sim_qubits(sim));
}

/* Amplitudes of a state of this norm, as results. */
static quern_complex *amplitude_results(struct trial *trial, const quern_sim *sim, size_t count,
                                        double norm) {
    return (quern_complex *)trial_reals(trial, "amplitude", count, 2, norm / sqrt((double)state_size(sim)));
}

static quern_status keep_state(struct trial *trial, quern_sim *sim, double norm) {
    return quern_sim_read(sim, 0, state_size(sim), amplitude_results(trial, sim, state_size(sim), norm));
}

typedef quern_status sim_case(struct trial *trial, quern_sim *sim);

static quern_status start_case(struct trial *trial, quern_sim *sim, sim_case *body) {
    quern_sim_seed(sim, qn_random_next(&trial->random));
    QN_TRY(random_amplitudes(trial, sim, 0, state_size(sim)));
    QN_TRY(random_gates(trial, sim, random_permutation, trial_below(trial, 8)));
    return body(trial, sim);
}

static quern_status run_case(struct trial *trial, unsigned qubits, sim_case *body) {
    quern_sim *sim = NULL;
    QN_TRY(quern_sim_create(trial->context, qubits, trial->precision, &sim));
    const quern_status status = start_case(trial, sim, body);
    quern_sim_destroy(sim);
    return status;
}

/* Defines check_NAME, for the table, around the block that follows. */
#define SIM_CASE(name)                                                                                       \
    static sim_case name;                                                                                    \
    static quern_status check_##name(struct trial *trial) {                                                  \
        return run_case(trial, trial->size, name);                                                           \
    }                                                                                                        \
    static quern_status name(struct trial *trial, quern_sim *sim)

/* A gate alone in its pass, then several of its kind together. */
static quern_status repeat_gate(struct trial *trial, quern_sim *sim, gate_maker *maker) {
    QN_TRY(maker(trial, sim));
    QN_TRY(quern_sim_flush(sim));
    QN_TRY(random_gates(trial, sim, maker, trial_below(trial, 12)));
    return keep_state(trial, sim, 1);
}

SIM_CASE(matrix) {
    return repeat_gate(trial, sim, random_matrix);
}

SIM_CASE(diagonal) {
    for (unsigned count = 1; count <= qn_min(trial->size, QUERN_SIM_MAX_TARGETS); count++)
        QN_TRY(random_diagonal_on(trial, sim, count));
    QN_TRY(random_diagonal_on(trial, sim, trial->size));
    return repeat_gate(trial, sim, random_diagonal);
}

SIM_CASE(x) {
    return repeat_gate(trial, sim, random_x);
}

SIM_CASE(cx) {
    return repeat_gate(trial, sim, random_cx);
}

SIM_CASE(cz) {
    return repeat_gate(trial, sim, random_cz);
}

SIM_CASE(swap) {
    return repeat_gate(trial, sim, random_swap);
}

SIM_CASE(phase) {
    return repeat_gate(trial, sim, random_phase);
}

SIM_CASE(parity_phase) {
    return repeat_gate(trial, sim, random_parity_phase);
}

SIM_CASE(pauli_rotation) {
    QN_TRY(random_gates(trial, sim, random_pauli_rotation, trial->small ? 12 : 40));
    QN_TRY(random_gate(trial, sim));
    return repeat_gate(trial, sim, random_pauli_rotation);
}

SIM_CASE(multiplexer) {
    QN_TRY(random_gate(trial, sim));
    return repeat_gate(trial, sim, random_multiplexer);
}

static quern_status wide_matrix(struct trial *trial, quern_sim *sim) {
    QN_TRY(random_gate(trial, sim));
    QN_TRY(random_matrix_on(trial, sim, trial->size));
    QN_TRY(random_gate(trial, sim));
    return keep_state(trial, sim, 1);
}

/* On just enough qubits, and on more than one tile holds. */
static quern_status check_wide_matrix(struct trial *trial) {
    QN_TRY(run_case(trial, trial->size + (unsigned)trial_below(trial, 2), wide_matrix));
    return run_case(trial, trial->small ? SMALL_QUBITS : 17 - trial->size / 3, wide_matrix);
}

/* Gates and readouts on states near the ends of the number format, and on the zero vector. */
SIM_CASE(scale) {
    const double huge = trial->precision == QUERN_COMPLEX128 ? 1e140 : 1e14;
    const double norm = trial_below(trial, 2) ? huge : 1 / huge;
    const unsigned first = 0;
    QN_TRY(quern_sim_scale(sim, (quern_complex){0.6 * norm, -0.8 * norm}));
    QN_TRY(random_gates(trial, sim, random_gate, 6));
    QN_TRY(keep_state(trial, sim, norm));
    QN_TRY(quern_sim_marginal(sim, &first, 1, trial_reals(trial, "marginal", 2, 1, 0)));
    QN_TRY(quern_sim_measure(sim, first, trial_integers(trial, "outcome", 1, sizeof(unsigned), 0)));
    QN_TRY(keep_state(trial, sim, 1));
    QN_TRY(quern_sim_scale(sim, (quern_complex){0, 0}));
    return keep_state(trial, sim, 0);
}

SIM_CASE(mixed) {
    QN_TRY(random_gates(trial, sim, random_gate, trial->small || trial->size >= LARGE_QUBITS ? 24 : 150));
    return keep_state(trial, sim, 1);
}

/* Phases between many pairs of qubits among all other gates; wide blocks; and then a few gates that grow a
 * new state. */
SIM_CASE(blocks) {
    const unsigned rounds = trial->small ? 2 : 12;
    QN_TRY(quern_sim_set_method(sim, QUERN_SIM_BLOCKS));
    for (unsigned round = 0; round < rounds; round++) {
        QN_TRY(random_gates(trial, sim, random_cz, 3 * (uint64_t)trial->size));
        QN_TRY(random_gates(trial, sim, random_gate, 6));
    }
    QN_TRY(quern_sim_flush(sim));
    for (unsigned targets = 4; targets <= qn_min(5, trial->size); targets++)
        QN_TRY(random_dense_on(trial, sim, targets));
    QN_TRY(keep_state(trial, sim, 1));
    QN_TRY(quern_sim_restart(sim));
    QN_TRY(random_gates(trial, sim, random_matrix, 2 * (uint64_t)rounds));
    return keep_state(trial, sim, 1);
}

SIM_CASE(measure) {
    for (int i = 0; i < 3; i++) {
        QN_TRY(random_gates(trial, sim, random_gate, 2));
        unsigned *outcome = trial_integers(trial, "outcome", 1, sizeof *outcome, 0);
        QN_TRY(quern_sim_measure(sim, (unsigned)trial_below(trial, trial->size), outcome));
    }
    return keep_state(trial, sim, 1);
}

SIM_CASE(collapse) {
    unsigned qubits[3];
    const unsigned count = (unsigned)qn_min(QN_COUNT(qubits), trial->size);
    random_qubits(trial, sim, count, qubits);
    for (unsigned i = 0; i < count; i++) {
        double *probability = trial_reals(trial, "probability", 1, 1, 1);
        QN_TRY(quern_sim_collapse(sim, qubits[i], (unsigned)trial_below(trial, 2), probability));
    }
    return keep_state(trial, sim, 1);
}

SIM_CASE(reset) {
    for (int i = 0; i < 3; i++)
        QN_TRY(quern_sim_reset(sim, (unsigned)trial_below(trial, trial->size)));
    return keep_state(trial, sim, 1);
}

static quern_status keep_samples(struct trial *trial, quern_sim *sim, size_t shots) {
    /* Rounding moves the boundaries between outcomes, in single precision by enough to move a few shots. */
    const size_t spare = trial->precision == QUERN_COMPLEX64 ? shots / 100 : 0;
    return quern_sim_sample(sim, shots, trial_integers(trial, "sample", shots, sizeof(uint64_t), spare));
}

SIM_CASE(sample) {
    if (trial->precision == QUERN_COMPLEX128)
        QN_TRY(random_gates(trial, sim, random_gate, 4));
    QN_TRY(keep_samples(trial, sim, 0));
    QN_TRY(keep_samples(trial, sim, 1));
    QN_TRY(keep_samples(trial, sim, trial->small ? 101 : 1001));
    /* One outcome, with zeros on both sides of it. */
    QN_TRY(quern_sim_restart(sim));
    QN_TRY(random_gates(trial, sim, random_x, 4));
    return keep_samples(trial, sim, 3);
}

/* Ranges of the state: empty, one at the end, and one that starts and ends anywhere. */
enum { RANGES = 3, LONGEST_RANGE = 1 << 18 };

struct range {
    uint64_t first;
    size_t count;
};

static struct range random_range(struct trial *trial, const quern_sim *sim, unsigned which) {
    const uint64_t size = state_size(sim);
    if (which < 2)
        return (struct range){size - which, which};
    const size_t count = 1 + trial_below(trial, qn_min(size, LONGEST_RANGE));
    return (struct range){trial_below(trial, size - count + 1), count};
}

SIM_CASE(probabilities) {
    for (unsigned i = 0; i < RANGES; i++) {
        const struct range range = random_range(trial, sim, i);
        double *results = trial_reals(trial, "probability", range.count, 1, 1 / (double)state_size(sim));
        QN_TRY(quern_sim_probabilities(sim, range.first, range.count, results));
    }
    return QUERN_OK;
}

SIM_CASE(read_write) {
    for (unsigned i = 0; i < RANGES; i++) {
        struct range range = random_range(trial, sim, i);
        QN_TRY(random_amplitudes(trial, sim, range.first, range.count));
        QN_TRY(random_swap(trial, sim));
        range = random_range(trial, sim, i);
        QN_TRY(quern_sim_read(sim, range.first, range.count, amplitude_results(trial, sim, range.count, 1)));
    }
    return keep_state(trial, sim, 1);
}

SIM_CASE(amplitudes) {
    static const size_t counts[] = {0, 1, 301};
    for (size_t k = 0; k < QN_COUNT(counts); k++) {
        uint64_t *indices = trial_memory(trial, counts[k], sizeof *indices);
        for (size_t i = 0; i < counts[k]; i++)
            indices[i] = i ? trial_below(trial, state_size(sim)) : state_size(sim) - 1;
        QN_TRY(quern_sim_amplitudes(sim, indices, counts[k], amplitude_results(trial, sim, counts[k], 1)));
    }
    return QUERN_OK;
}

SIM_CASE(marginal) {
    const unsigned counts[] = {0, 1, 1 + (unsigned)trial_below(trial, trial->size), trial->size};
    for (size_t i = 0; i < QN_COUNT(counts); i++) {
        unsigned qubits[QUERN_SIM_MAX_QUBITS];
        random_qubits(trial, sim, counts[i], qubits);
        QN_TRY(quern_sim_marginal(sim, qubits, counts[i],
                                  trial_reals(trial, "marginal", qn_bit(counts[i]), 1, 0)));
    }
    return QUERN_OK;
}

SIM_CASE(expectation) {
    const uint64_t all = state_size(sim) - 1;
    const size_t count = trial->size >= LARGE_QUBITS ? 21 : 75;
    quern_pauli *strings = trial_memory(trial, count, sizeof *strings);
    /* The identity, all X, all Y and all Z; then random strings, many with the same X part or nearly. */
    strings[1].x = strings[2].x = strings[2].z = strings[3].z = all;
    for (size_t i = 4; i < count; i++) {
        const uint64_t change = trial_below(trial, 2) << trial_below(trial, trial->size);
        strings[i].x = trial_below(trial, 8) ? strings[i - 1].x ^ change : trial_below(trial, all + 1);
        strings[i].z = trial_below(trial, all + 1);
    }
    QN_TRY(quern_sim_expectation(sim, strings, 0, trial_reals(trial, "value", 0, 1, 1)));
    return quern_sim_expectation(sim, strings, count, trial_reals(trial, "value", count, 1, 1));
}

static quern_status copy_into(struct trial *trial, quern_sim *to, quern_sim *from) {
    QN_TRY(random_gates(trial, to, random_gate, 3));
    QN_TRY(random_gates(trial, from, random_gate, 3));
    QN_TRY(quern_sim_copy(to, from));
    QN_TRY(random_gate(trial, from));
    QN_TRY(quern_sim_restart(from));
    QN_TRY(keep_state(trial, from, 1));
    QN_TRY(random_gate(trial, to));
    return keep_state(trial, to, 1);
}

SIM_CASE(copy) {
    quern_sim *other = NULL;
    QN_TRY(quern_sim_create(trial->context, trial->size, trial->precision, &other));
    const quern_status status = copy_into(trial, other, sim);
    quern_sim_destroy(other);
    return status;
}

#define CIRCUIT_CASE(name, kind)                                                                             \
    SIM_CASE(name) {                                                                                         \
        QN_TRY(circuit_apply(kind, sim));                                                                    \
        return keep_state(trial, sim, 1);                                                                    \
    }                                                                                                        \
    static quern_status bench_##name(struct bench *bench) {                                                  \
        return circuit_bench(kind, bench);                                                                   \
    }

CIRCUIT_CASE(qft, CIRCUIT_QFT)
CIRCUIT_CASE(volume, CIRCUIT_VOLUME)
CIRCUIT_CASE(layers, CIRCUIT_LAYERS)

const struct operation sim_operations[] = {
    {"sim-matrix", "matrices on 1 to 5 qubits, with controls", check_matrix, &usual, BOTH_PRECISIONS, NULL},
    {"sim-wide-matrix", "matrices on 1 to 10 qubits", check_wide_matrix, &wide, BOTH_PRECISIONS, NULL},
    {"sim-diagonal", "diagonals of any width", check_diagonal, &usual, BOTH_PRECISIONS, NULL},
    {"sim-x", "X with controls", check_x, &usual, BOTH_PRECISIONS, NULL},
    {"sim-cx", "CX", check_cx, &usual, BOTH_PRECISIONS, NULL},
    {"sim-cz", "CZ", check_cz, &usual, BOTH_PRECISIONS, NULL},
    {"sim-swap", "swaps, with and without controls", check_swap, &usual, BOTH_PRECISIONS, NULL},
    {"sim-phase", "global and controlled phases", check_phase, &usual, BOTH_PRECISIONS, NULL},
    {"sim-parity-phase", "rz, rzz and wider parities", check_parity_phase, &usual, BOTH_PRECISIONS, NULL},
    {"sim-pauli-rotation", "rotations about Pauli strings", check_pauli_rotation, &usual, BOTH_PRECISIONS,
     trotter_bench},
    {"sim-multiplexer", "uniformly controlled matrices", check_multiplexer, &usual, BOTH_PRECISIONS, NULL},
    {"sim-scale", "huge, tiny and zero states", check_scale, &usual, BOTH_PRECISIONS, NULL},
    {"sim-mixed", "long sequences of every gate", check_mixed, &with_20, BOTH_PRECISIONS, NULL},
    {"sim-blocks", "gates multiplied into blocks", check_blocks, &few, BOTH_PRECISIONS, NULL},
    {"sim-measure", "measurement", check_measure, &with_21, BOTH_PRECISIONS, NULL},
    {"sim-collapse", "collapse to a chosen outcome", check_collapse, &usual, BOTH_PRECISIONS, NULL},
    {"sim-reset", "reset", check_reset, &usual, BOTH_PRECISIONS, NULL},
    {"sim-sample", "seeded samples", check_sample, &with_22, BOTH_PRECISIONS, NULL},
    {"sim-probabilities", "ranges of probabilities", check_probabilities, &with_21, BOTH_PRECISIONS, NULL},
    {"sim-marginal", "marginal probabilities", check_marginal, &with_21, BOTH_PRECISIONS, NULL},
    {"sim-amplitudes", "chosen amplitudes", check_amplitudes, &usual, BOTH_PRECISIONS, NULL},
    {"sim-expectation", "Pauli expectation values", check_expectation, &with_21, BOTH_PRECISIONS | SHARED,
     energy_bench},
    {"sim-read-write", "reading and setting ranges of the state", check_read_write, &with_21, BOTH_PRECISIONS,
     NULL},
    {"sim-copy", "copying and restarting a state", check_copy, &usual, BOTH_PRECISIONS, NULL},
    {"sim-qft", "the quantum Fourier transform", check_qft, &few, BOTH_PRECISIONS | SHARED, bench_qft},
    {"sim-qv", "a quantum volume circuit", check_volume, &few, BOTH_PRECISIONS | SHARED, bench_volume},
    {"sim-layers", "ten layers of rotations and entanglers", check_layers, &few, BOTH_PRECISIONS | SHARED,
     bench_layers},
    {0},
};
