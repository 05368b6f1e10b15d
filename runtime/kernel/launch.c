/* A user's launch: checked against its kernel, and then run as any work of ours is. */
#include "runtime/kernel/users.h"
#include "runtime/memory.h"
#include "runtime/observe.h"

#include <string.h>

_Static_assert(QUERN_MAX_OPERANDS == QK_MAX_BUFFERS && QUERN_MAX_ARGS_BYTES == QK_MAX_ARGS_BYTES &&
                   QUERN_MAX_TABLE_BYTES == QK_MAX_TABLE_BYTES && QUERN_MAX_ITEMS == QK_MAX_USERS_ITEMS,
               "the public limits are the language's");

static quern_status check_numbers(const quern_launch *launch, const struct qn_signature *signature) {
    const char *title = signature->title;
    const uint32_t args_bytes = signature->limits.args_bytes, max_items = signature->limits.max_items;
    QN_REQUIRE(args_bytes <= QUERN_MAX_ARGS_BYTES,
               "the arguments of %s have %u bytes, and the limit is %d; use a table", title, args_bytes,
               QUERN_MAX_ARGS_BYTES);
    QN_REQUIRE(max_items - 1 < QUERN_MAX_ITEMS, "the max_items of %s is not from 1 to %d", title,
               QUERN_MAX_ITEMS);
    QN_REQUIRE(launch->args && launch->args_bytes == args_bytes,
               "%s takes %u bytes of arguments, and the launch has %zu", title, args_bytes,
               launch->args ? launch->args_bytes : 0);
    QN_REQUIRE(launch->items <= max_items, "%s allows %u items in a group, and the launch has %u", title,
               max_items, launch->items);
    const uint32_t items = launch->items ? launch->items : max_items;
    QN_REQUIRE(!signature->declared.has_exchanges || (items % 32 == 0 && items <= 256),
               "%s has exchanges, so its items must be a multiple of 32, up to 256", title);
    QN_REQUIRE(!launch->count || !launch->groups, "a launch of %s has both a count and groups", title);
    QN_REQUIRE(launch->groups <= INT32_MAX, "a launch has fewer than 2^31 groups");
    QN_REQUIRE(launch->table_bytes <= QUERN_MAX_TABLE_BYTES, "a table has at most %d bytes; use a slice",
               QUERN_MAX_TABLE_BYTES);
    QN_REQUIRE(launch->table || !launch->table_bytes, "the table of %s is NULL", title);
    QN_REQUIRE(launch->table_bytes || !signature->declared.has_table,
               "%s reads a table, and the launch has none", title);
    QN_REQUIRE(launch->shared_bytes || !signature->declared.has_shared,
               "%s uses shared memory, and the launch has none", title);
    QN_REQUIRE(launch->tolerance >= 0, "the tolerance must not be negative");
    return QUERN_OK;
}

/* `declared` is NULL if the kernel's text did not tell. */
static quern_status describe_operand(const quern_launch *launch, int k,
                                     const struct qn_declared_buffer *declared, struct qn_work *work) {
    static const enum qn_access accesses[] = {
        [QUERN_READ] = QN_READ, [QUERN_WRITE] = QN_WRITE, [QUERN_UPDATE] = QN_UPDATE};
    const quern_operand *operand = &launch->operands[k];
    QN_REQUIRE((unsigned)operand->access - 1 < QUERN_UPDATE &&
                   (unsigned)operand->comparison <= QUERN_UNCOMPARED,
               "operand %d of %s has no valid access or comparison", k, work->name);
    QN_REQUIRE(!declared || declared->is_const == (operand->access == QUERN_READ),
               "operand %d is marked as %s, and %s %s it const", k,
               declared->is_const ? "written" : "only read", work->name,
               declared->is_const ? "declares" : "does not declare");
    work->operands[k] = (struct qn_operand){accesses[operand->access], &operand->slice, 1, 0};
    work->comparisons[k] =
        operand->comparison == QUERN_AS_DECLARED && declared ? declared->comparison : operand->comparison;
    return QUERN_OK;
}

