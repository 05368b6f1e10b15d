/* The description of a pairing-friendly curve, over which a protocol is written once. instance.h makes one.
 *
 * A coordinate is an element of Fq in Montgomery form, and an integer has as many bytes, the lowest first. An
 * affine point is 2 coordinates on G1, and 4 on G2 with the real parts first. All may lie at any address. */
#ifndef QN_ALGEBRA_PAIRING_H
#define QN_ALGEBRA_PAIRING_H

#include "algebra/curve.h"

enum { QN_MOST_FQ_BYTES = 48, QN_GT_COORDINATES = 12 };

/* A value of the pairing, in the tower Fq2[v] / (v^3 - xi), then [w] / (w^2 - v). Its coordinates are packed
 * by the power of w, then of v, then of i, as in snarkjs's vk_alphabeta_12. Zeros follow them, so two values
 * compare as bytes. */
typedef struct {
    unsigned char bytes[QN_GT_COORDINATES * QN_MOST_FQ_BYTES];
} qn_gt;

struct qn_pairing_curve {
    const char *name, *snarkjs_name; /* "BN254" and "bn128" */
    const struct qn_field *fr;
    const struct qn_curve *g1, *g2;
    size_t fq_bytes;
    void (*fq_modulus)(void *integer);
    bool (*fq_from_integer)(void *x, const void *integer); /* false unless it is below q */
    void (*fq_to_integer)(void *integer, const void *x);

    /* The product of e(a[i], b[i]) over two packed arrays of points of the groups, with the very value that
     * snarkjs has. The pairs share their Miller loop's squarings, and one final exponentiation. */
    void (*pair)(qn_gt *product, const void *a, const void *b, size_t count);
    /* Whether that is 1. */
    bool (*check)(const void *a, const void *b, size_t count);
};

extern const struct qn_pairing_curve qn_bn254, qn_bls12_381;

#endif
