/* Buffers of known words, and a launch that adds one to the other. */
#ifndef QN_TESTS_KERNEL_ARRAYS_H
#define QN_TESTS_KERNEL_ARRAYS_H

#include "quern/kernel.h"
#include "tests/support/testing.h"

/* Word k is `step` times k. */
static inline quern_slice multiples(quern_context *context, uint32_t count, uint32_t step) {
    quern_slice slice = {.bytes = count * sizeof step};
    uint32_t *words = test_malloc(slice.bytes);
    for (uint32_t k = 0; k < count; k++)
        words[k] = k * step;
    assert_ok(quern_buffer_create(context, slice.bytes, &slice.buffer));
    assert_ok(quern_buffer_write(slice.buffer, 0, words, slice.bytes, NULL));
    test_free(words);
    return slice;
}

static inline void assert_multiples(quern_slice slice, uint32_t step) {
    uint32_t *words = test_malloc(slice.bytes);
    assert_ok(quern_buffer_read(slice.buffer, slice.offset, words, slice.bytes, NULL));
    for (uint32_t k = 0; k < slice.bytes / sizeof step; k++)
        assert_int_equal(words[k], k * step);
    test_free(words);
}

/* Adds multiples of 7 to multiples of 3. */
static inline quern_launch addition(quern_context *context, const quern_kernel *kernel,
                                    const uint32_t *count) {
    return (quern_launch){.kernel = kernel,
                          .operands = {{.slice = multiples(context, *count, 3), .access = QUERN_UPDATE},
                                       {.slice = multiples(context, *count, 7), .access = QUERN_READ}},
                          .args = count,
                          .args_bytes = sizeof *count,
                          .count = *count};
}

static inline void destroy_operands(const quern_launch *launch) {
    for (int k = 0; k < QUERN_MAX_OPERANDS; k++)
        quern_buffer_destroy(launch->operands[k].slice.buffer);
}

/* All tests share one cache folder, as PoCL goes on using the first that it sees. */
static inline int clear_cache(void **state) {
    (void)state;
    return quern_clear_cache();
}

#define CACHE_TEST(test) cmocka_unit_test_setup(test, clear_cache)

static inline bool is_cpu(const quern_context *context) {
    return strncmp(quern_context_device(context)->id, "cpu", 3) == 0;
}

#endif
