/* The Groth16 verifier, which needs no device, and proofs as snarkjs's Solidity verifier takes them. */
#ifndef QUERN_GROTH16_VERIFIER_H
#define QUERN_GROTH16_VERIFIER_H

#include "quern/groth16/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives QUERN_OK for a valid proof, and for no other. QUERN_REJECTED is the answer no: a number that is not
 * canonical, a point outside its group, a wrong count of publics, or a failed pairing. */
QUERN_API quern_status quern_groth16_verify(const quern_groth16_vkey *vkey,
                                            const quern_groth16_signal *publics, size_t public_count,
                                            const quern_groth16_proof *proof);

enum { QUERN_GROTH16_WORDS = 8 };

/* Verifies. For a valid proof, `words` gets what `snarkjs zkey export soliditycalldata` prints, as words of
 * 32 bytes, highest byte first: the eight of a, b (imaginary parts first) and c, and then one for each public
 * signal. That contract exists for BN254 alone, so another curve gives QUERN_INVALID. */
QUERN_API quern_status quern_groth16_calldata(const quern_groth16_vkey *vkey,
                                              const quern_groth16_signal *publics, size_t public_count,
                                              const quern_groth16_proof *proof, uint8_t (*words)[32]);

#ifdef __cplusplus
}
#endif
#endif
