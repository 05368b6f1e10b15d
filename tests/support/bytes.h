/* Files as bytes in memory, and seeded damage to them, for the tests of readers. */
#ifndef QN_TESTS_BYTES_H
#define QN_TESTS_BYTES_H

#include "support/random.h"

#include <stddef.h>

/* Free `at`. A zero follows the bytes. */
struct bytes {
    uint8_t *at;
    size_t count;
};

struct bytes read_bytes(const char *path);

/* Returns the path. */
const char *write_bytes(const char *path, struct bytes bytes);

void assert_same_bytes(const char *path, const char *expected_path);

/* A copy with one to three changes: bits, counts, cuts, repeats, pieces of `other`, or one of the `words`, a
 * list that ends with NULL. With no words the file is binary, and most changes keep its length. */
struct bytes mutated(struct qn_random *random, struct bytes original, struct bytes other,
                     const char *const *words);

/* These follow the variables QUERN_FUZZ_SEED and QUERN_FUZZ_SCALE, which are 1 by default. */
struct qn_random fuzz_random(void);
unsigned fuzz_rounds(unsigned usual);

#endif
