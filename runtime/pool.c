/* The budget, the pool of released blocks, and the guard words around them. */
#include "runtime/pool.h"

#include "runtime/work.h"
#include "support/bits.h"

#include <stdlib.h>

enum {
    GRANULE_BYTES = 256,
    POOL_SHARE = 4,    /* the pool keeps at most this fraction of the budget from others */
    POOL_BLOCKS = 256, /* and this many blocks, so that searching it is quick */
    GUARD_BYTES = 256,
    GUARD_VALUE = 0xA5,
    JUNK_VALUE = 0xFF, /* a NaN, and no canonical field element */
};

uint64_t qn_buffer_need(uint64_t bytes) {
    return bytes > UINT64_MAX / 2 ? bytes : qn_max(qn_divide_up(bytes, GRANULE_BYTES), 1) * GRANULE_BYTES;
}

static uint64_t guard_bytes(const quern_context *context) {
    return context->options.guard_buffers ? GUARD_BYTES : 0;
}

static uint64_t budget_left(const quern_context *context) {
    return context->memory.limit - qn_min(context->memory.in_use, context->memory.limit);
}

static bool within_largest_buffer(const quern_context *context, uint64_t bytes) {
    return qn_buffer_need(bytes) <= context->facts.info.largest_buffer - 2 * guard_bytes(context);
}

bool qn_block_allowed(const quern_context *context, uint64_t bytes) {
    return qn_buffer_need(bytes) <= budget_left(context) && within_largest_buffer(context, bytes) &&
           !context->too_full;
}

static void wipe(quern_context *context, struct qn_block *block) {
    if (block->has_secrets)
        qn_run_fill(&(struct qn_run){.runner = context}, block->span, 0, block->bytes);
    block->has_secrets = false;
}

static void wipe_from(quern_context *context, struct qn_block *block) {
    for (; block; block = block->next)
        wipe(context, block);
}

void qn_pool_wipe(quern_context *context) {
    wipe_from(context, context->memory.pool);
}

/* No stream may be using it. */
static void release_pooled(quern_context *context, struct qn_block **link) {
    struct qn_block *block = *link;
    *link = block->next;
    QN_DEVICE_FREE(context, release, block->span.memory);
    free(block);
}

/* Releases pooled blocks, oldest first, until at most `keep` bytes remain. */
static void shrink_pool(quern_context *context, uint64_t keep) {
    struct qn_block **link = &context->memory.pool;
    uint64_t kept = 0;
    for (int count = 0; *link && count < POOL_BLOCKS && qn_buffer_need((*link)->bytes) <= keep - kept;
         count++) {
        kept += qn_buffer_need((*link)->bytes);
        link = &(*link)->next;
    }
    wipe_from(context, *link);
    if (*link)
        quern_context_wait(context);
    while (*link)
        release_pooled(context, link);
    context->memory.pooled = kept;
}

static struct qn_block *take_pooled(quern_context *context, uint64_t need) {
    for (struct qn_block **link = &context->memory.pool; *link; link = &(*link)->next) {
        struct qn_block *block = *link;
        if (qn_buffer_need(block->bytes) != need)
            continue;
        /* The working stream keeps old and new uses in order; another stream would not. */
        if (qn_order_streams(context) != QUERN_OK)
            return NULL;
        *link = block->next;
        context->memory.pooled -= need;
        return block;
    }
    return NULL;
}

static quern_status take_fresh(quern_context *context, uint64_t need, struct qn_block **made) {
    struct qn_block *block = malloc(sizeof *block);
    QN_ALLOCATED(block);
    *block = (struct qn_block){.span.offset = guard_bytes(context)};
    const uint64_t bytes = need + 2 * guard_bytes(context);
    shrink_pool(context, budget_left(context) - need);
    quern_status status = QN_DEVICE_CALL(context, allocate, bytes, &block->span.memory);
    if (status == QUERN_NO_MEMORY && context->memory.pool) {
        shrink_pool(context, 0);
        status = QN_DEVICE_CALL(context, allocate, bytes, &block->span.memory);
    }
    QN_TRY_OR(status, free(block));
    *made = block;
    return QUERN_OK;
}

