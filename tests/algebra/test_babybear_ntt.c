/* The NTT over BabyBear, against its definition on GMP. */
#include "quern/babybear.h"
#include "support/bits.h"
#include "tests/support/bn254.h"
#include "tests/support/testing.h"

#define P 2013265921UL

static uint64_t power_of(uint64_t x, uint64_t exponent) {
    mpz_t result, p;
    mpz_init_set_ui(result, x);
    mpz_init_set_ui(p, P);
    mpz_powm_ui(result, result, exponent, p);
    x = mpz_get_ui(result);
    mpz_clears(result, p, NULL);
    return x;
}

static uint32_t element_of(uint64_t x) {
    return (uint32_t)((x << 32) % P);
}

/* The transform is linear, so it takes words in Montgomery form to words in that form. */
static uint32_t value_at(const uint32_t *words, uint64_t count, uint64_t x) {
    mpz_t sum;
    mpz_init(sum);
    while (count-- > 0) {
        mpz_mul_ui(sum, sum, x);
        mpz_add_ui(sum, sum, words[count]);
        mpz_mod_ui(sum, sum, P);
    }
    const uint32_t value = (uint32_t)mpz_get_ui(sum);
    mpz_clear(sum);
    return value;
}

static uint64_t reversed(uint64_t index, unsigned bits) {
    uint64_t result = 0;
    for (; bits > 0; bits--, index /= 2)
        result = 2 * result + index % 2;
    return result;
}

static quern_ntt_domain *domain_of(quern_context *context, unsigned log_size) {
    quern_ntt_domain *domain;
    assert_ok(
        quern_babybear_ntt_domain_create(context, log_size, quern_babybear_root_of_unity(log_size), &domain));
    return domain;
}

/* TWO_ADIC_GENERATORS[27] of Plonky3's BabyBear. */
static void roots_of_unity_are_plonky3s(void **state) {
    (void)state;
    assert_int_equal(quern_babybear_root_of_unity(27), element_of(0x1A427A41));
    assert_int_equal(quern_babybear_root_of_unity(1), element_of(P - 1));
    assert_int_equal(quern_babybear_root_of_unity(0), element_of(1));
    assert_int_equal(quern_babybear_root_of_unity(28), 0);
}

/* A batch of a whole polynomial, in place, and of a shorter one. Up to 256 values, all are compared. */
static void check_transform(quern_context *context, quern_ntt_domain *domain, unsigned log_size,
                            uint64_t shift, quern_ntt_order order) {
    const uint64_t size = qn_bit(log_size), lengths[2] = {size, size * 5 / 7},
                   root = power_of(31, (P - 1) >> log_size);
    const uint32_t element = element_of(shift), *given_shift = shift == 1 ? NULL : &element;
    struct qn_random random = qn_random_from(log_size);
    uint32_t *words = malloc(size * sizeof *words);
    assert_non_null(words);
    for (uint64_t i = 0; i < size; i++)
        words[i] = (uint32_t)(qn_random_next(&random) % 4 ? qn_random_next(&random) % P : P - 1);
    const quern_slice from[2] = {slice_with(context, words, size * 4),
                                 slice_with(context, words, lengths[1] * 4)},
                      to[2] = {from[0], slice_with(context, NULL, size * 4)};
    assert_ok(quern_babybear_ntt_forward(domain, to, from, 2, given_shift, order));
    for (int k = 0; k < 2; k++) {
        uint32_t *got = bytes_of(to[k]);
        for (uint64_t n = 0; n < (size <= 256 ? size : 6); n++) {
            const uint64_t i = size <= 256 ? n : qn_random_next(&random) % size;
            assert_int_equal(got[order == QUERN_NTT_NATURAL ? i : reversed(i, log_size)],
                             value_at(words, lengths[k], shift * power_of(root, i) % P));
        }
        free(got);
    }
    assert_ok(quern_babybear_ntt_inverse(domain, to, to, 2, given_shift, order));
    for (int k = 0; k < 2; k++) {
        uint32_t *got = bytes_of(to[k]);
        memset(words + lengths[k], 0, (size - lengths[k]) * sizeof *words);
        assert_memory_equal(got, words, size * sizeof *words);
        free(got);
        quern_buffer_destroy(to[k].buffer);
    }
    quern_buffer_destroy(from[1].buffer);
    free(words);
}

/* With a domain of the same size, and with a larger one. */
static void values_are_the_polynomials_and_go_back(void **state) {
    quern_ntt_domain *large = domain_of(*state, 18);
    for (unsigned log_size = 0; log_size <= 17; log_size++) {
        quern_ntt_domain *own = domain_of(*state, log_size);
        check_transform(*state, own, log_size, 1, QUERN_NTT_NATURAL);
        check_transform(*state, own, log_size, P - 2, QUERN_NTT_REVERSED);
        check_transform(*state, large, log_size, 31, QUERN_NTT_NATURAL);
        quern_ntt_domain_destroy(own);
    }
    quern_ntt_domain_destroy(large);
}

static void bad_arguments_are_refused(void **state) {
    quern_ntt_domain *domain;
    const quern_slice slice = slice_with(*state, (const uint32_t[16]){0}, 64), odd = {slice.buffer, 0, 48};
    const uint32_t zero = 0, p = P, root = quern_babybear_root_of_unity(3);
    assert_refused(quern_babybear_ntt_domain_create(*state, 28, root, &domain), QUERN_INVALID, "up to 2^27");
    assert_refused(quern_babybear_ntt_domain_create(*state, 4, root, &domain), QUERN_INVALID, "order 2^4");
    assert_refused(quern_babybear_ntt_domain_create(*state, 3, root + p, &domain), QUERN_INVALID, "below p");
    domain = domain_of(*state, 3);
    assert_refused(quern_babybear_ntt_forward(domain, &slice, &slice, 1, NULL, QUERN_NTT_NATURAL),
                   QUERN_INVALID, "does not fit");
    assert_refused(quern_babybear_ntt_forward(domain, &odd, &odd, 1, NULL, QUERN_NTT_NATURAL), QUERN_INVALID,
                   "power of two");
    assert_refused(quern_babybear_ntt_inverse(domain, &slice, &slice, 1, &zero, QUERN_NTT_NATURAL),
                   QUERN_INVALID, "shift");
    assert_refused(quern_babybear_ntt_inverse(domain, &slice, &slice, 1, &p, QUERN_NTT_NATURAL),
                   QUERN_INVALID, "shift");
    assert_refused(quern_ntt_forward(domain, &slice, &slice, 1, NULL, QUERN_NTT_NATURAL), QUERN_INVALID,
                   "a domain over BabyBear");
    quern_ntt_domain_destroy(domain);
    quern_buffer_destroy(slice.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_of_unity_are_plonky3s),
        cmocka_unit_test(values_are_the_polynomials_and_go_back),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
