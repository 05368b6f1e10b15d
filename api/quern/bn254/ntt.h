/* The number-theoretic transform over Fr: between the coefficients of a polynomial, lowest first, and its
 * values at shift * root^i. */
#ifndef QUERN_BN254_NTT_H
#define QUERN_BN254_NTT_H

#include "quern/bn254/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A root of unity and its twiddles, on a context's device. It serves transforms of up to 2^log_size elements;
 * one of half that size uses the root's square, and so on. */
typedef struct quern_ntt_domain quern_ntt_domain;

/* `root` has order exactly 2^log_size: see quern_fr_root_of_unity. */
QUERN_API quern_status quern_ntt_domain_create(quern_context *context, unsigned log_size, quern_fr root,
                                               quern_ntt_domain **domain);
QUERN_API void quern_ntt_domain_destroy(quern_ntt_domain *domain);

/* The device memory that a domain holds: half of one transform's. A shift takes up to 1 MiB more. */
QUERN_API uint64_t quern_ntt_domain_need(unsigned log_size);

typedef enum {
    QUERN_NTT_NATURAL,  /* value i is at shift * root^i */
    QUERN_NTT_REVERSED, /* and here at the index with its bits reversed, which saves a pass */
} quern_ntt_order;

/* Transforms `count` polynomials. Each slice of values has the same power of two of elements. A polynomial
 * may have fewer coefficients, or be the same slice as its values. A NULL shift is 1; it is never 0. */
QUERN_API quern_status quern_ntt_forward(quern_ntt_domain *domain, const quern_slice *values,
                                         const quern_slice *polynomials, size_t count, const quern_fr *shift,
                                         quern_ntt_order order);

/* The inverse, between slices of one size, which may be the same slice. */
QUERN_API quern_status quern_ntt_inverse(quern_ntt_domain *domain, const quern_slice *polynomials,
                                         const quern_slice *values, size_t count, const quern_fr *shift,
                                         quern_ntt_order order);

#ifdef __cplusplus
}
#endif
#endif
