/* Knows a curve by a prime or by a name. */
#include "formats/curves.h"

#include <string.h>
#include <strings.h>

static const struct {
    const struct qn_pairing_curve *curve;
    const char *name;
} curves[] = {
    {&qn_bn254, "bn128"}, {&qn_bn254, "bn254"}, {&qn_bn254, "altbn128"}, {&qn_bls12_381, "bls12381"}};

const struct qn_pairing_curve *qn_curve_of_prime(enum qn_prime which, const void *prime, size_t bytes) {
    for (size_t i = 0; i < QN_COUNT(curves); i++) {
        const struct qn_pairing_curve *curve = curves[i].curve;
        const u256 r = curve->fr->modulus();
        uint8_t q[QN_MOST_FQ_BYTES];
        curve->fq_modulus(q);
        if (which == QN_FR ? bytes == sizeof r && memcmp(prime, &r, bytes) == 0
                           : bytes == curve->fq_bytes && memcmp(prime, q, bytes) == 0)
            return curve;
    }
    return NULL;
}

/* snarkjs reads a name in either case, and by its letters and digits alone. */
const struct qn_pairing_curve *qn_curve_named(const char *name) {
    char letters[16] = "";
    for (size_t length = 0; name && *name && length + 1 < sizeof letters; name++)
        if (!strchr(" -_.", *name))
            letters[length++] = *name;
    for (size_t i = 0; i < QN_COUNT(curves); i++)
        if (strcasecmp(letters, curves[i].name) == 0)
            return curves[i].curve;
    return NULL;
}

quern_status qn_curve_expect(const struct qn_pairing_curve *found, const struct qn_pairing_curve **curve) {
    QN_REQUIRE(!*curve || found == *curve, "the file is for another curve or field than %s (%s)%s%s",
               (*curve)->name, (*curve)->snarkjs_name, found ? ": it is for " : "", found ? found->name : "");
    QN_REQUIRE(found, "the file is for another curve or field than BN254 (bn128) and BLS12-381 (bls12381)");
    *curve = found;
    return QUERN_OK;
}
