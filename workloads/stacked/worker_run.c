/* Runs a stage. With every trace in reach, that is one upload, two launches and one download. */
#include "workloads/stacked/worker.h"

#include "runtime/operation.h"
#include "support/bits.h"

#include <inttypes.h>
#include <string.h>

static const quern_slice *slice_of(const struct qn_worker *worker, const struct qn_task *task) {
    return &worker->slices[task->trace - worker->layout->traces];
}

static bool is_streamed(const struct qn_worker *worker, const struct qn_task *task) {
    return task->trace && !qn_worker_reaches(worker, slice_of(worker, task)->buffer);
}

static struct qn_span source_of(const struct qn_worker *worker, const struct qn_task *task) {
    if (!task->trace)
        return qn_worker_span(worker, qn_parts_of(worker->plan).scratch);
    const quern_slice *slice = slice_of(worker, task);
    const struct qn_span span = qn_job_span(slice->buffer);
    return (struct qn_span){span.memory, span.offset + slice->offset};
}

/* Where task `index` lies in the notes. */
static uint64_t note_of(const struct qn_stage *stage, size_t index) {
    return stage->table_count * sizeof(bb4) + index * sizeof(stacked_task);
}

/* Neighbouring tasks that share a launch. */
struct batch {
    size_t first, end;
    struct qn_span source;
    uint32_t groups;
};

/* As many tasks as can join the first, which is not streamed. Where memory handles are no pointers, they must
 * lie in one buffer. Unless it is NULL, `notes` gets them as the kernel reads them. */
static struct batch batch_from(const struct qn_worker *worker, const struct qn_stage *stage, size_t first,
                               char *notes) {
    struct batch batch = {first, first, source_of(worker, &stage->tasks[first]), 0};
    for (; batch.end < stage->task_count; batch.end++) {
        const struct qn_task *task = &stage->tasks[batch.end];
        const struct qn_span source = source_of(worker, task);
        if (is_streamed(worker, task) || task->combines != stage->tasks[first].combines ||
            (source.memory != batch.source.memory && !worker->job.runner->backend->native_handles))
            break;
        stacked_task placed = task->device;
        placed.first_group = batch.groups;
        placed.source += (i64)((uintptr_t)source.memory - (uintptr_t)batch.source.memory + source.offset -
                               batch.source.offset) /
                         (i64)sizeof(u32);
        if (notes)
            memcpy(notes + note_of(stage, batch.end), &placed, sizeof placed);
        batch.groups += qn_task_groups(task);
    }
    return batch;
}

static quern_status launch(const struct qn_worker *worker, const struct qn_stage *stage, bool combines,
                           struct batch batch) {
    quern_context *runner = worker->job.runner;
    const struct qn_parts parts = qn_parts_of(worker->plan);
    const unsigned lanes = runner->facts.vector_bytes / 4;
    const stacked_args args = {(u32)(batch.end - batch.first)};
    return qn_launch(
        runner,
        &(struct qn_launch){.kernel = combines ? QN_KERNEL_stacked_products_combine
                                               : QN_KERNEL_stacked_products_evaluate,
                            .groups = batch.groups,
                            .items = STACKED_TILE / (lanes ? lanes : STACKED_GPU_RUN),
                            .shared_bytes = STACKED_SHARED_BYTES,
                            .buffers = {batch.source, qn_worker_span(worker, 0),
                                        qn_worker_span(worker, note_of(stage, batch.first)),
                                        qn_worker_span(worker, combines ? parts.scratch : parts.results)},
                            .args = &args,
                            .args_bytes = sizeof args});
}

/* The task for some of a trace's columns, which are whole pieces or lie within one. */
static struct qn_task part_of(struct qn_task task, uint32_t first, uint64_t most) {
    stacked_task *t = &task.device;
    t->columns = (u32)qn_min(most, t->columns - first);
    t->output +=
        task.combines ? (u64)4 * (first >> t->log_piece) << t->log_height : (u64)first << t->log_shifts;
    t->weights += first;
    t->adds = (first & qn_low_bits(t->log_piece)) != 0;
    return task;
}

