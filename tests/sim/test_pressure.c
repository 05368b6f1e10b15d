/* The simulator when memory is short, and when a device gives wrong answers. */
#include "runtime/memory.h"
#include "support/clock.h"
#include "tests/support/meddler.h"
#include "tests/support/reference.h"
#include "tests/support/testing.h"
#include "workloads/sim/forms/local.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

enum { QUBITS = 15, STATE_BYTES = 16 << QUBITS, MIB = 1 << 20 };

static quern_memory_stats memory_of(quern_context *context) {
    quern_memory_stats stats;
    assert_ok(quern_context_memory(context, &stats));
    return stats;
}

static void assert_fallback(const quern_context *context, const char *words) {
    assert_non_null(quern_context_fallback(context));
    if (!strstr(quern_context_fallback(context), words))
        fail_msg("the fallback is: %s", quern_context_fallback(context));
}

/* Every kind of gate and result. */
static void exercise(struct pair *pair) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    uint64_t shots[50];
    double values[8];
    pair_random_state(pair);
    pair_random_gates(pair, 120, 5);
    pair_choose(pair, 3, qubits);
    assert_ok(quern_sim_marginal(pair->sim, qubits, 3, values));
    assert_ok(quern_sim_expectation(pair->sim, &(quern_pauli){5, 6}, 1, values));
    assert_ok(quern_sim_sample(pair->sim, 50, shots));
    pair_assert_equal(pair);
}

static void the_peak_never_exceeds_the_need(void **state) {
    (void)state;
    for (unsigned k = 0; k < 6; k++) {
        const unsigned qubits = 3 + 6 * (k / 2);
        const uint64_t need = quern_sim_need(qubits, k % 2);
        quern_context *context =
            context_with((quern_options){.memory_limit = need, .on_pressure = QUERN_FAIL});
        struct pair pair = pair_create(context, qubits, k % 2, k);
        exercise(&pair);
        pair_destroy(&pair);
        assert_int_equal(memory_of(context).peak, need);
        assert_int_equal(memory_of(context).in_use, 0);
        assert_null(quern_context_fallback(context));
        quern_context_destroy(context);
    }
    for (unsigned qubits = 16; qubits <= QUERN_SIM_MAX_QUBITS; qubits++)
        assert_in_range(quern_sim_need(qubits, QUERN_COMPLEX64), 8ULL << qubits, (8ULL << qubits) / 20 * 21);
}

static void count_warnings(void *user, quern_log_level level, const char *message) {
    (void)message;
    *(unsigned *)user += level == QUERN_LOG_WARNING;
}

static void a_state_over_the_budget_runs_on_the_cpu_and_says_so(void **state) {
    (void)state;
    struct meddler meddler = {0};
    unsigned warnings = 0;
    quern_context *context = meddled_context(
        &meddler, (quern_options){.memory_limit = 1000, .log = count_warnings, .user = &warnings});
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 1);
    exercise(&pair);
    assert_fallback(context, "is limited to 1000 bytes, so the simulator ran on the CPU");
    assert_int_equal(warnings, 2); /* of the parking, and of the CPU */
    assert_int_equal(memory_of(context).peak, 0);
    assert_true(memory_of(context).parked >= STATE_BYTES);
    pair_destroy(&pair);
    assert_int_equal(memory_of(context).parked, 0);
    quern_context_destroy(context);
}

static void a_state_over_the_budget_streams_through_the_device(void **state) {
    (void)state;
    for (unsigned k = 0; k < 4; k++) {
        struct meddler meddler = {0};
        const uint64_t limit = STATE_BYTES / (k < 2 ? 2 : 8);
        quern_context *context =
            meddled_context(&meddler, (quern_options){.memory_limit = limit, .guard_buffers = true});
        struct pair pair = pair_create(context, QUBITS, k % 2, k);
        make_streaming_pay(context);
        exercise(&pair);
        assert_true(quern_sim_statistics(pair.sim).sweeps > 1);
        assert_non_null(strstr(context->fallbacks[QN_STREAMED].latest, "the simulator streams its data"));
        assert_in_range(memory_of(context).peak, limit / 16, limit);
        pair_destroy(&pair);
        assert_ok(quern_context_check_guards(context));
        quern_context_destroy(context);
    }
}

