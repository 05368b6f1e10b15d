/* Buffers as workloads see them, and what happens when the device has no room for one.
 *
 * A buffer is on the device, or parked in host memory. A job creates what it needs, then calls qn_job_begin
 * with all its buffers before it changes any data, and launches on job.runner with qn_job_span. */
#ifndef QN_RUNTIME_MEMORY_H
#define QN_RUNTIME_MEMORY_H

#include "runtime/pool.h"

struct quern_buffer {
    quern_context *context;
    uint64_t bytes;
    struct qn_span span;    /* on the device; no memory while parked */
    struct qn_block *block; /* NULL if parked or borrowed */
    void *parked;           /* the bytes, in host memory */
    unsigned holds;         /* by running jobs: a held buffer makes way for no other */
    bool fixed;             /* something has its address, so it stays on the device */
    bool away;              /* parked by plan: jobs read it through a feed, rather than bring it back */
    uint64_t last_use;
    quern_buffer *next, *previous;
    quern_buffer *idler, *busier; /* its neighbours in the queue for parking */
};

/* Notes a use of the buffer, which sends it to the back of the queue for parking. */
void qn_buffer_touch(quern_buffer *buffer);

/* A buffer on the device now, or QUERN_NO_MEMORY: it parks nothing, waits for nothing and is never parked.
 * For memory that a job can do without. */
quern_status qn_buffer_create_resident(quern_context *context, uint64_t bytes, quern_buffer **buffer);

/* Runs a step, such as a known-answer test, with a buffer that lasts as long. */
quern_status qn_with_buffer(quern_context *context, uint64_t bytes,
                            quern_status (*step)(quern_buffer *buffer));

/* A buffer that starts parked, and is marked `away`. */
quern_status qn_buffer_create_away(quern_context *context, uint64_t bytes, quern_buffer **buffer);

/* Whether the policy lets buffers wait in host memory. */
static inline bool qn_may_leave_device(const quern_context *context) {
    return context->options.on_pressure == QUERN_FALLBACK && !qn_is_host(context);
}

/* The scratch memory, up to `wanted` bytes, for a job that can work with less: what is free, or where idle
 * buffers can make way, at least an eighth of the budget. */
quern_status qn_scratch_room(quern_context *context, uint64_t wanted, uint64_t *room);

/* Between these two calls, memory is zeroed whenever a buffer leaves it, and so is pinned memory that is
 * given back. The second zeroes what the context keeps for transfers and for the CPU's groups. */
void qn_secrets_begin(quern_context *context);
void qn_secrets_end(quern_context *context);

static inline quern_slice qn_whole(quern_buffer *buffer) {
    return (quern_slice){buffer, 0, buffer->bytes};
}

struct qn_job {
    quern_context *context;
    quern_context *runner; /* the context, or its host context if the buffers did not fit */
    quern_buffer *const *buffers;
    size_t count;
};

/* Brings the buffers, which belong to the context, differ, and are listed until the job ends, together in one
 * place and holds them there: on the device if they fit, else in host memory. In that case the caller reports
 * what it does with qn_report_fallback, for which qn_job_shortfall gives the cause. */
quern_status qn_job_begin(quern_context *context, quern_buffer *const *buffers, size_t count,
                          struct qn_job *job);
void qn_job_end(struct qn_job *job);

/* A held buffer as the runner's kernels take it. */
static inline struct qn_span qn_job_span(const quern_buffer *buffer) {
    return buffer->parked ? (struct qn_span){buffer->parked, 0} : buffer->span;
}

/* "the job needs 16 GiB, and cuda:0 is limited to 4 GiB" */
struct qn_shortfall {
    char text[160];
};
struct qn_shortfall qn_job_shortfall(const struct qn_job *job);

#endif
