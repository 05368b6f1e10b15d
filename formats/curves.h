/* The curves that circom's and snarkjs's files may name. */
#ifndef QN_FORMATS_CURVES_H
#define QN_FORMATS_CURVES_H

#include "algebra/pairing/pairing.h"

#include <string.h>

/* One of an array of scalars, which needs no alignment. */
static inline u256 qn_integer_at(const void *array, uint64_t index) {
    u256 integer;
    memcpy(&integer, (const char *)array + index * sizeof integer, sizeof integer);
    return integer;
}

enum qn_prime { QN_FQ, QN_FR };

/* The curve that has this prime, given as a little-endian integer; or NULL. */
const struct qn_pairing_curve *qn_curve_of_prime(enum qn_prime which, const void *prime, size_t bytes);

/* The curve with this name in JSON; or NULL, as for a NULL name. */
const struct qn_pairing_curve *qn_curve_named(const char *name);

/* Refuses a file of the curve `found`, which may be NULL, unless that is *curve. If *curve is NULL, any known
 * curve will do, and is stored there. */
quern_status qn_curve_expect(const struct qn_pairing_curve *found, const struct qn_pairing_curve **curve);

#endif
