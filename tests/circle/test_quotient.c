/* Numerators, quotients and lifted sums, against Stwo's answers and what a quotient is for. */
#include "tests/support/secure.h"

enum { COLUMNS = 19, GROUPS = 3 };

static void check_with_stwo(struct fixture *f, unsigned log_rows, const json_t *answer) {
    const unsigned log_blowup = log_rows % 3, log_sizes[GROUPS] = {1, log_rows / 2 + 1, log_rows};
    quern_qm31 *numbers = (quern_qm31 *)random_m31s(9, (size_t)8 * COLUMNS);
    quern_sample samples[COLUMNS];
    for (size_t k = 0; k < COLUMNS; k++)
        samples[k] = (quern_sample){k, numbers[2 * k], numbers[2 * k + 1]};
    free(numbers);
    const quern_sample_batch batches[] = {{f->points[0], samples, COLUMNS}, {f->points[1], samples + 16, 3}};
    quern_numerator numerators[GROUPS][2];
    quern_secure_column terms[GROUPS];
    for (size_t g = 0; g < GROUPS; g++) {
        quern_slice columns[COLUMNS];
        for (size_t k = 0; k < COLUMNS; k++)
            columns[k] = random_in(f, k, qn_bit(log_sizes[g] + log_blowup));
        for (size_t b = 0; b < 2; b++)
            numerators[g][b].column = secure_in(f, 0, qn_bit(log_sizes[g]));
        assert_ok(quern_quotient_numerators(numerators[g], batches, 2, columns, COLUMNS));
        terms[g] = secure_in(f, 1, qn_bit(log_sizes[g]));
    }
    assert_digest(numerators[2][1].column.coordinates, 4, json_object_get(answer, "numerator"));
    assert_qm31_equal(numerators[2][1].linear_term, qm31_of_json(json_object_get(answer, "linear_term")));

    const quern_secure_column part = secure_in(f, 0, qn_bit(log_rows)),
                              whole = secure_in(f, 0, qn_bit(log_rows + log_blowup));
    assert_ok(quern_quotient_combine(&part, (quern_numerator *)numerators, (size_t)2 * GROUPS, log_blowup));
    assert_ok(quern_circle_interpolate(part.coordinates, part.coordinates, 4, log_blowup, 1));
    assert_ok(quern_circle_evaluate(whole.coordinates, part.coordinates, 4, 1));
    assert_digest(whole.coordinates, 4, json_object_get(answer, "quotient"));

    assert_ok(quern_secure_accumulate(&terms[2], terms, 2));
    assert_digest(terms[2].coordinates, 4, json_object_get(answer, "lifted_sum"));
}

static void quotients_and_lifted_sums_agree_with_stwo(void **state) {
    struct fixture *f = *state;
    for (unsigned n = 1; n <= 15; n++)
        check_with_stwo(f, n, json_array_get(json_object_get(f->answers, "quotients"), n - 1));
}

/* Whether the quotient of a sampled column, on a domain of twice its degree, is a polynomial of
 * that degree. */
static bool has_low_degree(struct fixture *f, quern_slice column, const quern_sample *sample) {
    const size_t rows = column.bytes / sizeof(uint32_t);
    const quern_secure_column out = secure_in(f, 0, rows);
    quern_numerator numerator = {.column = secure_in(f, 0, rows)};
    assert_ok(
        quern_quotient_numerators(&numerator, &(quern_sample_batch){f->points[0], sample, 1}, 1, &column, 1));
    assert_ok(quern_quotient_combine(&out, &numerator, 1, 0));
    assert_ok(quern_circle_interpolate(out.coordinates, out.coordinates, 4, 0, 1));
    uint32_t *words = words_of_slice(out.coordinates[3]), upper = 0;
    for (size_t i = rows / 2; i < rows; i++)
        upper |= words[i];
    free(words);
    return upper == 0;
}

static void only_a_true_sample_has_a_quotient_of_low_degree(void **state) {
    struct fixture *f = *state;
    const quern_slice coefficients = random_in(f, 1, 1 << 16), column = words_in(f, NULL, 1 << 17);
    quern_sample sample = {.weight = random_qm31(2)};
    assert_ok(quern_circle_evaluate(&column, &coefficients, 1, 1));
    assert_ok(quern_circle_evaluate_at(&sample.value, &coefficients, 1, f->points));
    assert_true(has_low_degree(f, column, &sample));
    sample.value = plain_add(sample.value, plain_m31(1));
    assert_false(has_low_degree(f, column, &sample));
}

static void assert_multiple(const quern_secure_column *many, const quern_secure_column *one, uint32_t times) {
    for (size_t row = 0; row < one->coordinates->bytes / sizeof(uint32_t); row += 5)
        assert_qm31_equal(row_of(many, row), plain_mul(row_of(one, row), plain_m31(times)));
}

