/* One call of the probe, as its files share it. */
#ifndef QN_PROBE_JOB_H
#define QN_PROBE_JOB_H

#include "kernels/probe/args.h"
#include "quern/device.h"

enum { QN_PROBE_BUFFERS = 3 };

struct qn_probe_job {
    enum { QN_PROBE_BUTTERFLY, QN_PROBE_HISTOGRAM, QN_PROBE_PRODUCT } kind;
    const char *name;
    probe_args args;
    quern_buffer *buffers[QN_PROBE_BUFFERS]; /* in the kernel's order: results first */
    uint64_t bytes[QN_PROBE_BUFFERS];        /* that the job uses of each */
    unsigned buffer_count, result_count;
    unsigned element_bytes;
};

/* Runs a job that is valid, on its buffers' device or else on the CPU. */
quern_status qn_probe_run(const struct qn_probe_job *job);

/* The same, and then on the context's twin: QUERN_MISMATCH if the results differ. */
quern_status qn_probe_run_twice(const struct qn_probe_job *job);

/* The test for qn_trust. */
quern_status qn_probe_known_answers(quern_context *context);

#endif
