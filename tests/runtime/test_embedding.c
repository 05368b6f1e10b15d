/* What a host program needs to share a device with quern, on QUERN_DEVICE. An argument picks tests by name.
 */
#include "quern/circle/field.h"
#include "quern/uhash.h"
#include "runtime/pool.h"
#include "tests/support/testing.h"

#include <dlfcn.h>
#include <regex.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { BYTES = 1 << 16, PATIENCE_SECONDS = 20 };

static bool is_on(const quern_context *context, const char *backend) {
    return strcmp(context->backend->name, backend) == 0;
}

/* The driver's own function, as the host program would call it. */
static void *driver(const char *library, const char *name) {
    void *function = dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), name);
    assert_non_null(function);
    return function;
}

#define OPENCL(result, name, ...) ((result(*)(__VA_ARGS__))driver("libOpenCL.so.1", name))

static bool comes_soon(sem_t *semaphore) {
    return sem_timedwait(semaphore, &(struct timespec){.tv_sec = time(NULL) + PATIENCE_SECONDS}) == 0;
}

/* Work of the host program's on quern's native stream, which lasts until the gate is opened. */
struct gate {
    void *user_event; /* OpenCL's */
    sem_t opened;     /* for CUDA */
};

static void wait_at_gate(void *gate) {
    comes_soon(&((struct gate *)gate)->opened);
}

/* False for a device that cannot be held up so. */
static bool close_gate(quern_context *context, struct gate *gate) {
    void *stream = NULL;
    assert_ok(quern_stream_native(context, NULL, &stream));
    gate->user_event = NULL;
    sem_init(&gate->opened, 0, 0);
    if (is_on(context, "cuda")) {
        int (*launch)(void *, void (*)(void *), void *) = driver("libcuda.so.1", "cuLaunchHostFunc");
        assert_ok(context->backend->make_current(context->device));
        assert_int_equal(launch(stream, wait_at_gate, gate), 0);
        context->backend->restore_current(context->device);
        return true;
    }
    quern_opencl_handles handles;
    if (quern_context_opencl(context, &handles) != QUERN_OK)
        return false;
    gate->user_event = OPENCL(void *, "clCreateUserEvent", void *, int *)(handles.context, NULL);
    assert_int_equal(OPENCL(int, "clEnqueueBarrierWithWaitList", void *, unsigned, void **,
                            void **)(stream, 1, &gate->user_event, NULL),
                     0);
    return true;
}

static void open_gate(struct gate *gate) {
    sem_post(&gate->opened);
    if (!gate->user_event)
        return;
    assert_int_equal(OPENCL(int, "clSetUserEventStatus", void *, int)(gate->user_event, 0), 0);
    OPENCL(int, "clReleaseEvent", void *)(gate->user_event);
}

/* After a pause in which a stream that nothing holds up would get there. */
static bool has_happened(quern_event *event) {
    bool happened = false;
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    assert_ok(quern_event_poll(event, &happened));
    return happened;
}

static void assert_filled(quern_buffer *buffer, uint8_t value) {
    static uint8_t got[BYTES], wanted[BYTES];
    memset(wanted, value, BYTES);
    assert_ok(quern_buffer_read(buffer, 0, got, BYTES, NULL));
    assert_memory_equal(got, wanted, BYTES);
}

struct scene {
    quern_context *context;
    quern_stream *stream;
    quern_event *event;
    quern_buffer *buffer;
    struct gate gate;
};

/* A driver may load a kernel for its first fill, which waits for the whole card, so that is done here. */
static int set_up(void **state) {
    struct scene *s = *state = test_calloc(1, sizeof *s);
    s->context = context_with((quern_options){0});
    assert_ok(quern_stream_create(s->context, &s->stream));
    assert_ok(quern_event_create(s->context, &s->event));
    assert_ok(quern_buffer_create(s->context, BYTES, &s->buffer));
    assert_ok(quern_buffer_fill(s->buffer, 0, 0, BYTES, NULL));
    assert_ok(quern_context_wait(s->context));
    return 0;
}

static int tear_down(void **state) {
    struct scene *s = *state;
    quern_event_destroy(s->event);
    quern_stream_destroy(s->stream);
    quern_buffer_destroy(s->buffer);
    quern_context_destroy(s->context);
    test_free(s);
    return 0;
}

static void count_success(void *calls, quern_status status) {
    *(atomic_int *)calls += status == QUERN_OK;
}

static void post(void *semaphore, quern_status status) {
    if (status == QUERN_OK)
        sem_post(semaphore);
}

