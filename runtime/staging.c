/* A ring of pinned pieces, each with an event that says when it has crossed. */
#include "runtime/staging.h"

#include "runtime/memory.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "support/copy.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { PIECES = 4, LEAST_PIECE_BYTES = 4 << 20, MOST_PIECE_BYTES = 16 << 20 };

struct qn_staging {
    void *pieces;
    quern_event *crossed[PIECES];
    uint64_t piece_bytes;        /* the most that each holds */
    uint64_t used_bytes[PIECES]; /* at the start of each, since it was last wiped */
};

/* Large pieces cross faster, as they have left the cores' caches by then. But nothing overlaps the first. */
static uint64_t piece_bytes_for(uint64_t bytes) {
    return qn_min(qn_bit(qn_log2(qn_max(bytes / 16, LEAST_PIECE_BYTES))), MOST_PIECE_BYTES);
}

void qn_staging_wipe(const quern_context *context) {
    struct qn_staging *staging = context->memory.staging;
    for (uint64_t k = 0; staging && k < PIECES; k++) {
        qn_parallel_fill(context->threads, (char *)staging->pieces + k * staging->piece_bytes, 0,
                         staging->used_bytes[k]);
        staging->used_bytes[k] = 0;
    }
}

/* The place of a transfer's piece k, which has at most so many bytes. */
static char *use_piece(struct qn_staging *staging, uint64_t k, uint64_t bytes) {
    staging->used_bytes[k % PIECES] = qn_max(staging->used_bytes[k % PIECES], bytes);
    return (char *)staging->pieces + k % PIECES * staging->piece_bytes;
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

static quern_status fill_in(quern_context *context, uint64_t piece_bytes) {
    struct qn_staging *staging = context->memory.staging = calloc(1, sizeof *staging);
    QN_ALLOCATED(staging);
    for (int k = 0; k < PIECES; k++)
        QN_TRY(quern_event_create(context, &staging->crossed[k]));
    staging->piece_bytes = piece_bytes;
    return qn_parking_create(context, PIECES * piece_bytes, &staging->pieces);
}

/* Sees that the ring suits a transfer of so many bytes. */
static quern_status make_ring(quern_context *context, uint64_t bytes) {
    const struct qn_staging *staging = context->memory.staging;
    if (staging && staging->piece_bytes >= piece_bytes_for(bytes))
        return QUERN_OK;
    qn_staging_release(context);
    QN_TRY_OR(fill_in(context, piece_bytes_for(bytes)), qn_staging_release(context));
    return QUERN_OK;
}

bool qn_staging_pays(quern_context *context, const void *from, uint64_t bytes) {
    return bytes >= LEAST_PIECE_BYTES / 2 && context->facts.info.is_gpu && !qn_is_pinned(context, from) &&
           make_ring(context, bytes) == QUERN_OK;
}

quern_status qn_buffer_write_by(quern_buffer *buffer, uint64_t offset, qn_copier *copy, const void *from,
                                uint64_t bytes) {
    quern_context *context = buffer->context;
    if (buffer->parked || qn_is_host(context)) {
        QN_TRY(qn_wait_all(context));
        return copy(context->threads, qn_address(qn_buffer_span(buffer)) + offset, from, 0, bytes);
    }
    QN_TRY(make_ring(context, bytes));
    struct qn_staging *staging = context->memory.staging;
    const uint64_t each = piece_bytes_for(bytes);
    for (uint64_t done = 0, k = 0; done < bytes; done += each, k = (k + 1) % PIECES) {
        const uint64_t length = qn_min(each, bytes - done);
        char *piece = use_piece(staging, k, length);
        QN_TRY(quern_event_wait(staging->crossed[k]));
        QN_TRY(copy(context->threads, piece, from, done, length));
        QN_TRY(quern_buffer_write(buffer, offset + done, piece, length, context->stream));
        QN_TRY(quern_event_record(staging->crossed[k], NULL));
    }
    return quern_context_wait(context);
}

/* Many jobs end with one read, and pinning the ring takes as long as reading several times its size. */
bool qn_staging_pays_to_read(quern_context *context, const void *to, uint64_t bytes) {
    return (context->memory.staging || bytes >= (uint64_t)4 * PIECES * LEAST_PIECE_BYTES) &&
           qn_staging_pays(context, to, bytes);
}

static void take(const quern_context *context, const struct qn_download *download, uint64_t at,
                 const void *piece, uint64_t bytes) {
    if (download->take)
        download->take(download, context->threads, at, piece, bytes);
    else
        qn_parallel_copy(context->threads, (char *)download->to + at, piece, bytes);
}

/* Readies the destination up to `needed` bytes, and some way beyond: far enough for each thread to bring in a
 * page, and soon enough done for the ring to keep the bus busy meanwhile. Gives how far it is ready. */
static uint64_t expect_writes(const quern_context *context, const struct qn_download *download,
                              uint64_t ready, uint64_t needed) {
    const uint64_t window = qn_max(qn_threads_count(context->threads), 4) * QN_HUGE_PAGE_BYTES;
    if (ready >= needed)
        return ready;
    const uint64_t end =
        qn_min(needed + window - ((uintptr_t)download->to + needed) % QN_HUGE_PAGE_BYTES, download->to_bytes);
    qn_host_expect_writes(context->threads, (char *)download->to + ready, end - ready);
    return end;
}

/* Step k takes piece k - PIECES out of the ring, and asks for piece k in its place. */
static quern_status download_through_ring(quern_context *context, const struct qn_download *download) {
    struct qn_staging *staging = context->memory.staging;
    const uint64_t each = qn_min(piece_bytes_for(download->bytes), download->piece_bytes),
                   count = qn_divide_up(download->bytes, each);
    const uint64_t each_taken = qn_divide_up(download->to_bytes, count);
    for (uint64_t k = 0, ready = 0; k < count + PIECES; k++) {
        char *piece = use_piece(staging, k, each);
        quern_event *crossed = staging->crossed[k % PIECES];
        if (k >= PIECES) {
            const uint64_t at = (k - PIECES) * each;
            ready = expect_writes(context, download, ready, qn_min(k * each_taken, download->to_bytes));
            QN_TRY(quern_event_wait(crossed));
            take(context, download, at, piece, qn_min(each, download->bytes - at));
        }
        if (k < count) {
            const uint64_t bytes = qn_min(each, download->bytes - k * each);
            struct qn_span made = {0};
            QN_TRY(download->make(download->user, k * each, bytes, &made));
            QN_TRY(QN_DEVICE_CALL(context, download, context->stream->handle, piece, made, bytes));
            QN_TRY(quern_event_record(crossed, NULL));
        }
    }
    return QUERN_OK;
}

static quern_status point_into(const void *span, uint64_t at, uint64_t bytes, struct qn_span *piece) {
    (void)bytes;
    *piece = qn_span_after(*(const struct qn_span *)span, at);
    return QUERN_OK;
}

quern_status qn_staged_read(quern_buffer *buffer, uint64_t offset, void *to, uint64_t bytes) {
    const struct qn_span start = qn_span_after(buffer->span, offset);
    return download_through_ring(
        buffer->context,
        &(struct qn_download){bytes, bytes, point_into, .user = &start, .to = to, .to_bytes = bytes});
}

quern_status qn_run_download_pieces(const struct qn_run *run, const struct qn_download *download) {
    quern_context *context = run->runner;
    if (qn_staging_pays_to_read(context, download->take ? NULL : download->to, download->bytes))
        return download_through_ring(context, download);
    qn_host_expect_writes(context->threads, download->to, download->to_bytes);
    if (qn_is_host(context) && download->makes_in_place && !download->take &&
        (uintptr_t)download->to % 16 == 0)
        return download->make(download->user, 0, download->bytes, &(struct qn_span){download->to, 0});
    for (uint64_t at = 0; at < download->bytes; at += download->piece_bytes) {
        const uint64_t bytes = qn_min(download->piece_bytes, download->bytes - at);
        struct qn_span made = {0};
        QN_TRY(download->make(download->user, at, bytes, &made));
        if (qn_is_host(context)) {
            take(context, download, at, qn_address(made), bytes);
        } else if (download->take) {
            QN_TRY(qn_run_download(run, download->spare, made, bytes));
            take(context, download, at, download->spare, bytes);
        } else {
            QN_TRY(qn_run_download(run, (char *)download->to + at, made, bytes));
        }
    }
    return QUERN_OK;
}
