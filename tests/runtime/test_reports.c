/* What a context tells its caller: messages, and fallbacks. */
#include "runtime/memory.h"
#include "tests/support/meddler.h"
#include "tests/support/slice_jobs.h"
#include "tests/support/testing.h"

static void messages_keep_text_and_escape_the_rest(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"π/2 \xF0\x9F\x99\x82\ta\n", "π/2 \xF0\x9F\x99\x82\ta\n"},
        {"\033[2J\a\r\x7F", "\\x1b[2J\\x07\\x0d\\x7f"},
        {"\xC2\x9B", "\\xc2\\x9b"},                              /* CSI, as a character */
        {"\x9B", "\\x9b"},                                       /* and as a byte */
        {"\xC0\x9B \xED\xA0\x80", "\\xc0\\x9b \\xed\\xa0\\x80"}, /* an overlong ESC, and a surrogate */
        {"cut \xE2\x82", "cut \\xe2\\x82"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        qn_set_error("%s", cases[k][0]);
        assert_string_equal(quern_error(), cases[k][1]);
        qn_set_error("%s", quern_error());
        assert_string_equal(quern_error(), cases[k][1]);
    }
}

static void count_warnings(void *count, quern_log_level level, const char *message) {
    (void)message;
    *(int *)count += level == QUERN_LOG_WARNING;
}

static uint64_t run_all_jobs(quern_context *context) {
    uint64_t count = 0, digest;
    for (; slice_jobs[count].name; count++)
        assert_ok(run_slice_job(&slice_jobs[count], context, &digest));
    return count;
}

/* The kinds are parking, streaming and the CPU. */
static void fallbacks_are_all_counted_but_each_kind_is_one_warning(void **state) {
    (void)state;
    struct meddler meddler = {0};
    int warnings = 0;
    quern_context *context = meddled_context(
        &meddler,
        (quern_options){.device = "cpu", .memory_limit = 256, .log = count_warnings, .user = &warnings});
    assert_int_equal(quern_context_cpu_runs(context), 0);
    const uint64_t jobs = run_all_jobs(context);
    assert_true(quern_context_cpu_runs(context) >= jobs);
    assert_in_range(warnings, 1, 3);
    quern_context_destroy(context);
}

static void a_fallback_of_the_cross_checks_device_is_reported(void **state) {
    (void)state;
    int warnings = 0;
    quern_context *context = context_with((quern_options){
        .device = "cpu", .cross_check = "cpu:baseline", .log = count_warnings, .user = &warnings});
    const struct qn_backend with_own_memory = qn_backend_cpu;
    context->twin->backend = &with_own_memory;
    context->twin->memory.limit = 256;
    uint64_t digest;
    assert_ok(run_slice_job(&slice_jobs[0], context, &digest));
    assert_true(warnings > 0 && quern_context_cpu_runs(context) > 0);
    assert_non_null(strstr(quern_context_fallback(context), "in the cross-check"));
    quern_context_destroy(context);
}

/* Four buffers fit. The first is used again, so the second has been idle longest. */
static void the_idlest_buffer_is_parked_first(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 1024});
    quern_buffer *buffers[6];
    for (int k = 0; k < 4; k++)
        assert_ok(quern_buffer_create(context, 256, &buffers[k]));
    assert_ok(quern_buffer_fill(buffers[0], 0, 1, 256, NULL));
    assert_null(quern_context_fallback(context));
    assert_ok(quern_buffer_create(context, 2048, &buffers[4]));
    assert_non_null(quern_context_fallback(context));
    assert_ok(quern_buffer_create(context, 512, &buffers[5]));
    for (int k = 0; k < 6; k++) {
        assert_int_equal(buffers[k]->parked != NULL, k == 1 || k == 2 || k == 4);
        quern_buffer_destroy(buffers[k]);
    }
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_keep_text_and_escape_the_rest),
        cmocka_unit_test(fallbacks_are_all_counted_but_each_kind_is_one_warning),
        cmocka_unit_test(a_fallback_of_the_cross_checks_device_is_reported),
        cmocka_unit_test(the_idlest_buffer_is_parked_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
