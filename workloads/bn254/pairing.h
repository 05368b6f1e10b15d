/* The group G2 of BN254 and the optimal ate pairing, on the host. */
#ifndef QN_BN254_PAIRING_H
#define QN_BN254_PAIRING_H

#include "workloads/bn254/host.h"

/* As their namesakes for G1. The point at infinity is all zeros. */
quern_g2 qn_g2_generator(void);
quern_g2 qn_g2_mul(quern_g2 point, quern_fr scalar);

/* Whether the coordinates are below q, and the point is on the twist or at infinity. */
bool qn_g2_is_on_twist(quern_g2 point);

/* And whether r times the point is at infinity: the twist has many more points than G2. */
bool qn_g2_is_valid(quern_g2 point);

/* Whether e(a[0], b[0]) = e(a[1], b[1]), for valid points. */
bool qn_pairings_are_equal(const quern_g1 a[2], const quern_g2 b[2]);

#endif
