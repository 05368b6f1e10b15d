/* Between the MSM's planner, its launches and its calls. */
#ifndef QN_ALGEBRA_MSM_PLAN_H
#define QN_ALGEBRA_MSM_PLAN_H

#include "algebra/msm/msm.h"
#include "kernels/msm/args.h"

enum {
    QN_MSM_LEAST_CHUNK = 64,  /* scalars that are sorted at once, however short memory is */
    QN_MSM_LEAST_TILE = 1024, /* no device sorts smaller tiles */
    QN_MSM_SAMPLES = 1024,    /* of each MSM's bases, to see how many are at infinity */
};

/* The bytes of the scratch memory's parts, in their order. The MSMs of a batch share all but their sums. */
struct qn_msm_parts {
    uint64_t sort, sums;
};

static inline uint64_t qn_msm_bytes(struct qn_msm_parts parts) {
    return parts.sort + parts.sums;
}

struct qn_msm_plan {
    const struct qn_curve *curve;
    msm_args args;  /* with the shape, and each offset from the start of its part */
    uint64_t count; /* of scalars */
    uint32_t chunk; /* the most that are sorted at once; the buckets last from chunk to chunk */
    struct qn_msm_parts parts;
    unsigned bases, scalars; /* the work's operands that have them */
};

struct qn_msm_batch {
    struct qn_msm_plan plans[QN_MSM_MOST_IN_BATCH];
    unsigned count;
    struct qn_msm_parts parts;
};

msm_shape qn_msm_shape(const struct qn_curve *curve, unsigned windows, unsigned copies);

/* The fastest plan whose scratch memory fits the room, or else the smallest. */
struct qn_msm_plan qn_msm_plan(const struct qn_curve *curve, const quern_context *context, uint64_t count,
                               unsigned copies, uint64_t room);

/* The inputs, none of them empty, at full speed. */
struct qn_msm_batch qn_msm_plan_batch(const quern_context *context, const struct qn_msm_input *inputs,
                                      unsigned count);

quern_status qn_msm_check_copies(unsigned copies);

/* One MSM's kernels at work. */
struct qn_msm_run {
    struct qn_run run;
    const struct qn_device_facts *facts;
    const struct qn_curve *curve;
    struct qn_span scratch;
    msm_args args;
};

static inline struct qn_launch qn_msm_launch(const struct qn_msm_run *msm, const quern_kernel *kernel,
                                             uint32_t items) {
    return (struct qn_launch){.kernel = kernel,
                              .items = items,
                              .buffers = {msm->scratch},
                              .args = &msm->args,
                              .args_bytes = sizeof msm->args};
}

/* sort.c */

/* Starts to mark finite bases, in bytes at the start of the binned entries. The caller gives the first three
 * of the arguments. */
quern_status qn_msm_mark(const struct qn_msm_run *msm, struct qn_span bases, uint64_t base_bytes,
                         mark_args marks);

/* Starts to sort a chunk's entries by bucket. */
quern_status qn_msm_sort(struct qn_msm_run *msm, struct qn_span scalars);

/* Waits for that, lists the tasks, and counts them into the arguments. */
quern_status qn_msm_order(struct qn_msm_run *msm);

/* sums.c */

/* Starts to add a sorted chunk's points to the buckets, which the first chunk finds full of junk. */
quern_status qn_msm_accumulate(struct qn_msm_run *msm, struct qn_span bases, bool is_first);

/* Starts to reduce the buckets; and waits for that, to give the affine sum. */
quern_status qn_msm_reduce(struct qn_msm_run *msm);
quern_status qn_msm_finish(const struct qn_msm_run *msm, void *sum);

/* batch.c: works on a batch, whose first operand is the scratch memory. The result has a qn_point for each
 * MSM, which is affine. */
quern_status qn_msm_run_batch(const struct qn_run *run);

#endif
