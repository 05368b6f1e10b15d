/* Launches the kernels that turn a chunk of scalars into tasks. */
#include "algebra/msm/plan.h"

#include "modules/msm_sort.h"

enum {
    GPU_SORT_ITEMS = 512,
    DIGIT_GROUPS_PER_UNIT = 12,
    EACH_ITEMS = 256,
};

/* The shared memory of `sort_tile`, but for its stage. */
static uint32_t key_bytes(const msm_args *args) {
    const uint64_t keys = qn_bit((unsigned)qn_max(args->fine_bits, args->shape.bits - 1 - args->fine_bits));
    return (uint32_t)((keys + 1) * 2 * sizeof(u32));
}

/* And for each element of a tile. */
static uint32_t element_bytes(const struct qn_msm_run *msm) {
    return (msm->facts->vector_bytes ? 4 : 2) * sizeof(u32);
}

/* A larger tile writes longer runs, but each unit should have some. */
static uint32_t tile_of(const struct qn_msm_run *msm) {
    const struct qn_device_facts *facts = msm->facts;
    const uint64_t fitting = (facts->shared_bytes - key_bytes(&msm->args)) / element_bytes(msm),
                   held = facts->vector_bytes ? MSM_LARGEST_TILE
                                              : qn_min(MSM_SORT_ITEMS, facts->max_items) * MSM_HELD,
                   share =
                       (uint64_t)msm->args.count * msm->args.shape.windows / facts->info.compute_units / 2;
    return (uint32_t)qn_max(QN_MSM_LEAST_TILE, qn_min(qn_min(fitting, held), share)) / QN_MSM_LEAST_TILE *
           QN_MSM_LEAST_TILE;
}

static uint32_t sort_items(const struct qn_msm_run *msm) {
    return msm->facts->info.is_gpu ? (uint32_t)qn_min(GPU_SORT_ITEMS, msm->facts->max_items) : 1;
}

quern_status qn_msm_mark(const struct qn_msm_run *msm, struct qn_span bases, uint64_t base_bytes,
                         mark_args marks) {
    struct qn_launch launch = qn_msm_launch(msm, &qn_kernel_msm_sort_mark, EACH_ITEMS);
    marks.base_words = (u32)(base_bytes / sizeof(u32));
    marks.coordinate_words = (u32)(msm->curve->affine_bytes / 2 / sizeof(u32));
    launch.count = marks.count;
    launch.buffers[0] = qn_span_after(msm->scratch, msm->args.binned);
    launch.buffers[1] = bases;
    launch.args = &marks;
    launch.args_bytes = sizeof marks;
    return qn_launch(msm->run.runner, &launch);
}

/* Groups are few, as each adds its counts of all the bins to the totals. */
static quern_status cut_scalars(struct qn_msm_run *msm, struct qn_span scalars) {
    msm_args *args = &msm->args;
    struct qn_launch launch = qn_msm_launch(msm, msm->curve->digits, sort_items(msm));
    const uint64_t groups = DIGIT_GROUPS_PER_UNIT * (uint64_t)msm->facts->info.compute_units;
    args->tasks = (u32)(qn_divide_up(args->count, groups * GPU_SORT_ITEMS) * GPU_SORT_ITEMS);
    launch.groups = (uint32_t)qn_divide_up(args->count, args->tasks);
    launch.shared_bytes = (args->buckets >> args->fine_bits) * (uint32_t)sizeof(u32);
    launch.buffers[1] = scalars;
    return qn_launch(msm->run.runner, &launch);
}

static quern_status sort_tiles(struct qn_msm_run *msm, u32 kind) {
    msm_args *args = &msm->args;
    args->step_kind = kind;
    const uint64_t entries = (uint64_t)args->count * args->shape.windows;
    struct qn_launch launch = qn_msm_launch(msm, &qn_kernel_msm_sort_sort_tile,
                                            msm->facts->vector_bytes ? 1 : args->tile / MSM_HELD);
    launch.groups =
        (uint32_t)(kind == MSM_FILL_BINS
                       ? args->shape.windows * qn_divide_up(args->count, args->tile)
                       : qn_min(entries, entries / args->tile + (args->buckets >> args->fine_bits)));
    const bool stages = kind != MSM_COUNT_BUCKETS || msm->facts->vector_bytes;
    launch.shared_bytes = key_bytes(args) + (stages ? args->tile * element_bytes(msm) : 0);
    return qn_launch(msm->run.runner, &launch);
}

/* `table` may be NULL. */
static quern_status for_buckets(const struct qn_msm_run *msm, const quern_kernel *kernel, const u32 *table) {
    struct qn_launch launch = qn_msm_launch(msm, kernel, MSM_SORT_ITEMS);
    launch.shared_bytes = (MSM_LONGEST + 1) * sizeof(u32);
    launch.table = table;
    launch.table_bytes = table ? launch.shared_bytes : 0;
    launch.count = msm->args.buckets;
    return qn_launch(msm->run.runner, &launch);
}

quern_status qn_msm_sort(struct qn_msm_run *msm, struct qn_span scalars) {
    msm_args *args = &msm->args;
    args->tile = tile_of(msm);
    QN_TRY(qn_run_fill(&msm->run, msm->scratch, 0, args->ends));
    QN_TRY(cut_scalars(msm, scalars));
    struct qn_launch allot = qn_msm_launch(msm, &qn_kernel_msm_sort_allot_bins, EACH_ITEMS);
    allot.count = args->buckets >> args->fine_bits;
    QN_TRY(qn_launch(msm->run.runner, &allot));
    QN_TRY(sort_tiles(msm, MSM_FILL_BINS));
    QN_TRY(sort_tiles(msm, MSM_COUNT_BUCKETS));
    QN_TRY(for_buckets(msm, &qn_kernel_msm_sort_allot_buckets, NULL));
    return sort_tiles(msm, MSM_FILL_BUCKETS);
}

quern_status qn_msm_order(struct qn_msm_run *msm) {
    msm_counters counters;
    QN_TRY(qn_run_download(&msm->run, &counters, msm->scratch, sizeof counters));
    u32 first_of_length[MSM_LONGEST + 1] = {0}, whole = 0;
    for (u32 length = MSM_LONGEST; length > 0; length--) {
        first_of_length[length] = whole;
        whole += counters.of_length[length];
    }
    msm->args.pieces = counters.pieces;
    msm->args.tasks = counters.pieces + whole;
    return for_buckets(msm, &qn_kernel_msm_sort_order, first_of_length);
}