static void a_state_over_the_largest_buffer_falls_back(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    context->facts.info.largest_buffer = STATE_BYTES / 2;
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 2);
    exercise(&pair);
    assert_fallback(context, "the largest on");
    pair_destroy(&pair);
    quern_context_destroy(context);
}

static void without_doubles_only_complex64_stays_on_the_device(void **state) {
    (void)state;
    for (quern_pressure policy = QUERN_FALLBACK; policy <= QUERN_FAIL; policy += 2) {
        struct meddler meddler = {0};
        quern_context *context = meddled_context(&meddler, (quern_options){.on_pressure = policy});
        context->facts.info.has_doubles = false;
        struct pair pair = pair_create(context, 10, QUERN_COMPLEX64, 3);
        exercise(&pair);
        pair_destroy(&pair);
        assert_null(quern_context_fallback(context));
        meddler.launch_fuse = 1;
        if (policy == QUERN_FAIL) {
            assert_refused(quern_sim_create(context, 10, QUERN_COMPLEX128, &pair.sim), QUERN_DEVICE,
                           "no double");
        } else {
            pair = pair_create(context, 10, QUERN_COMPLEX128, 3);
            exercise(&pair);
            pair_destroy(&pair);
            assert_fallback(context, "no double precision");
        }
        quern_context_destroy(context);
    }
}

static void two_states_take_turns_on_a_device_that_holds_one(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = STATE_BYTES * 3 / 2});
    struct pair pairs[2] = {pair_create(context, QUBITS, QUERN_COMPLEX128, 4),
                            pair_create(context, QUBITS, QUERN_COMPLEX128, 5)};
    for (int turn = 0; turn < 4; turn++) {
        pair_random_gates(&pairs[turn % 2], 30, 2);
        pair_assert_equal(&pairs[turn % 2]);
        assert_null(qn_main_state(pairs[turn % 2].sim)->amplitudes->parked);
        assert_non_null(qn_main_state(pairs[1 - turn % 2].sim)->amplitudes->parked);
    }
    assert_fallback(context, "idle buffers wait in host memory");
    assert_ok(quern_sim_copy(pairs[0].sim, pairs[1].sim));
    memcpy(pairs[0].amplitudes, pairs[1].amplitudes, STATE_BYTES);
    pair_assert_equal(&pairs[0]);
    pair_destroy(&pairs[0]);
    pair_destroy(&pairs[1]);
    quern_context_destroy(context);
}

static void a_full_card_is_used_again_when_it_empties(void **state) {
    (void)state;
    struct card card = {0};
    struct meddler meddler = {.card = &card};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 6);
    exercise(&pair);
    assert_fallback(context, "is in use, so the simulator ran on the CPU");
    assert_false(context->tests->value);
    card.free_bytes = MIB;
    pair_random_gates(&pair, 30, 2);
    pair_assert_equal(&pair);
    assert_int_equal(memory_of(context).parked, 0);
    assert_true(context->tests->value);
    pair_destroy(&pair);
    quern_context_destroy(context);
}

static void *empty_the_card_soon(void *card) {
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    atomic_fetch_add(&((struct card *)card)->free_bytes, MIB);
    return NULL;
}

static void waiting_ends_when_memory_comes_or_time_is_up(void **state) {
    (void)state;
    struct card card = {STATE_BYTES / 2};
    struct meddler meddler = {.card = &card};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.on_pressure = QUERN_WAIT, .wait_seconds = 0.1});
    quern_sim *sim = NULL;
    const double start = qn_seconds();
    assert_refused(quern_sim_create(context, QUBITS, QUERN_COMPLEX128, &sim), QUERN_NO_MEMORY,
                   "after a wait of 0.1 s");
    assert_true(qn_seconds() - start >= 0.1);

    context->options.wait_seconds = 1000;
    assert_refused(quern_sim_create(context, 45, QUERN_COMPLEX128, &sim), QUERN_NO_MEMORY, "left of its");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, empty_the_card_soon, &card), 0);
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 7);
    assert_int_equal(pthread_join(thread, NULL), 0);
    exercise(&pair);
    assert_null(quern_context_fallback(context));
    pair_destroy(&pair);
    quern_context_destroy(context);
}

