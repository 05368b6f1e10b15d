/* BN254 from its definitions, on GMP: plain integers, and affine points. */
#ifndef QN_TESTS_BN254_H
#define QN_TESTS_BN254_H

#include "quern/bn254.h"
#include "support/random.h"

#include <gmp.h>

/* The primes. */
mpz_srcptr plain_r(void);
mpz_srcptr plain_q(void);

/* Out of Montgomery form, and into it, modulo r. */
void plain_of_fr(mpz_t integer, quern_fr x);
quern_fr fr_of_plain(const mpz_t integer);

/* a * b + c, and 1 / x or 0. */
quern_fr plain_mul_add(quern_fr a, quern_fr b, quern_fr c);
quern_fr plain_fr_inverse(quern_fr x);

/* By Horner's rule. */
quern_fr plain_horner(const quern_fr *coefficients, size_t count, quern_fr x);

/* One in four is 0, 1 or r - 1. */
quern_fr draw_edgy_fr(struct qn_random *random);

quern_g1 plain_g1(const char *x, const char *y);
quern_g1 plain_g1_add(quern_g1 a, quern_g1 b);
quern_g1 plain_multiple(quern_g1 point, quern_fr scalar);

/* The multiple is of the generator in Ethereum's EIP-197. */
quern_g2 plain_g2_add(quern_g2 a, quern_g2 b);
quern_g2 plain_g2_neg(quern_g2 point);
quern_g2 plain_g2_multiple(quern_fr scalar);

/* A whole new buffer with these bytes, or with junk for NULL; and its bytes back, to be freed. */
quern_slice slice_with(quern_context *context, const void *data, uint64_t bytes);
void *bytes_of(quern_slice slice);

#endif
