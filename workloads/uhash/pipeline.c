/* A pipeline's memory and streams. The number of hashes in flight follows what the device can spare. */
#include "runtime/buffer.h"
#include "support/bits.h"
#include "workloads/uhash/uhash.h"

#include <stdlib.h>

enum { SPARE_SHARE = 8 }; /* this fraction of the free memory is left to the driver and to others */

static uint64_t hash_bytes(uint32_t blocks) {
    return (uint64_t)UHASH_CHAINS * blocks * UHASH_BLOCK_BYTES;
}

uint64_t quern_uhash_need(uint64_t hashes) {
    return hashes > UINT64_MAX / hash_bytes(UHASH_BLOCKS) ? UINT64_MAX : hashes * hash_bytes(UHASH_BLOCKS);
}

struct qn_uhash_pipeline qn_uhash_pipeline_on(quern_context *context, quern_uhash_function function) {
    return (struct qn_uhash_pipeline){.context = context,
                                      .revision = function.revision,
                                      .blocks = function.reduced ? QN_UHASH_REDUCED_BLOCKS : UHASH_BLOCKS,
                                      .rounds = function.reduced ? QN_UHASH_REDUCED_ROUNDS : UHASH_ROUNDS};
}

quern_status qn_uhash_room(const struct qn_uhash_pipeline *pipeline, uint64_t *hashes) {
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(pipeline->context, &memory));
    const bool by_own_limit = memory.limit < pipeline->context->facts.info.memory &&
                              memory.available + memory.in_use >= memory.limit;
    const uint64_t spare = by_own_limit ? 0 : memory.available / SPARE_SHARE;
    *hashes = pipeline->capacity + (memory.available - spare) / hash_bytes(pipeline->blocks);
    return QUERN_OK;
}

void qn_uhash_release(struct qn_uhash_pipeline *pipeline) {
    for (unsigned k = 0; k < pipeline->batch_count; k++) {
        quern_stream_destroy(pipeline->batches[k].stream);
        quern_buffer_destroy(pipeline->batches[k].pads);
        pipeline->batches[k] = (struct qn_uhash_batch){0};
    }
    free(pipeline->winners);
    pipeline->winners = NULL;
    pipeline->asked = pipeline->capacity = pipeline->batch_count = 0;
}

/* Shares the hashes evenly among the batches. */
static quern_status take(struct qn_uhash_pipeline *pipeline, uint64_t hashes) {
    pipeline->capacity = hashes;
    pipeline->batch_count = (unsigned)qn_min(pipeline->shape.values[QN_UHASH_BATCHES], hashes);
    for (unsigned k = 0; k < pipeline->batch_count; k++) {
        struct qn_uhash_batch *batch = &pipeline->batches[k];
        batch->capacity = (uint32_t)((hashes + k) / pipeline->batch_count);
        QN_TRY(quern_stream_create(pipeline->context, &batch->stream));
        QN_TRY(qn_buffer_create_resident(pipeline->context, batch->capacity * hash_bytes(pipeline->blocks),
                                         &batch->pads));
    }
    pipeline->winners = malloc(hashes * sizeof *pipeline->winners);
    return pipeline->winners ? QUERN_OK : qn_fail_host_memory();
}

/* A driver may refuse what it has reported free, or not know what is, so each refusal takes a quarter off. */
static quern_status take_what_fits(struct qn_uhash_pipeline *pipeline, uint64_t wanted) {
    uint64_t room = 0;
    QN_TRY(qn_uhash_room(pipeline, &room));
    const uint64_t in_mailbox = (hash_bytes(pipeline->blocks) / 2 - sizeof(u32)) / sizeof(uhash_winner);
    const uint64_t in_batch =
        qn_min(in_mailbox, pipeline->context->facts.info.largest_buffer / hash_bytes(pipeline->blocks));
    room = qn_min(room, in_batch * pipeline->shape.values[QN_UHASH_BATCHES]);
    for (uint64_t hashes = qn_max(qn_min(wanted, room), 1);; hashes = hashes * 3 / 4) {
        const quern_status status = take(pipeline, hashes);
        if (status != QUERN_OK)
            qn_uhash_release(pipeline);
        if (status != QUERN_NO_MEMORY || hashes == 1)
            return status;
    }
}

quern_status qn_uhash_allocate(struct qn_uhash_pipeline *pipeline, struct qn_shape shape, uint64_t hashes) {
    pipeline->shape = shape;
    quern_status status = take_what_fits(pipeline, hashes);
    if (status == QUERN_NO_MEMORY) {
        QN_TRY(qn_make_room(pipeline->context, hash_bytes(pipeline->blocks)));
        status = take_what_fits(pipeline, hashes);
    }
    if (status == QUERN_OK)
        pipeline->asked = hashes;
    return status;
}
