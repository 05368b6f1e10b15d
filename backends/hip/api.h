/* The part of the HIP runtime that the back end uses, which is alike in ROCm 5, 6 and 7, so that the build
 * needs no header. Names are AMD's, with qn_hip for hip; tests/backends/headers/hip.c compares these lists
 * with <hip/hip_runtime_api.h>. */
#ifndef QN_HIP_API_H
#define QN_HIP_API_H

#include <stddef.h>

typedef struct ihipStream_t *qn_hip_stream;
typedef struct ihipEvent_t *qn_hip_event;
typedef struct ihipModule_t *qn_hip_module;
typedef struct ihipModuleSymbol_t *qn_hip_function;
typedef void (*qn_hip_callback)(qn_hip_stream stream, unsigned status, void *user);
struct hipDeviceProp_t;
struct hipUUID_t; /* 16 bytes */

/* clang-format off */
#define QN_HIP_CONSTANTS(X) \
    X(Success, 0) \
    X(ErrorOutOfMemory, 2) \
    X(ErrorNoDevice, 100) \
    X(ErrorNotReady, 600) \
    X(MemcpyHostToDevice, 1) \
    X(MemcpyDeviceToHost, 2) \
    X(MemcpyDeviceToDevice, 3) \
    X(DeviceAttributeMaxThreadsPerBlock, 56) \
    X(DeviceAttributeMultiprocessorCount, 63) \
    X(DeviceAttributeMaxSharedMemoryPerBlock, 74) \
    X(DeviceAttributeWarpSize, 87) \
    X(HostMallocDefault, 0) \
    X(HostRegisterPortable, 1) \
    X(StreamNonBlocking, 1)

/* The words of hipModuleLaunchKernel's `extra`. */
#define QN_HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define QN_HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define QN_HIP_LAUNCH_PARAM_END ((void *)3)

/* X(result, name after "hip", parameters). An enum is passed as the unsigned that it is. */
#define QN_HIP_FUNCTIONS(X) \
    X(const char *, GetErrorString, (unsigned error)) \
    X(unsigned, GetLastError, (void)) \
    X(unsigned, RuntimeGetVersion, (int *version)) \
    X(unsigned, GetDeviceCount, (int *count)) \
    X(unsigned, GetDevice, (int *card)) \
    X(unsigned, SetDevice, (int card)) \
    X(unsigned, GetDeviceProperties, (struct hipDeviceProp_t *properties, int card)) \
    X(unsigned, DeviceGetName, (char *name, int capacity, int card)) \
    X(unsigned, DeviceGetAttribute, (int *value, unsigned attribute, int card)) \
    X(unsigned, DeviceGetUuid, (struct hipUUID_t *uuid, int card)) \
    X(unsigned, DeviceGetPCIBusId, (char *address, int capacity, int card)) \
    X(unsigned, DeviceTotalMem, (size_t *bytes, int card)) \
    X(unsigned, MemGetInfo, (size_t *free_bytes, size_t *total_bytes)) \
    X(unsigned, Malloc, (void **memory, size_t bytes)) \
    X(unsigned, Free, (void *memory)) \
    X(unsigned, HostMalloc, (void **host, size_t bytes, unsigned flags)) \
    X(unsigned, HostFree, (void *host)) \
    X(unsigned, HostRegister, (void *host, size_t bytes, unsigned flags)) \
    X(unsigned, HostUnregister, (void *host)) \
    X(unsigned, MemcpyAsync, (void *to, const void *from, size_t bytes, unsigned kind, qn_hip_stream stream)) \
    X(unsigned, MemsetAsync, (void *to, int value, size_t bytes, qn_hip_stream stream)) \
    X(unsigned, ModuleLoadData, (qn_hip_module *module, const void *image)) \
    X(unsigned, ModuleUnload, (qn_hip_module module)) \
    X(unsigned, ModuleGetFunction, (qn_hip_function *function, qn_hip_module module, const char *name)) \
    X(unsigned, ModuleLaunchKernel, (qn_hip_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
                                     unsigned block_x, unsigned block_y, unsigned block_z, \
                                     unsigned shared_bytes, qn_hip_stream stream, void **parameters, void **extra)) \
    X(unsigned, StreamCreateWithFlags, (qn_hip_stream *stream, unsigned flags)) \
    X(unsigned, StreamDestroy, (qn_hip_stream stream)) \
    X(unsigned, StreamSynchronize, (qn_hip_stream stream)) \
    X(unsigned, StreamWaitEvent, (qn_hip_stream stream, qn_hip_event event, unsigned flags)) \
    X(unsigned, StreamAddCallback, (qn_hip_stream stream, qn_hip_callback callback, void *user, unsigned flags)) \
    X(unsigned, EventCreate, (qn_hip_event *event)) \
    X(unsigned, EventDestroy, (qn_hip_event event)) \
    X(unsigned, EventRecord, (qn_hip_event event, qn_hip_stream stream)) \
    X(unsigned, EventQuery, (qn_hip_event event)) \
    X(unsigned, EventSynchronize, (qn_hip_event event)) \
    X(unsigned, EventElapsedTime, (float *milliseconds, qn_hip_event start, qn_hip_event end))
/* clang-format on */

#define QN_HIP_CONSTANT(name, value) qn_hip##name = (value),
enum { QN_HIP_CONSTANTS(QN_HIP_CONSTANT) };

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define QN_HIP_POINTER(result, name, parameters) result(*name) parameters;
struct qn_hip_functions {
    QN_HIP_FUNCTIONS(QN_HIP_POINTER)
};

/* Room for a hipDeviceProp_t of any version. */
enum { QN_HIP_PROPERTIES_BYTES = 8192 };

#endif
