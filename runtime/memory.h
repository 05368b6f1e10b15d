/* A buffer's insides, and the holding of buffers for work. Only the runtime includes this.
 *
 * A buffer is on the device, or parked in host memory. Work creates what it needs, then calls qn_hold_begin
 * with all its buffers before it changes any data, and launches on hold.runner with qn_buffer_span. */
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
    uint64_t listed_at;     /* see qn_list_buffers */
    quern_buffer *next, *previous;
    quern_buffer *idler, *busier; /* its neighbours in the queue for parking */
};

/* Notes a use of the buffer, which sends it to the back of the queue for parking. */
void qn_buffer_touch(quern_buffer *buffer);

/* Whether the policy lets buffers wait in host memory. */
static inline bool qn_may_leave_device(const quern_context *context) {
    return context->options.on_pressure == QUERN_FALLBACK && !qn_is_host(context);
}

struct qn_hold {
    quern_context *context;
    quern_context *runner; /* the context, or its host context if the buffers did not fit */
    quern_buffer *const *buffers;
    size_t count;
};

/* Brings the buffers, which belong to the context, differ, and are listed until the hold ends, together in
 * one place and holds them there: on the device if they fit, else in host memory. In that case the caller
 * reports what it does with qn_report_fallback, for which qn_hold_shortfall gives the cause. */
quern_status qn_hold_begin(quern_context *context, quern_buffer *const *buffers, size_t count,
                           struct qn_hold *hold);
void qn_hold_end(struct qn_hold *hold);

/* "the job needs 16 GiB, and cuda:0 is limited to 4 GiB" */
struct qn_shortfall {
    char text[160];
};
struct qn_shortfall qn_hold_shortfall(const struct qn_hold *hold);

#endif
