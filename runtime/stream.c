/* Streams and events. */
#include "runtime/context.h"

#include <stdlib.h>

quern_status qn_resolve_stream(quern_context *context, quern_stream **stream) {
    if (!*stream)
        *stream = context->stream;
    QN_REQUIRE((*stream)->context == context, "the stream belongs to another context");
    return QUERN_OK;
}

/* The pool hands out memory that the working stream may still be using; see take_pooled. */
static quern_status add_stream(quern_context *context, bool borrowed, void *native, quern_stream **made) {
    QN_REQUIRE(context && made, "a stream needs a context and somewhere to put it");
    *made = NULL;
    if (context->stream)
        QN_TRY(quern_context_wait(context));
    quern_stream *stream = malloc(sizeof *stream);
    QN_ALLOCATED(stream);
    *stream = (quern_stream){context, native, borrowed, context->streams};
    QN_TRY_OR(borrowed ? QUERN_OK : QN_DEVICE_CALL(context, stream_create, &stream->handle), free(stream));
    *made = context->streams = stream;
    return QUERN_OK;
}

quern_status quern_stream_create(quern_context *context, quern_stream **stream) {
    return add_stream(context, false, NULL, stream);
}

quern_status quern_stream_wrap(quern_context *context, void *native, quern_stream **stream) {
    QN_REQUIRE(!context || context->backend->native_handles, "%s cannot use a caller's stream",
               context->facts.info.id);
    return add_stream(context, true, native, stream);
}

void quern_stream_destroy(quern_stream *stream) {
    if (!stream)
        return;
    quern_context *context = stream->context;
    quern_stream_wait(stream);
    if (context->stream == stream)
        context->stream = context->own_stream;
    quern_stream **link = &context->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    if (!stream->borrowed)
        QN_DEVICE_FREE(context, stream_destroy, stream->handle);
    free(stream);
}

quern_status quern_stream_wait(quern_stream *stream) {
    QN_REQUIRE(stream, "to wait for the working stream, call quern_context_wait");
    return QN_DEVICE_CALL(stream->context, stream_wait, stream->handle);
}

quern_status quern_context_wait(quern_context *context) {
    QN_REQUIRE(context, "the context is NULL");
    return quern_stream_wait(context->stream);
}

quern_status qn_wait_all(quern_context *context) {
    for (quern_stream *stream = context->streams; stream; stream = stream->next)
        QN_TRY(quern_stream_wait(stream));
    return QUERN_OK;
}

quern_status quern_context_use_stream(quern_context *context, quern_stream *stream) {
    QN_TRY(quern_context_wait(context));
    if (!stream)
        stream = context->own_stream;
    QN_TRY(qn_resolve_stream(context, &stream));
    context->stream = stream;
    return QUERN_OK;
}

quern_status quern_event_create(quern_context *context, quern_event **event) {
    QN_REQUIRE(context && event, "an event needs a context and somewhere to put it");
    *event = NULL;
    quern_event *made = calloc(1, sizeof *made);
    QN_ALLOCATED(made);
    made->context = context;
    QN_TRY_OR(QN_DEVICE_CALL(context, event_create, &made->handle), free(made));
    *event = made;
    return QUERN_OK;
}

void quern_event_destroy(quern_event *event) {
    if (event)
        QN_DEVICE_FREE(event->context, event_destroy, event->handle);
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

quern_status quern_event_elapsed(quern_event *start, quern_event *end, double *seconds) {
    QN_REQUIRE(start && end && seconds && start->recorded && end->recorded && start->context == end->context,
               "timing needs two recorded events of one context");
    QN_TRY(quern_event_wait(start));
    QN_TRY(quern_event_wait(end));
    return QN_DEVICE_CALL(start->context, event_elapsed, start->handle, end->handle, seconds);
}
