/* Takes a request's nonces through a pipeline. Each batch is launched again as soon as its winners are read,
 * while the others keep the device busy. They are read in the order of their nonces, so the first winner is
 * the lowest. */
#include "modules/uhash_chains.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "support/clock.h"
#include "workloads/uhash/uhash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GPU_WIDTH = 32 }; /* a wave's part of the fill is then one run of bytes */

struct run {
    struct qn_uhash_pipeline *pipeline;
    const struct qn_uhash_request *request;
    uint64_t next; /* to launch */
    bool all_launched;
    uint64_t most_in_batch;
    double started;
};

uint64_t qn_uhash_expected(const struct qn_uhash_request *request) {
    const uint64_t all = qn_min(request->last - request->first, UINT64_MAX - 1) + 1;
    if (request->hashes || request->difficulty >= 63)
        return all;
    const uint64_t for_one = qn_bit(request->difficulty + 1);
    return request->proofs->capacity > all / for_one ? all : for_one * request->proofs->capacity;
}

bool qn_uhash_keep(const struct qn_uhash_request *search, quern_uhash_proof proof) {
    search->proofs->list[search->proofs->count++] = proof;
    search->result->found = true;
    search->result->hash = proof.hash;
    return search->proofs->count == search->proofs->capacity;
}

void qn_uhash_forget(const struct qn_uhash_request *search, quern_status failure) {
    quern_uhash_result *result = search->result;
    if (failure == QUERN_MISMATCH) /* a device that is wrong may have missed a winner */
        result->nonce = search->first;
    else if (search->proofs->count)
        result->nonce = search->proofs->list[0].nonce;
    search->proofs->count = 0;
    result->found = false;
    result->hash = (quern_uhash_digest){0};
}

static struct qn_span mailbox(const struct qn_uhash_pipeline *pipeline, const struct qn_uhash_batch *batch,
                              size_t at) {
    return qn_span_after(qn_buffer_span(batch->pads),
                         (uint64_t)UHASH_CHAINS * pipeline->blocks * UHASH_BLOCK_BYTES / 2 + at);
}

/* A batch that is not full has smaller groups, so that it still reaches every compute unit. */
static uint32_t items_of(const struct qn_uhash_pipeline *pipeline, uint64_t all_items) {
    const quern_device_info *device = &pipeline->context->facts.info;
    const uint64_t step = device->is_gpu ? GPU_WIDTH : 1;
    return (uint32_t)qn_min(pipeline->shape.values[QN_UHASH_ITEMS],
                            qn_divide_up(all_items, step * device->compute_units) * step);
}

static quern_status launch(const struct qn_uhash_pipeline *pipeline, const struct qn_uhash_batch *batch,
                           const uhash_args *args, const quern_kernel *kernel, uint64_t all_items) {
    const bool mix = kernel == &qn_kernel_uhash_chains_mix;
    const uint32_t items =
        mix || !pipeline->context->facts.vector_bytes ? items_of(pipeline, all_items) : UHASH_MAX_ITEMS;
    return qn_launch(
        pipeline->context,
        &(struct qn_launch){.kernel = kernel,
                            .stream = batch->stream,
                            .groups = (uint32_t)qn_divide_up(all_items, items),
                            .items = items,
                            .shared_bytes = mix ? UHASH_SHARED_BYTES : 0,
                            .buffers = {qn_buffer_span(batch->pads), mailbox(pipeline, batch, 0)},
                            .args = args,
                            .args_bytes = sizeof *args});
}

/* Launches the next nonces. */
static quern_status start(struct run *run, struct qn_uhash_batch *batch) {
    const struct qn_uhash_pipeline *pipeline = run->pipeline;
    const struct qn_uhash_request *request = run->request;
    const quern_context *context = pipeline->context;
    const uint64_t after_next = request->last - run->next;
    const uint32_t lanes = (uint32_t)qn_max(context->facts.vector_bytes / sizeof(u32), 1);
    const uhash_args args = {
        .first = run->next,
        .listed = request->nonces != NULL,
        .hashes = (u32)qn_min(qn_min(batch->capacity, run->most_in_batch) - 1, after_next) + 1,
        .width = context->facts.info.is_gpu ? GPU_WIDTH : (u32)qn_max(lanes, UHASH_CHAINS),
        .revision = pipeline->revision,
        .blocks = pipeline->blocks,
        .rounds = pipeline->rounds,
        .difficulty = request->difficulty,
        .use_aes = context->facts.has_aes,
        .use_sha = pipeline->shape.values[QN_UHASH_USE_SHA],
        .prefix = request->prefix};
    batch->hashes = args.hashes;
    run->all_launched = args.hashes > after_next;
    run->next += args.hashes;

    const uint64_t chains = (uint64_t)args.hashes * UHASH_CHAINS;
    const struct qn_run transfers = {.runner = pipeline->context, .stream = batch->stream};
    if (request->nonces)
        QN_TRY(qn_run_start_upload(&transfers, mailbox(pipeline, batch, 0), request->nonces + args.first,
                                   args.hashes * sizeof *request->nonces));
    QN_TRY(launch(pipeline, batch, &args, &qn_kernel_uhash_chains_seed, chains));
    QN_TRY(launch(pipeline, batch, &args, &qn_kernel_uhash_chains_mix, qn_divide_up(chains, lanes)));
    QN_TRY(qn_run_fill(&transfers, mailbox(pipeline, batch, 0), 0, sizeof(u32)));
    return launch(pipeline, batch, &args, &qn_kernel_uhash_chains_finish, args.hashes);
}

