/* What workloads know of buffers, beyond quern/device.h. Where a buffer is, they leave to their job. */
#ifndef QN_RUNTIME_BUFFER_H
#define QN_RUNTIME_BUFFER_H

#include "runtime/context.h"

quern_context *qn_buffer_context(const quern_buffer *buffer);

/* Whether work on it would now have to bring it back from host memory, stream it, or leave the device. */
bool qn_is_off_device(const quern_buffer *buffer);

static inline quern_slice qn_whole(quern_buffer *buffer) {
    return (quern_slice){buffer, 0, quern_buffer_bytes(buffer)};
}

/* Where the next slice may start in a buffer, given the end of the slice before. */
static inline uint64_t qn_packed_offset(uint64_t end) {
    return (end + 15) / 16 * 16;
}

/* What a buffer of this size takes from the budget. */
uint64_t qn_buffer_need(uint64_t bytes);

/* Runs a step, such as a known-answer test, with a buffer that lasts as long. */
quern_status qn_with_buffer(quern_context *context, uint64_t bytes,
                            quern_status (*step)(quern_buffer *buffer));

/* A buffer on the device now, or QUERN_NO_MEMORY: it parks nothing, waits for nothing and is never parked.
 * For memory that a job can do without. */
quern_status qn_buffer_create_resident(quern_context *context, uint64_t bytes, quern_buffer **buffer);

/* Scratch memory of at least so many bytes, for one step of a job with many. The pool keeps one such block,
 * which grows to the largest step, so the steps together hold no more of the device than that one does. Make
 * it after the step's other buffers. */
quern_status qn_workspace_create(quern_context *context, uint64_t bytes, quern_buffer **buffer);

/* Applies the context's policy until such a buffer would fit: drops caches, parks idle buffers, or waits. */
quern_status qn_make_room(quern_context *context, uint64_t bytes);

/* Such a buffer, or one that qn_site_run is holding, as the runner's kernels take it. */
struct qn_span qn_buffer_span(const quern_buffer *buffer);

/* A buffer that stays in host memory, and that work reads through a feed. See qn_site_fits. */
quern_status qn_buffer_create_away(quern_context *context, uint64_t bytes, quern_buffer **buffer);

/* Fills `to` with the bytes that `from` stands for, from `at` on. They may lie in a file. */
typedef quern_status qn_copier(struct qn_threads *threads, void *to, const void *from, uint64_t at,
                               uint64_t bytes);

/* As quern_buffer_write, within the buffer. Each piece is copied into pinned memory while those before it
 * cross, so the bytes never lie whole in host memory. */
quern_status qn_buffer_write_by(quern_buffer *buffer, uint64_t offset, qn_copier *copy, const void *from,
                                uint64_t bytes);

/* The scratch memory, up to `wanted` bytes, for work that can do with less: what is free, or where idle
 * buffers can make way, at least an eighth of the budget. */
quern_status qn_scratch_room(quern_context *context, uint64_t wanted, uint64_t *room);

/* The place where the context keeps the buffer of a table that can be made again, under any address as its
 * key. It is NULL at first, and whenever memory has been short. */
quern_status qn_cached_table(quern_context *context, const void *key, void ***table);

/* Memory that a buffer leaves between these two calls is zeroed by the second, or before the driver gets it
 * back. Until then later buffers may reuse it, so one that outlives the calls must be written whole. The
 * second also zeroes what the context keeps for transfers and for the CPU's groups. */
void qn_secrets_begin(quern_context *context);
void qn_secrets_end(quern_context *context);

/* Starts on what is to be zeroed so far, for a caller that leaves the device or the host idle meanwhile. */
void qn_secrets_wipe(quern_context *context);

#endif
