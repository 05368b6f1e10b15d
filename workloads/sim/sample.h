/* Turns uniform numbers into shots from one settled simulator, and checks them with its twin. */
#ifndef QN_SIM_SAMPLE_H
#define QN_SIM_SAMPLE_H

#include "workloads/sim/state.h"

struct qn_sampler;

/* Suits itself to about this many shots. Destroy it even on failure. */
quern_status qn_sampler_create(quern_sim *sim, size_t shots, struct qn_sampler **made);
void qn_sampler_destroy(struct qn_sampler *sampler);

/* The state's squared norm. */
double qn_sampler_weight(const struct qn_sampler *sampler);

/* Refuses a whole state of such a squared norm that it cannot be sampled. */
quern_status qn_require_weight(double weight);

/* Each unit is from 0 to 1. */
quern_status qn_sampler_draw(const struct qn_sampler *sampler, const double *units, size_t count,
                             uint64_t *outcomes);

#endif