static void an_event_is_polled_and_calls_back_only_when_its_work_is_done(void **state) {
    struct scene *s = *state;
    sem_t called;
    sem_init(&called, 0, 0);
    assert_true(has_happened(s->event));
    assert_ok(quern_event_notify(s->event, post, &called));
    assert_true(comes_soon(&called));

    const bool held = close_gate(s->context, &s->gate);
    assert_ok(quern_event_record(s->event, NULL));
    assert_ok(quern_event_notify(s->event, post, &called));
    const bool early = held && (has_happened(s->event) || sem_trywait(&called) == 0);
    open_gate(&s->gate);
    assert_false(early);
    assert_true(comes_soon(&called));
    assert_true(has_happened(s->event));
}

static void destroying_an_event_waits_for_its_callbacks(void **state) {
    struct scene *s = *state;
    atomic_int calls = 0;
    for (int i = 0; i < 100; i++) {
        assert_ok(quern_buffer_fill(s->buffer, 0, 1, BYTES, s->stream));
        assert_ok(quern_event_record(s->event, s->stream));
        assert_ok(quern_event_notify(s->event, count_success, &calls));
    }
    quern_event_destroy(s->event);
    s->event = NULL;
    assert_int_equal(calls, 100);
}

/* Fills the buffer on the second stream, which must then be waiting for the first fill, behind the gate. */
static void assert_second_fill_comes_last(struct scene *s, bool held) {
    assert_ok(quern_buffer_fill(s->buffer, 0, 2, BYTES, s->stream));
    assert_ok(quern_event_record(s->event, s->stream));
    const bool early = held && has_happened(s->event);
    open_gate(&s->gate);
    assert_false(early);
    assert_ok(qn_wait_all(s->context));
    assert_filled(s->buffer, 2);
}

static void a_switch_of_streams_keeps_the_order_and_does_not_wait(void **state) {
    struct scene *s = *state;
    const bool held = close_gate(s->context, &s->gate);
    assert_ok(quern_buffer_fill(s->buffer, 0, 1, BYTES, NULL));
    assert_ok(quern_context_switch_stream(s->context, s->stream));
    assert_ptr_equal(s->context->stream, s->stream);
    assert_second_fill_comes_last(s, held);
}

static void pooled_memory_is_used_on_another_stream_in_order_and_without_a_wait(void **state) {
    struct scene *s = *state;
    const bool held = close_gate(s->context, &s->gate);
    assert_ok(quern_buffer_fill(s->buffer, 0, 1, BYTES, NULL));
    quern_buffer_destroy(s->buffer);
    assert_int_equal(s->context->memory.pooled, BYTES);
    assert_ok(quern_buffer_create(s->context, BYTES, &s->buffer));
    assert_int_equal(s->context->memory.pooled, 0);
    assert_second_fill_comes_last(s, held);
}

static void a_new_stream_starts_after_the_working_stream(void **state) {
    struct scene *s = *state;
    quern_stream_destroy(s->stream);
    const bool held = close_gate(s->context, &s->gate);
    assert_ok(quern_buffer_fill(s->buffer, 0, 1, BYTES, NULL));
    assert_ok(quern_stream_create(s->context, &s->stream));
    assert_second_fill_comes_last(s, held);
}

static void the_host_programs_opencl_calls_reach_a_buffer(void **state) {
    struct scene *s = *state;
    void *memory = NULL, *queue = NULL;
    uint64_t offset = 1;
    if (!is_on(s->context, "opencl")) {
        assert_refused(quern_buffer_opencl(s->buffer, &memory, &offset), QUERN_INVALID, "not an OpenCL");
        return;
    }
    assert_ok(quern_buffer_opencl(s->buffer, &memory, &offset));
    assert_ok(quern_stream_native(s->context, NULL, &queue));
    assert_int_equal(OPENCL(int, "clEnqueueFillBuffer", void *, void *, const void *, size_t, size_t, size_t,
                            unsigned, void *, void *)(queue, memory, "\7", 1, offset, BYTES, 0, NULL, NULL),
                     0);
    assert_filled(s->buffer, 7);
}

