/* Takes a job's nonces through a rig. Each batch is launched again as soon as its winners are read, while the
 * others keep the device busy. They are read in the order of their nonces, so the first winner is
 * the lowest. */
#include "modules/uhash_chains.h"
#include "runtime/memory.h"
#include "support/bits.h"
#include "support/clock.h"
#include "workloads/uhash/uhash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GPU_WIDTH = 32 }; /* a wave's part of the fill is then one run of bytes */

struct sweep {
    struct qn_uhash_rig *rig;
    const struct qn_uhash_job *job;
    uint64_t next; /* to launch */
    bool all_launched;
    uint64_t most_in_batch;
    double started;
};

uint64_t qn_uhash_expected(const struct qn_uhash_job *job) {
    const uint64_t all = qn_min(job->last - job->first, UINT64_MAX - 1) + 1;
    return job->hashes || job->difficulty >= 63 ? all : qn_min(all, qn_bit(job->difficulty + 1));
}

static struct qn_span mailbox(const struct qn_uhash_rig *rig, const struct qn_uhash_batch *batch, size_t at) {
    const struct qn_span pads = batch->pads->span;
    return (struct qn_span){pads.memory,
                            pads.offset + (uint64_t)UHASH_CHAINS * rig->blocks * UHASH_BLOCK_BYTES / 2 + at};
}

/* A batch that is not full has smaller groups, so that it still reaches every compute unit. */
static uint32_t items_of(const struct qn_uhash_rig *rig, uint64_t all_items) {
    const quern_device_info *device = &rig->context->facts.info;
    const uint64_t step = device->is_gpu ? GPU_WIDTH : 1;
    return (uint32_t)qn_min(rig->shape.values[QN_UHASH_ITEMS],
                            qn_divide_up(all_items, step * device->compute_units) * step);
}

static quern_status launch(const struct qn_uhash_rig *rig, const struct qn_uhash_batch *batch,
                           const uhash_args *args, const struct qn_kernel *kernel, uint64_t all_items) {
    const bool mix = kernel == &qn_kernel_uhash_chains_mix;
    const uint32_t items =
        mix || !rig->context->facts.vector_bytes ? items_of(rig, all_items) : UHASH_MAX_ITEMS;
    return qn_launch(rig->context, &(struct qn_launch){.kernel = kernel,
                                                       .stream = batch->stream,
                                                       .groups = (uint32_t)qn_divide_up(all_items, items),
                                                       .items = items,
                                                       .shared_bytes = mix ? UHASH_SHARED_BYTES : 0,
                                                       .buffers = {batch->pads->span, mailbox(rig, batch, 0)},
                                                       .args = args,
                                                       .args_bytes = sizeof *args});
}

/* Launches the next nonces. A cross-check compares every hash, so for it the device drops none. */
static quern_status start(struct sweep *sweep, struct qn_uhash_batch *batch) {
    const struct qn_uhash_rig *rig = sweep->rig;
    const struct qn_uhash_job *job = sweep->job;
    const quern_context *context = rig->context;
    const uint64_t after_next = job->last - sweep->next;
    const uint32_t lanes = (uint32_t)qn_max(context->facts.vector_bytes / sizeof(u32), 1);
    const uhash_args args = {
        .first = sweep->next,
        .listed = job->nonces != NULL,
        .hashes = (u32)qn_min(qn_min(batch->capacity, sweep->most_in_batch) - 1, after_next) + 1,
        .width = context->facts.info.is_gpu ? GPU_WIDTH : (u32)qn_max(lanes, UHASH_CHAINS),
        .revision = rig->revision,
        .blocks = rig->blocks,
        .rounds = rig->rounds,
        .difficulty = job->twin ? 0 : job->difficulty,
        .use_aes = context->facts.has_aes,
        .use_sha = rig->shape.values[QN_UHASH_USE_SHA],
        .prefix = job->prefix};
    batch->hashes = args.hashes;
    sweep->all_launched = args.hashes > after_next;
    sweep->next += args.hashes;

    const uint64_t chains = (uint64_t)args.hashes * UHASH_CHAINS;
    void *stream = batch->stream->handle;
    if (job->nonces)
        QN_TRY(context->backend->upload(context->device, stream, mailbox(rig, batch, 0),
                                        job->nonces + args.first, args.hashes * sizeof *job->nonces));
    QN_TRY(launch(rig, batch, &args, &qn_kernel_uhash_chains_seed, chains));
    QN_TRY(launch(rig, batch, &args, &qn_kernel_uhash_chains_mix, qn_divide_up(chains, lanes)));
    QN_TRY(context->backend->fill(context->device, stream, mailbox(rig, batch, 0), 0, sizeof(u32)));
    return launch(rig, batch, &args, &qn_kernel_uhash_chains_finish, args.hashes);
}

static quern_status read_mailbox(const struct qn_uhash_rig *rig, const struct qn_uhash_batch *batch,
                                 size_t at, void *to, size_t bytes) {
    const quern_context *context = rig->context;
    if (bytes)
        QN_TRY(context->backend->download(context->device, batch->stream->handle, to, mailbox(rig, batch, at),
                                          bytes));
    return quern_stream_wait(batch->stream);
}

static int by_index(const void *a, const void *b) {
    const u32 x = ((const uhash_winner *)a)->index, y = ((const uhash_winner *)b)->index;
    return (x > y) - (x < y);
}