static quern_status describe_operands(const quern_launch *launch, const struct qn_declaration *declared,
                                      struct qn_work *work) {
    int count = QUERN_MAX_OPERANDS;
    while (count > 0 && !launch->operands[count - 1].access && !launch->operands[count - 1].slice.buffer)
        count--;
    const bool is_known = declared->buffer_count != QN_UNKNOWN_BUFFERS;
    QN_REQUIRE(!is_known || count == declared->buffer_count,
               "%s names %d buffers, and the launch has %d operands", work->name, declared->buffer_count,
               count);
    for (int k = 0; k < count; k++)
        QN_TRY(describe_operand(launch, k, is_known ? &declared->buffers[k] : NULL, work));
    return QUERN_OK;
}

/* A kernel on the CPU loads its arguments by their type's alignment, which a binding's bytes may lack. */
static quern_status run(const struct qn_run *run) {
    struct qn_launch launch = *(const struct qn_launch *)run->request;
    _Alignas(64) char args[QK_MAX_ARGS_BYTES];
    launch.args = memcpy(args, launch.args, launch.args_bytes);
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return qn_launch(run->runner, &launch);
}

quern_status qn_work_of_launch(quern_context *context, const quern_launch *launch, struct qn_launch *inner,
                               struct qn_work *work) {
    QN_REQUIRE(context && launch && launch->kernel, "the context, the launch or its kernel is NULL");
    const quern_module *module = launch->kernel->module;
    QN_REQUIRE(module->format == QUERN_MODULE_FORMAT,
               "the kernel was built for another version of quern; build it again");
    QN_REQUIRE(!qn_module_owner(module) || qn_module_owner(module) == context,
               "%s was compiled for another context", module->name);
    const struct qn_signature *signature;
    QN_TRY(qn_signature_of(context, launch->kernel, &signature));
    QN_TRY(check_numbers(launch, signature));
    *inner = (struct qn_launch){.kernel = launch->kernel,
                                .count = launch->count,
                                .groups = launch->groups,
                                .items = launch->items ? launch->items : signature->limits.max_items,
                                .shared_bytes = launch->shared_bytes,
                                .args = launch->args,
                                .args_bytes = launch->args_bytes,
                                .table = launch->table,
                                .table_bytes = launch->table_bytes};
    *work = (struct qn_work){.name = signature->title,
                             .is_users = true,
                             .tolerance = launch->tolerance,
                             .test = qn_memory_known_answers,
                             .run = run,
                             .request = inner};
    return describe_operands(launch, &signature->declared, work);
}

/* A buffer that is borrowed, or in host memory, has no guard words. */
static quern_status check_guards(quern_context *context, const struct qn_work *work) {
    bool *is_broken = &context->memory.guard_broken;
    for (int k = 0; k < QN_OPERANDS && work->operands[k].count; k++) {
        const struct qn_block *block = work->operands[k].slices->buffer->block;
        const bool was_broken = *is_broken;
        *is_broken = false;
        const quern_status status = block ? qn_block_check_guards(context, block) : QUERN_OK;
        if (*is_broken)
            return qn_fail(QUERN_MISMATCH,
                           "after %s on %s, something has written just outside the buffer of operand %d",
                           work->name, context->facts.info.id, k);
        *is_broken = was_broken;
        QN_TRY(status);
    }
    return QUERN_OK;
}

quern_status quern_kernel_launch(quern_context *context, const quern_launch *launch) {
    QN_OBSERVE_AS(context, launch && launch->kernel ? launch->kernel->name : __func__);
    struct qn_launch inner;
    struct qn_work work;
    QN_TRY(qn_work_of_launch(context, launch, &inner, &work));
    if (!launch->count && !launch->groups)
        return qn_check_slices(context, &work);
    /* The cross-check's device runs second, and must not refuse when slices have changed. */
    if (context->twin)
        QN_TRY(qn_check_launch(context->twin, &inner));
    QN_TRY(qn_check_launch(context, &inner));
    QN_TRY(qn_run_work(context, &work));
    return context->options.guard_buffers ? check_guards(context, &work) : QUERN_OK;
}
