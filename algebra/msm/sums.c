/* Launches the kernels that add an MSM's points: into buckets, and those into a few sums, which the host
 * weighs. */
#include "algebra/msm/plan.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    GPU_SUM_ITEMS = 128,
    CPU_SUM_ITEMS = 2048,
    LEAST_ON_TENSOR_CORES = 20000, /* fewer single additions do not repay making the constants */
};

static bool gains_by_tensor_cores(const struct qn_msm_run *msm, const quern_kernel *kernel, uint32_t tasks) {
    return msm->facts->has_fast_double_tiles &&
           strcmp(msm->facts->details.architecture, TENSOR_ARCHITECTURE) == 0 &&
           (kernel == msm->curve->accumulate ||
            (kernel == msm->curve->combine && tasks >= LEAST_ON_TENSOR_CORES));
}

/* Groups stay for the whole launch. */
static quern_status add_on_tensor_cores(struct qn_msm_run *msm, const quern_kernel *kernel, uint32_t tasks,
                                        struct qn_span bases) {
    const uint64_t resident =
        (uint64_t)msm->facts->info.compute_units * MSM_RESIDENT_ITEMS(msm->curve->affine_bytes / 2);
    struct qn_launch launch = qn_msm_launch(msm, kernel, GPU_SUM_ITEMS);
    launch.shared_bytes = (uint32_t)TENSOR_SHARED_BYTES(msm->curve->prime_bytes, GPU_SUM_ITEMS);
    launch.buffers[1] = bases;
    launch.count = qn_min(tasks, resident);
    msm->args.tasks = tasks;
    return qn_launch(msm->run.runner, &launch);
}

/* On a CPU a group's items share an inversion, so they are as many as still leaves each thread
 * some groups. */
static quern_status add(struct qn_msm_run *msm, const quern_kernel *kernel, uint32_t tasks,
                        struct qn_span bases) {
    msm->args.on_tensor_cores = gains_by_tensor_cores(msm, kernel, tasks);
    if (msm->args.on_tensor_cores)
        return add_on_tensor_cores(msm, kernel, tasks, bases);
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

quern_status qn_msm_accumulate(struct qn_msm_run *msm, struct qn_span bases, bool is_first) {
    const uint32_t pieces = msm->args.pieces;
    /* Where nearly every bucket has a task, clearing them all first is a wasted pass. */
    msm->args.has_junk = is_first && gains_by_tensor_cores(msm, msm->curve->accumulate, msm->args.tasks) &&
                         msm->args.tasks - pieces >= msm->args.buckets - msm->args.buckets / 16;
    if (is_first && !msm->args.has_junk)
        QN_TRY(empty_sums(msm, 0, msm->args.buckets));
    QN_TRY(empty_sums(msm, msm->args.buckets, pieces));
    QN_TRY(
        qn_run_fill(&msm->run, qn_span_after(msm->scratch, offsetof(msm_counters, claimed)), 0, sizeof(u32)));
    QN_TRY(add(msm, msm->curve->accumulate, msm->args.tasks, bases));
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
