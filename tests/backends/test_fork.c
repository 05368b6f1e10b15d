/* The child of a fork, with a real driver: that of the device under test or, if that is the CPU, OpenCL's. */
#include "quern/uhash.h"
#include "runtime/memory.h"
#include "tests/support/testing.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 8 << 20 }; /* enough to be staged, where a card stages uploads */

/* cmocka's assertions would run the remaining tests in the child. */
#define EXPECT(condition)                                                                                    \
    ((condition) ? (void)0 : (print_error("line %d: %s\n", __LINE__, quern_error()), _exit(1)))

static char data[BYTES];
static const char *device;
static quern_context *context;
static quern_buffer *buffer, *parked;
static quern_stream *stream;
static quern_event *event;
static void *pinned;

static void in_child(void (*work)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        alarm(60);
        work();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static bool blames_the_fork(quern_status status) {
    return status == QUERN_DEVICE && strstr(quern_error(), "forked");
}

static void destroy_all(void) {
    quern_pinned_destroy(context, pinned);
    quern_event_destroy(event);
    quern_stream_destroy(stream);
    quern_buffer_destroy(buffer);
    quern_buffer_destroy(parked);
    quern_context_destroy(context);
}

static void make_contexts(void) {
    quern_context *fresh = NULL;
    quern_uhash_digest hash;
    EXPECT(blames_the_fork(quern_context_create(&(quern_options){.device = device}, &fresh)));
    EXPECT(blames_the_fork(quern_devices(device, NULL, 0, &(size_t){0})));
    EXPECT(quern_context_create(&(quern_options){.device = "auto"}, &fresh) == QUERN_OK && qn_is_host(fresh));
    EXPECT(quern_uhash(fresh, "", 0, 0, &hash) == QUERN_OK);
    quern_context_destroy(fresh);
}

static void use_what_was_inherited(void) {
    quern_buffer *fresh = NULL;
    quern_uhash_digest hash;
    double seconds = 0;
    EXPECT(blames_the_fork(quern_buffer_create(context, 64, &fresh)));
    EXPECT(blames_the_fork(quern_buffer_write(buffer, 0, data, BYTES, NULL)));
    EXPECT(blames_the_fork(quern_buffer_read(buffer, 0, data, BYTES, NULL)));
    EXPECT(blames_the_fork(quern_buffer_read(parked, 0, data, BYTES, NULL)));
    EXPECT(blames_the_fork(quern_buffer_fill(buffer, 0, 1, BYTES, stream)));
    EXPECT(blames_the_fork(quern_buffer_copy(buffer, 0, buffer, 64, 64, NULL)));
    EXPECT(blames_the_fork(quern_context_memory(context, &(quern_memory_stats){0})));
    EXPECT(blames_the_fork(quern_pinned_create(context, 64, &(void *){NULL})));
    EXPECT(blames_the_fork(quern_event_elapsed(event, event, &seconds)));
    EXPECT(blames_the_fork(quern_event_record(event, stream)));
    EXPECT(blames_the_fork(quern_uhash(context, "", 0, 0, &hash)));
    EXPECT(blames_the_fork(quern_context_wait(context)));
    qn_secrets_begin(context);
    qn_secrets_end(context);
    destroy_all();
}

static void a_child_is_refused_and_its_parent_goes_on(void **state) {
    (void)state;
    context = context_with((quern_options){0});
    device = qn_is_host(context) ? "opencl" : context->backend->name;
    quern_context_destroy(context);
    if (quern_context_create(&(quern_options){.device = device, .memory_limit = BYTES + 4096}, &context) !=
        QUERN_OK) {
        print_message("skipped: %s\n", quern_error());
        skip();
    }
    assert_ok(quern_buffer_create(context, BYTES, &parked));
    assert_ok(quern_buffer_create(context, BYTES, &buffer));
    assert_ok(quern_stream_create(context, &stream));
    assert_ok(quern_event_create(context, &event));
    assert_ok(quern_pinned_create(context, 64, &pinned));
    assert_ok(quern_buffer_write(buffer, 0, data, BYTES, NULL));
    assert_ok(quern_buffer_fill(buffer, 0, 7, BYTES, NULL));
    assert_ok(quern_event_record(event, NULL));

    in_child(make_contexts);
    in_child(use_what_was_inherited);
    assert_ok(quern_buffer_read(buffer, 0, data, BYTES, NULL));
    assert_true(data[0] == 7 && data[BYTES - 1] == 7);
    destroy_all();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_child_is_refused_and_its_parent_goes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
