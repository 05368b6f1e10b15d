/* The Groth16 prover: a key lives on a device, and serves many proofs. Proving is not constant-time. */
#ifndef QUERN_GROTH16_PROVER_H
#define QUERN_GROTH16_PROVER_H

#include "quern/groth16/files.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct quern_groth16_key quern_groth16_key;

/* What a key is made quickest for. Either kind serves any number of proofs. */
typedef enum {
    QUERN_GROTH16_MANY_PROOFS, /* on a GPU that has room, it precomputes multiples of its points */
    QUERN_GROTH16_ONE_PROOF,
} quern_groth16_use;

/* The zkey may be closed afterwards, and several threads may read one at once. Under QUERN_FALLBACK, what
 * does not fit the device beside a proof's own vectors waits in host memory. */
QUERN_API quern_status quern_groth16_key_create(quern_context *context, const quern_groth16_zkey *zkey,
                                                quern_groth16_use use, quern_groth16_key **key);

/* Collective (quern/team.h), and so is quern_groth16_prove with this key. Each rank holds a share of the
 * key's points, by its speed. Ranks whose keys or witnesses differ get QUERN_INVALID. Every rank gets the
 * proof. */
QUERN_API quern_status quern_groth16_key_create_shared(quern_context *context, const quern_groth16_zkey *zkey,
                                                       quern_groth16_use use, quern_groth16_key **key);

QUERN_API void quern_groth16_key_destroy(quern_groth16_key *key);

/* Valid as long as the key; NULL for NULL. */
QUERN_API const quern_groth16_vkey *quern_groth16_key_vkey(const quern_groth16_key *key);

/* The device memory with which a key for one proof, and its proofs, stay wholly on the device. */
QUERN_API uint64_t quern_groth16_need(const quern_groth16_zkey *zkey);

/* For quern_device_for: loading a key for one proof, and making that. */
QUERN_API quern_estimate quern_groth16_prove_estimate(const quern_groth16_zkey *zkey, unsigned threads);

/* Proves, and verifies the proof before it returns it. One that does not verify gives QUERN_INVALID: the
 * witness does not satisfy the circuit, or the key is of another. `publics`, unless NULL, gets the witness's
 * public signals. Blinding comes from the operating system. Each buffer of quern's that held the witness, the
 * blinding or their polynomials is wiped. */
QUERN_API quern_status quern_groth16_prove(quern_groth16_key *key, const quern_groth16_witness *witness,
                                           quern_groth16_signal *publics, quern_groth16_proof *proof);

#ifdef __cplusplus
}
#endif
#endif