/* The same term many times over, or never. */
static void terms_may_be_more_than_a_launch_takes_or_none(void **state) {
    struct fixture *f = *state;
    enum { ROWS = 128, MOST = 2731 };
    static const uint32_t counts[] = {0, 409, 410, 1364, 1365, MOST};
    static quern_sample samples[MOST];
    static quern_numerator numerators[MOST];
    static quern_secure_column terms[MOST];
    const quern_slice column = constant_in(f, QUERN_M31_P - 1, ROWS);
    const quern_secure_column quotient = secure_in(f, 0, ROWS), out = secure_in(f, 0, ROWS);
    quern_numerator one = {.column = secure_in(f, 0, ROWS)}, many = {.column = out};
    samples[0] = (quern_sample){0, random_qm31(1), random_qm31(2)};
    assert_ok(
        quern_quotient_numerators(&one, &(quern_sample_batch){f->points[0], samples, 1}, 1, &column, 1));
    assert_ok(quern_quotient_combine(&quotient, &one, 1, 1));
    for (size_t i = 0; i < MOST; i++)
        samples[i] = samples[0], numerators[i] = one, terms[i] = quotient;
    for (size_t k = 0; k < QN_COUNT(counts); k++) {
        const quern_sample_batch batch = {f->points[0], samples, counts[k]};
        assert_ok(quern_quotient_numerators(&many, &batch, 1, &column, 1));
        assert_multiple(&out, &one.column, counts[k]);
        assert_qm31_equal(many.linear_term, plain_mul(one.linear_term, plain_m31(counts[k])));
        assert_ok(quern_quotient_combine(&out, numerators, counts[k], 1));
        assert_multiple(&out, &quotient, counts[k]);
        assert_ok(quern_secure_accumulate(&out, terms, counts[k]));
        assert_multiple(&out, &quotient, 2 * counts[k]);
    }
}

static void columns_of_any_one_length_add_up(void **state) {
    static const size_t lengths[] = {0, 1, 3, 70};
    for (size_t k = 0; k < QN_COUNT(lengths); k++) {
        const quern_secure_column sum = secure_in(*state, 1, lengths[k]),
                                  term = secure_in(*state, 5, lengths[k]);
        const quern_secure_column before = secure_in(*state, 1, lengths[k]);
        assert_ok(quern_secure_accumulate(&sum, &term, 1));
        for (size_t row = 0; row < lengths[k]; row++)
            assert_qm31_equal(row_of(&sum, row), plain_add(row_of(&before, row), row_of(&term, row)));
    }
}

/* The line through this point and its conjugate is y = x + 1, which row 1 of the domain of two points
 * is on. */
static void a_row_on_a_line_gives_zero(void **state) {
    const quern_numerator on_line = {secure_in(*state, 1, 2), {{{0, 0, 1, 0}}, {{1, 0, 1, 0}}}, {{0}}};
    const quern_secure_column out = secure_in(*state, 0, 2);
    assert_ok(quern_quotient_combine(&out, &on_line, 1, 0));
    assert_qm31_equal(row_of(&out, 1), plain_m31(0));
    assert_qm31_equal(plain_mul(row_of(&out, 0), plain_m31(QUERN_M31_P - 2)), row_of(&on_line.column, 0));
}

static void wrong_arguments_leave_the_data_alone(void **state) {
    struct fixture *f = *state;
    const quern_secure_column out = secure_in(f, 1, 8), longer = secure_in(f, 0, 16),
                              odd = secure_in(f, 0, 6), single = secure_in(f, 0, 1);
    const quern_slice columns[] = {random_in(f, 0, 8), random_in(f, 0, 4)};
    const quern_sample samples[] = {{.column = 0}, {.column = 1}, {.weight = plain_m31(QUERN_M31_P)}};
    const quern_sample_batch fine = {f->points[0], samples, 1}, both = {f->points[0], samples, 2},
                             unreduced = {f->points[0], samples + 2, 1},
                             flat = {.samples = samples, .count = 1};
    quern_numerator numerator = {.column = out}, too_long = {longer, f->points[0], {{0}}};
    assert_refused(quern_quotient_numerators(&numerator, &both, 1, columns, 1), QUERN_INVALID,
                   "names column 1");
    assert_refused(quern_quotient_numerators(&numerator, &both, 1, columns, 2), QUERN_INVALID,
                   "differ in length");
    assert_refused(quern_quotient_numerators(&numerator, &fine, 1, columns + 1, 1), QUERN_INVALID,
                   "from 8 to");
    assert_refused(quern_quotient_numerators(&numerator, &flat, 1, columns, 1), QUERN_INVALID,
                   "lies in CM31");
    assert_refused(quern_quotient_numerators(&numerator, &unreduced, 1, columns, 1), QUERN_INVALID, "weight");
    assert_refused(quern_quotient_numerators(&numerator, &fine, 1, out.coordinates, 1), QUERN_INVALID,
                   "overlaps");
    assert_qm31_equal(numerator.point.x, plain_m31(0));
    assert_refused(quern_quotient_combine(&out, &too_long, 1, 1), QUERN_INVALID, "the sum only 8");
    assert_refused(quern_quotient_combine(&out, NULL, 0, 28), QUERN_INVALID, "more than any domain");
    assert_refused(quern_quotient_combine(&single, NULL, 0, 1), QUERN_INVALID, "from 2 to");
    assert_refused(quern_secure_accumulate(&out, &odd, 1), QUERN_INVALID, "power of two");
    assert_refused(quern_secure_accumulate(&out, &single, 1), QUERN_INVALID, "from 2 to");
    assert_refused(quern_secure_accumulate(&out, &out, 1), QUERN_INVALID, "overlaps");
    for (size_t c = 0; c < 4; c++)
        assert_untouched(out.coordinates[c], 1 + c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(quotients_and_lifted_sums_agree_with_stwo),
        fixture_test(only_a_true_sample_has_a_quotient_of_low_degree),
        fixture_test(terms_may_be_more_than_a_launch_takes_or_none),
        fixture_test(columns_of_any_one_length_add_up),
        fixture_test(a_row_on_a_line_gives_zero),
        fixture_test(wrong_arguments_leave_the_data_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
