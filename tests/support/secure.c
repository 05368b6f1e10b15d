/* Plain QM31 arithmetic, and the fixture of the tests on it. */
#include "tests/support/secure.h"

#include "runtime/context.h"

static const uint64_t P = QUERN_M31_P;

quern_qm31 plain_add(quern_qm31 a, quern_qm31 b) {
    for (int k = 0; k < 4; k++)
        a.c[k] = (uint32_t)(((uint64_t)a.c[k] + b.c[k]) % P);
    return a;
}

quern_qm31 plain_sub(quern_qm31 a, quern_qm31 b) {
    for (int k = 0; k < 4; k++)
        a.c[k] = (uint32_t)((a.c[k] + P - b.c[k]) % P);
    return a;
}

/* As polynomials in i and u, which are then reduced by u^2 = 2 + i and i^2 = -1. */
quern_qm31 plain_mul(quern_qm31 a, quern_qm31 b) {
    uint64_t of[3][4] = {{0}}; /* by the powers of u and of i */
    for (int j = 0; j < 4; j++)
        for (int k = 0; k < 4; k++)
            of[j / 2 + k / 2][j % 2 + k % 2] += (uint64_t)a.c[j] * b.c[k] % P;
    for (int i = 0; i < 3; i++)
        of[0][i] += 2 * of[2][i], of[0][i + 1] += of[2][i];
    for (int k = 0; k < 4; k++)
        a.c[k] = (uint32_t)((of[k / 2][k % 2] + P - of[k / 2][k % 2 + 2] % P) % P);
    return a;
}

quern_qm31 random_qm31(uint64_t seed) {
    uint32_t *words = random_m31s(seed, 4);
    const quern_qm31 value = {{words[0], words[1], words[2], words[3]}};
    free(words);
    return value;
}

quern_qm31 qm31_of_json(const json_t *words) {
    quern_qm31 value;
    assert_int_equal(json_array_size(words), 4);
    for (size_t k = 0; k < 4; k++)
        value.c[k] = (uint32_t)json_integer_value(json_array_get(words, k));
    return value;
}

int open_fixture(void **state) {
    struct fixture *f = calloc(1, sizeof *f);
    assert_non_null(f);
    f->context = context_with((quern_options){.guard_buffers = true});
    f->answers = load_answers("secure");
    for (size_t k = 0; k < QN_COUNT(f->points); k++) {
        const json_t *point = json_array_get(json_object_get(f->answers, "points"), k);
        f->points[k] = (quern_circle_point){qm31_of_json(json_array_get(point, 0)),
                                            qm31_of_json(json_array_get(point, 1))};
    }
    *state = f;
    return 0;
}

int close_fixture(void **state) {
    struct fixture *f = *state;
    void *context = f->context;
    while (f->buffer_count)
        quern_buffer_destroy(f->buffers[--f->buffer_count]);
    json_decref(f->answers);
    free(f);
    return close_guarded_context(&context);
}

static quern_slice kept(struct fixture *f, quern_slice slice) {
    assert_true(f->buffer_count < QN_COUNT(f->buffers));
    f->buffers[f->buffer_count++] = slice.buffer;
    return slice;
}

quern_slice words_in(struct fixture *f, const uint32_t *words, size_t count) {
    return kept(f, slice_of_words(f->context, words, count));
}

quern_slice random_in(struct fixture *f, uint64_t seed, size_t count) {
    return kept(f, random_slice(f->context, seed, count));
}

quern_slice constant_in(struct fixture *f, uint32_t word, size_t count) {
    uint32_t *words = random_m31s(0, count);
    for (size_t i = 0; i < count; i++)
        words[i] = word;
    const quern_slice slice = words_in(f, words, count);
    free(words);
    return slice;
}

quern_secure_column secure_in(struct fixture *f, uint64_t seed, size_t rows) {
    quern_secure_column column;
    for (size_t c = 0; c < 4; c++)
        column.coordinates[c] = random_in(f, seed + c, rows);
    return column;
}

quern_qm31 row_of(const quern_secure_column *column, size_t row) {
    quern_qm31 value;
    for (size_t c = 0; c < 4; c++)
        assert_ok(quern_buffer_read(column->coordinates[c].buffer, column->coordinates[c].offset + 4 * row,
                                    &value.c[c], 4, NULL));
    return value;
}

void assert_untouched(quern_slice slice, uint64_t seed) {
    uint32_t *words = random_m31s(seed, slice.bytes / sizeof *words);
    assert_slice_holds(slice, words);
    free(words);
}

uint64_t restart_peak(quern_context *context) {
    return context->memory.peak = context->memory.in_use;
}

uint64_t peak_of(quern_context *context) {
    quern_memory_stats stats;
    assert_ok(quern_context_memory(context, &stats));
    return stats.peak;
}