static void failing_names_the_need_and_the_limit(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.memory_limit = MIB, .on_pressure = QUERN_FAIL});
    quern_sim *sim = NULL;
    assert_refused(quern_sim_create(context, 17, QUERN_COMPLEX128, &sim), QUERN_NO_MEMORY, "2 MiB is needed");
    assert_non_null(strstr(quern_error(), "memory limit of 1 MiB"));
    assert_int_equal(memory_of(context).in_use, 0);
    quern_context_destroy(context);
}

struct neighbour {
    struct card *card;
    atomic_bool stop;
    atomic_uint refusals;
};

/* Fills what is left of the card, over and over. */
static void *run_out_of_memory(void *argument) {
    struct neighbour *neighbour = argument;
    struct meddler meddler = {.card = neighbour->card};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.on_pressure = QUERN_FAIL, .threads = 1});
    while (!neighbour->stop) {
        quern_sim *sims[32] = {0};
        for (int k = 0; k < 32 && quern_sim_create(context, 13, QUERN_COMPLEX128, &sims[k]) == QUERN_OK; k++)
            quern_sim_flush(sims[k]);
        neighbour->refusals += strstr(quern_error(), "the meddler says no") != NULL;
        for (int k = 0; k < 32; k++)
            quern_sim_destroy(sims[k]);
        quern_context_trim(context);
    }
    quern_context_destroy(context);
    return NULL;
}

static void a_neighbour_that_runs_out_of_memory_changes_nothing(void **state) {
    (void)state;
    struct card card = {MIB};
    struct meddler meddler = {.card = &card};
    struct neighbour neighbour = {.card = &card};
    quern_context *context = meddled_context(&meddler, (quern_options){.threads = 1});
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 8);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_out_of_memory, &neighbour), 0);
    for (int round = 0; round < 3 || (neighbour.refusals < 3 && round < 1000); round++)
        exercise(&pair);
    neighbour.stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_true(neighbour.refusals >= 3);
    assert_null(quern_context_fallback(context));
    pair_destroy(&pair);
    quern_context_destroy(context);
    assert_int_equal(card.free_bytes, MIB);
}

static void a_wrong_device_fails_the_known_answer_test(void **state) {
    (void)state;
    struct meddler meddler = {.spoil_passes = true};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    quern_sim *sim = NULL;
    assert_refused(quern_sim_create(context, 2, QUERN_COMPLEX128, &sim), QUERN_MISMATCH,
                   "failed a known-answer test");
    quern_context_destroy(context);
}

static void a_cross_check_passes_a_right_device_and_catches_a_wrong_one(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.cross_check = "cpu:baseline"});
    for (quern_precision precision = QUERN_COMPLEX128; precision <= QUERN_COMPLEX64; precision++) {
        struct pair pair = pair_create(context, 14, precision, 9);
        unsigned outcome = 0;
        exercise(&pair);
        assert_ok(quern_sim_swap(pair.sim, 1, 2, QUERN_NO_CONTROLS));
        assert_ok(quern_sim_measure(pair.sim, 1, &outcome));
        assert_ok(quern_sim_flush(pair.sim));
        pair_destroy(&pair);
    }
    quern_sim *sim = NULL;
    assert_ok(quern_sim_create(context, 1, QUERN_COMPLEX128, &sim));
    meddler.spoil_passes = true;
    assert_ok(quern_sim_phase(sim, 1, QUERN_NO_CONTROLS));
    assert_refused(quern_sim_flush(sim), QUERN_MISMATCH, "the real part of amplitude 1 is 9.99");
    quern_sim_destroy(sim);
    quern_context_destroy(context);
}

static void a_cross_check_catches_a_wrong_shot(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.cross_check = "cpu:baseline"});
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 10);
    uint64_t shots[4];
    pair_random_state(&pair);
    assert_ok(quern_sim_sample(pair.sim, QN_COUNT(shots), shots));
    meddler.spoil_shots = true;
    assert_refused(quern_sim_sample(pair.sim, QN_COUNT(shots), shots), QUERN_MISMATCH, "a shot gave");
    pair_destroy(&pair);
    quern_context_destroy(context);
}

