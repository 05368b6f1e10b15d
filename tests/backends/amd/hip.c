/* The functions of backends/hip/api.h, for one card of the target that QUERN_AMD_TARGET names. Its memory is
 * the host's, each call ends its work before it returns, and an event is a time. */
#include "backends/hip/api.h"
#include "tests/backends/amd/memory.h"
#include "tests/backends/amd/module.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DECLARE(result, name, parameters) __attribute__((visibility("default"))) result hip##name parameters;
QN_HIP_FUNCTIONS(DECLARE)

/* hipError_t's that the back end does not name. */
enum {
    INVALID_VALUE = 1,
    INVALID_DEVICE = 101,
    NO_BINARY = 209,
    NOT_FOUND = 500,
    ALREADY_REGISTERED = 712,
    NOT_REGISTERED = 713
};

enum { COMPUTE_UNITS = 2, MOST_JUNK_BYTES = 1 << 24 };
static const size_t memory_bytes = (size_t)4 << 30;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t allocated_bytes;

/* Runs the statement that follows with the lock held. */
#define LOCKED for (int held = pthread_mutex_lock(&lock) + 1; held; held = pthread_mutex_unlock(&lock) & 0)

static char target[NAME_BYTES];
static unsigned generation;

__attribute__((constructor)) static void choose_target(void) {
    const char *name = getenv("QUERN_AMD_TARGET");
    snprintf(target, sizeof target, "%s", name ? name : "gfx942");
    generation = target[3] == '9' ? 9 : 10 + (unsigned)(target[4] - '0');
}

const char *target_name(void) {
    return target;
}

unsigned target_generation(void) {
    return generation;
}

/* The signatures are HIP's, and one card that works at once has no use for most of their parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

const char *hipGetErrorString(unsigned error) {
    return error == qn_hipErrorOutOfMemory ? "out of memory"
           : error == NO_BINARY            ? "no kernel image is available for execution on the device"
           : error == NOT_FOUND            ? "named symbol not found"
                                           : "invalid argument";
}

#define SUCCEEDS(name, parameters, effect)                                                                   \
    unsigned hip##name parameters {                                                                          \
        effect;                                                                                              \
        return qn_hipSuccess;                                                                                \
    }

enum { PAST_THE_NAME = 400 }; /* a place in hipDeviceProp_t */

/* clang-format off */
SUCCEEDS(GetLastError, (void), )
SUCCEEDS(RuntimeGetVersion, (int *version), *version = 60200000)
SUCCEEDS(GetDeviceCount, (int *count), *count = 1)
SUCCEEDS(GetDevice, (int *card), *card = 0)
SUCCEEDS(GetDeviceProperties, (struct hipDeviceProp_t *properties, int card),
         sprintf((char *)properties + PAST_THE_NAME, "%s:xnack-", target))
SUCCEEDS(DeviceGetName, (char *name, int capacity, int card), snprintf(name, (size_t)capacity, "AMD interpreter"))
SUCCEEDS(DeviceGetUuid, (struct hipUUID_t *uuid, int card), memset(uuid, '1', 16))
SUCCEEDS(DeviceGetPCIBusId, (char *address, int capacity, int card), snprintf(address, (size_t)capacity, "0000:01:00.0"))
SUCCEEDS(DeviceTotalMem, (size_t *bytes, int card), *bytes = memory_bytes)
SUCCEEDS(StreamCreateWithFlags, (qn_hip_stream *stream, unsigned flags), *stream = allocate(1))
SUCCEEDS(StreamDestroy, (qn_hip_stream stream), free(stream))
SUCCEEDS(StreamSynchronize, (qn_hip_stream stream), )
SUCCEEDS(StreamWaitEvent, (qn_hip_stream stream, qn_hip_event event, unsigned flags), )
SUCCEEDS(StreamAddCallback, (qn_hip_stream stream, qn_hip_callback callback, void *user, unsigned flags),
         callback(stream, qn_hipSuccess, user))
SUCCEEDS(EventCreate, (qn_hip_event *event), *event = allocate(sizeof(struct timespec)))
SUCCEEDS(EventDestroy, (qn_hip_event event), free(event))
SUCCEEDS(EventRecord, (qn_hip_event event, qn_hip_stream stream), clock_gettime(CLOCK_MONOTONIC, (void *)event))
SUCCEEDS(EventQuery, (qn_hip_event event), )
SUCCEEDS(EventSynchronize, (qn_hip_event event), )
/* clang-format on */

unsigned hipEventElapsedTime(float *milliseconds, qn_hip_event start, qn_hip_event end) {
    const struct timespec *a = (void *)start, *b = (void *)end;
    *milliseconds = 1e3F * (float)(b->tv_sec - a->tv_sec) + 1e-6F * (float)(b->tv_nsec - a->tv_nsec);
    return qn_hipSuccess;
}

unsigned hipSetDevice(int card) {
    return card == 0 ? qn_hipSuccess : INVALID_DEVICE;
}

