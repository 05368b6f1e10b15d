/* Gives a curve of embedding degree 12 its pairing, on the host, and its description.
 *
 * Generic (kernels/generic.h) over these, and included once in a file:
 *
 *   QK_SUBFIELD, QK_FIELD, QK_CURVE   the kernels' Fq, Fq2 and G2
 *   QN_NAME                    bn254 defines qn_bn254, from qn_bn254_fr, qn_bn254_g1 and qn_bn254_g2
 *   QN_TITLE, QN_SNARKJS_NAME  its names
 *   QN_API                     the prefix of its public types and calls
 *   QN_XI                      the real part of xi, which tower.h extends Fq2 with
 *   QN_TWIST_DIVIDES           whether the twist's constant is the curve's over xi, rather than times xi
 *
 * The includer first defines `frobenius_limbs`, which is xi^((q - 1) / 6) in Montgomery form, and afterwards
 * the three functions that depend on the curve's family. */
#include "algebra/pairing/pairing.h"

#include <string.h>

#include "algebra/pairing/tower.h"

#include "algebra/pairing/miller.h"

/* Sets f to the product of the pairings before their final exponentiation, for at least one pair. */
static void miller_product(fq12 *f, struct pair *pairs, size_t count);

/* Raises f, after easy_power, to snarkjs's multiple of (q^4 - q^2 + 1) / r. */
static void hard_power(fq12 *f);

/* For an affine point of the twist: whether r times it is at infinity. */
static bool has_order_r(const void *point);

#define DESCRIPTION QK_JOIN(qn_, QN_NAME)
#define PART(name) QK_JOIN(DESCRIPTION, _##name)
#define API(name) QK_JOIN(QN_API, _##name)

static CURVE(xyzz) twist_multiple(const void *point, uint64_t integer) {
    const qn_point bytes = qn_curve_multiple(&PART(g2), point, u256_small(integer));
    CURVE(xyzz) multiple;
    memcpy(&multiple, &bytes, sizeof multiple);
    return multiple;
}

static fq12 product_of(const char *a, const char *b, size_t count) {
    struct pair pairs[16];
    fq12 product = fq12_one(), part;
    for (size_t k = 0, held = 0; k < count; k++) {
        struct pair *pair = &pairs[held];
        memcpy(&pair->a, a + k * sizeof pair->a, sizeof pair->a);
        memcpy(&pair->b, b + k * sizeof pair->b, sizeof pair->b);
        pair->x = pair->b.x;
        pair->y = pair->b.y;
        pair->z = FIELD(one)();
        held += !SUBFIELD(is_zero)(pair->a.y) && !FIELD(is_zero)(pair->b.y);
        if (held == QN_COUNT(pairs) || (held > 0 && k + 1 == count)) {
            miller_product(&part, pairs, held);
            fq12_mul(&product, &product, &part);
            held = 0;
        }
    }
    easy_power(&product);
    hard_power(&product);
    return product;
}

static void pair_all(qn_gt *product, const void *a, const void *b, size_t count) {
    _Static_assert(sizeof(fq12) <= sizeof(qn_gt), "a qn_gt has room for any value");
    const fq12 value = product_of(a, b, count);
    *product = (qn_gt){{0}};
    memcpy(product, &value, sizeof value);
}

static bool check(const void *a, const void *b, size_t count) {
    const fq12 value = product_of(a, b, count), one = fq12_one();
    return memcmp(&value, &one, sizeof one) == 0;
}

static void write_modulus(void *integer) {
    const QK_SUBFIELD q = SUBFIELD(modulus)();
    memcpy(integer, &q, sizeof q);
}

static bool from_integer(void *x, const void *integer) {
    QK_SUBFIELD number;
    memcpy(&number, integer, sizeof number);
    if (!SUBFIELD(is_reduced)(number))
        return false;
    number = SUBFIELD(from_integer)(number);
    memcpy(x, &number, sizeof number);
    return true;
}

static void to_integer(void *integer, const void *x) {
    QK_SUBFIELD number;
    memcpy(&number, x, sizeof number);
    number = SUBFIELD(to_integer)(number);
    memcpy(integer, &number, sizeof number);
}

const struct qn_pairing_curve DESCRIPTION = {.name = QN_TITLE,
                                             .snarkjs_name = QN_SNARKJS_NAME,
                                             .fr = &PART(fr),
                                             .g1 = &PART(g1),
                                             .g2 = &PART(g2),
                                             .fq_bytes = sizeof(QK_SUBFIELD),
                                             .fq_modulus = write_modulus,
                                             .fq_from_integer = from_integer,
                                             .fq_to_integer = to_integer,
                                             .pair = pair_all,
                                             .check = check};

bool API(g2_is_valid)(API(g2) point) {
    return PART(g2).is_on_curve(&point) && has_order_r(&point);
}

bool API(pairing_check)(const API(g1) * a, const API(g2) * b, size_t count) {
    return count == 0 || (a && b && check(a, b, count));
}
