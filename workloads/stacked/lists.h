/* Lists of extension elements in host memory. `host` is a context on the CPU, whose vectors do the work. */
#ifndef QN_STACKED_LISTS_H
#define QN_STACKED_LISTS_H

#include "workloads/stacked/plan.h"

/* `to` may be `from`. */
void qn_list_scale(const quern_context *host, bb4 *to, const bb4 *from, size_t count, bb4 factor);

/* 1, x, x^2 and so on. */
void qn_list_powers(const quern_context *host, bb4 *powers, size_t count, bb4 x);

/* A pyramid has a table of 2^k weights at index 2^k, for each level k. This makes the levels after `from`, up
 * to `to`: each has one more variable of eq(x, point) than the one before, as the top bit of x. */
void qn_pyramid_raise(const quern_context *host, bb4 *pyramid, unsigned from, unsigned to, const bb4 *point);

/* The same from level 0, which is 1. Gives the top level. */
const bb4 *qn_pyramid_of(const quern_context *host, bb4 *pyramid, unsigned variables, const bb4 *point);

/* A sum of values times weights. A round of its sumcheck pairs each even term with the next, or at the end
 * with zeros. */
struct qn_terms {
    bb4 *values, *weights;
    size_t count;
};

/* Adds the round's polynomial at 1 and at 2. */
void qn_terms_round(const quern_context *host, struct qn_terms terms, bb4 sums[2]);
void qn_terms_fold(const quern_context *host, struct qn_terms *terms, bb4 challenge);

/* Fills in the terms of a stage: its three tables of sums, one after the other. `at_r` has the weights of the
 * stage's bits at r, and `factors` what the bits before have made of each table's weight. Folding all its
 * bits leaves three terms, whose weights are the next factors. */
void qn_stage_terms(const quern_context *host, struct qn_terms terms, const bb4 *sums, const bb4 *at_r,
                    const bb4 factors[QN_SUMS]);

#endif
