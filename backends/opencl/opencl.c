/* The OpenCL back end's vtable. Memory is a cl_mem, a stream is an in-order queue, and each open device has
 * its own cl_context and kernels, so that threads share nothing. */
#include "backends/opencl/opencl.h"

#include "support/bits.h"
#include "support/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_SLOTS = 4, PIECE_BYTES = 1 << 30, PATTERN_BYTES = 16 };

/* Where a launch's table waits, on the host and then on the device, until its kernel is done. */
struct table_slot {
    cl_mem memory;
    cl_event done; /* NULL if the slot is free */
    unsigned char staged[QK_MAX_TABLE_BYTES];
};

struct device {
    struct qn_cl_identity identity;
    struct qn_device_facts facts;
    cl_context context;
    cl_command_queue chores; /* for allocating and pinning, which must not wait behind a stream's work */
    struct table_slot tables[TABLE_SLOTS];
    unsigned next_table;
};

/* OpenCL events happen once, so each recording makes a new one. */
struct event {
    cl_event latest;
};

/* Waits for an event, if there is one, and lets it go. */
static int32_t retire(cl_event *event) {
    if (!*event)
        return 0;
    const int32_t code = qn_cl.WaitForEvents(1, event);
    qn_cl.ReleaseEvent(*event);
    *event = NULL;
    return code;
}

/* Memory */

static quern_status check_allocation(int32_t code, uint64_t bytes, const char *what) {
    if (code == QN_CL_MEM_OBJECT_ALLOCATION_FAILURE || code == QN_CL_OUT_OF_RESOURCES ||
        code == QN_CL_OUT_OF_HOST_MEMORY || code == QN_CL_INVALID_BUFFER_SIZE || code == QN_CL_MAP_FAILURE)
        return qn_fail(QUERN_NO_MEMORY, "the OpenCL driver refused %s of %s", qn_size(bytes).text, what);
    return qn_cl_check(code, "allocate memory");
}

struct fresh_buffer {
    struct device *device;
    cl_mem memory;
    uint64_t bytes;
};

static quern_status touch(void *user, uint64_t offset, uint64_t bytes) {
    const struct fresh_buffer *fresh = user;
    const uint8_t zero = 0;
    cl_event touched = NULL;
    int32_t code = qn_cl.EnqueueFillBuffer(fresh->device->chores, fresh->memory, &zero, 1, offset, bytes, 0,
                                           NULL, &touched);
    /* A command that fails once it is queued gives no cause, and this one can lack only memory. */
    if (code == 0 && retire(&touched) != 0)
        code = QN_CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return check_allocation(code, fresh->bytes, "device memory");
}

/* Drivers find room for a buffer when a command first uses it, so this uses it. The driver of a CPU or of an
 * integrated GPU takes the host's memory, a page at a time as it is touched. */
static quern_status create_buffer(struct device *device, uint64_t flags, uint64_t bytes, cl_mem *buffer) {
    const bool on_host = !device->facts.info.is_gpu || device->facts.shares_host_memory;
    QN_TRY(on_host ? qn_host_admit(bytes) : QUERN_OK);
    int32_t code = 0;
    struct fresh_buffer fresh = {device, qn_cl.CreateBuffer(device->context, flags, bytes, NULL, &code),
                                 bytes};
    QN_TRY(check_allocation(code, bytes, "device memory"));
    QN_TRY_OR(on_host ? qn_host_take(bytes, touch, &fresh) : touch(&fresh, 0, 1),
              qn_cl.ReleaseMemObject(fresh.memory));
    *buffer = fresh.memory;
    return QUERN_OK;
}

static quern_status free_bytes(void *handle, uint64_t *bytes) {
    const struct qn_device_facts *facts = &((const struct device *)handle)->facts;
    *bytes =
        qn_min(facts->info.memory, facts->shares_host_memory ? qn_host_memory("").available : UINT64_MAX);
    return QUERN_OK;
}

static quern_status allocate(void *device, uint64_t bytes, void **memory) {
    cl_mem buffer = NULL;
    QN_TRY(create_buffer(device, QN_CL_MEM_READ_WRITE, bytes, &buffer));
    *memory = buffer;
    return QUERN_OK;
}

static void release(void *device, void *memory) {
    (void)device;
    qn_cl.ReleaseMemObject(memory);
}

/* OpenCL has no call that pins. Drivers pin the mapping of a buffer that they allocate on the host, and know
 * its addresses when they meet them in a transfer. No command uses the buffer itself. */
/* With the standard flag, NVIDIA's driver takes as much again from the card. Its cl_nv_create_buffer does
 * not. */
