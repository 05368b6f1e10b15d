/* Users' kernels that were built ahead of time get all that the device layer promises. */
#include "from_windows_kernels.h"
#include "support/bits.h"
#include "tests/kernel/arrays.h"
#include "user_kernels.h"

static void a_kernel_over_lanes_covers_any_count_with_any_items(void **state) {
    static const uint32_t counts[] = {1, 15, 129, 5003}, items[] = {0, 1, 7, 100};
    for (size_t k = 0; k < QN_COUNT(counts) * QN_COUNT(items); k++) {
        quern_launch launch = addition(*state, &user_add_kernel, &counts[k / QN_COUNT(items)]);
        launch.items = items[k % QN_COUNT(items)];
        assert_ok(quern_kernel_launch(*state, &launch));
        launch.count = 0;
        assert_ok(quern_kernel_launch(*state, &launch));
        assert_multiples(launch.operands[0].slice, 10);
        destroy_operands(&launch);
    }
}

static void a_launch_has_eight_slices_a_table_and_shared_memory(void **state) {
    const uint32_t items = qn_min(quern_context_details(*state)->largest_group, QUERN_MAX_ITEMS), factor = 2;
    uint32_t table[QUERN_MAX_ITEMS], got[QUERN_MAX_ITEMS];
    quern_launch launch = {.kernel = &user_use_everything_kernel,
                           .args = &factor,
                           .args_bytes = sizeof factor,
                           .groups = 1,
                           .items = items,
                           .shared_bytes = 4 * items,
                           .table = table,
                           .table_bytes = sizeof table};
    for (uint32_t k = 0; k < QUERN_MAX_OPERANDS; k++)
        launch.operands[k] =
            (quern_operand){.slice = multiples(*state, items, k), .access = k ? QUERN_READ : QUERN_WRITE};
    for (uint32_t i = 0; i < QUERN_MAX_ITEMS; i++)
        table[i] = i * i;
    assert_ok(quern_kernel_launch(*state, &launch));
    assert_ok(quern_buffer_read(launch.operands[0].slice.buffer, 0, got, items * sizeof *got, NULL));
    for (uint32_t i = 0; i < items; i++)
        assert_int_equal(got[i], 140 * (items - 1 - i) + 2 * i * i);
    launch.table_bytes = 0;
    assert_refused(quern_kernel_launch(*state, &launch), QUERN_INVALID, "reads a table");
    launch.table_bytes = sizeof table;
    launch.shared_bytes = 0;
    assert_refused(quern_kernel_launch(*state, &launch), QUERN_INVALID, "uses shared memory");
    launch.shared_bytes = 1 << 30;
    assert_refused(quern_kernel_launch(*state, &launch), QUERN_DEVICE, "a group has at most");
    destroy_operands(&launch);
}

static quern_launch on_one_slice(const quern_kernel *kernel, quern_slice slice, const uint32_t *count) {
    return (quern_launch){.kernel = kernel,
                          .operands = {{.slice = slice, .access = QUERN_WRITE}},
                          .args = count,
                          .args_bytes = sizeof *count,
                          .count = *count};
}

static void a_file_from_windows_finds_its_headers_and_definitions(void **state) {
    const uint32_t one = 1;
    uint32_t got = 0;
    const quern_launch launch = on_one_slice(&from_windows_Mixed_Case_kernel, multiples(*state, 1, 0), &one);
    assert_ok(quern_kernel_launch(*state, &launch));
    assert_ok(quern_buffer_read(launch.operands[0].slice.buffer, 0, &got, sizeof got, NULL));
    assert_int_equal(got, 321);
    destroy_operands(&launch);
}

