/* The LogUp lookups of an AIR, as Stwo's constraint framework has them: their interaction trace, and their
 * constraints.
 *
 * Each row has the same fractions, in batches. A batch has a column of QM31, which is the one before it plus
 * the batch's fractions. The last column also runs down the trace's steps, less the mean of the rows' sums at
 * each, so that it ends at zero. The claimed sum is that of all the fractions of all the rows. */
#ifndef QUERN_CIRCLE_LOGUP_H
#define QUERN_CIRCLE_LOGUP_H

#include "quern/circle/air.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The value of a step, times a weight. */
typedef struct {
    uint32_t step;
    quern_qm31 weight;
} quern_logup_term;

/* The sum of its terms and its constant. */
typedef struct {
    const quern_logup_term *terms;
    size_t count;
    quern_qm31 constant;
} quern_logup_form;

/* It is quickest where the numerator is one term or a constant, in M31. */
typedef struct {
    quern_logup_form numerator, denominator;
    uint32_t batch; /* 0 for the first fraction, and then that of the one before or the next */
} quern_logup_fraction;

/* At least one fraction, with at most QUERN_AIR_MAX_STEPS forms and terms in all. Constraints among the steps
 * are ignored, so an AIR's own steps will do. */
typedef struct {
    const quern_air_step *steps;
    size_t step_count;
    const quern_logup_fraction *fractions;
    size_t fraction_count;
    unsigned log_trace_size; /* at least 1 */
} quern_logup;

/* Writes the interaction trace, which has a column for each batch, and gives the claimed sum. All the columns
 * have the trace's length. Waits.
 *
 * A denominator that is zero gives QUERN_REJECTED, and leaves junk in the outputs: draw other challenges. */
QUERN_API quern_status quern_logup_trace(const quern_secure_column *interaction, quern_qm31 *claimed_sum,
                                         const quern_logup *logup, const quern_slice *columns, size_t count);

/* As quern_air_accumulate, for the constraints on the interaction trace: one for each batch, with its weight.
 * The batch's gain, times the product of its denominators, is its numerator over that product. `sum` is
 * longer than the trace, and `interaction` is on the domain of `columns`. It takes that domain's twiddles. */
QUERN_API quern_status quern_logup_accumulate(const quern_secure_column *sum, const quern_logup *logup,
                                              const quern_secure_column *interaction,
                                              const quern_qm31 *weights, quern_qm31 claimed_sum,
                                              const quern_slice *columns, size_t count, unsigned log_blowup);

/* The most that either takes: as quern_air_need, and a little over a byte for each row of the trace. */
QUERN_API uint64_t quern_logup_need(const quern_logup *logup);

#ifdef __cplusplus
}
#endif
#endif
