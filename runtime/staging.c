/* A ring of pinned pieces, each with an event that says when it has crossed. */
#include "runtime/staging.h"

#include "runtime/memory.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { PIECES = 4, PIECE_BYTES = 4 << 20 };

struct qn_staging {
    void *pieces;
    quern_event *crossed[PIECES];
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
        quern_event_destroy(staging->crossed[k]);
    free(staging);
    context->memory.staging = NULL;
}

static quern_status fill_in(quern_context *context) {
    struct qn_staging *staging = context->memory.staging = calloc(1, sizeof *staging);
    QN_ALLOCATED(staging);
    for (int k = 0; k < PIECES; k++)
        QN_TRY(quern_event_create(context, &staging->crossed[k]));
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
        QN_TRY(quern_event_wait(staging->crossed[k]));
        QN_TRY(copy(context->threads, piece, (const char *)from + done, length));
        QN_TRY(quern_buffer_write(buffer, offset + done, piece, length, context->stream));
        QN_TRY(quern_event_record(staging->crossed[k], NULL));
    }
    return quern_context_wait(context);
}

/* Many jobs end with one read, and pinning the ring takes as long as reading several times its size. */
bool qn_staging_pays_to_read(quern_context *context, const void *to, uint64_t bytes) {
    return (context->memory.staging || bytes >= (uint64_t)4 * PIECES * PIECE_BYTES) &&
           qn_staging_pays(context, to, bytes);
}

/* Step k takes piece k - PIECES out of the ring, and asks for piece k in its place. */
quern_status qn_staged_read(quern_buffer *buffer, uint64_t offset, void *to, uint64_t bytes) {
    quern_context *context = buffer->context;
    const struct qn_staging *staging = context->memory.staging;
    const uint64_t count = qn_divide_up(bytes, PIECE_BYTES);
    for (uint64_t k = 0; k < count + PIECES; k++) {
        char *piece = (char *)staging->pieces + k % PIECES * PIECE_BYTES;
        quern_event *crossed = staging->crossed[k % PIECES];
        if (k >= PIECES) {
            const uint64_t at = (k - PIECES) * PIECE_BYTES;
            QN_TRY(quern_event_wait(crossed));
            qn_parallel_copy(context->threads, (char *)to + at, piece, qn_min(PIECE_BYTES, bytes - at));
        }
        if (k < count) {
            const uint64_t at = k * PIECE_BYTES;
            QN_TRY(QN_DEVICE_CALL(context, download, context->stream->handle, piece,
                                  qn_span_after(buffer->span, offset + at), qn_min(PIECE_BYTES, bytes - at)));
            QN_TRY(quern_event_record(crossed, NULL));
        }
    }
    return QUERN_OK;
}
