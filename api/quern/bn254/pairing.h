/* The group G2 of BN254 and the optimal ate pairing, on the host. */
#ifndef QUERN_BN254_PAIRING_H
#define QUERN_BN254_PAIRING_H

#include "quern/bn254/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Ethereum's generator. The point at infinity is all zeros. */
QUERN_API quern_g2 quern_g2_generator(void);
QUERN_API quern_g2 quern_g2_add(quern_g2 a, quern_g2 b);
QUERN_API quern_g2 quern_g2_mul(quern_g2 point, quern_fr scalar);

/* Whether the coordinates are below q, the point is on the twist or at infinity, and r times the point is at
 * infinity: the twist has many more points than G2. */
QUERN_API bool quern_g2_is_valid(quern_g2 point);

/* Whether the product of e(a[i], b[i]) is 1, for valid points: the check of Ethereum's EIP-197. */
QUERN_API bool quern_pairing_check(const quern_g1 *a, const quern_g2 *b, size_t count);

#ifdef __cplusplus
}
#endif
#endif
