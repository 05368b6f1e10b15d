/* The tuner, on users' launches. */
#include "support/bits.h"
#include "tests/backends/scratch.h"
#include "tests/kernel/arrays.h"
#include "user_kernels.h"

static const uint32_t count = 1 << 16;

/* One that no device can run, one with 64 atomics for each sum, and a plain one. */
static void offer(quern_context *context, quern_launch launches[3]) {
    launches[0] = launches[1] = launches[2] = addition(context, &user_add_kernel, &count);
    launches[0].shared_bytes = 1 << 30;
    launches[1].kernel = &user_add_slowly_kernel;
}

/* Which of the last two wins is a matter of timing, so it is not asserted. */
static void the_choice_can_run_changes_no_slice_and_is_remembered(void **state) {
    (void)state;
    size_t best[2];
    for (int run = 0; run < 2; run++) {
        quern_context *context = context_with((quern_options){0});
        quern_launch launches[3];
        offer(context, launches);
        assert_ok(quern_kernel_tune(context, launches, 3, &best[run]));
        assert_in_range(best[run], 1, 2);
        assert_multiples(launches->operands[0].slice, 3);
        const quern_tuning *tuning = quern_context_tuning(context, 0);
        assert_true(tuning->cached == (run == 1) && tuning->values[0] == best[0] && tuning->per_second > 0);
        assert_ok(quern_kernel_launch(context, &launches[best[run]]));
        assert_multiples(launches->operands[0].slice, 10);

        launches[2].items = 64;
        assert_ok(quern_kernel_tune(context, launches + 2, 1, &best[1]));
        assert_true(best[1] == 0 && tuning->values[1] == 64);
        assert_refused(quern_kernel_tune(context, launches, 1, &best[1]), QUERN_DEVICE, "no launch can run");
        assert_refused(quern_kernel_tune(context, launches, 0, &best[1]), QUERN_INVALID, "from 1 to");
        destroy_operands(launches);
        quern_context_destroy(context);
    }
    assert_int_equal(matches("quern/tuning-*", NULL), 2);
}

static void a_launch_with_another_result_is_caught(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){0});
    quern_launch launches[3];
    offer(context, launches);
    launches[2].kernel = &user_add_wrongly_kernel;
    size_t best = 9;
    assert_refused(quern_kernel_tune(context, launches, 3, &best), QUERN_MISMATCH,
                   "word 77 of operand 0 is 0x303 in launch 2 and 0x302 in launch 1");
    assert_int_equal(best, 9);
    assert_int_equal(matches("quern/tuning-*", NULL), 0);
    destroy_operands(launches);
    quern_context_destroy(context);
}

static void with_no_room_for_copies_the_policy_decides(void **state) {
    (void)state;
    for (int fails = 0; fails < 2; fails++) {
        quern_context *context = context_with((quern_options){
            .memory_limit = 2 * sizeof count * count, .on_pressure = fails ? QUERN_FAIL : QUERN_FALLBACK});
        quern_launch launches[3];
        offer(context, launches);
        size_t best = 9;
        assert_int_equal(quern_kernel_tune(context, launches, 3, &best), fails ? QUERN_NO_MEMORY : QUERN_OK);
        assert_int_equal(best, fails ? 9 : 1);
        assert_int_equal(matches("quern/tuning-*", NULL), 0);
        destroy_operands(launches);
        quern_context_destroy(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(the_choice_can_run_changes_no_slice_and_is_remembered),
        CACHE_TEST(a_launch_with_another_result_is_caught),
        CACHE_TEST(with_no_room_for_copies_the_policy_decides),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
