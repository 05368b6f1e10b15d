/* The part of OpenCL 1.2 that the back end uses, so that the build needs no header. Names are Khronos's, with
 * QN_CL_ for CL_; tests/backends/headers/opencl.c compares these lists with <CL/cl.h>. */
#ifndef QN_OPENCL_API_H
#define QN_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the standard's own tags */
typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* clang-format off */
#define QN_CL_CONSTANTS(X) \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(OUT_OF_RESOURCES, -5) \
    X(OUT_OF_HOST_MEMORY, -6) \
    X(MAP_FAILURE, -12) \
    X(INVALID_BUFFER_SIZE, -61) \
    X(COMPLETE, 0) \
    X(DEVICE_TYPE_CPU, 2) \
    X(DEVICE_TYPE_GPU, 4) \
    X(DEVICE_TYPE_ACCELERATOR, 8) \
    X(QUEUE_PROFILING_ENABLE, 2) \
    X(MEM_READ_WRITE, 1) \
    X(MEM_READ_ONLY, 4) \
    X(MEM_ALLOC_HOST_PTR, 16) \
    X(MAP_WRITE_INVALIDATE_REGION, 4) \
    X(PLATFORM_VERSION, 0x0901) \
    X(PLATFORM_NAME, 0x0902) \
    X(DEVICE_TYPE, 0x1000) \
    X(DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(DEVICE_MAX_WORK_ITEM_SIZES, 0x1005) \
    X(DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(DEVICE_AVAILABLE, 0x1027) \
    X(DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(DEVICE_NAME, 0x102B) \
    X(DEVICE_VENDOR, 0x102C) \
    X(DRIVER_VERSION, 0x102D) \
    X(DEVICE_PROFILE, 0x102E) \
    X(DEVICE_VERSION, 0x102F) \
    X(DEVICE_EXTENSIONS, 0x1030) \
    X(DEVICE_PLATFORM, 0x1031) \
    X(DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035) \
    X(CONTEXT_PLATFORM, 0x1084) \
    X(PROGRAM_BINARY_SIZES, 0x1165) \
    X(PROGRAM_BINARIES, 0x1166) \
    X(PROGRAM_BUILD_LOG, 0x1183) \
    X(KERNEL_WORK_GROUP_SIZE, 0x11B0) \
    X(KERNEL_LOCAL_MEM_SIZE, 0x11B2) \
    X(EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) \
    X(PROFILING_COMMAND_END, 0x1283) \
    X(DEVICE_UUID_KHR, 0x106A) \
    X(DEVICE_PCI_BUS_INFO_KHR, 0x410F) \
    X(DEVICE_WARP_SIZE_NV, 0x4003) \
    X(DEVICE_WAVEFRONT_WIDTH_AMD, 0x4043)

/* How each enqueueing function ends: the events to wait for, and the event that it gives. */
#define QN_CL_EVENTS uint32_t, const cl_event *, cl_event *
/* How each query ends: what to tell, the room for it, where to put it, and its size. */
#define QN_CL_QUERY uint32_t, size_t, void *, size_t *

/* X(result, name after "cl", parameters) */
#define QN_CL_FUNCTIONS(X) \
    X(int32_t, GetPlatformIDs, (uint32_t, cl_platform_id *, uint32_t *)) \
    X(int32_t, GetPlatformInfo, (cl_platform_id, QN_CL_QUERY)) \
    X(int32_t, GetDeviceIDs, (cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *)) \
    X(int32_t, GetDeviceInfo, (cl_device_id, QN_CL_QUERY)) \
    X(cl_context, CreateContext, (const intptr_t *, uint32_t, const cl_device_id *, \
                                  void (*)(const char *, const void *, size_t, void *), void *, int32_t *)) \
    X(int32_t, ReleaseContext, (cl_context)) \
    X(cl_command_queue, CreateCommandQueue, (cl_context, cl_device_id, uint64_t, int32_t *)) \
    X(int32_t, ReleaseCommandQueue, (cl_command_queue)) \
    X(int32_t, Flush, (cl_command_queue)) \
    X(int32_t, Finish, (cl_command_queue)) \
    X(cl_mem, CreateBuffer, (cl_context, uint64_t, size_t, void *, int32_t *)) \
    X(void *, GetExtensionFunctionAddressForPlatform, (cl_platform_id, const char *)) \
    X(int32_t, ReleaseMemObject, (cl_mem)) \
    X(void *, EnqueueMapBuffer, (cl_command_queue, cl_mem, uint32_t, uint64_t, size_t, size_t, QN_CL_EVENTS, \
                                 int32_t *)) \
    X(int32_t, EnqueueUnmapMemObject, (cl_command_queue, cl_mem, void *, QN_CL_EVENTS)) \
    X(int32_t, EnqueueWriteBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, const void *, \
                                    QN_CL_EVENTS)) \
    X(int32_t, EnqueueReadBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, void *, QN_CL_EVENTS)) \
    X(int32_t, EnqueueCopyBuffer, (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, QN_CL_EVENTS)) \
    X(int32_t, EnqueueFillBuffer, (cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, \
                                   QN_CL_EVENTS)) \
    X(cl_program, CreateProgramWithSource, (cl_context, uint32_t, const char **, const size_t *, int32_t *)) \
    X(cl_program, CreateProgramWithBinary, (cl_context, uint32_t, const cl_device_id *, const size_t *, \
                                            const unsigned char **, int32_t *, int32_t *)) \
    X(int32_t, BuildProgram, (cl_program, uint32_t, const cl_device_id *, const char *, \
                              void (*)(cl_program, void *), void *)) \
    X(int32_t, GetProgramInfo, (cl_program, QN_CL_QUERY)) \
    X(int32_t, GetProgramBuildInfo, (cl_program, cl_device_id, QN_CL_QUERY)) \
    X(int32_t, ReleaseProgram, (cl_program)) \
    X(cl_kernel, CreateKernel, (cl_program, const char *, int32_t *)) \
    X(int32_t, GetKernelWorkGroupInfo, (cl_kernel, cl_device_id, QN_CL_QUERY)) \
    X(int32_t, ReleaseKernel, (cl_kernel)) \
    X(int32_t, SetKernelArg, (cl_kernel, uint32_t, size_t, const void *)) \
    X(int32_t, EnqueueNDRangeKernel, (cl_command_queue, cl_kernel, uint32_t, const size_t *, const size_t *, \
                                      const size_t *, QN_CL_EVENTS)) \
    X(int32_t, EnqueueMarkerWithWaitList, (cl_command_queue, QN_CL_EVENTS)) \
    X(int32_t, EnqueueBarrierWithWaitList, (cl_command_queue, QN_CL_EVENTS)) \
    X(int32_t, WaitForEvents, (uint32_t, const cl_event *)) \
    X(int32_t, GetEventInfo, (cl_event, QN_CL_QUERY)) \
    X(int32_t, SetEventCallback, (cl_event, int32_t, void (*)(cl_event, int32_t, void *), void *)) \
    X(int32_t, GetEventProfilingInfo, (cl_event, QN_CL_QUERY)) \
    X(int32_t, ReleaseEvent, (cl_event))
/* clang-format on */

#define QN_CL_CONSTANT(name, value) QN_CL_##name = (value),
enum { QN_CL_CONSTANTS(QN_CL_CONSTANT) };

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define QN_CL_POINTER(result, name, parameters) result(*name) parameters;
struct qn_cl_functions {
    QN_CL_FUNCTIONS(QN_CL_POINTER)
};

#endif
