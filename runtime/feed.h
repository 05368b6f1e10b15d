/* A feed streams pieces of a site's buffers from host memory through windows on its device. The next piece
 * arrives, and the last one leaves, on streams of their own while the working stream uses this one. A piece
 * that is on the device already is handed on as it is, and takes no window. */
#ifndef QN_RUNTIME_FEED_H
#define QN_RUNTIME_FEED_H

#include "runtime/buffer.h"

enum { QN_MOST_WINDOWS = 3 };

/* Each site has its feeds ready: see job.h. Only the first two fields are the workload's. */
struct qn_feed {
    /* Unless this is 0, pieces are scattered: their byte i lies at their offset plus i's bits spread over
     * this mask. Such pieces must be in host memory. */
    uint64_t spread;
    uint64_t least_window_bytes; /* so that a window made for a short piece serves later ones too */

    struct qn_site *site;
    struct qn_window {
        quern_buffer *buffer;
        quern_event *left; /* once its contents have gone back */
        bool is_leaving;
    } windows[QN_MOST_WINDOWS];
    unsigned reserved, turn; /* how many windows qn_feed_reserve made; the one that the next piece gets */
    quern_stream *in, *out;
    quern_event *event;
    quern_slice piece; /* the latest that was requested */
    bool is_crossing;  /* and whether it needs a window */
};

/* Makes `count` windows now, of memory that the device has free, or gives QUERN_NO_MEMORY and leaves the feed
 * closed. Without this a feed takes two, by the context's policy, as its pieces need them. */
quern_status qn_feed_reserve(struct qn_feed *feed, unsigned count, uint64_t bytes);

/* Starts on a piece, in place of any that was not taken. */
quern_status qn_feed_request(struct qn_feed *feed, quern_slice piece);

/* The requested piece, for work on the working stream until the next call of this. */
quern_status qn_feed_take(struct qn_feed *feed, quern_slice *slice);

/* Both, for a piece that nothing comes before. */
static inline quern_status qn_feed_fetch(struct qn_feed *feed, quern_slice piece, quern_slice *slice) {
    QN_TRY(qn_feed_request(feed, piece));
    return qn_feed_take(feed, slice);
}

/* For a feed with reserved windows: writes the piece that was just fetched back, after the work that is now
 * on the working stream. All such pieces have arrived when qn_feed_wait returns. */
quern_status qn_feed_return(struct qn_feed *feed);
quern_status qn_feed_wait(struct qn_feed *feed);

/* Gives the windows back before the job ends. The feed may be used again. */
void qn_feed_close(struct qn_feed *feed);

#endif
