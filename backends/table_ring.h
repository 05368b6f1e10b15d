/* Host memory in which launches' tables wait for their stream. A driver may read the source of an
 * asynchronous copy at any time until the copy is done, and a launch's caller may change its table at once.
 */
#ifndef QN_BACKENDS_TABLE_RING_H
#define QN_BACKENDS_TABLE_RING_H

#include "backends/backend.h"

enum { QN_TABLE_RING_PARTS = 4, QN_TABLE_RING_PART_BYTES = 128 << 10 };

/* Tables are packed into one part after another. Only the end of a part costs an event. */
struct qn_table_ring {
    const struct qn_backend *backend;
    void *device;
    bool pinned;
    void *host, *handle;
    void *copied[QN_TABLE_RING_PARTS]; /* events */
    uint64_t parts_filled;
    size_t used; /* bytes of the current part */
};

/* After a failure, close it all the same. */
quern_status qn_table_ring_open(struct qn_table_ring *ring, const struct qn_backend *backend, void *device,
                                bool pinned);

/* No upload is pending. A ring of zeros is left alone. */
void qn_table_ring_close(const struct qn_table_ring *ring);

/* Starts to copy the launch's table, if it has one, to a device pointer. */
quern_status qn_table_ring_upload(struct qn_table_ring *ring, void *stream, void *to,
                                  const struct qn_launch *launch);

#endif
