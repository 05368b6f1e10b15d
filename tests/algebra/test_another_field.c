/* A new field takes only constants and a description: the NTT and the vectors over BLS12-381's Fr, which has
 * no room for loose numbers, against GMP. CMakeLists.txt makes its module. */
#include "algebra/known_answers.h"
#include "algebra/ntt/ntt.h"
#include "algebra/poly/poly.h"
#include "modules/bls12_381_fr.h"
#include "tests/algebra/bls12_381.h"
#include "tests/support/bn254.h"
#include "tests/support/testing.h"

enum { GENERATOR = 7, LOG_SIZE = 13, SIZE = 1 << LOG_SIZE };

static qn_test known_answers;

static const struct qn_field field = {.name = "BLS12-381's Fr",
                                      .prime_name = "r",
                                      .bytes = sizeof(bls_fr),
                                      .bits = 255,
                                      .two_adicity = 32,
                                      .modulus = bls_fr_modulus,
                                      .from_integer = bls_fr_from_integer,
                                      .mul = bls_fr_mul,
                                      .test = known_answers,
                                      QN_KERNEL_OF(bls12_381_fr, powers),
                                      QN_NTT_KERNELS(bls12_381_fr),
                                      QN_POLY_KERNELS(bls12_381_fr)};

static quern_status known_answers(quern_context *context) {
    return qn_field_known_answers(&field, GENERATOR, context);
}

/* Asserts that `got` is the polynomial's value at GENERATOR * root^i. Both sides are in Montgomery form. */
static void assert_value(u256 got, const u256 *coefficients, unsigned i) {
    mpz_t r, x, sum, term;
    mpz_inits(r, x, sum, term, NULL);
    mpz_set_str(r, "52435875175126190479447740508185965837690552500527637822603658699938581184513", 10);
    mpz_fdiv_q_2exp(term, r, LOG_SIZE);
    mpz_mul_ui(term, term, i);
    mpz_add_ui(term, term, 1);
    mpz_set_ui(x, GENERATOR);
    mpz_powm(x, x, term, r);
    for (size_t k = SIZE; k-- > 0;) {
        mpz_import(term, 1, -1, sizeof got, -1, 0, &coefficients[k]);
        mpz_addmul(term, sum, x);
        mpz_mod(sum, term, r);
    }
    mpz_import(term, 1, -1, sizeof got, -1, 0, &got);
    assert_int_equal(mpz_cmp(term, sum), 0);
    mpz_clears(r, x, sum, term, NULL);
}

static void values_are_the_polynomials_and_go_back(void **state) {
    static u256 coefficients[SIZE];
    struct qn_random random = qn_random_from(1);
    for (size_t k = 0; k < SIZE; k++) {
        const u256 small = u256_small(qn_random_next(&random));
        coefficients[k] = k % 4 ? bls_fr_from_integer(small) : bls_fr_neg(small);
    }
    const u256 root = qn_field_root(&field, GENERATOR, LOG_SIZE), shift = qn_field_of(&field, GENERATOR);
    const quern_slice slice = slice_with(*state, coefficients, sizeof coefficients);
    quern_ntt_domain *domain;
    assert_ok(qn_ntt_domain_create(&field, *state, LOG_SIZE, &root, &domain));
    assert_ok(qn_ntt(&field, domain, QN_FORWARD, &slice, &slice, 1, &shift, QUERN_NTT_NATURAL));
    u256 *got = bytes_of(slice);
    for (unsigned i = 0; i < SIZE; i += 511)
        assert_value(got[i], coefficients, i);
    free(got);
    assert_ok(qn_ntt(&field, domain, QN_INVERSE, &slice, &slice, 1, &shift, QUERN_NTT_NATURAL));
    got = bytes_of(slice);
    assert_memory_equal(got, coefficients, sizeof coefficients);
    free(got);
    quern_ntt_domain_destroy(domain);
    quern_buffer_destroy(slice.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_the_polynomials_and_go_back)};
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
