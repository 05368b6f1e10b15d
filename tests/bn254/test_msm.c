/* The MSM and the making of bases, against affine arithmetic on GMP. */
#include "runtime/memory.h"
#include "support/bits.h"
#include "tests/support/bn254.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"

enum { MOST = 3000 };

/* Base i is logarithms[i] times the generator. */
static quern_g1 bases[MOST];
static quern_fr logarithms[MOST], scalars[MOST];

static quern_g1 generator(void) {
    return plain_g1("1", "2");
}

static void assert_point(quern_g1 got, quern_g1 right) {
    assert_memory_equal(&got, &right, sizeof got);
}

/* Mostly a progression, but with infinity, repeats and opposites of earlier points among them. */
static void draw_bases(struct qn_random *random, size_t count) {
    const quern_fr step = quern_fr_inverse(quern_fr_of(77)), one = quern_fr_of(1),
                   minus_one = quern_fr_sub(quern_fr_of(0), one);
    const quern_g1 stride = plain_multiple(generator(), step);
    quern_g1 point = generator();
    quern_fr logarithm = one;
    for (size_t i = 0; i < count; i++) {
        const uint64_t kind = i ? qn_random_next(random) % 8 : 7;
        bases[i] = point = plain_g1_add(point, stride);
        logarithms[i] = logarithm = plain_mul_add(logarithm, one, step);
        if (kind == 0) {
            bases[i] = (quern_g1){0};
            logarithms[i] = quern_fr_of(0);
        } else if (kind == 1) {
            bases[i] = bases[i - 1];
            logarithms[i] = logarithms[i - 1];
        } else if (kind == 2) {
            bases[i] = quern_g1_mul(bases[i - 1], minus_one);
            logarithms[i] = quern_fr_mul(logarithms[i - 1], minus_one);
        }
    }
}

/* Neighbours often share a scalar, so that equal and opposite points meet in a bucket. */
static void draw_scalars(struct qn_random *random, size_t count, unsigned one_in) {
    for (size_t i = 0; i < count; i++)
        scalars[i] = i == 0 || qn_random_next(random) % one_in == 0 ? draw_edgy_fr(random) : scalars[i - 1];
}

static quern_g1 right_sum(size_t count) {
    quern_fr exponent = quern_fr_of(0);
    for (size_t i = 0; i < count; i++)
        exponent = plain_mul_add(scalars[i], logarithms[i], exponent);
    return plain_multiple(generator(), exponent);
}

static void check_sum(quern_context *context, quern_slice points, unsigned copies, size_t count) {
    const quern_slice slice = slice_with(context, scalars, count * sizeof *scalars);
    quern_g1 sum;
    assert_ok(quern_msm(&sum, points, copies, slice, QUERN_SCALARS_FR));
    assert_point(sum, right_sum(count));
    quern_buffer_destroy(slice.buffer);
}

/* The double of the generator is the one in Ethereum's tests of EIP-196. */
static void single_points_add_and_multiply(void **state) {
    (void)state;
    const quern_g1 g = quern_g1_generator(),
                   twice = plain_g1(
                       "1368015179489954701390400359078579693043519447331113978918064868415326638035",
                       "9918110051302171585080402603319702774565515993150576347155970296011118125764");
    assert_point(quern_g1_add(g, g), twice);
    assert_point(quern_g1_add(g, plain_g1("1", "-2")), (quern_g1){0});
    struct qn_random random = qn_random_from(1);
    for (int i = 0; i < 12; i++) {
        const quern_fr x = draw_edgy_fr(&random);
        assert_point(quern_g1_mul(twice, x), plain_multiple(twice, x));
    }
    assert_true(quern_g1_is_valid(twice) && quern_g1_is_valid((quern_g1){0}));
    assert_false(quern_g1_is_valid(plain_g1("1", "3")));
}

static void sums_of_any_length_and_skew_are_right(void **state) {
    const size_t counts[] = {0, 1, 2, 3, 17, 300, 1100};
    const unsigned one_in[] = {1, 2, 100000};
    struct qn_random random = qn_random_from(2);
    draw_bases(&random, 1100);
    const quern_slice points = slice_with(*state, bases, 1100 * sizeof *bases);
    for (size_t k = 0; k < QN_COUNT(counts); k++) {
        for (size_t j = 0; j < QN_COUNT(one_in); j++) {
            draw_scalars(&random, counts[k], one_in[j]);
            check_sum(*state, points, 1, counts[k]);
        }
    }
    quern_buffer_destroy(points.buffer);
}

/* Around r / 2, where the sign turns; digits of exactly half a window; and integers beyond r. */
static void integer_scalars_may_have_any_value(void **state) {
    uint64_t integers[8][4] = {
        {~0UL, ~0UL, ~0UL, ~0UL},
        {0x8888888888888888, 0x8888888888888888, 0x8888888888888888, 0x0888888888888888},
        {~0UL, ~0UL, ~0UL, 0x0FFFFFFFFFFFFFFF}};
    struct qn_random random = qn_random_from(3);
    mpz_t x;
    mpz_init(x);
    for (size_t i = 0; i < QN_COUNT(integers); i++) {
        if (i >= 3) {
            mpz_fdiv_q_ui(x, plain_r(), i < 7 ? 2 : 1);
            mpz_add_ui(x, x, i < 7 ? i - 3 : 1);
            mpz_sub_ui(x, x, 1);
            mpz_export(integers[i], NULL, -1, sizeof(uint64_t), 0, 0, x);
        }
        mpz_import(x, 4, -1, sizeof(uint64_t), 0, 0, integers[i]);
        scalars[i] = fr_of_plain(x);
        logarithms[i] = quern_fr_of(qn_random_next(&random));
        bases[i] = plain_multiple(generator(), logarithms[i]);
    }
    mpz_clear(x);
    const quern_slice points = slice_with(*state, bases, 8 * sizeof *bases),
                      slice = slice_with(*state, integers, sizeof integers);
    quern_g1 sum;
    assert_ok(quern_msm(&sum, points, 1, slice, QUERN_SCALARS_INTEGERS));
    assert_point(sum, right_sum(8));
    assert_refused(quern_msm(&sum, slice, 1, slice, QUERN_SCALARS_FR), QUERN_INVALID,
                   "8 scalars, but 4 bases");
    assert_refused(quern_msm(&sum, points, 2, slice, QUERN_SCALARS_FR), QUERN_INVALID, "not 2");
    quern_buffer_destroy(points.buffer);
    quern_buffer_destroy(slice.buffer);
}

