/* Gives the machine's gates to a batch, in place of its simulator. */
#include "workloads/sim/batch.h"
#include "workloads/sim/qasm/machine.h"

#include <math.h>

enum { MOST_TARGETS = 2 };

static quern_status leave_batch(struct qasm_machine *machine) {
    machine->outgrew_batch = true;
    return qn_fail(QUERN_CANCELLED, "a gate is too wide for a batch");
}

quern_status qn_record_entries(struct qasm_machine *machine, const unsigned *targets, unsigned count,
                               const quern_complex *entries, bool is_diagonal, quern_controls controls) {
    const qn_complex *numbers = (const qn_complex *)entries;
    if (count == 0 || count > MOST_TARGETS)
        return leave_batch(machine);
    if (count == 1)
        return qn_batch_gate(machine->batch, is_diagonal ? SIM_BATCH_PARITY : SIM_BATCH_MATRIX1,
                             qn_bit(targets[0]), qn_bit(targets[0]), controls, numbers);
    qn_complex matrix[16] = {0}, sorted[16];
    for (size_t k = 0; is_diagonal && k < 4; k++)
        matrix[5 * k] = numbers[k];
    qn_sort_targets(sorted, is_diagonal ? matrix : numbers,
                    (const uint8_t[]){(uint8_t)targets[0], (uint8_t)targets[1]}, 2, false);
    return qn_batch_gate(machine->batch, SIM_BATCH_MATRIX2, qn_bit(targets[0]) | qn_bit(targets[1]), 0,
                         controls, sorted);
}

/* cos(angle/2) - i sin(angle/2) P, where P has a factor i for each Y. */
static quern_status record_rotation(struct qn_batch *batch, quern_pauli string, double angle,
                                    quern_controls controls) {
    static const qn_complex powers_of_i[] = {1, I, -1, -I};
    const qn_complex own = cos(angle / 2),
                     other = -I * sin(angle / 2) * powers_of_i[qn_popcount(string.x & string.z) % 4];
    return string.x ? qn_batch_gate(batch, SIM_BATCH_PAULI, string.x, string.z, controls,
                                    (const qn_complex[]){own, other, -other})
                    : qn_batch_gate(batch, SIM_BATCH_PARITY, 0, string.z, controls,
                                    (const qn_complex[]){own + other, own - other});
}

quern_status qn_record_operation(struct qasm_machine *machine, const struct qasm_operation *operation,
                                 const unsigned *targets, uint64_t mask) {
    const quern_controls controls = operation->controls;
    const double angle = operation->inverse ? -operation->angle : operation->angle;
    if (operation->kind == QASM_PHASE)
        return qn_batch_gate(machine->batch, SIM_BATCH_PARITY, 0, 0,
                             (quern_controls){controls.ones | mask, controls.zeros},
                             (const qn_complex[]){cexp(I * angle), 0});
    if (operation->kind == QASM_ROTATION)
        return record_rotation(machine->batch, operation->string, angle, controls);
    if (operation->count > MOST_TARGETS)
        return leave_batch(machine);
    qn_complex matrix[16];
    qn_matrix_of(operation, machine->entries.at, matrix);
    return qn_record_entries(machine, targets, operation->count, (const quern_complex *)matrix, false,
                             controls);
}
