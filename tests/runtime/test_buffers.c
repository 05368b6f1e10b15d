/* Devices, buffers, streams and events, on the device that QUERN_DEVICE names. */
#include "runtime/memory.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "support/copy.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

enum { WORDS = 1000, BYTES = 4 * WORDS };

static quern_memory_stats memory_of(quern_context *context) {
    quern_memory_stats stats;
    assert_ok(quern_context_memory(context, &stats));
    return stats;
}

static void the_cpu_is_always_there_and_other_back_ends_say_why_not(void **state) {
    (void)state;
    const char *name = NULL;
    quern_device_info info;
    size_t count = 0;
    for (unsigned b = 0; quern_backend_name(b); b++) {
        name = quern_backend_name(b);
        const quern_status status = quern_devices(name, &info, 1, &count);
        assert_true(status == QUERN_OK ? count > 0 && info.memory > 0
                                       : status == QUERN_DEVICE && *quern_error());
    }
    assert_string_equal(name, "cpu");
    assert_int_equal(count, 1);
    assert_string_equal(info.id, "cpu");
}

static void a_named_device_is_never_replaced(void **state) {
    (void)state;
    static const char *const absent[] = {"cuda:99", "hip:99", "opencl:99999999999999999999", "cpu:1",
                                         "cpu:mmx"};
    static const char *const malformed[] = {"gpu", "cuda:", "cuda:x", "cuda:-1", "CPU", ":0"};
    quern_context *context = NULL;
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        assert_refused(quern_context_create(&(quern_options){.device = absent[i]}, &context), QUERN_DEVICE,
                       absent[i]);
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_refused(quern_context_create(&(quern_options){.device = malformed[i]}, &context),
                       QUERN_INVALID, "use auto");
    assert_refused(quern_context_create(&(quern_options){.cross_check = "cuda:99"}, &context), QUERN_DEVICE,
                   "cuda:99");
    assert_null(context);
    context = context_with((quern_options){.device = "auto"});
    assert_true(quern_context_device(context)->is_gpu || qn_is_host(context));
    quern_context_destroy(context);
}

/* Odd offsets and sizes, mirrored in host memory. */
static void check_transfers(quern_context *context) {
    uint32_t *first = random_m31s(1, WORDS), *second = random_m31s(2, WORDS);
    const quern_slice a = slice_of_words(context, first, WORDS), b = slice_of_words(context, second, WORDS);
    assert_ok(quern_buffer_copy(b.buffer, 7, a.buffer, 100, 1001, NULL));
    memcpy((char *)second + 7, (char *)first + 100, 1001);
    assert_ok(quern_buffer_fill(a.buffer, 3, 0x5A, 333, NULL));
    memset((char *)first + 3, 0x5A, 333);
    assert_ok(quern_buffer_copy(a.buffer, 2000, b.buffer, 1, 1500, NULL));
    memcpy((char *)first + 2000, (char *)second + 1, 1500);
    assert_ok(quern_buffer_copy(b.buffer, 2000, b.buffer, 0, 2000, NULL));
    memcpy((char *)second + 2000, second, 2000);
    const void *const parts[] = {second + 5, (char *)second + 1, NULL};
    assert_ok(quern_buffer_write_parts(a.buffer, 41, parts, 2, 99));
    memcpy((char *)first + 41, parts[0], 99);
    memcpy((char *)first + 140, parts[1], 99);
    assert_refused(quern_buffer_write_parts(a.buffer, 0, parts, 3, 1), QUERN_INVALID, "part 2");
    assert_refused(quern_buffer_write_parts(a.buffer, 0, parts, 2, (uint64_t)1 << 63), QUERN_INVALID,
                   "larger");
    assert_refused(quern_buffer_write_parts(a.buffer, 1, parts, 2, BYTES / 2), QUERN_INVALID,
                   "do not lie within");
    assert_ok(quern_buffer_write(a.buffer, BYTES, NULL, 0, NULL));
    assert_refused(quern_buffer_write(a.buffer, 1, first, BYTES, NULL), QUERN_INVALID, "do not lie within");
    assert_refused(quern_buffer_fill(a.buffer, UINT64_MAX, 0, 2, NULL), QUERN_INVALID, "do not lie within");
    assert_refused(quern_buffer_copy(a.buffer, 0, a.buffer, 9, 10, NULL), QUERN_INVALID, "overlap");
    assert_slice_holds(a, first);
    assert_slice_holds(b, second);
    quern_buffer_destroy(a.buffer);
    quern_buffer_destroy(b.buffer);
    free(first);
    free(second);
}

