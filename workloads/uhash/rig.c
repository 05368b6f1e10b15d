/* A rig's memory and streams. The number of hashes in flight follows what the device can spare. */
#include "runtime/memory.h"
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

struct qn_uhash_rig qn_uhash_rig_on(quern_context *context, quern_uhash_function function) {
    return (struct qn_uhash_rig){.context = context,
                                 .revision = function.revision,
                                 .blocks = function.reduced ? QN_UHASH_REDUCED_BLOCKS : UHASH_BLOCKS,
                                 .rounds = function.reduced ? QN_UHASH_REDUCED_ROUNDS : UHASH_ROUNDS};
}

quern_status qn_uhash_room(const struct qn_uhash_rig *rig, uint64_t *hashes) {
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(rig->context, &memory));
    const bool by_own_limit =
        memory.limit < rig->context->facts.info.memory && memory.available + memory.in_use >= memory.limit;
    const uint64_t spare = by_own_limit ? 0 : memory.available / SPARE_SHARE;
    *hashes = rig->capacity + (memory.available - spare) / hash_bytes(rig->blocks);
    return QUERN_OK;
}

void qn_uhash_release(struct qn_uhash_rig *rig) {
    for (unsigned k = 0; k < rig->batch_count; k++) {
        quern_stream_destroy(rig->batches[k].stream);
        quern_buffer_destroy(rig->batches[k].pads);
        rig->batches[k] = (struct qn_uhash_batch){0};
    }
    free(rig->winners);
    rig->winners = NULL;
    rig->asked = rig->capacity = rig->batch_count = 0;
}

/* Shares the hashes evenly among the batches. */
static quern_status take(struct qn_uhash_rig *rig, uint64_t hashes) {
    rig->capacity = hashes;
    rig->batch_count = (unsigned)qn_min(rig->shape.values[QN_UHASH_BATCHES], hashes);
    for (unsigned k = 0; k < rig->batch_count; k++) {
        struct qn_uhash_batch *batch = &rig->batches[k];
        batch->capacity = (uint32_t)((hashes + k) / rig->batch_count);
        QN_TRY(quern_stream_create(rig->context, &batch->stream));
        QN_TRY(
            qn_buffer_create_resident(rig->context, batch->capacity * hash_bytes(rig->blocks), &batch->pads));
    }
    rig->winners = malloc(hashes * sizeof *rig->winners);
    return rig->winners ? QUERN_OK : qn_fail_host_memory();
}

/* A driver may refuse what it has reported free, or not know what is, so each refusal takes a quarter off. */
static quern_status take_what_fits(struct qn_uhash_rig *rig, uint64_t wanted) {
    uint64_t room = 0;
    QN_TRY(qn_uhash_room(rig, &room));
    const uint64_t in_mailbox = (hash_bytes(rig->blocks) / 2 - sizeof(u32)) / sizeof(uhash_winner);
    const uint64_t in_batch =
        qn_min(in_mailbox, rig->context->facts.info.largest_buffer / hash_bytes(rig->blocks));
    room = qn_min(room, in_batch * rig->shape.values[QN_UHASH_BATCHES]);
    for (uint64_t hashes = qn_max(qn_min(wanted, room), 1);; hashes = hashes * 3 / 4) {
        const quern_status status = take(rig, hashes);
        if (status != QUERN_OK)
            qn_uhash_release(rig);
        if (status != QUERN_NO_MEMORY || hashes == 1)
            return status;
    }
}

/* Asks for one hash's memory as for any buffer, so that the policy drops caches, parks buffers or waits. */
static quern_status make_room(const struct qn_uhash_rig *rig) {
    quern_buffer *trial = NULL;
    QN_TRY(quern_buffer_create(rig->context, hash_bytes(rig->blocks), &trial));
    quern_status status = QUERN_OK;
    if (trial->parked) {
        const struct qn_hold job = {.context = rig->context, .buffers = &trial, .count = 1};
        status = qn_fail(QUERN_NO_MEMORY, "%s", qn_hold_shortfall(&job).text);
    }
    quern_buffer_destroy(trial);
    return status;
}

quern_status qn_uhash_equip(struct qn_uhash_rig *rig, struct qn_shape shape, uint64_t hashes) {
    rig->shape = shape;
    quern_status status = take_what_fits(rig, hashes);
    if (status == QUERN_NO_MEMORY) {
        QN_TRY(make_room(rig));
        status = take_what_fits(rig, hashes);
    }
    if (status == QUERN_OK)
        rig->asked = hashes;
    return status;
}
