/* Host memory that a context hands out for transfers, or parks buffers in. */
#include "runtime/pool.h"
#include "support/bits.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

struct qn_pinned {
    void *data, *handle;
    uint64_t bytes;
    bool ordinary; /* the driver would not pin it */
    struct qn_pinned *next;
};

static quern_status create(quern_context *context, uint64_t bytes, bool or_ordinary, void **data) {
    bytes = qn_max(bytes, 1);
    QN_TRY(qn_host_admit(bytes));
    struct qn_pinned *pinned = malloc(sizeof *pinned);
    if (!pinned)
        return qn_fail_host_memory();
    *pinned = (struct qn_pinned){.bytes = bytes, .next = context->memory.pinned};
    quern_status status = context->backend->pin(context->device, bytes, &pinned->data, &pinned->handle);
    pinned->ordinary = status != QUERN_OK && or_ordinary;
    if (pinned->ordinary)
        status = qn_host_allocate(context->threads, bytes, &pinned->data);
    if (status != QUERN_OK) {
        free(pinned);
        return status;
    }
    context->memory.pinned = pinned;
    *data = pinned->data;
    return QUERN_OK;
}

quern_status quern_pinned_create(quern_context *context, uint64_t bytes, void **data) {
    QN_REQUIRE(context && data, "quern_pinned_create got a NULL argument");
    *data = NULL;
    return create(context, bytes, false, data);
}

quern_status qn_parking_create(quern_context *context, uint64_t bytes, void **data) {
    return create(context, bytes, true, data);
}

bool qn_is_pinned(const quern_context *context, const void *data) {
    for (const struct qn_pinned *pinned = context->memory.pinned; pinned; pinned = pinned->next)
        if ((uintptr_t)data - (uintptr_t)pinned->data < pinned->bytes)
            return true;
    return false;
}

void quern_pinned_destroy(quern_context *context, void *data) {
    if (!data)
        return;
    struct qn_pinned **link = &context->memory.pinned;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    struct qn_pinned *pinned = *link;
    if (!pinned)
        return;
    *link = pinned->next;
    qn_wait_all(context);
    if (context->memory.secret)
        explicit_bzero(pinned->data, pinned->bytes);
    if (pinned->ordinary)
        free(pinned->data);
    else
        context->backend->unpin(context->device, pinned->data, pinned->handle);
    free(pinned);
}
