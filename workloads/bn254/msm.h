/* Between the MSM's planner, its launches and its calls. */
#ifndef QN_BN254_MSM_H
#define QN_BN254_MSM_H

#include "workloads/bn254/scalar.h"

#include "kernels/bn254/msm_args.h"
#include "workloads/bn254/vector.h"

/* No device sorts smaller tiles. */
enum { QN_MSM_LEAST_TILE = 1024 };

struct qn_msm_plan {
    msm_args args;  /* with the shape, the layout and `integers` */
    uint64_t count; /* of scalars */
    uint32_t chunk; /* the most that are sorted at once; the buckets last from chunk to chunk */
    uint64_t bytes; /* of scratch memory */
};

msm_shape qn_msm_shape(unsigned windows, unsigned copies);

/* The fastest plan whose scratch memory fits the room, or else the smallest. */
struct qn_msm_plan qn_msm_plan(const struct qn_device_facts *facts, uint64_t count, unsigned copies,
                               uint64_t room);

quern_status qn_msm_check_copies(unsigned copies);

/* Operands: the scratch memory, the bases, the scalars. The request is the plan, and the result
 * a quern_g1. */
quern_status qn_msm_run(const struct qn_run *run);

#endif
