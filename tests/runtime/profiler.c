/* A profiler for both NVTX and ROCTx, which prints each range with its depth. */
#include "support/nvtx.h"

#include <stdio.h>

qn_nvtx_initialiser InitializeInjectionNvtx2;
int roctxRangePushA(const char *name);
int roctxRangePop(void);

static _Thread_local int depth;

static int push(const char *api, const char *name) {
    fprintf(stderr, "%s %d %s\n", api, depth, name);
    return depth++;
}

static int push_nvtx(const char *name) {
    return push("nvtx", name);
}

static int pop(void) {
    return --depth;
}

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t id)) {
    const struct qn_nvtx_callbacks *callbacks = export_table(QN_NVTX_ETID_CALLBACKS);
    qn_nvtx_slot **table = NULL;
    unsigned size = 0;
    if (!callbacks->module_table(QN_NVTX_CB_MODULE_CORE, &table, &size) || size <= QN_NVTX_CBID_CORE_RangePop)
        return 0;
    *table[QN_NVTX_CBID_CORE_RangePushA] = (qn_nvtx_slot)push_nvtx;
    *table[QN_NVTX_CBID_CORE_RangePop] = (qn_nvtx_slot)pop;
    return 1;
}

int roctxRangePushA(const char *name) {
    return push("roctx", name);
}

int roctxRangePop(void) {
    return pop();
}
