/* The known-answer tests of the algebra, for any description. Each runs its kernels on a small input, and has
 * the host work the answer out another way. */
#ifndef QN_ALGEBRA_KNOWN_ANSWERS_H
#define QN_ALGEBRA_KNOWN_ANSWERS_H

#include "algebra/curve.h"

/* `generator` is any quadratic non-residue. The test of vectors runs if the field has their kernels. */
quern_status qn_field_known_answers(const struct qn_field *field, uint64_t generator, quern_context *context);

quern_status qn_msm_known_answers(const struct qn_curve *curve, quern_context *context);
quern_status qn_points_known_answers(const struct qn_curve *curve, quern_context *context);

#endif
