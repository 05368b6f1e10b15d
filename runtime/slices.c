/* Checks the slices of a piece of work: their context, bounds, alignment and overlaps. */
#include "runtime/sites.h"

#include <inttypes.h>
#include <stdlib.h>

quern_status qn_context_of(const quern_slice *slice, quern_context **context) {
    QN_REQUIRE(slice && slice->buffer, "a slice has no buffer");
    *context = slice->buffer->context;
    return QUERN_OK;
}

static quern_status check_slice(const quern_context *context, const char *name, const quern_slice *slice) {
    QN_REQUIRE(slice->buffer, "a slice of the %s has no buffer", name);
    QN_REQUIRE(slice->buffer->context == context, "the buffers of the %s belong to different contexts", name);
    QN_REQUIRE(slice->offset <= slice->buffer->bytes && slice->bytes <= slice->buffer->bytes - slice->offset,
               "%" PRIu64 " bytes at offset %" PRIu64 " do not lie within a buffer of %" PRIu64 " bytes",
               slice->bytes, slice->offset, slice->buffer->bytes);
    const uint64_t alignment = slice->bytes >= 16 || slice->bytes == 0 ? 16 : slice->bytes & -slice->bytes;
    QN_REQUIRE(slice->offset % alignment == 0 || slice->bytes == 0,
               "a slice of the %s starts at offset %" PRIu64 ", which is no multiple of %" PRIu64, name,
               slice->offset, alignment);
    return QUERN_OK;
}

static bool is_written(const struct qn_operand *operand) {
    return operand->access == QN_WRITE || operand->access == QN_UPDATE;
}

static bool is_written_in_place(const struct qn_work *work, const quern_slice *slice, size_t index) {
    for (const struct qn_operand *other = work->operands; other < work->operands + QN_OPERANDS; other++)
        if (is_written(other) && index < other->count && other->slices[index].buffer == slice->buffer &&
            other->slices[index].offset == slice->offset && other->slices[index].bytes == slice->bytes)
            return true;
    return false;
}

/* Borrowed buffers may overlap one another, so their bytes are told apart by address. */
struct extent {
    uintptr_t space;
    uint64_t start, end;
    bool written;
};

static struct extent extent_of(const quern_slice *slice, bool written) {
    const quern_buffer *buffer = slice->buffer;
    const uint64_t start =
        slice->offset + (buffer->fixed ? (uintptr_t)buffer->span.memory + buffer->span.offset : 0);
    return (struct extent){buffer->fixed ? 0 : (uintptr_t)buffer, start, start + slice->bytes, written};
}

static int by_start(const void *a, const void *b) {
    const struct extent *x = a, *y = b;
    if (x->space != y->space)
        return x->space < y->space ? -1 : 1;
    return (x->start > y->start) - (x->start < y->start);
}

static bool any_overlap(struct extent *extents, size_t count) {
    /* Most work has a few slices, each in a buffer of its own, and sorting them would show in a small call.
     */
    bool share_a_space = count > QN_FEW_SLICES;
    for (size_t i = 0; i < count && !share_a_space; i++)
        for (size_t j = 0; j < i; j++)
            share_a_space |= extents[i].space == extents[j].space;
    if (!share_a_space)
        return false;
    qsort(extents, count, sizeof *extents, by_start);
    uint64_t end = 0, written_end = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && extents[i].space != extents[i - 1].space)
            end = written_end = 0;
        if (extents[i].start < (extents[i].written ? end : written_end))
            return true;
        end = extents[i].end > end ? extents[i].end : end;
        written_end = extents[i].written ? extents[i].end : written_end;
    }
    return false;
}

quern_status qn_check_slices(const quern_context *context, const struct qn_work *work) {
    const struct qn_operand *operands = work->operands;
    size_t count = 0;
    for (const struct qn_operand *operand = operands; operand < operands + QN_OPERANDS; operand++) {
        QN_REQUIRE(operand->slices || operand->count == 0, "a list of slices of the %s is NULL", work->name);
        for (size_t i = 0; i < operand->count; i++)
            QN_TRY(check_slice(context, work->name, &operand->slices[i]));
        count += operand->count;
    }
    struct extent few[QN_FEW_SLICES],
        *extents = count <= QN_FEW_SLICES ? few : malloc(count * sizeof *extents);
    QN_ALLOCATED(extents);
    count = 0;
    for (const struct qn_operand *operand = operands; operand < operands + QN_OPERANDS; operand++) {
        for (size_t i = 0; i < operand->count; i++) {
            const quern_slice *slice = &operand->slices[i];
            if (slice->bytes &&
                (is_written(operand) || !work->in_place || !is_written_in_place(work, slice, i)))
                extents[count++] = extent_of(slice, is_written(operand));
        }
    }
    const bool overlap = any_overlap(extents, count);
    if (extents != few)
        free(extents);
    QN_REQUIRE(!overlap, "a slice that the %s writes overlaps another of its slices", work->name);
    return QUERN_OK;
}

uint64_t qn_packed_bytes(const struct qn_operand *operand) {
    uint64_t end = 0;
    for (size_t i = 0; i < operand->count; i++)
        end = qn_packed_offset(end) + operand->slices[i].bytes;
    return end;
}

size_t qn_list_buffers(const struct qn_operand *operands, size_t count, quern_buffer **buffers) {
    size_t listed = 0;
    uint64_t now = 0;
    for (const struct qn_operand *operand = operands; operand < operands + count; operand++) {
        for (size_t i = 0; i < operand->count; i++) {
            quern_buffer *buffer = operand->slices[i].buffer;
            now = now ? now : ++buffer->context->memory.clock;
            if (buffer->listed_at != now)
                buffers[listed++] = buffer;
            buffer->listed_at = now;
        }
    }
    return listed;
}
