/* Events, and the callbacks that wait for them. */
#include "runtime/context.h"

#include <semaphore.h>
#include <stdlib.h>

struct quern_event {
    quern_context *context;
    void *handle;
    bool recorded;
    /* Drivers call back from a stream, so the event has one of its own, where a callback delays no work. */
    void *callback_stream;
    uint64_t callbacks; /* that are not known to have returned */
    sem_t returned;
};

quern_status quern_event_create(quern_context *context, quern_event **event) {
    QN_REQUIRE(context && event, "an event needs a context and somewhere to put it");
    *event = NULL;
    quern_event *made = calloc(1, sizeof *made);
    QN_ALLOCATED(made);
    made->context = context;
    QN_TRY_OR(QN_DEVICE_CALL(context, event_create, &made->handle), free(made));
    sem_init(&made->returned, 0, 0);
    *event = made;
    return QUERN_OK;
}

void quern_event_destroy(quern_event *event) {
    if (!event)
        return;
    while (event->callbacks && qn_is_callable(event->context->backend))
        event->callbacks -= sem_wait(&event->returned) == 0; /* a signal may interrupt it */
    if (event->callback_stream)
        QN_DEVICE_FREE(event->context, stream_destroy, event->callback_stream);
    QN_DEVICE_FREE(event->context, event_destroy, event->handle);
    sem_destroy(&event->returned);
    free(event);
}

quern_status quern_event_record(quern_event *event, quern_stream *stream) {
    QN_REQUIRE(event, "the event is NULL");
    quern_context *context = event->context;
    QN_TRY(qn_resolve_stream(context, &stream));
    QN_TRY(QN_DEVICE_CALL(context, event_record, event->handle, stream->handle));
    event->recorded = true;
    return QUERN_OK;
}

quern_status quern_event_precede(quern_event *event, quern_stream *stream) {
    QN_REQUIRE(event, "the event is NULL");
    quern_context *context = event->context;
    QN_TRY(qn_resolve_stream(context, &stream));
    return event->recorded ? QN_DEVICE_CALL(context, event_precede, event->handle, stream->handle) : QUERN_OK;
}

quern_status quern_event_wait(quern_event *event) {
    QN_REQUIRE(event, "the event is NULL");
    return event->recorded ? QN_DEVICE_CALL(event->context, event_wait, event->handle) : QUERN_OK;
}

quern_status quern_event_poll(quern_event *event, bool *happened) {
    QN_REQUIRE(event && happened, "quern_event_poll got a NULL argument");
    *happened = !event->recorded;
    return event->recorded ? QN_DEVICE_CALL(event->context, event_poll, event->handle, happened) : QUERN_OK;
}

struct callback {
    struct qn_notice notice;
    quern_event_callback *function;
    void *user;
    sem_t *returned;
};

static void call_back(struct qn_notice *notice, bool succeeded) {
    const struct callback callback = *(struct callback *)notice;
    free(notice);
    callback.function(callback.user, succeeded ? QUERN_OK : QUERN_DEVICE);
    sem_post(callback.returned);
}

static quern_status await_on_callback_stream(quern_event *event) {
    quern_context *context = event->context;
    void *stream = event->callback_stream;
    if (!stream)
        QN_TRY(QN_DEVICE_CALL(context, stream_create, &stream));
    event->callback_stream = stream;
    return event->recorded ? QN_DEVICE_CALL(context, event_precede, event->handle, stream) : QUERN_OK;
}

quern_status quern_event_notify(quern_event *event, quern_event_callback *function, void *user) {
    QN_REQUIRE(event && function, "quern_event_notify needs an event and a callback");
    while (sem_trywait(&event->returned) == 0)
        event->callbacks--;
    QN_TRY(await_on_callback_stream(event));
    struct callback *callback = malloc(sizeof *callback);
    QN_ALLOCATED(callback);
    *callback = (struct callback){{call_back}, function, user, &event->returned};
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): call_back frees it
    QN_TRY_OR(QN_DEVICE_CALL(event->context, stream_notify, event->callback_stream, &callback->notice),
              free(callback));
    event->callbacks++;
    return QUERN_OK;
}

quern_status quern_event_elapsed(quern_event *start, quern_event *end, double *seconds) {
    QN_REQUIRE(start && end && seconds && start->recorded && end->recorded && start->context == end->context,
               "timing needs two recorded events of one context");
    QN_TRY(quern_event_wait(start));
    QN_TRY(quern_event_wait(end));
    return QN_DEVICE_CALL(start->context, event_elapsed, start->handle, end->handle, seconds);
}
