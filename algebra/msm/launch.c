/* Runs a planned MSM: sorts and accumulates each chunk, reduces the buckets, and ends on the host. */
#include "algebra/msm/plan.h"

#include "modules/msm_sort.h"

#include <stdlib.h>

enum {
    GPU_SORT_ITEMS = 512,
    GPU_TILE = 8192,
    DIGIT_GROUPS_PER_UNIT = 12,
    GPU_SUM_ITEMS = 128,
    CPU_SUM_ITEMS = 2048,
    EACH_ITEMS = 256,
};

struct msm {
    const struct qn_run *run;
    const struct qn_device_facts *facts;
    const struct qn_curve *curve;
    msm_args args;
};

static struct qn_span scratch_at(const struct msm *msm, uint64_t offset) {
    return qn_span_after(msm->run->operands[0].slab, offset);
}

static struct qn_launch launch_of(const struct msm *msm, const quern_kernel *kernel, uint32_t items) {
    return (struct qn_launch){.kernel = kernel,
                              .items = items,
                              .buffers = {scratch_at(msm, 0)},
                              .args = &msm->args,
                              .args_bytes = sizeof msm->args};
}

/* The shared memory of `sort_tile`, but for its stage. */
static uint32_t key_bytes(const msm_args *args) {
    const uint64_t keys = qn_bit((unsigned)qn_max(args->fine_bits, args->shape.bits - 1 - args->fine_bits));
    return (uint32_t)((keys + 1) * sizeof(msm_pair));
}

static uint32_t tile_of(const struct msm *msm) {
    const uint64_t fitting = (msm->facts->shared_bytes - key_bytes(&msm->args)) / sizeof(msm_pair);
    return (uint32_t)qn_max(QN_MSM_LEAST_TILE, msm->facts->info.is_gpu ? qn_min(fitting, GPU_TILE) : fitting);
}

static uint32_t sort_items(const struct msm *msm) {
    return msm->facts->info.is_gpu ? (uint32_t)qn_min(GPU_SORT_ITEMS, msm->facts->max_items) : 1;
}

/* Groups are few, as each adds its counts of all the bins to the totals. */
static quern_status cut_scalars(struct msm *msm, struct qn_span scalars) {
    msm_args *args = &msm->args;
    struct qn_launch launch = launch_of(msm, msm->curve->digits, sort_items(msm));
    const uint64_t groups = DIGIT_GROUPS_PER_UNIT * (uint64_t)msm->facts->info.compute_units;
    args->tasks = (u32)(qn_divide_up(args->count, groups * GPU_SORT_ITEMS) * GPU_SORT_ITEMS);
    launch.groups = (uint32_t)qn_divide_up(args->count, args->tasks);
    launch.shared_bytes = (args->buckets >> args->fine_bits) * (uint32_t)sizeof(u32);
    launch.buffers[1] = scalars;
    return qn_launch(msm->run->runner, &launch);
}

static quern_status sort_tiles(struct msm *msm, u32 kind) {
    msm_args *args = &msm->args;
    args->step_kind = kind;
    const uint64_t entries = (uint64_t)args->count * args->shape.windows;
    struct qn_launch launch = launch_of(msm, &qn_kernel_msm_sort_sort_tile, sort_items(msm));
    launch.groups =
        (uint32_t)(kind == MSM_FILL_BINS
                       ? args->shape.windows * qn_divide_up(args->count, args->tile)
                       : qn_min(entries, entries / args->tile + (args->buckets >> args->fine_bits)));
    launch.shared_bytes =
        key_bytes(args) + (kind != MSM_COUNT_BUCKETS ? args->tile * (uint32_t)sizeof(msm_pair) : 0);
    return qn_launch(msm->run->runner, &launch);
}

/* `table` may be NULL. */
static quern_status for_buckets(const struct msm *msm, const quern_kernel *kernel, const u32 *table) {
    struct qn_launch launch = launch_of(msm, kernel, MSM_SORT_ITEMS);
    launch.shared_bytes = (MSM_LONGEST + 1) * sizeof(u32);
    launch.table = table;
    launch.table_bytes = table ? launch.shared_bytes : 0;
    launch.count = msm->args.buckets;
    return qn_launch(msm->run->runner, &launch);
}

/* Sorts a chunk's entries by bucket. */
static quern_status sort(struct msm *msm, struct qn_span scalars) {
    const msm_args *args = &msm->args;
    QN_TRY(qn_run_fill(msm->run, scratch_at(msm, 0), 0, args->ends));
    QN_TRY(cut_scalars(msm, scalars));
    struct qn_launch allot = launch_of(msm, &qn_kernel_msm_sort_allot_bins, EACH_ITEMS);
    allot.count = args->buckets >> args->fine_bits;
    QN_TRY(qn_launch(msm->run->runner, &allot));
    QN_TRY(sort_tiles(msm, MSM_FILL_BINS));
    QN_TRY(sort_tiles(msm, MSM_COUNT_BUCKETS));
    QN_TRY(for_buckets(msm, &qn_kernel_msm_sort_allot_buckets, NULL));
    return sort_tiles(msm, MSM_FILL_BUCKETS);
}

