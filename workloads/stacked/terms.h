/* The host's share of the sumcheck. What is left to prove is always a sum of terms, each a value times a
 * weight, in lists short enough for one core. */
#ifndef QN_STACKED_TERMS_H
#define QN_STACKED_TERMS_H

#include "workloads/stacked/plan.h"

struct qn_term {
    bb4 value, weight;
};

/* A round pairs each even term with the next, or at the end with zeros. */
struct qn_terms {
    struct qn_term *at;
    size_t count;
};

/* Adds the round's polynomial at 1 and at 2. */
void qn_terms_round(struct qn_terms terms, bb4 sums[2]);
void qn_terms_fold(struct qn_terms *terms, bb4 challenge);

/* The terms of a stage: its three tables of sums, one after the other, with 2^bits entries each. `at_r` has
 * the weights of those bits at r, and `factors` what the bits before have made of each table's weight.
 * Folding all the bits leaves three terms, whose weights are the next factors. */
struct qn_terms qn_stage_terms(struct qn_term *at, const bb4 *sums, unsigned bits, const bb4 *at_r,
                               const bb4 factors[QN_SUMS]);

/* For the univariate skip: a table of 2^bits terms stands at even spaces on the domain of 2^l_skip points,
 * with zeros between. Adds the product of its two interpolants, at the points of the domain twice as large.
 */
void qn_terms_add_product(const struct qn_term *table, unsigned bits, unsigned l_skip, bb4 *products);

#endif
