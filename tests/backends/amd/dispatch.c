/* Runs a launch: one group after another, and in a group each wave in turn up to its next barrier. */
#include "tests/backends/amd/decode.h"
#include "tests/backends/amd/exchange.h"
#include "tests/backends/amd/memory.h"
#include "tests/backends/amd/module.h"
#include "tests/backends/amd/operands.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

/* Bits of a descriptor's properties. The first seven ask for scalar registers, in this order. */
enum { STACK_DESCRIPTOR, PACKET, QUEUE, ARGUMENTS, DISPATCH_ID, SCRATCH_INIT, SCRATCH_SIZE, USER_KINDS };
enum { WAVE_32 = 10, DYNAMIC_STACK = 11 };

enum { DYNAMIC_STACK_BYTES = 1024 }; /* HIP's default */

/* HSA's dispatch packet. */
struct packet {
    u16 header, dimensions, items[3], reserved;
    u32 all_items[3], scratch_bytes, shared_bytes;
    u64 kernel, arguments, reserved_too, signal;
};

/* What follows a kernel's own arguments, from version 5 on, if it reads any of this. Version 4 has 56 bytes
 * there, which are zeros here. */
struct hidden_arguments {
    u32 groups[3];
    u16 items[3];
    u8 unused[46];
    u16 dimensions;
    u8 unused_too[54];
    u32 shared_bytes;
    u8 unused_last[132];
};
enum { OLD_HIDDEN_BYTES = 56 };

struct launch {
    const struct kernel *kernel;
    struct packet packet;
    u8 *arguments, *scratch;
    unsigned width, wave_count;
};

static struct wave waves[MAX_ITEMS / 32];
static u8 shared[SHARED_BYTES];

/* What is running, for messages. */
static const struct kernel *current_kernel;
static const struct instruction *current_instruction;
static u32 current_group;

void stop(const char *format, ...) {
    va_list list;
    va_start(list, format);
    fputs("AMD interpreter: ", stderr);
    vfprintf(stderr, format, list);
    va_end(list);
    if (current_kernel)
        fprintf(stderr, "\n  in kernel %s, group %u", current_kernel->name, current_group);
    if (current_instruction)
        fprintf(stderr, ", at: %s", current_instruction->text);
    fputc('\n', stderr);
    fflush(NULL);
    _exit(EX_SOFTWARE);
}

/* Both halves of a v_dual read their sources before either writes. */
static void run_dual(struct wave *wave, const struct instruction *in) {
    u32 before[LANES], after[LANES], *result = wave->v[in->operands[0].first];
    memcpy(before, result, sizeof before);
    in->run(wave, in);
    memcpy(after, result, sizeof after);
    memcpy(result, before, sizeof before);
    in->partner->run(wave, in->partner);
    memcpy(result, after, sizeof after);
}

static void run_to_barrier(struct wave *wave, const struct module *module) {
    for (wave->state = RUNNING; wave->state == RUNNING;) {
        const u64 offset = wave->pc - (u64)module->memory;
        if (offset % 4 != 0 || offset / 4 >= module->bytes / 4)
            stop("out of bounds: a jump has left the code");
        struct instruction **decoded = &module->decoded[offset / 4];
        if (!*decoded) {
            current_instruction = NULL;
            struct instruction *in = *decoded =
                decode(module->memory + offset, module->bytes - offset, wave->width);
            in->step = in->partner ? run_dual : in->dpp.used ? run_with_dpp : in->run;
        }
        const struct instruction *in = current_instruction = *decoded;
        wave->pc += in->bytes;
        in->step(wave, in);
    }
}

/* The registers that a kernel finds set. Those that lead to private memory are zeros, as access.c needs none.
 */
static void set_scalars(struct wave *wave, const struct launch *launch, u32 group, unsigned number) {
    static const unsigned words[USER_KINDS] = {4, 2, 2, 2, 2, 2, 1};
    const struct descriptor *descriptor = launch->kernel->descriptor;
    const u64 values[USER_KINDS][2] = {[PACKET] = {(u64)&launch->packet},
                                       [ARGUMENTS] = {(u64)launch->arguments},
                                       [SCRATCH_SIZE] = {wave->scratch_bytes}};
    memset(wave->s, JUNK, NOWHERE * sizeof *wave->s);
    wave->s[SHARED_BASE + 1] = SHARED_APERTURE;
    wave->s[PRIVATE_BASE + 1] = PRIVATE_APERTURE;
    u32 *next = wave->s;
    for (unsigned kind = 0; kind < USER_KINDS; kind++)
        if (descriptor->properties >> kind & 1) {
            memcpy(next, values[kind], words[kind] * sizeof *next);
            next += words[kind];
        }
    if (target_generation() >= 12) {
        wave->s[TTMP + 9] = group;
        wave->s[TTMP + 8] = number << 25;
        wave->s[TTMP + 7] = 0;
        return;
    }
    next = wave->s + (descriptor->resources2 >> 1 & 31);
    for (unsigned axis = 0; axis < 3; axis++)
        if (descriptor->resources2 >> (7 + axis) & 1)
            *next++ = axis == 0 ? group : 0;
    if (descriptor->resources2 & 1)
        *next = 0;
}

