/* Spends no work on wires whose value is known: those that no gate has mixed yet, and those that only flips
 * under known conditions have. */
#ifndef QN_SIM_KNOWN_H
#define QN_SIM_KNOWN_H

#include "workloads/sim/plan/queue.h"

/* Rewrites the waiting gates for a state in which the wires `zeros` are 0. Conditions on known wires are
 * decided, and a known wire is flipped at most once, as late as can be. */
void qn_fold_known(struct qn_queue *queue, uint64_t zeros);

#endif
