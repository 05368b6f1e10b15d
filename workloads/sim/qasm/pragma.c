/* Braket's `unitary` pragma. Its numbers go straight to the circuit's entries, as a gate of their own. */
#include "workloads/sim/qasm/compiler.h"

#include "support/bits.h"

#include <math.h>
#include <stdlib.h>

/* Braket itself allows 1e-5 in each entry of U times its adjoint. */
#define UNITARY_SLACK 1e-4

quern_status qn_add_entry(struct qasm_compiler *c, quern_complex entry, uint32_t column) {
    QN_REQUIRE(column < qn_bit(QUERN_SIM_MAX_TARGETS), "a unitary may be on at most %d qubits",
               QUERN_SIM_MAX_TARGETS);
    return QN_APPEND(c->circuit->entries, entry);
}

/* Freivalds's check, in the time that reading the matrix takes: the adjoint must undo what the matrix does to
 * a vector whose phases follow no pattern. */
static quern_status require_unitary(const double complex *matrix, size_t size) {
    double complex *probe = calloc(2 * size, sizeof *probe);
    QN_ALLOCATED(probe);
    double complex *undone = probe + size;
    for (size_t k = 0; k < size; k++)
        probe[k] = cexp(I * (double)(k * k * k));
    for (const double complex *row = matrix; row < matrix + size * size; row += size) {
        double complex image = 0;
        for (size_t k = 0; k < size; k++)
            image += row[k] * probe[k];
        for (size_t k = 0; k < size; k++)
            undone[k] += conj(row[k]) * image;
    }
    bool is_unitary = true;
    for (size_t k = 0; k < size; k++)
        is_unitary &= cabs(undone[k] - probe[k]) < UNITARY_SLACK;
    free(probe);
    QN_REQUIRE(is_unitary, "the matrix is not unitary; if it was rounded, give at least 6 digits");
    return QUERN_OK;
}

/* In Braket the first qubit is the highest bit of a row and a column; here it is the lowest. */
static void reverse_qubits(quern_complex *matrix, unsigned qubits) {
    for (size_t i = 0; i < qn_bit(2 * qubits); i++) {
        size_t mirror = 0;
        for (unsigned k = 0; k < qubits; k++)
            mirror |= (i >> k & (qn_bit(qubits) | 1)) << (qubits - 1 - k);
        if (mirror > i) {
            const quern_complex entry = matrix[i];
            matrix[i] = matrix[mirror];
            matrix[mirror] = entry;
        }
    }
}

quern_status qn_define_unitary(struct qasm_compiler *c, struct qasm_shape shape, uint32_t *number) {
    quern_circuit *circuit = c->circuit;
    const size_t size = shape.sizes[0];
    QN_REQUIRE(size == shape.sizes[1] && size > 1 && !(size & (size - 1)),
               "the matrix is %u by %u; a unitary on n qubits is 2^n by 2^n", shape.sizes[0], shape.sizes[1]);
    struct qasm_gate gate = {
        .qubits = qn_log2(size), .given = QASM_GIVEN_MATRIX, .entries = circuit->entries.count - size * size};
    QN_TRY(require_unitary((const double complex *)circuit->entries.at + gate.entries, size));
    reverse_qubits(circuit->entries.at + gate.entries, gate.qubits);
    QN_TRY(qn_table_enter(&circuit->names, "unitary", sizeof "unitary" - 1, &gate.name));
    c->uses_braket = true;
    *number = (uint32_t)circuit->gates.count;
    return QN_APPEND(circuit->gates, gate);
}
