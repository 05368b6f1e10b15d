/* What the device layer promises of a whole proof. tests/runtime/test_faults.c fails its allocations. */
#include "runtime/memory.h"
#include "tests/support/meddler.h"
#include "tests/support/openvm_jobs.h"
#include "tests/support/testing.h"

static quern_memory_stats memory_of(quern_context *context) {
    quern_memory_stats memory;
    assert_ok(quern_context_memory(context, &memory));
    return memory;
}

static void any_budget_gives_the_same_proof(void **state) {
    (void)state;
    for (uint64_t budget = 1 << 10; budget <= 4 << 20; budget *= 4) {
        struct meddler meddler = {0};
        struct openvm_job it;
        quern_context *context =
            meddled_context(&meddler, (quern_options){.memory_limit = budget, .guard_buffers = true});
        assert_ok(open_openvm_job(&it, openvm_case(0), context));
        assert_ok(prove_openvm_job(&it));
        assert_true(memory_of(context).peak <= budget);
        assert_true(budget > 1 << 10 || quern_context_fallback(context));
        assert_ok(quern_context_check_guards(context));
        close_openvm_job(&it);
        quern_context_destroy(context);
    }
}

/* Such memory cannot be parked, so the CPU gets copies. */
static void so_it_does_for_traces_in_the_callers_memory(void **state) {
    (void)state;
    struct meddler meddler = {0};
    struct openvm_job owner, it;
    quern_context *plain = context_with((quern_options){0}),
                  *context = meddled_context(&meddler, (quern_options){.memory_limit = 1});
    const bool has_pointers = plain->backend->native_handles;
    assert_ok(open_openvm_job(&owner, openvm_case(0), plain));
    assert_ok(open_openvm_job(&it, openvm_case(0), context));
    for (size_t k = 0; k < it.job.count && has_pointers; k += 1 + k % 2) {
        void *pointer = NULL;
        quern_slice *main = &it.traces[k].main;
        assert_ok(quern_buffer_pointer(owner.traces[k].main.buffer, &pointer));
        assert_ok(quern_buffer_wrap(context, pointer, main->bytes, &main->buffer));
    }
    assert_ok(prove_openvm_job(&it));
    assert_non_null(strstr(quern_context_fallback(context), "ran on the CPU"));
    for (size_t k = 0; k < it.job.count && has_pointers; k += 1 + k % 2)
        quern_buffer_destroy(it.traces[k].main.buffer);
    close_openvm_job(&it);
    close_openvm_job(&owner);
    quern_context_destroy(context);
    quern_context_destroy(plain);
    if (!has_pointers)
        skip();
}

/* Of a copy of them all. */
static uint64_t traces_need(const struct openvm_case *of) {
    uint64_t need = 0;
    for (size_t k = 0; k < of->air_count; k++)
        for (size_t part = 0; part < CASE_PARTS; part++)
            need += qn_buffer_need(of->airs[k].parts[part].count * sizeof(uint32_t));
    return need;
}

static void the_stated_need_is_enough(void **state) {
    (void)state;
    for (size_t number = 0; number < OPENVM_CASES; number++) {
        struct openvm_job it;
        quern_context *context = context_with((quern_options){.on_pressure = QUERN_FAIL});
        assert_ok(open_openvm_job(&it, openvm_case(number), context));
        assert_ok(prove_openvm_job(&it)); /* with its known-answer tests */
        context->memory.limit = memory_of(context).in_use + it.sizes.need;
        if (!context->backend->native_handles)
            context->memory.limit += traces_need(it.of);
        assert_ok(prove_openvm_job(&it));
        close_openvm_job(&it);
        quern_context_destroy(context);
    }
}

/* The pool counts too. The smaller blocks are the tree, and the programs of LogUp. */
static void a_proof_holds_one_large_block(void **state) {
    (void)state;
    struct openvm_job it;
    quern_context *context = context_with((quern_options){.device = "cpu"});
    assert_ok(open_openvm_job(&it, openvm_case(0), context));
    assert_ok(prove_openvm_job(&it)); /* with its known-answer tests */
    quern_context_trim(context);
    for (int again = 0; again < 2; again++) {
        assert_ok(prove_openvm_job(&it));
        assert_in_range(memory_of(context).pooled, it.sizes.need / 2, it.sizes.need + it.sizes.need / 8);
    }
    close_openvm_job(&it);
    quern_context_destroy(context);
}

