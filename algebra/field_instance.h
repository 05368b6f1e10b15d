/* Gives the scalar field of a curve its description, made of the kernels' own arithmetic, and its public
 * calls: on single elements, on vectors, and the NTT.
 *
 * Generic (kernels/generic.h) over these, and included once in a file:
 *
 *   QK_FIELD     an instance of kernels/field/montgomery.h, of 256 bits
 *   QN_NAME      bn254 defines qn_bn254_fr, from the modules bn254_ntt and bn254_poly
 *   QN_TITLE     the curve's name, for messages
 *   QN_ELEMENT   the API's type, which prefixes the calls on elements and vectors
 *   QN_NTT       the prefix of the NTT's calls
 *   QN_TEST      the name of the known-answer test, which the includer declares
 *   QN_BITS, QN_TWO_ADICITY, QN_GENERATOR   as in struct qn_field */
#include "algebra/known_answers.h"
#include "algebra/poly/poly.h"

#include <string.h>

#define QN_FIELD QK_JOIN(QK_JOIN(qn_, QN_NAME), _fr)
#define ELEMENT(name) QK_JOIN(QN_ELEMENT, _##name)

const struct qn_field QN_FIELD = {.name = QN_TITLE "'s Fr",
                                  .prime_name = "r",
                                  .bytes = sizeof(QN_ELEMENT),
                                  .bits = QN_BITS,
                                  .two_adicity = QN_TWO_ADICITY,
                                  .generator = QN_GENERATOR,
                                  .modulus = FIELD(modulus),
                                  .from_integer = FIELD(from_integer),
                                  .to_integer = FIELD(to_integer),
                                  .mul = FIELD(mul),
                                  .test = QN_TEST,
                                  QN_KERNEL_OF(QK_JOIN(QN_NAME, _poly), powers),
                                  QN_NTT_KERNELS(QK_JOIN(QN_NAME, _ntt)),
                                  QN_POLY_KERNELS(QK_JOIN(QN_NAME, _poly))};

quern_status QN_TEST(quern_context *context) {
    return qn_field_known_answers(&QN_FIELD, context);
}

static u256 of_limbs(const uint64_t limbs[4]) {
    return (u256){{limbs[0], limbs[1], limbs[2], limbs[3]}};
}

static QN_ELEMENT to_api(u256 x) {
    return (QN_ELEMENT){{x.at[0], x.at[1], x.at[2], x.at[3]}};
}

QN_ELEMENT ELEMENT(of)(uint64_t integer) {
    return to_api(qn_field_of(&QN_FIELD, integer));
}

quern_status ELEMENT(from_integer)(QN_ELEMENT *x, const uint64_t integer[4]) {
    QN_REQUIRE(x && integer, "%s got a NULL argument", __func__);
    QN_REQUIRE(FIELD(is_reduced)(of_limbs(integer)),
               "a scalar is not below the order of " QN_TITLE "'s groups");
    *x = to_api(FIELD(from_integer)(of_limbs(integer)));
    return QUERN_OK;
}

void ELEMENT(to_integer)(uint64_t integer[4], QN_ELEMENT x) {
    if (integer)
        memcpy(integer, to_api(FIELD(to_integer)(of_limbs(x.limbs))).limbs, sizeof x);
}

QN_ELEMENT ELEMENT(add)(QN_ELEMENT a, QN_ELEMENT b) {
    return to_api(FIELD(add)(of_limbs(a.limbs), of_limbs(b.limbs)));
}

QN_ELEMENT ELEMENT(sub)(QN_ELEMENT a, QN_ELEMENT b) {
    return to_api(FIELD(sub)(of_limbs(a.limbs), of_limbs(b.limbs)));
}

QN_ELEMENT ELEMENT(mul)(QN_ELEMENT a, QN_ELEMENT b) {
    return to_api(FIELD(mul)(of_limbs(a.limbs), of_limbs(b.limbs)));
}

QN_ELEMENT ELEMENT(pow)(QN_ELEMENT x, uint64_t exponent) {
    return to_api(FIELD(pow)(of_limbs(x.limbs), u256_small(exponent)));
}

QN_ELEMENT ELEMENT(inverse)(QN_ELEMENT x) {
    return to_api(FIELD(inverse)(of_limbs(x.limbs)));
}

QN_ELEMENT ELEMENT(root_of_unity)(uint64_t generator, unsigned log_size) {
    return to_api(qn_field_root(&QN_FIELD, generator, log_size));
}

/* A Montgomery product with R^2 converts into that form, and one with the integer 1 out of it. */
quern_status ELEMENT(from_integers)(quern_slice elements, quern_slice integers) {
    QN_OBSERVE_SLICE(&elements);
    return ELEMENT(scale)(elements, integers, to_api(FIELD(from_integer)(FIELD(one)())));
}

quern_status ELEMENT(to_integers)(quern_slice integers, quern_slice elements) {
    QN_OBSERVE_SLICE(&integers);
    return ELEMENT(scale)(integers, elements, (QN_ELEMENT){{1}});
}

quern_status ELEMENT(scale)(quern_slice products, quern_slice values, QN_ELEMENT factor) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_multiply(&QN_FIELD, products, values, NULL, &factor);
}

quern_status ELEMENT(multiply)(quern_slice products, quern_slice a, quern_slice b) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_multiply(&QN_FIELD, products, a, &b, NULL);
}

quern_status ELEMENT(add_scaled)(quern_slice sums, uint32_t stride, quern_slice terms, QN_ELEMENT factor) {
    QN_OBSERVE_SLICE(&sums);
    return qn_poly_interleave(&QN_FIELD, QN_UPDATE, sums, stride, &terms, 1, &factor);
}

quern_status ELEMENT(powers)(quern_slice powers, QN_ELEMENT first, QN_ELEMENT ratio) {
    QN_OBSERVE_SLICE(&powers);
    return qn_poly_powers(&QN_FIELD, powers, &first, &ratio, 0);
}

uint64_t ELEMENT(scan_need)(uint64_t count) {
    return qn_poly_scan_need(&QN_FIELD, count);
}

quern_status ELEMENT(invert)(quern_slice inverses, quern_slice values) {
    QN_OBSERVE_SLICE(&inverses);
    return qn_poly_scan(&QN_FIELD, SCAN_INVERSE, &inverses, NULL, values, NULL);
}

quern_status ELEMENT(running_product)(quern_slice products, QN_ELEMENT *total, quern_slice values) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_scan(&QN_FIELD, SCAN_PRODUCT, &products, total, values, NULL);
}

quern_status ELEMENT(evaluate)(QN_ELEMENT *value, quern_slice polynomial, QN_ELEMENT x) {
    QN_OBSERVE_SLICE(&polynomial);
    QN_REQUIRE(value, "%s has nowhere to put the value", __func__);
    return qn_poly_scan(&QN_FIELD, SCAN_DIVISION, NULL, value, polynomial, &x);
}

quern_status ELEMENT(divide)(quern_slice quotient, QN_ELEMENT *remainder, quern_slice polynomial,
                             QN_ELEMENT x) {
    QN_OBSERVE_SLICE(&quotient);
    return qn_poly_scan(&QN_FIELD, SCAN_DIVISION, &quotient, remainder, polynomial, &x);
}

#include "algebra/ntt/instance.h"
