/* Runs gates on a state in host memory by sweeping it through the device, a chunk at a time. A chunk is a
 * large tile: it crosses the bus once each way and takes many passes in between. */
#ifndef QN_SIM_SWEEP_H
#define QN_SIM_SWEEP_H

#include "workloads/sim/state.h"

struct qn_sweeper;

/* Takes what device memory it can for a parked state. NULL if that is too little, or the device is no GPU:
 * then the CPU does the work. */
struct qn_sweeper *qn_sweeper_create(quern_sim *sim, const quern_context *host);
void qn_sweeper_destroy(struct qn_sweeper *sweeper);

/* The wires of the next sweep's chunks, or none if the CPU would be done with those gates sooner. */
uint64_t qn_sweep_choose(const struct qn_sweeper *sweeper);

/* Runs what it can of the queue, and waits. */
quern_status qn_sweep(struct qn_sweeper *sweeper, uint64_t wires);

#endif
