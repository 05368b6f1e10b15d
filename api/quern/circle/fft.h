/* The circle FFT.
 *
 * A column has a power of two of M31 words. Evaluations are in bit-reversed order over the canonic domain of
 * their size, which has at least 2 points. The bits of a coefficient's index, lowest first, select y, x,
 * 2x^2 - 1 and so on. The columns of one call may differ in size; neighbours of one size run together. */
#ifndef QUERN_CIRCLE_FFT_H
#define QUERN_CIRCLE_FFT_H

#include "quern/circle/types.h"
#include "quern/team.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A context makes its twiddles when they are first needed, keeps those of the largest domain, which serve all
 * smaller ones, and drops them when memory is short. This makes them now. */
QUERN_API quern_status quern_circle_prepare(quern_context *context, unsigned log_size);

/* The bytes that they take: all the memory that the calls here need beyond their slices. */
QUERN_API uint64_t quern_circle_twiddles_need(unsigned log_size);

/* Evaluates each polynomial on the domain of its column of evaluations, which is at least as long: the
 * extension with zeros is never stored. The two may be the same slice. Each value is multiplied
 * by `scale`. */
QUERN_API quern_status quern_circle_evaluate(const quern_slice *evaluations, const quern_slice *coefficients,
                                             size_t count, uint32_t scale);

/* The inverse, between slices of one size, which may be the same slice. Each column is the first part of the
 * evaluations on a domain 2^log_blowup times its size: with 0, all of them. */
QUERN_API quern_status quern_circle_interpolate(const quern_slice *coefficients,
                                                const quern_slice *evaluations, size_t count,
                                                unsigned log_blowup, uint32_t scale);

/* The same on any domain, so all the columns of evaluations have one size. Each call makes that domain's
 * twiddles, which costs as much as transforming several columns. */
QUERN_API quern_status quern_circle_evaluate_on(const quern_slice *evaluations,
                                                const quern_slice *coefficients, size_t count,
                                                uint32_t first_point);
QUERN_API quern_status quern_circle_interpolate_on(const quern_slice *coefficients,
                                                   const quern_slice *evaluations, size_t count,
                                                   uint32_t first_point);

/* Collective. Which of a batch's columns this rank should hold and transform, by the speed that the ranks
 * measure the first time. Columns are independent, so the two calls above then need no other rank. */
QUERN_API quern_status quern_circle_share(quern_context *context, uint64_t columns, quern_share *share);

/* Exchanges, in place, the elements of each column whose indices are each other's reversal. An element has 4,
 * 16 or 32 bytes. */
QUERN_API quern_status quern_bit_reverse(const quern_slice *columns, size_t count, unsigned element_bytes);

#ifdef __cplusplus
}
#endif
#endif
