/* Between the MSM's planner, its launches and its calls. */
#ifndef QN_BN254_MSM_H
#define QN_BN254_MSM_H

#include "workloads/bn254/scalar.h"

#include "kernels/bn254/msm_args.h"
#include "workloads/bn254/vector.h"

enum {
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
    unsigned ranks; /* that pool their buckets: 1, or a whole team of CPUs, for which running is collective */
};

msm_shape qn_msm_shape(unsigned windows, unsigned copies);

/* The fastest plan whose scratch memory fits the room, or else the smallest. */
struct qn_msm_plan qn_msm_plan(const struct qn_device_facts *facts, uint64_t count, unsigned copies,
                               uint64_t room);

/* A rank's plan, for plain bases, if `ranks` pool their buckets. It may not fit the room. */
struct qn_msm_plan qn_msm_pooled_plan(const struct qn_device_facts *facts, uint64_t count, unsigned windows,
                                      unsigned ranks, uint64_t room);

/* In units of one point's sorting and addition in one window. */
double qn_msm_cost(const struct qn_device_facts *facts, const struct qn_msm_plan *plan);

quern_status qn_msm_check_copies(unsigned copies);

/* Checks what quern_msm is given, and gives its context and the number of scalars. */
quern_status qn_msm_check(const struct qn_msm_input *input, quern_context **context, uint64_t *count);

/* One operation, on no more scalars than the plan is for. */
quern_status qn_msm_operate(struct qn_msm_plan plan, const struct qn_msm_input *input, quern_g1 *sum);

/* Collective, within a job. Gives the rank's plan if the team is to pool its buckets, and otherwise sets only
 * the plan's `ranks`, to 1. */
quern_status qn_msm_agree_to_pool(quern_context *context, const struct qn_msm_input *input,
                                  struct qn_msm_plan *plan);

#endif
