/* Tells the profilers and a context's observer where operations begin and end. */
#include "runtime/memory.h"
#include "support/clock.h"
#include "support/profiler.h"

#include <stdio.h>

quern_status quern_context_observe(quern_context *context, const quern_observer *observer) {
    QN_REQUIRE(context, "the context is NULL");
    context->observer = observer ? *observer : (quern_observer){0};
    return QUERN_OK;
}

quern_context *qn_context_within(const void *owner, size_t offset) {
    return owner ? *(quern_context *const *)((const char *)owner + offset) : NULL;
}

quern_context *qn_observed_context(const quern_slice *slice) {
    return slice && slice->buffer ? slice->buffer->context : NULL;
}

/* A failure here has no call to return it, so it is logged. It leaves the operation's own message alone. */
static double time_when_settled(quern_context *context) {
    if (context->observer.waits) {
        char message[QN_MESSAGE_BYTES];
        snprintf(message, sizeof message, "%s", quern_error());
        if (quern_context_wait(context) != QUERN_OK) {
            qn_log(context, QUERN_LOG_WARNING, "%s", quern_error());
            qn_set_error("%s", message);
        }
    }
    return qn_seconds();
}

void qn_observation_begin(struct qn_observation *observation, quern_context *context, const char *name) {
    const quern_observer *observer = context ? &context->observer : NULL;
    const bool observed =
        observer && (observer->begin ? observer->begin(observer->user, name) : observer->end != NULL);
    const double began = observed ? time_when_settled(context) : 0;
    const bool profiled = qn_has_profiler();
    *observation =
        (struct qn_observation){observed || profiled ? name : NULL, observed ? context : NULL, began};
    if (profiled)
        qn_profiler_push(name);
}

void qn_observation_end(const struct qn_observation *observation) {
    quern_context *context = observation->observed;
    const double seconds = context ? time_when_settled(context) - observation->began : 0;
    qn_profiler_pop();
    if (context && context->observer.end)
        context->observer.end(context->observer.user, observation->name, seconds);
}
