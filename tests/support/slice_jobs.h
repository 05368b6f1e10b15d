/* A small job for each kind of call on slices, for the tests of faults, memory and the
 * cross-check. */
#ifndef QN_TESTS_SLICE_JOBS_H
#define QN_TESTS_SLICE_JOBS_H

#include "quern/device.h"

enum { SLOTS = 16, SLOT_BYTES = 8192, HOST_WORDS = 256 };

/* What a job works on: slots that start full of M31 words, and room for results on the host. A job's result
 * on the device, or if it has none its input if any, covers the start of slot 0. */
struct workspace {
    quern_context *context;
    quern_buffer *buffers[2]; /* slots alternate between them, unless the second is NULL */
    quern_slice slots[SLOTS];
    uint32_t host[HOST_WORDS];
    uint64_t need; /* the job adds what the headers say that it takes beyond its slices */
};

struct slice_job {
    const char *name;
    quern_status (*run)(struct workspace *space);
};

/* Ends with a job that has no name. */
extern const struct slice_job slice_jobs[];

/* Close it, whatever this gives. */
quern_status workspace_open(struct workspace *space, quern_context *context, bool two_buffers);
void workspace_close(const struct workspace *space);

/* A hash of the slots and of the results on the host. */
quern_status workspace_digest(const struct workspace *space, uint64_t *digest);

/* Runs a job in a workspace of its own, with two buffers, and gives the digest. */
quern_status run_slice_job(const struct slice_job *job, quern_context *context, uint64_t *digest);

#endif
