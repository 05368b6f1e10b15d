/* BN254 on the host, beyond quern/bn254/types.h: Fq, and short sums of points. */
#ifndef QN_BN254_HOST_H
#define QN_BN254_HOST_H

#include "quern/bn254/types.h"

#include <string.h>

/* The primes, lowest limb first. */
extern const uint64_t qn_fr_modulus[4], qn_fq_modulus[4];

static inline bool qn_is_below(const uint64_t integer[4], const uint64_t bound[4]) {
    int word = 3;
    while (word > 0 && integer[word] == bound[word])
        word--;
    return integer[word] < bound[word];
}

static inline bool qn_fr_is_reduced(quern_fr x) {
    return qn_is_below(x.limbs, qn_fr_modulus);
}

static inline bool qn_fr_equal(quern_fr a, quern_fr b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool qn_fr_is_zero(quern_fr x) {
    return qn_fr_equal(x, (quern_fr){{0}});
}

static inline quern_fr qn_fr_neg(quern_fr x) {
    return quern_fr_sub((quern_fr){{0}}, x);
}

/* Any integer, modulo r. */
quern_fr qn_fr_reduce(const uint64_t integer[4]);

/* As their namesakes for Fr. */
quern_fq qn_fq_of(uint64_t integer);
quern_status qn_fq_from_integer(quern_fq *x, const uint64_t integer[4]);
void qn_fq_to_integer(uint64_t integer[4], quern_fq x);

quern_g1 qn_g1_neg(quern_g1 point);

/* The sum of scalars[i] * points[i], for a few points. */
quern_g1 qn_g1_combine(const quern_g1 *points, const quern_fr *scalars, size_t count);

#endif
