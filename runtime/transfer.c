/* Reads, writes, copies and fills buffers, wherever they are. Work on a parked buffer is done at once, after
 * what is already on the stream. */
#include "runtime/memory.h"
#include "runtime/staging.h"
#include "runtime/work.h"
#include "support/copy.h"

#include <inttypes.h>
#include <string.h>

enum { PARTS_PER_THREAD = 1 << 16 };

uint64_t quern_buffer_bytes(const quern_buffer *buffer) {
    return buffer ? buffer->bytes : 0;
}

static quern_status prepare(quern_buffer *buffer, uint64_t offset, uint64_t bytes, quern_stream **stream) {
    QN_REQUIRE(buffer, "the buffer is NULL");
    QN_REQUIRE(offset <= buffer->bytes && bytes <= buffer->bytes - offset,
               "%" PRIu64 " bytes at offset %" PRIu64 " do not lie within a buffer of %" PRIu64 " bytes",
               bytes, offset, buffer->bytes);
    QN_TRY(qn_resolve_stream(buffer->context, stream));
    qn_buffer_touch(buffer);
    return buffer->parked ? quern_stream_wait(*stream) : QUERN_OK;
}

static quern_status gather(struct qn_threads *threads, void *to, const void *parts, uint64_t at,
                           uint64_t bytes) {
    qn_parallel_gather_uncached(threads, to, *(const struct qn_parts *)parts, at, bytes);
    return QUERN_OK;
}

quern_status quern_buffer_write(quern_buffer *buffer, uint64_t offset, const void *data, uint64_t bytes,
                                quern_stream *stream) {
    QN_OBSERVE_OF(buffer);
    const bool blocking = !stream;
    QN_TRY(prepare(buffer, offset, bytes, &stream));
    if (bytes == 0)
        return QUERN_OK;
    QN_REQUIRE(data, "the data to write is NULL");
    quern_context *context = buffer->context;
    if (buffer->parked)
        memcpy((char *)buffer->parked + offset, data, bytes);
    else if (blocking && qn_staging_pays(context, data, bytes))
        return qn_buffer_write_by(buffer, offset, gather, &(struct qn_parts){&data, bytes}, bytes);
    else
        QN_TRY(QN_DEVICE_CALL(context, upload, stream->handle, qn_span_after(buffer->span, offset), data,
                              bytes));
    return blocking ? quern_stream_wait(stream) : QUERN_OK;
}

struct part_search {
    const void *const *parts;
    _Atomic size_t missing; /* the number of a part that is NULL, or else the count */
};

static void find_missing_part(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct part_search *search = user;
    for (uint64_t k = first; k < end; k++)
        if (!search->parts[k])
            search->missing = k;
}

quern_status quern_buffer_write_parts(quern_buffer *buffer, uint64_t offset, const void *const *parts,
                                      size_t count, uint64_t bytes_each) {
    QN_OBSERVE_OF(buffer);
    uint64_t bytes;
    QN_REQUIRE(!__builtin_mul_overflow(count, bytes_each, &bytes), "the parts are larger than any buffer");
    QN_TRY(prepare(buffer, offset, bytes, &(quern_stream *){NULL}));
    if (bytes == 0)
        return QUERN_OK;
    QN_REQUIRE(parts, "the list of parts to write is NULL");
    struct part_search search = {parts, count};
    qn_parallel_for(buffer->context->threads, count, PARTS_PER_THREAD, find_missing_part, &search);
    QN_REQUIRE(search.missing == count, "part %zu of the data to write is NULL", (size_t)search.missing);
    return qn_buffer_write_by(buffer, offset, gather, &(struct qn_parts){parts, bytes_each}, bytes);
}

quern_status quern_buffer_read(quern_buffer *buffer, uint64_t offset, void *data, uint64_t bytes,
                               quern_stream *stream) {
    QN_OBSERVE_OF(buffer);
    const bool blocking = !stream;
    QN_TRY(prepare(buffer, offset, bytes, &stream));
    if (bytes == 0)
        return QUERN_OK;
    QN_REQUIRE(data, "the place to read into is NULL");
    quern_context *context = buffer->context;
    if (buffer->parked)
        memcpy(data, (char *)buffer->parked + offset, bytes);
    else if (blocking && qn_staging_pays_to_read(context, data, bytes))
        return qn_staged_read(buffer, offset, data, bytes);
    else
        QN_TRY(QN_DEVICE_CALL(context, download, stream->handle, data, qn_span_after(buffer->span, offset),
                              bytes));
    return blocking ? quern_stream_wait(stream) : QUERN_OK;
}

quern_status quern_buffer_copy(quern_buffer *to, uint64_t to_offset, quern_buffer *from, uint64_t from_offset,
                               uint64_t bytes, quern_stream *stream) {
    QN_OBSERVE_OF(to);
    QN_REQUIRE(to && from && to->context == from->context, "a copy needs two buffers of one context");
    QN_TRY(prepare(to, to_offset, bytes, &stream));
    QN_TRY(prepare(from, from_offset, bytes, &stream));
    QN_REQUIRE(to != from || to_offset + bytes <= from_offset || from_offset + bytes <= to_offset,
               "the two ranges of a copy overlap");
    if (bytes == 0)
        return QUERN_OK;
    if (to->parked)
        QN_TRY(quern_buffer_read(from, from_offset, (char *)to->parked + to_offset, bytes, stream));
    else if (from->parked)
        QN_TRY(quern_buffer_write(to, to_offset, (char *)from->parked + from_offset, bytes, stream));
    else
        return QN_DEVICE_CALL(to->context, copy, stream->handle, qn_span_after(to->span, to_offset),
                              qn_span_after(from->span, from_offset), bytes);
    return quern_stream_wait(stream);
}

quern_status quern_buffer_fill(quern_buffer *buffer, uint64_t offset, uint8_t value, uint64_t bytes,
                               quern_stream *stream) {
    QN_OBSERVE_OF(buffer);
    QN_TRY(prepare(buffer, offset, bytes, &stream));
    if (!buffer->parked)
        return qn_run_fill(&(struct qn_run){.runner = buffer->context, .stream = stream},
                           qn_span_after(buffer->span, offset), value, bytes);
    memset((char *)buffer->parked + offset, value, bytes);
    return QUERN_OK;
}
