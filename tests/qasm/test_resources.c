/* Input within the stated limits takes a small stack and linear time, and results that do not fit the host
 * are refused. */
#include "support/error.h"
#include "tests/qasm/circuits.h"

#include <pthread.h>
#include <unistd.h>

/* musl's default for a thread. AddressSanitizer widens every frame. */
#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 512 << 10 };
#else
enum { STACK_BYTES = 128 << 10 };
#endif

static uint64_t host_bytes = UINT64_MAX; /* that the host has yet to give */

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, misc-use-internal-linkage): the linker's names
quern_status __wrap_qn_host_admit(uint64_t bytes);

quern_status __wrap_qn_host_admit(uint64_t bytes) {
    if (bytes > host_bytes)
        return qn_fail(QUERN_NO_MEMORY, "the host is full");
    host_bytes -= bytes;
    return QUERN_OK;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*, misc-use-internal-linkage)

static FILE *opened(FILE *stream) {
    assert_non_null(stream);
    if (!stream)
        abort(); /* the analyser does not know that the assertion ends the test */
    return stream;
}

static void write_nested(FILE *file, const char *opening, const char *middle, const char *closing) {
    enum { LEVELS = 1000 };
    for (int i = 0; i < LEVELS; i++)
        fputs(opening, file);
    fputs(middle, file);
    for (int i = 0; i < LEVELS; i++)
        fputs(closing, file);
}

/* Every kind of nesting at once. The innermost gate fills the simulator's queue, so passes run from there.
 * Only the last qubit ends as 1. */
static void write_deepest(FILE *file) {
    fputs(V3 "input int one; qubit[15] q; bit[15] c;\n"
             "gate g1 a, b { for int i in [1:20000] { cx a, b; h a; h a; } x a; }\n",
          file);
    for (int i = 2; i <= 256; i++)
        fprintf(file, "gate g%d a, b { g%d a, b; }\n", i, i - 1);
    fputs("gate i1 a { pow(0.5) @ x a; }\n", file);
    for (int i = 2; i <= 256; i++)
        fprintf(file, "gate i%d a { inv @ i%d a; }\n", i, i - 1);
    fputs("def f0() { i256 q[0]; }\n", file);
    for (int i = 1; i <= 1000; i++)
        fprintf(file, "def f%d() { f%d(); }\n", i, i - 1);
    fputs("f1000(); sx q[0]; int n = ", file);
    write_nested(file, "-(", "one", ")");
    fputs(";\n", file);
    write_nested(file, "if (n == 1) { for int k in [0:0] {", "g256 q[14], q[1];", "}}");
    fputs("c[1] = measure q[1]; reset q[1]; c = measure q;\n", file);
}

struct deep_run {
    char path[64];
    quern_counts *counts;
    char error[QN_MESSAGE_BYTES];
};

/* On the CPU: what a driver needs is not ours to promise. */
static void *run_deepest(void *argument) {
    struct deep_run *run = argument;
    const quern_qasm_options options = {.inputs = &(quern_qasm_input){"one", 0, "((((1))))"},
                                        .input_count = 1};
    quern_circuit *circuit = NULL;
    quern_context *context = NULL;
    quern_sim *sim = NULL;
    if (quern_qasm_load(run->path, &options, &circuit) ||
        quern_context_create(&(quern_options){.device = "cpu", .cross_check = "cpu:baseline"}, &context) ||
        quern_sim_create(context, 15, QUERN_COMPLEX128, &sim) ||
        quern_circuit_run(circuit, sim, 10, NULL, &run->counts))
        snprintf(run->error, sizeof run->error, "%s", quern_error());
    quern_sim_destroy(sim);
    quern_context_destroy(context);
    quern_circuit_destroy(circuit);
    return NULL;
}

