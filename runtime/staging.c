/* A ring of pinned pieces, each with an event that says when it has left. */
#include "runtime/staging.h"

#include "runtime/memory.h"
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

static quern_status fill_in(quern_context *context) {
    struct qn_staging *staging = context->memory.staging = calloc(1, sizeof *staging);
    QN_ALLOCATED(staging);
    for (int k = 0; k < PIECES; k++)
        QN_TRY(quern_event_create(context, &staging->left[k]));
    return qn_parking_create(context, (uint64_t)PIECES * PIECE_BYTES, &staging->pieces);
}

static quern_status make_ring(quern_context *context) {
    QN_TRY_OR(context->memory.staging ? QUERN_OK : fill_in(context), qn_staging_release(context));
    return QUERN_OK;
}

bool qn_staging_pays(quern_context *context, const void *from, uint64_t bytes) {
    return bytes >= PIECE_BYTES / 2 && context->facts.info.is_gpu && !qn_is_pinned(context, from) &&
           make_ring(context) == QUERN_OK;
}

quern_status qn_buffer_write_by(quern_buffer *buffer, uint64_t offset, qn_copier *copy, const void *from,
                                uint64_t bytes) {
    quern_context *context = buffer->context;
    if (buffer->parked || qn_is_host(context)) {
        QN_TRY(qn_wait_all(context));
        return copy(context->threads, qn_address(qn_buffer_span(buffer)) + offset, from, bytes);
    }
    QN_TRY(make_ring(context));
    const struct qn_staging *staging = context->memory.staging;
    for (uint64_t done = 0, k = 0; done < bytes; done += PIECE_BYTES, k = (k + 1) % PIECES) {
        char *piece = (char *)staging->pieces + k * PIECE_BYTES;
        const uint64_t length = qn_min(PIECE_BYTES, bytes - done);
        QN_TRY(quern_event_wait(staging->left[k]));
        QN_TRY(copy(context->threads, piece, (const char *)from + done, length));
        QN_TRY(quern_buffer_write(buffer, offset + done, piece, length, context->stream));
        QN_TRY(quern_event_record(staging->left[k], NULL));
    }
    return quern_context_wait(context);
}