static void the_arithmetic_is_cs(void **state) {
    const uint32_t nine = 9;
    float reals[6];
    uint64_t integers[3];
    quern_launch launch = on_one_slice(&user_calculate_kernel, multiples(*state, 6, 0), &nine);
    launch.operands[1] = (quern_operand){.slice = multiples(*state, 6, 0), .access = QUERN_WRITE};
    launch.count = 1;
    assert_ok(quern_kernel_launch(*state, &launch));
    assert_ok(quern_buffer_read(launch.operands[0].slice.buffer, 0, reals, sizeof reals, NULL));
    assert_ok(quern_buffer_read(launch.operands[1].slice.buffer, 0, integers, sizeof integers, NULL));
    assert_memory_equal(reals, ((float[]){2.25F, -3, -2.25F, 1, 6.0625F}), 5 * sizeof *reals);
    assert_float_equal(reals[5], 1.5, 4e-7);
    assert_memory_equal(integers, ((uint64_t[]){8, 60, 64}), sizeof integers);
    destroy_operands(&launch);
}

#define assert_slip_refused(slip, words)                                                                     \
    do {                                                                                                     \
        quern_launch launch = right;                                                                         \
        slip;                                                                                                \
        assert_refused(quern_kernel_launch(*state, &launch), QUERN_INVALID, words);                          \
    } while (0)

static void a_launch_that_does_not_suit_its_kernel_is_refused_and_changes_nothing(void **state) {
    const uint32_t count = 100;
    const quern_launch right = addition(*state, &user_add_kernel, &count);
    quern_context *other = context_with((quern_options){.device = "cpu"});
    const quern_slice foreign = multiples(other, count, 1);
    assert_slip_refused(launch.kernel = NULL, "NULL");
    assert_slip_refused(launch.args_bytes = 8, "kernel add takes 4 bytes of arguments, and the launch has 8");
    assert_slip_refused(launch.args = NULL, "the launch has 0");
    assert_slip_refused(launch.items = 129, "allows 128 items");
    assert_slip_refused(launch.groups = 1, "both a count and groups");
    assert_slip_refused(launch.count = UINT64_MAX, "too many");
    assert_slip_refused(launch.table_bytes = 4, "table of kernel add is NULL");
    assert_slip_refused(launch.tolerance = -1, "tolerance");
    assert_slip_refused(launch.operands[1] = (quern_operand){0}, "names 2 buffers, and the launch has 1");
    assert_slip_refused(launch.operands[2] = launch.operands[1], "names 2 buffers, and the launch has 3");
    assert_slip_refused(memset(&launch.operands[1].access, 0, sizeof(quern_access)), "no valid access");
    assert_slip_refused(launch.operands[0].access = QUERN_READ, "does not declare it const");
    assert_slip_refused(launch.operands[1].access = QUERN_WRITE, "declares it const");
    assert_slip_refused(launch.operands[1].slice = launch.operands[0].slice, "overlaps");
    assert_slip_refused(launch.operands[1].slice.bytes++, "do not lie within");
    assert_slip_refused((launch.operands[1].slice.offset = 4, launch.operands[1].slice.bytes = 32),
                        "no multiple of 16");
    assert_slip_refused(launch.operands[1].slice = foreign, "different contexts");
    assert_slip_refused(launch = on_one_slice(&user_trade_kernel, right.operands[0].slice, &count),
                        "a multiple of 32, up to 256");
    quern_module stale = *user_add_kernel.module;
    stale.format++;
    const quern_kernel of_stale = {&stale, 0, "add"};
    assert_slip_refused(launch.kernel = &of_stale, "another version");
    assert_multiples(right.operands[0].slice, 3);
    quern_buffer_destroy(foreign.buffer);
    quern_context_destroy(other);
    destroy_operands(&right);
}

static void guard_words_catch_a_write_past_the_end(void **state) {
    (void)state;
    const uint32_t count = 1001;
    quern_context *context = context_with((quern_options){.guard_buffers = true});
    const quern_launch launch = addition(context, &user_overrun_kernel, &count);
    assert_refused(quern_kernel_launch(context, &launch), QUERN_MISMATCH, "after kernel overrun");
    assert_non_null(strstr(quern_error(), "operand 0"));
    assert_refused(quern_context_check_guards(context), QUERN_MISMATCH, "outside a buffer");
    destroy_operands(&launch);
    quern_context_destroy(context);
}

