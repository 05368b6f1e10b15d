/* What the device layer promises of a stacked reduction. tests/runtime/test_faults.c fails
 * its allocations. */
#include "runtime/memory.h"
#include "support/bits.h"
#include "tests/support/meddler.h"
#include "tests/support/stacked_jobs.h"
#include "tests/support/testing.h"

/* 1.1 MiB of traces, with pieces both narrower and wider than a window. */
static const struct stacked_case example = {
    .l_skip = 3,
    .n_stack = 9,
    .shapes = {{11, 70, true, 0}, {7, 1000, false, 0}, {1, 5, true, 0}, {9, 30, true, 1}}};

static void assert_same_proof(quern_context *context, struct stacked_case *it, quern_context *plain) {
    struct stacked_case again = example;
    quern_babybear4 digests[2], wanted[2];
    assert_ok(prove_stacked_case(it, context, digests));
    assert_ok(run_stacked_case(&again, plain, wanted));
    assert_memory_equal(digests, wanted, sizeof wanted);
}

static quern_memory_stats memory_of(quern_context *context) {
    quern_memory_stats memory;
    assert_ok(quern_context_memory(context, &memory));
    return memory;
}

static void a_job_over_the_budget_streams_or_leaves_for_the_cpu(void **state) {
    for (uint64_t budget = 4 << 10; budget <= 1 << 20; budget *= 2) {
        struct meddler meddler = {0};
        struct stacked_case it = example;
        quern_context *context =
            meddled_context(&meddler, (quern_options){.memory_limit = budget, .guard_buffers = true});
        assert_ok(open_stacked_case(&it, context));
        assert_ok(quern_stacked_prove(context, &it.job, &(quern_sponge){0}, it.proof, it.sizes.proof, it.u));
        assert_non_null(
            strstr(quern_context_fallback(context), budget < it.sizes.need ? "ran on the CPU" : "streams"));
        assert_same_proof(context, &it, *state);
        assert_true(memory_of(context).peak <= budget);
        assert_ok(quern_context_check_guards(context));
        close_stacked_case(&it);
        quern_context_destroy(context);
    }
}

static void parked_traces_return_when_there_is_room(void **state) {
    struct meddler meddler = {0};
    struct stacked_case it = example;
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 2 << 20});
    quern_buffer *other = NULL;
    assert_ok(open_stacked_case(&it, context));
    assert_ok(quern_buffer_create(context, 2 << 20, &other));
    assert_non_null(it.traces[0].values.buffer->parked);
    assert_same_proof(context, &it, *state);
    assert_int_equal(memory_of(context).parked, 2 << 20);
    quern_buffer_destroy(other);
    close_stacked_case(&it);
    quern_context_destroy(context);
}

static void a_trace_that_another_job_parks_between_rounds_comes_back(void **state) {
    struct meddler meddler = {0};
    struct stacked_case it = example;
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 2 << 20});
    quern_stacked *prover = NULL;
    quern_babybear4 lambda, openings[80];
    assert_ok(open_stacked_case(&it, context));
    assert_same_proof(context, &it, *state);
    assert_ok(quern_sponge_sample(&(quern_sponge){0}, lambda.c, 4));
    assert_ok(quern_stacked_create(context, &it.job, lambda, &prover));
    quern_buffer *buffers[2] = {it.traces[0].values.buffer};
    struct qn_hold other;
    assert_ok(quern_buffer_create(context, 2 << 20, &buffers[1]));
    assert_ok(qn_hold_begin(context, buffers, 2, &other));
    qn_hold_end(&other);
    assert_non_null(buffers[0]->parked);
    for (unsigned round = 0; round <= it.n_stack; round++)
        assert_ok(quern_stacked_fold(prover, it.u[round]));
    assert_ok(quern_stacked_openings(prover, openings));
    assert_memory_equal(openings, it.proof + it.sizes.proof - it.sizes.openings,
                        it.sizes.openings * sizeof *openings);
    quern_stacked_destroy(prover);
    quern_buffer_destroy(buffers[1]);
    close_stacked_case(&it);
    quern_context_destroy(context);
}

/* Borrowed memory is outside the budget, and can never be parked. */
static void the_callers_own_memory_is_read_where_it_is(void **state) {
    if (!((quern_context *)*state)->backend->native_handles)
        skip();
    for (int tight = 0; tight < 2; tight++) {
        struct meddler meddler = {0};
        struct stacked_case it = example;
        assert_ok(open_stacked_case(&it, *state));
        const struct stacked_case owned = it;
        quern_context *context =
            meddled_context(&meddler, (quern_options){.memory_limit = tight ? 1 : it.sizes.need});
        for (quern_stacked_trace *trace = it.traces; trace->width; trace++) {
            void *pointer = NULL;
            assert_ok(quern_buffer_pointer(trace->values.buffer, &pointer));
            assert_ok(quern_buffer_wrap(context, pointer, trace->values.bytes, &trace->values.buffer));
        }
        assert_same_proof(context, &it, *state);
        assert_int_equal(quern_context_fallback(context) != NULL, tight);
        for (quern_stacked_trace *trace = it.traces; trace->width; trace++)
            quern_buffer_destroy(trace->values.buffer);
        it = owned;
        close_stacked_case(&it);
        quern_context_destroy(context);
    }
}

