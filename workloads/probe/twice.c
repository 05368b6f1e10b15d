/* Repeats a job of the probe on the context's twin, and compares the results. */
#include "runtime/memory.h"
#include "support/bits.h"
#include "workloads/probe/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 18 };

/* Buffers pass through the host a piece at a time. */
struct pieces {
    uint32_t ours[PIECE_BYTES / 4], theirs[PIECE_BYTES / 4];
};

static quern_status clone(quern_buffer *from, uint64_t bytes, struct pieces *pieces, quern_buffer **to) {
    QN_TRY(quern_buffer_create(from->context->twin, bytes, to));
    for (uint64_t at = 0; at < bytes; at += PIECE_BYTES) {
        const uint64_t length = qn_min(bytes - at, PIECE_BYTES);
        QN_TRY(quern_buffer_read(from, at, pieces->ours, length, NULL));
        QN_TRY(quern_buffer_write(*to, at, pieces->ours, length, NULL));
    }
    return QUERN_OK;
}

static quern_status compare(const struct qn_probe_job *job, unsigned result, quern_buffer *theirs,
                            struct pieces *pieces) {
    quern_buffer *ours = job->buffers[result];
    for (uint64_t at = 0; at < job->bytes[result]; at += PIECE_BYTES) {
        const uint64_t length = qn_min(job->bytes[result] - at, PIECE_BYTES);
        QN_TRY(quern_buffer_read(ours, at, pieces->ours, length, NULL));
        QN_TRY(quern_buffer_read(theirs, at, pieces->theirs, length, NULL));
        for (uint64_t i = 0; i < length / 4; i++)
            if (pieces->ours[i] != pieces->theirs[i])
                return qn_fail(
                    QUERN_MISMATCH,
                    "the %s differs first at element %" PRIu64 " of argument %u: a word is 0x%08x on "
                    "%s and 0x%08x on %s",
                    job->name, (at + 4 * i) / job->element_bytes, result + 1, pieces->ours[i],
                    ours->context->facts.info.id, pieces->theirs[i], theirs->context->facts.info.id);
    }
    return QUERN_OK;
}

/* The twin goes first, so that its failure leaves the caller's data as it was. */
static quern_status run_both(const struct qn_probe_job *job, struct qn_probe_job *repeat,
                             struct pieces *pieces) {
    for (unsigned i = 0; i < job->buffer_count; i++)
        QN_TRY(clone(job->buffers[i], job->bytes[i], pieces, &repeat->buffers[i]));
    QN_TRY(qn_probe_run(repeat));
    QN_TRY(qn_probe_run(job));
    for (unsigned i = 0; i < job->result_count; i++)
        QN_TRY(compare(job, i, repeat->buffers[i], pieces));
    return QUERN_OK;
}

quern_status qn_probe_run_twice(const struct qn_probe_job *job) {
    struct pieces *pieces = malloc(sizeof *pieces);
    if (!pieces)
        return qn_fail_host_memory();
    struct qn_probe_job repeat = *job;
    memset((void *)repeat.buffers, 0, sizeof repeat.buffers);
    const quern_status status = run_both(job, &repeat, pieces);
    for (unsigned i = 0; i < job->buffer_count; i++)
        quern_buffer_destroy(repeat.buffers[i]);
    free(pieces);
    return status;
}
