/* Keeps a context's kernels, and fits each launch to its kernel's own limits. A driver tells those only once
 * the kernel is built, and on a small GPU one with many registers may have fewer work-items than the device
 * allows. */
#include "backends/opencl/opencl.h"
#include "support/bits.h"

#include <stdlib.h>

enum { FOLDS = QN_CL_LOG_MAX_ITEMS + 1 };

/* What has been built of a module, by the logarithm of the fold. */
struct code {
    const void *text;
    unsigned kernel_count;
    cl_program programs[FOLDS];
    struct qn_cl_kernel kernels[][FOLDS];
};

static quern_status make_kernel(cl_program program, cl_device_id device, const char *entry,
                                struct qn_cl_kernel *kernel) {
    int32_t code = 0;
    cl_kernel handle = qn_cl.CreateKernel(program, entry, &code);
    QN_TRY(qn_cl_check(code, "find a kernel"));
    code = qn_cl.GetKernelWorkGroupInfo(handle, device, QN_CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof kernel->work_items, &kernel->work_items, NULL);
    if (code == 0)
        code = qn_cl.GetKernelWorkGroupInfo(handle, device, QN_CL_KERNEL_LOCAL_MEM_SIZE,
                                            sizeof kernel->local_bytes, &kernel->local_bytes, NULL);
    if (code == 0)
        kernel->handle = handle;
    else
        qn_cl.ReleaseKernel(handle);
    return qn_cl_check(code, "read a kernel's limits");
}

/* Our own modules compile elsewhere, so a driver that refuses one is at fault. */
static quern_status blame(const quern_module *module, quern_status status) {
    if (status != QUERN_INVALID || module->is_users)
        return status;
    return qn_fail(QUERN_DEVICE, "update the OpenCL driver, or use another device: with it %s",
                   quern_error());
}

quern_status qn_cl_find_kernel(cl_context context, const struct qn_cl_identity *identity,
                               const struct qn_launch *launch, const struct qn_cl_kernel **kernel) {
    struct code *code = launch->code;
    const quern_module *module = launch->kernel->module;
    size_t work_items = QN_CL_MAX_ITEMS; /* that the last build allowed: folds that need more are not tried */
    for (unsigned log_fold = 0; log_fold <= QN_CL_LOG_MAX_ITEMS; log_fold++) {
        const unsigned fold = 1U << log_fold;
        const size_t needed = identity->serial ? 1 : qn_divide_up(launch->items, fold);
        if (needed > work_items)
            continue;
        cl_program *program = &code->programs[log_fold];
        struct qn_cl_kernel *candidate = &code->kernels[launch->kernel->index][log_fold];
        if (!*program)
            QN_TRY(blame(module, qn_cl_build(context, identity, module->name, code->text, fold, program)));
        if (!candidate->handle)
            QN_TRY(
                make_kernel(*program, identity->device, module->entries[launch->kernel->index], candidate));
        candidate->fold = fold;
        work_items = candidate->work_items;
        if (needed <= work_items) {
            *kernel = candidate;
            return QUERN_OK;
        }
    }
    return qn_fail(QUERN_DEVICE, "the OpenCL driver allows kernel %s no work-items; use another device",
                   launch->kernel->name);
}

quern_status qn_cl_load(void *device, const quern_module *module, const quern_image *image, void **loaded) {
    (void)device;
    struct code *code = *loaded = calloc(1, sizeof *code + module->entry_count * sizeof *code->kernels);
    QN_ALLOCATED(code);
    code->text = image->start;
    code->kernel_count = module->entry_count;
    return QUERN_OK;
}

void qn_cl_unload(void *device, void *loaded) {
    (void)device;
    struct code *code = loaded;
    for (size_t log_fold = 0; log_fold < FOLDS; log_fold++) {
        for (size_t i = 0; i < code->kernel_count; i++)
            if (code->kernels[i][log_fold].handle)
                qn_cl.ReleaseKernel(code->kernels[i][log_fold].handle);
        if (code->programs[log_fold])
            qn_cl.ReleaseProgram(code->programs[log_fold]);
    }
    free(code);
}
