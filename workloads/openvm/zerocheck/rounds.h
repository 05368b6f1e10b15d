/* The device's side of the zerocheck: the sums of each round over all traces, and binding their columns. */
#ifndef QN_OPENVM_ROUNDS_H
#define QN_OPENVM_ROUNDS_H

#include "workloads/openvm/job.h"

enum { QN_ROUNDS_TRACES, QN_ROUNDS_SCRATCH }; /* the work's operands */

/* Where a trace's data lie in the scratch memory, in bytes. */
struct qn_trace_places {
    uint64_t program, sources, weights;
    uint64_t columns; /* over the extension: each source, and then the eq table */
    uint64_t finals;  /* the same when all variables are bound: an element for each */
};

struct qn_rounds_places {
    uint64_t cosets, point, weights, table, totals, finals, columns, extended, end;
};

/* Start it as zeros but for the first two fields, and release it whatever happens. */
struct qn_rounds {
    const struct qn_run *run;
    const struct qn_openvm_job *job;
    struct qn_rounds_places places;
    struct qn_trace_places *traces;
    char *image; /* the host's copy of the scratch memory, up to the totals */
    QN_LIST(struct qn_air_task) maps, sums;
};

uint64_t qn_rounds_bytes(const struct qn_openvm_job *job);

/* `xi` has the variables of the blocks' numbers. Write each trace's weights after this. */
quern_status qn_rounds_begin(struct qn_rounds *rounds, const bb4 *xi);
void qn_rounds_release(struct qn_rounds *rounds);

/* Those of the AIR's program `sums`. They may change once more, before the first variable is bound. */
static inline bb4 *qn_rounds_weights(const struct qn_rounds *rounds, size_t trace) {
    return (bb4 *)(rounds->image + rounds->traces[trace].weights);
}

/* The first round's points are `degree` cosets of the blocks' subgroup, by the powers of this. */
#define QN_COSET_SHIFT BB_OF(31)

/* For each trace and each of its QN_AIR_SUMS, gives the sum over its blocks at each point. */
quern_status qn_rounds_first(struct qn_rounds *rounds, bb4 *sums);
quern_status qn_rounds_bind_first(struct qn_rounds *rounds, bb4 challenge);

/* For a round from 1 on. Gives the sum of the traces that have its variable, at 0 to `degree`; and then that
 * of the traces whose last variable came just before. */
quern_status qn_rounds_sum(struct qn_rounds *rounds, unsigned round, bb4 *sums);
quern_status qn_rounds_bind(struct qn_rounds *rounds, unsigned round, bb4 challenge);

/* At the end, gives the claims of quern_openvm_zerocheck. */
quern_status qn_rounds_open(struct qn_rounds *rounds, bb4 *claims);

#endif
