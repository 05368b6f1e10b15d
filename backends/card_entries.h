/* The vtable's entries for which CUDA's driver and HIP's runtime have calls of the same name and arguments. A
 * back end includes this once, after it has defined
 *
 *   DRIVER(Name)          the driver's function
 *   WITHIN(device, call)  the result of a call made with the device's card current
 *   CHECK(result, doing)  that result as a status, with "could not `doing`" as its message
 *   IS_PENDING(result)    whether a query's result says that the work is not yet done
 *   STREAM, RESULT        the driver's types for those */

static void stream_destroy(void *device, void *stream) {
    WITHIN(device, DRIVER(StreamDestroy)(stream));
}

static quern_status stream_wait(void *device, void *stream) {
    return CHECK(WITHIN(device, DRIVER(StreamSynchronize)(stream)), "finish its work");
}

static void deliver(STREAM stream, RESULT result, void *user) {
    (void)stream;
    struct qn_notice *notice = user;
    notice->deliver(notice, result == 0);
}

/* Not LaunchHostFunc, which is never called after a fault, and which ROCm 5.2 lacks. */
static quern_status stream_notify(void *device, void *stream, struct qn_notice *notice) {
    return CHECK(WITHIN(device, DRIVER(StreamAddCallback)(stream, deliver, notice, 0)), "add a callback");
}

static void event_destroy(void *device, void *event) {
    WITHIN(device, DRIVER(EventDestroy)(event));
}

static quern_status event_record(void *device, void *event, void *stream) {
    return CHECK(WITHIN(device, DRIVER(EventRecord)(event, stream)), "record an event");
}

static quern_status event_precede(void *device, void *event, void *stream) {
    return CHECK(WITHIN(device, DRIVER(StreamWaitEvent)(stream, event, 0)), "order two streams");
}

static quern_status event_wait(void *device, void *event) {
    return CHECK(WITHIN(device, DRIVER(EventSynchronize)(event)), "finish its work");
}

static quern_status event_poll(void *device, void *event, bool *happened) {
    const RESULT result = WITHIN(device, DRIVER(EventQuery)(event));
    *happened = result == 0;
    return IS_PENDING(result) ? QUERN_OK : CHECK(result, "finish its work");
}

static quern_status event_elapsed(void *device, void *start, void *end, double *seconds) {
    float milliseconds = 0;
    QN_TRY(CHECK(WITHIN(device, DRIVER(EventElapsedTime)(&milliseconds, start, end)), "time two events"));
    *seconds = 1e-3 * milliseconds;
    return QUERN_OK;
}

/* These, and the entries that both back ends define under the same names. */
#define CARD_ENTRIES                                                                                         \
    QN_COMMON_ENTRIES, .native_handles = true, .make_current = make_current,                                 \
        .restore_current = restore_current, .pin_in_place = pin_in_place, .unpin_in_place = unpin_in_place,  \
        .copy_from_peer = copy_from_peer, .load = load, .unload = unload, .stream_destroy = stream_destroy,  \
        .stream_wait = stream_wait, .event_destroy = event_destroy, .event_wait = event_wait