unsigned hipDeviceGetAttribute(int *value, unsigned attribute, int card) {
    *value = attribute == qn_hipDeviceAttributeMaxThreadsPerBlock        ? MAX_ITEMS
             : attribute == qn_hipDeviceAttributeMultiprocessorCount     ? COMPUTE_UNITS
             : attribute == qn_hipDeviceAttributeMaxSharedMemoryPerBlock ? SHARED_BYTES
             : attribute == qn_hipDeviceAttributeWarpSize                ? (generation == 9 ? 64 : 32)
                                                                         : 0;
    return *value ? qn_hipSuccess : INVALID_VALUE;
}

unsigned hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    *total_bytes = memory_bytes;
    LOCKED
    *free_bytes = memory_bytes - allocated_bytes;
    return qn_hipSuccess;
}

/* Memory starts as junk, as far as that is cheap. The bytes past its end keep the next block apart. */
static bool new_block(void **memory, size_t bytes) {
    if (posix_memalign(memory, 256, bytes + 256) != 0)
        return false;
    memset(*memory, JUNK, MIN(bytes, MOST_JUNK_BYTES));
    return memory_add(*memory, MAX(bytes, 1));
}

static size_t free_block(void *memory) {
    const size_t bytes = memory_remove(memory);
    if (memory && bytes == 0)
        stop("%p is freed, and is no allocation", memory);
    free(memory);
    return bytes;
}

unsigned hipMalloc(void **memory, size_t bytes) {
    unsigned result = qn_hipErrorOutOfMemory;
    LOCKED
    if (bytes <= memory_bytes - allocated_bytes && new_block(memory, bytes)) {
        allocated_bytes += MAX(bytes, 1);
        result = qn_hipSuccess;
    }
    return result;
}

unsigned hipFree(void *memory) {
    LOCKED
    allocated_bytes -= free_block(memory);
    return qn_hipSuccess;
}

unsigned hipHostMalloc(void **host, size_t bytes, unsigned flags) {
    bool made = false;
    LOCKED
    made = new_block(host, bytes);
    return made ? qn_hipSuccess : qn_hipErrorOutOfMemory;
}

unsigned hipHostFree(void *host) {
    LOCKED
    free_block(host);
    return qn_hipSuccess;
}

unsigned hipHostRegister(void *host, size_t bytes, unsigned flags) {
    bool added = false;
    LOCKED
    added = bytes > 0 && memory_add(host, bytes);
    return added ? qn_hipSuccess : ALREADY_REGISTERED;
}

unsigned hipHostUnregister(void *host) {
    size_t bytes = 0;
    LOCKED
    bytes = memory_remove(host);
    return bytes ? qn_hipSuccess : NOT_REGISTERED;
}

unsigned hipMemcpyAsync(void *to, const void *from, size_t bytes, unsigned kind, qn_hip_stream stream) {
    if (bytes > 0)
        LOCKED
    memmove(kind == qn_hipMemcpyDeviceToHost ? to : memory_at((u64)to, bytes),
            kind == qn_hipMemcpyHostToDevice ? from : memory_at((u64)from, bytes), bytes);
    return qn_hipSuccess;
}

unsigned hipMemsetAsync(void *to, int value, size_t bytes, qn_hip_stream stream) {
    if (bytes > 0)
        LOCKED
    memset(memory_at((u64)to, bytes), value, bytes);
    return qn_hipSuccess;
}

unsigned hipModuleLoadData(qn_hip_module *module, const void *image) {
    LOCKED
    *module = (qn_hip_module)module_load(image);
    return *module ? qn_hipSuccess : NO_BINARY;
}

unsigned hipModuleUnload(qn_hip_module module) {
    LOCKED
    module_unload((struct module *)module);
    return qn_hipSuccess;
}

unsigned hipModuleGetFunction(qn_hip_function *function, qn_hip_module module, const char *name) {
    const struct module *loaded = (struct module *)module;
    for (size_t k = 0; k < loaded->kernel_count; k++)
        if (strcmp(loaded->kernels[k].name, name) == 0) {
            *function = (qn_hip_function)&loaded->kernels[k];
            return qn_hipSuccess;
        }
    return NOT_FOUND;
}

/* Only launches like quern's: along one axis, with the arguments in one block. */
unsigned hipModuleLaunchKernel(qn_hip_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                               unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                               qn_hip_stream stream, void **parameters, void **extra) {
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || parameters || !extra ||
        extra[0] != QN_HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != QN_HIP_LAUNCH_PARAM_BUFFER_SIZE)
        return INVALID_VALUE;
    bool ran = false;
    LOCKED
    ran = dispatch((struct kernel *)function, grid_x, block_x, shared_bytes, extra[1], *(size_t *)extra[3]);
    return ran ? qn_hipSuccess : INVALID_VALUE;
}
// NOLINTEND(misc-unused-parameters)
