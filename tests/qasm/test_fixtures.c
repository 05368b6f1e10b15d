/* Whole circuits and single gates against other packages' answers: see tests/fixtures/qasm/README.md. */
#include "tests/qasm/circuits.h"

#include <complex.h>
#include <glob.h>
#include <jansson.h>

static json_t *load_json(const char *path) {
    json_t *json = json_load_file(path, 0, NULL);
    assert_non_null(json);
    return json;
}

static void check_probabilities(quern_context *context, const quern_circuit *circuit, json_t *answer) {
    const size_t size = qn_bit(quern_circuit_describe(circuit)->qubits);
    double *probabilities = malloc(size * sizeof *probabilities), listed = 0;
    assert_non_null(probabilities);
    assert_null(quern_circuit_describe(circuit)->dynamic);
    quern_sim *sim = sim_for(context, circuit);
    SUCCEED(quern_circuit_apply(circuit, sim));
    SUCCEED(quern_sim_probabilities(sim, 0, size, probabilities));
    const char *key = NULL;
    json_t *expected = NULL;
    json_object_foreach(json_object_get(answer, "probabilities"), key, expected) {
        const double found = probabilities[strtoull(key, NULL, 2)];
        assert_true(fabs(found - json_number_value(expected)) < 1e-10);
        listed += found;
    }
    assert_true(json_object_get(answer, "partial") || fabs(listed - 1) < 1e-9);
    quern_sim_destroy(sim);
    free(probabilities);
}

static void check_counts(quern_counts *counts, json_t *distribution) {
    const char *key = NULL;
    json_t *expected = NULL;
    uint64_t listed = 0;
    json_object_foreach(distribution, key, expected) {
        assert_frequency(counts, key, json_number_value(expected));
        listed += count_of(counts, key);
    }
    assert_int_equal(listed, counts->shots);
    quern_counts_destroy(counts);
}

static void check_amplitudes(quern_context *context, const quern_circuit *circuit, json_t *answer) {
    enum { MOST = 32 };
    json_t *amplitudes = json_object_get(answer, "amplitudes");
    const size_t size = qn_bit(quern_circuit_describe(circuit)->qubits);
    assert_true(size <= MOST && size == json_array_size(amplitudes));
    double complex found[MOST], expected[MOST], overlap = 0;
    quern_sim *sim = sim_for(context, circuit);
    SUCCEED(quern_circuit_apply(circuit, sim));
    SUCCEED(quern_sim_read(sim, 0, size, (quern_complex *)found));
    quern_sim_destroy(sim);
    for (size_t k = 0; k < size; k++) {
        double re = 0, im = 0;
        assert_int_equal(json_unpack(json_array_get(amplitudes, k), "[FF]", &re, &im), 0);
        expected[k] = re + I * im;
        overlap += found[k] * conj(expected[k]);
    }
    const double complex phase =
        json_is_true(json_object_get(answer, "any_phase")) ? overlap / cabs(overlap) : 1;
    for (size_t k = 0; k < size; k++)
        if (!(cabs(found[k] - phase * expected[k]) < 1e-11))
            fail_msg("amplitude %zu is off by %g", k, cabs(found[k] - phase * expected[k]));
}

/* The circuit has one result. Some registers are the exporter's scratch, and have no expected value. */
static void check_registers(quern_context *context, const quern_circuit *circuit, json_t *expected) {
    const quern_circuit_info *info = quern_circuit_describe(circuit);
    quern_sim *sim = sim_for(context, circuit);
    quern_counts *counts = NULL;
    SUCCEED(quern_circuit_run(circuit, sim, 10, NULL, &counts));
    assert_int_equal(counts->outcome_count, 1);
    const char *bits = counts->outcomes[0].key;
    size_t checked = 0;
    for (size_t i = info->register_count; i--; bits += info->registers[i].bits + 1) {
        const char *value = json_string_value(json_object_get(expected, info->registers[i].name));
        if (value && strncmp(bits, value, info->registers[i].bits) != 0)
            fail_msg("%s is not %s in %s", info->registers[i].name, value, counts->outcomes[0].key);
        checked += value != NULL;
    }
    assert_int_equal(checked, json_object_size(expected));
    quern_counts_destroy(counts);
    quern_sim_destroy(sim);
}

