/* A ring of pinned pieces, each with an event that says when it has left. */
#include "runtime/staging.h"

#include "runtime/pool.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { PIECES = 4, PIECE_BYTES = 4 << 20 };

struct qn_staging {
    void *pieces;
    quern_event *left[PIECES];
};

void qn_staging_wipe(const quern_context *context) {
    if (context->memory.staging && context->memory.staging->pieces)
        explicit_bzero(context->memory.staging->pieces, (size_t)PIECES * PIECE_BYTES);
}

void qn_staging_release(quern_context *context) {
    struct qn_staging *staging = context->memory.staging;
    if (!staging)
        return;
    quern_pinned_destroy(context, staging->pieces);
    for (int k = 0; k < PIECES; k++)
        quern_event_destroy(staging->left[k]);
    free(staging);
    context->memory.staging = NULL;
}

static quern_status create(quern_context *context) {
    struct qn_staging *staging = context->memory.staging = calloc(1, sizeof *staging);
    if (!staging)
        return qn_fail_host_memory();
    for (int k = 0; k < PIECES; k++)
        QN_TRY(quern_event_create(context, &staging->left[k]));
    return quern_pinned_create(context, (uint64_t)PIECES * PIECE_BYTES, &staging->pieces);
}

bool qn_staging_ready(quern_context *context, const void *from, uint64_t bytes) {
    if (bytes < PIECE_BYTES / 2 || !context->facts.info.is_gpu || qn_is_pinned(context, from))
        return false;
    if (!context->memory.staging && create(context) != QUERN_OK)
        qn_staging_release(context);
    return context->memory.staging != NULL;
}

quern_status qn_upload_staged(quern_context *context, struct qn_span to, const void *from, uint64_t bytes) {
    const struct qn_staging *staging = context->memory.staging;
    for (uint64_t done = 0, k = 0; done < bytes; done += PIECE_BYTES, k = (k + 1) % PIECES) {
        char *piece = (char *)staging->pieces + k * PIECE_BYTES;
        const uint64_t length = qn_min(PIECE_BYTES, bytes - done);
        QN_TRY(quern_event_wait(staging->left[k]));
        qn_parallel_copy(context->threads, piece, (const char *)from + done, length);
        QN_TRY(context->backend->upload(context->device, context->stream->handle,
                                        (struct qn_span){to.memory, to.offset + done}, piece, length));
        QN_TRY(quern_event_record(staging->left[k], NULL));
    }
    return QUERN_OK;
}
