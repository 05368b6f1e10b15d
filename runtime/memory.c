/* Where buffers live: makes them, moves them between the device and the host, and applies the context's
 * policy when the device has no room. */
#include "runtime/memory.h"

#include "runtime/staging.h"
#include "runtime/team/team.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static quern_status start_parking(quern_buffer *buffer) {
    QN_TRY(qn_parking_create(buffer->context, buffer->bytes, &buffer->parked));
    buffer->context->memory.parked += buffer->bytes;
    return QUERN_OK;
}

static void end_parking(quern_buffer *buffer) {
    if (!buffer->parked)
        return;
    buffer->context->memory.parked -= buffer->bytes;
    quern_pinned_destroy(buffer->context, buffer->parked);
    buffer->parked = NULL;
}

static void leave_queue(quern_buffer *buffer) {
    struct qn_memory *memory = &buffer->context->memory;
    if (!buffer->idler && memory->idlest != buffer)
        return;
    *(buffer->idler ? &buffer->idler->busier : &memory->idlest) = buffer->busier;
    *(buffer->busier ? &buffer->busier->idler : &memory->busiest) = buffer->idler;
    buffer->idler = buffer->busier = NULL;
}

void qn_buffer_touch(quern_buffer *buffer) {
    struct qn_memory *memory = &buffer->context->memory;
    leave_queue(buffer);
    if (!buffer->block || buffer->fixed)
        return;
    buffer->idler = memory->busiest;
    *(buffer->idler ? &buffer->idler->busier : &memory->idlest) = buffer;
    memory->busiest = buffer;
}

static void leave_device(quern_buffer *buffer) {
    leave_queue(buffer);
    if (buffer->block)
        qn_block_give_back(buffer->context, buffer->block);
    buffer->block = NULL;
    buffer->span = (struct qn_span){0};
}

/* Copies a buffer that for the moment is in both places. */
static quern_status transfer(quern_buffer *buffer, bool to_host) {
    const struct qn_run run = {.runner = buffer->context};
    QN_TRY(qn_wait_all(run.runner));
    return to_host ? qn_run_download(&run, buffer->parked, buffer->span, buffer->bytes)
                   : qn_run_upload(&run, buffer->span, buffer->parked, buffer->bytes);
}

static quern_status park(quern_buffer *buffer) {
    QN_TRY(start_parking(buffer));
    QN_TRY_OR(transfer(buffer, true), end_parking(buffer));
    leave_device(buffer);
    return QUERN_OK;
}

/* The first in the queue, from this one on, that may be parked now. */
static quern_buffer *first_idle(quern_buffer *buffer) {
    while (buffer && buffer->holds)
        buffer = buffer->busier;
    return buffer;
}

/* Whether there would be room for `need` bytes if idle buffers were parked. */
static bool could_make_room(quern_context *context, uint64_t need) {
    quern_memory_stats stats;
    if (context->too_full || need > context->memory.limit ||
        quern_context_memory(context, &stats) != QUERN_OK)
        return false;
    /* Parking moves an integrated GPU's buffer within one memory, so it relieves only our own limit. */
    if (context->facts.shares_host_memory && qn_host_memory("").available + stats.pooled < need)
        return false;
    uint64_t room = stats.available;
    for (const quern_buffer *idle = first_idle(context->memory.idlest); idle && room < need;
         idle = first_idle(idle->busier))
        room += qn_buffer_need(idle->bytes);
    return room >= need;
}

quern_status qn_cached_table(quern_context *context, const void *key, void ***table) {
    struct qn_note *note;
    QN_TRY(qn_note_of(&context->memory.tables, key, &note));
    *table = &note->value;
    return QUERN_OK;
}

static bool drop_idle_caches(quern_context *context) {
    bool dropped = false;
    for (struct qn_note *table = context->memory.tables; table; table = table->next) {
        if (table->value && !((quern_buffer *)table->value)->holds) {
            quern_buffer_destroy(table->value);
            table->value = NULL;
            dropped = true;
        }
    }
    return dropped;
}

void quern_context_trim(quern_context *context) {
    if (!context)
        return;
    drop_idle_caches(context);
    qn_pool_empty(context);
    qn_staging_release(context);
    context->memory.peak = context->memory.in_use;
}

static quern_status take_block(quern_buffer *buffer) {
    QN_TRY(qn_block_take(buffer->context, buffer->bytes, &buffer->block));
    buffer->span = buffer->block->span;
    qn_buffer_touch(buffer);
    return QUERN_OK;
}

