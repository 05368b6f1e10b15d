/* Parameters that are set again, and gates that the caller gives as matrices. */
#include "tests/qasm/circuits.h"

static void assert_one_key(quern_sim *sim, const quern_circuit *circuit, const char *key) {
    quern_counts *counts = NULL;
    SUCCEED(quern_circuit_run(circuit, sim, 20, NULL, &counts));
    assert_int_equal(count_of(counts, key), 20);
    quern_counts_destroy(counts);
}

static void parameters_are_set_again_without_reading_the_text(void **state) {
    const double values[2][2] = {{M_PI, 0}, {0, M_PI / 2}};
    quern_circuit *circuit = parse_with(V3 "qubit[2] q; rx(parameters[0]) q[0]; ry(2 * parameters[1]) q[1];",
                                        &(quern_qasm_options){.parameters = values[0], .parameter_count = 2});
    quern_sim *sim = sim_for(*state, circuit);
    assert_one_key(sim, circuit, "01");
    SUCCEED(quern_circuit_bind(circuit, values[1], 2));
    assert_refused(quern_circuit_bind(circuit, values[0], 1), "", "2 parameters, not 1", "too few");
    assert_refused(quern_circuit_bind(circuit, (double[]){M_PI, NAN}, 2), "", "not finite", "NaN");
    assert_one_key(sim, circuit, "10");
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

static const quern_complex add_one[16] = {[3] = {1, 0}, [4] = {1, 0}, [9] = {1, 0}, [14] = {1, 0}};
static const quern_complex pauli_z[2] = {{1, 0}, {-1, 0}};
static const quern_qasm_matrix matrices[] = {{"next", 2, false, add_one}, {"sign", 1, true, pauli_z}};
static const quern_qasm_options with_matrices = {.matrices = matrices, .matrix_count = 2};

static void matrices_are_gates_with_controls(void **state) {
    const char *text = V3 "qubit[3] q; h q[2]; sign q[2]; h q[2];"
                          "next q[0], q[1]; ctrl @ next q[2], q[0], q[1]; negctrl @ next q[2], q[0], q[1];";
    assert_always(*state, parse_with(text, &with_matrices), "110", text);
}

static void a_diagonal_may_be_wider_than_a_matrix(void **state) {
    enum { QUBITS = QUERN_SIM_MAX_TARGETS + 2 };
    static quern_complex signs[1 << QUBITS];
    for (size_t k = 0; k < QN_COUNT(signs); k++)
        signs[k].re = qn_popcount(k & 0x805) % 2 ? -1 : 1;
    const quern_qasm_matrix wide = {"wide", QUBITS, true, signs};
    const char *text =
        V3 "qubit[12] q; h q;"
           "wide q[1], q[0], q[2], q[3], q[4], q[5], q[6], q[7], q[8], q[9], q[11], q[10]; h q;";
    assert_always(*state, parse_with(text, &(quern_qasm_options){.matrices = &wide, .matrix_count = 1}),
                  "010000000110", text);
}

static void what_is_given_cannot_be_changed(void **state) {
    (void)state;
    const char *cases[][2] = {{V3 "qubit q; inv @ sign q;", "inv or pow"},
                              {V3 "gate sign a {}", "already defined"},
                              {V3 "parameters[0] = 1;", "parameters"}};
    quern_qasm_options options = with_matrices;
    options.parameters = (double[]){0};
    options.parameter_count = 1;
    for (size_t i = 0; i < QN_COUNT(cases); i++) {
        quern_circuit *circuit = NULL;
        assert_refused(quern_qasm_parse(cases[i][0], strlen(cases[i][0]), "test", &options, &circuit),
                       "test:2", cases[i][1], cases[i][0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_are_set_again_without_reading_the_text),
        cmocka_unit_test(matrices_are_gates_with_controls),
        cmocka_unit_test(a_diagonal_may_be_wider_than_a_matrix),
        cmocka_unit_test(what_is_given_cannot_be_changed),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