static void check_folder(quern_context *context, const char *folder) {
    char pattern[1024];
    snprintf(pattern, sizeof pattern, "%s/*.qasm", folder);
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *path = files.gl_pathv[i];
        quern_circuit *circuit = NULL;
        print_message("%s\n", strrchr(path, '/') + 1);
        SUCCEED(quern_qasm_load(path, NULL, &circuit));
        memcpy(strrchr(path, '.'), ".json", sizeof ".json");
        json_t *answer = load_json(path), *distribution = json_object_get(answer, "distribution");
        assert_int_equal(quern_circuit_describe(circuit)->qubits,
                         json_integer_value(json_object_get(answer, "qubits")));
        if (distribution)
            check_counts(run_once(context, circuit, 100000, 1), distribution);
        else if (json_object_get(answer, "amplitudes"))
            check_amplitudes(context, circuit, answer);
        else if (json_object_get(answer, "registers"))
            check_registers(context, circuit, json_object_get(answer, "registers"));
        else
            check_probabilities(context, circuit, answer);
        if (!distribution)
            quern_circuit_destroy(circuit);
        json_decref(answer);
    }
    globfree(&files);
}

static void circuits_give_their_answers(void **state) {
    check_folder(*state, FIXTURES "/qasm");
}

/* QUERN_EXPORTS names a folder of fresh ones, from tests/qasm/exporters/draw.py. */
static void exports_give_their_makers_answers(void **state) {
    const char *fresh = getenv("QUERN_EXPORTS");
    check_folder(*state, fresh ? fresh : FIXTURES "/qasm/exports");
}

static void invalid_circuits_name_their_line(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob(FIXTURES "/qasm/invalid/*.qasm", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        char line[64] = "", place[1024];
        FILE *file = fopen(path, "r");
        assert_true(file && fgets(line, sizeof line, file));
        assert_true(file && fclose(file) == 0);
        snprintf(place, sizeof place, "%s:%ld: ", path, strtol(line + strlen("// error on line"), NULL, 10));
        quern_circuit *circuit = NULL;
        assert_refused(quern_qasm_load(path, NULL, &circuit), place, "", path);
    }
    globfree(&files);
}

/* The circuit acts on the low half of the qubits of a state that is the identity matrix, which so becomes the
 * circuit's. The entries that are not zero come as [row, column, re, im]. */
static void check_unitary(quern_context *context, const char *text, json_t *entries) {
    enum { MOST = 1 << 10 };
    quern_circuit *circuit = parse(text);
    const unsigned qubits = quern_circuit_describe(circuit)->qubits;
    const size_t size = qn_bit(qubits);
    assert_true(size * size <= MOST);
    quern_complex matrix[MOST] = {{0}};
    for (size_t k = 0; k < size; k++)
        matrix[k * size + k].re = 1;
    quern_sim *sim = NULL;
    SUCCEED(quern_sim_create(context, 2 * qubits, QUERN_COMPLEX128, &sim));
    SUCCEED(quern_sim_write(sim, 0, size * size, matrix));
    SUCCEED(quern_circuit_apply(circuit, sim));
    SUCCEED(quern_sim_read(sim, 0, size * size, matrix));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        int row = 0, column = 0;
        double re = 0, im = 0;
        assert_int_equal(json_unpack(json_array_get(entries, i), "[iiFF]", &row, &column, &re, &im), 0);
        matrix[(size_t)column * size + (size_t)row].re -= re;
        matrix[(size_t)column * size + (size_t)row].im -= im;
    }
    for (size_t k = 0; k < size * size; k++)
        if (!(hypot(matrix[k].re, matrix[k].im) < 1e-11))
            fail_msg("entry %zu is off by %g in: %s", k, hypot(matrix[k].re, matrix[k].im), text);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

static void gates_and_modifiers_have_qiskits_matrices(void **state) {
    json_t *cases = load_json(FIXTURES "/qasm/unitaries/qiskit.json");
    assert_true(json_array_size(cases) > 100);
    for (size_t i = 0; i < json_array_size(cases); i++)
        check_unitary(*state, json_string_value(json_object_get(json_array_get(cases, i), "text")),
                      json_object_get(json_array_get(cases, i), "entries"));
    json_decref(cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(circuits_give_their_answers),
        cmocka_unit_test(exports_give_their_makers_answers),
        cmocka_unit_test(invalid_circuits_name_their_line),
        cmocka_unit_test(gates_and_modifiers_have_qiskits_matrices),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
