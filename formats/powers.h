/* Whether points are the powers of one tau, and whether anyone could guess it. */
#ifndef QN_FORMATS_POWERS_H
#define QN_FORMATS_POWERS_H

#include "quern/bn254/types.h"

/* At least two powers, as a file has them. */
struct qn_powers {
    quern_g1 *points;
    uint64_t count;
    quern_g2 tau_g2;
    /* For points in another form than quern_g1's: converts one, and says if it is valid. */
    bool (*decode)(quern_g1 *point, const uint8_t *bytes);
};

/* Decodes the points in place, and refuses them unless they start at the generator and each is tau times the
 * one before. A wrong one passes with a chance of 2^-62. */
quern_status qn_powers_check(quern_context *context, const struct qn_powers *powers);

/* Refuses a tau of 0, which no verifier can use. */
quern_status qn_refuse_zero_tau(quern_g2 tau_g2);

/* Unless quern_allow_insecure_setup is on, these refuse the taus that can be told from what they are given.
 * From its point in G2: 1 and -1. */
quern_status qn_refuse_guessable_g2(quern_g2 tau_g2);

/* From its powers, which may be lent: small integers, and roots of unity of a domain of n points or of a
 * small multiple of n. */
quern_status qn_refuse_guessable_powers(const void *powers, uint64_t count, uint64_t n);

#endif