static void the_deepest_circuit_runs_on_a_small_stack(void **state) {
    (void)state;
    enum { INCLUDES = 16 };
    char folder[] = "/tmp/quern-XXXXXX";
    struct deep_run run = {0};
    assert_non_null(mkdtemp(folder));
    for (int i = INCLUDES; i >= 0; i--) {
        snprintf(run.path, sizeof run.path, "%s/%d.qasm", folder, i);
        FILE *file = opened(fopen(run.path, "we"));
        if (i == INCLUDES)
            write_deepest(file);
        else
            fprintf(file, "include \"%d.qasm\";", i + 1);
        fclose(file);
    }
    pthread_attr_t attributes;
    pthread_t thread;
    assert_false(pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_BYTES) ||
                 pthread_create(&thread, &attributes, run_deepest, &run) || pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
    for (int i = 0; i <= INCLUDES; i++) {
        snprintf(run.path, sizeof run.path, "%s/%d.qasm", folder, i);
        unlink(run.path);
    }
    rmdir(folder);
    assert_string_equal(run.error, "");
    assert_int_equal(count_of(run.counts, "100000000000000"), 10);
    quern_counts_destroy(run.counts);
}

/* Steps stand for time. Many bits wait for another qubit all the while. */
static void a_measurement_takes_few_steps_in_a_wide_register(void **state) {
    enum { ROUNDS = 2000, BITS = 1 << 20 };
    const char *text = V3 "qubit[2] q; bit[1048576] c; x q;\n"
                          "for int i in [0:1999] c[500 * i + 2] = measure q[1];\n"
                          "for int i in [0:1999] { c[500 * i] = measure q[0]; x q[0]; }";
    quern_circuit *circuit = parse_with(text, &(quern_qasm_options){.max_steps = 100 * (uint64_t)ROUNDS});
    quern_counts *counts = run_once(*state, circuit, 1, 1);
    const char *key = counts->outcomes[0].key;
    for (int bit = 0; bit < BITS; bit++)
        assert_int_equal(key[BITS - 1 - bit] == '1',
                         bit < 500 * ROUNDS && (bit % 500 == 2 || bit % 1000 == 0));
    quern_counts_destroy(counts);
}

static void a_join_copies_each_part_once(void **state) {
    enum { PARTS = 20000 };
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = opened(open_memstream(&text, &bytes));
    fprintf(stream, "bit[3] c; { bit[%d] d; let reversed = d[%d]", PARTS, PARTS - 1);
    for (int i = PARTS - 1; i--;)
        fprintf(stream, i % 2 ? " ++ d[%d]" : " ++ d[{%d}]", i);
    fputs("; reversed[-1] = 1; c = d[0:2]; }", stream);
    fclose(stream);
    assert_always(*state, parse(text), "001", "a long join");
    free(text);
}

static void counts_that_do_not_fit_the_host_are_refused(void **state) {
    quern_circuit *circuit = parse(V3 "qubit[10] q; bit[20000] c; h q; c[0:9] = measure q;");
    quern_sim *sim = sim_for(*state, circuit);
    quern_counts *counts = NULL;
    SUCCEED(quern_circuit_apply(circuit, sim));
    host_bytes = 16 << 20;
    assert_int_equal(quern_circuit_run(circuit, sim, 20000, NULL, &counts), QUERN_NO_MEMORY);
    assert_non_null(strstr(quern_error(), "no room for the counts"));
    host_bytes = 32 << 20; /* the keys take 20 MB, once */
    SUCCEED(quern_circuit_run(circuit, sim, 20000, &(uint64_t){1}, &counts));
    assert_int_equal(counts->outcome_count, 1024);
    host_bytes = UINT64_MAX;
    quern_counts_destroy(counts);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deepest_circuit_runs_on_a_small_stack),
        cmocka_unit_test(a_measurement_takes_few_steps_in_a_wide_register),
        cmocka_unit_test(a_join_copies_each_part_once),
        cmocka_unit_test(counts_that_do_not_fit_the_host_are_refused),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
