/* Fr's description, and the calls on vectors and the NTT as its instances. */
#include "algebra/bn254/vector.h"

#include "algebra/bn254/scalar.h"
#include "algebra/known_answers.h"
#include "modules/bn254_ntt.h"
#include "modules/bn254_poly.h"

const struct qn_field qn_bn254_fr = {.name = "Fr",
                                     .prime_name = "r",
                                     .bytes = sizeof(quern_fr),
                                     .bits = 254,
                                     .two_adicity = QUERN_FR_MAX_LOG_SIZE,
                                     .generator = 5,
                                     .modulus = fr_modulus,
                                     .from_integer = fr_from_integer,
                                     .to_integer = fr_to_integer,
                                     .mul = fr_mul,
                                     .test = qn_fr_known_answers,
                                     QN_KERNEL_OF(bn254_poly, powers),
                                     QN_NTT_KERNELS(bn254_ntt),
                                     QN_POLY_KERNELS(bn254_poly)};

static const struct qn_field *const field = &qn_bn254_fr;

quern_status qn_fr_known_answers(quern_context *context) {
    return qn_field_known_answers(field, 5, context);
}

/* A Montgomery product with R^2 converts into that form, and one with the integer 1 out of it. */
quern_status quern_fr_from_integers(quern_slice elements, quern_slice integers) {
    QN_OBSERVE_SLICE(&elements);
    return quern_fr_scale(elements, integers, fr_to_api(fr_from_integer(fr_one())));
}

quern_status quern_fr_to_integers(quern_slice integers, quern_slice elements) {
    QN_OBSERVE_SLICE(&integers);
    return quern_fr_scale(integers, elements, (quern_fr){{1}});
}

quern_status quern_fr_scale(quern_slice products, quern_slice values, quern_fr factor) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_multiply(field, products, values, NULL, &factor);
}

quern_status quern_fr_multiply(quern_slice products, quern_slice a, quern_slice b) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_multiply(field, products, a, &b, NULL);
}

quern_status quern_fr_add_scaled(quern_slice sums, uint32_t stride, quern_slice terms, quern_fr factor) {
    QN_OBSERVE_SLICE(&sums);
    return qn_poly_add_scaled(field, sums, stride, terms, &factor);
}

quern_status quern_fr_powers(quern_slice powers, quern_fr first, quern_fr ratio) {
    QN_OBSERVE_SLICE(&powers);
    return qn_poly_powers(field, powers, &first, &ratio, 0);
}

quern_status qn_reversed_powers(quern_slice powers, quern_fr first, quern_fr root) {
    return qn_poly_powers(field, powers, &first, &root, qn_log2(powers.bytes / sizeof root));
}

uint64_t quern_fr_scan_need(uint64_t count) {
    return qn_poly_scan_need(field, count);
}

quern_status quern_fr_invert(quern_slice inverses, quern_slice values) {
    QN_OBSERVE_SLICE(&inverses);
    return qn_poly_scan(field, SCAN_INVERSE, &inverses, NULL, values, NULL);
}

quern_status quern_fr_running_product(quern_slice products, quern_fr *total, quern_slice values) {
    QN_OBSERVE_SLICE(&products);
    return qn_poly_scan(field, SCAN_PRODUCT, &products, total, values, NULL);
}

quern_status quern_fr_evaluate(quern_fr *value, quern_slice polynomial, quern_fr x) {
    QN_OBSERVE_SLICE(&polynomial);
    QN_REQUIRE(value, "quern_fr_evaluate has nowhere to put the value");
    return qn_poly_scan(field, SCAN_DIVISION, NULL, value, polynomial, &x);
}

quern_status quern_fr_divide(quern_slice quotient, quern_fr *remainder, quern_slice polynomial, quern_fr x) {
    QN_OBSERVE_SLICE(&quotient);
    return qn_poly_scan(field, SCAN_DIVISION, &quotient, remainder, polynomial, &x);
}

/* This defines quern_ntt_domain_need, quern_ntt_domain_create, quern_ntt_forward and quern_ntt_inverse. */
#define QN_FIELD qn_bn254_fr
#define QN_ELEMENT quern_fr
#define QN_NTT quern_ntt
#include "algebra/ntt/instance.h"
