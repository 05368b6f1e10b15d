/* kernels/field/montgomery.h against GMP, on the host, for BN254 and for a prime at the limit of its size. */
#include "backends/cpu/dialect.h"

#include "kernels/field/bn254.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <gmp.h>

#define QK_FIELD(name) edge_##name
#define QK_FIELD_MODULUS u256_of(~0UL >> 1, ~0UL, ~0UL, 0UL - 19)
#define QK_FIELD_INVERSE 0x86BCA1AF286BCA1B
#include "kernels/field/montgomery.h"

struct results {
    u256 reduced, sum, difference, product;
};

static struct results in_bn254(u256 x, u256 y) {
    const u256 a = fr_reduce(x), b = fr_reduce(y);
    return (struct results){a, fr_add(a, b), fr_sub(a, b), fr_mul(a, y)};
}

static struct results in_edge(u256 x, u256 y) {
    const u256 a = edge_reduce(x), b = edge_reduce(y);
    return (struct results){a, edge_add(a, b), edge_sub(a, b), edge_mul(a, y)};
}

static void to_gmp(mpz_t to, u256 x) {
    mpz_import(to, U256_LIMBS, -1, sizeof(limb), 0, 0, x.at);
}

/* Each limb is random, empty, full, or at or next to the modulus's. */
static u256 draw(struct qn_random *random, u256 p) {
    const bool near_p = qn_random_next(random) % 4 == 0;
    u256 x = p;
    for (int i = 0; i < (near_p ? 1 : U256_LIMBS); i++) {
        const limb any = (limb)qn_random_next(random);
        const limb choices[] = {any, any, 0, ~(limb)0, 1, p.at[i], p.at[i] - 1, p.at[i] + 1};
        x.at[i] = choices[qn_random_next(random) % 8];
    }
    return x;
}

static void expect(u256 got, const mpz_t unreduced, const mpz_t p) {
    mpz_t ours, theirs;
    mpz_inits(ours, theirs, NULL);
    to_gmp(ours, got);
    mpz_mod(theirs, unreduced, p);
    assert_int_equal(mpz_cmp(ours, theirs), 0);
    mpz_clears(ours, theirs, NULL);
}

static void check_field(const char *prime, u256 modulus, struct results (*compute)(u256 x, u256 y)) {
    mpz_t p, inverse_r, x, y, z;
    mpz_inits(p, inverse_r, x, y, z, NULL);
    mpz_set_str(p, prime, 10);
    mpz_setbit(inverse_r, 256);
    mpz_invert(inverse_r, inverse_r, p);
    struct qn_random random = qn_random_from(1);
    for (int i = 0; i < 30000; i++) {
        const u256 a = draw(&random, modulus), b = draw(&random, modulus);
        const struct results got = compute(a, b);
        to_gmp(x, a);
        to_gmp(y, b);
        expect(got.reduced, x, p);
        mpz_add(z, x, y);
        expect(got.sum, z, p);
        mpz_sub(z, x, y);
        expect(got.difference, z, p);
        mpz_mul(z, x, y);
        mpz_mul(z, z, inverse_r);
        expect(got.product, z, p);
    }
    mpz_clears(p, inverse_r, x, y, z, NULL);
}

static void the_scalar_field_of_bn254_matches_gmp(void **state) {
    (void)state;
    check_field("21888242871839275222246405745257275088548364400416034343698204186575808495617", fr_modulus(),
                in_bn254);
}

static void a_field_of_255_bits_matches_gmp(void **state) {
    (void)state;
    check_field("57896044618658097711785492504343953926634992332820282019728792003956564819949",
                edge_modulus(), in_edge);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scalar_field_of_bn254_matches_gmp),
        cmocka_unit_test(a_field_of_255_bits_matches_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
