/* Multi-scalar multiplication on a described curve. quern/bn254/msm.h has the contracts, and docs/bn254.md
 * the method. Points are affine. */
#ifndef QN_ALGEBRA_MSM_H
#define QN_ALGEBRA_MSM_H

#include "algebra/curve.h"
#include "quern/msm.h"

struct qn_msm_input {
    const struct qn_curve *curve;
    quern_slice bases;
    unsigned copies;
    quern_slice scalars;
    quern_scalar_form form;
};

quern_status qn_msm(void *sum, const struct qn_msm_input *input);
quern_status qn_msm_shared(quern_context *context, void *sum, const struct qn_msm_input *input);

/* Up to QN_MSM_MOST_IN_BATCH MSMs on one context, over one field of scalars; sums[i] gets that of inputs[i].
 * Those with the same scalars and copies share their sort, unless their bases are at infinity in different
 * places. Where memory is short they run one by one. */
enum { QN_MSM_MOST_IN_BATCH = 8 };
quern_status qn_msm_batch(qn_point *sums, const struct qn_msm_input *inputs, unsigned count);

/* The scratch memory with which that runs at full speed. It reads no slice's buffer. */
uint64_t qn_msm_batch_need(const quern_context *context, const struct qn_msm_input *inputs, unsigned count);

uint64_t qn_msm_need(const struct qn_curve *curve, const quern_context *context, uint64_t count,
                     unsigned copies);
unsigned qn_msm_copies(const struct qn_curve *curve, const quern_context *context, uint64_t count);

quern_status qn_msm_precompute(const struct qn_curve *curve, quern_slice table, unsigned copies,
                               quern_slice points);
quern_status qn_msm_multiples(const struct qn_curve *curve, quern_slice multiples, const void *point,
                              quern_slice scalars);

/* Within a piece of work: starts to make XYZZ points affine. */
quern_status qn_msm_normalise(const struct qn_curve *curve, quern_context *runner, struct qn_span affine,
                              struct qn_span xyzz, uint64_t count);

#endif
