/* The windows take turns. One event orders the working stream with the two others. */
#include "runtime/sites.h"
#include "support/bits.h"

static quern_status order(const struct qn_feed *feed, quern_stream *first, quern_stream *then) {
    QN_TRY(quern_event_record(feed->event, first));
    return quern_event_precede(feed->event, then);
}

static unsigned window_count(const struct qn_feed *feed) {
    return feed->reserved ? feed->reserved : 2;
}

static quern_status make_streams(struct qn_feed *feed) {
    quern_context *context = feed->site->context;
    if (!feed->event)
        QN_TRY(quern_event_create(context, &feed->event));
    return feed->in ? QUERN_OK : quern_stream_create(context, &feed->in);
}

static quern_status make_windows(struct qn_feed *feed, uint64_t bytes) {
    quern_context *context = feed->site->context;
    for (struct qn_window *window = feed->windows; window < feed->windows + feed->reserved; window++) {
        QN_TRY(qn_buffer_create_resident(context, bytes, &window->buffer));
        QN_TRY(quern_event_create(context, &window->left));
        /* Its first piece waits only for earlier users of this memory, not for work on the other windows. */
        QN_TRY(quern_event_record(window->left, NULL));
        window->is_leaving = true;
    }
    QN_TRY(make_streams(feed));
    return quern_stream_create(context, &feed->out);
}

quern_status qn_feed_reserve(struct qn_feed *feed, unsigned count, uint64_t bytes) {
    qn_feed_close(feed);
    feed->reserved = count;
    QN_TRY_OR(make_windows(feed, bytes), qn_feed_close(feed));
    return QUERN_OK;
}

/* Copies the piece to or from its window, each unbroken run of it at once. */
static quern_status move_piece(const struct qn_feed *feed, quern_buffer *window, quern_stream *stream) {
    const quern_slice piece = feed->piece;
    const uint64_t run = feed->spread ? qn_min(qn_bit(qn_lowest(~feed->spread)), piece.bytes) : piece.bytes;
    for (uint64_t at = 0; at < piece.bytes; at += run) {
        char *host = (char *)piece.buffer->parked + piece.offset + qn_deposit(at, feed->spread);
        QN_TRY(stream == feed->in ? quern_buffer_write(window, at, host, run, stream)
                                  : quern_buffer_read(window, at, host, run, stream));
    }
    return QUERN_OK;
}

quern_status qn_feed_request(struct qn_feed *feed, quern_slice piece) {
    quern_context *context = feed->site->context;
    struct qn_window *window = &feed->windows[feed->turn];
    feed->piece = piece;
    feed->is_crossing = piece.buffer->parked != NULL;
    if (!feed->is_crossing)
        return QUERN_OK;
    if (!piece.buffer->away)
        qn_report_fallback(context, QN_STREAMED,
                           "%s is short of memory, so the %s streams its data through it from host memory",
                           context->facts.info.id, feed->site->job->kind.name);
    QN_TRY(make_streams(feed));
    if (quern_buffer_bytes(window->buffer) < piece.bytes || !window->buffer) {
        QN_TRY(quern_stream_wait(feed->in));
        quern_buffer_destroy(window->buffer);
        QN_TRY(quern_buffer_create(context, qn_max(piece.bytes, feed->least_window_bytes), &window->buffer));
    }
    QN_TRY(window->is_leaving ? quern_event_precede(window->left, feed->in) : order(feed, NULL, feed->in));
    window->is_leaving = false;
    return move_piece(feed, window->buffer, feed->in);
}

quern_status qn_feed_take(struct qn_feed *feed, quern_slice *slice) {
    *slice = feed->piece;
    if (!feed->is_crossing)
        return QUERN_OK;
    *slice = (quern_slice){feed->windows[feed->turn].buffer, 0, feed->piece.bytes};
    feed->turn = (feed->turn + 1) % window_count(feed);
    return order(feed, feed->in, NULL);
}

quern_status qn_feed_return(struct qn_feed *feed) {
    if (!feed->is_crossing)
        return QUERN_OK;
    struct qn_window *window = &feed->windows[(feed->turn + window_count(feed) - 1) % window_count(feed)];
    QN_TRY(order(feed, NULL, feed->out));
    QN_TRY(move_piece(feed, window->buffer, feed->out));
    window->is_leaving = true;
    return quern_event_record(window->left, feed->out);
}

quern_status qn_feed_wait(struct qn_feed *feed) {
    return quern_stream_wait(feed->out);
}

void qn_feed_close(struct qn_feed *feed) {
    if (!feed->event && !feed->reserved)
        return;
    quern_stream_destroy(feed->in);
    quern_stream_destroy(feed->out);
    quern_event_destroy(feed->event);
    for (int k = 0; k < QN_MOST_WINDOWS; k++) {
        quern_event_destroy(feed->windows[k].left);
        quern_buffer_destroy(feed->windows[k].buffer);
    }
    *feed = (struct qn_feed){.site = feed->site};
}