static void transfers_move_the_same_bytes_wherever_buffers_are(void **state) {
    check_transfers(*state);
    for (uint64_t limit = 1; limit < 2 * (uint64_t)BYTES; limit += BYTES + 1000) {
        struct meddler meddler = {0};
        quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = limit});
        check_transfers(context);
        assert_true(memory_of(context).peak <= limit);
        quern_context_destroy(context);
    }
}

static void events_order_pinned_transfers_between_streams(void **state) {
    enum { LARGE = 8 << 20 };
    quern_stream *up = NULL, *down = NULL;
    quern_event *started = NULL, *arrived = NULL;
    quern_buffer *buffer = NULL;
    void *from = NULL, *to = NULL;
    double seconds = -1;
    assert_ok(quern_stream_create(*state, &up));
    assert_ok(quern_stream_create(*state, &down));
    assert_ok(quern_event_create(*state, &started));
    assert_ok(quern_event_create(*state, &arrived));
    assert_ok(quern_buffer_create(*state, LARGE, &buffer));
    assert_ok(quern_pinned_create(*state, LARGE, &from));
    assert_ok(quern_pinned_create(*state, LARGE, &to));
    assert_refused(quern_event_elapsed(started, arrived, &seconds), QUERN_INVALID, "recorded");
    for (int value = 1; value <= 3; value++) {
        memset(from, value, LARGE);
        assert_ok(quern_event_record(started, up));
        assert_ok(quern_buffer_write(buffer, 0, from, LARGE, up));
        assert_ok(quern_event_record(arrived, up));
        assert_ok(quern_event_precede(arrived, down));
        assert_ok(quern_buffer_read(buffer, 0, to, LARGE, down));
        assert_ok(quern_stream_wait(down));
        assert_true(memcmp(from, to, LARGE) == 0);
    }
    assert_ok(quern_event_elapsed(started, arrived, &seconds));
    assert_true(seconds > 0 && seconds < 60);
    assert_ok(quern_context_use_stream(*state, up));
    quern_stream_destroy(up);
    assert_ok(quern_buffer_fill(buffer, 0, 0, LARGE, NULL));
    quern_pinned_destroy(*state, from);
    quern_pinned_destroy(*state, to);
    quern_buffer_destroy(buffer);
    quern_event_destroy(started);
    quern_event_destroy(arrived);
    quern_stream_destroy(down);
}

/* Longer than the ring of pinned pieces, which only a GPU gets. */
static void large_transfers_of_ordinary_memory_arrive_whole(void **state) {
    (void)state;
    enum { LARGE_WORDS = 5000001 };
    quern_context *context = context_with((quern_options){0});
    context->facts.info.is_gpu = true;
    uint32_t *words = random_m31s(3, LARGE_WORDS);
    const quern_slice slice = slice_of_words(context, words, LARGE_WORDS);
    assert_non_null(context->memory.staging);
    uint32_t *back = test_malloc(slice.bytes);
    for (uint64_t skipped = 0; skipped < LARGE_WORDS; skipped += 2100001) { /* five pieces, three, and one */
        const uint64_t bytes = slice.bytes - 4 * skipped;
        assert_ok(quern_buffer_read(slice.buffer, slice.offset + 4 * skipped, back, bytes, NULL));
        assert_true(memcmp(back, words + skipped, bytes) == 0);
    }
    test_free(back);
    quern_buffer_destroy(slice.buffer);
    quern_context_destroy(context);
    free(words);
}

static void the_ring_grows_for_a_longer_transfer(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){0});
    context->facts.info.is_gpu = true;
    static const uint64_t counts[] = {1 << 20, (1 << 25) + 3, 1 << 22};
    for (size_t k = 0; k < QN_COUNT(counts); k++) {
        uint32_t *words = random_m31s(k, counts[k]), *back = test_malloc(4 * counts[k]);
        const quern_slice slice = slice_of_words(context, words, counts[k]);
        assert_ok(quern_buffer_read(slice.buffer, slice.offset, back, slice.bytes, NULL));
        assert_true(memcmp(back, words, slice.bytes) == 0);
        quern_buffer_destroy(slice.buffer);
        test_free(back);
        free(words);
    }
    quern_context_destroy(context);
}

