/* Random states and gates for the simulator's cases. */
#ifndef CLI_CASES_GATES_H
#define CLI_CASES_GATES_H

#include "cli/operation.h"

/* Each adds one random gate of its kind. A gate that needs more qubits than there are is left out. */
typedef quern_status gate_maker(struct trial *trial, quern_sim *sim);
gate_maker random_matrix, random_diagonal, random_x, random_cx, random_cz, random_swap, random_phase,
    random_parity_phase, random_pauli_rotation, random_multiplexer, random_gate;

/* Only moves amplitudes or relabels qubits, so that every device ends with the same bits. */
gate_maker random_permutation;

quern_status random_gates(struct trial *trial, quern_sim *sim, gate_maker *maker, uint64_t count);

/* A matrix or a diagonal on this many random targets, with random controls. No gate changes a norm much. */
quern_status random_matrix_on(struct trial *trial, quern_sim *sim, unsigned count);
quern_status random_diagonal_on(struct trial *trial, quern_sim *sim, unsigned count);

/* A unitary with no zeros, and without controls. */
quern_status random_dense_on(struct trial *trial, quern_sim *sim, unsigned count);

/* Draws `count` different qubits, and gives their mask. */
uint64_t random_qubits(struct trial *trial, const quern_sim *sim, unsigned count, unsigned *qubits);

/* Writes amplitudes first to first + count - 1 as those of a state whose norm is about 1. */
quern_status random_amplitudes(struct trial *trial, quern_sim *sim, uint64_t first, size_t count);

#endif