static const char *spoiled; /* the kernel */

/* A CPU on which one kernel does nothing. */
static quern_status launch_wrongly(void *device, void *stream, const struct qn_launch *launch) {
    return strstr(launch->kernel->name, spoiled) ? QUERN_OK : qn_backend_cpu.launch(device, stream, launch);
}

static void a_wrong_device_gives_no_proof(void **state) {
    (void)state;
    struct qn_backend wrong = qn_backend_cpu;
    wrong.launch = launch_wrongly;
    for (const char *const *name =
             (const char *const[]){"later", "second_of_sums", "third_of_leaves", "fold", NULL};
         *name; name++) {
        quern_context *context = context_with((quern_options){.device = "cpu"});
        struct openvm_job it;
        assert_ok(open_openvm_job(&it, openvm_case(0), context));
        spoiled = *name;
        for (int trusted = 0; trusted < 2; trusted++) {
            context->backend = &wrong;
            assert_refused(prove_openvm_job(&it), QUERN_MISMATCH, trusted ? "contradicts" : "known-answer");
            context->backend = &qn_backend_cpu;
            assert_ok(prove_openvm_job(&it));
        }
        close_openvm_job(&it);
        quern_context_destroy(context);
    }
}

static void a_second_device_agrees(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    struct openvm_job it;
    assert_ok(open_openvm_job(&it, openvm_case(3), context));
    assert_ok(prove_openvm_job(&it));
    close_openvm_job(&it);
    quern_context_destroy(context);
}

static void count_variants(void *user, quern_log_level level, const char *message) {
    (void)level;
    *(int *)user += strstr(message, "using a variant") != NULL;
}

/* One AIR has constraints, and one interactions. */
static void compiled_programs_give_the_same_proof(void **state) {
    (void)state;
    int count = 0;
    quern_context *context = context_with((quern_options){.log = count_variants, .user = &count});
    const bool is_cpu = qn_is_host(context);
    struct openvm_job it;
    assert_ok(open_openvm_job(&it, openvm_case(0), context));
    const quern_openvm_job job = {it.job.params, it.traces + 5, 2};
    assert_ok(quern_openvm_measure(&job, &it.sizes));
    uint32_t *again = calloc(it.sizes.proof, sizeof *again);
    assert_ok(
        quern_openvm_prove(context, &job, it.of->key_hash, &(quern_sponge){0}, it.proof, it.sizes.proof));
    assert_int_equal(count, 0);
    context->is_eager = true;
    assert_ok(quern_openvm_prove(context, &job, it.of->key_hash, &(quern_sponge){0}, again, it.sizes.proof));
    assert_memory_equal(again, it.proof, it.sizes.proof * sizeof *again);
    free(again);
    close_openvm_job(&it);
    quern_context_destroy(context);
    if (!is_cpu && count == 0)
        skip(); /* the device has no compiler of ours */
    assert_int_equal(count, 2);
}

static bool until(void *user, const char *stage, double done) {
    return strcmp(stage, "the proof") != 0 || done < *(const double *)user;
}

static void a_proof_can_be_cancelled_between_any_phases(void **state) {
    (void)state;
    double limit;
    quern_context *context = context_with((quern_options){.progress = until, .user = &limit});
    struct openvm_job it;
    assert_ok(open_openvm_job(&it, openvm_case(1), context));
    for (int fifths = 0; fifths <= 5; fifths++) {
        limit = fifths / 5.0;
        assert_refused(prove_openvm_job(&it), QUERN_CANCELLED, "");
    }
    limit = 2;
    assert_ok(prove_openvm_job(&it));
    close_openvm_job(&it);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_budget_gives_the_same_proof),
        cmocka_unit_test(so_it_does_for_traces_in_the_callers_memory),
        cmocka_unit_test(the_stated_need_is_enough),
        cmocka_unit_test(a_proof_holds_one_large_block),
        cmocka_unit_test(a_wrong_device_gives_no_proof),
        cmocka_unit_test(a_second_device_agrees),
        cmocka_unit_test(compiled_programs_give_the_same_proof),
        cmocka_unit_test(a_proof_can_be_cancelled_between_any_phases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
