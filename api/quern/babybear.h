/* BabyBear, the field of p = 15 * 2^27 + 1, and the number-theoretic transform over it, as quern/ntt.h
 * describes it.
 *
 * An element is in Plonky3's memory form: the number x is the word 2^32 x mod p. A slice's words are not
 * checked to be below p, and others give a meaningless result. */
#ifndef QUERN_BABYBEAR_H
#define QUERN_BABYBEAR_H

#include "quern/ntt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_BABYBEAR_P 0x78000001U

/* The element for x mod p, and the number below p that an element stands for. */
QUERN_API uint32_t quern_babybear_from_integer(uint64_t x);
QUERN_API uint32_t quern_babybear_to_integer(uint32_t element);

/* The largest power of two that divides p - 1. */
enum { QUERN_BABYBEAR_MAX_LOG_SIZE = 27 };

/* Plonky3's root of order 2^log_size, 31^((p - 1) / 2^log_size); or 0 if there is none. */
QUERN_API uint32_t quern_babybear_root_of_unity(unsigned log_size);

/* `root` has order exactly 2^log_size. */
QUERN_API quern_status quern_babybear_ntt_domain_create(quern_context *context, unsigned log_size,
                                                        uint32_t root, quern_ntt_domain **domain);

/* The device memory that a domain holds: about half of one transform's. A shift takes up to 256 KiB more. */
QUERN_API uint64_t quern_babybear_ntt_domain_need(unsigned log_size);

QUERN_API quern_status quern_babybear_ntt_forward(quern_ntt_domain *domain, const quern_slice *values,
                                                  const quern_slice *polynomials, size_t count,
                                                  const uint32_t *shift, quern_ntt_order order);
QUERN_API quern_status quern_babybear_ntt_inverse(quern_ntt_domain *domain, const quern_slice *polynomials,
                                                  const quern_slice *values, size_t count,
                                                  const uint32_t *shift, quern_ntt_order order);

/* Each in one call, in place, on 2^log_size elements in ordinary host memory. */
QUERN_API quern_status quern_babybear_ntt_forward_host(quern_context *context, uint32_t *elements,
                                                       unsigned log_size, uint32_t root,
                                                       const uint32_t *shift, quern_ntt_order order);
QUERN_API quern_status quern_babybear_ntt_inverse_host(quern_context *context, uint32_t *elements,
                                                       unsigned log_size, uint32_t root,
                                                       const uint32_t *shift, quern_ntt_order order);

#ifdef __cplusplus
}
#endif
#endif
