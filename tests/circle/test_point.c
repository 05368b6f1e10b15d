/* Evaluation at a point, against Stwo's answers and the definition. */
#include "tests/support/secure.h"

static void values_and_weights_agree_with_stwo(void **state) {
    struct fixture *f = *state;
    for (unsigned n = 1; n <= 15; n++) {
        const json_t *answer = json_array_get(json_object_get(f->answers, "at_point"), n - 1);
        const quern_slice column = random_in(f, 1, qn_bit(n)), weights = words_in(f, NULL, 4 * qn_bit(n));
        quern_qm31 value;
        assert_ok(quern_circle_evaluate_at(&value, &column, 1, f->points));
        assert_qm31_equal(value, qm31_of_json(json_object_get(answer, "value")));
        assert_ok(quern_circle_weights(weights, f->points));
        assert_digest(&weights, 1, json_object_get(answer, "weights"));
        assert_ok(quern_circle_evaluate_weighted(&value, &column, 1, weights));
        assert_qm31_equal(value, qm31_of_json(json_object_get(answer, "weighted")));
    }
}

/* The upper half of the coefficients has one more factor than the lower. */
static quern_qm31 plain_value(const uint32_t *coefficients, unsigned log_size, const quern_qm31 *factors) {
    if (log_size-- == 0)
        return plain_m31(*coefficients);
    return plain_add(
        plain_value(coefficients, log_size, factors),
        plain_mul(factors[log_size], plain_value(coefficients + qn_bit(log_size), log_size, factors)));
}

/* The columns lie in one buffer, in reverse. Their evaluations, weighted, must give the same values. */
static void check_columns(struct fixture *f, quern_slice all, unsigned log_size, size_t count) {
    const uint64_t pitch = all.bytes / count;
    quern_qm31 factors[QUERN_CIRCLE_MAX_LOG_SIZE] = {f->points[1].y, f->points[1].x};
    for (unsigned k = 2; k < log_size; k++)
        factors[k] =
            plain_sub(plain_mul(plain_add(factors[k - 1], factors[k - 1]), factors[k - 1]), plain_m31(1));
    quern_slice *columns = test_calloc(count, sizeof *columns);
    quern_qm31 *values = test_calloc(2 * count, sizeof *values);
    uint32_t *words = words_of_slice(all);
    for (size_t k = 0; k < count; k++)
        columns[k] = (quern_slice){all.buffer, (count - 1 - k) * pitch, sizeof *words << log_size};
    assert_ok(quern_circle_evaluate_at(values, columns, 1, &f->points[1]));
    const uint64_t before = restart_peak(f->context);
    assert_ok(quern_circle_evaluate_at(values, columns, count, &f->points[1]));
    assert_true(peak_of(f->context) - before <= quern_circle_point_need(log_size, count));
    for (size_t k = 0; k < count; k++)
        assert_qm31_equal(values[k],
                          plain_value(words + columns[k].offset / sizeof *words, log_size, factors));
    if (log_size > 0) {
        const quern_slice weights = words_in(f, NULL, 4 * qn_bit(log_size));
        assert_ok(quern_circle_evaluate(columns, columns, count, 1));
        assert_ok(quern_circle_weights(weights, &f->points[1]));
        assert_ok(quern_circle_evaluate_weighted(values + count, columns, count, weights));
        assert_memory_equal(values, values + count, count * sizeof *values);
    }
    free(words);
    test_free(values);
    test_free(columns);
}

static void any_number_of_columns_agree_with_the_definition(void **state) {
    static const unsigned shapes[][2] = {{0, 1}, {0, 5}, {1, 9},   {2, 4097}, {3, 4100},
                                         {6, 8}, {9, 7}, {13, 17}, {20, 1}};
    for (size_t k = 0; k < QN_COUNT(shapes); k++)
        check_columns(*state, random_in(*state, k, shapes[k][1] * qn_bit(shapes[k][0])), shapes[k][0],
                      shapes[k][1]);
    assert_ok(quern_circle_evaluate_at(NULL, NULL, 0, ((struct fixture *)*state)->points));
}

static void the_largest_words_do_not_overflow_a_sum(void **state) {
    struct fixture *f = *state;
    enum { ROWS = 1 << 16 };
    const quern_slice column = constant_in(f, QUERN_M31_P - 1, ROWS);
    quern_qm31 value;
    assert_ok(quern_circle_evaluate_weighted(&value, &column, 1,
                                             constant_in(f, QUERN_M31_P - 1, (size_t)4 * ROWS)));
    assert_qm31_equal(value, ((quern_qm31){{ROWS, ROWS, ROWS, ROWS}}));
    check_columns(f, column, 16, 1);
}

static void wrong_arguments_leave_the_data_alone(void **state) {
    struct fixture *f = *state;
    const quern_slice columns[] = {random_in(f, 1, 8), random_in(f, 2, 4), random_in(f, 3, 12)};
    const quern_circle_point in_domain = {plain_m31(0), plain_m31(1)},
                             unreduced = {.y = plain_m31(QUERN_M31_P)};
    quern_qm31 values[2] = {{{7}}};
    assert_refused(quern_circle_evaluate_at(values, columns, 2, f->points), QUERN_INVALID,
                   "differ in length");
    assert_refused(quern_circle_evaluate_at(values, columns + 2, 1, f->points), QUERN_INVALID,
                   "power of two");
    assert_refused(quern_circle_evaluate_at(values, columns, 1, &unreduced), QUERN_INVALID, "below 2^31 - 1");
    assert_refused(quern_circle_evaluate_at(values, columns, 1, NULL), QUERN_INVALID, "NULL");
    assert_refused(quern_circle_evaluate_at(NULL, columns, 1, f->points), QUERN_INVALID, "NULL");
    assert_refused(quern_circle_evaluate_weighted(values, columns, 1, columns[2]), QUERN_INVALID,
                   "16 for each");
    assert_refused(quern_circle_weights(columns[0], &in_domain), QUERN_INVALID, "lies in the domain");
    assert_refused(quern_circle_weights(columns[1], f->points), QUERN_INVALID, "from 2 to");
    assert_refused(quern_circle_weights(columns[2], f->points), QUERN_INVALID, "power of two");
    assert_qm31_equal(values[0], plain_m31(7));
    for (size_t k = 0; k < QN_COUNT(columns); k++)
        assert_untouched(columns[k], k + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(values_and_weights_agree_with_stwo),
        fixture_test(any_number_of_columns_agree_with_the_definition),
        fixture_test(the_largest_words_do_not_overflow_a_sum),
        fixture_test(wrong_arguments_leave_the_data_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
