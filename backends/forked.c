/* The vtable of a back end whose driver did not survive a fork. Contexts that the child inherits point to the
 * same struct, so they get it too. */
#include "backends/forked.h"

#include "backends/backend.h"
#include "support/error.h"

static quern_status refuse(void) {
    return qn_fail(QUERN_DEVICE,
                   "the drivers were loaded before this process was forked, and do not work in the "
                   "child; use the CPU, fork before the first use of a device, or start a new program");
}

// NOLINTBEGIN(readability-non-const-parameter): the vtable's signatures
static quern_status count(unsigned *devices) {
    *devices = 0;
    return refuse();
}

static quern_status free_bytes(void *device, uint64_t *bytes) {
    (void)device, (void)bytes;
    return refuse();
}

static quern_status allocate(void *device, uint64_t bytes, void **memory) {
    (void)device, (void)bytes, (void)memory;
    return refuse();
}

static quern_status pin(void *device, uint64_t bytes, void **host, void **handle) {
    (void)handle;
    return allocate(device, bytes, host);
}

static quern_status upload(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes) {
    (void)device, (void)stream, (void)to, (void)from, (void)bytes;
    return refuse();
}

static quern_status download(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes) {
    return upload(device, stream, from, to, bytes);
}

static quern_status copy(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes) {
    return upload(device, stream, to, &from, bytes);
}

static quern_status fill(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes) {
    return upload(device, stream, to, &value, bytes);
}

static quern_status load(void *device, const struct qn_module *module, void **code) {
    (void)module;
    return allocate(device, 0, code);
}

static quern_status launch(void *device, void *stream, const struct qn_launch *work) {
    (void)device, (void)stream, (void)work;
    return refuse();
}

static quern_status create(void *device, void **made) {
    return allocate(device, 0, made);
}

static quern_status wait_for(void *device, void *awaited) {
    (void)device, (void)awaited;
    return refuse();
}

static quern_status order(void *device, void *event, void *stream) {
    (void)stream;
    return wait_for(device, event);
}

static quern_status elapsed(void *device, void *start, void *end, double *seconds) {
    (void)seconds;
    return order(device, start, end);
}
// NOLINTEND(readability-non-const-parameter)

static void leave_device(void *device) {
    (void)device;
}

static void leave(void *device, void *thing) {
    (void)device, (void)thing;
}

static void leave_pinned(void *device, void *host, void *handle) {
    (void)device, (void)host, (void)handle;
}

/* Nothing is described or opened once `count` has failed. */
void qn_forsake_drivers(void) {
    for (struct qn_backend *const *backend = qn_backends; *backend != &qn_backend_cpu; backend++) {
        if (!(*backend)->launch)
            continue; /* left out of the build */
        **backend = (struct qn_backend){.name = (*backend)->name,
                                        .native_handles = (*backend)->native_handles,
                                        .count = count,
                                        .close = leave_device,
                                        .free_bytes = free_bytes,
                                        .allocate = allocate,
                                        .release = leave,
                                        .pin = pin,
                                        .unpin = leave_pinned,
                                        .unpin_in_place = leave,
                                        .upload = upload,
                                        .download = download,
                                        .copy = copy,
                                        .fill = fill,
                                        .load = load,
                                        .unload = leave,
                                        .launch = launch,
                                        .stream_create = create,
                                        .stream_destroy = leave,
                                        .stream_wait = wait_for,
                                        .event_create = create,
                                        .event_destroy = leave,
                                        .event_record = order,
                                        .event_precede = order,
                                        .event_wait = wait_for,
                                        .event_elapsed = elapsed};
    }
}
