/* Shortens long runs of CX gates. Together they are a linear map over GF(2), which may take far fewer: a CX
 * between every pair of n qubits, the "full entanglement" of variational circuits, is a chain of n - 1. */
#ifndef QN_SIM_LINEAR_H
#define QN_SIM_LINEAR_H

#include "workloads/sim/plan/queue.h"

/* Rewrites the waiting gates. A failure leaves gates that do the same. */
quern_status qn_shorten_linear_runs(struct qn_queue *queue);

#endif
