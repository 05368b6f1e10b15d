/* Runs work on a caller's slices as a job of one step. For the cross-check its inputs are copied to the
 * second device first, and all that it writes is compared afterwards. */
#include "runtime/sites.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static quern_status copy_slice(quern_slice to, quern_slice from, void *piece) {
    for (uint64_t at = 0; at < from.bytes; at += QN_PIECE_BYTES) {
        const uint64_t bytes = qn_min(QN_PIECE_BYTES, from.bytes - at);
        QN_TRY(quern_buffer_read(from.buffer, from.offset + at, piece, bytes, NULL));
        QN_TRY(quern_buffer_write(to.buffer, to.offset + at, piece, bytes, NULL));
    }
    return QUERN_OK;
}

quern_status qn_copy_operand(quern_context *to, const struct qn_operand *operand, quern_buffer **buffer,
                             quern_slice **copies) {
    QN_TRY(quern_buffer_create(to, qn_packed_bytes(operand), buffer));
    *copies = malloc((operand->count + 1) * sizeof **copies);
    const size_t room = qn_min(QN_PIECE_BYTES, qn_packed_bytes(operand)) + 1;
    void *piece = *copies ? malloc(room) : NULL;
    QN_ALLOCATED(piece);
    quern_status status = QUERN_OK;
    for (uint64_t i = 0, end = 0; i < operand->count && status == QUERN_OK; i++) {
        (*copies)[i] = (quern_slice){*buffer, qn_packed_offset(end), operand->slices[i].bytes};
        end = (*copies)[i].offset + (*copies)[i].bytes;
        if (operand->access != QN_WRITE)
            status = copy_slice((*copies)[i], operand->slices[i], piece);
    }
    explicit_bzero(piece, room); /* it may be secret */
    free(piece);
    return status;
}

static quern_status compare_operand(const struct qn_job *job, const struct qn_work *work, int k,
                                    const quern_slice *theirs) {
    const struct qn_operand *ours = &work->operands[k];
    for (size_t i = 0; i < ours->count; i++) {
        char what[48];
        snprintf(what, sizeof what, "%s %zu", work->is_users ? "operand" : "output slice",
                 work->is_users ? (size_t)k : i);
        QN_TRY(qn_compare_slices(qn_sides_of(job, what), work, k, ours->slices[i], theirs[i]));
    }
    return QUERN_OK;
}

struct call {
    const struct qn_work *work;
    quern_buffer *buffers[QN_OPERANDS]; /* the cross-check's */
    quern_slice *copies[QN_OPERANDS];
};

static quern_status run_on_site(struct qn_site *site, const void *request, void *result) {
    const struct call *call = request;
    struct qn_work work = *call->work;
    work.result = result;
    for (int k = 0; k < QN_OPERANDS && site->checks; k++)
        work.operands[k].slices = call->copies[k];
    return qn_site_run(site, &work);
}

static quern_status run_and_compare(struct qn_job *job, struct call *call) {
    const struct qn_work *work = call->work;
    for (int k = 0; k < QN_OPERANDS; k++)
        if (work->operands[k].count)
            QN_TRY(
                qn_copy_operand(job->context->twin, &work->operands[k], &call->buffers[k], &call->copies[k]));
    QN_TRY(qn_job_step(job, &(struct qn_step){.run = run_on_site,
                                              .request = call,
                                              .result = work->result,
                                              .result_bytes = work->result_bytes}));
    for (int k = 0; k < QN_OPERANDS; k++)
        if (call->copies[k] && work->operands[k].access != QN_READ)
            QN_TRY(compare_operand(job, work, k, call->copies[k]));
    return QUERN_OK;
}

static quern_status run_checked(struct qn_job *job, const struct qn_work *work) {
    struct call call = {.work = work};
    const quern_status status = run_and_compare(job, &call);
    for (int k = 0; k < QN_OPERANDS; k++) {
        quern_buffer_destroy(call.buffers[k]);
        free(call.copies[k]);
    }
    return status;
}

quern_status qn_run_work(quern_context *context, const struct qn_work *work) {
    QN_TRY(qn_check_slices(context, work));
    struct qn_job job;
    quern_status status =
        qn_job_open(&job, context, &(struct qn_job_kind){.name = work->name, .test = work->test});
    if (status == QUERN_OK)
        status = context->twin ? run_checked(&job, work) : qn_site_run(qn_job_site(&job), work);
    qn_job_close(&job);
    return status;
}
