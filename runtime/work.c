/* Brings the slices of a piece of work to one device, as slabs and offsets, and runs it there. */
#include "runtime/sites.h"

#include <stdlib.h>

static quern_stream *stream_of(const struct qn_run *run) {
    return run->stream ? run->stream : run->runner->stream;
}

quern_status qn_run_start_upload(const struct qn_run *run, struct qn_span to, const void *from,
                                 uint64_t bytes) {
    const quern_context *runner = run->runner;
    return bytes ? QN_DEVICE_CALL(runner, upload, stream_of(run)->handle, to, from, bytes) : QUERN_OK;
}

quern_status qn_run_upload(const struct qn_run *run, struct qn_span to, const void *from, uint64_t bytes) {
    QN_TRY(qn_run_start_upload(run, to, from, bytes));
    return quern_stream_wait(stream_of(run));
}

quern_status qn_run_download(const struct qn_run *run, void *to, struct qn_span from, uint64_t bytes) {
    const quern_context *runner = run->runner;
    if (bytes)
        QN_TRY(QN_DEVICE_CALL(runner, download, stream_of(run)->handle, to, from, bytes));
    return quern_stream_wait(stream_of(run));
}

quern_status qn_run_copy(const struct qn_run *run, struct qn_span to, struct qn_span from, uint64_t bytes) {
    const quern_context *runner = run->runner;
    return bytes ? QN_DEVICE_CALL(runner, copy, stream_of(run)->handle, to, from, bytes) : QUERN_OK;
}

quern_status qn_run_fill(const struct qn_run *run, struct qn_span to, uint8_t value, uint64_t bytes) {
    const quern_context *runner = run->runner;
    return bytes ? QN_DEVICE_CALL(runner, fill, stream_of(run)->handle, to, value, bytes) : QUERN_OK;
}

bool qn_distance(const quern_context *runner, struct qn_span from, struct qn_span to, i64 *bytes) {
    *bytes = (i64)((uintptr_t)to.memory - (uintptr_t)from.memory + to.offset - from.offset);
    return from.memory && to.memory && (from.memory == to.memory || runner->backend->native_handles);
}

struct placement {
    const struct qn_work *work;
    quern_buffer **buffers; /* each once: those that the work was given, and then our own */
    size_t given, count;
    quern_buffer *own[QN_OPERANDS]; /* scratch, or the slab that an operand is packed into */
    bool is_copied[QN_OPERANDS];    /* that slab has been filled already */
    i64 *offsets;
};

static bool needs_packing(const quern_context *context, const struct qn_operand *operand) {
    for (size_t i = 1; i < operand->count && !context->backend->native_handles; i++)
        if (operand->slices[i].buffer != operand->slices[0].buffer)
            return true;
    return false;
}

