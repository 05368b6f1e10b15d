/* What the device layer promises of commitments and WHIR. tests/runtime/test_faults.c fails their
 * allocations. */
#include "modules/whir_sums.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"
#include "tests/support/whir_jobs.h"
#include "workloads/openvm/commit/commit.h"
#include "workloads/openvm/whir/whir.h"

enum { LOG_HEIGHT = 10, WIDTH = 9 };

static void assert_right(const struct whir_job *job, quern_context *plain) {
    struct whir_job again = whir_job_of(LOG_HEIGHT, WIDTH);
    assert_ok(run_whir_job(&again, plain));
    assert_memory_equal(&job->digest, &again.digest, sizeof again.digest);
}

static quern_memory_stats memory_of(quern_context *context) {
    quern_memory_stats memory;
    assert_ok(quern_context_memory(context, &memory));
    return memory;
}

static void any_budget_gives_the_same_proof(void **state) {
    for (uint64_t budget = 4 << 10; budget <= 1 << 20; budget += budget / 2) {
        struct meddler meddler = {0};
        struct whir_job job = whir_job_of(LOG_HEIGHT, WIDTH);
        quern_context *context =
            meddled_context(&meddler, (quern_options){.memory_limit = budget, .guard_buffers = true});
        assert_ok(run_whir_job(&job, context));
        assert_right(&job, *state);
        assert_true(budget > qn_commit_need(&job.params, WIDTH, 1) || quern_context_fallback(context));
        assert_true(memory_of(context).peak <= budget);
        assert_int_equal(memory_of(context).in_use, 0);
        assert_ok(quern_context_check_guards(context));
        quern_context_destroy(context);
    }
}

static void the_stated_needs_are_just_enough(void **state) {
    struct whir_job job = whir_job_of(LOG_HEIGHT, WIDTH);
    quern_context *context = context_with((quern_options){.on_pressure = QUERN_FAIL});
    assert_ok(open_whir_job(&job, context));
    const uint64_t traces = memory_of(context).in_use;
    context->memory.limit = traces + qn_commit_need(&job.params, WIDTH, 1) - 1;
    assert_refused(commit_whir_job(&job), QUERN_NO_MEMORY, "");
    context->memory.limit++;
    assert_ok(commit_whir_job(&job));
    context->memory.limit =
        traces + qn_commit_tree_need(&job.params) + qn_whir_need(&job.params, WIDTH, 1) - 1;
    quern_context_trim(context);
    assert_refused(prove_whir_job(&job), QUERN_NO_MEMORY, "");
    context->memory.limit++;
    assert_ok(prove_whir_job(&job));
    assert_right(&job, *state);
    close_whir_job(&job);
    quern_context_destroy(context);
}

static void a_segments_phases_fit_8_gib_beside_its_traces(void **state) {
    (void)state;
    quern_openvm_params params;
    assert_ok(quern_openvm_standard_params(QUERN_OPENVM_APPLICATION, &params));
    assert_in_range(qn_commit_need(&params, 22, 34), 0, (uint64_t)7 << 29);
    assert_in_range(qn_whir_need(&params, 22, 34), 0, (uint64_t)1 << 30);
}

/* A CPU that flips a bit of each opening, which no later step would notice. */
static quern_status open_wrongly(void *device, void *stream, const struct qn_launch *launch) {
    const quern_status status = qn_backend_cpu.launch(device, stream, launch);
    if (launch->kernel == &qn_kernel_whir_sums_open)
        *(uint32_t *)qn_address(launch->buffers[0]) ^= 1;
    return status;
}

static void a_wrong_device_is_caught_by_the_known_answer_and_by_the_cross_check(void **state) {
    quern_context *context = context_with((quern_options){.device = "cpu", .cross_check = "cpu:baseline"});
    struct qn_backend wrong = qn_backend_cpu;
    wrong.launch = open_wrongly;
    for (int trusted = 0; trusted < 2; trusted++) {
        struct whir_job job = whir_job_of(LOG_HEIGHT, WIDTH), again = job;
        context->backend = &wrong;
        assert_refused(run_whir_job(&job, context), QUERN_MISMATCH,
                       trusted ? "cpu:baseline" : "known-answer");
        context->backend = &qn_backend_cpu;
        assert_ok(run_whir_job(&again, context));
        assert_right(&again, *state);
    }
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_budget_gives_the_same_proof),
        cmocka_unit_test(the_stated_needs_are_just_enough),
        cmocka_unit_test(a_segments_phases_fit_8_gib_beside_its_traces),
        cmocka_unit_test(a_wrong_device_is_caught_by_the_known_answer_and_by_the_cross_check),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
