/* Reads slices of parked buffers on the device, one after another, through two windows: the next slice
 * crosses on a stream of its own while the working stream uses this one. A slice that is not parked is handed
 * on as it is, and takes no window. */
#ifndef QN_RUNTIME_FEED_H
#define QN_RUNTIME_FEED_H

#include "runtime/memory.h"

/* Start one as {.window_bytes = the longest slice}. */
struct qn_feed {
    uint64_t window_bytes;
    quern_stream *stream;
    quern_event *event;
    quern_buffer *windows[2];
    unsigned turn;
    quern_slice coming;
    bool crossing;
};

/* Starts on a slice, in place of any that was not taken. */
quern_status qn_feed_request(struct qn_feed *feed, quern_slice slice);

/* The requested slice, for work on the working stream until the next call of this. */
quern_status qn_feed_take(struct qn_feed *feed, quern_slice *slice);

/* Both, for a slice that nothing comes before. */
static inline quern_status qn_feed_fetch(struct qn_feed *feed, quern_slice slice, quern_slice *fetched) {
    QN_TRY(qn_feed_request(feed, slice));
    return qn_feed_take(feed, fetched);
}

/* Gives the windows back. The feed may be used again. */
void qn_feed_close(struct qn_feed *feed);

#endif
