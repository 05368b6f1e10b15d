/* The three benchmark circuits, for any number of qubits. docs/cli.md defines them. */
#ifndef CLI_CASES_CIRCUITS_H
#define CLI_CASES_CIRCUITS_H

#include "cli/operation.h"

enum circuit_kind { CIRCUIT_QFT, CIRCUIT_VOLUME, CIRCUIT_LAYERS };

/* Adds the whole circuit to a simulator, its untimed gates too. */
quern_status circuit_apply(enum circuit_kind kind, quern_sim *sim);

quern_status circuit_bench(enum circuit_kind kind, struct bench *bench);

#endif
