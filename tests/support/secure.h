/* For the tests of calls on QM31: plain arithmetic from the definitions, and columns that last until the test
 * ends. */
#ifndef QN_TESTS_SECURE_H
#define QN_TESTS_SECURE_H

#include "quern/circle.h"
#include "support/bits.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

quern_qm31 plain_add(quern_qm31 a, quern_qm31 b);
quern_qm31 plain_sub(quern_qm31 a, quern_qm31 b);
quern_qm31 plain_mul(quern_qm31 a, quern_qm31 b);

static inline quern_qm31 plain_m31(uint32_t x) {
    return (quern_qm31){{x}};
}

#define assert_qm31_equal(a, b) assert_memory_equal((a).c, (b).c, sizeof(quern_qm31))

quern_qm31 random_qm31(uint64_t seed);
quern_qm31 qm31_of_json(const json_t *words);

/* A test's state: a guarded context, tests/fixtures/circle/secure.json, and the points that it names. */
struct fixture {
    quern_context *context;
    json_t *answers;
    quern_circle_point points[2];
    quern_buffer *buffers[2048];
    size_t buffer_count;
};

int open_fixture(void **state);
int close_fixture(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

/* As in words.h, but the fixture destroys them. */
quern_slice words_in(struct fixture *f, const uint32_t *words, size_t count);
quern_slice random_in(struct fixture *f, uint64_t seed, size_t count);
quern_slice constant_in(struct fixture *f, uint32_t word, size_t count);

/* Coordinate c is a buffer of its own, with the words of seed + c. */
quern_secure_column secure_in(struct fixture *f, uint64_t seed, size_t rows);

quern_qm31 row_of(const quern_secure_column *column, size_t row);

/* The words of a slice are still those that `seed` gave it. */
void assert_untouched(quern_slice slice, uint64_t seed);

/* The bytes that the context holds now, from which its peak then counts again. */
uint64_t restart_peak(quern_context *context);
uint64_t peak_of(quern_context *context);

#endif
