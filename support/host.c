/* Finds how much memory Linux will let this process have, and allocates within that. */
#include "support/host.h"

#include "support/bits.h"
#include "support/cgroup.h"
#include "support/error.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    UNCHECKED_BYTES = 4 << 20, /* below this, asking would cost more than allocating */
    SPARE_BYTES = 16 << 20,    /* left for stacks and small allocations */
    RIVALS = 128,              /* that may take memory at once, each a step at a time */
};

/* Cached files count as free. Above memory.high a group is not killed, but it crawls. */
static void apply_limit(const char *folder, int version, void *user) {
    struct qn_host_memory *memory = user;
    const bool old = version == 1;
    const uint64_t limit = old ? qn_read_number(folder, "memory.limit_in_bytes", "", 0, UINT64_MAX)
                               : qn_min(qn_read_number(folder, "memory.max", "", 0, UINT64_MAX),
                                        qn_read_number(folder, "memory.high", "", 0, UINT64_MAX));
    if (limit >= UINT64_MAX / 4)
        return;
    const uint64_t usage = qn_read_number(folder, old ? "memory.usage_in_bytes" : "memory.current", "", 0, 0);
    const uint64_t cached =
        qn_read_number(folder, "memory.stat", old ? "total_inactive_file " : "inactive_file ", 0, 0) +
        qn_read_number(folder, "memory.stat", old ? "total_active_file " : "active_file ", 0, 0);
    memory->total = qn_min(memory->total, limit);
    memory->available = qn_min(memory->available, limit - qn_min(limit, usage - qn_min(usage, cached)));
}

struct qn_host_memory qn_host_memory(const char *root) {
    const uint64_t physical_kib = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
    struct qn_host_memory memory = {
        .total = qn_read_number(root, "proc/meminfo", "MemTotal:", 0, physical_kib) * 1024,
        .available = qn_read_number(root, "proc/meminfo", "MemAvailable:", 0, physical_kib) * 1024,
    };
    qn_visit_cgroups(root, "memory", apply_limit, &memory);
    return memory;
}

/* Refuses `bytes`, of which `taken` have been touched, unless the rest is there. */
static quern_status admit_rest(uint64_t bytes, uint64_t taken, uint64_t *available) {
    *available = bytes < UNCHECKED_BYTES ? UINT64_MAX : qn_host_memory("").available;
    const uint64_t rest = bytes - taken, page_tables = rest / 256;
    if (rest > *available || *available - rest < SPARE_BYTES + page_tables)
        return qn_fail(QUERN_NO_MEMORY, "%s of host memory is needed and %s is available",
                       qn_size(bytes).text, qn_size(*available + taken).text);
    return QUERN_OK;
}

quern_status qn_host_admit(uint64_t bytes) {
    uint64_t available;
    return admit_rest(bytes, 0, &available);
}

quern_status qn_host_take(uint64_t bytes, qn_toucher *touch, void *user) {
    for (uint64_t taken = 0, available; taken < bytes;) {
        QN_TRY(admit_rest(bytes, taken, &available));
        const uint64_t step = qn_max(available / RIVALS / QN_HUGE_PAGE_BYTES, 1) * QN_HUGE_PAGE_BYTES,
                       more = qn_min(step, bytes - taken);
        QN_TRY(touch(user, taken, more));
        taken += more;
    }
    return QUERN_OK;
}

struct fresh_memory {
    struct qn_threads *threads;
    char *start;
};

static void touch_pages(void *start, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    for (uint64_t at = first; at < end; at += PAGE_BYTES)
        ((volatile char *)start)[at] = 0;
}

static quern_status touch_in_parallel(void *user, uint64_t offset, uint64_t bytes) {
    const struct fresh_memory *fresh = user;
    qn_parallel_for(fresh->threads, bytes, QN_HUGE_PAGE_BYTES, touch_pages, fresh->start + offset);
    return QUERN_OK;
}

quern_status qn_host_allocate(struct qn_threads *threads, uint64_t bytes, void **memory) {
    const bool large = bytes >= QN_HUGE_PAGE_BYTES;
    const uint64_t alignment = large ? QN_HUGE_PAGE_BYTES : 128;
    QN_TRY(qn_host_admit(bytes));
    struct fresh_memory fresh = {threads,
                                 aligned_alloc(alignment, qn_divide_up(bytes, alignment) * alignment)};
    if (!fresh.start)
        return qn_fail(QUERN_NO_MEMORY, "the host refused %s of memory", qn_size(bytes).text);
    if (large)
        madvise(fresh.start, bytes, MADV_HUGEPAGE);
    QN_TRY_OR(large ? qn_host_take(bytes, touch_in_parallel, &fresh) : QUERN_OK, free(fresh.start));
    *memory = fresh.start;
    return QUERN_OK;
}

void qn_host_expect_writes(struct qn_threads *threads, void *memory, uint64_t bytes) {
    if (bytes < UNCHECKED_BYTES)
        return;
    const uint64_t skipped = -(uintptr_t)memory % QN_HUGE_PAGE_BYTES,
                   whole = (bytes - skipped) / QN_HUGE_PAGE_BYTES * QN_HUGE_PAGE_BYTES;
    char *start = (char *)memory + skipped;
    unsigned char is_resident[1] = {0};
    if (mincore(start + whole - QN_HUGE_PAGE_BYTES, 1, is_resident) == 0 && (is_resident[0] & 1))
        return;
    madvise(start, whole, MADV_HUGEPAGE);
    /* One thread does better to fault each page just before it writes there. */
    if (qn_threads_count(threads) > 1)
        qn_parallel_for(threads, whole, QN_HUGE_PAGE_BYTES, touch_pages, start);
}
