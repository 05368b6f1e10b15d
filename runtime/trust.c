/* Runs a workload's known-answer test, once for each context. */
#include "runtime/memory.h"

#include <stdlib.h>

/* The test has a context of its own on the same device and stream, and so none of the caller's callbacks,
 * budget, tables or cross-check. */
static quern_status run_test(quern_context *context, qn_test *test) {
    const quern_options *options = &context->options;
    quern_context *tester = calloc(1, sizeof *tester);
    QN_ALLOCATED(tester);
    quern_stream stream = {tester, context->stream->handle, true, NULL};
    tester->backend = context->backend;
    tester->device = context->device;
    tester->facts = context->facts;
    tester->threads = context->threads;
    tester->tested = context->tested;
    tester->options =
        (quern_options){.on_pressure = options->on_pressure == QUERN_WAIT ? QUERN_WAIT : QUERN_FAIL,
                        .wait_seconds = options->wait_seconds,
                        .guard_buffers = options->guard_buffers};
    tester->streams = tester->own_stream = tester->stream = &stream;
    tester->memory.limit = context->facts.info.memory;
    qn_pool_empty(context);

    const quern_status status = test(tester);

    quern_context_trim(tester);
    context->memory.guard_broken |= tester->memory.guard_broken;
    qn_notes_free(&tester->memory.tables);
    quern_context_destroy(tester->host);
    free(tester);
    return status;
}

quern_status qn_trust(quern_context *context, qn_test *test) {
    struct qn_note *passed;
    QN_TRY(qn_note_of(&context->tested->tests, __extension__(const void *) test, &passed));
    if (passed->value && !context->too_full)
        return QUERN_OK;
    passed->value = context; /* for the test's own calls */
    const quern_status status = run_test(context, test);
    if (status != QUERN_OK)
        passed->value = NULL;
    context->too_full = status == QUERN_NO_MEMORY && qn_may_leave_device(context);
    if (status == QUERN_MISMATCH && context->tested == context)
        return qn_fail(status,
                       "%s failed a known-answer test (%s); choose another device, or update its driver",
                       context->facts.info.id, quern_error());
    return context->too_full ? QUERN_OK : status;
}
