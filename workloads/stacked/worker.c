/* Gives a worker its memory, and decides where it runs. */
#include "workloads/stacked/worker.h"

#include "runtime/operation.h"
#include "support/bits.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WINDOW_BYTES = 32 << 20, COPY_BYTES = 4 << 20 };

struct qn_parts qn_parts_of(const struct qn_plan *plan) {
    struct qn_parts parts = {.results = qn_buffer_need(plan->note_bytes)};
    parts.scratch = parts.results + qn_buffer_need(plan->result_count * STACKED_RESULT_WORDS * sizeof(u32));
    parts.window = parts.scratch + qn_buffer_need(plan->scratch_words * sizeof(u32));
    return parts;
}

static quern_status allocate_host(struct qn_worker *worker) {
    const struct qn_plan *plan = worker->plan;
    size_t results = 1;
    for (unsigned s = 0; s < plan->count; s++)
        results = qn_max(results, plan->stages[s].result_count);
    worker->slices = calloc(worker->layout->count + 1, sizeof *worker->slices);
    worker->buffers = (quern_buffer **)malloc((worker->layout->count + 1) * sizeof *worker->buffers);
    worker->tables = calloc(1, plan->note_bytes);
    worker->counters = malloc(4 * results * sizeof *worker->counters);
    worker->results = malloc(results * sizeof *worker->results);
    return worker->slices && worker->buffers && worker->tables && worker->counters && worker->results
               ? QUERN_OK
               : qn_fail_host_memory();
}

static quern_status take_slices(struct qn_worker *worker) {
    const struct qn_layout *layout = worker->layout;
    for (size_t i = 0; i < layout->count; i++) {
        const struct qn_trace *trace = &layout->traces[i];
        const uint64_t bytes = sizeof(u32) * trace->width << trace->log_height;
        QN_REQUIRE(trace->values.bytes == bytes,
                   "a trace of commitment %" PRIu32 " has %" PRIu32 " columns of 2^%" PRIu32
                   " words, which take %" PRIu64 " bytes, not %" PRIu64,
                   trace->commitment, trace->width, trace->log_height, bytes, trace->values.bytes);
        worker->slices[i] = trace->values;
    }
    return qn_check_slices(worker->context,
                           &(struct qn_operation){.name = "stacked reduction",
                                                  .operands = {{QN_READ, worker->slices, layout->count, 0}}});
}

/* Gives what they take of the budget. */
static uint64_t list_buffers(struct qn_worker *worker) {
    const uint64_t now = ++worker->context->memory.clock;
    uint64_t need = 0;
    for (size_t i = 0; i < worker->layout->count; i++) {
        quern_buffer *buffer = worker->slices[i].buffer;
        if (buffer->last_use == now)
            continue;
        buffer->last_use = now;
        worker->buffers[worker->buffer_count++] = buffer;
        need += buffer->block || buffer->parked ? qn_buffer_need(buffer->bytes) : 0;
    }
    return need;
}

static void hold_traces(struct qn_worker *worker, bool holds) {
    for (size_t i = 0; i < worker->buffer_count; i++)
        worker->buffers[i]->holds += (unsigned)holds - worker->holds;
    worker->holds = holds;
}

static bool reaches_all(const struct qn_worker *worker) {
    for (size_t i = 0; i < worker->buffer_count; i++)
        if (!qn_worker_reaches(worker, worker->buffers[i]))
            return false;
    return true;
}

static quern_status take_own(struct qn_worker *worker, uint64_t bytes) {
    QN_TRY(quern_buffer_create(worker->context, bytes, &worker->own));
    worker->buffers[worker->buffer_count] = worker->own;
    return qn_job_begin(worker->context, &worker->own, 1, &worker->job);
}

static void drop_own(struct qn_worker *worker) {
    qn_job_end(&worker->job);
    quern_buffer_destroy(worker->own);
    worker->own = NULL;
}

/* Brings back the parked traces that there is room for. */
static quern_status unpark_traces(struct qn_worker *worker) {
    for (size_t i = 0; i < worker->buffer_count; i++) {
        struct qn_job job;
        QN_TRY(qn_job_begin(worker->context, &worker->buffers[i], 1, &job));
        qn_job_end(&job);
    }
    return QUERN_OK;
}

quern_status qn_worker_recall(struct qn_worker *worker) {
    if (worker->window_bytes || reaches_all(worker))
        return QUERN_OK;
    QN_TRY(unpark_traces(worker));
    return reaches_all(worker) ? QUERN_OK
                               : qn_fail(QUERN_NO_MEMORY,
                                         "another job took a trace off %s during a stacked reduction, and it "
                                         "has no room to return",
                                         worker->context->facts.info.id);
}

/* The scratch words and a window come first, and may drive traces out. If even they do not fit, they are in
 * host memory and the CPU runs the job. */
