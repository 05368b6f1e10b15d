/* The number-theoretic transform over Fr, as quern/ntt.h describes it. */
#ifndef QUERN_BN254_NTT_H
#define QUERN_BN254_NTT_H

#include "quern/bn254/types.h"
#include "quern/ntt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `root` has order exactly 2^log_size: see quern_fr_root_of_unity. */
QUERN_API quern_status quern_ntt_domain_create(quern_context *context, unsigned log_size, quern_fr root,
                                               quern_ntt_domain **domain);

/* The device memory that a domain holds: half of one transform's. A shift takes up to 1 MiB more. */
QUERN_API uint64_t quern_ntt_domain_need(unsigned log_size);

QUERN_API quern_status quern_ntt_forward(quern_ntt_domain *domain, const quern_slice *values,
                                         const quern_slice *polynomials, size_t count, const quern_fr *shift,
                                         quern_ntt_order order);
QUERN_API quern_status quern_ntt_inverse(quern_ntt_domain *domain, const quern_slice *polynomials,
                                         const quern_slice *values, size_t count, const quern_fr *shift,
                                         quern_ntt_order order);

/* Each in one call, in place, on 2^log_size elements in ordinary host memory. */
QUERN_API quern_status quern_ntt_forward_host(quern_context *context, quern_fr *elements, unsigned log_size,
                                              quern_fr root, const quern_fr *shift, quern_ntt_order order);
QUERN_API quern_status quern_ntt_inverse_host(quern_context *context, quern_fr *elements, unsigned log_size,
                                              quern_fr root, const quern_fr *shift, quern_ntt_order order);

#ifdef __cplusplus
}
#endif
#endif
