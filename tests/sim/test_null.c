/* Every call of quern/sim.h and quern/qasm.h survives NULL in each of its pointers. */
#include "quern/qasm.h"
#include "support/bits.h"
#include "tests/support/testing.h"

static void assert_all_invalid(const quern_status *statuses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (statuses[i] != QUERN_INVALID)
            fail_msg("call %zu gave status %d", i, statuses[i]);
}

static void a_null_simulator_is_refused(void **state) {
    (void)state;
    const quern_controls none = {0};
    quern_complex numbers[4] = {{0, 0}};
    double reals[2];
    unsigned qubit = 0;
    uint64_t index = 0;
    void *pointer = NULL;
    const quern_status statuses[] = {
        quern_sim_restart(NULL),
        quern_sim_flush(NULL),
        quern_sim_matrix(NULL, &qubit, 1, numbers, none),
        quern_sim_diagonal(NULL, &qubit, 1, numbers, none),
        quern_sim_x(NULL, 0, none),
        quern_sim_cx(NULL, 0, 1),
        quern_sim_cz(NULL, 0, 1),
        quern_sim_swap(NULL, 0, 1, none),
        quern_sim_phase(NULL, 1, none),
        quern_sim_parity_phase(NULL, 1, 1, none),
        quern_sim_scale(NULL, numbers[0]),
        quern_sim_measure(NULL, 0, &qubit),
        quern_sim_collapse(NULL, 0, 0, NULL),
        quern_sim_reset(NULL, 0),
        quern_sim_sample(NULL, 1, &index),
        quern_sim_probabilities(NULL, 0, 1, reals),
        quern_sim_marginal(NULL, &qubit, 1, reals),
        quern_sim_amplitudes(NULL, &index, 1, numbers),
        quern_sim_read(NULL, 0, 1, numbers),
        quern_sim_expectation(NULL, &(quern_pauli){0}, 1, reals),
        quern_sim_write(NULL, 0, 1, numbers),
        quern_sim_pointer(NULL, &pointer),
    };
    assert_all_invalid(statuses, QN_COUNT(statuses));
    quern_sim_seed(NULL, 1);
    quern_sim_destroy(NULL);
    assert_int_equal(quern_sim_qubits(NULL), 0);
    assert_int_equal(quern_sim_precision(NULL), QUERN_COMPLEX128);
    assert_int_equal(quern_sim_statistics(NULL).gates, 0);
    assert_null(quern_sim_context(NULL));
}

static void null_arrays_are_refused(void **state) {
    const quern_controls none = {0};
    quern_complex numbers[4] = {{0, 0}};
    double reals[2];
    const unsigned qubit = 0;
    const uint64_t index = 0;
    quern_sim *sim = NULL, *other = NULL;
    assert_ok(quern_sim_create(*state, 2, QUERN_COMPLEX128, &sim));
    const quern_status statuses[] = {
        quern_sim_create(NULL, 2, QUERN_COMPLEX128, &other),
        quern_sim_create(*state, 2, QUERN_COMPLEX128, NULL),
        quern_sim_create_shared(NULL, 2, QUERN_COMPLEX128, &other),
        quern_sim_create_shared(*state, 2, QUERN_COMPLEX128, NULL),
        quern_sim_copy(sim, NULL),
        quern_sim_copy(NULL, sim),
        quern_sim_matrix(sim, NULL, 1, numbers, none),
        quern_sim_matrix(sim, &qubit, 1, NULL, none),
        quern_sim_diagonal(sim, NULL, 1, numbers, none),
        quern_sim_diagonal(sim, &qubit, 1, NULL, none),
        quern_sim_measure(sim, 0, NULL),
        quern_sim_sample(sim, 1, NULL),
        quern_sim_probabilities(sim, 0, 1, NULL),
        quern_sim_marginal(sim, NULL, 1, reals),
        quern_sim_marginal(sim, &qubit, 1, NULL),
        quern_sim_amplitudes(sim, NULL, 1, numbers),
        quern_sim_amplitudes(sim, &index, 1, NULL),
        quern_sim_read(sim, 0, 1, NULL),
        quern_sim_expectation(sim, NULL, 1, reals),
        quern_sim_expectation(sim, &(quern_pauli){0}, 1, NULL),
        quern_sim_write(sim, 0, 1, NULL),
        quern_sim_pointer(sim, NULL),
    };
    assert_all_invalid(statuses, QN_COUNT(statuses));
    quern_sim_destroy(sim);
}

static quern_status parse_with(quern_qasm_options options, quern_circuit **circuit) {
    return quern_qasm_parse("qubit q;", strlen("qubit q;"), "test", &options, circuit);
}

static void circuits_refuse_null(void **state) {
    quern_sim *sim = NULL;
    quern_circuit *circuit = NULL, *other = NULL;
    quern_counts *counts = NULL;
    const double parameter = 1;
    assert_ok(quern_sim_create(*state, 1, QUERN_COMPLEX128, &sim));
    assert_ok(parse_with((quern_qasm_options){.parameters = &parameter, .parameter_count = 1}, &circuit));
    const quern_status statuses[] = {
        quern_qasm_load(NULL, NULL, &other),
        quern_qasm_load("test", NULL, NULL),
        quern_qasm_parse(NULL, 1, "test", NULL, &other),
        quern_qasm_parse(";", 1, NULL, NULL, &other),
        quern_qasm_parse(";", 1, "test", NULL, NULL),
        parse_with((quern_qasm_options){.input_count = 1}, &other),
        parse_with((quern_qasm_options){.inputs = &(quern_qasm_input){0}, .input_count = 1}, &other),
        parse_with((quern_qasm_options){.parameter_count = 1}, &other),
        parse_with((quern_qasm_options){.matrix_count = 1}, &other),
        parse_with((quern_qasm_options){.matrices = &(quern_qasm_matrix){0}, .matrix_count = 1}, &other),
        quern_circuit_bind(NULL, &parameter, 1),
        quern_circuit_bind(circuit, NULL, 1),
        quern_circuit_apply(NULL, sim),
        quern_circuit_apply(circuit, NULL),
        quern_circuit_run(NULL, sim, 1, NULL, &counts),
        quern_circuit_run(circuit, NULL, 1, NULL, &counts),
        quern_circuit_run(circuit, sim, 1, NULL, NULL),
    };
    assert_all_invalid(statuses, QN_COUNT(statuses));
    assert_int_equal(quern_circuit_describe(NULL)->qubits, 0);
    assert_ok(quern_circuit_run(circuit, sim, 1, NULL, &counts));
    quern_counts_sequence(counts, NULL);
    quern_counts_sequence(NULL, &(size_t){0});
    quern_counts_destroy(counts);
    quern_counts_destroy(NULL);
    quern_circuit_destroy(circuit);
    quern_circuit_destroy(NULL);
    quern_sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_simulator_is_refused),
        cmocka_unit_test(null_arrays_are_refused),
        cmocka_unit_test(circuits_refuse_null),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