/* Parks idle buffers, the idlest first, until this one fits. */
static quern_status displace(quern_buffer *buffer) {
    quern_context *context = buffer->context;
    quern_status status = QUERN_NO_MEMORY;
    if (buffer->bytes >= context->facts.info.largest_buffer ||
        !could_make_room(context, qn_buffer_need(buffer->bytes)))
        return status;
    for (quern_buffer *victim = first_idle(context->memory.idlest), *next;
         victim && status == QUERN_NO_MEMORY; victim = next) {
        next = first_idle(victim->busier);
        QN_TRY(park(victim));
        qn_report_fallback(context, QN_PARKED, "%s is short of memory, so idle buffers wait in host memory",
                           context->facts.info.id);
        status = take_block(buffer);
    }
    return status;
}

/* Finds the buffer a block, by the context's policy. */
static quern_status find_room(quern_buffer *buffer) {
    quern_context *context = buffer->context;
    for (double waited = 0;;) {
        const quern_status status = take_block(buffer);
        if (status != QUERN_NO_MEMORY)
            return status;
        if (drop_idle_caches(context))
            continue;
        if (qn_may_leave_device(context))
            return displace(buffer);
        /* No wait frees our own budget. */
        QN_TRY(qn_block_allowed(context, buffer->bytes) ? qn_back_off(context, &waited) : status);
    }
}

static quern_status unpark(quern_buffer *buffer) {
    QN_TRY(find_room(buffer));
    QN_TRY_OR(transfer(buffer, false), leave_device(buffer));
    end_parking(buffer);
    return QUERN_OK;
}

/* A buffer that is nowhere yet. */
static quern_status enrol(quern_context *context, uint64_t bytes, quern_buffer **made) {
    QN_REQUIRE(context && made, "a buffer needs a context and somewhere to put it");
    quern_buffer *buffer = *made = malloc(sizeof *buffer);
    QN_ALLOCATED(buffer);
    struct qn_memory *memory = &context->memory;
    *buffer = (quern_buffer){.context = context, .bytes = bytes, .next = memory->buffers};
    if (buffer->next)
        buffer->next->previous = buffer;
    memory->buffers = buffer;
    return QUERN_OK;
}

static quern_status destroy_unless(quern_status status, quern_buffer **buffer) {
    if (status != QUERN_OK) {
        quern_buffer_destroy(*buffer);
        *buffer = NULL;
    }
    return status;
}

quern_status quern_buffer_create(quern_context *context, uint64_t bytes, quern_buffer **buffer) {
    QN_TRY(enrol(context, bytes, buffer));
    quern_status status = find_room(*buffer);
    if (status == QUERN_NO_MEMORY && qn_may_leave_device(context)) {
        status = start_parking(*buffer);
        if (status != QUERN_OK)
            status = qn_fail(status, "%s has no room for %s, nor has the host: %s", context->facts.info.id,
                             qn_size(bytes).text, quern_error());
        else
            qn_report_fallback(context, QN_PARKED, "%s has no room for a buffer, so it waits in host memory",
                               context->facts.info.id);
    }
    return destroy_unless(status, buffer);
}

quern_status qn_workspace_create(quern_context *context, uint64_t bytes, quern_buffer **buffer) {
    /* Bytes to spare would keep parked buffers out, or hide a write past the end from the guard words. */
    const bool is_exact = context->memory.parked || context->options.guard_buffers;
    QN_TRY(quern_buffer_create(context, is_exact ? bytes : qn_pooled_workspace(context, bytes), buffer));
    if ((*buffer)->block)
        (*buffer)->block->is_workspace = true;
    return QUERN_OK;
}

quern_status qn_buffer_create_resident(quern_context *context, uint64_t bytes, quern_buffer **buffer) {
    QN_TRY(enrol(context, bytes, buffer));
    (*buffer)->fixed = true;
    return destroy_unless(take_block(*buffer), buffer);
}

quern_status qn_make_room(quern_context *context, uint64_t bytes) {
    quern_buffer *trial = NULL;
    QN_TRY(quern_buffer_create(context, bytes, &trial));
    const struct qn_shortfall shortfall =
        qn_hold_shortfall(&(struct qn_hold){.context = context, .buffers = &trial, .count = 1});
    const bool fits = !trial->parked;
    quern_buffer_destroy(trial);
    return fits ? QUERN_OK : qn_fail(QUERN_NO_MEMORY, "%s", shortfall.text);
}

quern_context *qn_buffer_context(const quern_buffer *buffer) {
    return buffer->context;
}

