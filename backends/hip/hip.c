/* The HIP back end's vtable. Each call makes its card current and then puts the caller's back, so a host
 * program that uses HIP itself sees no change. */
#include "backends/hip/driver.h"
#include "backends/hip/frame.h"
#include "backends/table_ring.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

extern const struct qn_backend qn_backend_hip;

struct hip {
    int card, callers_card;
    void *table; /* on the device */
    struct qn_table_ring ring;
};

static unsigned enter(struct hip *hip) {
    hip->callers_card = hip->card;
    const unsigned result = qn_hip.GetDevice(&hip->callers_card);
    return hip->callers_card == hip->card ? result : qn_hip.SetDevice(hip->card);
}

static unsigned leave(const struct hip *hip, unsigned result) {
    if (hip->callers_card != hip->card)
        qn_hip.SetDevice(hip->callers_card);
    return result;
}

/* The result of a call made with the device's card current. */
#define WITHIN(device, call) (enter(device) == qn_hipSuccess ? leave(device, call) : qn_hipErrorNoDevice)

static quern_status make_current(void *device) {
    return qn_hip_check(enter(device), "select the card");
}

static void restore_current(void *device) {
    leave(device, qn_hipSuccess);
}

static void close_device(void *device) {
    struct hip *hip = device;
    qn_table_ring_close(&hip->ring);
    if (hip->table)
        WITHIN(hip, qn_hip.Free(hip->table));
    free(hip);
}

static quern_status free_bytes(void *device, uint64_t *bytes) {
    size_t total = 0;
    return qn_hip_check(WITHIN(device, qn_hip.MemGetInfo(bytes, &total)), "read the free memory");
}

static quern_status allocate(void *device, uint64_t bytes, void **memory) {
    return qn_hip_check(WITHIN(device, qn_hip.Malloc(memory, bytes)), "allocate");
}

static void release(void *device, void *memory) {
    WITHIN(device, qn_hip.Free(memory));
}

static quern_status pin(void *device, uint64_t bytes, void **host, void **handle) {
    *handle = NULL;
    QN_TRY(qn_host_admit(bytes));
    return qn_hip_check(WITHIN(device, qn_hip.HostMalloc(host, bytes, qn_hipHostMallocDefault)),
                        "pin host memory");
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    WITHIN(device, qn_hip.HostFree(host));
}

static quern_status pin_in_place(void *device, void *host, uint64_t bytes) {
    return qn_hip_check(WITHIN(device, qn_hip.HostRegister(host, bytes, qn_hipHostRegisterPortable)),
                        "pin host memory");
}

static void unpin_in_place(void *device, void *host) {
    WITHIN(device, qn_hip.HostUnregister(host));
}

static quern_status set_up(struct hip *hip) {
    void *table = NULL;
    QN_TRY(allocate(hip, QK_MAX_TABLE_BYTES, &table));
    hip->table = table;
    return qn_table_ring_open(&hip->ring, &qn_backend_hip, hip, true);
}

static quern_status open_device(unsigned index, struct qn_threads *threads, void **device) {
    (void)threads;
    struct hip *hip = calloc(1, sizeof *hip);
    QN_ALLOCATED(hip);
    hip->card = (int)index;
    QN_TRY_OR(set_up(hip), close_device(hip));
    *device = hip;
    return QUERN_OK;
}

static quern_status upload(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes) {
    return qn_hip_check(
        WITHIN(device, qn_hip.MemcpyAsync(qn_address(to), from, bytes, qn_hipMemcpyHostToDevice, stream)),
        "upload");
}

static quern_status download(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes) {
    return qn_hip_check(
        WITHIN(device, qn_hip.MemcpyAsync(to, qn_address(from), bytes, qn_hipMemcpyDeviceToHost, stream)),
        "download");
}

static quern_status copy(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes) {
    return qn_hip_check(WITHIN(device, qn_hip.MemcpyAsync(qn_address(to), qn_address(from), bytes,
                                                          qn_hipMemcpyDeviceToDevice, stream)),
                        "copy");
}

