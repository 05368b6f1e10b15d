/* kernels/field/montgomery.h against GMP, on the host, for the fields of BN254 and of BLS12-381. It is a
 * checked build, so the bounds within each function are tried too. */
#include "runtime/scalar.h"

#include "kernels/field/bls12_381.h"
#include "kernels/field/bn254.h"
#include "support/bits.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <gmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LIMBS = u384_LIMBS };

typedef struct {
    limb at[MOST_LIMBS];
} number;

/* Of two integers x and y of any size, which are a and b as elements, and c and d as loose numbers. */
struct results {
    number a, sum, difference, product, from_integer, to_integer, one, cancelled;
    number loose_sum, loose_difference, loose_product, loose_square, loose_cross, loose_dot, lazy_difference;
};

static number widened(const limb *limbs, size_t bytes) {
    number x = {{0}};
    memcpy(x.at, limbs, bytes);
    return x;
}

#define WIDE(x) widened((x).at, sizeof(x))

/* `cancelled` is a times its inverse, which takes long, and so is made only where `inverting`. */
#define DEFINE_RESULTS(f, integer)                                                                           \
    static f loose_##f(integer x) {                                                                          \
        while (!f##_is_loose(x))                                                                             \
            x = integer##_reduce_once(x, f##_loose_bound());                                                 \
        return x;                                                                                            \
    }                                                                                                        \
    static void in_##f(struct results *got, number wide_x, number wide_y, bool inverting) {                  \
        integer x, y;                                                                                        \
        memcpy(&x, &wide_x, sizeof x);                                                                       \
        memcpy(&y, &wide_y, sizeof y);                                                                       \
        const f a = f##_reduce(x), b = f##_reduce(y), c = loose_##f(x), d = loose_##f(y);                    \
        const f all[] = {a,                                                                                  \
                         f##_add(a, b),                                                                      \
                         f##_sub(a, b),                                                                      \
                         f##_mul(a, integer##_add(d, f##_loose_bound())),                                    \
                         f##_from_integer(x),                                                                \
                         f##_to_integer(x),                                                                  \
                         f##_one(),                                                                          \
                         inverting ? f##_mul(a, f##_inverse(c)) : a,                                         \
                         f##_loose_add(c, d),                                                                \
                         f##_loose_sub(c, d),                                                                \
                         f##_loose_mul(c, d),                                                                \
                         f##_loose_square(c),                                                                \
                         f##_loose_cross(c, c, d, c),                                                        \
                         f##_loose_dot(c, c, d, c),                                                          \
                         f##_lazy_sub(c, d)};                                                                \
        for (size_t i = 0; i < sizeof all / sizeof *all; i++)                                                \
            ((number *)got)[i] = WIDE(all[i]);                                                               \
    }
DEFINE_RESULTS(fr, u256)
DEFINE_RESULTS(fq, u256)
DEFINE_RESULTS(bls_fr, u256)
DEFINE_RESULTS(bls_fq, u384)

struct field {
    const char *prime;
    unsigned bits;  /* of R */
    unsigned loose; /* loose numbers are below so many times p */
    void (*compute)(struct results *got, number x, number y, bool inverting);
    mpz_t p;
};

static void to_gmp(mpz_t to, number x) {
    mpz_import(to, MOST_LIMBS, -1, sizeof(limb), 0, 0, x.at);
}

/* Each limb is random, empty, full, or at or next to that of p or 2p. */
static number draw(struct qn_random *random, const struct field *field) {
    const bool near_edge = qn_random_next(random) % 4 == 0;
    number edge = {{0}};
    mpz_t multiple;
    mpz_init(multiple);
    mpz_mul_ui(multiple, field->p, 1 + qn_random_next(random) % 2);
    mpz_export(edge.at, NULL, -1, sizeof(limb), 0, 0, multiple);
    mpz_clear(multiple);
    number x = edge;
    for (unsigned i = 0; i < (near_edge ? 1 : field->bits / QK_LIMB_BITS); i++) {
        const limb any = (limb)qn_random_next(random);
        const limb choices[] = {any, any, 0, ~(limb)0, 1, edge.at[i], edge.at[i] - 1, edge.at[i] + 1};
        x.at[i] = choices[qn_random_next(random) % 8];
    }
    return x;
}

/* `got` is below bound * p, and congruent to wanted * R^radix_power. */
static void expect(number got, unsigned bound, const mpz_t wanted, int radix_power,
                   const struct field *field) {
    mpz_t ours, theirs;
    mpz_inits(ours, theirs, NULL);
    to_gmp(ours, got);
    mpz_mul_ui(theirs, field->p, bound);
    assert_true(mpz_cmp(ours, theirs) < 0);
    mpz_mul_2exp(ours, ours, radix_power < 0 ? field->bits : 0);
    mpz_mul_2exp(theirs, wanted, radix_power > 0 ? field->bits : 0);
    assert_true(mpz_congruent_p(ours, theirs, field->p));
    mpz_clears(ours, theirs, NULL);
}

