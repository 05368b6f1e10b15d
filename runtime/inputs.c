/* Decides where a site's inputs and scratch memory are. */
#include "runtime/inputs.h"

#include "runtime/sites.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_BYTES = 32 << 20 };

struct qn_held_inputs {
    quern_slice *slices;
    quern_buffer *copy; /* in which they lie, on the cross-check's site */
    bool are_held;
    quern_buffer *own[2]; /* the scratch memory; and a window, which is the first feed's */
    struct qn_hold hold;  /* on those */
    size_t count;
    quern_buffer *buffers[]; /* of the slices, each once; and then the scratch memory */
};

static void hold_inputs(struct qn_held_inputs *held, bool holds) {
    for (size_t i = 0; i < held->count; i++)
        held->buffers[i]->holds += (unsigned)holds - held->are_held;
    held->are_held = holds;
}

static bool reaches(const struct qn_held_inputs *held, const quern_buffer *buffer) {
    return !buffer->parked == (held->hold.runner == held->hold.context);
}

static bool reaches_all(const struct qn_held_inputs *held) {
    for (size_t i = 0; i < held->count; i++)
        if (!reaches(held, held->buffers[i]))
            return false;
    return true;
}

/* Brings back the parked inputs that there is room for. */
static quern_status unpark(struct qn_held_inputs *held) {
    for (size_t i = 0; i < held->count; i++) {
        struct qn_hold hold;
        QN_TRY(qn_hold_begin(held->hold.context, &held->buffers[i], 1, &hold));
        qn_hold_end(&hold);
    }
    return QUERN_OK;
}

/* The scratch memory and a window come first, and may drive inputs out. If even they do not fit, they are in
 * host memory and the CPU runs the job. One window will do: the bus takes far longer than a kernel. */
static quern_status fall_back(struct qn_site *site, const struct qn_inputs *inputs) {
    quern_context *context = site->context;
    struct qn_held_inputs *held = site->inputs;
    const struct qn_shortfall shortfall = qn_hold_shortfall(
        &(struct qn_hold){.context = context, .buffers = held->buffers, .count = held->count + 1});
    uint64_t most = 0;
    for (size_t i = 0; i < inputs->count; i++)
        most = qn_max(most, inputs->slices[i].bytes);
    const uint64_t spare = qn_max(context->memory.limit, inputs->scratch_bytes) - inputs->scratch_bytes;
    qn_hold_end(&held->hold);
    hold_inputs(held, false);
    QN_TRY(quern_buffer_create(
        context, qn_max(inputs->least_piece_bytes, qn_min(qn_min(spare / 2, WINDOW_BYTES), most)),
        &held->own[1]));
    site->feeds[0].windows[0].buffer = held->own[1];
    site->feeds[0].reserved = 1;
    QN_TRY(qn_hold_begin(context, held->own, 2, &held->hold));
    hold_inputs(held, true);
    if (held->hold.runner == context)
        return QUERN_OK;
    qn_report_cpu_run(site, shortfall.text);
    return qn_trust(held->hold.runner, site->job->kind.test);
}

static quern_status place(struct qn_site *site, const struct qn_inputs *inputs) {
    quern_context *context = site->context;
    struct qn_held_inputs *held = site->inputs;
    held->count =
        qn_list_buffers(&(struct qn_operand){QN_READ, held->slices, inputs->count, 0}, 1, held->buffers);
    uint64_t need = inputs->scratch_bytes;
    for (size_t i = 0; i < held->count; i++)
        need +=
            held->buffers[i]->block || held->buffers[i]->parked ? qn_buffer_need(held->buffers[i]->bytes) : 0;
    hold_inputs(held, true);
    QN_TRY(qn_workspace_create(context, inputs->scratch_bytes, &held->own[0]));
    held->buffers[held->count] = held->own[0];
    QN_TRY(qn_hold_begin(context, held->own, 1, &held->hold));
    if (held->hold.runner == context && need <= context->memory.limit)
        QN_TRY(unpark(held));
    return held->hold.runner == context && reaches_all(held) ? QUERN_OK : fall_back(site, inputs);
}

static quern_status hold_on_site(struct qn_site *site, const void *request, void *result) {
    (void)result;
    const struct qn_inputs *inputs = request;
    struct qn_held_inputs *held = site->inputs =
        calloc(1, sizeof *held + (inputs->count + 1) * sizeof(quern_buffer *));
    QN_ALLOCATED(held &&
                 (site->checks || (held->slices = malloc((inputs->count + 1) * sizeof *held->slices))));
    if (site->checks)
        QN_TRY(qn_copy_operand(site->context, &(struct qn_operand){QN_READ, inputs->slices, inputs->count, 0},
                               &held->copy, &held->slices));
    else
        memcpy(held->slices, inputs->slices, inputs->count * sizeof *held->slices);
    return place(site, inputs);
}

quern_status qn_job_hold_inputs(struct qn_job *job, const struct qn_inputs *inputs) {
    QN_TRY(qn_check_slices(job->context,
                           &(struct qn_work){.name = job->kind.name,
                                             .operands = {{QN_READ, inputs->slices, inputs->count, 0}}}));
    return qn_job_step(job, &(struct qn_step){.run = hold_on_site, .request = inputs});
}

void qn_release_inputs(struct qn_site *site) {
    struct qn_held_inputs *held = site->inputs;
    if (!held)
        return;
    quern_context_wait(site->context); /* an upload may still be reading the site's state */
    qn_hold_end(&held->hold);
    hold_inputs(held, false);
    quern_buffer_destroy(held->own[0]);
    quern_buffer_destroy(held->copy);
    free(held->slices);
    free(held);
}

/* Between two steps, another job that shares an input's buffer may have taken it to the CPU. */
quern_status qn_site_begin(struct qn_site *site, struct qn_run *run) {
    struct qn_held_inputs *held = site->inputs;
    *run = (struct qn_run){.runner = held->hold.runner, .operands = {{.slab = qn_buffer_span(held->own[0])}}};
    if (held->own[1] || reaches_all(held))
        return QUERN_OK;
    QN_TRY(unpark(held));
    return reaches_all(held)
               ? QUERN_OK
               : qn_fail(QUERN_NO_MEMORY,
                         "another job took an input of the %s off %s, and it has no room to return",
                         site->job->kind.name, site->context->facts.info.id);
}

struct qn_span qn_site_input(const struct qn_site *site, size_t index) {
    const quern_slice slice = site->inputs->slices[index];
    return reaches(site->inputs, slice.buffer) ? qn_span_after(qn_buffer_span(slice.buffer), slice.offset)
                                               : (struct qn_span){0};
}

quern_status qn_site_fetch(struct qn_site *site, size_t index, uint64_t offset, uint64_t bytes,
                           struct qn_span *piece) {
    const quern_slice input = site->inputs->slices[index];
    quern_slice part = {input.buffer, input.offset + offset, bytes};
    quern_buffer *window = site->inputs->own[1];
    *piece = qn_buffer_span(window);
    return window->parked ? quern_buffer_copy(window, 0, part.buffer, part.offset, bytes, NULL)
                          : qn_feed_fetch(&site->feeds[0], part, &part);
}

uint64_t qn_site_piece_bytes(const struct qn_site *site) {
    return quern_buffer_bytes(site->inputs->own[1]);
}
