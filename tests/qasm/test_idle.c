/* Circuits that declare more qubits than their gates touch. */
#include "tests/qasm/circuits.h"

static quern_status run_on(quern_context *context, const quern_circuit *circuit, unsigned qubits,
                           quern_counts **counts) {
    quern_sim *sim = NULL;
    SUCCEED(quern_sim_create(context, qubits, QUERN_COMPLEX128, &sim));
    const quern_status status = quern_circuit_run(circuit, sim, 1000, &(uint64_t){3}, counts);
    quern_sim_destroy(sim);
    return status;
}

/* Each makes a GHZ state of qubits 1, 65 and 126, of which the first two are equal modulo 64. */
static void keys_cover_all_127_qubits(void **state) {
    static const char *const texts[] = {
        V2 "qreg q[127]; creg c[127]; id q; h q[65]; cx q[65], q[1]; cx q[1], q[126]; barrier q; measure q "
           "-> c;",
        V3 "qubit[127] q; reset q; gate g a, b { h a; cx a, b; } g q[126], q[1]; cx q[1], q[65];",
        V3 "h $1; cx $1, $65; cx $65, $126;",
        V3 "qubit[127] q; h q[1]; for int i in {65, 126} cx q[1], q[i];",
        V3 "qubit[127] q; bit[127] c; h q[1]; c[1] = measure q[1]; if (c[1]) { x q[65]; x q[126]; } c = "
           "measure q;",
    };
    char zeros[128] = "", ones[128] = "";
    memset(zeros, '0', 127);
    memset(ones, '0', 127);
    ones[126 - 1] = ones[126 - 65] = ones[0] = '1';
    for (size_t i = 0; i < QN_COUNT(texts); i++) {
        quern_circuit *circuit = parse(texts[i]);
        const quern_circuit_info *info = quern_circuit_describe(circuit);
        assert_int_equal(info->qubits, 127);
        assert_int_equal(info->used_qubits, 3);
        assert_memory_equal(info->used, ((unsigned[]){1, 65, 126}), 3 * sizeof(unsigned));
        quern_counts *counts = NULL;
        assert_int_equal(run_on(*state, circuit, 2, &counts), QUERN_INVALID);
        SUCCEED(run_on(*state, circuit, 3, &counts));
        assert_int_equal(counts->outcome_count, 2);
        assert_frequency(counts, zeros, 0.5);
        assert_frequency(counts, ones, 0.5);
        quern_counts_destroy(counts);
        quern_circuit_destroy(circuit);
    }
}

static void a_seed_gives_the_same_counts_with_and_without_the_idle_qubits(void **state) {
    quern_circuit *circuit = parse(V3 "qubit[12] q; bit[12] c; ry(1) q[9]; ry(2) q[2]; c[0] = measure q[9];"
                                      "if (c[0]) h q[5]; cx q[2], q[9]; c = measure q;");
    quern_counts *narrow = NULL, *wide = NULL;
    SUCCEED(run_on(*state, circuit, 3, &narrow));
    SUCCEED(run_on(*state, circuit, 12, &wide));
    assert_int_equal(narrow->outcome_count, 6);
    for (size_t i = 0; i < narrow->outcome_count; i++)
        assert_int_equal(narrow->outcomes[i].count, count_of(wide, narrow->outcomes[i].key));
    quern_counts_destroy(narrow);
    quern_counts_destroy(wide);
    quern_circuit_destroy(circuit);
}

#define STRAYS "h q[0]; bit b = measure q[0];\nx q[1 + int(b)];"

static void an_outcome_may_choose_a_qubit_unless_the_circuit_is_wide(void **state) {
    quern_circuit *narrow = parse(V3 "qubit[4] q;" STRAYS), *wide = parse(V3 "qubit[49] q;" STRAYS);
    assert_int_equal(quern_circuit_describe(narrow)->used_qubits, 4);
    quern_counts *counts = NULL;
    assert_refused(run_on(*state, wide, 2, &counts), "test:3", "qubit 2 was taken for idle", STRAYS);
    quern_circuit_destroy(narrow);
    quern_circuit_destroy(wide);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_cover_all_127_qubits),
        cmocka_unit_test(a_seed_gives_the_same_counts_with_and_without_the_idle_qubits),
        cmocka_unit_test(an_outcome_may_choose_a_qubit_unless_the_circuit_is_wide),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
