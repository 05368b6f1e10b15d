/* FRI's folds and the decomposition, against Stwo's answers and what folding does to coefficients. */
#include "tests/support/secure.h"

static void folds_and_decompositions_agree_with_stwo(void **state) {
    struct fixture *f = *state;
    const quern_qm31 alpha = random_qm31(9);
    for (unsigned n = 1; n <= 15; n++) {
        const json_t *answer = json_array_get(json_object_get(f->answers, "fri"), n - 1);
        const json_t *folds = json_object_get(answer, "folds");
        const quern_secure_column in = secure_in(f, 1, qn_bit(n)), rest = secure_in(f, 0, qn_bit(n));
        assert_int_equal(json_array_size(folds), qn_min(n, 7));
        for (size_t k = 0; k < json_array_size(folds); k++) {
            const json_t *fold = json_array_get(folds, k);
            const quern_secure_column out =
                secure_in(f, 0, qn_bit(n) >> json_integer_value(json_array_get(fold, 0)));
            assert_ok(quern_fri_fold_line(&out, &in, alpha));
            assert_digest(out.coordinates, 4, json_array_get(fold, 1));
            assert_ok(quern_fri_fold_circle(&out, &in, alpha));
            assert_digest(out.coordinates, 4, json_array_get(fold, 2));
        }
        const quern_secure_column *const outs[] = {&rest, &in};
        for (size_t k = 0; k < QN_COUNT(outs); k++) {
            quern_qm31 lambda;
            assert_ok(quern_fri_decompose(outs[k], &lambda, &in));
            assert_qm31_equal(lambda, qm31_of_json(json_object_get(answer, "lambda")));
            assert_digest(outs[k]->coordinates, 4, json_object_get(answer, "rest"));
        }
    }
}

/* Each step doubles, and puts its alpha in the place of a variable: so coefficient k gets alpha^k. */
static void check_power_series(struct fixture *f, unsigned log_size, uint32_t first_point) {
    const unsigned steps = log_size > 2 ? log_size - 1 : log_size;
    const quern_qm31 alpha = random_qm31(1);
    const quern_secure_column coefficients = secure_in(f, 2, qn_bit(steps)),
                              in = secure_in(f, 0, qn_bit(log_size));
    const quern_secure_column out = secure_in(f, 0, qn_bit(log_size - steps));
    const quern_slice interleaved = words_in(f, NULL, 4 * qn_bit(steps));
    assert_ok(quern_qm31_from_columns(interleaved, &coefficients));
    quern_qm31 *terms = (quern_qm31 *)words_of_slice(interleaved), sum = {{0}};
    for (size_t k = qn_bit(steps); k > 0; k--)
        sum = plain_add(plain_mul(sum, alpha), terms[k - 1]);
    free(terms);
    assert_ok(quern_circle_evaluate_on(in.coordinates, coefficients.coordinates, 4, first_point));
    assert_ok(
        quern_fri_fold(&out, &in, alpha, (quern_fold){.from_circle = true, .first_point = first_point}));
    for (size_t row = 0; row < qn_bit(log_size - steps); row++)
        assert_qm31_equal(row_of(&out, row), plain_mul(sum, plain_m31(1U << steps)));
}

static void a_polynomial_folds_to_the_power_series_of_its_coefficients(void **state) {
    check_power_series(*state, 18, QUERN_CANONIC);
    for (unsigned log_size = 1; log_size < 14; log_size += 1 + log_size / 4)
        check_power_series(*state, log_size, 1234567 * log_size);
}

static void a_fold_can_accumulate(void **state) {
    struct fixture *f = *state;
    const quern_qm31 alpha = random_qm31(2);
    for (size_t rows = 1; rows <= 1024; rows *= rows < 16 ? 2 : 8) {
        const quern_secure_column in = secure_in(f, 1, 2 * rows), folded = secure_in(f, 0, rows),
                                  before = secure_in(f, 5, rows), sum = secure_in(f, 5, rows);
        assert_ok(quern_fri_fold_circle(&folded, &in, alpha));
        assert_ok(quern_fri_fold(&sum, &in, alpha, (quern_fold){.from_circle = true, .accumulates = true}));
        for (size_t row = 0; row < rows; row += 1 + row / 16)
            assert_qm31_equal(
                row_of(&sum, row),
                plain_add(plain_mul(row_of(&before, row), plain_mul(alpha, alpha)), row_of(&folded, row)));
    }
}

