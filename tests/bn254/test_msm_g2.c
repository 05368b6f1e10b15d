/* The MSM on G2, against affine arithmetic over Fq2 on GMP. */
#include "runtime/buffer.h"
#include "support/bits.h"
#include "tests/support/bn254.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"

enum { MOST = 1500 };

/* Base i is logarithms[i] times the generator. */
static quern_g2 bases[MOST];
static quern_fr logarithms[MOST], scalars[MOST];

static void assert_point(quern_g2 got, quern_g2 right) {
    assert_memory_equal(&got, &right, sizeof got);
}

/* A progression, with infinity, repeats and opposites of earlier points among it. Neighbours often share a
 * scalar, so that equal and opposite points meet in a bucket. */
static void draw(uint64_t seed, size_t count, unsigned one_in) {
    struct qn_random random = qn_random_from(seed);
    const quern_fr zero = {{0}}, one = quern_fr_of(1), step = plain_fr_inverse(quern_fr_of(77));
    const quern_g2 stride = plain_g2_multiple(step);
    quern_g2 point = {0};
    quern_fr logarithm = zero;
    for (size_t i = 0; i < count; i++) {
        const uint64_t kind = i ? qn_random_next(&random) % 8 : 7;
        bases[i] = point = plain_g2_add(point, stride);
        logarithms[i] = logarithm = plain_mul_add(logarithm, one, step);
        if (kind < 3) {
            bases[i] = kind == 0 ? (quern_g2){0} : kind == 1 ? bases[i - 1] : plain_g2_neg(bases[i - 1]);
            logarithms[i] = kind == 0   ? zero
                            : kind == 1 ? logarithms[i - 1]
                                        : quern_fr_sub(zero, logarithms[i - 1]);
        }
        scalars[i] = i == 0 || qn_random_next(&random) % one_in == 0 ? draw_edgy_fr(&random) : scalars[i - 1];
    }
}

static void check_sum(quern_context *context, quern_slice points, unsigned copies, size_t count) {
    const quern_slice slice = slice_with(context, scalars, count * sizeof *scalars);
    quern_fr exponent = {{0}};
    for (size_t i = 0; i < count; i++)
        exponent = plain_mul_add(scalars[i], logarithms[i], exponent);
    quern_g2 sum;
    assert_ok(quern_msm_g2(&sum, points, copies, slice, QUERN_SCALARS_FR));
    assert_point(sum, plain_g2_multiple(exponent));
    quern_buffer_destroy(slice.buffer);
}

static void single_points_add(void **state) {
    (void)state;
    draw(1, 40, 1);
    assert_point(quern_g2_generator(), plain_g2_multiple(quern_fr_of(1)));
    for (size_t i = 1; i < 40; i++)
        assert_point(quern_g2_add(bases[i - 1], bases[i]), plain_g2_add(bases[i - 1], bases[i]));
}

static void sums_of_any_length_and_skew_are_right(void **state) {
    const size_t counts[] = {0, 1, 2, 17, 1100};
    const unsigned one_in[] = {1, 2, 100000};
    for (size_t j = 0; j < QN_COUNT(one_in); j++) {
        draw(2 + j, 1100, one_in[j]);
        const quern_slice points = slice_with(*state, bases, 1100 * sizeof *bases);
        for (size_t k = 0; k < QN_COUNT(counts); k++)
            check_sum(*state, points, 1, counts[k]);
        quern_buffer_destroy(points.buffer);
    }
}

static void multiples_and_precomputed_bases_are_right(void **state) {
    enum { COUNT = 70, COPIES = 29 };
    draw(5, COUNT, 2);
    const quern_slice slice = slice_with(*state, logarithms, COUNT * sizeof *logarithms),
                      points = slice_with(*state, NULL, COUNT * sizeof *bases),
                      table = slice_with(*state, NULL, COPIES * points.bytes);
    assert_ok(quern_g2_multiples(points, quern_g2_generator(), slice));
    void *got = bytes_of(points);
    assert_memory_equal(got, bases, points.bytes);
    free(got);
    assert_ok(quern_msm_g2_precompute(table, COPIES, points));
    check_sum(*state, table, COPIES, COUNT);
    assert_refused(quern_msm_g2_precompute(points, COPIES, table), QUERN_INVALID, "points of 128 bytes");
    quern_buffer_destroy(slice.buffer);
    quern_buffer_destroy(points.buffer);
    quern_buffer_destroy(table.buffer);
}

/* First with no room for the scratch memory of one chunk; then none for bases that are away. */
static void short_memory_means_chunks_on_the_device(void **state) {
    (void)state;
    draw(6, MOST, 2);
    for (int away = 0; away < 2; away++) {
        struct meddler meddler = {0};
        const quern_options options = {.memory_limit = 800 << 10,
                                       .on_pressure = away ? QUERN_FALLBACK : QUERN_FAIL};
        quern_context *context = meddled_context(&meddler, options);
        assert_true(quern_msm_g2_need(context, MOST, 1) > options.memory_limit);
        quern_buffer *points;
        assert_ok((away ? qn_buffer_create_away : quern_buffer_create)(context, sizeof bases, &points));
        assert_ok(quern_buffer_write(points, 0, bases, sizeof bases, NULL));
        check_sum(context, qn_whole(points), 1, MOST);
        assert_null(quern_context_fallback(context));
        quern_buffer_destroy(points);
        quern_context_destroy(context);
    }
}

/* Ethereum's precompile puts the imaginary part first. */
static void a_base_with_its_parts_exchanged_is_refused(void **state) {
    const quern_g2 g = quern_g2_generator(), given[2] = {g, {{g.x[1], g.x[0]}, {g.y[1], g.y[0]}}};
    const quern_slice points = slice_with(*state, given, sizeof given),
                      slice = slice_with(*state, (quern_fr[]){quern_fr_of(3), quern_fr_of(5)},
                                         2 * sizeof(quern_fr));
    quern_g2 sum = g;
    assert_refused(quern_msm_g2(&sum, points, 1, slice, QUERN_SCALARS_FR), QUERN_INVALID,
                   "base 1 of the MSM is not on the curve");
    assert_point(sum, g);
    assert_refused(quern_g2_multiples(points, given[1], slice), QUERN_INVALID, "not on the curve");
    quern_buffer_destroy(points.buffer);
    quern_buffer_destroy(slice.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_points_add),
        cmocka_unit_test(sums_of_any_length_and_skew_are_right),
        cmocka_unit_test(multiples_and_precomputed_bases_are_right),
        cmocka_unit_test(short_memory_means_chunks_on_the_device),
        cmocka_unit_test(a_base_with_its_parts_exchanged_is_refused),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
