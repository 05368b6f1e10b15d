/* FRI's folds, on evaluations in bit-reversed order whose lengths are powers of two.
 *
 * A step turns neighbours a and b into (a + b) + alpha (a - b) / t, without halving, and squares alpha for
 * the next. A call takes as many steps as bring `in` to the length of `out`: at least one. */
#ifndef QUERN_CIRCLE_FRI_H
#define QUERN_CIRCLE_FRI_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `in` is over the line domain that a canonic domain of twice its size folds to, and t is the x of a's point.
 * Uses the twiddles of that canonic domain. */
QUERN_API quern_status quern_fri_fold_line(const quern_secure_column *out, const quern_secure_column *in,
                                           quern_qm31 alpha);

/* `in` is over the canonic domain of its size, whose twiddles it uses. In the first step t is the y of a's
 * point; any others fold the line. */
QUERN_API quern_status quern_fri_fold_circle(const quern_secure_column *out, const quern_secure_column *in,
                                             quern_qm31 alpha);

typedef struct {
    bool from_circle;
    /* In one step, `out` becomes alpha^2 times what it was, plus the fold. */
    bool accumulates;
    uint32_t first_point; /* of the domain of `in`. Unless that is QUERN_CANONIC, the call makes its own
                             twiddles */
} quern_fold;

/* Either fold, on any domain. */
QUERN_API quern_status quern_fri_fold(const quern_secure_column *out, const quern_secure_column *in,
                                      quern_qm31 alpha, quern_fold how);

/* The bytes that a fold of 2^log_size rows takes beyond its slices and the twiddles: none for up to three
 * steps, which are one launch. */
QUERN_API uint64_t quern_fri_fold_need(unsigned log_size, unsigned steps);

/* Splits evaluations on a canonic domain into a part in the FFT's space, `out`, and lambda times the function
 * that is 1 on the first half of the rows and -1 on the second. `out` may be `in`. Waits, and takes
 * 32 bytes. */
QUERN_API quern_status quern_fri_decompose(const quern_secure_column *out, quern_qm31 *lambda,
                                           const quern_secure_column *in);

#ifdef __cplusplus
}
#endif
#endif
