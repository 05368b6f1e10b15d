/* Ranks that are given different jobs are refused, with the name of what differs; others are not. */
#include "quern/qasm.h"
#include "quern/team.h"
#include "support/bits.h"
#include "support/error.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>

enum { QUBITS = 15, ODD_RANK = 2 };

/* One thing that is changed on the odd rank. */
enum change {
    NOTHING,
    QUBIT_COUNT,
    PRECISION,
    SIMULATOR,
    TARGET,
    CONTROL,
    SWAP,
    ANGLE,
    PARITY_ANGLE,
    WIDE_ENTRY,
    ROUNDING,
    RESTART,
    SEED,
    READ,
    WRITTEN,
    INDEX,
    MEASURED,
    STRING,
    STRINGS,
    SHOTS,
    COPY,
    CALL,
    TEXT,
    COMMENT,
    INPUT,
    INPUT_TEXT,
    PARAMETER,
    MATRIX,
    RUN_SHOTS,
    RUN_SEED,
    NO_SEED
};

struct job {
    enum change change;
    quern_sim *sim, *other;
    quern_circuit *circuit;
    quern_counts *counts;
};

static quern_status give_gates(const struct job *job) {
    const enum change change = job->change;
    const unsigned wide[] = {0, 1, 2, 3, 4, QUBITS - 1};
    quern_complex entries[1 << QN_COUNT(wide)];
    for (int i = 0; i < (int)QN_COUNT(entries); i++)
        entries[i] = (quern_complex){cos(i), sin(i + (change == WIDE_ENTRY && i == 9))};
    QN_TRY(quern_sim_x(job->sim, change == TARGET, QUERN_NO_CONTROLS));
    QN_TRY(quern_sim_cx(job->sim, change == CONTROL, 2));
    QN_TRY(quern_sim_swap(job->sim, change == SWAP, 3, QUERN_NO_CONTROLS));
    for (int i = 0; i < 1000; i++) {
        const double angle = change == ROUNDING ? nextafter(1, 2) : 1 + 1e-9 * (change == ANGLE && i == 7);
        QN_TRY(quern_sim_phase(job->sim, angle, (quern_controls){.ones = 4}));
    }
    QN_TRY(quern_sim_parity_phase(job->sim, 6, change == PARITY_ANGLE ? -1 : 1, QUERN_NO_CONTROLS));
    QN_TRY(quern_sim_diagonal(job->sim, wide, QN_COUNT(wide), entries, QUERN_NO_CONTROLS));
    QN_TRY(quern_sim_flush(job->sim));
    return change == RESTART ? quern_sim_restart(job->sim) : QUERN_OK;
}

static quern_status ask_for_results(const struct job *job) {
    const enum change change = job->change;
    quern_complex amplitude = {change == WRITTEN, 1};
    double value;
    uint64_t shots[2];
    unsigned outcome;
    quern_sim_seed(job->sim, change == SEED);
    QN_TRY(quern_sim_flush(change == SIMULATOR ? job->other : job->sim));
    QN_TRY(quern_sim_write(job->sim, 1, 1, &amplitude));
    QN_TRY(change == CALL ? quern_sim_probabilities(job->sim, 0, 1, &value)
                          : quern_sim_read(job->sim, change == READ, 1, &amplitude));
    QN_TRY(quern_sim_amplitudes(job->sim, &(uint64_t){change == INDEX}, 1, &amplitude));
    QN_TRY(quern_sim_expectation(job->sim, &(quern_pauli){1, change == STRING}, change != STRINGS, &value));
    QN_TRY(quern_sim_sample(job->sim, 1 + (change == SHOTS), shots));
    QN_TRY(quern_sim_measure(job->sim, change == MEASURED, &outcome));
    return quern_sim_copy(change == COPY ? job->sim : job->other, job->sim);
}