static void check_field(struct field *field) {
    const unsigned loose = field->loose;
    mpz_t x, y, z;
    mpz_inits(x, y, z, NULL);
    mpz_init_set_str(field->p, field->prime, 10);
    struct qn_random random = qn_random_from(1);
    for (int i = 0; i < 20000; i++) {
        const number a = draw(&random, field), b = draw(&random, field);
        struct results got;
        field->compute(&got, a, b, i < 50);
        to_gmp(x, a);
        to_gmp(y, b);
        expect(got.a, 1, x, 0, field);
        expect(got.from_integer, 1, x, 1, field);
        expect(got.to_integer, 1, x, -1, field);
        mpz_set_ui(z, 1);
        expect(got.one, 1, z, 1, field);
        mpz_set_ui(z, !mpz_divisible_p(x, field->p));
        if (i < 50)
            expect(got.cancelled, 1, z, 1, field);
        mpz_add(z, x, y);
        expect(got.sum, 1, z, 0, field);
        expect(got.loose_sum, loose, z, 0, field);
        mpz_mul(z, z, x);
        expect(got.loose_dot, loose, z, -1, field);
        mpz_sub(z, x, y);
        expect(got.difference, 1, z, 0, field);
        expect(got.loose_difference, loose, z, 0, field);
        expect(got.lazy_difference, 2 * loose, z, 0, field);
        mpz_mul(z, z, x);
        expect(got.loose_cross, loose, z, -1, field);
        mpz_mul(z, x, y);
        expect(got.product, 1, z, -1, field);
        expect(got.loose_product, loose, z, -1, field);
        mpz_mul(z, x, x);
        expect(got.loose_square, loose, z, -1, field);
    }
    mpz_clears(field->p, x, y, z, NULL);
}

#define DEFINE_TEST(name, f, radix_bits, loose_bound, digits)                                                \
    static void name(void **state) {                                                                         \
        (void)state;                                                                                         \
        check_field(&(struct field){                                                                         \
            .prime = (digits), .bits = (radix_bits), .loose = (loose_bound), .compute = in_##f});            \
    }
DEFINE_TEST(the_scalar_field_of_bn254_matches_gmp, fr, 256, 2,
            "21888242871839275222246405745257275088548364400416034343698204186575808495617")
DEFINE_TEST(the_base_field_of_bn254_matches_gmp, fq, 256, 2,
            "21888242871839275222246405745257275088696311157297823662689037894645226208583")
DEFINE_TEST(the_scalar_field_of_bls12_381_matches_gmp, bls_fr, 256, 1,
            "52435875175126190479447740508185965837690552500527637822603658699938581184513")
DEFINE_TEST(the_base_field_of_bls12_381_matches_gmp, bls_fq, 384, 2,
            "400240955522166739341778982573590415655688281993900788533205"
            "8136124031650490837864442687629129015664037894272559787")

#if QK_CARRY_FLAG
#define ASSERT_WIDE(got, wanted)                                                                             \
    do {                                                                                                     \
        mpz_import(ours, 2 * QN_COUNT(x.at), -1, sizeof(limb), 0, 0, (got).at);                              \
        assert_int_equal(mpz_cmp(ours, wanted), 0);                                                          \
    } while (0)

/* The whole products that tensor cores reduce. */
#define DEFINE_WIDE_TEST(name, integer, radix_bits)                                                          \
    static void name(void **state) {                                                                         \
        (void)state;                                                                                         \
        struct field field = {.bits = (radix_bits)};                                                         \
        struct qn_random random = qn_random_from(2);                                                         \
        mpz_t factors[4], ours, theirs;                                                                      \
        mpz_inits(field.p, factors[0], factors[1], factors[2], factors[3], ours, theirs, NULL);              \
        for (int i = 0; i < 20000; i++) {                                                                    \
            integer all[4], x; /* the first and the third are below R / 2 */                                 \
            for (int k = 0; k < 4; k++) {                                                                    \
                const number drawn = draw(&random, &field);                                                  \
                memcpy(&x, &drawn, sizeof x);                                                                \
                x.at[QN_COUNT(x.at) - 1] >>= k % 2 == 0;                                                     \
                all[k] = x;                                                                                  \
                to_gmp(factors[k], WIDE(x));                                                                 \
            }                                                                                                \
            mpz_mul(theirs, factors[0], factors[2]);                                                         \
            ASSERT_WIDE(integer##_wide_product(all[0], all[2]), theirs);                                     \
            mpz_mul(theirs, factors[1], factors[3]);                                                         \
            ASSERT_WIDE(integer##_wide_sum(1, all[1], all[3], x, x), theirs);                                \
            mpz_mul(theirs, factors[0], factors[1]);                                                         \
            mpz_addmul(theirs, factors[2], factors[3]);                                                      \
            ASSERT_WIDE(integer##_wide_sum(2, all[0], all[1], all[2], all[3]), theirs);                      \
        }                                                                                                    \
        mpz_clears(field.p, factors[0], factors[1], factors[2], factors[3], ours, theirs, NULL);             \
    }
DEFINE_WIDE_TEST(whole_products_of_256_bits_match_gmp, u256, 256)
DEFINE_WIDE_TEST(whole_products_of_384_bits_match_gmp, u384, 384)
#endif

/* Whether a child process that squares x ends by abort(). */
static bool squaring_aborts(fr x) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGABRT, SIG_DFL);
        _exit(fr_is_zero(fr_loose_square(x)));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

static void a_checked_build_catches_a_broken_bound(void **state) {
    (void)state;
    limb borrow;
    assert_false(squaring_aborts(u256_sub(fr_loose_bound(), u256_small(1), &borrow)));
    assert_true(squaring_aborts(fr_loose_bound()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scalar_field_of_bn254_matches_gmp),
        cmocka_unit_test(the_base_field_of_bn254_matches_gmp),
        cmocka_unit_test(the_scalar_field_of_bls12_381_matches_gmp),
        cmocka_unit_test(the_base_field_of_bls12_381_matches_gmp),
        cmocka_unit_test(a_checked_build_catches_a_broken_bound),
#if QK_CARRY_FLAG
        cmocka_unit_test(whole_products_of_256_bits_match_gmp),
        cmocka_unit_test(whole_products_of_384_bits_match_gmp),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
