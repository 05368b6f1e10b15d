/* What the Groth16 prover and verifier share: curves, public signals, verification keys and proofs. */
#ifndef QUERN_GROTH16_TYPES_H
#define QUERN_GROTH16_TYPES_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { QUERN_GROTH16_BN254, QUERN_GROTH16_BLS12_381 } quern_groth16_curve;

/* A public signal: a plain integer below the order r of the curve's groups, lowest limb first. */
typedef struct {
    uint64_t limbs[4];
} quern_groth16_signal;

/* `a` and `c` are in G1, and `b` is in G2. Each array starts with its point as the curve's own header has it:
 * affine, in Montgomery form, and all zeros at infinity. On BN254, whose points are shorter, zeros follow. */
typedef struct {
    uint64_t a[12], b[24], c[12];
} quern_groth16_proof;

/* A verification key. It never changes, so threads may share one. */
typedef struct quern_groth16_vkey quern_groth16_vkey;

typedef struct {
    quern_groth16_curve curve;
    uint32_t publics;
    /* Only a zkey tells these two. They are 0 for a verification key that came from JSON. */
    uint32_t variables; /* the constant 1, the public signals, and the private ones */
    uint32_t log_size;  /* the domain has 2^log_size rows */
} quern_groth16_info;

/* Valid as long as the key; NULL for NULL. */
QUERN_API const quern_groth16_info *quern_groth16_vkey_info(const quern_groth16_vkey *vkey);

/* Gives a key that outlives the original, and the zkey or loaded key that it may belong to. */
QUERN_API quern_status quern_groth16_vkey_copy(const quern_groth16_vkey *vkey, quern_groth16_vkey **copy);
QUERN_API void quern_groth16_vkey_destroy(quern_groth16_vkey *vkey);

/* The values of all the variables, from the constant 1 on. They have 32 bytes each and are below r. They lie
 * in host memory, and need no alignment. */
typedef struct {
    const void *values;
    uint64_t count;
    bool are_integers; /* lowest byte first, as in a wtns file; otherwise they are in Montgomery form */
} quern_groth16_witness;

#ifdef __cplusplus
}
#endif
#endif
