/* The MSM and the NTT in one call, on arrays in the caller's memory. quern/bn254/msm.h and ntt.h have the
 * contracts. */
#ifndef QN_ALGEBRA_HOST_ARRAYS_H
#define QN_ALGEBRA_HOST_ARRAYS_H

#include "algebra/msm/msm.h"
#include "algebra/ntt/ntt.h"

quern_status qn_msm_host(const struct qn_curve *curve, quern_context *context, void *sum, const void *bases,
                         const void *scalars, size_t count, quern_scalar_form form);

quern_status qn_ntt_host(const struct qn_field *field, quern_context *context, enum qn_direction direction,
                         void *elements, unsigned log_size, const void *root, const void *shift,
                         quern_ntt_order order);

#endif