static void a_cross_check_takes_the_callers_writes_and_still_catches_a_wrong_pass(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context =
        meddled_context(&meddler, (quern_options){.device = "cpu", .cross_check = "cpu:baseline"});
    quern_sim *sim = NULL;
    quern_complex *amplitudes = NULL, found;
    assert_ok(quern_sim_create(context, 3, QUERN_COMPLEX128, &sim));
    assert_ok(quern_sim_pointer(sim, (void **)&amplitudes));
    for (int value = 2; value <= 3; value++) {
        amplitudes[5].re = value;
        assert_ok(quern_sim_read(sim, 5, 1, &found));
        assert_true(found.re == value);
    }
    amplitudes[5].re = 4;
    assert_ok(quern_sim_x(sim, 1, QUERN_NO_CONTROLS));
    assert_ok(quern_sim_read(sim, 7, 1, &found));
    assert_true(found.re == 4);
    meddler.spoil_passes = true;
    assert_ok(quern_sim_phase(sim, 1, QUERN_NO_CONTROLS));
    assert_refused(quern_sim_flush(sim), QUERN_MISMATCH, "of amplitude");
    assert_refused(quern_sim_flush(sim), QUERN_MISMATCH, "of amplitude");
    quern_sim_destroy(sim);
    quern_context_destroy(context);
}

static bool unless_cancelled(void *cancels, const char *stage, double done) {
    (void)stage, (void)done;
    return !*(const bool *)cancels;
}

static void a_streamed_and_checked_state_recovers_from_cancellation_and_failure(void **state) {
    (void)state;
    struct meddler meddler = {0};
    bool cancels = false;
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = STATE_BYTES / 2,
                                                                       .cross_check = "cpu:baseline",
                                                                       .progress = unless_cancelled,
                                                                       .user = &cancels});
    struct pair pair = pair_create(context, QUBITS, QUERN_COMPLEX128, 11);
    make_streaming_pay(context);
    for (int round = 0; round < 3; round++) {
        pair_random_gates(&pair, 100, 2);
        cancels = true;
        assert_int_equal(quern_sim_flush(pair.sim), QUERN_CANCELLED);
        cancels = false;
    }
    assert_int_equal(quern_sim_statistics(pair.sim).sweeps, 3);
    pair_assert_equal(&pair);

    pair_random_gates(&pair, 100, 2);
    meddler.launch_fuse = 5;
    assert_int_equal(quern_sim_flush(pair.sim), QUERN_DEVICE);
    assert_refused(quern_sim_flush(pair.sim), QUERN_DEVICE, "the state was lost");
    assert_ok(quern_sim_restart(pair.sim));
    memset(pair.amplitudes, 0, STATE_BYTES);
    pair.amplitudes[0] = 1;
    pair_random_gates(&pair, 100, 2);
    pair_assert_equal(&pair);
    pair_destroy(&pair);
    assert_int_equal(memory_of(context).in_use, 0);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_peak_never_exceeds_the_need),
        cmocka_unit_test(a_state_over_the_budget_runs_on_the_cpu_and_says_so),
        cmocka_unit_test(a_state_over_the_budget_streams_through_the_device),
        cmocka_unit_test(a_state_over_the_largest_buffer_falls_back),
        cmocka_unit_test(without_doubles_only_complex64_stays_on_the_device),
        cmocka_unit_test(two_states_take_turns_on_a_device_that_holds_one),
        cmocka_unit_test(a_full_card_is_used_again_when_it_empties),
        cmocka_unit_test(waiting_ends_when_memory_comes_or_time_is_up),
        cmocka_unit_test(failing_names_the_need_and_the_limit),
        cmocka_unit_test(a_neighbour_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_wrong_device_fails_the_known_answer_test),
        cmocka_unit_test(a_cross_check_passes_a_right_device_and_catches_a_wrong_one),
        cmocka_unit_test(a_cross_check_catches_a_wrong_shot),
        cmocka_unit_test(a_cross_check_takes_the_callers_writes_and_still_catches_a_wrong_pass),
        cmocka_unit_test(a_streamed_and_checked_state_recovers_from_cancellation_and_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
