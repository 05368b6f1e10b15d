/* A module that was built ahead of time is linked in, and its image is an array of its kernels' functions.
 * One from compile.c is the bytes of a shared library. That is loaded from a file in memory, so it runs on
 * hosts whose temporary folders allow no programs. */
#include "backends/cpu/modules.h"

#include "support/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct code {
    void *library;
    int file; /* stays open: dlopen would take another library at the same path for this one */
    qn_cpu_kernel *functions[];
};

static quern_status open_library(struct code *code, const quern_module *module, const quern_image *image) {
    const ssize_t bytes = (const char *)image->end - (const char *)image->start;
    code->file = memfd_create("quern-module", MFD_CLOEXEC);
    if (code->file < 0 || write(code->file, image->start, (size_t)bytes) != bytes)
        return qn_fail(QUERN_DEVICE, "cannot make a file in memory for the code of %s: %m", module->name);
    char name[256];
    snprintf(name, sizeof name, "/proc/self/fd/%d", code->file);
    code->library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!code->library)
        return qn_fail(QUERN_DEVICE, "cannot load the code of %s: %s", module->name, dlerror());
    for (unsigned k = 0; k < module->entry_count; k++) {
        snprintf(name, sizeof name, "qn_cpu_run_time_%s", module->entries[k]);
        const void *function = dlsym(code->library, name);
        memcpy((void *)&code->functions[k], (const void *)&function, sizeof function);
    }
    return QUERN_OK;
}

quern_status qn_cpu_load(void *device, const quern_module *module, const quern_image *image, void **loaded) {
    const size_t bytes = module->entry_count * sizeof(qn_cpu_kernel *);
    struct code *code = calloc(1, sizeof *code + bytes);
    QN_ALLOCATED(code);
    code->file = -1;
    if (image->end)
        QN_TRY_OR(open_library(code, module, image), qn_cpu_unload(device, code));
    else
        memcpy((void *)code->functions, image->start, bytes);
    *loaded = code;
    return QUERN_OK;
}

void qn_cpu_unload(void *device, void *loaded) {
    (void)device;
    struct code *code = loaded;
    if (code->library)
        dlclose(code->library);
    if (code->file >= 0)
        close(code->file);
    free(code);
}

quern_status qn_cpu_find_kernel(void *code, const quern_kernel *kernel, qn_cpu_kernel **function) {
    *function = ((const struct code *)code)->functions[kernel->index];
    return *function ? QUERN_OK
                     : qn_fail(QUERN_DEVICE, "an #if leaves kernel %s out for the CPU", kernel->name);
}
