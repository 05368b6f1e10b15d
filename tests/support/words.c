/* Moves test columns to and from a device. */
#include "tests/support/words.h"

#include "quern/circle.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <inttypes.h>

uint32_t *random_m31s(uint64_t seed, size_t count) {
    uint32_t *words = malloc((count + 1) * sizeof *words);
    assert_non_null(words);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)(qn_splitmix64(&seed) >> 33) % QUERN_M31_P;
    return words;
}

quern_slice slice_of_words(quern_context *context, const uint32_t *words, size_t count) {
    quern_slice slice = {.bytes = count * sizeof *words};
    assert_ok(quern_buffer_create(context, slice.bytes, &slice.buffer));
    if (words)
        assert_ok(quern_buffer_write(slice.buffer, 0, words, slice.bytes, NULL));
    return slice;
}

quern_slice random_slice(quern_context *context, uint64_t seed, size_t count) {
    uint32_t *words = random_m31s(seed, count);
    const quern_slice slice = slice_of_words(context, words, count);
    free(words);
    return slice;
}

uint32_t *words_of_slice(quern_slice slice) {
    uint32_t *words = malloc(slice.bytes + 1);
    assert_non_null(words);
    assert_ok(quern_buffer_read(slice.buffer, slice.offset, words, slice.bytes, NULL));
    return words;
}

void assert_slice_holds(quern_slice slice, const uint32_t *words) {
    uint32_t *got = words_of_slice(slice);
    for (size_t i = 0; i < slice.bytes / sizeof *got; i++)
        if (got[i] != words[i])
            fail_msg("word %zu of %" PRIu64 " is %u, not %u", i, slice.bytes / sizeof *got, got[i], words[i]);
    free(got);
}

void assert_digest(const quern_slice *slices, size_t count, const json_t *digest) {
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t k = 0; k < count; k++) {
        uint32_t *words = words_of_slice(slices[k]);
        for (size_t i = 0; i < slices[k].bytes / sizeof *words; i++)
            hash = (hash ^ words[i]) * 0x100000001B3;
        free(words);
    }
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, hash);
    assert_true(json_is_string(digest));
    if (strcmp(text, json_string_value(digest)) != 0)
        fail_msg("%zu slices of %" PRIu64 " bytes have the digest %s, not %s", count, slices->bytes, text,
                 json_string_value(digest));
}

json_t *load_answers(const char *name) {
    char path[512];
    json_error_t error;
    snprintf(path, sizeof path, FIXTURES "/circle/%s.json", name);
    json_t *answers = json_load_file(path, 0, &error);
    if (!answers)
        fail_msg("%s: %s", path, error.text);
    return answers;
}
