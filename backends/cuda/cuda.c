/* The CUDA back end, on the device's primary context. Each call makes that context current and then puts the
 * caller's back, so a host program that uses CUDA itself sees no change. */
#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "backends/table_ring.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/host.h"

#include <stdlib.h>

extern const struct qn_backend qn_backend_cuda;

struct cuda {
    int card;
    struct qn_device_facts facts;
    void *context;
    struct qn_threads *threads;
    uint64_t peers_asked; /* a bit for each card */
    struct qn_table_ring ring;
};

static void enter(void *device) {
    qn_cuda.cuCtxPushCurrent(((struct cuda *)device)->context);
}

static int leave(int result) {
    void *context = NULL;
    qn_cuda.cuCtxPopCurrent(&context);
    return result;
}

/* The result of a driver call made within the device's context. */
#define WITHIN(device, call) (enter(device), leave(call))

static quern_status make_current(void *device) {
    return qn_cuda_check(qn_cuda.cuCtxPushCurrent(((struct cuda *)device)->context), "select the card");
}

static void restore_current(void *device) {
    (void)device;
    leave(CU_SUCCESS);
}

static void close_device(void *device) {
    struct cuda *cuda = device;
    qn_table_ring_close(&cuda->ring);
    if (cuda->context)
        qn_cuda.cuDevicePrimaryCtxRelease(cuda->card);
    free(cuda);
}

static quern_status set_up(struct cuda *cuda, unsigned index) {
    void *context = NULL;
    QN_TRY(qn_cuda_describe(index, &cuda->facts));
    QN_TRY(qn_cuda_check(qn_cuda.cuDeviceGet(&cuda->card, (int)index), "find the card"));
    QN_TRY(qn_cuda_check(qn_cuda.cuDevicePrimaryCtxRetain(&context, cuda->card), "open the card"));
    cuda->context = context;
    /* Not pinned: the driver gets so few bytes to the card sooner from ordinary memory. */
    return qn_table_ring_open(&cuda->ring, &qn_backend_cuda, cuda, false);
}

static quern_status open_device(unsigned index, struct qn_threads *threads, void **device) {
    struct cuda *cuda = calloc(1, sizeof *cuda);
    QN_ALLOCATED(cuda);
    cuda->threads = threads;
    QN_TRY_OR(set_up(cuda, index), close_device(cuda));
    *device = cuda;
    return QUERN_OK;
}

/* An integrated GPU's driver leaves the page cache out of its figure, though an allocation reclaims it. */
static quern_status free_bytes(void *device, uint64_t *bytes) {
    const struct qn_device_facts *facts = &((const struct cuda *)device)->facts;
    if (facts->shares_host_memory) {
        *bytes = qn_min(qn_host_memory("").available, facts->info.memory);
        return QUERN_OK;
    }
    size_t total = 0;
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemGetInfo(bytes, &total)), "read the free memory");
}

static quern_status allocate(void *device, uint64_t bytes, void **memory) {
    if (((const struct cuda *)device)->facts.shares_host_memory)
        QN_TRY(qn_host_admit(bytes));
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemAlloc(memory, bytes)), "allocate");
}

static void release(void *device, void *memory) {
    WITHIN(device, qn_cuda.cuMemFree(memory));
}

static quern_status pin_in_place(void *device, void *host, uint64_t bytes) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemHostRegister(host, bytes, CU_HOST_REGISTER_PORTABLE)),
                         "pin host memory");
}

static void unpin_in_place(void *device, void *host) {
    WITHIN(device, qn_cuda.cuMemHostUnregister(host));
}

/* Our own huge pages, touched by all cores, are pinned much sooner than cuMemHostAlloc's small ones. Whole
 * huge pages also keep two registered ranges from sharing a page. */
static quern_status pin(void *device, uint64_t bytes, void **host, void **handle) {
    *handle = NULL;
    bytes = qn_max(bytes, 2 << 20);
    QN_TRY(qn_host_allocate(((struct cuda *)device)->threads, bytes, host));
    QN_TRY_OR(pin_in_place(device, *host, bytes), free(*host));
    return QUERN_OK;
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    unpin_in_place(device, host);
    free(host);
}

static quern_status upload(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemcpyHtoDAsync(qn_address(to), from, bytes, stream)),
                         "upload");
}

static quern_status download(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemcpyDtoHAsync(to, qn_address(from), bytes, stream)),
                         "download");
}

