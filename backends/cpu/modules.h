/* The CPU's modules: the vtable's `load` and `unload`, and the way to a kernel's function. */
#ifndef QN_CPU_MODULES_H
#define QN_CPU_MODULES_H

#include "backends/backend.h"
#include "backends/cpu/group.h"

quern_status qn_cpu_load(void *device, const quern_module *module, const quern_image *image, void **loaded);
void qn_cpu_unload(void *device, void *loaded);
quern_status qn_cpu_find_kernel(void *code, const quern_kernel *kernel, qn_cpu_kernel **function);

#endif