/* The bus takes far longer than the kernel, so nothing is gained by overlapping them. */
static quern_status stream(const struct qn_worker *worker, const struct qn_stage *stage,
                           const struct qn_task *task) {
    const struct qn_run run = {.runner = worker->job.runner};
    const struct qn_span window = qn_worker_span(worker, qn_parts_of(worker->plan).window);
    const quern_slice *slice = slice_of(worker, task);
    const uint64_t column_bytes = sizeof(u32) << task->device.log_height;
    const uint64_t most = qn_bit(qn_log2(worker->window_bytes / column_bytes));
    for (uint32_t first = 0; first < task->device.columns; first += (uint32_t)most) {
        const struct qn_task part = part_of(*task, first, most);
        const uint64_t offset = slice->offset + first * column_bytes,
                       bytes = part.device.columns * column_bytes;
        QN_TRY(qn_progress(worker->context, "streaming a trace", (double)first / task->device.columns));
        QN_TRY(slice->buffer->parked
                   ? qn_run_upload(&run, window, (char *)slice->buffer->parked + offset, bytes)
                   : quern_buffer_read(slice->buffer, offset, (char *)window.memory + window.offset, bytes,
                                       NULL));
        QN_TRY(qn_run_upload(&run, qn_worker_span(worker, note_of(stage, stage->task_count)), &part.device,
                             sizeof part.device));
        QN_TRY(
            launch(worker, stage, task->combines,
                   (struct batch){stage->task_count, stage->task_count + 1, window, qn_task_groups(&part)}));
    }
    return QUERN_OK;
}

static quern_status start(const struct qn_worker *worker, const struct qn_stage *stage) {
    const quern_context *runner = worker->job.runner;
    if (stage->task_count == 0)
        return QUERN_OK;
    for (size_t i = 0; i < stage->task_count;)
        i = is_streamed(worker, &stage->tasks[i]) ? i + 1
                                                  : batch_from(worker, stage, i, (char *)worker->tables).end;
    QN_TRY(runner->backend->upload(runner->device, runner->stream->handle, qn_worker_span(worker, 0),
                                   worker->tables, note_of(stage, stage->task_count)));
    for (size_t i = 0; i < stage->task_count;) {
        const struct qn_task *task = &stage->tasks[i];
        if (is_streamed(worker, task)) {
            QN_TRY(stream(worker, stage, task));
            i++;
        } else {
            const struct batch batch = batch_from(worker, stage, i, NULL);
            QN_TRY(launch(worker, stage, task->combines, batch));
            i = batch.end;
        }
    }
    return QUERN_OK;
}

quern_status qn_worker_start(struct qn_worker *worker, const struct qn_stage *stage) {
    QN_TRY(qn_worker_recall(worker));
    QN_TRY(start(worker, stage));
    if (!worker->twin)
        return QUERN_OK;
    memcpy(worker->twin->tables, worker->tables, note_of(stage, 0));
    return start(worker->twin, stage);
}

static quern_status finish(const struct qn_worker *worker, const struct qn_stage *stage) {
    const uint64_t each = STACKED_RESULT_WORDS * sizeof(u32), first = qn_parts_of(worker->plan).results;
    QN_TRY(qn_run_download(&(struct qn_run){.runner = worker->job.runner}, worker->counters,
                           qn_worker_span(worker, first + stage->first_result * each),
                           stage->result_count * each));
    for (size_t i = 0; i < 4 * stage->result_count; i++)
        worker->results[i / 4].c[i % 4] = (u32)(worker->counters[i] % BB_P);
    return QUERN_OK;
}

quern_status qn_worker_finish(struct qn_worker *worker, const struct qn_stage *stage) {
    const struct qn_worker *twin = worker->twin;
    QN_TRY(finish(worker, stage));
    if (!twin)
        return QUERN_OK;
    QN_TRY(finish(twin, stage));
    for (size_t i = 0; i < 4 * stage->result_count; i++) {
        const uint32_t ours = worker->results[i / 4].c[i % 4], theirs = twin->results[i / 4].c[i % 4];
        if (ours != theirs)
            return qn_fail(QUERN_MISMATCH,
                           "in the stacked reduction, word %zu of stage %td is %#" PRIx32
                           " on %s and %#" PRIx32 " on %s",
                           i, stage - worker->plan->stages, ours, worker->context->facts.info.id, theirs,
                           twin->context->facts.info.id);
    }
    return QUERN_OK;
}
