/* Multilinear polynomials, and the layers and rounds of GKR lookups.
 *
 * A polynomial in n variables is its 2^n values on the Boolean hypercube. Its first variable is the highest
 * bit of a value's index. Values are interleaved QM31 unless a call says otherwise. */
#ifndef QUERN_CIRCLE_MLE_H
#define QUERN_CIRCLE_MLE_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_MLE_MAX_VARIABLES 32

/* Fixes the first variable at x: with low and high the halves of `values`, which number at least 2,
 * folded[i] = low[i] + x (high[i] - low[i]). `folded` may be either half. */
QUERN_API quern_status quern_mle_fold(quern_slice folded, quern_slice values, quern_qm31 x);

/* The same from M31 values, into a slice of its own. */
QUERN_API quern_status quern_mle_fold_base(quern_slice folded, quern_slice values, quern_qm31 x);

/* Sets the 2^variables values of `table` to scale * eq(x, y), where eq is the product over k of y[k] if x's
 * variable k is 1, and of 1 - y[k] if it is 0. */
QUERN_API quern_status quern_mle_eq_table(quern_slice table, const quern_qm31 *y, unsigned variables,
                                          quern_qm31 scale);

typedef enum {
    QUERN_GKR_GRAND_PRODUCT,        /* the factors of a product; no numerators */
    QUERN_GKR_LOGUP_GENERIC,        /* the fractions of a sum */
    QUERN_GKR_LOGUP_MULTIPLICITIES, /* the same with M31 numerators */
    QUERN_GKR_LOGUP_SINGLES,        /* the same with no numerators, as each is 1 */
} quern_gkr_kind;

/* A gate joins elements 2i and 2i + 1 of a layer: to ab, or for fractions m/a and n/b to (mb + na) / ab. */
typedef struct {
    quern_gkr_kind kind;
    quern_slice values;     /* the factors or the denominators */
    quern_slice numerators; /* as many; ignored by a kind that has none */
} quern_gkr_layer;

/* The outputs of the gates of a layer that has at least 2 elements. `next` is half as long, and its kind is
 * QUERN_GKR_GRAND_PRODUCT after the same and otherwise QUERN_GKR_LOGUP_GENERIC. */
QUERN_API quern_status quern_gkr_next_layer(const quern_gkr_layer *next, const quern_gkr_layer *layer);

/* The sums of one round of the sumcheck, for a layer of 4n elements, n >= 1. With the layer's first variable
 * fixed at 0 for sums[0] and at 2 for sums[1], each adds eq[i] times the output of gate i for all i < n. A
 * fraction counts as its numerator plus lambda times its denominator. `eq` has at least n values.
 *
 * It waits for the result, and needs QUERN_GKR_ROUND_NEED bytes beyond its slices. The other calls here need
 * none. */
QUERN_API quern_status quern_gkr_round_sums(quern_qm31 sums[2], const quern_gkr_layer *layer, quern_slice eq,
                                            quern_qm31 lambda);

#define QUERN_GKR_ROUND_NEED 256

#ifdef __cplusplus
}
#endif
#endif
