/* The builds of the kernels, one for each instruction set. */
#ifndef QN_CPU_BUILDS_H
#define QN_CPU_BUILDS_H

#include "backends/backend.h"
#include "backends/cpu/group.h"

struct qn_cpu_build {
    const char *name;
    const char *instructions; /* for people */
    unsigned vector_bytes;
    bool (*runs_here)(void);
    qn_cpu_kernel *kernels[QN_KERNEL_COUNT];
};

/* From the plainest, which runs anywhere, to the widest. */
extern const struct qn_cpu_build qn_cpu_builds[];
extern const unsigned qn_cpu_build_count;

#endif
