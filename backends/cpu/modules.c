/* The code is linked in: a module's image is an array of its kernels' functions. */
#include "backends/cpu/modules.h"

quern_status qn_cpu_load(void *device, const quern_module *module, const quern_image *image, void **code) {
    (void)device, (void)module;
    *code = (void *)image->start;
    return QUERN_OK;
}

void qn_cpu_unload(void *device, void *code) {
    (void)device, (void)code;
}

quern_status qn_cpu_find_kernel(void *code, const quern_kernel *kernel, qn_cpu_kernel **function) {
    *function = ((qn_cpu_kernel *const *)code)[kernel->index];
    return QUERN_OK;
}
