/* The circle FFT against Stwo's answers, and bit reversal against its definition. */
#include "quern/circle.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

static void check_against_stwo(quern_context *context, unsigned largest) {
    json_t *answers = load_answers("fft");
    assert_true(json_array_size(answers) >= largest);
    for (size_t k = 0; k < largest; k++) {
        const json_t *answer = json_array_get(answers, k);
        const unsigned log_size = (unsigned)json_integer_value(json_object_get(answer, "log_size"));
        const unsigned log_blowup = (unsigned)json_integer_value(json_object_get(answer, "log_blowup"));
        const size_t size = (size_t)1 << log_size;
        const quern_slice input = random_slice(context, log_size, size),
                          output = slice_of_words(context, NULL, size);
        const quern_slice large = slice_of_words(context, NULL, size << log_blowup);
        assert_ok(quern_circle_interpolate(&output, &input, 1, 0, 1));
        assert_digest(&output, 1, json_object_get(answer, "interpolate"));
        assert_ok(quern_circle_interpolate(&output, &input, 1, log_blowup, 1));
        assert_digest(&output, 1, json_object_get(answer, "interpolate_part"));
        assert_ok(quern_circle_interpolate_on(&output, &input, 1, 1U << (30 - log_size - log_blowup)));
        assert_digest(&output, 1, json_object_get(answer, "interpolate_part"));
        assert_ok(quern_circle_evaluate(&large, &input, 1, 1));
        assert_digest(&large, 1, json_object_get(answer, "extend"));
        assert_ok(quern_circle_evaluate(&input, &input, 1, 1));
        assert_digest(&input, 1, json_object_get(answer, "evaluate"));
        quern_buffer_destroy(input.buffer);
        quern_buffer_destroy(output.buffer);
        quern_buffer_destroy(large.buffer);
    }
    json_decref(answers);
}

static void every_size_gives_stwos_values(void **state) {
    check_against_stwo(*state, 21);
}

static void so_does_the_baseline_build(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu:baseline", .threads = 3});
    check_against_stwo(context, 17);
    quern_context_destroy(context);
}

/* More columns than one launch takes, of mixed sizes, in one buffer and in several. */
static void a_batch_equals_its_columns_one_by_one(void **state) {
    enum { COLUMNS = 2100, SEPARATE = 9 };
    static quern_slice from[COLUMNS], to[COLUMNS];
    const quern_slice inputs = random_slice(*state, 1, 1 << 14),
                      outputs = slice_of_words(*state, NULL, (size_t)16 * COLUMNS);
    for (size_t c = 0; c < COLUMNS; c++) {
        from[c] = (quern_slice){inputs.buffer, 16 * c, c < SEPARATE ? 4U << c / 2 * 3 : 32};
        to[c] = c < SEPARATE ? slice_of_words(*state, NULL, from[c].bytes)
                             : (quern_slice){outputs.buffer, 64 * c, 64};
    }
    assert_ok(quern_circle_evaluate(to, from, COLUMNS, 1));
    for (size_t c = 0; c < COLUMNS; c += c < SEPARATE ? 1 : 190) {
        uint32_t *batched = words_of_slice(to[c]);
        assert_ok(quern_buffer_fill(to[c].buffer, to[c].offset, 0, to[c].bytes, NULL));
        assert_ok(quern_circle_evaluate(&to[c], &from[c], 1, 1));
        assert_slice_holds(to[c], batched);
        free(batched);
    }
    assert_ok(quern_circle_interpolate(to, to, COLUMNS, 0, 1));
    for (size_t c = 0; c < COLUMNS; c += c < SEPARATE ? 1 : 190) {
        uint32_t *padded = calloc(1, to[c].bytes);
        assert_non_null(padded);
        assert_ok(quern_buffer_read(inputs.buffer, from[c].offset, padded, from[c].bytes, NULL));
        assert_slice_holds(to[c], padded);
        free(padded);
    }
    for (size_t c = 0; c < SEPARATE; c++)
        quern_buffer_destroy(to[c].buffer);
    quern_buffer_destroy(inputs.buffer);
    quern_buffer_destroy(outputs.buffer);
}

static void the_scale_multiplies_every_value(void **state) {
    for (size_t size = 4; size <= 1 << 14; size *= 64) {
        uint32_t *words = random_m31s(2, size);
        const quern_slice column = slice_of_words(*state, words, size);
        assert_ok(quern_circle_evaluate(&column, &column, 1, QUERN_M31_P - 1));
        assert_ok(quern_circle_interpolate(&column, &column, 1, 0, 12345));
        for (size_t i = 0; i < size; i++)
            words[i] = (uint32_t)((uint64_t)words[i] * (QUERN_M31_P - 12345) % QUERN_M31_P);
        assert_slice_holds(column, words);
        quern_buffer_destroy(column.buffer);
        free(words);
    }
}