static quern_secure_column in_one_buffer(struct fixture *f, size_t rows) {
    quern_buffer *buffer = random_in(f, 1, 4 * rows).buffer;
    quern_secure_column column;
    for (size_t c = 0; c < 4; c++)
        column.coordinates[c] = (quern_slice){buffer, 4 * c * rows, 4 * rows};
    return column;
}

static void a_fold_takes_no_more_memory_than_its_need(void **state) {
    struct fixture *f = *state;
    const quern_secure_column in = in_one_buffer(f, 1 << 14);
    assert_ok(quern_circle_prepare(f->context, 15));
    assert_int_equal(quern_fri_fold_need(14, 3), 0);
    for (unsigned steps = 1; steps <= 14; steps++) {
        const quern_secure_column out = in_one_buffer(f, qn_bit(14 - steps));
        const uint64_t before = restart_peak(f->context);
        assert_ok(quern_fri_fold_line(&out, &in, random_qm31(1)));
        assert_true(peak_of(f->context) - before <= quern_fri_fold_need(14, steps));
    }
}

static void wrong_arguments_leave_the_data_alone(void **state) {
    struct fixture *f = *state;
    const quern_secure_column in = secure_in(f, 1, 8), out = secure_in(f, 5, 4), odd = secure_in(f, 0, 6);
    quern_secure_column ragged = in, inside = in;
    ragged.coordinates[2].bytes /= 2;
    for (int c = 0; c < 4; c++)
        inside.coordinates[c].bytes /= 2;
    quern_qm31 alpha = random_qm31(1);
    assert_refused(quern_fri_fold_line(&in, &out, alpha), QUERN_INVALID, "gives fewer");
    assert_refused(quern_fri_fold_line(&in, &in, alpha), QUERN_INVALID, "gives fewer");
    assert_refused(quern_fri_fold_line(&out, &odd, alpha), QUERN_INVALID, "power of two");
    assert_refused(quern_fri_fold_circle(&odd, &in, alpha), QUERN_INVALID, "power of two");
    assert_refused(quern_fri_fold_circle(&out, &ragged, alpha), QUERN_INVALID, "differ in length");
    assert_refused(quern_fri_fold_circle(&inside, &in, alpha), QUERN_INVALID, "overlaps");
    assert_refused(quern_fri_fold_circle(&out, NULL, alpha), QUERN_INVALID, "NULL");
    assert_refused(quern_fri_fold_line(&out, &in, plain_m31(QUERN_M31_P)), QUERN_INVALID, "below 2^31 - 1");
    assert_refused(quern_fri_fold(&out, &in, alpha, (quern_fold){.first_point = 3 << 27}), QUERN_INVALID,
                   "mirror image");
    assert_refused(quern_fri_fold(&out, &in, alpha, (quern_fold){.first_point = 1U << 31}), QUERN_INVALID,
                   "below 2^31");
    const quern_secure_column quarter = secure_in(f, 0, 2);
    assert_refused(quern_fri_fold(&quarter, &in, alpha, (quern_fold){.accumulates = true}), QUERN_INVALID,
                   "one step");
    assert_refused(quern_fri_decompose(&out, &alpha, &in), QUERN_INVALID, "gives as many");
    assert_refused(quern_fri_decompose(&in, NULL, &in), QUERN_INVALID, "NULL");
    for (size_t c = 0; c < 4; c++) {
        assert_untouched(in.coordinates[c], 1 + c);
        assert_untouched(out.coordinates[c], 5 + c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(folds_and_decompositions_agree_with_stwo),
        fixture_test(a_polynomial_folds_to_the_power_series_of_its_coefficients),
        fixture_test(a_fold_can_accumulate),
        fixture_test(a_fold_takes_no_more_memory_than_its_need),
        fixture_test(wrong_arguments_leave_the_data_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
