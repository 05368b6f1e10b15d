/* Arithmetic on slices and QM31's layouts, against Stwo's answers and the definitions. */
#include "tests/support/secure.h"

static quern_qm31 element(const uint32_t *words, unsigned field, size_t index) {
    quern_qm31 value = {{0}};
    memcpy(value.c, words + index * field, field * sizeof *words);
    return value;
}

static void arithmetic_agrees_with_stwo(void **state) {
    struct fixture *f = *state;
    for (size_t k = 0; k < 3; k++) {
        const json_t *answer = json_array_get(json_object_get(f->answers, "fields"), k);
        const quern_field field = (quern_field)json_integer_value(json_object_get(answer, "words"));
        const size_t words = (size_t)1001 * field;
        const quern_slice a = random_in(f, 1, words), b = random_in(f, 2, words),
                          out = words_in(f, NULL, words);
        const quern_qm31 drawn = random_qm31(3);
        assert_ok(quern_field_add(field, out, a, b));
        assert_digest(&out, 1, json_object_get(answer, "add"));
        assert_ok(quern_field_subtract(field, out, a, b));
        assert_digest(&out, 1, json_object_get(answer, "subtract"));
        assert_ok(quern_field_multiply(field, out, a, b));
        assert_digest(&out, 1, json_object_get(answer, "multiply"));
        assert_ok(quern_field_scale(field, out, a, element(drawn.c, field, 0)));
        assert_digest(&out, 1, json_object_get(answer, "scale"));
        assert_ok(quern_field_invert(field, out, a));
        assert_digest(&out, 1, json_object_get(answer, "invert"));
    }
    const quern_slice powers = words_in(f, NULL, (size_t)4 * 40001);
    assert_ok(quern_qm31_powers(powers, random_qm31(9)));
    assert_digest(&powers, 1, json_object_get(f->answers, "powers"));
}

/* Words at which reductions go wrong, with runs of zeros. */
static uint32_t *extreme_words(uint64_t seed, size_t count) {
    static const uint32_t extremes[] = {0, 1, 1 << 30, QUERN_M31_P - 2, QUERN_M31_P - 1, QUERN_M31_P - 1};
    uint32_t *words = random_m31s(seed, count);
    for (size_t i = 0; i < count; i++)
        words[i] = (i / 4 + seed) % 7 ? extremes[words[i] % QN_COUNT(extremes)] : 0;
    return words;
}

static void check_in_place(struct fixture *f, quern_field field, size_t count) {
    uint32_t *a = extreme_words(count, count * field), *b = extreme_words(count + 1, count * field), *got[4];
    const quern_slice other = words_in(f, b, count * field);
    quern_slice out[4];
    for (int k = 0; k < 4; k++)
        out[k] = words_in(f, a, count * field);
    assert_ok(quern_field_add(field, out[0], out[0], out[0]));
    assert_ok(quern_field_subtract(field, out[1], other, out[1]));
    assert_ok(quern_field_multiply(field, out[2], out[2], other));
    assert_ok(quern_field_invert(field, out[3], out[3]));
    for (int k = 0; k < 4; k++)
        got[k] = words_of_slice(out[k]);
    for (size_t i = 0; i < count; i++) {
        const quern_qm31 x = element(a, field, i), y = element(b, field, i),
                         inverse = element(got[3], field, i);
        assert_qm31_equal(element(got[0], field, i), plain_add(x, x));
        assert_qm31_equal(element(got[1], field, i), plain_sub(y, x));
        assert_qm31_equal(element(got[2], field, i), plain_mul(x, y));
        if (x.c[0] | x.c[1] | x.c[2] | x.c[3])
            assert_qm31_equal(plain_mul(x, inverse), plain_m31(1));
        else
            assert_qm31_equal(inverse, x);
    }
    for (int k = 0; k < 4; k++)
        free(got[k]);
    free(a);
    free(b);
}

static const size_t lengths[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 2049, 9001};

static void extreme_values_and_zeros_work_in_place_at_any_length(void **state) {
    for (unsigned field = QUERN_M31; field <= QUERN_QM31; field *= 2)
        for (size_t k = 0; k < QN_COUNT(lengths); k++)
            check_in_place(*state, (quern_field)field, lengths[k]);
}

static void powers_go_to_columns_and_back(void **state) {
    struct fixture *f = *state;
    for (size_t k = 0; k < QN_COUNT(lengths); k++) {
        const size_t count = lengths[k];
        const quern_qm31 base = k == 3 ? plain_m31(0) : random_qm31(k);
        const quern_slice powers = words_in(f, NULL, 4 * count), back = words_in(f, NULL, 4 * count);
        const quern_secure_column columns = secure_in(f, 0, count);
        assert_ok(quern_qm31_powers(powers, base));
        assert_ok(quern_qm31_to_columns(&columns, powers));
        assert_ok(quern_qm31_from_columns(back, &columns));
        uint32_t *words = words_of_slice(back);
        quern_qm31 power = plain_m31(1);
        for (size_t i = 0; i < count; i++, power = plain_mul(power, base)) {
            assert_qm31_equal(element(words, 4, i), power);
            if (i % 100 == 2 || i + 1 == count)
                assert_qm31_equal(row_of(&columns, i), power);
        }
        free(words);
    }
}

static void wrong_arguments_leave_the_data_alone(void **state) {
    struct fixture *f = *state;
    const quern_slice a = random_in(f, 1, 16), b = random_in(f, 2, 12), odd = {a.buffer, 0, 24};
    const quern_slice early = {a.buffer, 0, 32}, late = {a.buffer, 16, 32};
    quern_secure_column columns = secure_in(f, 3, 4);
    assert_refused(quern_field_add(QUERN_M31, a, a, b), QUERN_INVALID, "differ in length");
    assert_refused(quern_field_invert(QUERN_QM31, odd, odd), QUERN_INVALID, "no whole number");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a caller's mistake
    assert_refused(quern_field_invert((quern_field)3, b, b), QUERN_INVALID, "not a quern_field");
    assert_refused(quern_field_invert(QUERN_M31, early, late), QUERN_INVALID, "overlaps");
    assert_refused(quern_field_scale(QUERN_CM31, a, a, random_qm31(1)), QUERN_INVALID,
                   "not lie in the field");
    assert_refused(quern_qm31_powers(a, plain_m31(QUERN_M31_P)), QUERN_INVALID, "below 2^31 - 1");
    assert_refused(quern_qm31_from_columns(b, &columns), QUERN_INVALID, "differ in length");
    assert_refused(quern_qm31_from_columns(a, NULL), QUERN_INVALID, "NULL");
    columns.coordinates[3] = columns.coordinates[0];
    assert_refused(quern_qm31_to_columns(&columns, a), QUERN_INVALID, "overlaps");
    assert_untouched(a, 1);
    assert_untouched(b, 2);
    assert_untouched(columns.coordinates[0], 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(arithmetic_agrees_with_stwo),
        fixture_test(extreme_values_and_zeros_work_in_place_at_any_length),
        fixture_test(powers_go_to_columns_and_back),
        fixture_test(wrong_arguments_leave_the_data_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
