/* Multilinear polynomials and GKR on the device, over any small field. Each call is the one of that name in
 * quern/circle/mle.h, with the instance's field in place of M31 and QM31. */
#ifndef QN_ALGEBRA_SUMCHECK_H
#define QN_ALGEBRA_SUMCHECK_H

#include "algebra/small_field.h"
#include "quern/circle/mle.h"

/* An instance: a field, and the kernels of a module that includes kernels/sumcheck/gkr.h over it. */
struct qn_sumcheck {
    const struct qn_small_field *field;
    qn_test *test;
    const quern_kernel *fold, *fold_base, *eq, *next_layer, *round_sums;
};

#define QN_SUMCHECK_KERNELS(module)                                                                          \
    &qn_kernel_##module##_fold, &qn_kernel_##module##_fold_base, &qn_kernel_##module##_eq,                   \
        &qn_kernel_##module##_next_layer, &qn_kernel_##module##_round_sums

quern_status qn_mle_fold(const struct qn_sumcheck *instance, quern_slice folded, quern_slice values,
                         ext_words x, bool from_base);

/* `y` is an array of elements, and `sums` one of two. */
quern_status qn_mle_eq_table(const struct qn_sumcheck *instance, quern_slice table, const void *y,
                             unsigned variables, ext_words scale);
quern_status qn_gkr_next_layer(const struct qn_sumcheck *instance, const quern_gkr_layer *next,
                               const quern_gkr_layer *layer);
quern_status qn_gkr_round_sums(const struct qn_sumcheck *instance, void *sums, const quern_gkr_layer *layer,
                               quern_slice eq, ext_words lambda);

#endif