static int by_index(const void *a, const void *b) {
    const u32 x = ((const uhash_winner *)a)->index, y = ((const uhash_winner *)b)->index;
    return (x > y) - (x < y);
}

/* Waits for the batch, and leaves its winners in the pipeline, in order. */
static quern_status read_winners(const struct qn_uhash_pipeline *pipeline, const struct qn_uhash_batch *batch,
                                 bool all, u32 *count) {
    const struct qn_run transfers = {.runner = pipeline->context, .stream = batch->stream};
    QN_TRY(quern_stream_wait(batch->stream));
    QN_TRY(qn_run_download(&transfers, count, mailbox(pipeline, batch, 0), sizeof *count));
    bool sound = all ? *count == batch->hashes : *count <= batch->hashes;
    if (sound) {
        QN_TRY(qn_run_download(&transfers, pipeline->winners, mailbox(pipeline, batch, sizeof *count),
                               *count * sizeof *pipeline->winners));
        qsort(pipeline->winners, *count, sizeof *pipeline->winners, by_index);
        sound = *count == 0 || pipeline->winners[*count - 1].index < batch->hashes;
    }
    return sound ? QUERN_OK
                 : qn_fail(QUERN_MISMATCH, "%s gave an impossible list of hashes",
                           pipeline->context->facts.info.id);
}

/* Takes in the oldest batch, which starts at result->nonce, and says if that settles the request. */
static quern_status collect(const struct run *run, struct qn_uhash_batch *batch, bool *settled) {
    const struct qn_uhash_request *request = run->request;
    quern_uhash_result *result = request->result;
    u32 count = 0;
    QN_TRY(read_winners(run->pipeline, batch, request->hashes, &count));
    u32 step = batch->hashes;
    bool full = false;
    for (const uhash_winner *winner = run->pipeline->winners; count-- && !full; winner++) {
        quern_uhash_proof proof = {.nonce = result->nonce + winner->index};
        memcpy(&proof.hash, winner->hash, sizeof proof.hash);
        if (request->hashes)
            request->hashes[proof.nonce - request->first] = proof.hash;
        else
            full = qn_uhash_keep(request, proof);
        step = full ? winner->index : step;
    }
    *settled = full || step > request->last - result->nonce;
    result->nonce += qn_min(step, request->last - result->nonce);
    result->hashes += batch->hashes;
    result->seconds = qn_seconds() - run->started;
    batch->hashes = 0;
    return QUERN_OK;
}

/* A search is as far on as its range, or as the chance that it would have ended by now. */
quern_status qn_uhash_report(const struct qn_uhash_request *request) {
    const double hashes = (double)request->result->hashes,
                 share = hashes / ((double)(request->last - request->first) + 1);
    if (!request->observer)
        return QUERN_OK;
    return request->hashes ? qn_progress(request->observer, "hashing", share)
                           : qn_progress(request->observer, "the search",
                                         fmax(share, -expm1(-ldexp(hashes, -(int)request->difficulty))));
}

static quern_status keep_busy(struct run *run) {
    struct qn_uhash_pipeline *pipeline = run->pipeline;
    quern_uhash_result *result = run->request->result;
    quern_status stop = QUERN_OK;
    for (unsigned k = 0; k < pipeline->batch_count && !run->all_launched; k++)
        QN_TRY(start(run, &pipeline->batches[k]));
    for (unsigned k = 0; pipeline->batches[k].hashes; k = (k + 1) % pipeline->batch_count) {
        bool settled = false;
        QN_TRY(collect(run, &pipeline->batches[k], &settled));
        if (settled)
            return QUERN_OK;
        if (stop == QUERN_OK && !result->found)
            stop = qn_uhash_report(run->request);
        if (stop == QUERN_OK && !result->found && !run->all_launched)
            QN_TRY(start(run, &pipeline->batches[k]));
    }
    if (!result->found)
        return stop;
    result->nonce--; /* from the next to launch, to the last that was read */
    return QUERN_OK;
}

quern_status qn_uhash_run(struct qn_uhash_pipeline *pipeline, const struct qn_uhash_request *request) {
    struct run run = {.pipeline = pipeline,
                      .request = request,
                      .next = request->first,
                      .most_in_batch = qn_divide_up(qn_uhash_expected(request), pipeline->batch_count),
                      .started = qn_seconds()};
    *request->result = (quern_uhash_result){.revision = pipeline->revision, .nonce = request->first};
    if (request->proofs)
        request->proofs->count = 0;
    const quern_status status = keep_busy(&run);
    for (struct qn_uhash_batch *batch = pipeline->batches; batch < pipeline->batches + pipeline->batch_count;
         batch++) {
        if (batch->hashes && quern_stream_wait(batch->stream) == QUERN_OK && request->result->found) {
            request->result->hashes += batch->hashes;
            request->result->seconds = qn_seconds() - run.started;
        }
        batch->hashes = 0;
    }
    return status;
}