static void start_wave(const struct launch *launch, u32 group, unsigned number) {
    const struct descriptor *descriptor = launch->kernel->descriptor;
    struct wave *wave = &waves[number];
    const u32 first_item = number * launch->width;
    wave->state = RUNNING;
    wave->width = launch->width;
    wave->pc = (u64)descriptor + (u64)descriptor->entry;
    wave->shared = shared;
    wave->shared_bytes = launch->packet.shared_bytes;
    wave->scratch_bytes = launch->packet.scratch_bytes;
    wave->scratch = launch->scratch + (size_t)first_item * wave->scratch_bytes;
    set_scalars(wave, launch, group, number);
    set_mask(wave, EXEC, low_bits(launch->packet.items[0] - first_item));
    if (group == 0) /* later groups find what the one before left */
        memset(wave->v, JUNK, ACCUMULATORS * sizeof wave->v[0]);
    EACH_LANE (lane)
        wave->v[0][lane] = first_item + lane;
    if (target_generation() == 10) /* the others pack all three axes into v0 */
        memset(wave->v[1], 0, (descriptor->resources2 >> 11 & 3) * sizeof wave->v[0]);
}

/* Odd groups take their waves in reverse, so that a missing barrier shows whichever wave should wait. */
static void run_group(const struct launch *launch, u32 group) {
    current_group = group;
    memset(shared, JUNK, launch->packet.shared_bytes);
    for (unsigned k = 0; k < launch->wave_count; k++)
        start_wave(launch, group, k);
    for (unsigned left = launch->wave_count; left > 0;)
        for (unsigned k = 0; k < launch->wave_count; k++) {
            struct wave *wave = &waves[group % 2 ? launch->wave_count - 1 - k : k];
            if (wave->state != ENDED) {
                run_to_barrier(wave, launch->kernel->module);
                left -= wave->state == ENDED;
            }
        }
}

/* Copies the arguments to a block that may be read to a multiple of 64 bytes, as clang assumes. */
static u8 *place_arguments(const struct descriptor *descriptor, const void *arguments, size_t bytes,
                           const struct hidden_arguments *hidden) {
    const size_t wanted = descriptor->argument_bytes, hidden_at = (bytes + 7) / 8 * 8,
                 room = wanted / 64 * 64 + 64;
    u8 *block = memset(allocate(room), JUNK, room);
    if (wanted == hidden_at + sizeof *hidden)
        memcpy(block + hidden_at, hidden, sizeof *hidden);
    else if (wanted == hidden_at + OLD_HIDDEN_BYTES)
        memset(block + hidden_at, 0, OLD_HIDDEN_BYTES);
    else if (wanted < bytes || wanted > (bytes + 3) / 4 * 4)
        stop("the kernel takes %zu bytes of arguments, and got %zu", wanted, bytes);
    memory_add(block, room);
    return memcpy(block, arguments, bytes);
}

/* A line for each kernel, in the file that QUERN_AMD_LAUNCHES names. */
static void log_first_launch(struct kernel *kernel) {
    const char *path = getenv("QUERN_AMD_LAUNCHES");
    if (path && !kernel->launched) {
        FILE *log = fopen(path, "a");
        if (!log)
            stop("cannot write %s", path);
        fprintf(log, "%u %s\n", kernel->module->checksum, kernel->name);
        fclose(log);
    }
    kernel->launched = true;
}

bool dispatch(struct kernel *kernel, u32 groups, u32 items, u32 shared_bytes, const void *arguments,
              size_t argument_bytes) {
    enum { NEAREST_WITH_DENORMALS = 0xF0 };
    const struct descriptor *descriptor = kernel->descriptor;
    if (groups == 0 || items == 0 || items > MAX_ITEMS || (u64)groups * items > UINT32_MAX ||
        (u64)shared_bytes + descriptor->shared_bytes > SHARED_BYTES)
        return false;
    current_kernel = kernel;
    current_group = 0;
    if ((descriptor->resources1 >> 12 & 255) != NEAREST_WITH_DENORMALS || descriptor->preloaded_arguments)
        stop("the kernel wants another floating-point mode, or its arguments in registers");
    log_first_launch(kernel);

    struct launch launch = {.kernel = kernel, .width = descriptor->properties >> WAVE_32 & 1 ? 32 : 64};
    launch.wave_count = (items + launch.width - 1) / launch.width;
    launch.packet = (struct packet){
        .dimensions = 1,
        .items = {(u16)items, 1, 1},
        .all_items = {groups * items, 1, 1},
        .scratch_bytes = descriptor->scratch_bytes +
                         (descriptor->properties >> DYNAMIC_STACK & 1 ? DYNAMIC_STACK_BYTES : 0),
        .shared_bytes = shared_bytes + descriptor->shared_bytes};
    const struct hidden_arguments hidden = {
        .groups = {groups, 1, 1}, .items = {(u16)items, 1, 1}, .dimensions = 1, .shared_bytes = shared_bytes};
    launch.arguments = place_arguments(descriptor, arguments, argument_bytes, &hidden);
    const size_t scratch_bytes = (size_t)launch.wave_count * launch.width * launch.packet.scratch_bytes;
    launch.scratch = memset(allocate(scratch_bytes), JUNK, scratch_bytes);
    memory_add(&launch.packet, sizeof launch.packet);

    for (u32 group = 0; group < groups; group++)
        run_group(&launch, group);

    memory_remove(&launch.packet);
    memory_remove(launch.arguments);
    free(launch.arguments);
    free(launch.scratch);
    current_kernel = NULL;
    current_instruction = NULL;
    return true;
}
