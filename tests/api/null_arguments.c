/* No public function crashes on a NULL argument. null_calls.py writes the calls, from the headers. Each runs
 * in a process of its own, as it may change or destroy the fixtures. */
#include "null_calls.inc" /* the public headers, while CALL is not defined */
#include "tests/support/testing.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 12, SLICE_BYTES = 256, ZERO_WORDS = 8192 };

static quern_context *context;
static quern_slice slices[MOST_ARGUMENTS];
static quern_secure_column columns[2];
static quern_stream *stream;
static quern_event *event;
static quern_group *group;
static quern_sim *sim;
static quern_circuit *circuit;
static quern_uhasher *hasher;
static quern_ntt_domain *domain;

static void *zeros(int argument) {
    static uint64_t words[MOST_ARGUMENTS][ZERO_WORDS];
    return words[argument];
}

static quern_status do_nothing(quern_context *rank, void *user) {
    (void)rank, (void)user;
    return QUERN_OK;
}

static int make_fixtures(void **state) {
    (void)state;
    static const char program[] = "qubit[2] q; bit[2] c; c = measure q;";
    const quern_options options = {.device = "cpu", .threads = 1, .guard_buffers = true};
    context = context_with(options);
    for (int k = 0; k < MOST_ARGUMENTS; k++) {
        slices[k].bytes = SLICE_BYTES;
        assert_ok(quern_buffer_create(context, SLICE_BYTES, &slices[k].buffer));
        assert_ok(quern_buffer_fill(slices[k].buffer, 0, 0, SLICE_BYTES, NULL));
    }
    memcpy(columns, slices + MOST_ARGUMENTS - 8, sizeof columns);
    assert_ok(quern_stream_create(context, &stream));
    assert_ok(quern_event_create(context, &event));
    assert_ok(quern_event_record(event, NULL));
    assert_ok(quern_group_create(&options, &group));
    assert_ok(quern_sim_create(context, 2, QUERN_COMPLEX128, &sim));
    assert_ok(quern_qasm_parse(program, strlen(program), "test", NULL, &circuit));
    assert_ok(quern_uhasher_create(context, &hasher));
    assert_ok(quern_ntt_domain_create(context, 3, quern_fr_root_of_unity(5, 3), &domain));
    return 0;
}

static int destroy_fixtures(void **state) {
    (void)state;
    quern_ntt_domain_destroy(domain);
    quern_uhasher_destroy(hasher);
    quern_circuit_destroy(circuit);
    quern_sim_destroy(sim);
    quern_group_destroy(group);
    quern_event_destroy(event);
    quern_stream_destroy(stream);
    for (int k = 0; k < MOST_ARGUMENTS; k++)
        quern_buffer_destroy(slices[k].buffer);
    quern_context_destroy(context);
    return 0;
}

static int calls, crashes;

/* True in a new process, which is to make the call. The parent waits for that, and counts. */
static bool in_child(const char *call) {
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the tests */
        return true;
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    calls++;
    crashes += status != 0;
    if (status != 0)
        print_error("%s crashed\n", call);
    return false;
}

#define CALL(call) (void)(in_child(#call) && (call, _exit(0), true));

static void no_call_crashes(void **state) { // NOLINT(readability-function-size)
    (void)state;
#include "null_calls.inc"
    assert_true(calls > 300);
    assert_int_equal(crashes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_call_crashes)};
    return cmocka_run_group_tests(tests, make_fixtures, destroy_fixtures);
}
