/* The oracle for the simulator. */
#include "tests/support/reference.h"

#include "tests/support/testing.h"

#include <math.h>
#include <stdlib.h>

static void *zeros(size_t count) {
    void *memory = calloc(count, sizeof(double complex));
    assert_non_null(memory);
    return memory;
}

struct pair pair_create(quern_context *context, unsigned qubits, quern_precision precision, uint64_t seed) {
    struct pair pair = {
        .qubits = qubits, .amplitudes = zeros((size_t)1 << qubits), .random = qn_random_from(seed)};
    pair.amplitudes[0] = 1;
    assert_ok(quern_sim_create(context, qubits, precision, &pair.sim));
    return pair;
}

void pair_destroy(struct pair *pair) {
    quern_sim_destroy(pair->sim);
    free(pair->amplitudes);
}

unsigned pair_below(struct pair *pair, unsigned limit) {
    return (unsigned)(qn_random_unit(&pair->random) * limit);
}

static double angle(struct pair *pair) {
    return 2 * M_PI * qn_random_unit(&pair->random);
}

static double complex gaussian(struct pair *pair) {
    const double radius = sqrt(-log(1 - qn_random_unit(&pair->random)));
    return radius * cexp(I * angle(pair));
}

void pair_choose(struct pair *pair, unsigned count, unsigned *qubits) {
    uint64_t taken = 0;
    for (unsigned k = 0; k < count; k++) {
        do
            qubits[k] = pair_below(pair, pair->qubits);
        while (taken >> qubits[k] & 1);
        taken |= (uint64_t)1 << qubits[k];
    }
}

/* Gram-Schmidt, twice over for accuracy. */
void pair_unitary(struct pair *pair, unsigned targets, double complex *matrix) {
    const size_t size = (size_t)1 << targets;
    for (double complex *row = matrix; row < matrix + size * size; row += size) {
        for (size_t i = 0; i < size; i++)
            row[i] = gaussian(pair);
        for (int round = 0; round < 2; round++) {
            for (const double complex *earlier = matrix; earlier < row; earlier += size) {
                double complex overlap = 0;
                for (size_t i = 0; i < size; i++)
                    overlap += conj(earlier[i]) * row[i];
                for (size_t i = 0; i < size; i++)
                    row[i] -= overlap * earlier[i];
            }
        }
        double norm = 0;
        for (size_t i = 0; i < size; i++)
            norm += creal(row[i] * conj(row[i]));
        for (size_t i = 0; i < size; i++)
            row[i] /= sqrt(norm);
    }
}

static bool is_on(uint64_t index, quern_controls controls) {
    return (index & controls.ones) == controls.ones && !(index & controls.zeros);
}

void reference_apply(struct pair *pair, const unsigned *targets, unsigned count, const double complex *matrix,
                     quern_controls controls) {
    const size_t size = (size_t)1 << count;
    uint64_t offsets[1 << QUERN_SIM_MAX_TARGETS] = {0};
    for (size_t i = 0; i < size; i++)
        for (unsigned k = 0; k < count; k++)
            offsets[i] |= (i >> k & 1) << targets[k];
    double complex *before = zeros(size);
    for (uint64_t base = 0; base >> pair->qubits == 0; base++) {
        if (base & offsets[size - 1] || !is_on(base, controls))
            continue;
        for (size_t i = 0; i < size; i++)
            before[i] = pair->amplitudes[base | offsets[i]];
        for (size_t row = 0; row < size; row++) {
            double complex sum = 0;
            for (size_t column = 0; column < size; column++)
                sum += matrix[row * size + column] * before[column];
            pair->amplitudes[base | offsets[row]] = sum;
        }
    }
    free(before);
}

void pair_apply(struct pair *pair, const unsigned *targets, unsigned count, const double complex *matrix,
                quern_controls controls) {
    assert_ok(quern_sim_matrix(pair->sim, targets, count, (const quern_complex *)matrix, controls));
    reference_apply(pair, targets, count, matrix, controls);
}

void pair_random_state(struct pair *pair) {
    const size_t size = (size_t)1 << pair->qubits;
    for (size_t i = 0; i < size; i++)
        pair->amplitudes[i] = gaussian(pair) / sqrt((double)size);
    assert_ok(quern_sim_write(pair->sim, 0, size, (const quern_complex *)pair->amplitudes));
}

static void random_diagonal(struct pair *pair, const unsigned *targets, unsigned count,
                            quern_controls controls) {
    const size_t size = (size_t)1 << count;
    double complex *entries = zeros(size), *matrix = zeros(size * size);
    for (size_t i = 0; i < size; i++)
        matrix[i * size + i] = entries[i] = cexp(I * angle(pair));
    assert_ok(quern_sim_diagonal(pair->sim, targets, count, (const quern_complex *)entries, controls));
    reference_apply(pair, targets, count, matrix, controls);
    free(entries);
    free(matrix);
}