static void an_uncached_copy_takes_any_alignment_and_length(void **state) {
    (void)state;
    _Alignas(64) uint8_t from[400], to[400], expected[400];
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (uint8_t)(i % 255 + 1);
    for (size_t start = 0; start < 70; start++) {
        for (size_t bytes = 0; bytes < 300; bytes++) {
            memset(to, 0, sizeof to);
            memset(expected, 0, sizeof expected);
            memcpy(expected + start, from + 5, bytes);
            qn_copy_uncached(to + start, from + 5, bytes);
            assert_memory_equal(to, expected, sizeof to);
        }
    }
}

static void note_piece(const struct qn_download *download, struct qn_threads *threads, uint64_t at,
                       const void *piece, uint64_t bytes) {
    (void)threads, (void)bytes;
    ((const uint8_t **)download->to)[at / download->piece_bytes] = piece;
}

static quern_status give_same_piece(const void *span, uint64_t at, uint64_t bytes, struct qn_span *piece) {
    (void)at, (void)bytes;
    *piece = *(const struct qn_span *)span;
    return QUERN_OK;
}

static void what_passed_through_the_ring_is_wiped(void **state) {
    (void)state;
    enum { PIECE_WORDS = 1 << 20, PIECES = 3 };
    quern_context *context = context_with((quern_options){0});
    context->facts.info.is_gpu = true;
    const quern_slice slice = random_slice(context, 1, PIECE_WORDS);
    const struct qn_span span = qn_buffer_span(slice.buffer);
    const uint8_t *pieces[PIECES];
    for (int round = 0; round < 2; round++) {
        qn_secrets_begin(context);
        assert_ok(qn_run_download_pieces(&(struct qn_run){.runner = context},
                                         &(struct qn_download){PIECES * slice.bytes, slice.bytes,
                                                               give_same_piece, .take = note_piece,
                                                               .user = &span, .to = (void *)pieces}));
        assert_true(memcmp(pieces[PIECES - 1], pieces[PIECES - 1] + 1, slice.bytes - 1) != 0);
        qn_secrets_end(context);
        for (int k = 0; k < PIECES; k++)
            assert_true(pieces[k][0] == 0 && memcmp(pieces[k], pieces[k] + 1, slice.bytes - 1) == 0);
    }
    quern_buffer_destroy(slice.buffer);
    quern_context_destroy(context);
}

static void contexts_do_not_mix(void **state) {
    quern_context *other = context_with((quern_options){.device = "cpu"});
    const quern_slice ours = random_slice(*state, 1, 4), theirs = random_slice(other, 1, 4);
    quern_stream *stream = NULL;
    assert_ok(quern_stream_create(other, &stream));
    assert_refused(quern_buffer_copy(ours.buffer, 0, theirs.buffer, 0, 16, NULL), QUERN_INVALID,
                   "one context");
    assert_refused(quern_buffer_fill(ours.buffer, 0, 0, 16, stream), QUERN_INVALID, "another context");
    assert_refused(quern_context_use_stream(*state, stream), QUERN_INVALID, "another context");
    quern_stream_destroy(stream);
    quern_buffer_destroy(ours.buffer);
    quern_buffer_destroy(theirs.buffer);
    quern_context_destroy(other);
}

/* Another context of the device stands for the host program. */
static void a_callers_memory_and_stream_can_be_borrowed(void **state) {
    quern_context *host = *state, *guest = context_with((quern_options){0});
    const quern_slice owned = random_slice(host, 1, WORDS);
    quern_buffer *borrowed = NULL;
    quern_stream *stream = NULL;
    void *pointer = &pointer;
    if (host->backend->native_handles) {
        uint32_t *words = random_m31s(2, WORDS);
        assert_ok(quern_buffer_pointer(owned.buffer, &pointer));
        assert_refused(quern_buffer_wrap(guest, (char *)pointer + 4, 4, &borrowed), QUERN_INVALID, "aligned");
        assert_ok(quern_buffer_wrap(guest, pointer, BYTES, &borrowed));
        assert_ok(quern_stream_wrap(guest, host->stream->handle, &stream));
        assert_ok(quern_buffer_write(borrowed, 0, words, BYTES, stream));
        assert_slice_holds(owned, words);
        assert_int_equal(memory_of(guest).in_use, 0);
        free(words);
    } else {
        assert_refused(quern_buffer_pointer(owned.buffer, &pointer), QUERN_INVALID, "no device pointers");
        assert_refused(quern_stream_wrap(guest, pointer, &stream), QUERN_INVALID, "caller's stream");
    }
    quern_stream_destroy(stream);
    quern_buffer_destroy(borrowed);
    quern_buffer_destroy(owned.buffer);
    quern_context_destroy(guest);
}

