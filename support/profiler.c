/* Finds the profilers that are present, once, and passes ranges on to them. */
#include "support/profiler.h"

#include "support/nvtx.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The two APIs have the same signatures. */
typedef int push_function(const char *name);
typedef int pop_function(void);

atomic_bool qn_profilers_are_absent;

/* Written once, by find(). */
static struct {
    push_function *push;
    pop_function *pop;
} nvtx, roctx;
static qn_nvtx_slot slots[QN_NVTX_CB_MODULE_SIZE][QN_NVTX_CBID_CORE_SIZE];
static qn_nvtx_slot *tables[QN_NVTX_CB_MODULE_SIZE][QN_NVTX_CBID_CORE_SIZE + 1];

static int module_table(unsigned module, qn_nvtx_slot ***table, unsigned *size) {
    static const unsigned sizes[QN_NVTX_CB_MODULE_SIZE] = {0,
                                                           QN_NVTX_CBID_CORE_SIZE,
                                                           QN_NVTX_CBID_CUDA_SIZE,
                                                           QN_NVTX_CBID_OPENCL_SIZE,
                                                           QN_NVTX_CBID_CUDART_SIZE,
                                                           QN_NVTX_CBID_CORE2_SIZE,
                                                           QN_NVTX_CBID_SYNC_SIZE};
    if (module == 0 || module >= QN_NVTX_CB_MODULE_SIZE)
        return 0;
    for (unsigned id = 1; id < sizes[module]; id++)
        tables[module][id] = &slots[module][id];
    if (table)
        *table = tables[module];
    if (size)
        *size = sizes[module];
    return 1;
}

static void ignore_version(uint32_t version) {
    (void)version;
}

static const void *export_table(uint32_t id) {
    static const struct qn_nvtx_callbacks callbacks = {sizeof callbacks, module_table};
    static const struct qn_nvtx_version version = {sizeof version, QN_NVTX_VERSION, 0, ignore_version};
    if (id == QN_NVTX_ETID_CALLBACKS)
        return &callbacks;
    return id == QN_NVTX_ETID_VERSIONINFO ? &version : NULL;
}

/* ISO C has no cast from dlsym's result to a function. */
static void look_up(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
}

static void find_nvtx(void) {
    const char *path = secure_getenv("NVTX_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
    qn_nvtx_initialiser *initialise = NULL;
    if (library)
        look_up(library, "InitializeInjectionNvtx2", (void *)&initialise);
    if (!initialise || !initialise(export_table))
        return;
    nvtx.push = (push_function *)slots[QN_NVTX_CB_MODULE_CORE][QN_NVTX_CBID_CORE_RangePushA];
    nvtx.pop = (pop_function *)slots[QN_NVTX_CB_MODULE_CORE][QN_NVTX_CBID_CORE_RangePop];
}

/* rocprofv3 --marker-trace preloads its ROCTx library, so none is loaded here. */
static void find(void) {
    find_nvtx();
    look_up(RTLD_DEFAULT, "roctxRangePushA", (void *)&roctx.push);
    look_up(RTLD_DEFAULT, "roctxRangePop", (void *)&roctx.pop);
    qn_profilers_are_absent = !nvtx.push && !roctx.push;
}

bool qn_find_profilers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find);
    return !qn_profilers_are_absent;
}

void qn_profiler_push(const char *name) {
    if (nvtx.push)
        nvtx.push(name);
    if (roctx.push)
        roctx.push(name);
}

void qn_profiler_pop(void) {
    if (nvtx.pop)
        nvtx.pop();
    if (roctx.pop)
        roctx.pop();
}