static quern_status fall_back(struct qn_worker *worker, uint64_t own_bytes) {
    quern_context *context = worker->context;
    const struct qn_shortfall shortfall = qn_job_shortfall(
        &(struct qn_job){.context = context, .buffers = worker->buffers, .count = worker->buffer_count + 1});
    uint64_t column_bytes = 0, trace_bytes = 0;
    for (size_t i = 0; i < worker->layout->count; i++) {
        column_bytes = qn_max(column_bytes, sizeof(u32) << worker->layout->traces[i].log_height);
        trace_bytes = qn_max(trace_bytes, worker->slices[i].bytes);
    }
    const uint64_t spare = qn_max(context->memory.limit, own_bytes) - own_bytes;
    worker->window_bytes = qn_max(column_bytes, qn_min(qn_min(spare / 2, WINDOW_BYTES), trace_bytes));
    drop_own(worker);
    hold_traces(worker, false);
    QN_TRY(take_own(worker, own_bytes + worker->window_bytes));
    hold_traces(worker, true);
    if (worker->job.runner != context) {
        qn_report_fallback(context, QN_ON_CPU, "%s, so the stacked reduction ran on the CPU", shortfall.text);
        return qn_trust(worker->job.runner, qn_stacked_known_answers);
    }
    if (!reaches_all(worker))
        qn_report_fallback(context, QN_STREAMED,
                           "%s, so the stacked reduction streamed its traces through it", shortfall.text);
    return QUERN_OK;
}

static quern_status place(struct qn_worker *worker) {
    quern_context *context = worker->context;
    const struct qn_parts parts = qn_parts_of(worker->plan);
    QN_TRY(qn_trust(context, qn_stacked_known_answers));
    const uint64_t need = list_buffers(worker) + parts.window;
    hold_traces(worker, true);
    QN_TRY(take_own(worker, parts.window));
    if (worker->job.runner == context && need <= context->memory.limit)
        QN_TRY(unpark_traces(worker));
    if (worker->job.runner != context || !reaches_all(worker))
        QN_TRY(fall_back(worker, parts.window));
    return qn_run_fill(&(struct qn_run){.runner = worker->job.runner}, qn_worker_span(worker, parts.results),
                       0, parts.scratch - parts.results);
}

static quern_status copy_traces(const struct qn_worker *worker, void *piece) {
    for (size_t i = 0; i < worker->layout->count; i++) {
        const quern_slice from = worker->slices[i];
        quern_slice *to = &worker->twin->slices[i];
        to->bytes = from.bytes;
        QN_TRY(quern_buffer_create(worker->twin->context, to->bytes, &to->buffer));
        for (uint64_t at = 0; at < from.bytes; at += COPY_BYTES) {
            const uint64_t bytes = qn_min(COPY_BYTES, from.bytes - at);
            QN_TRY(quern_buffer_read(from.buffer, from.offset + at, piece, bytes, NULL));
            QN_TRY(quern_buffer_write(to->buffer, at, piece, bytes, NULL));
        }
    }
    return QUERN_OK;
}

static quern_status open_twin(struct qn_worker *worker) {
    worker->twin = malloc(sizeof *worker->twin);
    if (!worker->twin)
        return qn_fail_host_memory();
    *worker->twin =
        (struct qn_worker){.context = worker->context->twin, .layout = worker->layout, .plan = worker->plan};
    QN_TRY(allocate_host(worker->twin));
    void *piece = malloc(COPY_BYTES);
    const quern_status status = piece ? copy_traces(worker, piece) : qn_fail_host_memory();
    free(piece);
    return status == QUERN_OK ? place(worker->twin) : status;
}

quern_status qn_worker_open(struct qn_worker *worker, quern_context *context, const struct qn_layout *layout,
                            const struct qn_plan *plan) {
    QN_REQUIRE(context, "the context is NULL");
    *worker = (struct qn_worker){.context = context, .host = context, .layout = layout, .plan = plan};
    QN_TRY(allocate_host(worker));
    QN_TRY(take_slices(worker));
    if (!qn_is_host(context))
        QN_TRY(qn_host_context(context, &worker->host));
    QN_TRY(place(worker));
    return context->twin ? open_twin(worker) : QUERN_OK;
}

static void release(struct qn_worker *worker, bool owns_traces) {
    if (worker->own) /* an upload may still be reading the notes */
        quern_context_wait(worker->context);
    drop_own(worker);
    hold_traces(worker, false);
    for (size_t i = 0; owns_traces && worker->slices && i < worker->layout->count; i++)
        quern_buffer_destroy(worker->slices[i].buffer);
    free(worker->slices);
    free((void *)worker->buffers);
    free(worker->tables);
    free(worker->counters);
    free(worker->results);
}

void qn_worker_close(struct qn_worker *worker) {
    if (worker->twin)
        release(worker->twin, true);
    free(worker->twin);
    release(worker, false);
}
