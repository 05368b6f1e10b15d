/* kernels/field/montgomery.h against GMP, on the host, for both fields of BN254. */
#include "backends/cpu/dialect.h"

#undef QK_FUNCTION
#define QK_FUNCTION static inline __attribute__((unused))

#include "kernels/field/bn254.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <gmp.h>

/* Of two numbers x and y of any size, which are a and b as elements, and c and d as loose elements. */
struct results {
    u256 a, sum, difference, product, from_integer, to_integer, one;
    u256 loose_sum, loose_difference, loose_product, loose_square, loose_cross;
};

#define DEFINE_RESULTS(f)                                                                                    \
    static struct results in_##f(u256 x, u256 y) {                                                           \
        const u256 a = f##_reduce(x), b = f##_reduce(y), c = f##_loosen(f##_loosen(x)),                      \
                   d = f##_loosen(f##_loosen(y));                                                            \
        return (struct results){a,                                                                           \
                                f##_add(a, b),                                                               \
                                f##_sub(a, b),                                                               \
                                f##_mul(a, u256_add(u256_add(d, f##_modulus()), f##_modulus())),             \
                                f##_from_integer(x),                                                         \
                                f##_to_integer(x),                                                           \
                                f##_one(),                                                                   \
                                f##_loose_add(c, d),                                                         \
                                f##_loose_sub(c, d),                                                         \
                                f##_loose_mul(c, d),                                                         \
                                f##_loose_square(c),                                                         \
                                f##_loose_cross(c, c, d, c)};                                                \
    }
DEFINE_RESULTS(fr)
DEFINE_RESULTS(fq)

static void to_gmp(mpz_t to, u256 x) {
    mpz_import(to, U256_LIMBS, -1, sizeof(limb), 0, 0, x.at);
}

/* Each limb is random, empty, full, or at or next to that of p or 2p. */
static u256 draw(struct qn_random *random, u256 p) {
    const bool near_edge = qn_random_next(random) % 4 == 0;
    const u256 edge = qn_random_next(random) % 2 ? p : u256_add(p, p);
    u256 x = edge;
    for (int i = 0; i < (near_edge ? 1 : U256_LIMBS); i++) {
        const limb any = (limb)qn_random_next(random);
        const limb choices[] = {any, any, 0, ~(limb)0, 1, edge.at[i], edge.at[i] - 1, edge.at[i] + 1};
        x.at[i] = choices[qn_random_next(random) % 8];
    }
    return x;
}

/* `got` is below bound * p, and congruent to wanted * 2^(256 * radix_power). */
static void expect(u256 got, unsigned bound, const mpz_t wanted, int radix_power, const mpz_t p) {
    mpz_t ours, theirs;
    mpz_inits(ours, theirs, NULL);
    to_gmp(ours, got);
    mpz_mul_ui(theirs, p, bound);
    assert_true(mpz_cmp(ours, theirs) < 0);
    mpz_mul_2exp(ours, ours, radix_power < 0 ? 256 : 0);
    mpz_mul_2exp(theirs, wanted, radix_power > 0 ? 256 : 0);
    assert_true(mpz_congruent_p(ours, theirs, p));
    mpz_clears(ours, theirs, NULL);
}

static void check_field(const char *prime, u256 modulus, struct results (*compute)(u256 x, u256 y)) {
    mpz_t p, x, y, z;
    mpz_inits(p, x, y, z, NULL);
    mpz_set_str(p, prime, 10);
    struct qn_random random = qn_random_from(1);
    for (int i = 0; i < 20000; i++) {
        const u256 a = draw(&random, modulus), b = draw(&random, modulus);
        const struct results got = compute(a, b);
        to_gmp(x, a);
        to_gmp(y, b);
        expect(got.a, 1, x, 0, p);
        expect(got.from_integer, 1, x, 1, p);
        expect(got.to_integer, 1, x, -1, p);
        mpz_set_ui(z, 1);
        expect(got.one, 1, z, 1, p);
        mpz_add(z, x, y);
        expect(got.sum, 1, z, 0, p);
        expect(got.loose_sum, 2, z, 0, p);
        mpz_sub(z, x, y);
        expect(got.difference, 1, z, 0, p);
        expect(got.loose_difference, 2, z, 0, p);
        mpz_mul(z, z, x);
        expect(got.loose_cross, 2, z, -1, p);
        mpz_mul(z, x, y);
        expect(got.product, 1, z, -1, p);
        expect(got.loose_product, 2, z, -1, p);
        mpz_mul(z, x, x);
        expect(got.loose_square, 2, z, -1, p);
    }
    mpz_clears(p, x, y, z, NULL);
}

static void the_scalar_field_matches_gmp(void **state) {
    (void)state;
    check_field("21888242871839275222246405745257275088548364400416034343698204186575808495617", fr_modulus(),
                in_fr);
}

static void the_base_field_matches_gmp(void **state) {
    (void)state;
    check_field("21888242871839275222246405745257275088696311157297823662689037894645226208583", fq_modulus(),
                in_fq);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scalar_field_matches_gmp),
        cmocka_unit_test(the_base_field_matches_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