static quern_status run_circuit(struct job *job) {
    const enum change change = job->change;
    char text[256];
    snprintf(text, sizeof text,
             "include \"stdgates.inc\"; input int a; input int b; qubit[15] q;%s bit[3] c = a + b + %d;"
             "rx(parameters[0]) q; turn q[0]; c[2] = measure q[0];",
             change == COMMENT ? " // from another editor\r\n" : "", change == TEXT);
    const quern_qasm_input inputs[] = {{"a", change == INPUT, NULL},
                                       {"b", 0, change == INPUT_TEXT ? "2" : "1"}};
    const quern_complex turn[] = {{1, 0}, {0, change == MATRIX ? -1 : 1}};
    const quern_qasm_options options = {.inputs = inputs,
                                        .input_count = 2,
                                        .parameters = &(double){1 + (change == PARAMETER)},
                                        .parameter_count = 1,
                                        .matrices = &(quern_qasm_matrix){"turn", 1, true, turn},
                                        .matrix_count = 1};
    QN_TRY(
        quern_qasm_parse(text, strlen(text), change == COMMENT ? "copy" : "test", &options, &job->circuit));
    QN_TRY(quern_circuit_apply(job->circuit, job->sim));
    QN_TRY(quern_sim_flush(job->sim));
    const uint64_t seed = change == RUN_SEED;
    return quern_circuit_run(job->circuit, job->sim, 5 + (change == RUN_SHOTS),
                             change == NO_SEED ? NULL : &seed, &job->counts);
}

static quern_status run_job(quern_context *context, struct job *job) {
    QN_TRY(quern_sim_create_shared(context, QUBITS + (job->change == QUBIT_COUNT),
                                   job->change == PRECISION ? QUERN_COMPLEX64 : QUERN_COMPLEX128, &job->sim));
    QN_TRY(quern_sim_create_shared(context, QUBITS, QUERN_COMPLEX128, &job->other));
    QN_TRY(give_gates(job));
    QN_TRY(ask_for_results(job));
    return run_circuit(job);
}

static quern_status run_rank(quern_context *context, void *change) {
    struct job job = {.change =
                          quern_team_describe(context).rank == ODD_RANK ? *(enum change *)change : NOTHING};
    const quern_status status = run_job(context, &job);
    quern_counts_destroy(job.counts);
    quern_circuit_destroy(job.circuit);
    quern_sim_destroy(job.sim);
    quern_sim_destroy(job.other);
    return status;
}

static void each_difference_is_named_with_its_rank(void **state) {
    (void)state;
    static const char *const named[] = {
        [QUBIT_COUNT] = "the number of qubits",
        [PRECISION] = "the precision",
        [SIMULATOR] = "the simulator that is used",
        [TARGET] = "the gates, or",
        [CONTROL] = "the gates, or",
        [SWAP] = "the gates, or",
        [RESTART] = "the gates, or",
        [ANGLE] = "the gates' angles",
        [PARITY_ANGLE] = "the gates' angles",
        [WIDE_ENTRY] = "the gates' angles",
        [MATRIX] = "the gates' angles",
        [SEED] = "the seed",
        [READ] = "the range of amplitudes",
        [WRITTEN] = "the amplitudes to write",
        [INDEX] = "the indices",
        [MEASURED] = "the qubits that are measured",
        [STRING] = "the Pauli strings",
        [STRINGS] = "the Pauli strings",
        [SHOTS] = "the number of shots",
        [COPY] = "the simulator that gets the copy",
        [CALL] = "not doing the same job",
        [TEXT] = "the circuit;",
        [INPUT] = "the circuit's inputs",
        [INPUT_TEXT] = "the circuit's inputs",
        [PARAMETER] = "the circuit's parameters",
        [RUN_SHOTS] = "the number of shots",
        [RUN_SEED] = "the seed",
        [NO_SEED] = "the seed",
    };
    quern_group *group = NULL;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu", .threads = 1}, &group));
    for (enum change change = NOTHING; change <= NO_SEED; change++) {
        if (!named[change]) {
            assert_ok(quern_group_run(group, run_rank, &change));
            continue;
        }
        assert_refused(quern_group_run(group, run_rank, &change), QUERN_INVALID, named[change]);
        assert_non_null(strstr(quern_error(), "rank 2 "));
    }
    quern_group_destroy(group);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_difference_is_named_with_its_rank)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
