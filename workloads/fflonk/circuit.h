/* A caller's circuit, made safe to build a key from. */
#ifndef QN_FFLONK_CIRCUIT_H
#define QN_FFLONK_CIRCUIT_H

#include "quern/fflonk/prover.h"
#include "workloads/fflonk/dialect.h"

enum { QN_CIRCUIT_ARRAYS = 12 }; /* the wires, the additions, the selectors and the sigmas */

/* Start it as zeros, and release it whatever happens. */
struct qn_circuit {
    quern_fflonk_circuit checked;
    void *copies[QN_CIRCUIT_ARRAYS];
};

/* Checks the circuit. Of the arrays that a file has lent, it first copies those that the host will read, so
 * that what is checked is what is used. With `is_shared` that includes what qn_circuit_compare reads. */
quern_status qn_circuit_check(struct qn_circuit *circuit, quern_context *context,
                              const quern_fflonk_circuit *given, bool is_shared);

/* Collective. Refuses ranks whose circuits differ. */
quern_status qn_circuit_compare(const struct qn_circuit *circuit, quern_context *context);

void qn_circuit_release(struct qn_circuit *circuit);

#endif
