/* What the number-theoretic transforms of quern/bn254/ntt.h, quern/bls12_381.h and quern/babybear.h share.
 * They go between the coefficients of a polynomial, lowest first, and its values at shift * root^i.
 *
 * A call transforms `count` polynomials. Each slice of values has the same power of two of elements. A
 * polynomial may be the same slice as its values, and going forward it may have fewer coefficients. A NULL
 * shift is 1; it is never 0.
 *
 * The calls whose names end in _host make a domain for the one transform. Beside its memory they need a copy
 * of the array on the device, except on the CPU for an array that is aligned to 16 bytes. */
#ifndef QUERN_NTT_H
#define QUERN_NTT_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A root of unity of one field and its twiddles, on a context's device. It serves transforms of up to
 * 2^log_size elements; one of half that size uses the root's square, and so on. */
typedef struct quern_ntt_domain quern_ntt_domain;

QUERN_API void quern_ntt_domain_destroy(quern_ntt_domain *domain);

typedef enum {
    QUERN_NTT_NATURAL,  /* value i is at shift * root^i */
    QUERN_NTT_REVERSED, /* and here at the index with its bits reversed, which saves a pass */
} quern_ntt_order;

#ifdef __cplusplus
}
#endif
#endif