static void precomputed_bases_give_the_same_sums(void **state) {
    enum { COUNT = 70 };
    const unsigned copies[] = {quern_msm_copies(*state, COUNT), 19, QUERN_MSM_MAX_COPIES};
    struct qn_random random = qn_random_from(4);
    draw_bases(&random, COUNT);
    const quern_slice points = slice_with(*state, bases, COUNT * sizeof *bases);
    for (size_t k = 0; k < QN_COUNT(copies); k++) {
        const quern_slice table = slice_with(*state, NULL, copies[k] * points.bytes);
        assert_ok(quern_msm_precompute(table, copies[k], points));
        draw_scalars(&random, COUNT, 2);
        check_sum(*state, table, copies[k], COUNT);
        check_sum(*state, table, copies[k], 9);
        assert_refused(quern_msm_precompute(points, copies[k], table), QUERN_INVALID, "points of 64 bytes");
        quern_buffer_destroy(table.buffer);
    }
    quern_buffer_destroy(points.buffer);
}

/* With narrow windows, and with wide ones. */
static void multiples_of_a_point_are_right(void **state) {
    struct qn_random random = qn_random_from(5);
    draw_bases(&random, 1100);
    for (size_t count = 40; count <= 1100; count += 1060) {
        const quern_slice slice = slice_with(*state, logarithms, count * sizeof *logarithms),
                          points = slice_with(*state, NULL, count * sizeof *bases);
        assert_refused(quern_g1_multiples(points, plain_g1("1", "3"), slice), QUERN_INVALID,
                       "not on the curve");
        assert_ok(quern_g1_multiples(points, generator(), slice));
        void *got = bytes_of(points);
        assert_memory_equal(got, bases, points.bytes);
        free(got);
        quern_buffer_destroy(slice.buffer);
        quern_buffer_destroy(points.buffer);
    }
}

/* The first budget has no room for the scratch memory of one chunk; the second none for bases that
 * are away. */
static void short_memory_means_chunks_on_the_device(void **state) {
    (void)state;
    struct qn_random random = qn_random_from(6);
    draw_bases(&random, MOST);
    draw_scalars(&random, MOST, 2);
    for (int away = 0; away < 2; away++) {
        struct meddler meddler = {0};
        const quern_options options = {.memory_limit = 1 << 20,
                                       .on_pressure = away ? QUERN_FALLBACK : QUERN_FAIL};
        quern_context *context = meddled_context(&meddler, options);
        assert_true(quern_msm_need(context, MOST, 1) > options.memory_limit);
        quern_buffer *points;
        assert_ok((away ? qn_buffer_create_away : quern_buffer_create)(context, sizeof bases, &points));
        assert_ok(quern_buffer_write(points, 0, bases, sizeof bases, NULL));
        check_sum(context, qn_whole(points), 1, MOST);
        assert_true((points->parked != NULL) == away && !quern_context_fallback(context));
        assert_null(context->host);
        quern_buffer_destroy(points);
        quern_context_destroy(context);
    }
}

/* arkworks 0.5 follows each point with a flag for infinity, padded to 8 bytes. */
static void bases_in_another_layout_are_refused(void **state) {
#ifdef QUERN_CHECKED
    skip(); /* such coordinates are not reduced, which ends a checked build */
#endif
    enum { COUNT = 100 };
    struct {
        quern_g1 point;
        uint64_t is_infinity;
    } flagged[COUNT];
    struct qn_random random = qn_random_from(7);
    draw_scalars(&random, COUNT, 1);
    for (uint64_t i = 0; i < COUNT; i++) {
        flagged[i].point = plain_multiple(generator(), quern_fr_of(i + 1));
        flagged[i].is_infinity = 0;
    }
    const quern_slice points = slice_with(*state, flagged, sizeof flagged),
                      slice = slice_with(*state, scalars, COUNT * sizeof *scalars);
    quern_g1 sum = generator();
    assert_refused(quern_msm(&sum, points, 1, slice, QUERN_SCALARS_FR), QUERN_INVALID,
                   "base 1 of the MSM is not on the curve");
    assert_point(sum, generator());
    quern_buffer_destroy(points.buffer);
    quern_buffer_destroy(slice.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_points_add_and_multiply),
        cmocka_unit_test(sums_of_any_length_and_skew_are_right),
        cmocka_unit_test(integer_scalars_may_have_any_value),
        cmocka_unit_test(precomputed_bases_give_the_same_sums),
        cmocka_unit_test(multiples_of_a_point_are_right),
        cmocka_unit_test(bases_in_another_layout_are_refused),
        cmocka_unit_test(short_memory_means_chunks_on_the_device),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
