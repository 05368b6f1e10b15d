/* The CPU back end. The context's threads take a kernel's groups, and all work is done when its call returns,
 * so a stream holds nothing and an event is a time. Device 0 is the widest build that runs here; the builds
 * by name follow it. */
#include "backends/cpu/builds.h"
#include "backends/cpu/modules.h"
#include "support/bits.h"
#include "support/clock.h"
#include "support/copy.h"
#include "support/cores.h"
#include "support/error.h"
#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUNS_PER_THREAD = 16 };

struct cpu {
    struct qn_threads *threads;
    size_t shared_bytes;
    char *shared; /* shared_bytes for each thread */
};

static const struct qn_cpu_build *build_of(unsigned index) {
    if (index > 0)
        return &qn_cpu_builds[index - 1];
    const struct qn_cpu_build *build = &qn_cpu_builds[qn_cpu_build_count - 1];
    while (!build->runs_here())
        build--;
    return build;
}

/* Half of a core's second-level cache, so that a tile stays there while data streams past. */
static uint32_t shared_bytes(void) {
    const long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return (uint32_t)qn_bit(qn_log2(qn_min(qn_max(cache > 0 ? (uint64_t)cache / 2 : 0, 256 << 10), 1 << 20)));
}

/* Leaves the text as it is, where the processor has no such key. */
static void read_cpuinfo(const char *key, char *text, size_t capacity) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *colon = strstr(line, ": ");
        if (colon && strncmp(line, key, strlen(key)) == 0) {
            snprintf(text, capacity, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
            break;
        }
    }
    fclose(file);
}

static quern_status count(unsigned *devices) {
    *devices = 1;
    return QUERN_OK;
}

static quern_status find(const char *word, unsigned *index) {
    for (unsigned i = 0; i < qn_cpu_build_count; i++) {
        if (strcmp(word, qn_cpu_builds[i].name) != 0)
            continue;
        if (!qn_cpu_builds[i].runs_here())
            return qn_fail(QUERN_DEVICE, "this processor lacks %s", qn_cpu_builds[i].instructions);
        *index = i + 1;
        return QUERN_OK;
    }
    return qn_fail(QUERN_DEVICE, "there is no such build for this kind of processor");
}

static quern_status describe(unsigned index, struct qn_device_facts *facts) {
    const uint64_t memory = qn_host_memory("").total;
    *facts = (struct qn_device_facts){
        .info = {.name = "CPU",
                 .has_doubles = true,
                 .compute_units = qn_default_threads(),
                 .memory = memory,
                 .largest_buffer = memory},
        .details = {.wave_width = 1},
        .vector_bytes = build_of(index)->vector_bytes,
        .max_items = 2048,
        .shared_bytes = shared_bytes(),
        .shared_bytes_per_unit = shared_bytes(),
    };
    snprintf(facts->target, sizeof facts->target, "%s", build_of(index)->name);
    snprintf(facts->details.architecture, sizeof facts->details.architecture, "%s", build_of(index)->name);
    read_cpuinfo("model name", facts->info.name, sizeof facts->info.name);
    read_cpuinfo("vendor_id", facts->details.vendor, sizeof facts->details.vendor);
    snprintf(facts->info.detail, sizeof facts->info.detail, "%s", build_of(index)->instructions);
    qn_cpu_find_ifma(facts);
    if (index != 1) /* "cpu:baseline" is what the others are checked against */
        qn_cpu_find_crypto(facts);
    return QUERN_OK;
}

static quern_status open_device(unsigned index, struct qn_threads *threads, void **device) {
    (void)index;
    struct cpu *cpu = malloc(sizeof *cpu);
    QN_ALLOCATED(cpu);
    *cpu = (struct cpu){threads, shared_bytes(), NULL};
    cpu->shared = aligned_alloc(4096, qn_threads_count(cpu->threads) * cpu->shared_bytes);
    if (!cpu->shared) {
        free(cpu);
        return qn_fail_host_memory();
    }
    *device = cpu;
    return QUERN_OK;
}

static void close_device(void *device) {
    free(((struct cpu *)device)->shared);
    free(device);
}

static quern_status free_bytes(void *device, uint64_t *bytes) {
    (void)device;
    *bytes = qn_host_memory("").available;
    return QUERN_OK;
}

static quern_status allocate(void *device, uint64_t bytes, void **memory) {
    return qn_host_allocate(((struct cpu *)device)->threads, bytes, memory);
}

static void release(void *device, void *memory) {
    (void)device;
    free(memory);
}

