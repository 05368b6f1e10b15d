/* Makes sure that the ranks of a shared simulator were all given the same: gates, seeds and arguments.
 *
 * Whole numbers are compared exactly. Entries and amplitudes may differ by rounding, as hosts that compute
 * them with different instructions and libraries do. */
#ifndef QN_SIM_SPLIT_GIVEN_H
#define QN_SIM_SPLIT_GIVEN_H

#include "quern/sim.h"
#include "quern/team.h"

/* Stands for a sequence of numbers: their sum with pseudo-random weights, and the sum of their sizes. */
struct qn_fingerprint {
    double sum, size;
    uint64_t weights; /* the state of their generator */
};

void qn_fingerprint_add(struct qn_fingerprint *fingerprint, const quern_complex *numbers, size_t count);

/* What one rank has given its simulator. */
struct qn_given {
    uint64_t simulator; /* tells it from the team's others */
    uint64_t seed[2];   /* whether one has been set, and the latest */
    /* Since the ranks last ran their queues: a digest of each gate's kind and qubits, and the gates' numbers.
     */
    uint64_t gates;
    struct qn_fingerprint entries;
};

enum qn_given_gate { QN_GIVEN_RESTART, QN_GIVEN_MATRIX, QN_GIVEN_DIAGONAL, QN_GIVEN_SWAP, QN_GIVEN_PARITY };

/* Not collective, and these two do nothing unless the simulator is shared. */
void qn_given_add_gate(const quern_sim *sim, enum qn_given_gate kind, const void *targets,
                       size_t target_bytes, quern_controls controls);
void qn_given_add_numbers(const quern_sim *sim, const quern_complex *numbers, size_t count);

/* Forgets the gates, once they have been compared or dropped. */
void qn_given_clear(struct qn_given *given);

/* A collective call. The names of its inputs are compared too, so they tell it from other calls. */
struct qn_request {
    quern_team_input inputs[2];    /* up to the first with no name */
    struct qn_fingerprint written; /* of amplitudes */
};

#define QN_REQUEST(...) (&(const struct qn_request){.inputs = {__VA_ARGS__}})

/* Collective. Compares all but the fingerprints. */
quern_status qn_given_compare(const quern_sim *sim, const struct qn_request *request);

/* Compares the fingerprints in the ranks' latest reports. */
quern_status qn_given_compare_numbers(const quern_sim *sim);

#endif
