/* What the OpenQASM tests share: one context as cmocka's group state, and short ways to read and run text. */
#ifndef TESTS_QASM_CIRCUITS_H
#define TESTS_QASM_CIRCUITS_H

#include "quern/qasm.h"
#include "support/bits.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Each takes line 1 of a text. */
#define V2 "OPENQASM 2.0; include \"qelib1.inc\";\n"
#define V3 "OPENQASM 3.0; include \"stdgates.inc\";\n"

#define SUCCEED(call)                                                                                        \
    do {                                                                                                     \
        if ((call) != QUERN_OK)                                                                              \
            fail_msg("%s: %s", #call, quern_error());                                                        \
    } while (0)

static inline int open_context(void **state) {
    return (int)quern_context_create(NULL, (quern_context **)state);
}

static inline int close_context(void **state) {
    quern_context_destroy(*state);
    return 0;
}

static inline quern_circuit *parse_with(const char *text, const quern_qasm_options *options) {
    quern_circuit *circuit = NULL;
    if (quern_qasm_parse(text, strlen(text), "test", options, &circuit) != QUERN_OK)
        fail_msg("%s\nin: %.500s", quern_error(), text);
    return circuit;
}

static inline quern_circuit *parse(const char *text) {
    return parse_with(text, NULL);
}

static inline quern_sim *sim_for(quern_context *context, const quern_circuit *circuit) {
    quern_sim *sim = NULL;
    SUCCEED(quern_sim_create(context, quern_circuit_describe(circuit)->qubits, QUERN_COMPLEX128, &sim));
    return sim;
}

/* Destroys the circuit. */
static inline quern_counts *run_once(quern_context *context, quern_circuit *circuit, uint64_t shots,
                                     uint64_t seed) {
    quern_sim *sim = sim_for(context, circuit);
    quern_counts *counts = NULL;
    SUCCEED(quern_circuit_run(circuit, sim, shots, &seed, &counts));
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
    return counts;
}

static inline uint64_t count_of(const quern_counts *counts, const char *key) {
    for (size_t i = 0; i < counts->outcome_count; i++)
        if (!strcmp(counts->outcomes[i].key, key))
            return counts->outcomes[i].count;
    return 0;
}

/* Allows five standard deviations. */
static inline void assert_frequency(const quern_counts *counts, const char *key, double probability) {
    const double mean = probability * (double)counts->shots, seen = (double)count_of(counts, key);
    if (fabs(seen - mean) > 5 * sqrt(mean * (1 - probability)) + 2)
        fail_msg("'%s' came %.0f times, not about %.1f", key, seen, mean);
}

/* Destroys the circuit. */
static inline void assert_always(quern_context *context, quern_circuit *circuit, const char *key,
                                 const char *label) {
    quern_counts *counts = run_once(context, circuit, 50, 1);
    if (count_of(counts, key) != 50)
        fail_msg("got '%s' among %zu, not only '%s', from: %.500s", counts->outcomes[0].key,
                 counts->outcome_count, key, label);
    quern_counts_destroy(counts);
}

/* The latest error starts with `place` and holds `cause`. */
static inline void assert_refused(quern_status status, const char *place, const char *cause,
                                  const char *label) {
    if (status != QUERN_INVALID || strncmp(quern_error(), place, strlen(place)) != 0 ||
        !strstr(quern_error(), cause))
        fail_msg("got '%s', not '%s ... %s', from: %.500s", status ? quern_error() : "no error", place, cause,
                 label);
}

#endif
