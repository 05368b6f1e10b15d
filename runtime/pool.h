/* A context's memory in the raw: blocks of device memory under a budget, and pinned host memory. */
#ifndef QN_RUNTIME_POOL_H
#define QN_RUNTIME_POOL_H

#include "runtime/buffer.h"

struct qn_block {
    struct qn_span span; /* the usable bytes, after any guard words */
    uint64_t bytes;      /* as asked for */
    bool is_workspace;   /* see qn_workspace_create */
    bool has_secrets;    /* it was given back after qn_secrets_begin, and has not been wiped since */
    struct qn_block *next;
};

/* Whether a block of this size is within the budget and the device's largest buffer. */
bool qn_block_allowed(const quern_context *context, uint64_t bytes);

/* A block from the pool or else the device. When it does not fit, the pool is dropped and it is
 * tried again. */
quern_status qn_block_take(quern_context *context, uint64_t bytes, struct qn_block **made);

/* The working stream may still be using it. */
void qn_block_give_back(quern_context *context, struct qn_block *block);

/* The size of the pool's workspace if that is at least `bytes`. Otherwise releases it, and gives `bytes`. */
uint64_t qn_pooled_workspace(quern_context *context, uint64_t bytes);

void qn_pool_empty(quern_context *context);

/* Starts to zero the pooled blocks that have secrets. */
void qn_pool_wipe(quern_context *context);

/* With guard_buffers, notes in the context if the block's guard words have changed. */
quern_status qn_block_check_guards(quern_context *context, const struct qn_block *block);

/* Host memory for a parked buffer: pinned if it is large and the driver can, else ordinary. Release it with
 * quern_pinned_destroy. */
quern_status qn_parking_create(quern_context *context, uint64_t bytes, void **data);

/* Whether this is memory from either of the two, or the caller's that the driver has pinned. */
bool qn_is_pinned(const quern_context *context, const void *data);

#endif