/* Waits for the batch, and leaves its winners in the rig, in order. */
static quern_status read_winners(const struct qn_uhash_rig *rig, const struct qn_uhash_batch *batch, bool all,
                                 u32 *count) {
    QN_TRY(quern_stream_wait(batch->stream));
    QN_TRY(read_mailbox(rig, batch, 0, count, sizeof *count));
    bool sound = all ? *count == batch->hashes : *count <= batch->hashes;
    if (sound) {
        QN_TRY(read_mailbox(rig, batch, sizeof *count, rig->winners, *count * sizeof *rig->winners));
        qsort(rig->winners, *count, sizeof *rig->winners, by_index);
        sound = *count == 0 || rig->winners[*count - 1].index < batch->hashes;
    }
    return sound
               ? QUERN_OK
               : qn_fail(QUERN_MISMATCH, "%s gave an impossible list of hashes", rig->context->facts.info.id);
}

/* Repeats the batch whose hashes are in the rig. */
static quern_status cross_check(const struct sweep *sweep, u32 count) {
    const struct qn_uhash_job *job = sweep->job;
    struct qn_uhash_job again = *job;
    again.first = job->result->nonce;
    again.last = again.first + count - 1;
    again.difficulty = 0;
    again.twin = NULL;
    again.result = &(quern_uhash_result){0};
    again.hashes = malloc(count * sizeof *again.hashes);
    quern_status status = again.hashes ? qn_uhash_ready(job->twin, count, job->voice) : qn_fail_host_memory();
    if (status == QUERN_OK)
        status = qn_uhash_sweep(job->twin, &again);
    for (u32 k = 0; k < count && status == QUERN_OK; k++)
        if (memcmp(sweep->rig->winners[k].hash, &again.hashes[k], sizeof *again.hashes) != 0)
            status = qn_fail(QUERN_MISMATCH, "UniversalHash %s of nonce %" PRIu64 " differs on %s and on %s",
                             quern_uhash_revision_name(sweep->rig->revision),
                             job->nonces ? job->nonces[again.first + k] : again.first + k,
                             sweep->rig->context->facts.info.id, job->twin->context->facts.info.id);
    free(again.hashes);
    return status;
}

/* Takes in the oldest batch, which starts at result->nonce, and says if that settles the job. */
static quern_status collect(const struct sweep *sweep, struct qn_uhash_batch *batch, bool *settled) {
    const struct qn_uhash_job *job = sweep->job;
    quern_uhash_result *result = job->result;
    u32 count = 0;
    QN_TRY(read_winners(sweep->rig, batch, job->hashes || job->twin, &count));
    if (job->twin)
        QN_TRY(cross_check(sweep, count));
    u32 step = batch->hashes;
    for (const uhash_winner *winner = sweep->rig->winners; count-- && !result->found; winner++) {
        quern_uhash_digest hash;
        memcpy(&hash, winner->hash, sizeof hash);
        if (job->hashes) {
            job->hashes[result->nonce - job->first + winner->index] = hash;
        } else if (!job->twin || quern_uhash_meets(&hash, job->difficulty)) {
            result->found = true;
            result->hash = hash;
            step = winner->index;
        }
    }
    *settled = result->found || step > job->last - result->nonce;
    result->nonce += qn_min(step, job->last - result->nonce);
    result->hashes += batch->hashes;
    result->seconds = qn_seconds() - sweep->started;
    batch->hashes = 0;
    return QUERN_OK;
}

/* A search is as far on as its range, or as the chance that it would have ended by now. */
static quern_status report(const struct qn_uhash_job *job) {
    const double hashes = (double)job->result->hashes,
                 share = hashes / ((double)(job->last - job->first) + 1);
    if (!job->voice)
        return QUERN_OK;
    return job->hashes ? qn_progress(job->voice, "hashing", share)
                       : qn_progress(job->voice, "the search",
                                     fmax(share, -expm1(-ldexp(hashes, -(int)job->difficulty))));
}

static quern_status run(struct sweep *sweep) {
    struct qn_uhash_rig *rig = sweep->rig;
    quern_status stop = QUERN_OK;
    for (unsigned k = 0; k < rig->batch_count && !sweep->all_launched; k++)
        QN_TRY(start(sweep, &rig->batches[k]));
    for (unsigned k = 0; rig->batches[k].hashes; k = (k + 1) % rig->batch_count) {
        bool settled = false;
        QN_TRY(collect(sweep, &rig->batches[k], &settled));
        if (settled)
            return QUERN_OK;
        if (stop == QUERN_OK)
            stop = report(sweep->job);
        if (stop == QUERN_OK && !sweep->all_launched)
            QN_TRY(start(sweep, &rig->batches[k]));
        if (stop != QUERN_OK && sweep->job->twin) /* the twin may be much slower */
            break;
    }
    return stop;
}

quern_status qn_uhash_sweep(struct qn_uhash_rig *rig, const struct qn_uhash_job *job) {
    struct sweep sweep = {.rig = rig,
                          .job = job,
                          .next = job->first,
                          .most_in_batch = qn_divide_up(qn_uhash_expected(job), rig->batch_count),
                          .started = qn_seconds()};
    *job->result = (quern_uhash_result){.revision = rig->revision, .nonce = job->first};
    const quern_status status = run(&sweep);
    for (struct qn_uhash_batch *batch = rig->batches; batch < rig->batches + rig->batch_count; batch++) {
        if (batch->hashes && quern_stream_wait(batch->stream) == QUERN_OK && job->result->found) {
            job->result->hashes += batch->hashes;
            job->result->seconds = qn_seconds() - sweep.started;
        }
        batch->hashes = 0;
    }
    return status;
}