static cl_mem create_on_host(const struct device *device, uint64_t bytes, int32_t *code) {
    enum { LOCATION_HOST_NV = 1, PINNED_NV = 2 };
    cl_mem (*create)(cl_context, uint64_t, uint64_t, size_t, void *, int32_t *) = NULL;
    if (device->identity.takes_ptx) {
        void *address =
            qn_cl.GetExtensionFunctionAddressForPlatform(device->identity.platform, "clCreateBufferNV");
        memcpy((void *)&create, (const void *)&address, sizeof address);
    }
    return create ? create(device->context, QN_CL_MEM_READ_WRITE, LOCATION_HOST_NV | PINNED_NV, bytes, NULL,
                           code)
                  : qn_cl.CreateBuffer(device->context, QN_CL_MEM_READ_WRITE | QN_CL_MEM_ALLOC_HOST_PTR,
                                       bytes, NULL, code);
}

static quern_status pin(void *handle, uint64_t bytes, void **host, void **pinned) {
    struct device *device = handle;
    QN_TRY(qn_host_admit(bytes));
    int32_t code = 0;
    cl_mem buffer = create_on_host(device, bytes, &code);
    QN_TRY(check_allocation(code, bytes, "pinned memory"));
    *host = qn_cl.EnqueueMapBuffer(device->chores, buffer, true, QN_CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                                   0, NULL, NULL, &code);
    if (code == 0)
        *pinned = buffer;
    else
        qn_cl.ReleaseMemObject(buffer);
    return check_allocation(code, bytes, "pinned memory");
}

static void unpin(void *handle, void *host, void *pinned) {
    struct device *device = handle;
    qn_cl.EnqueueUnmapMemObject(device->chores, pinned, host, 0, NULL, NULL);
    qn_cl.Finish(device->chores);
    qn_cl.ReleaseMemObject(pinned);
}

/* Devices */

static void close_device(void *handle) {
    struct device *device = handle;
    for (size_t i = 0; i < TABLE_SLOTS; i++) {
        retire(&device->tables[i].done);
        if (device->tables[i].memory)
            qn_cl.ReleaseMemObject(device->tables[i].memory);
    }
    if (device->chores)
        qn_cl.ReleaseCommandQueue(device->chores);
    if (device->context)
        qn_cl.ReleaseContext(device->context);
    free(device);
}

static quern_status set_up(struct device *device, unsigned index) {
    QN_TRY(qn_cl_describe(index, &device->facts));
    qn_cl_identify(index, &device->identity);
    const intptr_t properties[] = {QN_CL_CONTEXT_PLATFORM, (intptr_t)device->identity.platform, 0};
    int32_t code = 0;
    device->context = qn_cl.CreateContext(properties, 1, &device->identity.device, NULL, NULL, &code);
    if (code == QN_CL_OUT_OF_RESOURCES || code == QN_CL_OUT_OF_HOST_MEMORY)
        return qn_fail(QUERN_NO_MEMORY, "%s has too little free memory to be opened",
                       device->facts.info.name);
    QN_TRY(qn_cl_check(code, "open the device"));
    device->chores = qn_cl.CreateCommandQueue(device->context, device->identity.device, 0, &code);
    QN_TRY(qn_cl_check(code, "create a queue"));
    for (size_t i = 0; i < TABLE_SLOTS; i++)
        QN_TRY(create_buffer(device, QN_CL_MEM_READ_ONLY, QK_MAX_TABLE_BYTES, &device->tables[i].memory));
    return QUERN_OK;
}

static quern_status open_device(unsigned index, struct qn_threads *threads, void **handle) {
    (void)threads;
    struct device *device = calloc(1, sizeof *device);
    QN_ALLOCATED(device);
    QN_TRY_OR(set_up(device, index), close_device(device));
    *handle = device;
    return QUERN_OK;
}

static quern_opencl_handles opencl_handles(void *handle) {
    const struct device *device = handle;
    return (quern_opencl_handles){device->identity.platform, device->identity.device, device->context};
}

/* Work */

/* A queue may hold its commands back until it is flushed. */
static quern_status start(cl_command_queue queue, int32_t code, const char *doing) {
    return qn_cl_check(code ? code : qn_cl.Flush(queue), doing);
}

/* Drivers are not to be trusted with a size of 2^32 or more, so long ranges go in pieces. */
static size_t piece(uint64_t left) {
    return qn_min(left, PIECE_BYTES);
}

static quern_status upload(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes) {
    (void)device;
    int32_t code = 0;
    for (uint64_t at = 0; at < bytes && code == 0; at += PIECE_BYTES)
        code = qn_cl.EnqueueWriteBuffer(stream, to.memory, false, to.offset + at, piece(bytes - at),
                                        (const char *)from + at, 0, NULL, NULL);
    return start(stream, code, "copy to the device");
}