static quern_status set_guards(quern_context *context, const struct qn_block *block) {
    const struct qn_run run = {.runner = context};
    QN_TRY(qn_run_fill(&run, (struct qn_span){block->span.memory, 0}, GUARD_VALUE,
                       block->bytes + 2 * (uint64_t)GUARD_BYTES));
    QN_TRY(qn_run_fill(&run, block->span, JUNK_VALUE, block->bytes));
    return quern_context_wait(context);
}

quern_status qn_block_check_guards(quern_context *context, const struct qn_block *block) {
    if (!context->options.guard_buffers)
        return QUERN_OK;
    for (int side = 0; side < 2; side++) {
        uint8_t guard[GUARD_BYTES];
        const struct qn_span from = {block->span.memory, side ? GUARD_BYTES + block->bytes : 0};
        QN_TRY(qn_run_download(&(struct qn_run){.runner = context}, guard, from, GUARD_BYTES));
        for (int i = 0; i < GUARD_BYTES; i++)
            context->memory.guard_broken |= guard[i] != GUARD_VALUE;
    }
    return QUERN_OK;
}

static void pool(quern_context *context, struct qn_block *block) {
    struct qn_memory *memory = &context->memory;
    memory->in_use -= qn_buffer_need(block->bytes);
    block->next = memory->pool;
    memory->pool = block;
    shrink_pool(context, memory->limit / POOL_SHARE);
}

quern_status qn_block_take(quern_context *context, uint64_t bytes, struct qn_block **made) {
    const char *id = context->facts.info.id;
    const uint64_t need = qn_buffer_need(bytes);
    if (context->too_full)
        return qn_fail(QUERN_NO_MEMORY, "%s is full", id);
    if (need > budget_left(context))
        return qn_fail(QUERN_NO_MEMORY, "%s is needed and %s has %s left of its %s of %s", qn_size(need).text,
                       id, qn_size(budget_left(context)).text,
                       context->memory.limit < context->facts.info.memory ? "memory limit" : "memory",
                       qn_size(context->memory.limit).text);
    if (!within_largest_buffer(context, bytes))
        return qn_fail(QUERN_NO_MEMORY, "%s is needed and the largest buffer of %s is %s", qn_size(need).text,
                       id, qn_size(context->facts.info.largest_buffer).text);
    struct qn_block *block = take_pooled(context, need);
    const quern_status status = block ? QUERN_OK : take_fresh(context, need, &block);
    if (status != QUERN_OK)
        return qn_fail(status, "%s refused %s (%s)", id, qn_size(need).text, quern_error());
    if (block->bytes != bytes)
        wipe(context, block);
    block->bytes = bytes;
    block->is_workspace = false;
    context->memory.in_use += need;
    context->memory.peak = qn_max(context->memory.peak, context->memory.in_use);
    QN_TRY_OR(context->options.guard_buffers ? set_guards(context, block) : QUERN_OK, pool(context, block));
    *made = block;
    return QUERN_OK;
}

void qn_block_give_back(quern_context *context, struct qn_block *block) {
    qn_block_check_guards(context, block);
    block->has_secrets = context->memory.secret;
    pool(context, block);
}

uint64_t qn_pooled_workspace(quern_context *context, uint64_t bytes) {
    struct qn_block **link = &context->memory.pool;
    while (*link && !(*link)->is_workspace)
        link = &(*link)->next;
    if (!*link)
        return bytes;
    if ((*link)->bytes >= bytes)
        return (*link)->bytes;
    context->memory.pooled -= qn_buffer_need((*link)->bytes);
    wipe(context, *link);
    quern_context_wait(context);
    release_pooled(context, link);
    return bytes;
}

void qn_pool_empty(quern_context *context) {
    shrink_pool(context, 0);
}

quern_status quern_context_memory(quern_context *context, quern_memory_stats *stats) {
    QN_REQUIRE(context && stats, "quern_context_memory got a NULL argument");
    const struct qn_memory *memory = &context->memory;
    uint64_t free_bytes = 0;
    QN_TRY(QN_DEVICE_CALL(context, free_bytes, &free_bytes));
    *stats = (quern_memory_stats){.limit = memory->limit,
                                  .in_use = memory->in_use,
                                  .pooled = memory->pooled,
                                  .peak = memory->peak,
                                  .available = qn_min(budget_left(context), free_bytes + memory->pooled),
                                  .parked = memory->parked};
    return QUERN_OK;
}
