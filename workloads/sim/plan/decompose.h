/* Finds the structure in a user's matrix, so that as many as possible join the passes of other gates. */
#ifndef QN_SIM_DECOMPOSE_H
#define QN_SIM_DECOMPOSE_H

#include "workloads/sim/plan/fuse.h"

/* A matrix or a diagonal under a condition. Bit k of an entry's index is the kth lowest wire. */
struct qn_matrix_gate {
    uint64_t wires;
    struct qn_condition condition;
    qn_complex *entries;
    bool is_diagonal;
};

/* Gives the gate to the fuser, or for a swap exchanges two entries of `wire`, the qubits' wires. False if the
 * gate is wide: it needs a pass of its own. The gate is simplified in place either way. */
bool qn_decompose(struct qn_fuser *fuser, uint8_t wire[QUERN_SIM_MAX_QUBITS], struct qn_matrix_gate *gate);

/* Copies a matrix or diagonal so that its index bits, of which bit k has the rank keys[k], are in rising
 * order. */
void qn_sort_targets(qn_complex *to, const qn_complex *from, const uint8_t *keys, unsigned count,
                     bool diagonal);

#endif
