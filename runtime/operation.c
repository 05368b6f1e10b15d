/* Brings an operation's slices to one device, as slabs and offsets, and runs it there. */
#include "runtime/operation.h"

#include "runtime/memory.h"

#include <stdlib.h>

quern_status qn_run_upload(const struct qn_run *run, struct qn_span to, const void *from, uint64_t bytes) {
    quern_context *runner = run->runner;
    if (bytes)
        QN_TRY(runner->backend->upload(runner->device, runner->stream->handle, to, from, bytes));
    return quern_context_wait(runner);
}

quern_status qn_run_download(const struct qn_run *run, void *to, struct qn_span from, uint64_t bytes) {
    quern_context *runner = run->runner;
    if (bytes)
        QN_TRY(runner->backend->download(runner->device, runner->stream->handle, to, from, bytes));
    return quern_context_wait(runner);
}

quern_status qn_run_copy(const struct qn_run *run, struct qn_span to, struct qn_span from, uint64_t bytes) {
    const quern_context *runner = run->runner;
    return bytes ? runner->backend->copy(runner->device, runner->stream->handle, to, from, bytes) : QUERN_OK;
}

quern_status qn_run_fill(const struct qn_run *run, struct qn_span to, uint8_t value, uint64_t bytes) {
    const quern_context *runner = run->runner;
    return bytes ? runner->backend->fill(runner->device, runner->stream->handle, to, value, bytes) : QUERN_OK;
}

uint64_t qn_packed_bytes(const struct qn_operand *operand) {
    uint64_t end = 0;
    for (size_t i = 0; i < operand->count; i++)
        end = qn_packed_offset(end) + operand->slices[i].bytes;
    return end;
}

struct placement {
    const struct qn_operation *operation;
    quern_buffer **buffers; /* each once */
    size_t count;
    quern_buffer *own[QN_OPERANDS]; /* scratch, or the slab that an operand is packed into */
    i64 *offsets;
};

/* Holds the caller's buffers, so that making our own does not drive them out. */
static void list_buffers(quern_context *context, struct placement *p) {
    const uint64_t now = ++context->memory.clock;
    for (int k = 0; k < QN_OPERANDS; k++) {
        const struct qn_operand *operand = &p->operation->operands[k];
        for (size_t i = 0; i < operand->count; i++) {
            quern_buffer *buffer = operand->slices[i].buffer;
            if (buffer->last_use == now)
                continue;
            buffer->last_use = now;
            buffer->holds++;
            p->buffers[p->count++] = buffer;
        }
    }
}

static bool needs_packing(const quern_context *context, const struct qn_operand *operand) {
    for (size_t i = 1; i < operand->count && !context->backend->native_handles; i++)
        if (operand->slices[i].buffer != operand->slices[0].buffer)
            return true;
    return false;
}

static quern_status make_own_buffers(quern_context *context, struct placement *p) {
    for (int k = 0; k < QN_OPERANDS; k++) {
        const struct qn_operand *operand = &p->operation->operands[k];
        if (operand->access == QN_SCRATCH)
            QN_TRY(quern_buffer_create(context, operand->scratch_bytes, &p->own[k]));
        else if (needs_packing(context, operand))
            QN_TRY(quern_buffer_create(context, qn_packed_bytes(operand), &p->own[k]));
        if (p->own[k]) {
            p->own[k]->holds++;
            p->buffers[p->count++] = p->own[k];
        }
    }
    return QUERN_OK;
}

static struct qn_span span_of_slice(const quern_slice *slice) {
    const struct qn_span span = qn_job_span(slice->buffer);
    return (struct qn_span){span.memory, span.offset + slice->offset};
}

static struct qn_placed place(const struct qn_operand *operand, const quern_buffer *own, i64 *offsets) {
    struct qn_placed placed = {.offsets = offsets};
    offsets[0] = 0;
    if (own || operand->count)
        placed.slab = own ? qn_job_span(own) : span_of_slice(operand->slices);
    for (size_t i = 1; i < operand->count; i++) {
        const struct qn_span span = span_of_slice(&operand->slices[i]);
        offsets[i] = (i64)(own ? qn_packed_offset((uint64_t)offsets[i - 1] + operand->slices[i - 1].bytes)
                               : (uintptr_t)span.memory - (uintptr_t)placed.slab.memory + span.offset -
                                     placed.slab.offset);
    }
    return placed;
}

/* Copies into the packed operands that are read, or out of those that are written. */
static quern_status repack(const struct placement *p, const struct qn_run *run, bool out) {
    for (int k = 0; k < QN_OPERANDS; k++) {
        const struct qn_operand *operand = &p->operation->operands[k];
        for (size_t i = 0; p->own[k] && i < operand->count && operand->access != (out ? QN_READ : QN_WRITE);
             i++) {
            const struct qn_span packed = qn_span_of(&run->operands[k], i, 0),
                                 home = span_of_slice(&operand->slices[i]);
            QN_TRY(qn_run_copy(run, out ? home : packed, out ? packed : home, operand->slices[i].bytes));
        }
    }
    return QUERN_OK;
}

static quern_status run_job(const struct placement *p, const struct qn_job *job) {
    const struct qn_operation *operation = p->operation;
    if (job->runner != job->context) {
        qn_report_fallback(job->context, QN_ON_CPU, "%s, so the %s ran on the CPU",
                           qn_job_shortfall(job).text, operation->name);
        QN_TRY(qn_trust(job->runner, operation->test));
    }
    struct qn_run run = {.runner = job->runner, .request = operation->request, .result = operation->result};
    i64 *offsets = p->offsets;
    for (int k = 0; k < QN_OPERANDS; offsets += operation->operands[k++].count + 1)
        run.operands[k] = place(&operation->operands[k], p->own[k], offsets);
    QN_TRY(repack(p, &run, false));
    QN_TRY(operation->run(&run));
    return repack(p, &run, true);
}

static quern_status place_and_run(quern_context *context, struct placement *p) {
    list_buffers(context, p);
    QN_TRY(make_own_buffers(context, p));
    struct qn_job job;
    QN_TRY(qn_job_begin(context, p->buffers, p->count, &job));
    const quern_status status = run_job(p, &job);
    qn_job_end(&job);
    return status;
}

quern_status qn_operate_once(quern_context *context, const struct qn_operation *operation) {
    QN_TRY(qn_trust(context, operation->test));
    size_t most = QN_OPERANDS;
    for (int k = 0; k < QN_OPERANDS; k++)
        most += operation->operands[k].count;
    struct placement p = {.operation = operation,
                          .buffers = (quern_buffer **)malloc(most * sizeof(quern_buffer *)),
                          .offsets = malloc(most * sizeof *p.offsets)};
    const quern_status status = p.buffers && p.offsets ? place_and_run(context, &p) : qn_fail_host_memory();
    for (size_t i = 0; i < p.count; i++)
        p.buffers[i]->holds--;
    for (int k = 0; k < QN_OPERANDS; k++)
        quern_buffer_destroy(p.own[k]);
    free((void *)p.buffers);
    free(p.offsets);
    return status;
}
