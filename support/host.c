/* Finds how much memory Linux will let this process have, and allocates within that. Also keeps the host's
 * threads usable after a fork. */
#include "support/host.h"

#include "support/bits.h"
#include "support/error.h"

#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    UNCHECKED_BYTES = 4 << 20, /* below this, asking would cost more than allocating */
    SPARE_BYTES = 16 << 20,    /* left for stacks and small allocations */
};

/* The number after `key` at the start of a line of folder/name, or `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *key, uint64_t otherwise) {
    char path[PATH_MAX], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    uint64_t result = otherwise;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        const uint64_t number = strtoull(line + strlen(key), &end, 10);
        if (end != line + strlen(key))
            result = number;
        break;
    }
    fclose(file);
    return result;
}

struct cgroup_version {
    const char *marker; /* what precedes our group's path in /proc/self/cgroup */
    const char *mount, *limit, *usage, *inactive_files, *active_files;
};

static const struct cgroup_version versions[] = {
    {"0::", "", "memory.max", "memory.current", "inactive_file ", "active_file "},
    {":memory:", "/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ",
     "total_active_file "},
};

/* Applies the limit of a group and of each group above it. Cached files count as free. */
static void apply_cgroup(const char *root, const struct cgroup_version *version, const char *group,
                         struct qn_host_memory *memory) {
    char folder[PATH_MAX];
    const int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, version->mount);
    snprintf(folder + top, sizeof folder - (size_t)top, "%s", group);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        const uint64_t limit = read_number(folder, version->limit, "", UINT64_MAX);
        if (limit >= UINT64_MAX / 4)
            continue;
        const uint64_t usage = read_number(folder, version->usage, "", 0);
        const uint64_t cached = read_number(folder, "memory.stat", version->inactive_files, 0) +
                                read_number(folder, "memory.stat", version->active_files, 0);
        memory->total = qn_min(memory->total, limit);
        memory->available = qn_min(memory->available, limit - qn_min(limit, usage - qn_min(usage, cached)));
    }
}

struct qn_host_memory qn_host_memory(const char *root) {
    const uint64_t physical_kib = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 1024;
    struct qn_host_memory memory = {
        .total = read_number(root, "proc/meminfo", "MemTotal:", physical_kib) * 1024,
        .available = read_number(root, "proc/meminfo", "MemAvailable:", physical_kib) * 1024,
    };
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return memory;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        for (size_t v = 0; v < QN_COUNT(versions); v++) {
            const char *marker = strstr(line, versions[v].marker);
            if (marker)
                apply_cgroup(root, &versions[v], marker + strlen(versions[v].marker), &memory);
        }
    }
    fclose(file);
    return memory;
}

quern_status qn_host_admit(uint64_t bytes) {
    if (bytes < UNCHECKED_BYTES)
        return QUERN_OK;
    const uint64_t available = qn_host_memory("").available;
    const uint64_t page_tables = bytes / 256;
    if (bytes > available || available - bytes < SPARE_BYTES + page_tables)
        return qn_fail(QUERN_NO_MEMORY, "%s of host memory is needed and %s is available",
                       qn_size(bytes).text, qn_size(available).text);
    return QUERN_OK;
}

quern_status qn_host_allocate(uint64_t bytes, void **memory) {
    QN_TRY(qn_host_admit(bytes));
    const bool large = bytes >= HUGE_PAGE_BYTES;
    const uint64_t alignment = large ? HUGE_PAGE_BYTES : 128;
    char *start = aligned_alloc(alignment, qn_divide_up(bytes, alignment) * alignment);
    if (!start)
        return qn_fail(QUERN_NO_MEMORY, "the host refused %s of memory", qn_size(bytes).text);
    if (large) {
        madvise(start, bytes, MADV_HUGEPAGE);
#pragma omp parallel for if (bytes >= 8 * (uint64_t)HUGE_PAGE_BYTES)
        for (uint64_t at = 0; at < bytes; at += PAGE_BYTES)
            ((volatile char *)start)[at] = 0;
    }
    *memory = start;
    return QUERN_OK;
}

static void end_idle_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}

/* GCC's OpenMP keeps threads for each thread that has run a parallel loop. The child of a fork has none of
 * them, and would wait for them for ever. So they end before a fork, and both processes start new ones. */
__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(end_idle_threads, NULL, NULL);
}
