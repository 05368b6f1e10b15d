/* Vectors and polynomials over Fr, on the device. A polynomial is its coefficients, lowest first.
 *
 * The slices of a call have one length, which may be 0, unless it says otherwise. An output may be the very
 * slice that is an input. */
#ifndef QUERN_BN254_VECTOR_H
#define QUERN_BN254_VECTOR_H

#include "quern/bn254/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* From integers of 32 bytes, lowest byte first, which are reduced modulo r; and back. */
QUERN_API quern_status quern_fr_from_integers(quern_slice elements, quern_slice integers);
QUERN_API quern_status quern_fr_to_integers(quern_slice integers, quern_slice elements);

/* powers[i] = first * ratio^i */
QUERN_API quern_status quern_fr_powers(quern_slice powers, quern_fr first, quern_fr ratio);

/* products[i] = a[i] * b[i] */
QUERN_API quern_status quern_fr_multiply(quern_slice products, quern_slice a, quern_slice b);

/* products[i] = factor * values[i] */
QUERN_API quern_status quern_fr_scale(quern_slice products, quern_slice values, quern_fr factor);

/* sums[i * stride] += factor * terms[i], for each term. `sums` may be longer than that needs. */
QUERN_API quern_status quern_fr_add_scaled(quern_slice sums, uint32_t stride, quern_slice terms,
                                           quern_fr factor);

/* The four calls below take this much device memory beyond their slices, for `count` elements: about a
 * seventh of a slice. */
QUERN_API uint64_t quern_fr_scan_need(uint64_t count);

/* inverses[i] = 1 / values[i], and 0 for 0. */
QUERN_API quern_status quern_fr_invert(quern_slice inverses, quern_slice values);

/* products[i] is the product of the values before i, so the first is 1. `total`, which may be NULL, gets the
 * product of them all. */
QUERN_API quern_status quern_fr_running_product(quern_slice products, quern_fr *total, quern_slice values);

QUERN_API quern_status quern_fr_evaluate(quern_fr *value, quern_slice polynomial, quern_fr x);

/* Divides by X - x. The quotient's last coefficient is 0. The remainder, which may be NULL, is the value at
 * x.
 */
QUERN_API quern_status quern_fr_divide(quern_slice quotient, quern_fr *remainder, quern_slice polynomial,
                                       quern_fr x);

#ifdef __cplusplus
}
#endif
#endif
