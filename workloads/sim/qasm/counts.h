/* Tallies the results of shots under their keys. */
#ifndef QN_QASM_COUNTS_H
#define QN_QASM_COUNTS_H

#include "workloads/sim/qasm/machine.h"

/* Adds shots that took a finished machine's branch. `samples` tallies how its open measurements came out,
 * under keys that are a uint64_t of all qubits. */
quern_status qn_counts_add(struct qasm_table *keys, const struct qasm_machine *machine,
                           const struct qasm_table *samples);

/* The qubits whose outcomes a finished machine's key still needs. */
uint64_t qn_counts_open_qubits(const struct qasm_machine *machine);

/* Takes the text of the keys over, after which the table can only be released. */
quern_status qn_counts_create(struct qasm_table *keys, uint64_t seed, quern_counts **counts);

#endif
