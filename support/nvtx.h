/* How a profiler attaches to a user of NVTX 3, so that the build needs no header and any build can be
 * profiled. The profiler names its library in a variable. We call that library's initialiser, which asks us
 * for tables of slots, a table for each module of the API, and writes its functions there.
 * tests/backends/headers/nvtx.c compares this with <nvtx3/nvToolsExt.h>. */
#ifndef QN_SUPPORT_NVTX_H
#define QN_SUPPORT_NVTX_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define QN_NVTX_CONSTANTS(X) \
    X(VERSION, 3) \
    X(ETID_CALLBACKS, 1) \
    X(ETID_VERSIONINFO, 3) \
    X(CB_MODULE_CORE, 1) \
    X(CB_MODULE_SIZE, 7) \
    X(CBID_CORE_RangePushA, 9) \
    X(CBID_CORE_RangePop, 11) \
    X(CBID_CORE_SIZE, 16) \
    X(CBID_CUDA_SIZE, 9) \
    X(CBID_OPENCL_SIZE, 15) \
    X(CBID_CUDART_SIZE, 7) \
    X(CBID_CORE2_SIZE, 16) \
    X(CBID_SYNC_SIZE, 7)
/* clang-format on */

#define QN_NVTX_CONSTANT(name, value) QN_NVTX_##name = (value),
enum { QN_NVTX_CONSTANTS(QN_NVTX_CONSTANT) };

typedef void (*qn_nvtx_slot)(void);
typedef int qn_nvtx_initialiser(const void *(*export_table)(uint32_t id));

struct qn_nvtx_callbacks {
    size_t bytes;
    int (*module_table)(unsigned module, qn_nvtx_slot ***table, unsigned *size);
};

struct qn_nvtx_version {
    size_t bytes;
    uint32_t version, reserved;
    void (*set_profilers_version)(uint32_t version);
};

#endif
