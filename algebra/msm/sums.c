/* Launches the kernels that add an MSM's points: into buckets, and those into a few sums, which the host
 * weighs. */
#include "algebra/msm/plan.h"

#include <stddef.h>
#include <stdlib.h>

enum { GPU_SUM_ITEMS = 128, CPU_SUM_ITEMS = 2048 };

/* On a CPU a group's items share an inversion, so they are as many as still leaves each thread
 * some groups. */
static quern_status add(struct qn_msm_run *msm, const quern_kernel *kernel, uint32_t tasks,
                        struct qn_span bases) {
    const uint64_t share = tasks / (4 * (uint64_t)msm->facts->info.compute_units);
    const uint32_t each = (uint32_t)MSM_CPU_ITEM_BYTES(msm->curve->affine_bytes / 2),
                   most = (uint32_t)qn_min(CPU_SUM_ITEMS, msm->facts->shared_bytes / each),
                   batch = (uint32_t)qn_min(qn_max(share, CPU_SUM_ITEMS / 8), most) / MSM_CPU_LANES *
                           MSM_CPU_LANES;
    struct qn_launch launch = qn_msm_launch(msm, kernel, msm->facts->vector_bytes ? batch : GPU_SUM_ITEMS);
    launch.shared_bytes = msm->facts->vector_bytes ? batch * each : 0;
    launch.buffers[1] = bases;
    launch.count = msm->args.tasks = tasks;
    return qn_launch(msm->run.runner, &launch);
}

static quern_status combine(struct qn_msm_run *msm, u32 kind, u32 step, uint32_t tasks) {
    msm->args.step_kind = kind;
    msm->args.step = step;
    return add(msm, msm->curve->combine, tasks, (struct qn_span){0});
}

static quern_status empty_sums(const struct qn_msm_run *msm, uint64_t first, uint64_t count) {
    const size_t bytes = msm->facts->vector_bytes ? msm->curve->affine_bytes : msm->curve->xyzz_bytes;
    return qn_run_fill(&msm->run, qn_span_after(msm->scratch, msm->args.sums + first * bytes), 0,
                       count * bytes);
}

quern_status qn_msm_empty_buckets(const struct qn_msm_run *msm) {
    return empty_sums(msm, 0, msm->args.buckets);
}

quern_status qn_msm_begin_chunk(const struct qn_msm_run *msm) {
    QN_TRY(empty_sums(msm, msm->args.buckets, msm->args.pieces));
    return qn_run_fill(&msm->run, qn_span_after(msm->scratch, offsetof(msm_counters, claimed)), 0,
                       sizeof(u32));
}

quern_status qn_msm_accumulate(struct qn_msm_run *msm, struct qn_span bases, unsigned from, unsigned to) {
    msm_args *args = &msm->args;
    if (msm->facts->vector_bytes)
        return from == 0 ? add(msm, msm->curve->accumulate, args->tasks, bases) : QUERN_OK;
    const u32 items = (u32)qn_min(QN_MSM_GROUP_ITEMS, msm->facts->max_items),
              groups = (u32)qn_min(args->all_items / items, qn_divide_up(args->tasks, items));
    struct qn_launch launch = qn_msm_launch(msm, msm->curve->accumulate, items);
    args->first_group = (u32)qn_divide_up((uint64_t)groups * from, 8);
    launch.groups = (u32)qn_divide_up((uint64_t)groups * to, 8) - args->first_group;
    launch.shared_bytes = sizeof(msm_turn);
    launch.buffers[1] = bases;
    return qn_launch(msm->run.runner, &launch);
}

quern_status qn_msm_end_chunk(struct qn_msm_run *msm) {
    const uint32_t pieces = msm->args.pieces;
    for (u32 step = 0; 1U << step < pieces; step++)
        QN_TRY(combine(msm, MSM_MERGE, step, (pieces - 1 + (1U << step)) >> (step + 1)));
    return combine(msm, MSM_DELIVER, 0, pieces);
}

/* Leaves one sum for each bit of each set. */
quern_status qn_msm_reduce(struct qn_msm_run *msm) {
    const msm_shape shape = msm->args.shape;
    const u32 sets = msm_sets(shape);
    for (u32 step = 0; step + 1 < shape.bits; step++) {
        const u32 joining = step + 2 < shape.bits ? sets : (u32)qn_min(sets, shape.wide);
        QN_TRY(combine(msm, MSM_REDUCE, step, (msm_set_start(shape, joining) >> (step + 1)) * (step + 1)));
    }
    return add(msm, msm->curve->collect, sets * shape.bits, (struct qn_span){0});
}

/* Bucket k counts k + 1 times, so a set is worth its total and 2^j times its slot for bit j. */
static void weigh_slots(const struct qn_curve *curve, msm_shape shape, const char *slots, void *affine) {
    qn_point sum = {{0}};
    for (u32 set = msm_sets(shape); set-- > 0;) {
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

quern_status qn_msm_finish(const struct qn_msm_run *msm, void *sum) {
    const msm_shape shape = msm->args.shape;
    const size_t bytes = msm->curve->xyzz_bytes * msm_sets(shape) * shape.bits;
    void *slots = malloc(bytes);
    QN_ALLOCATED(slots);
    const quern_status status =
        qn_run_download(&msm->run, slots, qn_span_after(msm->scratch, msm->args.results), bytes);
    if (status == QUERN_OK)
        weigh_slots(msm->curve, shape, slots, sum);
    free(slots);
    return status;
}
