/* Roughly how long a simulator takes, from measurements on an H100 and its host: see docs/performance.md.
 *
 * A stretch is the gates up to a measurement or a result, with that weighing and a copy of the state. */
#ifndef QN_SIM_SECONDS_H
#define QN_SIM_SECONDS_H

#include <stdbool.h>

struct qn_stretch {
    unsigned qubits;
    double gates;
    double branches; /* that could run side by side */
    bool on_gpu;
    double cores; /* if it is not: see qn_cores_for */
};

double qn_seconds_in_turn(struct qn_stretch stretch);

/* For each branch. It is infinite where a batch is of no use. */
double qn_seconds_in_batch(struct qn_stretch stretch);

#endif
