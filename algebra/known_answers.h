/* The known-answer tests of the algebra, for any description. Each runs its kernels on a small input, and has
 * the host work the answer out another way. */
#ifndef QN_ALGEBRA_KNOWN_ANSWERS_H
#define QN_ALGEBRA_KNOWN_ANSWERS_H

#include "algebra/curve.h"

/* The test of vectors runs if the field has their kernels. */
quern_status qn_field_known_answers(const struct qn_field *field, quern_context *context);

/* A curve's modules are tested apart, so that a call loads only the one that it needs. */
enum qn_curve_module { QN_MSM_MODULE, QN_POINTS_MODULE };
quern_status qn_curve_known_answers(const struct qn_curve *curve, enum qn_curve_module module,
                                    quern_context *context);

#endif
