/* Checks a circuit, alone and against those of the other ranks. */
#include "workloads/fflonk/circuit.h"

#include "formats/input.h"
#include "quern/team.h"
#include "workloads/fflonk/key.h"

#include <stdlib.h>

enum { INDEX_ARRAYS = 4 }; /* the wires and the additions, which come first */

struct array {
    const char *name;
    const void **place;
    uint64_t bytes;
};

/* The kth of a circuit's QN_CIRCUIT_ARRAYS arrays. */
static struct array array_of(quern_fflonk_circuit *circuit, unsigned k) {
    const uint64_t n = qn_bit(circuit->log_size);
    if (k < 3)
        return (struct array){"the circuit's wires", &circuit->wires[k], circuit->rows * sizeof(uint32_t)};
    if (k < INDEX_ARRAYS)
        return (struct array){"the circuit's additions", &circuit->addition_list,
                              circuit->additions * sizeof(quern_fflonk_addition)};
    k -= INDEX_ARRAYS;
    if (k < QN_SELECTORS)
        return (struct array){"the circuit's selectors", &circuit->selectors[k],
                              (circuit->selectors_are_coefficients ? n : circuit->rows) * sizeof(quern_fr)};
    return (struct array){"the circuit's sigmas", &circuit->sigmas[k - QN_SELECTORS],
                          circuit->sigmas[0] ? n * sizeof(quern_fr) : 0};
}

static uint64_t count_variables(const quern_fflonk_circuit *circuit) {
    return 1 + (uint64_t)circuit->publics + circuit->privates + circuit->additions;
}

/* Refuses wires that name variables which do not exist. */
static quern_status check_wires(const quern_fflonk_circuit *circuit) {
    const uint64_t variables = count_variables(circuit);
    for (int k = 0; k < 3; k++) {
        QN_REQUIRE(circuit->wires[k] || circuit->rows == 0, "the circuit's wires are NULL");
        for (uint32_t row = 0; row < circuit->rows; row++) {
            uint32_t variable;
            memcpy(&variable, (const char *)circuit->wires[k] + row * sizeof variable, sizeof variable);
            QN_REQUIRE(variable < variables,
                       "row %" PRIu32 " names variable %" PRIu32 ", but there are %" PRIu64, row, variable,
                       variables);
        }
    }
    return QUERN_OK;
}

/* Refuses counts that do not fit the domain, and arrays that are missing. */
static quern_status check_counts(const quern_fflonk_circuit *circuit, const struct qn_dialect *dialect) {
    const uint64_t n = qn_bit(circuit->log_size);
    QN_REQUIRE(circuit->rows <= n - dialect->spare_rows,
               "a domain of %" PRIu64 " has room for %" PRIu64 " rows, not %" PRIu32, n,
               n - dialect->spare_rows, circuit->rows);
    QN_REQUIRE(circuit->publics <= circuit->rows,
               "%" PRIu32 " public signals need a row each, but there are %" PRIu32, circuit->publics,
               circuit->rows);
    QN_REQUIRE(count_variables(circuit) <= UINT32_MAX, "a circuit has fewer than 2^32 variables");
    QN_REQUIRE(circuit->powers && circuit->power_count >= QN_POWERS_PER_ROW * n,
               "a domain of %" PRIu64 " needs %" PRIu64 " powers of tau, but there are %" PRIu64, n,
               QN_POWERS_PER_ROW * n, circuit->powers ? circuit->power_count : 0);
    QN_REQUIRE(circuit->addition_list || circuit->additions == 0, "the circuit's additions are NULL");
    for (int k = 0; k < QN_SELECTORS; k++)
        QN_REQUIRE(circuit->selectors[k] || (circuit->rows == 0 && !circuit->selectors_are_coefficients),
                   "a selector of the circuit is NULL");
    QN_REQUIRE(!circuit->sigmas[0] == !circuit->sigmas[1] && !circuit->sigmas[0] == !circuit->sigmas[2],
               "a circuit has all three sigmas, or none");
    return QUERN_OK;
}

quern_status qn_circuit_check(struct qn_circuit *circuit, quern_context *context,
                              const quern_fflonk_circuit *given, bool is_shared) {
    circuit->checked = *given;
    QN_TRY(qn_dialect_check(given->dialect, given->log_size));
    QN_TRY(check_counts(given, &qn_dialects[given->dialect]));
    for (unsigned k = 0; k < (is_shared && !given->c0 ? QN_CIRCUIT_ARRAYS : INDEX_ARRAYS); k++) {
        const struct array array = array_of(&circuit->checked, k);
        QN_TRY(qn_lent_load(context->threads, array.place, array.bytes, &circuit->copies[k]));
    }
    return check_wires(&circuit->checked);
}

/* A circuit's commitment stands for its arrays, and tau for its powers: each proof is verified against them.
 */
quern_status qn_circuit_compare(const struct qn_circuit *circuit, quern_context *context) {
    enum { SUMMARIES = 3 };
    quern_fflonk_circuit c = circuit->checked;
    const uint32_t counts[] = {c.dialect, c.log_size, c.rows, c.publics, c.privates, c.additions};
    quern_team_input inputs[SUMMARIES + QN_CIRCUIT_ARRAYS] = {
        {"the key's dialect or size", counts, sizeof counts},
        {"the key's powers of tau", &c.tau_g2, sizeof c.tau_g2},
        {"the key's circuit", c.c0, c.c0 ? sizeof *c.c0 : 0}};
    for (unsigned k = 0; k < QN_CIRCUIT_ARRAYS; k++) {
        const struct array array = array_of(&c, k);
        inputs[SUMMARIES + k] = (quern_team_input){array.name, *array.place, c.c0 ? 0 : array.bytes};
    }
    return quern_team_compare(context, inputs, QN_COUNT(inputs));
}

void qn_circuit_release(struct qn_circuit *circuit) {
    for (unsigned k = 0; k < QN_CIRCUIT_ARRAYS; k++)
        free(circuit->copies[k]);
}