/* A process has one address space for all its cards, and HIP finds a pointer's own. */
static quern_status copy_from_peer(void *device, void *stream, struct qn_span to, void *peer,
                                   struct qn_span from, uint64_t bytes) {
    (void)peer;
    return copy(device, stream, to, from, bytes);
}

static quern_status fill(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes) {
    return qn_hip_check(WITHIN(device, qn_hip.MemsetAsync(qn_address(to), value, bytes, stream)), "fill");
}

struct code {
    qn_hip_module module;
    qn_hip_function functions[]; /* each found at its first launch */
};

static quern_status load(void *device, const quern_module *module, const quern_image *image, void **loaded) {
    struct code *code = calloc(1, sizeof *code + module->entry_count * sizeof(qn_hip_function));
    QN_ALLOCATED(code);
    const unsigned result = WITHIN(device, qn_hip.ModuleLoadData(&code->module, image->start));
    if (result == qn_hipSuccess)
        *loaded = code;
    else
        free(code);
    return qn_hip_check(result, "load this build's code for the card (update ROCm)");
}

static void unload(void *device, void *code) {
    WITHIN(device, qn_hip.ModuleUnload(((struct code *)code)->module));
    free(code);
}

/* ROCm 5 takes a kernel's arguments only as one block, through `extra`. */
static quern_status launch_within(struct hip *hip, qn_hip_stream stream, const struct qn_launch *work) {
    struct code *code = work->code;
    qn_hip_function *function = &code->functions[work->kernel->index];
    if (!*function)
        QN_TRY(qn_hip_check(qn_hip.ModuleGetFunction(function, code->module,
                                                     work->kernel->module->entries[work->kernel->index]),
                            "load a kernel"));
    struct {
        struct qk_frame frame;
        unsigned char args[QK_MAX_ARGS_BYTES];
    } block = {.frame = {.table = hip->table, .groups = work->groups, .items = work->items}};
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        block.frame.buffers[k] = qn_address(work->buffers[k]);
    memcpy(block.args, work->args, work->args_bytes);
    size_t bytes = sizeof block.frame + work->args_bytes;
    void *extra[] = {QN_HIP_LAUNCH_PARAM_BUFFER_POINTER, &block, QN_HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     QN_HIP_LAUNCH_PARAM_END};
    while (block.frame.first_group < work->groups) {
        const uint32_t part =
            (uint32_t)qn_min(work->groups - block.frame.first_group, UINT32_MAX / work->items);
        QN_TRY(qn_hip_check(qn_hip.ModuleLaunchKernel(*function, part, 1, 1, work->items, 1, 1,
                                                      work->shared_bytes, stream, NULL, extra),
                            "launch a kernel"));
        block.frame.first_group += part;
    }
    return QUERN_OK;
}

static quern_status launch(void *device, void *stream, const struct qn_launch *work) {
    struct hip *hip = device;
    QN_TRY(qn_table_ring_upload(&hip->ring, stream, hip->table, work));
    QN_TRY(make_current(device));
    const quern_status status = launch_within(device, stream, work);
    restore_current(device);
    return status;
}

static quern_status stream_create(void *device, void **stream) {
    return qn_hip_check(
        WITHIN(device, qn_hip.StreamCreateWithFlags((qn_hip_stream *)stream, qn_hipStreamNonBlocking)),
        "make a stream");
}

static quern_status event_create(void *device, void **event) {
    return qn_hip_check(WITHIN(device, qn_hip.EventCreate((qn_hip_event *)event)), "make an event");
}

/* ROCm 5 keeps this as the thread's last error, which a host program would take for its own. */
static bool is_pending(unsigned result) {
    if (result == qn_hipErrorNotReady)
        qn_hip.GetLastError();
    return result == qn_hipErrorNotReady;
}

#define DRIVER(name) qn_hip.name
#define CHECK qn_hip_check
#define IS_PENDING is_pending
#define STREAM qn_hip_stream
#define RESULT unsigned
#include "backends/card_entries.h"

const struct qn_backend qn_backend_hip = {
    .name = "hip",
    .count = qn_hip_count,
    .describe = qn_hip_describe,
    .compile = qn_hip_compile,
    CARD_ENTRIES,
};
