/* Columns for the circle tests: seeded inputs and digests of outputs, as tests/circle/oracle has them in
 * Rust. */
#ifndef QN_TESTS_WORDS_H
#define QN_TESTS_WORDS_H

#include "quern/device.h"

#include <jansson.h>

/* `count` M31 words, to be freed. */
uint32_t *random_m31s(uint64_t seed, size_t count);

/* A new buffer, whole, that holds these words; or junk, if they are NULL. Destroy slice.buffer. */
quern_slice slice_of_words(quern_context *context, const uint32_t *words, size_t count);
quern_slice random_slice(quern_context *context, uint64_t seed, size_t count);

/* A slice's contents, to be freed. */
uint32_t *words_of_slice(quern_slice slice);

void assert_slice_holds(quern_slice slice, const uint32_t *words);

/* The slices' words, one after another, have the oracle's digest. */
void assert_digest(const quern_slice *slices, size_t count, const json_t *digest);

/* tests/fixtures/circle/NAME.json */
json_t *load_answers(const char *name);

#endif