/* A slice that starts 16 bytes into its buffer. */
static quern_slice shifted(quern_slice slice) {
    return (quern_slice){slice.buffer, 16, slice.bytes - 16};
}

static void the_cross_check_passes_a_right_kernel_and_catches_a_wrong_one(void **state) {
    (void)state;
    const uint32_t count = 1000, fewer = count - 4;
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    const quern_launch right = addition(context, &user_add_kernel, &count);
    assert_ok(quern_kernel_launch(context, &right));
    assert_multiples(right.operands[0].slice, 10);
    quern_launch wrong = on_one_slice(&user_leak_address_kernel, right.operands[1].slice, &fewer);
    wrong.operands[0].access = QUERN_READ;
    wrong.operands[1] = (quern_operand){.slice = shifted(right.operands[0].slice), .access = QUERN_WRITE};
    assert_refused(quern_kernel_launch(context, &wrong), QUERN_MISMATCH,
                   "in the kernel leak_address, word 5 of operand 1 is 0x33 on");
    wrong.operands[1].comparison = QUERN_UNCOMPARED;
    assert_ok(quern_kernel_launch(context, &wrong));
    destroy_operands(&right);
    quern_context_destroy(context);
}

static void the_cross_check_allows_floats_their_rounding(void **state) {
    (void)state;
    const uint32_t count = 96;
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    quern_launch launch =
        on_one_slice(&user_round_differently_kernel, shifted(multiples(context, count + 4, 0)), &count);
    assert_ok(quern_kernel_launch(context, &launch));
    launch.tolerance = 1e-6;
    assert_refused(quern_kernel_launch(context, &launch), QUERN_MISMATCH, "past the tolerance of 1e-06");
    launch.tolerance = 0;
    launch.operands[0].comparison = QUERN_AS_BYTES;
    assert_refused(quern_kernel_launch(context, &launch), QUERN_MISMATCH, "word 0 of operand 0");
    destroy_operands(&launch);
    quern_context_destroy(context);
}

static void slices_that_fill_the_budget_exactly_run_on_the_device(void **state) {
    (void)state;
    const uint32_t count = 1 << 14;
    quern_context *context =
        context_with((quern_options){.memory_limit = 2 * sizeof count * count, .on_pressure = QUERN_FAIL});
    const quern_launch launch = addition(context, &user_add_kernel, &count);
    assert_ok(quern_kernel_launch(context, &launch));
    assert_multiples(launch.operands[0].slice, 10);
    destroy_operands(&launch);
    quern_context_destroy(context);
}

static void slices_past_the_budget_run_on_the_cpu(void **state) {
    if (is_cpu(*state))
        skip(); /* it has nowhere to fall back to */
    const uint32_t count = 1 << 16;
    quern_context *context = context_with((quern_options){.memory_limit = 3 * sizeof count * count / 2});
    const quern_launch launch = addition(context, &user_add_kernel, &count);
    assert_ok(quern_kernel_launch(context, &launch));
    assert_int_equal(quern_context_cpu_runs(context), 1);
    assert_non_null(strstr(quern_context_fallback(context), "so the kernel add ran on the CPU"));
    assert_multiples(launch.operands[0].slice, 10);
    destroy_operands(&launch);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_over_lanes_covers_any_count_with_any_items),
        cmocka_unit_test(a_launch_has_eight_slices_a_table_and_shared_memory),
        cmocka_unit_test(a_file_from_windows_finds_its_headers_and_definitions),
        cmocka_unit_test(the_arithmetic_is_cs),
        cmocka_unit_test(a_launch_that_does_not_suit_its_kernel_is_refused_and_changes_nothing),
        cmocka_unit_test(guard_words_catch_a_write_past_the_end),
        cmocka_unit_test(the_cross_check_passes_a_right_kernel_and_catches_a_wrong_one),
        cmocka_unit_test(the_cross_check_allows_floats_their_rounding),
        cmocka_unit_test(slices_that_fill_the_budget_exactly_run_on_the_device),
        cmocka_unit_test(slices_past_the_budget_run_on_the_cpu),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
