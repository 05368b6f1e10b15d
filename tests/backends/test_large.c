/* Sizes and offsets past 2^32, on the device that QUERN_DEVICE names. A kernel counts what a buffer holds, so
 * a driver that cuts an offset short alike in writing and in reading is caught too. */
#include "quern/probe.h"
#include "support/host.h"
#include "tests/support/testing.h"

#include <stdlib.h>

static const uint64_t LOW = 1UL << 32, HIGH = 1 << 20; /* the bytes below 2^32, and above */

/* The buffer's low part holds one value, and its high part another. */
static void expect(quern_buffer *buffer, quern_buffer *bins, uint8_t low, uint8_t high) {
    uint32_t counts[256];
    assert_ok(quern_probe_histogram(bins, buffer, (LOW + HIGH) / 4, 8));
    assert_ok(quern_buffer_read(bins, 0, counts, sizeof counts, NULL));
    for (unsigned value = 0; value < 256; value++)
        assert_int_equal(counts[value], (value == low ? LOW / 4 : 0) + (value == high ? HIGH / 4 : 0));
}

static void fills_copies_and_transfers_reach_past_4_gib(void **state) {
    (void)state;
    const uint64_t bytes = LOW + HIGH;
    quern_context *context = context_with((quern_options){.on_pressure = QUERN_FAIL});
    quern_buffer *a = NULL, *b = NULL, *bins = NULL;
    void *host = NULL;
    const bool room = quern_context_device(context)->is_gpu &&
                      quern_buffer_create(context, bytes, &a) == QUERN_OK &&
                      quern_buffer_create(context, bytes, &b) == QUERN_OK &&
                      qn_host_allocate(NULL, bytes, &host) == QUERN_OK;
    if (room) {
        uint8_t *data = host;
        assert_ok(quern_buffer_create(context, 1024, &bins));
        assert_ok(quern_buffer_fill(a, 0, 1, bytes, NULL));
        expect(a, bins, 1, 1);
        assert_ok(quern_buffer_fill(a, LOW, 2, HIGH, NULL));
        expect(a, bins, 1, 2);
        assert_ok(quern_buffer_copy(b, 0, a, 0, bytes, NULL));
        expect(b, bins, 1, 2);

        memset(data, 3, LOW);
        memset(data + LOW, 4, HIGH);
        assert_ok(quern_buffer_write(a, 0, data, bytes, NULL));
        expect(a, bins, 3, 4);
        assert_ok(quern_buffer_read(b, 0, data, bytes, NULL));
        assert_true(data[0] == 1 && memcmp(data, data + 1, LOW - 1) == 0);
        assert_true(data[LOW] == 2 && memcmp(data + LOW, data + LOW + 1, HIGH - 1) == 0);
    }
    free(host);
    quern_buffer_destroy(bins);
    quern_buffer_destroy(b);
    quern_buffer_destroy(a);
    quern_context_destroy(context);
    if (!room) {
        print_message("this needs a GPU with room for two buffers of over 4 GiB\n");
        skip();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fills_copies_and_transfers_reach_past_4_gib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
