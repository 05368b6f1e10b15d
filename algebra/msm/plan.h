/* Between the MSM's planner, its launches and its calls. */
#ifndef QN_ALGEBRA_MSM_PLAN_H
#define QN_ALGEBRA_MSM_PLAN_H

#include "algebra/msm/msm.h"
#include "kernels/msm/args.h"

enum {
    QN_MSM_LEAST_CHUNK = 64,  /* scalars that are sorted at once, however short memory is */
    QN_MSM_LEAST_TILE = 1024, /* no device sorts smaller tiles */
};

struct qn_msm_plan {
    const struct qn_curve *curve;
    msm_args args;  /* with the shape and the layout */
    uint64_t count; /* of scalars */
    uint32_t chunk; /* the most that are sorted at once; the buckets last from chunk to chunk */
    uint64_t bytes; /* of scratch memory */
};

msm_shape qn_msm_shape(const struct qn_curve *curve, unsigned windows, unsigned copies);

/* The fastest plan whose scratch memory fits the room, or else the smallest. */
struct qn_msm_plan qn_msm_plan(const struct qn_curve *curve, const struct qn_device_facts *facts,
                               uint64_t count, unsigned copies, uint64_t room);

quern_status qn_msm_check_copies(unsigned copies);

/* Works on an MSM whose operands are the scratch memory, the bases and the scalars. The request is a plan,
 * and the result an affine point. */
quern_status qn_msm_run_plan(const struct qn_run *run);

#endif
