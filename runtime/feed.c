/* Two windows that take turns, and one event that orders the two streams. */
#include "runtime/feed.h"

static quern_status order(const struct qn_feed *feed, quern_stream *first, quern_stream *then) {
    QN_TRY(quern_event_record(feed->event, first));
    return quern_event_precede(feed->event, then);
}

quern_status qn_feed_request(struct qn_feed *feed, quern_slice slice) {
    quern_context *context = slice.buffer->context;
    feed->coming = slice;
    feed->crossing = slice.buffer->parked != NULL;
    if (!feed->crossing)
        return QUERN_OK;
    quern_buffer **window = &feed->windows[feed->turn];
    if (!*window)
        QN_TRY(quern_buffer_create(context, feed->window_bytes, window));
    if (!feed->event)
        QN_TRY(quern_event_create(context, &feed->event));
    if (!feed->stream)
        QN_TRY(quern_stream_create(context, &feed->stream));
    feed->coming = (quern_slice){*window, 0, slice.bytes};
    QN_TRY(order(feed, NULL, feed->stream));
    return quern_buffer_write(*window, 0, (char *)slice.buffer->parked + slice.offset, slice.bytes,
                              feed->stream);
}

quern_status qn_feed_take(struct qn_feed *feed, quern_slice *slice) {
    *slice = feed->coming;
    if (!feed->crossing)
        return QUERN_OK;
    feed->turn ^= 1;
    return order(feed, feed->stream, NULL);
}

void qn_feed_close(struct qn_feed *feed) {
    quern_stream_destroy(feed->stream);
    quern_event_destroy(feed->event);
    quern_buffer_destroy(feed->windows[0]);
    quern_buffer_destroy(feed->windows[1]);
    *feed = (struct qn_feed){.window_bytes = feed->window_bytes};
}