static quern_status pin(void *device, uint64_t bytes, void **host, void **handle) {
    *handle = NULL;
    return allocate(device, bytes, host);
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    release(device, host);
}

static quern_status upload(void *device, void *stream, struct qn_span to, const void *from, uint64_t bytes) {
    (void)stream;
    qn_parallel_copy(((struct cpu *)device)->threads, qn_address(to), from, bytes);
    return QUERN_OK;
}

static quern_status download(void *device, void *stream, void *to, struct qn_span from, uint64_t bytes) {
    (void)stream;
    qn_parallel_copy(((struct cpu *)device)->threads, to, qn_address(from), bytes);
    return QUERN_OK;
}

static quern_status copy(void *device, void *stream, struct qn_span to, struct qn_span from, uint64_t bytes) {
    return upload(device, stream, to, qn_address(from), bytes);
}

static quern_status fill(void *device, void *stream, struct qn_span to, uint8_t value, uint64_t bytes) {
    (void)stream;
    qn_parallel_fill(((struct cpu *)device)->threads, qn_address(to), value, bytes);
    return QUERN_OK;
}

struct running {
    const struct cpu *cpu;
    qn_cpu_kernel *kernel;
    struct qn_cpu_group group; /* but for its number and shared memory */
};

static void run_groups(void *user, uint64_t first, uint64_t end, unsigned thread) {
    const struct running *running = user;
    struct qn_cpu_group group = running->group;
    group.shared = running->cpu->shared + thread * running->cpu->shared_bytes;
    for (group.number = (u32)first; group.number < end; group.number++)
        running->kernel(&group);
}

static quern_status launch(void *device, void *stream, const struct qn_launch *work) {
    (void)stream;
    const struct cpu *cpu = device;
    qn_cpu_kernel *kernel;
    QN_TRY(qn_cpu_find_kernel(work->code, work->kernel, &kernel));
    struct running running = {
        cpu,
        kernel,
        {.args = work->args, .table = work->table, .groups = work->groups, .items = work->items}};
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        running.group.buffers[k] = qn_address(work->buffers[k]);
    /* Runs of neighbouring groups keep a thread's accesses together; taking them as they come evens out cores
     * that are slower or busy with something else. */
    const uint64_t runs = RUNS_PER_THREAD * (uint64_t)qn_threads_count(cpu->threads);
    qn_parallel_for(cpu->threads, work->groups, qn_divide_up(work->groups, runs), run_groups, &running);
    return QUERN_OK;
}

static void *shared_memory(void *device, size_t *bytes) {
    const struct cpu *cpu = device;
    *bytes = qn_threads_count(cpu->threads) * cpu->shared_bytes;
    return cpu->shared;
}

static quern_status stream_create(void *device, void **stream) {
    (void)device;
    *stream = NULL;
    return QUERN_OK;
}

static void leave_alone(void *device, void *stream) {
    (void)device, (void)stream;
}

static quern_status already_done(void *device, void *stream_or_event) {
    (void)device, (void)stream_or_event;
    return QUERN_OK;
}

static quern_status stream_notify(void *device, void *stream, struct qn_notice *notice) {
    notice->deliver(notice, true);
    return already_done(device, stream);
}

static quern_status event_create(void *device, void **event) {
    (void)device;
    *event = malloc(sizeof(double));
    return *event ? QUERN_OK : qn_fail_host_memory();
}

static quern_status event_record(void *device, void *event, void *stream) {
    (void)device, (void)stream;
    *(double *)event = qn_seconds();
    return QUERN_OK;
}

static quern_status event_precede(void *device, void *event, void *stream) {
    (void)stream;
    return already_done(device, event);
}

static quern_status event_poll(void *device, void *event, bool *happened) {
    *happened = true;
    return already_done(device, event);
}

static quern_status event_elapsed(void *device, void *start, void *end, double *seconds) {
    (void)device;
    *seconds = *(double *)end - *(double *)start;
    return QUERN_OK;
}

const struct qn_backend qn_backend_cpu = {
    .name = "cpu",
    .native_handles = true,
    .needs_no_driver = true,
    .count = count,
    .describe = describe,
    .find = find,
    QN_COMMON_ENTRIES,
    .compile = qn_cpu_compile,
    .load = qn_cpu_load,
    .unload = qn_cpu_unload,
    .shared_memory = shared_memory,
    .stream_destroy = leave_alone,
    .stream_wait = already_done,
    .event_destroy = release,
    .event_wait = already_done,
};
