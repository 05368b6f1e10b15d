/* The curve BLS12-381: its scalar field Fr, vectors and polynomials over Fr, the NTT, the MSM on G1 and G2,
 * and the pairing.
 *
 * quern_bls12_381_NAME has the contract of quern_NAME in quern/bn254/, with the differences noted here. An
 * element x of Fq is stored as x * 2^384 modulo q, and one of Fr as x * 2^256 modulo r. That is how arkworks,
 * blst, gnark and snarkjs hold them. */
#ifndef QUERN_BLS12_381_H
#define QUERN_BLS12_381_H

#include "quern/msm.h"
#include "quern/ntt.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t limbs[4];
} quern_bls12_381_fr;

typedef struct {
    uint64_t limbs[6];
} quern_bls12_381_fq;

/* A point of y^2 = x^3 + 4. The point at infinity is all zeros. */
typedef struct {
    quern_bls12_381_fq x, y;
} quern_bls12_381_g1;

/* A point of the twist y^2 = x^3 + 4(1 + i), with i^2 = -1. Index 0 is a coordinate's real part. */
typedef struct {
    quern_bls12_381_fq x[2], y[2];
} quern_bls12_381_g2;

enum { QUERN_BLS12_381_FR_MAX_LOG_SIZE = 32 };

/* Single values, as in quern/bn254/types.h and pairing.h. For roots of unity snarkjs uses the generator 5,
 * and arkworks, gnark and Ethereum use 7. The groups' generators are those of Zcash and Ethereum.
 *
 * Here G1 too is only a part of its curve, so both _is_valid calls check that r times the point is at
 * infinity. The MSM does not, and its sum is right only for bases in the group. */
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_of(uint64_t integer);
QUERN_API quern_status quern_bls12_381_fr_from_integer(quern_bls12_381_fr *x, const uint64_t integer[4]);
QUERN_API void quern_bls12_381_fr_to_integer(uint64_t integer[4], quern_bls12_381_fr x);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_add(quern_bls12_381_fr a, quern_bls12_381_fr b);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_sub(quern_bls12_381_fr a, quern_bls12_381_fr b);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_mul(quern_bls12_381_fr a, quern_bls12_381_fr b);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_pow(quern_bls12_381_fr x, uint64_t exponent);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_inverse(quern_bls12_381_fr x);
QUERN_API quern_bls12_381_fr quern_bls12_381_fr_root_of_unity(uint64_t generator, unsigned log_size);
QUERN_API quern_bls12_381_g1 quern_bls12_381_g1_generator(void);
QUERN_API quern_bls12_381_g1 quern_bls12_381_g1_add(quern_bls12_381_g1 a, quern_bls12_381_g1 b);
QUERN_API quern_bls12_381_g1 quern_bls12_381_g1_mul(quern_bls12_381_g1 point, quern_bls12_381_fr scalar);
QUERN_API bool quern_bls12_381_g1_is_valid(quern_bls12_381_g1 point);
QUERN_API quern_bls12_381_g2 quern_bls12_381_g2_generator(void);
QUERN_API quern_bls12_381_g2 quern_bls12_381_g2_add(quern_bls12_381_g2 a, quern_bls12_381_g2 b);
QUERN_API quern_bls12_381_g2 quern_bls12_381_g2_mul(quern_bls12_381_g2 point, quern_bls12_381_fr scalar);
QUERN_API bool quern_bls12_381_g2_is_valid(quern_bls12_381_g2 point);
QUERN_API bool quern_bls12_381_pairing_check(const quern_bls12_381_g1 *a, const quern_bls12_381_g2 *b,
                                             size_t count);

/* Vectors and polynomials, as in quern/bn254/vector.h. */
QUERN_API quern_status quern_bls12_381_fr_from_integers(quern_slice elements, quern_slice integers);
QUERN_API quern_status quern_bls12_381_fr_to_integers(quern_slice integers, quern_slice elements);
QUERN_API quern_status quern_bls12_381_fr_powers(quern_slice powers, quern_bls12_381_fr first,
                                                 quern_bls12_381_fr ratio);
QUERN_API quern_status quern_bls12_381_fr_multiply(quern_slice products, quern_slice a, quern_slice b);
QUERN_API quern_status quern_bls12_381_fr_scale(quern_slice products, quern_slice values,
                                                quern_bls12_381_fr factor);
QUERN_API quern_status quern_bls12_381_fr_add_scaled(quern_slice sums, uint32_t stride, quern_slice terms,
                                                     quern_bls12_381_fr factor);
