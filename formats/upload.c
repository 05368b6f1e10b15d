/* A ring of pinned pieces between a file and a device. */
#include "formats/upload.h"

#include "formats/input.h"
#include "runtime/context.h"
#include "support/bits.h"

enum { MOST_PIECE_BYTES = 8 << 20 };

quern_status qn_upload(struct qn_upload *upload, quern_buffer *buffer, const void *from, uint64_t bytes) {
    if (!qn_is_lent(from))
        return quern_buffer_write(buffer, 0, from, bytes, NULL);
    quern_context *context = upload->context;
    const uint64_t piece_bytes = qn_min(upload->largest, MOST_PIECE_BYTES);
    if (!upload->pieces) {
        for (unsigned k = 0; k < QN_UPLOAD_PIECES; k++)
            QN_TRY(quern_event_create(context, &upload->left[k]));
        QN_TRY(quern_pinned_create(context, QN_UPLOAD_PIECES * piece_bytes, &upload->pieces));
    }
    for (uint64_t done = 0; done < bytes; done += piece_bytes) {
        const unsigned k = upload->next++ % QN_UPLOAD_PIECES;
        const uint64_t length = qn_min(piece_bytes, bytes - done);
        void *piece = (char *)upload->pieces + k * piece_bytes;
        QN_TRY(quern_event_wait(upload->left[k]));
        QN_TRY(qn_lent_copy(context->threads, piece, (const char *)from + done, length));
        QN_TRY(quern_buffer_write(buffer, done, piece, length, context->stream));
        QN_TRY(quern_event_record(upload->left[k], NULL));
    }
    return quern_context_wait(context);
}

void qn_upload_close(struct qn_upload *upload) {
    quern_pinned_destroy(upload->context, upload->pieces);
    for (unsigned k = 0; k < QN_UPLOAD_PIECES; k++)
        quern_event_destroy(upload->left[k]);
}
