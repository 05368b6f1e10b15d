/* The quotients that tie sampled values to committed columns, and sums of columns of mixed heights.
 *
 * Columns are evaluations in bit-reversed order. One that is 2^s times too short is lifted: row r reads its
 * row 2 (r >> (s + 1)) + (r & 1), so it has at least two. No call here waits, or takes memory beyond its
 * slices and the twiddles. */
#ifndef QUERN_CIRCLE_QUOTIENT_H
#define QUERN_CIRCLE_QUOTIENT_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The claim that columns[column] has this value at a point, and the random weight of its quotient. */
typedef struct {
    size_t column;
    quern_qm31 value, weight;
} quern_sample;

/* The claims at one point, whose y is not in CM31. */
typedef struct {
    quern_circle_point point;
    const quern_sample *samples;
    size_t count;
} quern_sample_batch;

/* The numerator of a batch's quotient: at the point (x, y) of a row, that row of `column` less y times
 * `linear_term`. */
typedef struct {
    quern_secure_column column;
    quern_circle_point point;
    quern_qm31 linear_term;
} quern_numerator;

/* Stwo's accumulate_numerators: fills the column that the caller has put in numerators[k], and sets its other
 * fields, for batches[k]. The M31 columns have one length, a power of two. So have the numerators, which may
 * be shorter by the blow-up factor, and then come from the first rows. */
QUERN_API quern_status quern_quotient_numerators(quern_numerator *numerators,
                                                 const quern_sample_batch *batches, size_t batch_count,
                                                 const quern_slice *columns, size_t column_count);

/* The sum of the lifted numerators, each over the line through its point and that point's conjugate; 0 in a
 * row that lies on such a line. `out` is the first rows, at least two, of the canonic domain 2^log_blowup
 * times its length, whose twiddles this uses. quern_circle_interpolate with the same log_blowup and then
 * quern_circle_evaluate give the other rows, and with them Stwo's compute_quotients_and_combine. */
QUERN_API quern_status quern_quotient_combine(const quern_secure_column *out,
                                              const quern_numerator *numerators, size_t count,
                                              unsigned log_blowup);

/* Adds the terms to `sum`, lifting the shorter ones: Stwo's accumulate and lift_and_accumulate. Lengths are
 * powers of two unless they are all the same. */
QUERN_API quern_status quern_secure_accumulate(const quern_secure_column *sum,
                                               const quern_secure_column *terms, size_t count);

#ifdef __cplusplus
}
#endif
#endif
