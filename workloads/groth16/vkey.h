/* A verification key, and the two sides of its equation: e(A, B) e(-C, delta) = e(alpha, beta) e(X, gamma),
 * where X is IC[0] plus the sum of each public signal times its point of IC. */
#ifndef QN_GROTH16_VKEY_H
#define QN_GROTH16_VKEY_H

#include "formats/curves.h"
#include "quern/groth16.h"

/* One block of memory. Its points are affine. */
struct quern_groth16_vkey {
    quern_groth16_info info;
    const struct qn_pairing_curve *curve;
    qn_point alpha, beta, gamma, delta; /* the first is in G1, and the others in G2 */
    uint8_t ic[];                       /* info.publics + 1 points of G1 */
};

static inline uint64_t qn_ic_bytes(const quern_groth16_vkey *vkey) {
    return (vkey->info.publics + (uint64_t)1) * vkey->curve->g1->affine_bytes;
}

/* vkey.c */

/* Makes a key whose points are zeros. */
quern_status qn_groth16_vkey_create(const struct qn_pairing_curve *curve, uint32_t publics,
                                    quern_groth16_vkey **vkey);

/* Refuses points outside their groups, and a key with which anyone could forge proofs. */
quern_status qn_groth16_vkey_check(const quern_groth16_vkey *vkey);

/* verifier.c */

/* The equation's right side, which needs no proof. */
void qn_groth16_statement(const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                          qn_gt *statement);

/* Gives QUERN_REJECTED unless the proof's points are in their groups, and the left side equals that. */
quern_status qn_groth16_judge(const quern_groth16_vkey *vkey, struct qn_threads *threads,
                              const quern_groth16_proof *proof, const qn_gt *statement);

#endif
