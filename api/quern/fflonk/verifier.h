/* The fflonk verifier, which needs no device, and proofs as Ethereum's verifiers take them. */
#ifndef QUERN_FFLONK_VERIFIER_H
#define QUERN_FFLONK_VERIFIER_H

#include "quern/fflonk/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives QUERN_OK for a valid proof, and for no other. QUERN_REJECTED is the answer no: a number that is not
 * canonical, a point off the curve, a wrong count of publics, a wrong hint, or a failed pairing. A key that
 * is itself malformed gives QUERN_INVALID. `transcript` may be NULL, and must be in snarkjs's dialect. */
QUERN_API quern_status quern_fflonk_verify(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                           size_t public_count, const quern_fflonk_proof *proof,
                                           const quern_fflonk_transcript *transcript);

enum { QUERN_FFLONK_WORDS = 24 };

/* What the dialect's Solidity verifier takes, as words of 32 bytes, highest byte first: x and y of the four
 * commitments, the evaluations in the dialect's order, and the product of the hints. */
QUERN_API quern_status quern_fflonk_proof_words(quern_fflonk_dialect dialect, const quern_fflonk_proof *proof,
                                                uint8_t words[QUERN_FFLONK_WORDS][32]);

/* Verifies with the dialect's own transcript. For a valid proof, `words` gets those above and then one for
 * each public signal: what `snarkjs zkey export soliditycalldata` prints. */
QUERN_API quern_status quern_fflonk_calldata(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                             size_t public_count, const quern_fflonk_proof *proof,
                                             uint8_t (*words)[32]);

#ifdef __cplusplus
}
#endif
#endif
