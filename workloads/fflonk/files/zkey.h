/* The layout of snarkjs's fflonk key, for its reader and its writer. */
#ifndef QN_FFLONK_ZKEY_H
#define QN_FFLONK_ZKEY_H

#include "workloads/fflonk/files/file.h"

/* The sections. A polynomial is n coefficients, then its 4n values on the larger domain. */
enum {
    QN_ZKEY_PROTOCOL = 1,
    QN_ZKEY_HEADER = 2,
    QN_ZKEY_ADDITIONS = 3,
    QN_ZKEY_WIRES = 4,       /* a, b and c */
    QN_ZKEY_POLYNOMIALS = 7, /* eight, in the order of the evaluations */
    QN_ZKEY_LAGRANGE = 15,
    QN_ZKEY_POWERS = 16,
    QN_ZKEY_C0 = 17,
};

enum { QN_ZKEY_POLYNOMIAL_BYTES = 5 * sizeof(quern_fr) /* for each row */ };

/* The header, after its two fields. */
struct qn_zkey_counts {
    uint32_t variables, publics, size, additions, rows;
};

/* Then these constants, which a vkey has too: k1, k2, w3, w4, w8 and wr. Then tau in G2, and C0. */
enum { QN_ZKEY_CONSTANTS = 6 };
void qn_zkey_constants(unsigned log_size, quern_fr constants[QN_ZKEY_CONSTANTS]);

/* Passes a zkey of fflonk, whole or not: that of another protocol may be a ceremony's only result. */
qn_kind_test qn_zkey_test;

/* The G1 powers that the dialect's files have for this size. */
static inline uint64_t qn_powers_needed(const quern_fflonk_circuit *circuit) {
    return ((uint64_t)9 << circuit->log_size) + (circuit->dialect == QUERN_FFLONK_SNARKJS ? 18 : 0);
}

#endif
