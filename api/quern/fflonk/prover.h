/* The fflonk prover: a key lives on a device, and serves many proofs. Proving is not constant-time. */
#ifndef QUERN_FFLONK_PROVER_H
#define QUERN_FFLONK_PROVER_H

#include "quern/fflonk/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Defines the next variable: the sum of two earlier ones, each times its factor. */
typedef struct {
    uint32_t variables[2];
    quern_fr factors[2];
} quern_fflonk_addition;

/* A circuit, and the powers of tau. Row i says qL a + qR b + qO c + qM a b + qC = 0, where a, b and c are the
 * values of its three variables. Variable 0 is zero; then come the public ones, the private ones, and one for
 * each addition. Row i < publics has variable i + 1 as its a, and qL = 1 (snarkjs) or -1 (ZKsync).
 *
 * The arrays are in host memory, need no alignment, and are not used after the key is made. */
typedef struct {
    quern_fflonk_dialect dialect;
    unsigned log_size; /* the domain has n = 2^log_size rows */
    uint32_t rows;     /* in use: at most n - 2 (snarkjs) or n - 1 (ZKsync) */
    uint32_t publics, privates, additions;
    const void *addition_list; /* quern_fflonk_addition */
    const void *wires[3];      /* the uint32_t variables of a, b and c: `rows` each */
    /* quern_fr, by QUERN_FFLONK_QL and so on: a value for each row, or n coefficients. */
    const void *selectors[5];
    bool selectors_are_coefficients;
    const void *sigmas[3]; /* n coefficients each; or NULL, and the permutation is built on the device */
    const void *powers;    /* quern_g1: tau^i times the generator, at least 9n */
    uint64_t power_count;
    quern_g2 tau_g2;
    const quern_g1 *c0; /* the commitment to the key's polynomials; or NULL, and it is computed */
} quern_fflonk_circuit;

typedef struct quern_fflonk_key quern_fflonk_key;

/* Under QUERN_FALLBACK, what does not fit the device beside a proof's own polynomials waits in
 * host memory. */
QUERN_API quern_status quern_fflonk_key_create(quern_context *context, const quern_fflonk_circuit *circuit,
                                               quern_fflonk_key **key);

/* Collective (quern/team.h), and so is quern_fflonk_prove with this key. Ranks whose circuits or witnesses
 * differ get QUERN_INVALID. The fastest rank makes the proof, with its transcript, and the others share its
 * commitments, for which they hold their share of the powers and are sent parts of the witness's polynomials.
 * Every rank gets the proof. */
QUERN_API quern_status quern_fflonk_key_create_shared(quern_context *context,
                                                      const quern_fflonk_circuit *circuit,
                                                      quern_fflonk_key **key);

QUERN_API void quern_fflonk_key_destroy(quern_fflonk_key *key);

/* Valid as long as the key; NULL for NULL. */
QUERN_API const quern_fflonk_vkey *quern_fflonk_key_vkey(const quern_fflonk_key *key);

/* Copies out the n coefficients of one of the key's polynomials, QUERN_FFLONK_QL to QUERN_FFLONK_S3. */
QUERN_API quern_status quern_fflonk_key_polynomial(quern_fflonk_key *key, unsigned which,
                                                   quern_fr *coefficients);

/* The device memory with which a key without additions, and its proofs, stay wholly on the device. */
QUERN_API uint64_t quern_fflonk_need(unsigned log_size);

/* The values of the variables, in host memory; they need no alignment. */
typedef struct {
    const void *publics, *privates;
    uint64_t public_count, private_count;
    bool are_integers; /* of 32 bytes, lowest byte first; otherwise they are quern_fr. All are below r */
} quern_fflonk_witness;

/* Proves, and verifies the proof before it returns it. A witness that does not satisfy the circuit gives
 * QUERN_INVALID, and the message names the first such row. Blinding comes from the operating system. Each
 * buffer of quern's that held the witness, the blinding or their polynomials is wiped.
 *
 * `transcript` may be NULL, and must be in snarkjs's dialect. */
QUERN_API quern_status quern_fflonk_prove(quern_fflonk_key *key, const quern_fflonk_witness *witness,
                                          const quern_fflonk_transcript *transcript,
                                          quern_fflonk_proof *proof);

#ifdef __cplusplus
}
#endif
#endif
