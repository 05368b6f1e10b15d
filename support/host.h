/* The host's memory as a budget: large allocations are refused before the kernel would kill us for them. */
#ifndef QN_SUPPORT_HOST_H
#define QN_SUPPORT_HOST_H

#include "quern/device.h"

struct qn_host_memory {
    uint64_t total, available; /* bytes, each the least of what the machine and our cgroups allow */
};

/* Reads `root`/proc and `root`/sys/fs/cgroup (versions 1 and 2); `root` is "" outside the tests. */
struct qn_host_memory qn_host_memory(const char *root);

/* QUERN_NO_MEMORY unless the host can spare this much more. */
quern_status qn_host_admit(uint64_t bytes);

/* Admitted, aligned to 128 bytes or more, and touched, so that it is really there. Release it with free. */
quern_status qn_host_allocate(uint64_t bytes, void **memory);

#endif
