/* Finds the structure in a user's matrix, so that as many as possible join the passes of other gates. */
#ifndef QN_SIM_DECOMPOSE_H
#define QN_SIM_DECOMPOSE_H

#include "workloads/sim/state.h"

/* Bit k of an index is the kth lowest wire. These use the entries as their workspace. */
quern_status qn_sim_add_matrix(quern_sim *sim, uint64_t wires, struct qn_condition condition, qn_complex *m);
quern_status qn_sim_add_diagonal(quern_sim *sim, uint64_t wires, struct qn_condition condition,
                                 qn_complex *entries);

#endif