static quern_status copy(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes) {
    return qn_cuda_check(
        WITHIN(device, qn_cuda.cuMemcpyDtoDAsync(qn_address(to), qn_address(from), bytes, stream)), "copy");
}

/* Without peer access, which two cards may not have, the driver stages the copy itself. */
static quern_status copy_from_peer(void *device, void *stream, struct qn_span to, void *peer,
                                   struct qn_span from, uint64_t bytes) {
    struct cuda *ours = device;
    const struct cuda *theirs = peer;
    const uint64_t card = (uint64_t)1 << (theirs->card & 63);
    if (theirs->card != ours->card && !(ours->peers_asked & card))
        WITHIN(device, qn_cuda.cuCtxEnablePeerAccess(theirs->context, 0));
    ours->peers_asked |= card;
    return qn_cuda_check(
        WITHIN(device, qn_cuda.cuMemcpyPeerAsync(qn_address(to), ours->context, qn_address(from),
                                                 theirs->context, bytes, stream)),
        "copy from another card");
}

static quern_status fill(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuMemsetD8Async(qn_address(to), value, bytes, stream)),
                         "fill");
}

struct code {
    void *module, *table; /* its qk_table */
    void *functions[];    /* each found at its first launch, since the driver loads it only then */
};

static void unload(void *device, void *loaded) {
    struct code *code = loaded;
    if (code->module)
        WITHIN(device, qn_cuda.cuModuleUnload(code->module));
    free(code);
}

static quern_status load(void *device, const quern_module *module, const quern_image *image, void **loaded) {
    struct code *code = calloc(1, sizeof *code + module->entry_count * sizeof *code->functions);
    QN_ALLOCATED(code);
    int result = WITHIN(device, qn_cuda.cuModuleLoadData(&code->module, image->start));
    if (result == CU_SUCCESS)
        result = WITHIN(device, qn_cuda.cuModuleGetGlobal(&code->table, NULL, code->module, "qk_table"));
    if (result == CU_SUCCESS)
        *loaded = code;
    else
        unload(device, code);
    return qn_cuda_check(
        result,
        "load this build's code for the card (update the driver, or add the card to QUERN_CUDA_TARGETS)");
}

static quern_status find_function(const struct cuda *cuda, struct code *code, const quern_kernel *kernel) {
    void *function = NULL;
    QN_TRY(qn_cuda_check(
        qn_cuda.cuModuleGetFunction(&function, code->module, kernel->module->entries[kernel->index]),
        "load a kernel"));
    QN_TRY(qn_cuda_check(
        qn_cuda.cuFuncSetAttribute(function, CU_FUNCTION_MAX_DYNAMIC_SHARED, (int)cuda->facts.shared_bytes),
        "give a kernel its shared memory"));
    code->functions[kernel->index] = function;
    return QUERN_OK;
}

static quern_status launch_within(struct cuda *cuda, void *stream, const struct qn_launch *work) {
    struct code *code = work->code;
    if (!code->functions[work->kernel->index])
        QN_TRY(find_function(cuda, code, work->kernel));
    QN_TRY(qn_table_ring_upload(&cuda->ring, stream, code->table, work));
    void *buffers[QK_MAX_BUFFERS];
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        buffers[k] = qn_address(work->buffers[k]);
    void *parameters[] = {(void *)buffers, (void *)work->args};
    return qn_cuda_check(qn_cuda.cuLaunchKernel(code->functions[work->kernel->index], work->groups, 1, 1,
                                                work->items, 1, 1, work->shared_bytes, stream, parameters,
                                                NULL),
                         "launch a kernel");
}

static quern_status launch(void *device, void *stream, const struct qn_launch *work) {
    QN_TRY(make_current(device));
    const quern_status status = launch_within(device, stream, work);
    restore_current(device);
    return status;
}

static quern_status stream_create(void *device, void **stream) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING)),
                         "make a stream");
}

static quern_status event_create(void *device, void **event) {
    return qn_cuda_check(WITHIN(device, qn_cuda.cuEventCreate(event, 0)), "make an event");
}

#define DRIVER(name) qn_cuda.cu##name
#define CHECK qn_cuda_check
#define IS_PENDING(result) ((result) == CU_ERROR_NOT_READY)
#define STREAM void *
#define RESULT int
#include "backends/card_entries.h"

const struct qn_backend qn_backend_cuda = {
    .name = "cuda",
    .count = qn_cuda_count,
    .describe = qn_cuda_describe,
    .compile = qn_cuda_compile,
    CARD_ENTRIES,
};
