/* Estimates of what a pass takes with each kernel, to choose between them on a card that has tensor cores for
 * doubles. They were measured on an H100; only their ratios matter. */
#ifndef QN_SIM_COST_H
#define QN_SIM_COST_H

#include "workloads/sim/plan/blocks.h"

/* Below this many qubits a pass is over before the host has made its blocks. */
enum { QN_LEAST_QUBITS_FOR_BLOCKS = 24 };

/* From this many on, a pass hides the millisecond or so that qn_foresee_wires takes; and from one more on,
 * the four of a thorough search. */
enum { QN_LEAST_QUBITS_TO_FORESEE = 29 };

/* Whether a thorough search could shorten a pass over 2^extent amplitudes by more than it takes itself. */
bool qn_search_would_pay(const struct qn_block_program *program, unsigned real_bytes, unsigned extent);

/* Whether the blocks get through gates faster than the interpreter would on the same tile. */
bool qn_blocks_are_faster(const struct qn_block_program *program, unsigned real_bytes, unsigned extent);

#endif