static quern_status make_own_buffers(quern_context *context, struct placement *p) {
    for (int k = 0; k < QN_OPERANDS; k++) {
        const struct qn_operand *operand = &p->work->operands[k];
        if (operand->access == QN_SCRATCH)
            QN_TRY(quern_buffer_create(context, operand->scratch_bytes, &p->own[k]));
        else if (operand->access == QN_WORKSPACE)
            QN_TRY(qn_workspace_create(context, operand->scratch_bytes, &p->own[k]));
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
    return qn_span_after(qn_buffer_span(slice->buffer), slice->offset);
}

static struct qn_placed place(const quern_context *runner, const struct qn_operand *operand,
                              const quern_buffer *own, i64 *offsets) {
    struct qn_placed placed = {.offsets = offsets};
    offsets[0] = 0;
    if (own || operand->count)
        placed.slab = own ? qn_buffer_span(own) : span_of_slice(operand->slices);
    for (size_t i = 1; i < operand->count; i++) {
        if (own)
            offsets[i] = (i64)qn_packed_offset((uint64_t)offsets[i - 1] + operand->slices[i - 1].bytes);
        else
            qn_distance(runner, placed.slab, span_of_slice(&operand->slices[i]), &offsets[i]);
    }
    return placed;
}

/* Copies into the packed operands that are read, or out of those that are written. */
static quern_status repack(const struct placement *p, const struct qn_run *run, bool out) {
    for (int k = 0; k < QN_OPERANDS && p->count > p->given; k++) {
        const struct qn_operand *operand = &p->work->operands[k];
        if (p->is_copied[k])
            continue;
        for (size_t i = 0; p->own[k] && i < operand->count && operand->access != (out ? QN_READ : QN_WRITE);
             i++) {
            const struct qn_span packed = qn_span_of(&run->operands[k], i, 0),
                                 home = span_of_slice(&operand->slices[i]);
            QN_TRY(qn_run_copy(run, out ? home : packed, out ? packed : home, operand->slices[i].bytes));
        }
    }
    return QUERN_OK;
}

void qn_run_on_runner(const struct qn_run *run) {
    if (run->runner != run->site->context)
        qn_report_cpu_run(run->site, qn_hold_shortfall(run->hold).text);
}

static quern_status run_held(struct qn_site *site, const struct placement *p, const struct qn_hold *hold) {
    const struct qn_work *work = p->work;
    struct qn_run run = {
        .runner = hold->runner, .request = work->request, .result = work->result, .site = site, .hold = hold};
    if (!work->may_stream)
        qn_run_on_runner(&run);
    if (run.runner != site->context)
        QN_TRY(qn_trust(run.runner, site->job->kind.test));
    i64 *offsets = p->offsets;
    for (int k = 0; k < QN_OPERANDS; offsets += work->operands[k++].count + 1)
        run.operands[k] = place(run.runner, &work->operands[k], p->own[k], offsets);
    QN_TRY(repack(p, &run, false));
    QN_TRY(work->run(&run));
    return repack(p, &run, true);
}

static bool has_fixed_buffer(const struct qn_operand *operand) {
    for (size_t i = 0; i < operand->count; i++)
        if (operand->slices[i].buffer->fixed)
            return true;
    return false;
}

/* A buffer whose pointer is in use cannot move to the host. If the work only reads those, copies can. */
static bool copies_would_help(const struct qn_work *work) {
    bool would = false;
    for (const struct qn_operand *operand = work->operands; operand < work->operands + QN_OPERANDS;
         operand++) {
        if (has_fixed_buffer(operand) && operand->access != QN_READ)
            return false;
        would |= has_fixed_buffer(operand);
    }
    return would;
}

static quern_status copy_operand(quern_context *context, struct placement *p, int k) {
    const struct qn_operand *operand = &p->work->operands[k];
    if (!p->own[k]) {
        QN_TRY(quern_buffer_create(context, qn_packed_bytes(operand), &p->own[k]));
        p->own[k]->holds++;
        p->buffers[p->count++] = p->own[k];
    }
    uint64_t at = 0;
    for (const quern_slice *slice = operand->slices; slice < operand->slices + operand->count; slice++) {
        QN_TRY(quern_buffer_copy(p->own[k], at, slice->buffer, slice->offset, slice->bytes, NULL));
        at = qn_packed_offset(at + slice->bytes);
    }
    p->is_copied[k] = true;
    return QUERN_OK;
}

/* Afterwards the buffers to hold start at `*first`. */
static quern_status copy_fixed_buffers(quern_context *context, struct placement *p, size_t *first) {
    for (int k = 0; k < QN_OPERANDS; k++)
        QN_TRY(has_fixed_buffer(&p->work->operands[k]) ? copy_operand(context, p, k) : QUERN_OK);
    for (size_t i = 0; i < p->given; i++) {
        quern_buffer *buffer = p->buffers[i];
        if (buffer->fixed) {
            p->buffers[i] = p->buffers[*first];
            p->buffers[(*first)++] = buffer;
        }
    }
    return QUERN_OK;
}

/* The work's buffers are held from the start, so that making our own does not drive them out. */
static quern_status place_and_run(struct qn_site *site, struct placement *p) {
    p->count = p->given = qn_list_buffers(p->work->operands, QN_OPERANDS, p->buffers);
    for (size_t i = 0; i < p->count; i++)
        p->buffers[i]->holds++;
    QN_TRY(make_own_buffers(site->context, p));
    struct qn_hold hold;
    const quern_status held = qn_hold_begin(site->context, p->buffers, p->count, &hold);
    if (held != QUERN_OK) {
        size_t first = 0;
        if (held != QUERN_NO_MEMORY || !qn_may_leave_device(site->context) || !copies_would_help(p->work))
            return held;
        QN_TRY(copy_fixed_buffers(site->context, p, &first));
        QN_TRY(qn_hold_begin(site->context, p->buffers + first, p->count - first, &hold));
    }
    const quern_status status = run_held(site, p, &hold);
    qn_hold_end(&hold);
    return status;
}

quern_status qn_site_run(struct qn_site *site, const struct qn_work *work) {
    QN_TRY(qn_trust(site->context, site->job->kind.test));
    size_t most = QN_OPERANDS;
    for (int k = 0; k < QN_OPERANDS; k++)
        most += work->operands[k].count;
    quern_buffer *few_buffers[QN_FEW_SLICES];
    i64 few_offsets[QN_FEW_SLICES];
    const bool few = most <= QN_FEW_SLICES;
    struct placement p = {.work = work,
                          .buffers =
                              few ? few_buffers : (quern_buffer **)malloc(most * sizeof(quern_buffer *)),
                          .offsets = few ? few_offsets : malloc(most * sizeof *p.offsets)};
    const quern_status status = p.buffers && p.offsets ? place_and_run(site, &p) : qn_fail_host_memory();
    for (size_t i = 0; i < p.count; i++)
        p.buffers[i]->holds--;
    for (size_t i = p.given; i < p.count; i++)
        quern_buffer_destroy(p.buffers[i]);
    if (!few) {
        free((void *)p.buffers);
        free(p.offsets);
    }
    return status;
}
