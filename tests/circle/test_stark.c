/* kernels/field/stark252.h against GMP, at the bounds that its contracts state; and the hashes' constants. */
#include "backends/cpu/language.h"

#include "kernels/hash/blake2s.h"
#include "kernels/hash/poseidon252.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <gmp.h>

enum { TRIES = 20000 };
static const i64 B = 1 << FELT_BITS;
static mpz_t p, wanted, got, other;

static int set_up(void **state) {
    (void)state;
    mpz_inits(p, wanted, got, other, NULL);
    mpz_set_ui(p, (1UL << 59) + 17);
    mpz_mul_2exp(p, p, 192);
    mpz_add_ui(p, p, 1);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    mpz_clears(p, wanted, got, other, NULL);
    return 0;
}

/* Most draws are at or next to the ends. */
static u32x draw_limb(struct qn_random *random, i64 least, i64 most) {
    const i64 choices[] = {least,
                           least + 1,
                           most,
                           most,
                           most,
                           most - 1,
                           least + (i64)(qn_random_next(random) % (u64)(most - least))};
    return u32x_splat((u32)choices[qn_random_next(random) % 7]);
}

static felt draw(struct qn_random *random, i64 least, i64 most) {
    felt x;
    for (int i = 0; i < FELT_LIMBS; i++)
        x.at[i] = draw_limb(random, least, most);
    return x;
}

static void value_of(mpz_t to, felt x) {
    mpz_set_ui(to, 0);
    for (int i = FELT_LIMBS - 1; i >= 0; i--) {
        const i64 limb = (i32)x.at[i][1];
        mpz_mul_2exp(to, to, FELT_BITS);
        (limb < 0 ? mpz_sub_ui : mpz_add_ui)(to, to, (u64)labs(limb));
    }
}

/* x is tight, and x R^powers = wanted. */
static void assert_tight(felt x, unsigned powers, i64 most_top) {
    for (int i = 0; i < FELT_LIMBS; i++)
        assert_in_range(x.at[i][1], 0, i == FELT_LIMBS - 1 ? most_top : i == 0 ? B : B - 1);
    value_of(got, x);
    mpz_mul_2exp(got, got, (u64)powers * 10 * FELT_BITS);
    assert_true(mpz_congruent_p(got, wanted, p));
}

static void products_of_loose_felts_are_tight(void **state) {
    (void)state;
    struct qn_random random = qn_random_from(1);
    for (int k = 0; k < TRIES; k++) {
        const felt a = k ? draw(&random, 0, 4 * B + 8) : felt_small(0), b = draw(&random, 0, 4 * B + 8);
        value_of(other, a);
        value_of(wanted, b);
        mpz_mul(wanted, wanted, other);
        assert_tight(felt_mul(a, b), 1, B / 2 + 31);
        mpz_pow_ui(wanted, other, 3);
        assert_tight(felt_cube(a), 2, B / 2 + 31);
    }
}

static void tightening_keeps_the_element(void **state) {
    (void)state;
    struct qn_random random = qn_random_from(2);
    for (int k = 0; k < TRIES; k++) {
        felt x = draw(&random, -4 * B, k % 2 ? 7 * B : 8 * B - 8);
        if (k % 2 == 0) {
            x.at[0] = draw_limb(&random, -4 * B, 8 * B - 1);
            x.at[FELT_LIMBS - 1] = draw_limb(&random, B, 7 * B + (1 << 20));
        }
        value_of(wanted, x);
        assert_tight(felt_tighten(x), 0, B + 8);
    }
}

/* First the neighbours of each multiple of p, and then extreme words. */
static void integers_come_back_reduced(void **state) {
    (void)state;
    struct qn_random random = qn_random_from(3);
    for (unsigned k = 1; k < TRIES; k++) {
        u32 words[8] = {0};
        u32x lanes[8];
        mpz_mul_ui(wanted, p, k / 3);
        mpz_add_ui(wanted, wanted, k % 3);
        mpz_sub_ui(wanted, wanted, 1);
        if (mpz_sizeinbase(wanted, 2) <= 256)
            mpz_export(words, NULL, -1, sizeof *words, 0, 0, wanted);
        else
            for (int i = 0; i < 8; i++)
                words[i] = draw_limb(&random, 0, UINT32_MAX)[0];
        for (int i = 0; i < 8; i++)
            lanes[i] = u32x_splat(words[i]);
        mpz_import(other, 8, -1, sizeof *words, 0, 0, words);
        mpz_mul_2exp(wanted, other, 10UL * FELT_BITS);
        const felt x = felt_of_words(lanes);
        assert_tight(x, 0, B / 2 + 31);
        felt_to_words(lanes, k % 2 ? x : felt_tighten(x));
        for (int i = 0; i < 8; i++)
            words[i] = lanes[i][1];
        mpz_import(got, 8, -1, sizeof *words, 0, 0, words);
        mpz_mod(wanted, other, p);
        assert_true(mpz_cmp(got, wanted) == 0);
    }
}

static void constants_follow_from_their_definitions(void **state) {
    (void)state;
    felt start[3];
    poseidon252_start_pair(start);
    mpz_ui_pow_ui(wanted, 2, 1 + 10 * FELT_BITS);
    assert_tight(start[2], 0, B + 8);
    mpz_set_ui(other, 1);
    for (u32 i = 0; i < 8; i++) {
        mpz_nextprime(other, other);
        mpz_mul_2exp(got, other, 64);
        mpz_sqrt(got, got);
        assert_int_equal(blake2s_iv(i), (u32)mpz_get_ui(got));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_loose_felts_are_tight),
        cmocka_unit_test(tightening_keeps_the_element),
        cmocka_unit_test(integers_come_back_reduced),
        cmocka_unit_test(constants_follow_from_their_definitions),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
