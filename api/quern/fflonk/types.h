/* What the fflonk prover and verifier share: dialects, verification keys, proofs and transcripts. */
#ifndef QUERN_FFLONK_TYPES_H
#define QUERN_FFLONK_TYPES_H

#include "quern/bn254/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    QUERN_FFLONK_SNARKJS,
    QUERN_FFLONK_ZKSYNC, /* has no blinding: its proofs are deterministic, and NOT zero-knowledge */
} quern_fflonk_dialect;

typedef struct {
    quern_fflonk_dialect dialect;
    unsigned log_size; /* of the domain */
    uint32_t publics;
    quern_g1 c0;
    quern_g2 tau_g2;
} quern_fflonk_vkey;

/* A proof's evaluations, in both dialects. The first eight also number the polynomials of a key. */
enum {
    QUERN_FFLONK_QL,
    QUERN_FFLONK_QR,
    QUERN_FFLONK_QO,
    QUERN_FFLONK_QM,
    QUERN_FFLONK_QC,
    QUERN_FFLONK_S1,
    QUERN_FFLONK_S2,
    QUERN_FFLONK_S3,
    QUERN_FFLONK_A,
    QUERN_FFLONK_B,
    QUERN_FFLONK_C,
    QUERN_FFLONK_Z,
    QUERN_FFLONK_Z_NEXT, /* this and the next two are at xi * omega */
    QUERN_FFLONK_T1_NEXT,
    QUERN_FFLONK_T2_NEXT,
    QUERN_FFLONK_EVALUATIONS
};

enum { QUERN_FFLONK_MAX_HINTS = 18 };

typedef struct {
    quern_g1 c1, c2, w, w_prime;
    quern_fr evaluations[QUERN_FFLONK_EVALUATIONS];
    quern_fr hints[QUERN_FFLONK_MAX_HINTS]; /* snarkjs's dialect has one, `inv`, and zeros */
} quern_fflonk_proof;

/* A caller's own transcript, in place of the Keccak one of ZKsync's dialect. It serves one proof, or one
 * verification. */
typedef struct {
    void (*absorb_scalar)(void *user, const quern_fr *scalar);
    void (*absorb_point)(void *user, const quern_g1 *point);
    void (*challenge)(void *user, quern_fr *challenge);
    void *user;
} quern_fflonk_transcript;

#ifdef __cplusplus
}
#endif
#endif