static void the_callers_memory_is_pinned_once_and_stays_its_own(void **state) {
    struct scene *s = *state;
    uint8_t *block = test_malloc(BYTES + 3), *data = block + 3;
    memset(data, 5, BYTES);
    for (int round = 0; round < 2; round++) {
        assert_ok(quern_pinned_wrap(s->context, data, BYTES));
        assert_int_equal(qn_is_pinned(s->context, data + 9), s->context->backend->pin_in_place != NULL);
        assert_refused(quern_pinned_wrap(s->context, block, 4), QUERN_INVALID, "pinned already");
        assert_ok(quern_buffer_write(s->buffer, 0, data, BYTES, s->stream));
        quern_pinned_destroy(s->context, data);
        assert_filled(s->buffer, 5);
    }
    assert_refused(quern_pinned_wrap(s->context, data, 0), QUERN_INVALID, "empty");
    test_free(block);
}

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static void a_device_tells_its_identity_and_its_limits(void **state) {
    const struct scene *s = *state;
    const quern_device_info *info = quern_context_device(s->context);
    quern_device_details details;
    assert_ok(quern_device_describe(info->id, &details));
    assert_memory_equal(&details, quern_context_details(s->context), sizeof details);
    assert_true(matches(details.uuid, "^([0-9a-f]{8}(-[0-9a-f]{4}){4}[0-9a-f]{8})?$"));
    assert_true(matches(details.pci_address, "^([0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}[.][0-7])?$"));
    assert_true(details.largest_group >= 64 && details.shared_bytes >= 16384);
    if (is_on(s->context, "cuda"))
        assert_true(details.uuid[0] && details.pci_address[0] && details.wave_width == 32);
    assert_true(info->is_gpu || details.wave_width == 1);
    assert_refused(quern_device_describe("abacus", &details), QUERN_INVALID, "not a device's name");
}

/* Operations as text: "outer(inner())". */
struct record {
    char text[4096];
    double seconds;
};

static void append(struct record *record, const char *name, char bracket) {
    const size_t length = strlen(record->text);
    snprintf(record->text + length, sizeof record->text - length, "%s%c", name, bracket);
}

static bool begin_unless_write(void *record, const char *name) {
    if (strcmp(name, "quern_buffer_write") == 0)
        return false;
    append(record, name, '(');
    return true;
}

static void end(void *record, const char *name, double seconds) {
    (void)name;
    append(record, "", ')');
    ((struct record *)record)->seconds = seconds;
}

static void operations_nest_and_end_even_if_they_fail(void **state) {
    struct scene *s = *state;
    struct record record = {0};
    quern_uhash_digest hash;
    assert_ok(quern_context_observe(s->context, &(quern_observer){begin_unless_write, end, false, &record}));
    assert_ok(quern_uhash_with(s->context, (quern_uhash_function){0}, "header", 6, 1, &hash));
    assert_true(matches(record.text, "^quern_uhash_with\\(.*quern_uhash_batch\\(.*\\)\\)$"));
    assert_true(record.seconds > 0);

    record = (struct record){0};
    const quern_slice odd = {s->buffer, 0, 3};
    assert_ok(quern_buffer_write(s->buffer, 0, "abc", 3, NULL));
    assert_refused(quern_field_add(QUERN_M31, odd, odd, odd), QUERN_INVALID, "");
    assert_ok(quern_context_observe(s->context, NULL));
    assert_ok(quern_buffer_fill(s->buffer, 0, 0, BYTES, NULL));
    assert_string_equal(record.text, "quern_field_add()");
}

static void an_observer_that_waits_times_finished_work(void **state) {
    struct scene *s = *state;
    struct record record = {0};
    quern_buffer *large = NULL;
    bool happened = false;
    assert_ok(quern_buffer_create(s->context, 1 << 25, &large));
    assert_ok(quern_buffer_fill(large, 0, 1, 1 << 25, NULL));
    assert_ok(quern_event_record(s->event, NULL));
    assert_ok(
        quern_context_observe(s->context, &(quern_observer){.end = end, .waits = true, .user = &record}));
    assert_ok(quern_buffer_fill(s->buffer, 0, 1, BYTES, NULL));
    assert_ok(quern_event_poll(s->event, &happened));
    assert_true(happened);
    assert_string_equal(record.text, ")");
    quern_buffer_destroy(large);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(an_event_is_polled_and_calls_back_only_when_its_work_is_done),
        TEST(destroying_an_event_waits_for_its_callbacks),
        TEST(a_switch_of_streams_keeps_the_order_and_does_not_wait),
        TEST(pooled_memory_is_used_on_another_stream_in_order_and_without_a_wait),
        TEST(a_new_stream_starts_after_the_working_stream),
        TEST(the_host_programs_opencl_calls_reach_a_buffer),
        TEST(the_callers_memory_is_pinned_once_and_stays_its_own),
        TEST(a_device_tells_its_identity_and_its_limits),
        TEST(operations_nest_and_end_even_if_they_fail),
        TEST(an_observer_that_waits_times_finished_work),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