static void bit_reversal_moves_whole_elements(void **state) {
    for (unsigned k = 0; k < 3 * 14; k++) {
        const size_t log_size = k / 3, width = k % 3 ? 4 * (k % 3) : 1, count = width << log_size;
        uint32_t *words = random_m31s(k, count), *wanted = random_m31s(0, count);
        const quern_slice columns[2] = {slice_of_words(*state, words, count),
                                        slice_of_words(*state, words, count)};
        for (size_t i = 0; i >> log_size == 0; i++) {
            size_t reversed = 0;
            for (size_t bit = 0; bit < log_size; bit++)
                reversed = reversed << 1 | (i >> bit & 1);
            memcpy(wanted + reversed * width, words + i * width, 4 * width);
        }
        assert_ok(quern_bit_reverse(columns, 2, 4 * (unsigned)width));
        for (int c = 0; c < 2; c++) {
            assert_slice_holds(columns[c], wanted);
            quern_buffer_destroy(columns[c].buffer);
        }
        free(words);
        free(wanted);
    }
}

static void a_transform_needs_only_its_twiddles(void **state) {
    (void)state;
    const uint64_t need = (4 << 16) + quern_circle_twiddles_need(16);
    quern_context *context = context_with((quern_options){.memory_limit = need, .on_pressure = QUERN_FAIL});
    const quern_slice column = random_slice(context, 3, 1 << 16);
    assert_ok(quern_circle_prepare(context, 10));
    assert_ok(quern_circle_evaluate(&column, &column, 1, 1));
    quern_memory_stats stats;
    assert_ok(quern_context_memory(context, &stats));
    assert_int_equal(stats.peak, need);
    quern_buffer *instead = NULL;
    assert_ok(quern_buffer_create(context, quern_circle_twiddles_need(16), &instead));
    assert_refused(quern_circle_interpolate(&column, &column, 1, 0, 1), QUERN_NO_MEMORY, "memory limit");
    quern_buffer_destroy(instead);
    quern_buffer_destroy(column.buffer);
    quern_context_destroy(context);
}

static void wrong_slices_are_refused_with_the_data_untouched(void **state) {
    quern_context *other = context_with((quern_options){.device = "cpu"});
    uint32_t *words = random_m31s(4, 64);
    const quern_slice all = slice_of_words(*state, words, 64), foreign = random_slice(other, 4, 64);
    const quern_slice half = {all.buffer, 0, 128}, odd = {all.buffer, 0, 96}, one = {all.buffer, 0, 4};
    const quern_slice outside = {all.buffer, 144, 128}, askew = {all.buffer, 4, 128}, twice[2] = {half, half};
    assert_refused(quern_circle_evaluate(&odd, &odd, 1, 1), QUERN_INVALID, "power of two");
    assert_refused(quern_circle_evaluate(&half, &all, 1, 1), QUERN_INVALID, "no shorter");
    assert_refused(quern_circle_evaluate(&all, &half, 1, 1), QUERN_INVALID, "overlaps");
    assert_refused(quern_circle_evaluate(twice, twice, 2, 1), QUERN_INVALID, "overlaps");
    assert_refused(quern_circle_evaluate(&one, &one, 1, 1), QUERN_INVALID, "two points");
    assert_refused(quern_circle_evaluate(&all, &all, 1, QUERN_M31_P), QUERN_INVALID, "scale");
    assert_refused(quern_circle_evaluate(&all, &foreign, 1, 1), QUERN_INVALID, "different contexts");
    assert_refused(quern_circle_evaluate(&outside, &outside, 1, 1), QUERN_INVALID, "do not lie within");
    assert_refused(quern_circle_evaluate(&askew, &askew, 1, 1), QUERN_INVALID, "multiple of 16");
    assert_refused(quern_circle_interpolate(&all, &half, 1, 0, 1), QUERN_INVALID, "as long");
    assert_refused(quern_circle_interpolate(&all, &all, 1, UINT32_MAX, 1), QUERN_INVALID, "more than 2^30");
    const quern_slice unequal[2] = {half, {all.buffer, 128, 64}};
    assert_refused(quern_circle_evaluate_on(unequal, unequal, 2, 5), QUERN_INVALID, "one size");
    assert_refused(quern_circle_interpolate_on(&all, &all, 1, 1 << 25), QUERN_INVALID, "mirror image");
    assert_refused(quern_bit_reverse(&odd, 1, 4), QUERN_INVALID, "power of two");
    assert_refused(quern_bit_reverse(&all, 1, 8), QUERN_INVALID, "not 8");
    assert_slice_holds(all, words);
    free(words);
    quern_buffer_destroy(all.buffer);
    quern_buffer_destroy(foreign.buffer);
    quern_context_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_gives_stwos_values),
        cmocka_unit_test(so_does_the_baseline_build),
        cmocka_unit_test(a_batch_equals_its_columns_one_by_one),
        cmocka_unit_test(the_scale_multiplies_every_value),
        cmocka_unit_test(bit_reversal_moves_whole_elements),
        cmocka_unit_test(a_transform_needs_only_its_twiddles),
        cmocka_unit_test(wrong_slices_are_refused_with_the_data_untouched),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
