/* Inputs that a job reads in many steps, such as a prover's traces. A site takes all its memory for them at
 * the start, and holds them where they are then. Those that its runner cannot reach are fetched a piece at a
 * time. */
#ifndef QN_RUNTIME_INPUTS_H
#define QN_RUNTIME_INPUTS_H

#include "runtime/job.h"

struct qn_inputs {
    const quern_slice *slices; /* the caller's */
    size_t count;
    uint64_t scratch_bytes;     /* that last as long */
    uint64_t least_piece_bytes; /* that the work can take of an input */
};

/* Checks the slices, and holds them on every site until the job ends. */
quern_status qn_job_hold_inputs(struct qn_job *job, const struct qn_inputs *inputs);

/* Starts a step, and gives its runner, with the scratch memory as the first operand. */
quern_status qn_site_begin(struct qn_site *site, struct qn_run *run);

/* An input as the runner's kernels take it, or no memory if they cannot reach it. */
struct qn_span qn_site_input(const struct qn_site *site, size_t index);

/* Brings part of such an input within reach, until the next call. It has at most qn_site_piece_bytes. */
quern_status qn_site_fetch(struct qn_site *site, size_t index, uint64_t offset, uint64_t bytes,
                           struct qn_span *piece);
uint64_t qn_site_piece_bytes(const struct qn_site *site);

#endif