/* A unitary, or a permutation with phases, which needs pivots. */
static void random_matrix(struct pair *pair, const unsigned *targets, unsigned count,
                          quern_controls controls) {
    const unsigned size = 1U << count, shift = pair_below(pair, size), step = 2 * pair_below(pair, size) + 1;
    double complex *matrix = zeros((size_t)size * size);
    if (pair_below(pair, 4))
        pair_unitary(pair, count, matrix);
    else
        for (unsigned i = 0; i < size; i++)
            matrix[i * size + (i * step + shift) % size] = pair_below(pair, 2) ? 1 : cexp(I * angle(pair));
    pair_apply(pair, targets, count, matrix, controls);
    free(matrix);
}

static void random_parity_phase(struct pair *pair, const unsigned *targets, unsigned count,
                                quern_controls controls) {
    const double theta = angle(pair);
    const double complex even = cexp(-I * theta / 2);
    uint64_t mask = 0;
    for (unsigned k = 0; k < count; k++)
        mask |= (uint64_t)1 << targets[k];
    assert_ok(quern_sim_parity_phase(pair->sim, mask, theta, controls));
    for (uint64_t i = 0; i >> pair->qubits == 0; i++)
        if (is_on(i, controls))
            pair->amplitudes[i] *= __builtin_parityll(i & mask) ? conj(even) : even;
}

static void random_gate(struct pair *pair, const unsigned *targets, unsigned count, quern_controls controls) {
    static const double complex x[] = {0, 1, 1, 0}, swap[16] = {[0] = 1, [6] = 1, [9] = 1, [15] = 1};
    const unsigned kind = pair_below(pair, 8);
    if (kind == 0) {
        random_diagonal(pair, targets, count, controls);
    } else if (kind == 1) {
        random_parity_phase(pair, targets, count, controls);
    } else if (kind == 2) {
        const double theta = angle(pair);
        assert_ok(quern_sim_phase(pair->sim, theta, controls));
        reference_apply(pair, NULL, 0, (double complex[]){cexp(I * theta)}, controls);
    } else if (kind <= 4 && count == 1) {
        assert_ok(quern_sim_x(pair->sim, targets[0], controls));
        reference_apply(pair, targets, 1, x, controls);
    } else if (kind == 3 && count == 2) {
        assert_ok(quern_sim_swap(pair->sim, targets[0], targets[1], controls));
        reference_apply(pair, targets, 2, swap, controls);
    } else {
        random_matrix(pair, targets, count, controls);
    }
}

void pair_random_gates(struct pair *pair, unsigned gates, unsigned widest) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS] = {0};
    for (unsigned g = 0; g < gates; g++) {
        /* A third of the gates fall on the qubits of the one before, so that there is something to fuse. */
        const unsigned first = qubits[0];
        if (g == 0 || pair_below(pair, 3) || pair->qubits < 2) {
            pair_choose(pair, pair->qubits, qubits);
        } else if (pair_below(pair, 2)) {
            qubits[0] = qubits[1];
            qubits[1] = first;
        }
        const unsigned wanted =
            pair_below(pair, 8) ? 1 + pair_below(pair, 3) / 2 : 1 + pair_below(pair, widest);
        const unsigned count = wanted < pair->qubits ? wanted : pair->qubits;
        quern_controls controls = {0};
        for (unsigned k = count; k < pair->qubits && pair_below(pair, 5) < 2; k++)
            *(pair_below(pair, 3) ? &controls.ones : &controls.zeros) |= (uint64_t)1 << qubits[k];
        random_gate(pair, qubits, count, controls);
    }
}

double pair_tolerance(const struct pair *pair) {
    return quern_sim_precision(pair->sim) == QUERN_COMPLEX128 ? 1e-12 : 1e-4;
}

void pair_assert_equal(struct pair *pair) {
    const size_t size = (size_t)1 << pair->qubits;
    double complex *got = zeros(size);
    assert_ok(quern_sim_read(pair->sim, 0, size, (quern_complex *)got));
    double error = 0, norm = 0;
    for (size_t i = 0; i < size; i++) {
        error += creal((got[i] - pair->amplitudes[i]) * conj(got[i] - pair->amplitudes[i]));
        norm += creal(pair->amplitudes[i] * conj(pair->amplitudes[i]));
    }
    free(got);
    if (!(sqrt(error) <= pair_tolerance(pair) * sqrt(norm)))
        fail_msg("%u qubits: the state is %g from the reference, whose norm is %g", pair->qubits, sqrt(error),
                 sqrt(norm));
}