static quern_status download(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes) {
    (void)device;
    int32_t code = 0;
    for (uint64_t at = 0; at < bytes && code == 0; at += PIECE_BYTES)
        code = qn_cl.EnqueueReadBuffer(stream, from.memory, false, from.offset + at, piece(bytes - at),
                                       (char *)to + at, 0, NULL, NULL);
    return start(stream, code, "copy from the device");
}

static quern_status copy(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes) {
    (void)device;
    int32_t code = 0;
    for (uint64_t at = 0; at < bytes && code == 0; at += PIECE_BYTES)
        code = qn_cl.EnqueueCopyBuffer(stream, from.memory, to.memory, from.offset + at, to.offset + at,
                                       piece(bytes - at), 0, NULL, NULL);
    return start(stream, code, "copy on the device");
}

/* A driver may store one pattern at a time, so only the unaligned ends are filled by bytes. */
static quern_status fill(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes) {
    (void)device;
    uint8_t pattern[PATTERN_BYTES];
    memset(pattern, value, sizeof pattern);
    int32_t code = 0;
    for (uint64_t at = to.offset, end = at + bytes; at < end && code == 0;) {
        const bool wide = at % PATTERN_BYTES == 0 && end - at >= PATTERN_BYTES;
        const size_t length = wide ? piece(end - at) / PATTERN_BYTES * PATTERN_BYTES
                                   : qn_min(end - at, PATTERN_BYTES - at % PATTERN_BYTES);
        code = qn_cl.EnqueueFillBuffer(stream, to.memory, pattern, wide ? PATTERN_BYTES : 1, at, length, 0,
                                       NULL, NULL);
        at += length;
    }
    return start(stream, code, "fill a buffer");
}

/* In the order of QK_KERNEL in language.h. */
static quern_status set_arguments(cl_kernel kernel, const struct qn_launch *launch, cl_mem table) {
    uint64_t offsets[QK_MAX_BUFFERS];
    for (uint32_t k = 0; k < QK_MAX_BUFFERS; k++) {
        offsets[k] = launch->buffers[k].offset;
        QN_TRY(qn_cl_check(
            qn_cl.SetKernelArg(kernel, k, sizeof(cl_mem), (const void *)&launch->buffers[k].memory),
            "set a kernel's buffer"));
    }
    const struct {
        size_t bytes;
        const void *value;
    } arguments[] = {
        {sizeof offsets, offsets},
        {sizeof(cl_mem), (const void *)&table},
        {qn_max(launch->shared_bytes, 16), NULL}, /* none is an error */
        {launch->args_bytes, launch->args},
    };
    for (uint32_t i = 0; i < QN_COUNT(arguments); i++)
        QN_TRY(qn_cl_check(
            qn_cl.SetKernelArg(kernel, QK_MAX_BUFFERS + i, arguments[i].bytes, arguments[i].value),
            "set a kernel's argument"));
    return QUERN_OK;
}

static quern_status launch(void *handle, void *stream, const struct qn_launch *work) {
    struct device *device = handle;
    struct table_slot *slot = &device->tables[device->next_table];
    const char *name = work->kernel->name;
    const struct qn_cl_kernel *kernel = NULL;
    QN_TRY(qn_cl_find_kernel(device->context, &device->identity, work, &kernel));
    const uint64_t local_bytes = kernel->local_bytes + work->shared_bytes;
    if (local_bytes > device->identity.local_bytes)
        return qn_fail(QUERN_DEVICE,
                       "as its driver built it, kernel %s needs %" PRIu64
                       " bytes of local memory, and %s has %u; use another device",
                       name, local_bytes, device->facts.info.name, device->identity.local_bytes);
    QN_TRY(set_arguments(kernel->handle, work, work->table_bytes ? slot->memory : NULL));
    if (work->table_bytes) {
        device->next_table = (device->next_table + 1) % TABLE_SLOTS;
        QN_TRY(qn_cl_check(retire(&slot->done), "run a kernel"));
        memcpy(slot->staged, work->table, work->table_bytes);
        QN_TRY(upload(device, stream, (struct qn_span){slot->memory, 0}, slot->staged, work->table_bytes));
    }
    const bool serial = device->identity.serial;
    const size_t items = work->items, local = serial ? 1 : qn_divide_up(items, kernel->fold),
                 global = local * work->groups;
    const int32_t code =
        qn_cl.EnqueueNDRangeKernel(stream, kernel->handle, 1, serial || kernel->fold > 1 ? &items : NULL,
                                   &global, &local, 0, NULL, work->table_bytes ? &slot->done : NULL);
    if (code != 0) {
        qn_cl.Finish(stream); /* the slot counts as free, so its upload must be over */
        return qn_fail(QUERN_DEVICE, "OpenCL could not launch %s in groups of %zu (error %d)", name, items,
                       code);
    }
    return start(stream, 0, "launch a kernel");
}

