/* UniversalHash under pressure for memory, and on a device that is wrong. */
#include "runtime/memory.h"
#include "tests/support/meddler.h"
#include "tests/uhash/small.h"

#include <limits.h>

enum { MIB = 1 << 20, RANGE = 5 };

static struct uhash_answer answer;

static quern_status search_with(quern_uhasher *hasher, quern_uhash_result *result) {
    const quern_status status =
        quern_uhash_search(hasher, answer.header, answer.bytes, answer.nonce + 1 - RANGE, answer.nonce,
                           answer.difficulty, result);
    assert_true(result->found == (status == QUERN_OK));
    assert_int_equal(result->nonce, result->found ? answer.nonce : answer.nonce + 1 - RANGE);
    return status;
}

static quern_status search(quern_context *context) {
    quern_uhasher *hasher = NULL;
    assert_ok(quern_uhasher_create(context, &hasher));
    const quern_status status = search_with(hasher, &(quern_uhash_result){0});
    quern_uhasher_destroy(hasher);
    return status;
}

static void the_hashes_in_flight_follow_the_budget(void **state) {
    (void)state;
    assert_true(quern_uhash_need(3) == 6 * MIB && quern_uhash_need(UINT64_MAX) == UINT64_MAX);
    for (uint64_t hashes = 1; hashes <= 2; hashes++) {
        quern_context *context = context_with((quern_options){
            .memory_limit = quern_uhash_need(hashes), .on_pressure = QUERN_FAIL, .threads = 2});
        assert_ok(search(context));
        assert_in_range(context->memory.peak, quern_uhash_need(1), quern_uhash_need(hashes));
        assert_int_equal(context->memory.in_use, 0);
        quern_context_destroy(context);
    }
}

static void a_hasher_keeps_its_memory_and_stays_within_the_need(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    assert_ok(quern_uhasher_create(context, &hasher));
    assert_ok(search_with(hasher, &result));
    quern_context_trim(context);
    meddler.allocation_fuse = 1; /* which a new buffer would blow */
    assert_ok(search_with(hasher, &result));
    assert_int_equal(meddler.allocation_fuse, 1);
    assert_in_range(context->memory.peak, quern_uhash_need(1), quern_uhash_need(RANGE));
    quern_uhasher_destroy(hasher);
    quern_context_destroy(context);
}

static void no_room_for_one_hash_follows_the_policy(void **state) {
    (void)state;
    for (quern_pressure policy = QUERN_FALLBACK; policy <= QUERN_FAIL; policy++) {
        for (int by_budget = 0; by_budget < 2; by_budget++) {
            struct card card = {by_budget ? LLONG_MAX : MIB};
            struct meddler meddler = {.card = &card};
            quern_context *context =
                meddled_context(&meddler, (quern_options){.memory_limit = by_budget ? MIB : 0,
                                                          .on_pressure = policy,
                                                          .wait_seconds = 0.01});
            if (policy == QUERN_FALLBACK) {
                assert_ok(search(context));
                assert_non_null(strstr(context->fallback, "needs 2"));
                assert_non_null(strstr(context->fallback, "ran on the CPU"));
            } else {
                assert_refused(search(context), QUERN_NO_MEMORY,
                               policy == QUERN_WAIT && !by_budget ? "after a wait" : "MiB");
            }
            quern_context_destroy(context);
        }
    }
}

static bool free_the_card(void *card, const char *stage, double done) {
    (void)stage, (void)done;
    ((struct card *)card)->free_bytes = 64 * MIB;
    return true;
}

static void a_wait_ends_when_the_card_has_room(void **state) {
    (void)state;
    struct card card = {MIB};
    struct meddler meddler = {.card = &card};
    quern_context *context = meddled_context(
        &meddler, (quern_options){.on_pressure = QUERN_WAIT, .progress = free_the_card, .user = &card});
    assert_ok(search(context));
    assert_null(quern_context_fallback(context));
    quern_context_destroy(context);
}

static void idle_buffers_make_way(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 4 * MIB});
    quern_buffer *idle = NULL;
    assert_ok(quern_buffer_create(context, 3 * MIB, &idle));
    assert_ok(search(context));
    assert_non_null(idle->parked);
    assert_null(strstr(context->fallback, "ran on the CPU"));
    quern_buffer_destroy(idle);
    quern_context_destroy(context);
}

/* A device that leaves out the last round, or thinks every hash a winner. */
static enum { SOUND, SHORT_MIX, NO_FILTER } fault;
static const struct qn_backend *sound;

static quern_status launch_wrongly(void *device, void *stream, const struct qn_launch *launch) {
    uhash_args args = *(const uhash_args *)launch->args;
    struct qn_launch changed = *launch;
    changed.args = &args;
    args.rounds -= fault == SHORT_MIX;
    args.difficulty = fault == NO_FILTER ? 0 : args.difficulty;
    return sound->launch(device, stream, &changed);
}

static quern_context *context_that_errs(struct qn_backend *backend, quern_options options) {
    quern_context *context = context_with(options);
    sound = context->backend;
    *backend = *sound;
    backend->launch = launch_wrongly;
    context->backend = backend;
    return context;
}

static void a_wrong_device_is_not_trusted_and_its_winner_not_believed(void **state) {
    (void)state;
    struct qn_backend backend;
    quern_context *context = context_that_errs(&backend, (quern_options){0});
    fault = SHORT_MIX;
    assert_refused(search(context), QUERN_MISMATCH, "known-answer");
    fault = SOUND;
    assert_ok(search(context));
    fault = NO_FILTER;
    assert_refused(search(context), QUERN_MISMATCH, "does not confirm");

    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    fault = SHORT_MIX;
    assert_ok(quern_uhasher_create(context, &hasher));
    assert_refused(quern_uhash_search(hasher, "", 0, 4, 9, 0, &result), QUERN_MISMATCH, "nonce 4");
    assert_false(result.found);
    quern_uhasher_destroy(hasher);
    quern_context_destroy(context);
}

static void the_cross_check_compares_the_hashes_that_lose_too(void **state) {
    (void)state;
    struct qn_backend backend;
    quern_context *context = context_that_errs(&backend, (quern_options){.cross_check = "cpu"});
    fault = SOUND;
    assert_ok(search(context));
    fault = SHORT_MIX;
    assert_refused(search(context), QUERN_MISMATCH, "nonce 10 differs");
    quern_context_destroy(context);
}

static int read_answer(void **state) {
    (void)state;
    return !read_uhash_answer(QUERN_UHASH_0_4, "search", 0, &answer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hashes_in_flight_follow_the_budget),
        cmocka_unit_test(a_hasher_keeps_its_memory_and_stays_within_the_need),
        cmocka_unit_test(no_room_for_one_hash_follows_the_policy),
        cmocka_unit_test(a_wait_ends_when_the_card_has_room),
        cmocka_unit_test(idle_buffers_make_way),
        cmocka_unit_test(a_wrong_device_is_not_trusted_and_its_winner_not_believed),
        cmocka_unit_test(the_cross_check_compares_the_hashes_that_lose_too),
    };
    return cmocka_run_group_tests(tests, read_answer, NULL);
}
