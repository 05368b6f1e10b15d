/* What the files of the OpenCL back end share. */
#ifndef QN_OPENCL_OPENCL_H
#define QN_OPENCL_OPENCL_H

#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "support/error.h"

enum { QN_CL_LOG_MAX_ITEMS = 8, QN_CL_MAX_ITEMS = 1 << QN_CL_LOG_MAX_ITEMS };

/* devices.c */

/* The ICD loader's functions, once qn_cl_count has succeeded. */
extern struct qn_cl_functions qn_cl;

/* A device, and the names of it and its driver. */
struct qn_cl_identity {
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[128], platform_version[256], name[128], version[256], driver_version[128];
    uint32_t local_bytes;
    bool is_gpu;
    bool serial; /* one work-item runs a whole group: see QK_ROLLED in language.h */
    bool is_oclgrind;
    bool takes_ptx; /* NVIDIA's own driver */
};

quern_status qn_cl_count(unsigned *devices);
quern_status qn_cl_describe(unsigned index, struct qn_device_facts *facts);
void qn_cl_identify(unsigned index, struct qn_cl_identity *identity);

/* Turns a driver's code into a status. `doing` completes "OpenCL could not". */
static inline quern_status qn_cl_check(int32_t code, const char *doing) {
    return code == 0 ? QUERN_OK : qn_fail(QUERN_DEVICE, "OpenCL could not %s (error %d)", doing, code);
}

/* program.c */

/* Builds a module for the context's one device, or takes it from the cache. A work-item will run up to `fold`
 * items. QUERN_INVALID if the text does not compile. */
quern_status qn_cl_build(cl_context context, const struct qn_cl_identity *identity, const char *name,
                         const char *text, unsigned fold, cl_program *program);

/* NVIDIA's compiler ignores #line, and counts the lines of all that it was given. This copies its log with
 * the places that the module's text names; or gives NULL. The caller frees it. */
char *qn_cl_place_errors(const char *log, const char *text);

/* kernels.c */

struct qn_cl_kernel {
    cl_kernel handle;
    unsigned fold;        /* the most items that one work-item runs: see QK_FOLD in language.h */
    size_t work_items;    /* the most that the driver lets it have in a group */
    uint64_t local_bytes; /* that it takes before any shared memory */
};

/* The vtable's `load` and `unload`. A module is built at its first launch, which tells the fold. */
quern_status qn_cl_load(void *device, const quern_module *module, const quern_image *image, void **loaded);
void qn_cl_unload(void *device, void *loaded);

/* Finds or builds the launch's kernel, folded if the driver allows it fewer work-items than the launch has
 * items. */
quern_status qn_cl_find_kernel(cl_context context, const struct qn_cl_identity *identity,
                               const struct qn_launch *launch, const struct qn_cl_kernel **kernel);

#endif
