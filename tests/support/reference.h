/* A statevector simulator written from the definitions, one gate at a time, as the oracle for the real one;
 * and random gates to give to both. */
#ifndef QN_TESTS_REFERENCE_H
#define QN_TESTS_REFERENCE_H

#include "quern/sim.h"
#include "support/random.h"

#include <complex.h>

/* A simulator and the reference, kept in step. */
struct pair {
    quern_sim *sim;
    unsigned qubits;
    double complex *amplitudes;
    struct qn_random random;
};

/* Both start in |0...0>. */
struct pair pair_create(quern_context *context, unsigned qubits, quern_precision precision, uint64_t seed);
void pair_destroy(struct pair *pair);

unsigned pair_below(struct pair *pair, unsigned limit);

/* The first `count` of a random order of the qubits. */
void pair_choose(struct pair *pair, unsigned count, unsigned *qubits);

/* A random unitary, row by row. */
void pair_unitary(struct pair *pair, unsigned targets, double complex *matrix);

/* Changes the reference alone. */
void reference_apply(struct pair *pair, const unsigned *targets, unsigned count, const double complex *matrix,
                     quern_controls controls);

/* These change both. */
void pair_apply(struct pair *pair, const unsigned *targets, unsigned count, const double complex *matrix,
                quern_controls controls);
void pair_random_state(struct pair *pair);
/* Unitaries of every kind that the API takes, on up to `widest` targets. */
void pair_random_gates(struct pair *pair, unsigned gates, unsigned widest);

/* The distance between the two states is within the precision's bound, for the reference's norm. */
void pair_assert_equal(struct pair *pair);
double pair_tolerance(const struct pair *pair);

#endif
