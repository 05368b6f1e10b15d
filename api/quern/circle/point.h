/* The values of polynomials at a point outside their domain.
 *
 * The columns of a call are M31 and have one length, a power of two; quern/circle/fft.h gives their order. A
 * call that gives values waits for them, and reads them all in one transfer. */
#ifndef QUERN_CIRCLE_POINT_H
#define QUERN_CIRCLE_POINT_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* values[k] is the polynomial with coefficients[k], at the point. */
QUERN_API quern_status quern_circle_evaluate_at(quern_qm31 *values, const quern_slice *coefficients,
                                                size_t count, const quern_circle_point *point);

/* Fills a slice of QM31 with the barycentric weight of each row of the canonic domain of that size, for a
 * point that is not in it. Uses the twiddles of that domain, and no other memory. */
QUERN_API quern_status quern_circle_weights(quern_slice weights, const quern_circle_point *point);

/* values[k] is the sum of evaluations[k] times the weights, row by row: its polynomial at their point. */
QUERN_API quern_status quern_circle_evaluate_weighted(quern_qm31 *values, const quern_slice *evaluations,
                                                      size_t count, quern_slice weights);

/* The most bytes that either evaluation of `count` columns takes beyond its slices: under 2 MiB, and 32 for
 * each column. */
QUERN_API uint64_t quern_circle_point_need(unsigned log_size, size_t count);

#ifdef __cplusplus
}
#endif
#endif
