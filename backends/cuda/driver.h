/* The part of the CUDA driver API that we use, declared here so that no toolkit header is needed. Handles are
 * pointers, and a CUdeviceptr is passed as the pointer that it is. */
#ifndef QN_CUDA_DRIVER_H
#define QN_CUDA_DRIVER_H

#include "backends/backend.h"

enum {
    CU_SUCCESS = 0,
    CU_ERROR_OUT_OF_MEMORY = 2,
    CU_ERROR_NOT_INITIALIZED = 3,
    CU_ERROR_NO_DEVICE = 100,
    CU_ERROR_CONTAINED = 226,
    CU_ERROR_NOT_READY = 600,
    CU_ERROR_ILLEGAL_ADDRESS = 700,
    CU_ERROR_LAUNCH_TIMEOUT = 702,
    CU_ERROR_ASSERT = 710,
    CU_ERROR_HARDWARE_STACK = 714,
    CU_ERROR_ILLEGAL_INSTRUCTION = 715,
    CU_ERROR_MISALIGNED_ADDRESS = 716,
    CU_ERROR_INVALID_ADDRESS_SPACE = 717,
    CU_ERROR_INVALID_PC = 718,
    CU_ERROR_LAUNCH_FAILED = 719,
    CU_ERROR_TENSOR_MEMORY_LEAK = 721,
    CU_ERROR_MPS_CLIENT_TERMINATED = 810,
    CU_ERROR_EXTERNAL_DEVICE = 911,

    CU_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_ATTRIBUTE_WARP_SIZE = 10,
    CU_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_ATTRIBUTE_INTEGRATED = 18,
    CU_ATTRIBUTE_CAPABILITY_MAJOR = 75,
    CU_ATTRIBUTE_CAPABILITY_MINOR = 76,
    CU_ATTRIBUTE_SHARED_PER_MULTIPROCESSOR = 81,
    CU_ATTRIBUTE_SINGLE_TO_DOUBLE_RATIO = 87,
    CU_ATTRIBUTE_SHARED_PER_BLOCK_OPTIN = 97,

    CU_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    CU_STREAM_NON_BLOCKING = 1,
    CU_HOST_REGISTER_PORTABLE = 1,
};

/* X(name, version suffix, parameters) */
#define QN_CUDA_FUNCTIONS(X)                                                                                 \
    X(cuInit, "", (unsigned flags))                                                                          \
    X(cuDriverGetVersion, "", (int *version))                                                                \
    X(cuGetErrorString, "", (int error, const char **text))                                                  \
    X(cuDeviceGetCount, "", (int *count))                                                                    \
    X(cuDeviceGet, "", (int *device, int ordinal))                                                           \
    X(cuDeviceGetName, "", (char *name, int capacity, int device))                                           \
    X(cuDeviceGetAttribute, "", (int *value, int attribute, int device))                                     \
    X(cuDeviceGetUuid, "_v2", (uint8_t *uuid, int device))                                                   \
    X(cuDeviceGetPCIBusId, "", (char *address, int capacity, int device))                                    \
    X(cuDeviceTotalMem, "_v2", (size_t *bytes, int device))                                                  \
    X(cuDevicePrimaryCtxRetain, "", (void **context, int device))                                            \
    X(cuDevicePrimaryCtxRelease, "_v2", (int device))                                                        \
    X(cuCtxPushCurrent, "_v2", (void *context))                                                              \
    X(cuCtxPopCurrent, "_v2", (void **context))                                                              \
    X(cuMemGetInfo, "_v2", (size_t *free_bytes, size_t *total_bytes))                                        \
    X(cuMemAlloc, "_v2", (void **memory, size_t bytes))                                                      \
    X(cuMemFree, "_v2", (void *memory))                                                                      \
    X(cuMemHostRegister, "_v2", (void *host, size_t bytes, unsigned flags))                                  \
    X(cuMemHostUnregister, "", (void *host))                                                                 \
    X(cuMemcpyHtoDAsync, "_v2", (void *to, const void *from, size_t bytes, void *stream))                    \
    X(cuMemcpyDtoHAsync, "_v2", (void *to, void *from, size_t bytes, void *stream))                          \
    X(cuMemcpyPeerAsync, "",                                                                                 \
      (void *to, void *to_context, void *from, void *from_context, size_t bytes, void *stream))              \
    X(cuCtxEnablePeerAccess, "", (void *peer_context, unsigned flags))                                       \
    X(cuMemcpyDtoDAsync, "_v2", (void *to, void *from, size_t bytes, void *stream))                          \
    X(cuMemsetD8Async, "", (void *to, unsigned char value, size_t bytes, void *stream))                      \
    X(cuModuleLoadData, "", (void **module, const void *image))                                              \
    X(cuModuleUnload, "", (void *module))                                                                    \
    X(cuModuleGetFunction, "", (void **function, void *module, const char *name))                            \
    X(cuModuleGetGlobal, "_v2", (void **memory, size_t *bytes, void *module, const char *name))              \
    X(cuFuncSetAttribute, "", (void *function, int attribute, int value))                                    \
    X(cuLaunchKernel, "",                                                                                    \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,                  \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters,           \
       void **extra))                                                                                        \
    X(cuStreamCreate, "", (void **stream, unsigned flags))                                                   \
    X(cuStreamDestroy, "_v2", (void *stream))                                                                \
    X(cuStreamSynchronize, "", (void *stream))                                                               \
    X(cuStreamWaitEvent, "", (void *stream, void *event, unsigned flags))                                    \
    X(cuStreamAddCallback, "",                                                                               \
      (void *stream, void (*callback)(void *, int, void *), void *user, unsigned flags))                     \
    X(cuEventCreate, "", (void **event, unsigned flags))                                                     \
    X(cuEventDestroy, "_v2", (void *event))                                                                  \
    X(cuEventRecord, "", (void *event, void *stream))                                                        \
    X(cuEventQuery, "", (void *event))                                                                       \
    X(cuEventSynchronize, "", (void *event))                                                                 \
    X(cuEventElapsedTime, "", (float *milliseconds, void *start, void *end))

struct qn_cuda_driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define QN_CUDA_POINTER(name, suffix, parameters) int(*name) parameters;
    QN_CUDA_FUNCTIONS(QN_CUDA_POINTER)
};

/* Filled, once, by a qn_cuda_count that succeeds. */
extern struct qn_cuda_driver qn_cuda;

quern_status qn_cuda_count(unsigned *devices);
quern_status qn_cuda_describe(unsigned index, struct qn_device_facts *facts);

/* A driver's result as a status, with "could not `doing`" as its message. */
quern_status qn_cuda_check(int result, const char *doing);

#endif
