/* Streams, and which of them is the working stream. */
#include "runtime/context.h"

#include <stdlib.h>

quern_status qn_resolve_stream(quern_context *context, quern_stream **stream) {
    if (!*stream)
        *stream = context->stream;
    QN_REQUIRE((*stream)->context == context, "the stream belongs to another context");
    return QUERN_OK;
}

/* Has the streams from `first` up to `end` start their later work after what is now on the working stream. */
static quern_status follow(quern_context *context, const quern_stream *first, const quern_stream *end) {
    if (!context->stream || (first == context->stream && first->next == end))
        return QUERN_OK;
    void *event = NULL;
    QN_TRY(QN_DEVICE_CALL(context, event_create, &event));
    quern_status status = QN_DEVICE_CALL(context, event_record, event, context->stream->handle);
    for (const quern_stream *stream = first; stream != end && status == QUERN_OK; stream = stream->next)
        if (stream != context->stream)
            status = QN_DEVICE_CALL(context, event_precede, event, stream->handle);
    QN_DEVICE_FREE(context, event_destroy, event);
    return status;
}

quern_status qn_order_streams(quern_context *context) {
    return follow(context, context->streams, NULL);
}

/* The pool hands out memory that the working stream may still be using; see take_pooled. */
static quern_status add_stream(quern_context *context, bool borrowed, void *native, quern_stream **made) {
    QN_REQUIRE(context && made, "a stream needs a context and somewhere to put it");
    *made = NULL;
    quern_stream *stream = malloc(sizeof *stream);
    QN_ALLOCATED(stream);
    *stream = (quern_stream){context, native, borrowed, context->streams};
    QN_TRY_OR(borrowed ? QUERN_OK : QN_DEVICE_CALL(context, stream_create, &stream->handle), free(stream));
    context->streams = stream;
    QN_TRY_OR(follow(context, stream, stream->next), quern_stream_destroy(stream));
    *made = stream;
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

/* All the working streams in turn then act as one, on whose order the pool, the tables of launches and the
 * workloads' states rely. */
quern_status quern_context_switch_stream(quern_context *context, quern_stream *stream) {
    QN_REQUIRE(context, "the context is NULL");
    if (!stream)
        stream = context->own_stream;
    QN_TRY(qn_resolve_stream(context, &stream));
    QN_TRY(follow(context, stream, stream->next));
    context->stream = stream;
    return QUERN_OK;
}

quern_status quern_context_use_stream(quern_context *context, quern_stream *stream) {
    QN_TRY(quern_context_wait(context));
    return quern_context_switch_stream(context, stream);
}

quern_status quern_stream_native(quern_context *context, quern_stream *stream, void **native) {
    QN_REQUIRE(context && native, "quern_stream_native needs a context and somewhere to put the stream");
    QN_TRY(qn_resolve_stream(context, &stream));
    *native = stream->handle;
    return QUERN_OK;
}
