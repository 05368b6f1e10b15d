/* Between the MSM's planner, its launches and its calls. */
#ifndef QN_BN254_MSM_H
#define QN_BN254_MSM_H

#include "workloads/bn254/scalar.h"

#include "kernels/bn254/msm_args.h"
#include "workloads/bn254/vector.h"

enum {
    QN_MSM_LEAST_CHUNK = 64,      /* scalars that are sorted at once, however short memory is */
    QN_MSM_LEAST_TILE = 1024,     /* no device sorts smaller tiles */
    QN_MSM_CPU_STRETCH = 1 << 22, /* points: seconds of work, after which the progress callback is asked */
};

struct qn_msm_input {
    quern_slice bases, scalars;
    unsigned copies;
    quern_scalar_form form;
};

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

/* One operation, on no more scalars than the plan is for. */
quern_status qn_msm_operate(struct qn_msm_plan plan, const struct qn_msm_input *input, quern_g1 *sum);

#endif
