/* What the device layer promises of every call on slices: the same result under a small budget, a peak within
 * the stated need, and a cross-check that notices a wrong device. The workloads' own tests check
 * the results. */
#include "runtime/memory.h"
#include "tests/support/meddler.h"
#include "tests/support/slice_jobs.h"
#include "tests/support/testing.h"

#include <inttypes.h>

static uint64_t digest_on(quern_context *context, const struct slice_job *job) {
    uint64_t digest = 0;
    if (run_slice_job(job, context, &digest) != QUERN_OK)
        fail_msg("%s: %s", job->name, quern_error());
    return digest;
}

/* Budgets of nearly nothing, and of one of the job's two buffers. A job that uses one buffer or none may
 * stay. */
static void a_small_budget_gives_the_same_result_and_says_so(void **state) {
    const uint64_t budgets[] = {256, (uint64_t)SLOTS / 2 * SLOT_BYTES};
    for (int k = 0; k < 2; k++) {
        struct meddler meddler = {0};
        quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = budgets[k]});
        for (const struct slice_job *job = slice_jobs; job->name; job++) {
            quern_memory_stats memory;
            context->fallback[0] = '\0';
            if (digest_on(context, job) != digest_on(*state, job))
                fail_msg("%s differs under a budget of %" PRIu64 " bytes", job->name, budgets[k]);
            if (k == 0 && !strstr(context->fallback, "ran on the CPU"))
                fail_msg("%s reported '%s'", job->name, context->fallback);
            assert_ok(quern_context_memory(context, &memory));
            assert_true(memory.peak <= budgets[k]);
        }
        quern_context_destroy(context);
    }
}

static void a_cross_check_agrees(void **state) {
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    for (const struct slice_job *job = slice_jobs; job->name; job++)
        assert_int_equal(digest_on(context, job), digest_on(*state, job));
    quern_context_destroy(context);
}

static void the_peak_stays_within_the_stated_need(void **state) {
    for (const struct slice_job *job = slice_jobs; job->name; job++) {
        struct workspace space;
        quern_memory_stats before, after;
        assert_ok(workspace_open(&space, *state, false));
        quern_context_trim(*state);
        assert_ok(quern_context_memory(*state, &before));
        assert_ok(job->run(&space));
        assert_ok(quern_context_memory(*state, &after));
        if (after.peak > before.in_use + space.need)
            fail_msg("%s took %" PRIu64 " bytes, not %" PRIu64, job->name, after.peak - before.in_use,
                     space.need);
        workspace_close(&space);
    }
}

/* A CPU on which one word is stuck, whether a kernel reads it or writes it. */
static uint32_t *stuck;

static quern_status launch_with_stuck_word(void *device, void *stream, const struct qn_launch *launch) {
    *stuck = 12345;
    const quern_status status = qn_backend_cpu.launch(device, stream, launch);
    *stuck = 12345;
    return status;
}

static void the_cross_check_catches_a_wrong_word(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu", .cross_check = "cpu:baseline"});
    struct qn_backend wrong = qn_backend_cpu;
    wrong.launch = launch_with_stuck_word;
    for (const struct slice_job *job = slice_jobs; job->name; job++) {
        if (strcmp(job->name, "grind") == 0 || strstr(job->name, "_host")) /* they have no slices */
            continue;
        struct workspace space;
        digest_on(context, job); /* passes the known-answer test */
        assert_ok(workspace_open(&space, context, false));
        const struct qn_span span = space.buffers[0]->span;
        stuck = (uint32_t *)((char *)span.memory + span.offset);
        context->backend = &wrong;
        const quern_status status = job->run(&space);
        context->backend = &qn_backend_cpu;
        if (status != QUERN_MISMATCH || !strstr(quern_error(), "on cpu:baseline"))
            fail_msg("%s gave status %d: %s", job->name, status, quern_error());
        workspace_close(&space);
    }
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_budget_gives_the_same_result_and_says_so),
        cmocka_unit_test(a_cross_check_agrees),
        cmocka_unit_test(the_peak_stays_within_the_stated_need),
        cmocka_unit_test(the_cross_check_catches_a_wrong_word),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
