/* The ring of tables, over a back end's own vtable. */
#include "backends/table_ring.h"

#include "support/bits.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };
_Static_assert(QK_MAX_TABLE_BYTES <= QN_TABLE_RING_PART_BYTES, "a table must fit in a part");

quern_status qn_table_ring_open(struct qn_table_ring *ring, const struct qn_backend *backend, void *device,
                                bool pinned) {
    const size_t bytes = (size_t)QN_TABLE_RING_PARTS * QN_TABLE_RING_PART_BYTES;
    *ring = (struct qn_table_ring){.backend = backend, .device = device, .pinned = pinned};
    void *made = pinned ? NULL : malloc(bytes);
    if (pinned)
        QN_TRY(backend->pin(device, bytes, &made, &ring->handle));
    QN_ALLOCATED(made);
    ring->host = made;
    explicit_bzero(made, bytes); /* so that no launch waits for a page */
    for (int part = 0; part < QN_TABLE_RING_PARTS; part++) {
        QN_TRY(backend->event_create(device, &made));
        ring->copied[part] = made;
    }
    return QUERN_OK;
}

void qn_table_ring_close(const struct qn_table_ring *ring) {
    for (int part = 0; part < QN_TABLE_RING_PARTS; part++)
        if (ring->copied[part])
            ring->backend->event_destroy(ring->device, ring->copied[part]);
    if (!ring->pinned)
        free(ring->host);
    else if (ring->host)
        ring->backend->unpin(ring->device, ring->host, ring->handle);
}

/* Tables go to the working stream, which starts after the one before it, so an event on it covers the whole
 * part. */
static quern_status start_next_part(struct qn_table_ring *ring, void *stream) {
    const uint64_t next = ring->parts_filled + 1;
    QN_TRY(ring->backend->event_record(ring->device, ring->copied[ring->parts_filled % QN_TABLE_RING_PARTS],
                                       stream));
    if (next >= QN_TABLE_RING_PARTS)
        QN_TRY(ring->backend->event_wait(ring->device, ring->copied[next % QN_TABLE_RING_PARTS]));
    ring->parts_filled = next;
    ring->used = 0;
    return QUERN_OK;
}

quern_status qn_table_ring_upload(struct qn_table_ring *ring, void *stream, void *to,
                                  const struct qn_launch *launch) {
    const size_t bytes = launch->table_bytes;
    if (bytes == 0)
        return QUERN_OK;
    if (bytes > QN_TABLE_RING_PART_BYTES - ring->used)
        QN_TRY(start_next_part(ring, stream));
    char *slot =
        (char *)ring->host + ring->parts_filled % QN_TABLE_RING_PARTS * QN_TABLE_RING_PART_BYTES + ring->used;
    ring->used += qn_divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    memcpy(slot, launch->table, bytes);
    return ring->backend->upload(ring->device, stream, (struct qn_span){to, 0}, slot, bytes);
}
