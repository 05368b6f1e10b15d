/* Each host allocation fails in turn while a circuit is read and run: the result is right, or the error
 * clean. The sanitizer build finds what leaks. */
#include "tests/qasm/circuits.h"

static long allocations_to_go; /* the one that brings it to 0 fails */

void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void *__wrap_malloc(size_t bytes), *__wrap_calloc(size_t count, size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes);

void *__wrap_malloc(size_t bytes) {
    return --allocations_to_go ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return --allocations_to_go ? __real_calloc(count, bytes) : NULL;
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return --allocations_to_go ? __real_realloc(memory, bytes) : NULL;
}

static quern_status read_and_run(quern_sim *sim, quern_counts **counts) {
    /* Deep enough for the parser to grow its stack. */
    char deep[600] = "";
    memset(deep, '(', 299);
    deep[299] = '1';
    memset(deep + 300, ')', 299);
    const quern_qasm_input input = {"power", 0, deep};
    quern_circuit *circuit = NULL;
    quern_status status =
        quern_qasm_load(FIXTURES "/qasm/includes/busy.qasm",
                        &(quern_qasm_options){.inputs = &input, .input_count = 1}, &circuit);
    if (status == QUERN_OK)
        status = quern_circuit_run(circuit, sim, 100, &(uint64_t){1}, counts);
    quern_circuit_destroy(circuit);
    return status;
}

static void any_allocation_may_fail(void **state) {
    quern_sim *sim = NULL;
    quern_counts *expected = NULL;
    SUCCEED(quern_sim_create(*state, 3, QUERN_COMPLEX128, &sim));
    SUCCEED(read_and_run(sim, &expected));
    long failures = 0;
    for (long nth = 1; allocations_to_go <= 0; nth++) {
        quern_counts *counts = NULL;
        allocations_to_go = nth;
        const quern_status status = read_and_run(sim, &counts);
        if (status != QUERN_OK && status != QUERN_NO_MEMORY)
            fail_msg("allocation %ld: %s", nth, quern_error());
        failures += status != QUERN_OK;
        for (size_t i = 0; counts && expected && i < expected->outcome_count; i++)
            assert_int_equal(count_of(counts, expected->outcomes[i].key), expected->outcomes[i].count);
        quern_counts_destroy(counts);
    }
    allocations_to_go = 0;
    assert_true(failures > 40);
    quern_counts_destroy(expected);
    quern_sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, open_context, close_context);
}
