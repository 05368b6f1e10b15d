/* The AIR machine's rows on a circle domain that is larger than the trace's, in bit-reversed order. */
#ifndef QK_CIRCLE_AIR_DOMAIN_H
#define QK_CIRCLE_AIR_DOMAIN_H

#include "kernels/circle/air_field.h"
#include "kernels/lanes/reversed.h"

/* In its natural order a domain is a coset and then that coset's conjugate, which runs the other way. */
QK_FUNCTION u32x air_moved_row(u32x row, u32 distance, u32 log_rows) {
    const u32x conjugate = 0 - (row & 1), place = u32x_reversed(row >> 1, log_rows - 1);
    return u32x_reversed(place + ((distance ^ conjugate) - conjugate), log_rows - 1) << 1 | (row & 1);
}

/* Twice the inverse of the trace's vanishing polynomial. Up to its sign, that polynomial is the twiddle of
 * the FFT's layer log_trace_size. */
QK_FUNCTION u32x air_row_factor(u32x row, const QK_GLOBAL u32 *inverse_twiddles, struct air_args args) {
    const u32x block = ((1U << args.log_domain) + row) >> args.log_trace_size, negated = 0 - (block & 1);
    return (u32x_gather(inverse_twiddles, block >> 1) ^ negated) + negated; /* 2p - t is ~t - 1 */
}

#endif
