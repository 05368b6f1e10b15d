/* The probe's public functions, and their launches. */
#include "quern/probe.h"

#include "kernels/probe/args.h"
#include "modules/probe_f64.h"
#include "modules/probe_group.h"
#include "modules/probe_integer.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "workloads/probe/known_answers.h"

#include <inttypes.h>

enum { MOST_BUFFERS = 3 };

struct call {
    const char *name;
    quern_status (*run)(const struct qn_run *run);
    probe_args args;
    enum qn_access access[MOST_BUFFERS];
    quern_slice slices[MOST_BUFFERS]; /* in the order of the arguments, which is the kernel's */
};

static uint32_t items_of(const struct qn_run *run) {
    return (uint32_t)qn_min(PROBE_ITEMS, run->runner->facts.max_items);
}

static quern_status start(const struct qn_run *run, struct qn_launch launch, uint64_t per_group) {
    const probe_args *args = run->request;
    launch.groups = (uint32_t)qn_divide_up(args->count, per_group);
    launch.args = args;
    launch.args_bytes = sizeof *args;
    for (int k = 0; k < MOST_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return qn_launch(run->runner, &launch);
}

static quern_status run_butterfly(const struct qn_run *run) {
    const struct qn_launch launch = {.kernel = &qn_kernel_probe_integer_butterfly, .items = items_of(run)};
    const uint64_t lanes = qn_max(run->runner->facts.vector_bytes / 4, 1);
    return start(run, launch, lanes * PROBE_VECTORS_PER_ITEM * launch.items);
}

static quern_status run_histogram(const struct qn_run *run) {
    const struct qn_device_facts *facts = &run->runner->facts;
    const uint32_t bins = ((const probe_args *)run->request)->bins, bytes = 4 * bins;
    /* The items of a CPU's group take turns, and many would read the keys with a wide stride. */
    struct qn_launch launch = {.kernel = &qn_kernel_probe_integer_histogram_global,
                               .items = facts->vector_bytes ? 1 : items_of(run)};
    if (bins <= PROBE_MAX_SHARED_BINS && bytes <= facts->shared_bytes) {
        launch.kernel = &qn_kernel_probe_integer_histogram_shared;
        launch.shared_bytes = bytes;
    }
    QN_TRY(qn_run_fill(run, run->operands[0].slab, 0, bytes));
    return start(run, launch, PROBE_KEYS_PER_GROUP);
}

static quern_status run_product(const struct qn_run *run) {
    const struct qn_launch launch = {.kernel = &qn_kernel_probe_integer_product, .items = items_of(run)};
    return start(run, launch, launch.items);
}

static quern_status run_scan(const struct qn_run *run) {
    const struct qn_launch launch = {.kernel = &qn_kernel_probe_group_scan,
                                     .items = (uint32_t)qn_max(items_of(run) / PROBE_RUN, 1) * PROBE_RUN};
    return start(run, launch, launch.items);
}

static quern_status run_tiles(const struct qn_run *run, const quern_kernel *kernel, uint32_t entry_bytes) {
    const struct qn_launch launch = {
        .kernel = kernel, .items = PROBE_RUN, .shared_bytes = 2 * PROBE_FACTOR_ENTRIES * entry_bytes};
    return start(run, launch, PROBE_TILES_PER_GROUP);
}

static quern_status run_byte_tiles(const struct qn_run *run) {
    return run_tiles(run, &qn_kernel_probe_group_tiles, sizeof(uint32_t));
}

static quern_status run_double_tiles(const struct qn_run *run) {
    const quern_device_info *device = &run->runner->facts.info;
    return device->has_doubles ? run_tiles(run, &qn_kernel_probe_f64_tiles, sizeof(double))
                               : qn_fail(QUERN_DEVICE, "%s has no double precision", device->id);
}

static quern_status run_call(const struct call *call) {
    QN_REQUIRE(call->args.count <= QUERN_PROBE_MAX_COUNT,
               "the %s takes fewer than 2^32 elements, not %" PRIu64, call->name, (uint64_t)call->args.count);
    QN_REQUIRE(call->args.rounds <= QUERN_PROBE_MAX_ROUNDS, "the %s takes at most %d rounds, not %u",
               call->name, QUERN_PROBE_MAX_ROUNDS, call->args.rounds);
    struct qn_work work = {
        .name = call->name, .test = qn_probe_known_answers, .run = call->run, .request = &call->args};
    for (int k = 0; k < MOST_BUFFERS && call->access[k] != QN_UNUSED; k++)
        work.operands[k] = (struct qn_operand){call->access[k], &call->slices[k], 1, 0};
    quern_context *context;
    QN_TRY(qn_context_of(call->slices, &context));
    return qn_run_work(context, &work);
}

quern_status quern_probe_butterfly(quern_buffer *a, quern_buffer *b, quern_buffer *twiddles, uint64_t count,
                                   uint32_t rounds) {
    QN_OBSERVE(a ? qn_buffer_context(a) : NULL);
    return run_call(
        &(struct call){.name = "butterfly",
                       .run = run_butterfly,
                       .args = {.count = count, .rounds = rounds},
                       .access = {QN_UPDATE, QN_UPDATE, QN_READ},
                       .slices = {{a, 0, 4 * count}, {b, 0, 4 * count}, {twiddles, 0, 4 * count}}});
}

quern_status quern_probe_histogram(quern_buffer *bins, quern_buffer *keys, uint64_t count,
                                   unsigned log_bins) {
    QN_OBSERVE(bins ? qn_buffer_context(bins) : NULL);
    QN_REQUIRE(log_bins <= QUERN_PROBE_MAX_LOG_BINS, "the histogram takes at most 2^%d bins, not 2^%u",
               QUERN_PROBE_MAX_LOG_BINS, log_bins);
    return run_call(&(struct call){.name = "histogram",
                                   .run = run_histogram,
                                   .args = {.count = count, .bins = (uint32_t)qn_bit(log_bins)},
                                   .access = {QN_WRITE, QN_READ},
                                   .slices = {{bins, 0, 4 * qn_bit(log_bins)}, {keys, 0, 4 * count}}});
}

quern_status quern_probe_product(quern_buffer *a, quern_buffer *b, uint64_t count, uint32_t rounds) {
    QN_OBSERVE(a ? qn_buffer_context(a) : NULL);
    return run_call(&(struct call){.name = "product",
                                   .run = run_product,
                                   .args = {.count = count, .rounds = rounds},
                                   .access = {QN_UPDATE, QN_READ},
                                   .slices = {{a, 0, 32 * count}, {b, 0, 32 * count}}});
}

quern_status quern_probe_scan(quern_buffer *numbers, quern_buffer *totals, uint64_t count) {
    return run_call(&(struct call){.name = "scan",
                                   .run = run_scan,
                                   .args = {.count = count},
                                   .access = {QN_UPDATE, QN_WRITE},
                                   .slices = {{numbers, 0, 8 * count}, {totals, 0, 8 * count}}});
}

static quern_status multiply_tiles(quern_buffer *sums, quern_buffer *factors, uint64_t count, bool doubles) {
    const uint64_t bytes = count * (doubles ? sizeof(double) : sizeof(uint32_t));
    return run_call(&(struct call){
        .name = "matrix product",
        .run = doubles ? run_double_tiles : run_byte_tiles,
        .args = {.count = count},
        .access = {QN_UPDATE, QN_READ},
        .slices = {{sums, 0, PROBE_SUM_ENTRIES * bytes}, {factors, 0, PROBE_FACTOR_ENTRIES * bytes}}});
}

quern_status quern_probe_byte_tiles(quern_buffer *sums, quern_buffer *factors, uint64_t count) {
    return multiply_tiles(sums, factors, count, false);
}

quern_status quern_probe_double_tiles(quern_buffer *sums, quern_buffer *factors, uint64_t count) {
    return multiply_tiles(sums, factors, count, true);
}