QUERN_API uint64_t quern_bls12_381_fr_scan_need(uint64_t count);
QUERN_API quern_status quern_bls12_381_fr_invert(quern_slice inverses, quern_slice values);
QUERN_API quern_status quern_bls12_381_fr_running_product(quern_slice products, quern_bls12_381_fr *total,
                                                          quern_slice values);
QUERN_API quern_status quern_bls12_381_fr_evaluate(quern_bls12_381_fr *value, quern_slice polynomial,
                                                   quern_bls12_381_fr x);
QUERN_API quern_status quern_bls12_381_fr_divide(quern_slice quotient, quern_bls12_381_fr *remainder,
                                                 quern_slice polynomial, quern_bls12_381_fr x);

/* The NTT, as in quern/bn254/ntt.h, of up to 2^31 elements. */
QUERN_API quern_status quern_bls12_381_ntt_domain_create(quern_context *context, unsigned log_size,
                                                         quern_bls12_381_fr root, quern_ntt_domain **domain);
QUERN_API uint64_t quern_bls12_381_ntt_domain_need(unsigned log_size);
QUERN_API quern_status quern_bls12_381_ntt_forward(quern_ntt_domain *domain, const quern_slice *values,
                                                   const quern_slice *polynomials, size_t count,
                                                   const quern_bls12_381_fr *shift, quern_ntt_order order);
QUERN_API quern_status quern_bls12_381_ntt_inverse(quern_ntt_domain *domain, const quern_slice *polynomials,
                                                   const quern_slice *values, size_t count,
                                                   const quern_bls12_381_fr *shift, quern_ntt_order order);
QUERN_API quern_status quern_bls12_381_ntt_forward_host(quern_context *context, quern_bls12_381_fr *elements,
                                                        unsigned log_size, quern_bls12_381_fr root,
                                                        const quern_bls12_381_fr *shift,
                                                        quern_ntt_order order);
QUERN_API quern_status quern_bls12_381_ntt_inverse_host(quern_context *context, quern_bls12_381_fr *elements,
                                                        unsigned log_size, quern_bls12_381_fr root,
                                                        const quern_bls12_381_fr *shift,
                                                        quern_ntt_order order);

/* The MSM, as in quern/bn254/msm.h, whose quern_msm_share serves this curve too. Points have 96 bytes on G1
 * and 192 on G2, and the calls that make them take half as much scratch memory again. */
QUERN_API quern_status quern_bls12_381_msm(quern_bls12_381_g1 *sum, quern_slice bases, unsigned copies,
                                           quern_slice scalars, quern_scalar_form form);
QUERN_API quern_status quern_bls12_381_msm_host(quern_context *context, quern_bls12_381_g1 *sum,
                                                const quern_bls12_381_g1 *bases, const void *scalars,
                                                size_t count, quern_scalar_form form);
QUERN_API uint64_t quern_bls12_381_msm_need(const quern_context *context, uint64_t count, unsigned copies);
QUERN_API quern_status quern_bls12_381_msm_shared(quern_context *context, quern_bls12_381_g1 *sum,
                                                  quern_slice bases, unsigned copies, quern_slice scalars,
                                                  quern_scalar_form form);
QUERN_API unsigned quern_bls12_381_msm_copies(const quern_context *context, uint64_t count);
QUERN_API quern_status quern_bls12_381_msm_precompute(quern_slice table, unsigned copies, quern_slice points);
QUERN_API quern_status quern_bls12_381_g1_multiples(quern_slice multiples, quern_bls12_381_g1 point,
                                                    quern_slice scalars);
QUERN_API quern_status quern_bls12_381_msm_g2(quern_bls12_381_g2 *sum, quern_slice bases, unsigned copies,
                                              quern_slice scalars, quern_scalar_form form);
QUERN_API quern_status quern_bls12_381_msm_g2_host(quern_context *context, quern_bls12_381_g2 *sum,
                                                   const quern_bls12_381_g2 *bases, const void *scalars,
                                                   size_t count, quern_scalar_form form);
QUERN_API uint64_t quern_bls12_381_msm_g2_need(const quern_context *context, uint64_t count, unsigned copies);
QUERN_API quern_status quern_bls12_381_msm_g2_shared(quern_context *context, quern_bls12_381_g2 *sum,
                                                     quern_slice bases, unsigned copies, quern_slice scalars,
                                                     quern_scalar_form form);
QUERN_API quern_status quern_bls12_381_msm_g2_precompute(quern_slice table, unsigned copies,
                                                         quern_slice points);
QUERN_API quern_status quern_bls12_381_g2_multiples(quern_slice multiples, quern_bls12_381_g2 point,
                                                    quern_slice scalars);

#ifdef __cplusplus
}
#endif
#endif
