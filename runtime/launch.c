/* Launches kernels. */
#include "runtime/kernel/loaded.h"
#include "support/bits.h"

#include <inttypes.h>

static uint32_t items_of(const quern_context *context, const struct qn_launch *launch) {
    return launch->count ? (uint32_t)qn_min(launch->items, context->facts.max_items) : launch->items;
}

quern_status qn_check_launch(const quern_context *context, const struct qn_launch *launch) {
    const struct qn_device_facts *facts = &context->facts;
    const uint32_t items = items_of(context, launch);
    QN_REQUIRE(launch->count <= (uint64_t)INT32_MAX * items, "%" PRIu64 " elements are too many for one call",
               launch->count);
    if (items > facts->max_items || launch->shared_bytes > facts->shared_bytes)
        return qn_fail(QUERN_DEVICE,
                       "%s cannot run kernel %s, which needs %u items and %s of shared memory: a group has "
                       "at most %u and %s",
                       facts->info.id, launch->kernel->name, items, qn_size(launch->shared_bytes).text,
                       facts->max_items, qn_size(facts->shared_bytes).text);
    return QUERN_OK;
}

quern_status qn_launch(quern_context *context, const struct qn_launch *launch) {
    if (!launch->count && !launch->groups)
        return QUERN_OK;
    QN_TRY(qn_check_launch(context, launch));
    struct qn_launch ready = *launch;
    ready.items = items_of(context, launch);
    if (ready.count)
        ready.groups = (uint32_t)qn_divide_up(ready.count, ready.items);
    QN_TRY(qn_resolve_stream(context, &ready.stream));
    QN_TRY(qn_code_of(context, ready.kernel->module, &ready.code));
    return QN_DEVICE_CALL(context, launch, ready.stream->handle, &ready);
}
