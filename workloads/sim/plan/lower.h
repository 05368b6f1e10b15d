/* Rewrites matrices as the queue's gates, choosing the cheapest form that is exact to rounding. The queue has
 * room for them: a few for one wire, and at most 16 for two. */
#ifndef QN_SIM_LOWER_H
#define QN_SIM_LOWER_H

#include "workloads/sim/plan/queue.h"

void qn_lower_term(struct qn_queue *queue, struct qn_condition condition, qn_complex factor);

/* A diagonal of up to 16 entries; bit k of an entry's index is the kth lowest wire of `wires`. */
void qn_lower_diagonal(struct qn_queue *queue, uint64_t wires, struct qn_condition condition,
                       const qn_complex *entries);

void qn_lower_single(struct qn_queue *queue, unsigned wire, struct qn_condition condition,
                     const qn_complex m[4]);

/* Bit 0 of the matrix's indices is the lower of the two wires. */
void qn_lower_pair(struct qn_queue *queue, uint64_t wires, const qn_complex m[16]);

#endif
