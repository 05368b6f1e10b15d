/* Cancels equal flips that have only phases between them, which leaves a diagonal. That undoes the usual
 * translation of controlled phases, ZZ rotations and Toffoli gates into CX gates. */
#ifndef QN_SIM_CANCEL_H
#define QN_SIM_CANCEL_H

#include "workloads/sim/plan/queue.h"

/* Rewrites the waiting gates. A failure leaves them as they were. */
quern_status qn_cancel_flips(struct qn_queue *queue);

#endif
