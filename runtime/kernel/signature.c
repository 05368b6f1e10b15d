/* Learns what a user's kernel expects, so that a launch that would crash it is refused. Its buffers are read
 * from its text. The size of its arguments and its most items only a compiler can work out, so the device is
 * asked for those. */
#include "runtime/kernel/loaded.h"
#include "runtime/kernel/users.h"
#include "runtime/memory.h"

#include <stdio.h>
#include <string.h>

static quern_status write_and_read_back(quern_buffer *buffer) {
    const uint64_t written = 0x0123456789ABCDEF;
    uint64_t read = 0;
    QN_TRY(quern_buffer_write(buffer, 0, &written, sizeof written, NULL));
    QN_TRY(quern_buffer_read(buffer, 0, &read, sizeof read, NULL));
    return read == written ? QUERN_OK : qn_fail(QUERN_MISMATCH, "its memory changed a word");
}

quern_status qn_memory_known_answers(quern_context *context) {
    return qn_with_buffer(context, sizeof(uint64_t), write_and_read_back);
}

static quern_status read_signatures(const quern_module *module, struct qn_signature **signatures) {
    qn_declarations declared = {0};
    QN_TRY_OR(qn_scan_kernels(module, &declared), free(declared.at));
    *signatures = calloc(module->entry_count / 2, sizeof **signatures);
    for (unsigned k = 0; k < module->entry_count / 2 && *signatures; k++) {
        struct qn_signature *signature = &(*signatures)[k];
        const char *name = module->entries[k] + strlen("qk_");
        snprintf(signature->title, sizeof signature->title, "kernel %s", name);
        signature->declared.buffer_count = QN_UNKNOWN_BUFFERS;
        for (size_t j = 0; j < declared.count; j++)
            if (strcmp(declared.at[j].name, name) == 0)
                signature->declared = declared.at[j];
    }
    free(declared.at);
    return *signatures ? QUERN_OK : qn_fail_host_memory();
}

static quern_status run_teller(quern_context *context, const quern_kernel *kernel, struct qn_span answer,
                               struct qn_limits *limits) {
    const quern_kernel teller = {kernel->module, kernel->module->entry_count / 2 + kernel->index,
                                 kernel->name};
    const uint32_t first = 0;
    QN_TRY(qn_launch(context, &(struct qn_launch){.kernel = &teller,
                                                  .groups = 1,
                                                  .items = 1,
                                                  .buffers = {answer},
                                                  .args = &first,
                                                  .args_bytes = sizeof first}));
    return qn_run_download(&(struct qn_run){.runner = context}, limits, answer, sizeof *limits);
}

/* The answer's few bytes are outside the budget, which the user's buffers may fill exactly. */
quern_status qn_ask_limits(quern_context *context, const quern_kernel *kernel, struct qn_limits *limits) {
    struct qn_span answer = {0};
    QN_TRY(QN_DEVICE_CALL(context, allocate, sizeof *limits, &answer.memory));
    const quern_status status = run_teller(context, kernel, answer, limits);
    QN_DEVICE_FREE(context, release, answer.memory);
    return status;
}

static quern_status ask_by_policy(quern_context *context, const quern_kernel *kernel,
                                  struct qn_limits *limits) {
    for (double waited = 0;;) {
        const quern_status status = qn_ask_limits(context, kernel, limits);
        if (status != QUERN_NO_MEMORY)
            return status;
        if (qn_may_leave_device(context))
            QN_TRY(qn_host_context(context, &context));
        else
            QN_TRY(qn_back_off(context, &waited));
    }
}

/* Asking the cross-check's device too has it compile the module before any slice changes. */
static quern_status learn_limits(quern_context *context, const quern_kernel *kernel,
                                 struct qn_limits *limits) {
    struct qn_limits ours, theirs;
    QN_TRY(ask_by_policy(context, kernel, &ours));
    if (context->twin) {
        QN_TRY(ask_by_policy(context->twin, kernel, &theirs));
        QN_REQUIRE(ours.args_bytes == theirs.args_bytes,
                   "the arguments of kernel %s have %u bytes on %s and %u on %s", kernel->name,
                   ours.args_bytes, context->facts.info.id, theirs.args_bytes, context->twin->facts.info.id);
    }
    *limits = ours;
    return QUERN_OK;
}

quern_status qn_signature_of(quern_context *context, const quern_kernel *kernel,
                             const struct qn_signature **signature) {
    struct qn_loaded *loaded;
    QN_TRY(qn_loaded_of(context, kernel->module, &loaded));
    if (!loaded->signatures)
        QN_TRY(read_signatures(kernel->module, &loaded->signatures));
    struct qn_signature *known = &loaded->signatures[kernel->index];
    *signature = known;
    return known->limits.args_bytes ? QUERN_OK : learn_limits(context, kernel, &known->limits);
}
