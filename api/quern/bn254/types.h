/* The numbers and points of BN254, and arithmetic on single ones, which the host does.
 *
 * An element x of Fr or Fq is stored in Montgomery form: the integer x * 2^256 modulo the prime, lowest limb
 * first, and below the prime. That is how arkworks, bellman, gnark and snarkjs hold them. A slice of elements
 * or points is an array of these structs. No call takes constant time. */
#ifndef QUERN_BN254_TYPES_H
#define QUERN_BN254_TYPES_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The scalar field, of the order r of G1 and G2. */
typedef struct {
    uint64_t limbs[4];
} quern_fr;

/* The field of the coordinates. */
typedef struct {
    uint64_t limbs[4];
} quern_fq;

/* A point of y^2 = x^3 + 3. The point at infinity is all zeros. */
typedef struct {
    quern_fq x, y;
} quern_g1;

/* A point of the twist y^2 = x^3 + 3 / (9 + i), with i^2 = -1. Index 0 is a coordinate's real part. */
typedef struct {
    quern_fq x[2], y[2];
} quern_g2;

/* The largest power of two that divides r - 1. */
enum { QUERN_FR_MAX_LOG_SIZE = 28 };

QUERN_API quern_fr quern_fr_of(uint64_t integer);
/* From and to a plain integer, lowest limb first. One that is not below r is refused. */
QUERN_API quern_status quern_fr_from_integer(quern_fr *x, const uint64_t integer[4]);
QUERN_API void quern_fr_to_integer(uint64_t integer[4], quern_fr x);

QUERN_API quern_fr quern_fr_add(quern_fr a, quern_fr b);
QUERN_API quern_fr quern_fr_sub(quern_fr a, quern_fr b);
QUERN_API quern_fr quern_fr_mul(quern_fr a, quern_fr b);
QUERN_API quern_fr quern_fr_pow(quern_fr x, uint64_t exponent);
/* Gives 0 for 0. */
QUERN_API quern_fr quern_fr_inverse(quern_fr x);

/* generator^((r - 1) / 2^log_size), or 0 if log_size is over QUERN_FR_MAX_LOG_SIZE. snarkjs, arkworks, gnark,
 * sppark and ICICLE use the generator 5; bellman and ZKsync use 7. */
QUERN_API quern_fr quern_fr_root_of_unity(uint64_t generator, unsigned log_size);

/* (1, 2) */
QUERN_API quern_g1 quern_g1_generator(void);
QUERN_API quern_g1 quern_g1_add(quern_g1 a, quern_g1 b);
QUERN_API quern_g1 quern_g1_mul(quern_g1 point, quern_fr scalar);
/* Whether the coordinates are below q, and the point is on the curve or at infinity. */
QUERN_API bool quern_g1_is_valid(quern_g1 point);

#ifdef __cplusplus
}
#endif
#endif
