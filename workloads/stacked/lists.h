/* The host's share of the sumcheck. */
#ifndef QN_STACKED_LISTS_H
#define QN_STACKED_LISTS_H

#include "algebra/sumcheck/lists.h"
#include "workloads/stacked/plan.h"

quern_status qn_babybear_lists(quern_context *context, struct qn_lists *lists);

/* Fills in the terms of a stage: its three tables of sums, one after the other. `at_r` has the weights of the
 * stage's bits at r, and `factors` what the bits before have made of each table's weight. Folding all its
 * bits leaves three terms, whose weights are the next factors. */
void qn_stage_terms(const struct qn_lists *lists, struct qn_terms terms, const bb4 *sums, const bb4 *at_r,
                    const bb4 factors[QN_SUMS]);

#endif