/* Streams and events */

static quern_status stream_create(void *handle, void **stream) {
    struct device *device = handle;
    int32_t code = 0;
    *stream = qn_cl.CreateCommandQueue(device->context, device->identity.device, QN_CL_QUEUE_PROFILING_ENABLE,
                                       &code);
    return qn_cl_check(code, "create a queue");
}

static void stream_destroy(void *device, void *stream) {
    (void)device;
    qn_cl.ReleaseCommandQueue(stream);
}

static quern_status stream_wait(void *device, void *stream) {
    (void)device;
    return qn_cl_check(qn_cl.Finish(stream), "finish its work");
}

static void deliver(cl_event marker, int32_t state, void *user) {
    (void)marker;
    struct qn_notice *notice = user;
    notice->deliver(notice, state == QN_CL_COMPLETE);
}

/* The driver keeps a released event until its callbacks have run. */
static quern_status stream_notify(void *device, void *stream, struct qn_notice *notice) {
    (void)device;
    cl_event marker = NULL;
    QN_TRY(qn_cl_check(qn_cl.EnqueueMarkerWithWaitList(stream, 0, NULL, &marker), "add a callback"));
    int32_t code = qn_cl.Flush(stream);
    if (code == 0)
        code = qn_cl.SetEventCallback(marker, QN_CL_COMPLETE, deliver, notice);
    qn_cl.ReleaseEvent(marker);
    return qn_cl_check(code, "add a callback");
}

static quern_status event_create(void *device, void **event) {
    (void)device;
    *event = calloc(1, sizeof(struct event));
    return *event ? QUERN_OK : qn_fail_host_memory();
}

static void event_destroy(void *device, void *handle) {
    (void)device;
    struct event *event = handle;
    if (event->latest)
        qn_cl.ReleaseEvent(event->latest);
    free(event);
}

static quern_status event_record(void *device, void *handle, void *stream) {
    (void)device;
    struct event *event = handle;
    cl_event marker = NULL;
    QN_TRY(qn_cl_check(qn_cl.EnqueueMarkerWithWaitList(stream, 0, NULL, &marker), "record an event"));
    if (event->latest)
        qn_cl.ReleaseEvent(event->latest);
    event->latest = marker;
    return start(stream, 0, "record an event");
}

static quern_status event_precede(void *device, void *handle, void *stream) {
    (void)device;
    const struct event *event = handle;
    return start(stream, qn_cl.EnqueueBarrierWithWaitList(stream, 1, &event->latest, NULL),
                 "order two streams");
}

static quern_status event_wait(void *device, void *handle) {
    (void)device;
    const struct event *event = handle;
    return qn_cl_check(qn_cl.WaitForEvents(1, &event->latest), "wait for an event");
}

/* A negative state is the error that ended the command. */
static quern_status event_poll(void *device, void *handle, bool *happened) {
    (void)device;
    const struct event *event = handle;
    int32_t state = 0;
    QN_TRY(qn_cl_check(
        qn_cl.GetEventInfo(event->latest, QN_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL),
        "poll an event"));
    *happened = state == QN_CL_COMPLETE;
    return qn_cl_check(state < 0 ? state : 0, "finish its work");
}

static quern_status event_time(const struct event *event, int64_t *nanoseconds) {
    return qn_cl_check(qn_cl.GetEventProfilingInfo(event->latest, QN_CL_PROFILING_COMMAND_END,
                                                   sizeof *nanoseconds, nanoseconds, NULL),
                       "time an event");
}

static quern_status event_elapsed(void *device, void *first, void *second, double *seconds) {
    (void)device;
    int64_t from = 0, to = 0;
    QN_TRY(event_time(first, &from));
    QN_TRY(event_time(second, &to));
    *seconds = 1e-9 * (double)(to - from);
    return QUERN_OK;
}

const struct qn_backend qn_backend_opencl = {
    .name = "opencl",
    .count = qn_cl_count,
    .describe = qn_cl_describe,
    QN_COMMON_ENTRIES,
    .opencl_handles = opencl_handles,
    .load = qn_cl_load,
    .unload = qn_cl_unload,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .event_destroy = event_destroy,
    .event_wait = event_wait,
};