static void released_memory_is_reused_within_the_budget(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.memory_limit = 1 << 20, .on_pressure = QUERN_FAIL});
    quern_buffer *buffer = NULL, *more = NULL;
    for (int round = 0; round < 5; round++) {
        assert_ok(quern_buffer_create(context, 4096 - (uint64_t)round, &buffer));
        quern_buffer_destroy(buffer);
    }
    assert_int_equal(meddler.allocation_fuse, -1);
    assert_int_equal(memory_of(context).pooled, 4096);
    assert_ok(quern_buffer_create(context, 1 << 20, &buffer));
    assert_int_equal(meddler.live_allocations, 1);
    assert_refused(quern_buffer_create(context, 1, &more), QUERN_NO_MEMORY, "0 bytes left");
    assert_refused(quern_buffer_create(context, UINT64_MAX, &more), QUERN_NO_MEMORY, "16 EiB");
    quern_buffer_destroy(buffer);
    assert_int_equal(memory_of(context).peak, 1 << 20);
    quern_context_trim(context);
    assert_int_equal(memory_of(context).peak, 0);
    assert_int_equal(meddler.live_allocations, 0);
    quern_context_destroy(context);
}

static void steps_share_one_workspace_as_large_as_the_largest(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    const uint64_t steps[] = {4096, 1024, 65536, 4096, 65536}, held[] = {4096, 4096, 65536, 65536, 65536};
    for (size_t k = 0; k < QN_COUNT(steps); k++) {
        quern_buffer *buffer = NULL;
        assert_ok(qn_workspace_create(context, steps[k], &buffer));
        assert_int_equal(quern_buffer_bytes(buffer), held[k]);
        quern_buffer_destroy(buffer);
        assert_int_equal(memory_of(context).pooled, held[k]);
        assert_int_equal(meddler.live_allocations, 1);
    }
    quern_context_destroy(context);
}

static void guard_words_catch_a_write_to_either_side(void **state) {
    (void)state;
    for (int side = 0; side < 2; side++) {
        quern_context *context = context_with((quern_options){.guard_buffers = true});
        const quern_slice junk = slice_of_words(context, NULL, 1);
        assert_slice_holds(junk, &(uint32_t){UINT32_MAX});
        assert_ok(quern_context_check_guards(context));
        const struct qn_span beside = {junk.buffer->span.memory,
                                       junk.buffer->span.offset + (side ? 4 : (uint64_t)-1)};
        assert_ok(context->backend->fill(context->device, context->stream->handle, beside, 0, 1));
        quern_buffer_destroy(junk.buffer);
        assert_refused(quern_context_check_guards(context), QUERN_MISMATCH, "outside a buffer");
        quern_context_destroy(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_is_always_there_and_other_back_ends_say_why_not),
        cmocka_unit_test(a_named_device_is_never_replaced),
        cmocka_unit_test(transfers_move_the_same_bytes_wherever_buffers_are),
        cmocka_unit_test(events_order_pinned_transfers_between_streams),
        cmocka_unit_test(large_transfers_of_ordinary_memory_arrive_whole),
        cmocka_unit_test(the_ring_grows_for_a_longer_transfer),
        cmocka_unit_test(an_uncached_copy_takes_any_alignment_and_length),
        cmocka_unit_test(what_passed_through_the_ring_is_wiped),
        cmocka_unit_test(contexts_do_not_mix),
        cmocka_unit_test(a_callers_memory_and_stream_can_be_borrowed),
        cmocka_unit_test(released_memory_is_reused_within_the_budget),
        cmocka_unit_test(steps_share_one_workspace_as_large_as_the_largest),
        cmocka_unit_test(guard_words_catch_a_write_to_either_side),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