/* Lists the tasks, and counts them. */
static quern_status order(struct msm *msm, uint32_t *tasks) {
    msm_counters counters;
    QN_TRY(qn_run_download(msm->run, &counters, scratch_at(msm, 0), sizeof counters));
    u32 first_of_length[MSM_LONGEST + 1] = {0}, whole = 0;
    for (u32 length = MSM_LONGEST; length > 0; length--) {
        first_of_length[length] = whole;
        whole += counters.of_length[length];
    }
    msm->args.pieces = counters.pieces;
    *tasks = counters.pieces + whole;
    return for_buckets(msm, &qn_kernel_msm_sort_order, first_of_length);
}

/* On a CPU a group's items share an inversion, so they are as many as still leaves each thread
 * some groups. */
static quern_status add(struct msm *msm, const quern_kernel *kernel, uint32_t tasks, struct qn_span bases) {
    const uint64_t share = tasks / (4 * (uint64_t)msm->facts->info.compute_units);
    const uint32_t each = (uint32_t)MSM_CPU_ITEM_BYTES(msm->curve->affine_bytes / 2),
                   most = (uint32_t)qn_min(CPU_SUM_ITEMS, msm->facts->shared_bytes / each),
                   batch = (uint32_t)qn_min(qn_max(share, CPU_SUM_ITEMS / 8), most);
    struct qn_launch launch = launch_of(msm, kernel, msm->facts->vector_bytes ? batch : GPU_SUM_ITEMS);
    launch.shared_bytes = msm->facts->vector_bytes ? batch * each : 0;
    launch.buffers[1] = bases;
    launch.count = msm->args.tasks = tasks;
    return qn_launch(msm->run->runner, &launch);
}

static quern_status combine(struct msm *msm, u32 kind, u32 step, uint32_t tasks) {
    msm->args.step_kind = kind;
    msm->args.step = step;
    return add(msm, msm->curve->combine, tasks, (struct qn_span){0});
}

static quern_status empty_sums(const struct msm *msm, uint64_t first, uint64_t count) {
    const size_t bytes = msm->facts->vector_bytes ? msm->curve->affine_bytes : msm->curve->xyzz_bytes;
    return qn_run_fill(msm->run, scratch_at(msm, msm->args.sums + first * bytes), 0, count * bytes);
}

static quern_status accumulate_chunk(struct msm *msm, struct qn_span bases, struct qn_span scalars) {
    uint32_t tasks;
    QN_TRY(sort(msm, scalars));
    QN_TRY(order(msm, &tasks));
    const uint32_t pieces = msm->args.pieces;
    QN_TRY(empty_sums(msm, msm->args.buckets, pieces));
    QN_TRY(add(msm, msm->curve->accumulate, tasks, bases));
    for (u32 step = 0; 1U << step < pieces; step++)
        QN_TRY(combine(msm, MSM_MERGE, step, (pieces - 1 + (1U << step)) >> (step + 1)));
    return combine(msm, MSM_DELIVER, 0, pieces);
}

/* Bucket k counts k + 1 times, so a set is worth its total and 2^j times its slot for bit j. */
static void weigh_slots(const struct qn_curve *curve, msm_shape shape, u32 sets, const char *slots,
                        void *affine) {
    qn_point sum = {{0}};
    for (u32 set = sets; set-- > 0;) {
        const char *own = slots + (size_t)set * shape.bits * curve->xyzz_bytes;
        curve->twice(&sum);
        for (u32 slot = msm_window_bits(shape, set) - 1; slot > 0; slot--) {
            curve->twice(&sum);
            curve->add(&sum, own + slot * curve->xyzz_bytes);
        }
        curve->add(&sum, own);
    }
    curve->to_affine(affine, &sum);
}

/* Leaves one sum for each bit of each set, which the host weighs. */
static quern_status reduce(struct msm *msm, void *sum) {
    const msm_shape shape = msm->args.shape;
    const u32 sets = shape.copies == 1 ? shape.windows : 1;
    for (u32 step = 0; step + 1 < shape.bits; step++) {
        const u32 joining = step + 2 < shape.bits ? sets : (u32)qn_min(sets, shape.wide);
        QN_TRY(combine(msm, MSM_REDUCE, step, (msm_set_start(shape, joining) >> (step + 1)) * (step + 1)));
    }
    QN_TRY(add(msm, msm->curve->collect, sets * shape.bits, (struct qn_span){0}));
    const size_t bytes = msm->curve->xyzz_bytes * sets * shape.bits;
    void *slots = malloc(bytes);
    const quern_status status =
        slots ? qn_run_download(msm->run, slots, scratch_at(msm, msm->args.results), bytes)
              : qn_fail_host_memory();
    if (slots && status == QUERN_OK)
        weigh_slots(msm->curve, shape, sets, slots, sum);
    free(slots);
    return status;
}

quern_status qn_msm_run_plan(const struct qn_run *run) {
    const struct qn_msm_plan *plan = run->request;
    struct msm msm = {run, &run->runner->facts, plan->curve, plan->args};
    msm.args.tile = tile_of(&msm);
    QN_TRY(empty_sums(&msm, 0, msm.args.buckets));
    for (uint64_t first = 0; first < plan->count; first += plan->chunk) {
        msm.args.count = (u32)qn_min(plan->chunk, plan->count - first);
        QN_TRY(accumulate_chunk(
            &msm, qn_span_of(&run->operands[1], 0, first * msm.args.shape.copies * msm.curve->affine_bytes),
            qn_span_of(&run->operands[2], 0, first * msm.curve->scalars->bytes)));
    }
    return reduce(&msm, run->result);
}
