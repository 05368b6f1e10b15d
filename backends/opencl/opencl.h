/* What the files of the OpenCL back end share. */
#ifndef QN_OPENCL_OPENCL_H
#define QN_OPENCL_OPENCL_H

#include "backends/backend.h"
#include "backends/opencl/api.h"
#include "support/error.h"

/* devices.c */

/* The ICD loader's functions, once qn_cl_count has succeeded. */
extern struct qn_cl_functions qn_cl;

/* A device, and the names of it and its driver. */
struct qn_cl_identity {
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[128], platform_version[256], name[128], version[256], driver_version[128];
    bool is_gpu;
    bool serial;    /* one work-item runs a whole group: see QK_ROLLED in dialect.h */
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

/* Builds a module for the context's one device, or takes it from the cache. */
quern_status qn_cl_build(cl_context context, const struct qn_cl_identity *identity, const char *name,
                         const char *text, cl_program *program);

#endif
