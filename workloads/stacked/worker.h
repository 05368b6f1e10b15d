/* Runs the stages of a plan on a context, and keeps the device layer's promises for them: the checks on
 * slices, the known-answer test, the policy on memory and the cross-check.
 *
 * It takes all its memory at the start, and holds the traces where they are then. A trace that the runner
 * cannot reach passes through a window, a few columns at a time. */
#ifndef QN_STACKED_WORKER_H
#define QN_STACKED_WORKER_H

#include "workloads/stacked/plan.h"

#include "runtime/memory.h"

struct qn_worker {
    quern_context *context;
    quern_context *host; /* for lists.h */
    const struct qn_layout *layout;
    const struct qn_plan *plan;
    quern_slice *slices;    /* of the traces */
    quern_buffer **buffers; /* theirs, each once, and then `own` */
    size_t buffer_count;
    bool holds;
    quern_buffer *own; /* the notes, the results, the scratch words and the window */
    struct qn_job job; /* of `own` alone */
    uint64_t window_bytes;
    bb4 *tables;   /* the notes of a stage in host memory: its tables, and then its tasks */
    u64 *counters; /* its results as they are downloaded */
    bb4 *results;
    struct qn_worker *twin; /* with copies of the traces, which it owns */
};

/* Where each part starts in `own`. */
struct qn_parts {
    uint64_t results, scratch, window;
};
struct qn_parts qn_parts_of(const struct qn_plan *plan);

/* The worker starts as zeros, and is closed whatever happens. The layout and the plan outlive it. */
quern_status qn_worker_open(struct qn_worker *worker, quern_context *context, const struct qn_layout *layout,
                            const struct qn_plan *plan);
void qn_worker_close(struct qn_worker *worker);

/* Starts a stage whose tables the caller has filled in. They stay unchanged until it is finished. */
quern_status qn_worker_start(struct qn_worker *worker, const struct qn_stage *stage);

/* Waits for the stage, and fills in `results`. */
quern_status qn_worker_finish(struct qn_worker *worker, const struct qn_stage *stage);

quern_status qn_stacked_known_answers(quern_context *context);

/* Between the worker's files. */

/* Between two rounds, another job that shares a trace's buffer may have taken it to the CPU. Unless there is
 * a window, this brings it back. */
quern_status qn_worker_recall(struct qn_worker *worker);

static inline struct qn_span qn_worker_span(const struct qn_worker *worker, uint64_t offset) {
    const struct qn_span span = qn_job_span(worker->own);
    return (struct qn_span){span.memory, span.offset + offset};
}

static inline bool qn_worker_reaches(const struct qn_worker *worker, const quern_buffer *buffer) {
    return !buffer->parked == (worker->job.runner == worker->context);
}

#endif