bool qn_is_off_device(const quern_buffer *buffer) {
    return buffer->parked || buffer->context->too_full;
}

struct qn_span qn_buffer_span(const quern_buffer *buffer) {
    return buffer->parked ? (struct qn_span){buffer->parked, 0} : buffer->span;
}

quern_status qn_with_buffer(quern_context *context, uint64_t bytes,
                            quern_status (*step)(quern_buffer *buffer)) {
    quern_buffer *buffer = NULL;
    QN_TRY(quern_buffer_create(context, bytes, &buffer));
    const quern_status status = step(buffer);
    quern_buffer_destroy(buffer);
    return status;
}

quern_status qn_buffer_create_away(quern_context *context, uint64_t bytes, quern_buffer **buffer) {
    QN_TRY(enrol(context, bytes, buffer));
    (*buffer)->away = true;
    return destroy_unless(start_parking(*buffer), buffer);
}

quern_status qn_scratch_room(quern_context *context, uint64_t wanted, uint64_t *room) {
    *room = wanted = qn_min(wanted, context->facts.info.largest_buffer / 2);
    if (wanted <= context->memory.pooled)
        return QUERN_OK;
    quern_memory_stats stats;
    QN_TRY(quern_context_memory(context, &stats));
    const uint64_t spare = stats.available - stats.available / 32; /* drivers round sizes up */
    *room = qn_min(wanted, qn_max(spare, qn_may_leave_device(context) ? stats.limit / 8 : 0));
    return QUERN_OK;
}

void qn_secrets_begin(quern_context *context) {
    for (; context; context = context->twin)
        context->memory.secret = true;
}

static void wipe_shared_memory(const quern_context *context) {
    if (!context || !context->backend->shared_memory)
        return;
    size_t bytes = 0;
    void *memory = context->backend->shared_memory(context->device, &bytes);
    explicit_bzero(memory, bytes);
}

void qn_secrets_wipe(quern_context *context) {
    qn_pool_wipe(context);
    qn_staging_wipe(context);
}

void qn_secrets_end(quern_context *context) {
    for (; context; context = context->twin) {
        qn_pool_wipe(context);
        qn_wait_all(context);
        qn_staging_wipe(context);
        wipe_shared_memory(context);
        wipe_shared_memory(context->host);
        if (context->team && context->team->staging)
            explicit_bzero(context->team->staging, 2 * context->team->staging_bytes);
        char *board = context->team ? qn_board_of(context->team, context->team->transport.rank) : NULL;
        if (board)
            explicit_bzero(board, QUERN_BOARD_BYTES);
        context->memory.secret = false;
    }
}

quern_status quern_buffer_wrap(quern_context *context, void *pointer, uint64_t bytes, quern_buffer **buffer) {
    QN_REQUIRE(!context || context->backend->native_handles, "%s cannot use a caller's memory",
               context->facts.info.id);
    QN_REQUIRE(pointer && (uintptr_t)pointer % 16 == 0, "memory to wrap must be aligned to 16 bytes");
    QN_TRY(enrol(context, bytes, buffer));
    (*buffer)->span.memory = pointer;
    (*buffer)->fixed = true;
    return QUERN_OK;
}

void quern_buffer_destroy(quern_buffer *buffer) {
    if (!buffer)
        return;
    if (buffer->span.memory && !buffer->block)
        quern_context_wait(buffer->context); /* the caller may free borrowed memory next */
    leave_device(buffer);
    end_parking(buffer);
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    *(buffer->previous ? &buffer->previous->next : &buffer->context->memory.buffers) = buffer->next;
    free(buffer);
}

/* Brings a buffer to the device for good, with no work pending on it. */
static quern_status expose(quern_buffer *buffer) {
    if (buffer->parked)
        QN_TRY(unpark(buffer));
    QN_TRY(quern_context_wait(buffer->context));
    buffer->fixed = true;
    leave_queue(buffer);
    return QUERN_OK;
}

quern_status quern_buffer_pointer(quern_buffer *buffer, void **pointer) {
    QN_REQUIRE(buffer && pointer, "quern_buffer_pointer got a NULL argument");
    QN_REQUIRE(buffer->context->backend->native_handles, "%s has no device pointers",
               buffer->context->facts.info.id);
    QN_TRY(expose(buffer));
    *pointer = qn_address(buffer->span);
    return QUERN_OK;
}

