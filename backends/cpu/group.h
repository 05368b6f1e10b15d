/* How the CPU back end calls a kernel: once for each group. */
#ifndef QN_CPU_GROUP_H
#define QN_CPU_GROUP_H

#include "kernels/launch.h"

struct qn_cpu_group {
    void *buffers[QK_MAX_BUFFERS];
    const void *args, *table;
    void *shared;
    u32 number, groups, items;
};

typedef void qn_cpu_kernel(const struct qn_cpu_group *group);

#define QN_CPU_PASTE(build, module, name) qn_cpu_##build##_##module##_##name
#define QN_CPU_ENTRY(build, module, name) QN_CPU_PASTE(build, module, name)

#endif
