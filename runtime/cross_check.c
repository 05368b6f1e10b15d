/* Runs work on a caller's slices as a job of one step. For the cross-check its inputs are copied to the
 * second device first, and all that it writes is compared afterwards. */
#include "runtime/sites.h"
#include "support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 4 << 20 };

/* Host memory for so many pieces of the operand's slices, which may be secret. */
static size_t room_for(const struct qn_operand *operand, size_t pieces) {
    return pieces * qn_min(PIECE_BYTES, qn_packed_bytes(operand)) + 1;
}

static quern_status wipe_and_free(void *memory, size_t bytes, quern_status status) {
    explicit_bzero(memory, bytes);
    free(memory);
    return status;
}

static quern_status copy_slice(quern_slice to, quern_slice from, void *piece) {
    for (uint64_t at = 0; at < from.bytes; at += PIECE_BYTES) {
        const uint64_t bytes = qn_min(PIECE_BYTES, from.bytes - at);
        QN_TRY(quern_buffer_read(from.buffer, from.offset + at, piece, bytes, NULL));
        QN_TRY(quern_buffer_write(to.buffer, to.offset + at, piece, bytes, NULL));
    }
    return QUERN_OK;
}

quern_status qn_copy_operand(quern_context *to, const struct qn_operand *operand, quern_buffer **buffer,
                             quern_slice **copies) {
    QN_TRY(quern_buffer_create(to, qn_packed_bytes(operand), buffer));
    *copies = malloc((operand->count + 1) * sizeof **copies);
    void *piece = *copies ? malloc(room_for(operand, 1)) : NULL;
    QN_ALLOCATED(piece);
    quern_status status = QUERN_OK;
    for (uint64_t i = 0, end = 0; i < operand->count && status == QUERN_OK; i++) {
        (*copies)[i] = (quern_slice){*buffer, qn_packed_offset(end), operand->slices[i].bytes};
        end = (*copies)[i].offset + (*copies)[i].bytes;
        if (operand->access != QN_WRITE)
            status = copy_slice((*copies)[i], operand->slices[i], piece);
    }
    return wipe_and_free(piece, room_for(operand, 1), status);
}

quern_status qn_compare_bytes(const struct qn_job *job, const char *what, uint64_t start, const void *ours,
                              const void *theirs, size_t bytes) {
    if (bytes == 0 || memcmp(ours, theirs, bytes) == 0)
        return QUERN_OK;
    uint32_t words[2] = {0};
    size_t at = 0;
    for (; words[0] == words[1]; at += 4) {
        memcpy(&words[0], (const char *)ours + at, qn_min(4, bytes - at));
        memcpy(&words[1], (const char *)theirs + at, qn_min(4, bytes - at));
    }
    return qn_fail(QUERN_MISMATCH,
                   "in the %s, word %" PRIu64 " of %s is %#" PRIx32 " on %s and %#" PRIx32 " on %s",
                   job->kind.name, (start + at) / 4 - 1, what, words[0], job->context->facts.info.id,
                   words[1], job->context->twin->facts.info.id);
}

static quern_status compare_slices(const struct qn_job *job, size_t index, quern_slice ours,
                                   quern_slice theirs, char *pieces) {
    char what[48];
    snprintf(what, sizeof what, "output slice %zu", index);
    for (uint64_t at = 0; at < ours.bytes; at += PIECE_BYTES) {
        const uint64_t bytes = qn_min(PIECE_BYTES, ours.bytes - at);
        QN_TRY(quern_buffer_read(ours.buffer, ours.offset + at, pieces, bytes, NULL));
        QN_TRY(quern_buffer_read(theirs.buffer, theirs.offset + at, pieces + bytes, bytes, NULL));
        QN_TRY(qn_compare_bytes(job, what, at, pieces, pieces + bytes, bytes));
    }
    return QUERN_OK;
}

static quern_status compare_operand(const struct qn_job *job, const struct qn_operand *ours,
                                    const quern_slice *theirs) {
    char *pieces = malloc(room_for(ours, 2));
    QN_ALLOCATED(pieces);
    quern_status status = QUERN_OK;
    for (size_t i = 0; i < ours->count && status == QUERN_OK; i++)
        status = compare_slices(job, i, ours->slices[i], theirs[i], pieces);
    return wipe_and_free(pieces, room_for(ours, 2), status);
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
            QN_TRY(compare_operand(job, &work->operands[k], call->copies[k]));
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