static void the_stated_need_is_just_enough(void **state) {
    struct stacked_case it = example;
    quern_context *context = context_with((quern_options){.on_pressure = QUERN_FAIL});
    assert_ok(open_stacked_case(&it, context));
    context->memory.limit = memory_of(context).in_use + it.sizes.need - 1;
    assert_refused(prove_stacked_case(&it, context, it.u), QUERN_NO_MEMORY, "");
    context->memory.limit++;
    assert_same_proof(context, &it, *state);
    close_stacked_case(&it);
    quern_context_destroy(context);
}

static void the_benchmarks_need_under_half_their_traces(void **state) {
    (void)state;
    const quern_stacked_trace traces[] = {{{0}, 20, 256, true}, {{0}, 16, 64, true}};
    const quern_babybear4 r[CASE_VARIABLES] = {0};
    for (unsigned i = 0; i < 2; i++) {
        const unsigned l_skip = 4 - 2 * i;
        const quern_stacked_job job = {l_skip, 17, &(quern_stacked_commitment){traces + i, 1},
                                       1,      r,  1 + traces[i].log_height - l_skip};
        quern_stacked_sizes sizes;
        assert_ok(quern_stacked_measure(&job, &sizes, NULL));
        assert_true(sizes.need <= (uint64_t)2 * traces[i].width << traces[i].log_height);
    }
}

/* A CPU that flips a bit at the start of each kernel's output. */
static quern_status launch_wrongly(void *device, void *stream, const struct qn_launch *launch) {
    const quern_status status = qn_backend_cpu.launch(device, stream, launch);
    *(uint32_t *)((char *)launch->buffers[3].memory + launch->buffers[3].offset) ^= 1;
    return status;
}

static void a_wrong_device_is_caught_by_the_known_answer_and_by_the_cross_check(void **state) {
    quern_context *context = context_with((quern_options){.device = "cpu", .cross_check = "cpu:baseline"});
    struct qn_backend wrong = qn_backend_cpu;
    wrong.launch = launch_wrongly;
    struct stacked_case it = example;
    assert_ok(open_stacked_case(&it, context));
    for (int trusted = 0; trusted < 2; trusted++) {
        context->backend = &wrong;
        assert_refused(prove_stacked_case(&it, context, it.u), QUERN_MISMATCH,
                       trusted ? "on cpu:baseline" : "known-answer");
        context->backend = &qn_backend_cpu;
        assert_same_proof(context, &it, *state);
    }
    close_stacked_case(&it);
    quern_context_destroy(context);
}

static bool only_at_the_start(void *user, const char *stage, double done) {
    (void)user, (void)stage;
    return done == 0;
}

static void a_cancelled_prover_refuses_to_go_on(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.progress = only_at_the_start});
    struct stacked_case it = example;
    quern_stacked *prover = NULL;
    quern_sponge sponge = {0};
    assert_ok(open_stacked_case(&it, context));
    assert_ok(quern_stacked_create(context, &it.job, it.r[0], &prover));
    assert_refused(quern_stacked_fold(prover, it.r[1]), QUERN_CANCELLED, "");
    assert_refused(quern_stacked_round(prover, it.proof), QUERN_INVALID, "start again");
    quern_stacked_destroy(prover);
    assert_refused(quern_stacked_prove(context, &it.job, &sponge, it.proof, it.sizes.proof, it.u),
                   QUERN_CANCELLED, "");
    assert_memory_equal(&sponge, &(quern_sponge){0}, sizeof sponge);
    close_stacked_case(&it);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_over_the_budget_streams_or_leaves_for_the_cpu),
        cmocka_unit_test(parked_traces_return_when_there_is_room),
        cmocka_unit_test(a_trace_that_another_job_parks_between_rounds_comes_back),
        cmocka_unit_test(the_callers_own_memory_is_read_where_it_is),
        cmocka_unit_test(the_stated_need_is_just_enough),
        cmocka_unit_test(the_benchmarks_need_under_half_their_traces),
        cmocka_unit_test(a_wrong_device_is_caught_by_the_known_answer_and_by_the_cross_check),
        cmocka_unit_test(a_cancelled_prover_refuses_to_go_on),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
