/* The host's memory as a budget: large allocations are refused before the kernel would kill us for them. */
#ifndef QN_SUPPORT_HOST_H
#define QN_SUPPORT_HOST_H

#include "support/threads.h"

enum { QN_HUGE_PAGE_BYTES = 2 << 20 };

struct qn_host_memory {
    uint64_t total, available; /* bytes, each the least of what the machine and our cgroups allow */
};

/* Reads `root`/proc and `root`/sys/fs/cgroup (versions 1 and 2); `root` is "" outside the tests. */
struct qn_host_memory qn_host_memory(const char *root);

/* QUERN_NO_MEMORY unless the host can spare this much more. */
quern_status qn_host_admit(uint64_t bytes);

/* Makes part of an allocation really be there. */
typedef quern_status qn_toucher(void *user, uint64_t offset, uint64_t bytes);

/* Touches an allocation step by step, and before each step admits the rest again. The ranks of a team
 * allocate at the same moment, and each alone would be admitted. */
quern_status qn_host_take(uint64_t bytes, qn_toucher *touch, void *user);

/* Admitted, aligned to 128 bytes or more, and touched, so that it is really there. Release it with free. */
quern_status qn_host_allocate(struct qn_threads *threads, uint64_t bytes, void **memory);

/* For a caller's memory that is about to be overwritten whole, and is junk after this. If it is large and
 * new, its pages are brought in on all the threads, as huge ones: faults would take longer than the writing.
 */
void qn_host_expect_writes(struct qn_threads *threads, void *memory, uint64_t bytes);

#endif