quern_status quern_buffer_opencl(quern_buffer *buffer, void **memory, uint64_t *offset) {
    QN_REQUIRE(buffer && memory && offset, "quern_buffer_opencl got a NULL argument");
    QN_REQUIRE(buffer->context->backend->opencl_handles, "%s is not an OpenCL device",
               buffer->context->facts.info.id);
    QN_TRY(expose(buffer));
    *memory = buffer->span.memory;
    *offset = buffer->span.offset;
    return QUERN_OK;
}

quern_status quern_context_check_guards(quern_context *context) {
    QN_REQUIRE(context && context->options.guard_buffers, "the context was not made with guard_buffers");
    for (const quern_buffer *buffer = context->memory.buffers; buffer; buffer = buffer->next)
        if (buffer->block)
            QN_TRY(qn_block_check_guards(context, buffer->block));
    if (context->memory.guard_broken)
        return qn_fail(QUERN_MISMATCH, "something on %s wrote just outside a buffer", context->facts.info.id);
    return QUERN_OK;
}

static uint64_t need_of(const struct qn_hold *hold, bool parked_only) {
    uint64_t need = 0;
    for (size_t i = 0; i < hold->count; i++)
        if (hold->buffers[i]->parked || !parked_only)
            need += qn_buffer_need(hold->buffers[i]->bytes);
    return need;
}

static quern_status gather_on_device(struct qn_hold *hold) {
    quern_context *context = hold->context;
    const uint64_t lacking = need_of(hold, true);
    if (context->too_full)
        return qn_fail(QUERN_NO_MEMORY, "%s is full", context->facts.info.id);
    if (lacking == 0)
        return QUERN_OK;
    /* Move nothing for a job that cannot fit whole. */
    if (!could_make_room(context, lacking))
        return qn_fail(QUERN_NO_MEMORY, "%s", qn_hold_shortfall(hold).text);
    for (size_t i = 0; i < hold->count; i++)
        if (hold->buffers[i]->parked)
            QN_TRY(unpark(hold->buffers[i]));
    return QUERN_OK;
}

static quern_status gather_on_host(struct qn_hold *hold) {
    for (size_t i = 0; i < hold->count; i++)
        if (hold->buffers[i]->fixed)
            return qn_fail(QUERN_NO_MEMORY,
                           "%s, and a buffer whose pointer is in use cannot move to the host",
                           qn_hold_shortfall(hold).text);
    QN_TRY(qn_host_context(hold->context, &hold->runner));
    for (size_t i = 0; i < hold->count; i++)
        if (!hold->buffers[i]->parked)
            QN_TRY(park(hold->buffers[i]));
    return QUERN_OK;
}

quern_status qn_hold_begin(quern_context *context, quern_buffer *const *buffers, size_t count,
                           struct qn_hold *hold) {
    *hold = (struct qn_hold){.context = context, .runner = context, .buffers = buffers, .count = count};
    for (size_t i = 0; i < count; i++) {
        buffers[i]->holds++;
        qn_buffer_touch(buffers[i]);
    }
    quern_status status = gather_on_device(hold);
    if (status == QUERN_NO_MEMORY && qn_may_leave_device(context))
        status = gather_on_host(hold);
    if (status != QUERN_OK)
        qn_hold_end(hold);
    return status;
}

void qn_hold_end(struct qn_hold *hold) {
    for (size_t i = 0; i < hold->count; i++)
        hold->buffers[i]->holds--;
    hold->count = 0;
}

struct qn_shortfall qn_hold_shortfall(const struct qn_hold *hold) {
    const quern_context *context = hold->context;
    const quern_device_info *info = &context->facts.info;
    const uint64_t need = need_of(hold, false);
    uint64_t largest = 0;
    for (size_t i = 0; i < hold->count; i++)
        largest = qn_max(largest, hold->buffers[i]->bytes);
    struct qn_shortfall shortfall;
    if (need > context->memory.limit)
        snprintf(shortfall.text, sizeof shortfall.text, "the job needs %s, and %s %s %s", qn_size(need).text,
                 info->id, context->memory.limit < info->memory ? "is limited to" : "has",
                 qn_size(context->memory.limit).text);
    else if (largest >= info->largest_buffer)
        snprintf(shortfall.text, sizeof shortfall.text,
                 "the job needs a buffer of %s, and the largest on %s is %s", qn_size(largest).text, info->id,
                 qn_size(info->largest_buffer).text);
    else
        snprintf(shortfall.text, sizeof shortfall.text, "the job needs %s, and too much of %s is in use",
                 qn_size(need).text, info->id);
    return shortfall;
}
