/* Reading, writing and damaging files. */
#include "tests/support/bytes.h"

#include "support/bits.h"
#include "tests/support/testing.h"

#include <stdio.h>

enum { MOST_CHANGES = 3, LONGEST_PIECE = 200, EDGE_BYTES = 500 };

static uint8_t *zeros(size_t count) {
    uint8_t *memory = count < SIZE_MAX ? calloc(count + 1, 1) : NULL;
    if (!memory)
        abort();
    return memory;
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) {
        fail_msg("cannot open %s", path);
        abort();
    }
    return file;
}

struct bytes read_bytes(const char *path) {
    FILE *file = open_file(path, "rb");
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    const size_t count = (size_t)ftell(file);
    const struct bytes bytes = {zeros(count), count};
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(bytes.at, 1, count, file), count);
    fclose(file);
    return bytes;
}

const char *write_bytes(const char *path, struct bytes bytes) {
    remove(path); /* a file system may wait for the disk when a file is rewritten */
    FILE *file = open_file(path, "wb");
    assert_int_equal(fwrite(bytes.at, 1, bytes.count, file), bytes.count);
    assert_int_equal(fclose(file), 0);
    return path;
}

void assert_same_bytes(const char *path, const char *expected_path) {
    const struct bytes got = read_bytes(path), expected = read_bytes(expected_path);
    if (got.count != expected.count || memcmp(got.at, expected.at, got.count) != 0)
        fail_msg("%s is not %s", path, expected_path);
    free(got.at);
    free(expected.at);
}

static size_t below(struct qn_random *random, size_t bound) {
    return bound ? qn_random_next(random) % bound : 0;
}

static void splice(struct bytes *bytes, size_t place, size_t removed, const void *added, size_t count) {
    removed = qn_min(removed, bytes->count - place);
    memmove(bytes->at + place + count, bytes->at + place + removed, bytes->count - place - removed);
    memcpy(bytes->at + place, added, count);
    bytes->count += count - removed;
}

/* Binary files have their headers at either end. */
static void change_binary(struct qn_random *random, struct bytes *bytes) {
    static const uint32_t counts[] = {0,   1,       2,       3,         8,        32,
                                      255, 1 << 16, 1 << 26, INT32_MAX, 1U << 31, UINT32_MAX};
    const size_t edge = below(random, qn_min(EDGE_BYTES, bytes->count)),
                 places[] = {edge, bytes->count - 1 - edge, below(random, bytes->count)},
                 place = places[below(random, QN_COUNT(places))];
    const uint32_t count = counts[below(random, QN_COUNT(counts))];
    if (below(random, 2))
        bytes->at[place] ^= (uint8_t)(1 << below(random, 8));
    else
        splice(bytes, place & ~(size_t)3, sizeof count, &count, sizeof count);
}

static void change_text(struct qn_random *random, struct bytes *bytes, const char *const *words) {
    size_t count = 0;
    while (words[count])
        count++;
    const char *word = words[below(random, count)];
    const size_t place = below(random, bytes->count);
    if (below(random, 4) && word)
        splice(bytes, place, below(random, 3), word, qn_min(strlen(word), LONGEST_PIECE));
    else
        bytes->at[place] ^= (uint8_t)(1 << below(random, 8));
}

static void move_piece(struct qn_random *random, struct bytes *bytes, struct bytes other) {
    const size_t place = below(random, bytes->count), from = below(random, other.count),
                 length = below(random, qn_min(LONGEST_PIECE, other.count - from)), way = below(random, 4);
    splice(bytes, place,
           way == 0   ? SIZE_MAX
           : way == 1 ? 0
                      : length,
           other.at + from, way == 0 || way == 3 ? 0 : length);
}

struct bytes mutated(struct qn_random *random, struct bytes original, struct bytes other,
                     const char *const *words) {
    struct bytes bytes = {zeros(original.count + MOST_CHANGES * LONGEST_PIECE), original.count};
    memcpy(bytes.at, original.at, original.count);
    for (size_t left = below(random, 2) ? 1 : 1 + below(random, MOST_CHANGES); left && bytes.count; left--) {
        if (below(random, words ? 3 : 8) == 0)
            move_piece(random, &bytes, other);
        else if (words)
            change_text(random, &bytes, words);
        else
            change_binary(random, &bytes);
    }
    bytes.at[bytes.count] = 0;
    return bytes;
}

static unsigned setting(const char *name) {
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : 1;
}

struct qn_random fuzz_random(void) {
    return qn_random_from(setting("QUERN_FUZZ_SEED"));
}

unsigned fuzz_rounds(unsigned usual) {
    return usual * setting("QUERN_FUZZ_SCALE");
}
