/* Launches kernels, and keeps the modules that a context has loaded. */
#include "runtime/memory.h"
#include "support/bits.h"

#include <inttypes.h>
#include <string.h>

static quern_status load_image(quern_context *context, const quern_module *module, void **code) {
    for (const quern_image *image = module->images; image < module->images + module->image_count; image++)
        if (strcmp(image->target, context->facts.target) == 0)
            return QN_DEVICE_CALL(context, load, module, image, code);
    return qn_fail(QUERN_DEVICE, "the module %s was not built for %s", module->name, context->facts.target);
}

static quern_status load(quern_context *context, const quern_module *module, void **code) {
    struct qn_note *loaded;
    QN_TRY(qn_note_of(&context->tested->modules, module, &loaded));
    if (!loaded->value)
        QN_TRY(load_image(context, module, &loaded->value));
    *code = loaded->value;
    return QUERN_OK;
}

quern_status qn_load(quern_context *context, const quern_module *module) {
    void *code;
    return load(context, module, &code);
}

quern_status qn_launch(quern_context *context, const struct qn_launch *launch) {
    struct qn_launch ready = *launch;
    if (ready.count) {
        ready.items = (uint32_t)qn_min(ready.items, context->facts.max_items);
        const uint64_t groups = qn_divide_up(ready.count, ready.items);
        QN_REQUIRE(groups <= INT32_MAX, "%" PRIu64 " elements are too many for one call", ready.count);
        ready.groups = (uint32_t)groups;
    }
    if (ready.groups == 0)
        return QUERN_OK;
    if (ready.items > context->facts.max_items || ready.shared_bytes > context->facts.shared_bytes)
        return qn_fail(QUERN_DEVICE, "%s cannot run kernel %s, which needs %u items and %s of shared memory",
                       context->facts.info.id, ready.kernel->name, ready.items,
                       qn_size(ready.shared_bytes).text);
    QN_TRY(qn_resolve_stream(context, &ready.stream));
    QN_TRY(load(context, ready.kernel->module, &ready.code));
    return QN_DEVICE_CALL(context, launch, ready.stream->handle, &ready);
}
