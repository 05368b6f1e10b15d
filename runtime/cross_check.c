/* Repeats an operation on the context's twin, from a copy of its inputs, and compares all that it writes. */
#include "runtime/operation.h"
#include "support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 4 << 20 };

struct repeat {
    struct qn_operation operation;
    quern_buffer *buffers[QN_OPERANDS];
    quern_slice *slices[QN_OPERANDS];
    uint8_t *ours, *theirs; /* PIECE_BYTES each */
};

static quern_status copy_operand(quern_context *twin, struct repeat *repeat, int k) {
    struct qn_operand *operand = &repeat->operation.operands[k];
    quern_slice *copies = repeat->slices[k] = malloc(operand->count * sizeof *copies);
    if (!copies)
        return qn_fail_host_memory();
    QN_TRY(quern_buffer_create(twin, qn_packed_bytes(operand), &repeat->buffers[k]));
    for (uint64_t i = 0, end = 0; i < operand->count; end = copies[i].offset + copies[i].bytes, i++) {
        const quern_slice *slice = &operand->slices[i];
        copies[i] = (quern_slice){repeat->buffers[k], qn_packed_offset(end), slice->bytes};
        for (uint64_t at = 0; at < slice->bytes && operand->access != QN_WRITE; at += PIECE_BYTES) {
            const uint64_t bytes = qn_min(PIECE_BYTES, slice->bytes - at);
            QN_TRY(quern_buffer_read(slice->buffer, slice->offset + at, repeat->ours, bytes, NULL));
            QN_TRY(quern_buffer_write(copies[i].buffer, copies[i].offset + at, repeat->ours, bytes, NULL));
        }
    }
    operand->slices = copies;
    return QUERN_OK;
}

/* `start` is where these bytes lie in `what`. */
static quern_status compare(const quern_context *context, const char *name, const char *what, uint64_t start,
                            const uint8_t *ours, const uint8_t *theirs, size_t bytes) {
    if (bytes == 0 || memcmp(ours, theirs, bytes) == 0)
        return QUERN_OK;
    size_t at = 0;
    while (ours[at] == theirs[at])
        at++;
    at -= at % 4;
    uint32_t words[2] = {0};
    memcpy(&words[0], ours + at, qn_min(4, bytes - at));
    memcpy(&words[1], theirs + at, qn_min(4, bytes - at));
    return qn_fail(QUERN_MISMATCH,
                   "in the %s, word %" PRIu64 " of %s is %#" PRIx32 " on %s and %#" PRIx32 " on %s", name,
                   (start + at) / 4, what, words[0], context->facts.info.id, words[1],
                   context->twin->facts.info.id);
}

static quern_status compare_slices(const quern_context *context, const struct repeat *repeat, size_t index,
                                   const quern_slice *ours, const quern_slice *theirs) {
    char what[48];
    snprintf(what, sizeof what, "output slice %zu", index);
    for (uint64_t at = 0; at < ours->bytes; at += PIECE_BYTES) {
        const uint64_t bytes = qn_min(PIECE_BYTES, ours->bytes - at);
        QN_TRY(quern_buffer_read(ours->buffer, ours->offset + at, repeat->ours, bytes, NULL));
        QN_TRY(quern_buffer_read(theirs->buffer, theirs->offset + at, repeat->theirs, bytes, NULL));
        QN_TRY(compare(context, repeat->operation.name, what, at, repeat->ours, repeat->theirs, bytes));
    }
    return QUERN_OK;
}

static quern_status operate_twice(quern_context *context, const struct qn_operation *operation,
                                  struct repeat *repeat) {
    if (repeat->operation.result)
        memcpy(repeat->operation.result, operation->result, operation->result_bytes);
    for (int k = 0; k < QN_OPERANDS; k++)
        if (operation->operands[k].count)
            QN_TRY(copy_operand(context->twin, repeat, k));
    QN_TRY(qn_operate_once(context, operation));
    QN_TRY(qn_operate_once(context->twin, &repeat->operation));
    for (int k = 0; k < QN_OPERANDS; k++) {
        const struct qn_operand *operand = &operation->operands[k];
        for (size_t i = 0; i < operand->count && operand->access != QN_READ; i++)
            QN_TRY(compare_slices(context, repeat, i, &operand->slices[i], &repeat->slices[k][i]));
    }
    return compare(context, operation->name, "the result", 0, operation->result, repeat->operation.result,
                   operation->result_bytes);
}

quern_status qn_operate(quern_context *context, const struct qn_operation *operation) {
    QN_TRY(qn_check_slices(context, operation));
    if (!context->twin)
        return qn_operate_once(context, operation);
    uint8_t *memory = malloc(2 * (size_t)PIECE_BYTES + operation->result_bytes);
    if (!memory)
        return qn_fail_host_memory();
    struct repeat repeat = {.operation = *operation, .ours = memory, .theirs = memory + PIECE_BYTES};
    repeat.operation.result = operation->result ? repeat.theirs + PIECE_BYTES : NULL;
    const quern_status status = operate_twice(context, operation, &repeat);
    for (int k = 0; k < QN_OPERANDS; k++) {
        quern_buffer_destroy(repeat.buffers[k]);
        free(repeat.slices[k]);
    }
    if (context->memory.secret)
        explicit_bzero(memory, 2 * (size_t)PIECE_BYTES);
    free(memory);
    return status;
}
