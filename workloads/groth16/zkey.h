/* An open zkey of snarkjs's. */
#ifndef QN_GROTH16_ZKEY_H
#define QN_GROTH16_ZKEY_H

#include "formats/input.h"
#include "workloads/groth16/vkey.h"

/* A key's lists of points, in the order of a proof's MSMs. The first four go with the witness, and H with the
 * quotient. B2 is in G2, and the others in G1. */
enum qn_bases { QN_A, QN_B1, QN_C, QN_B2, QN_H, QN_BASES };

/* Its arrays are lent (formats/input.h), and not yet checked. */
struct quern_groth16_zkey {
    struct qn_input input;
    quern_groth16_vkey *vkey;
    qn_point beta_in_g1, delta_in_g1;
    const void *terms; /* of the matrices A and B: see kernels/groth16/args.h */
    uint64_t term_count;
    const void *bases[QN_BASES]; /* C has none for the constant 1 and the public signals */
};

static inline const struct qn_curve *qn_group_of(const quern_groth16_vkey *vkey, enum qn_bases which) {
    return which == QN_B2 ? vkey->curve->g2 : vkey->curve->g1;
}

/* The scalars that go with a list, and how many of the first have no point in the zkey. */
static inline uint64_t qn_scalar_count(const quern_groth16_vkey *vkey, enum qn_bases which) {
    return which == QN_H ? qn_bit(vkey->info.log_size) : vkey->info.variables;
}

static inline uint64_t qn_missing_bases(const quern_groth16_vkey *vkey, enum qn_bases which) {
    return which == QN_C ? vkey->info.publics + (uint64_t)1 : 0;
}

#endif
