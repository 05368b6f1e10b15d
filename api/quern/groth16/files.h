/* snarkjs's Groth16 files: the zkey, the witness, and the JSON of keys, proofs and public signals.
 *
 * Each input is a path or bytes in memory: see quern_input. A fault in one is QUERN_INVALID with the message
 * "FILE: cause", or "FILE:LINE: cause". So is a key that anyone can forge: see quern_allow_insecure_setup. An
 * output appears whole or not at all, and replaces only an empty file or one of its own kind. */
#ifndef QUERN_GROTH16_FILES_H
#define QUERN_GROTH16_FILES_H

#include "quern/formats.h"
#include "quern/groth16/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open proving key, for quern_groth16_key_create. Opening reads only its verification key. The rest stays
 * in the file, which is a regular one and must not change, or in the caller's memory, until it is closed. */
typedef struct quern_groth16_zkey quern_groth16_zkey;

QUERN_API quern_status quern_groth16_zkey_open(quern_input input, quern_groth16_zkey **zkey);
QUERN_API void quern_groth16_zkey_close(quern_groth16_zkey *zkey);

/* Valid until the zkey is closed; NULL for NULL. */
QUERN_API const quern_groth16_vkey *quern_groth16_zkey_vkey(const quern_groth16_zkey *zkey);

/* An open witness. */
typedef struct quern_groth16_wtns quern_groth16_wtns;

/* Fills in a witness for the circuit of a zkey's or loaded key's `vkey`. If it is refused for its length,
 * witness->count says what that is; after other failures it is 0.
 *
 * The values are valid until the file is closed. Those in the caller's memory are not copied. Those in a
 * regular file stay there until a proof reads them, and that fails if the file has changed. Their pointer
 * leads into a mapping, which the library never touches: if you do, nobody may cut the file short meanwhile.
 * Those from a pipe are copied, and wiped when it is closed. */
QUERN_API quern_status quern_groth16_wtns_open(quern_input input, const quern_groth16_vkey *vkey,
                                               quern_groth16_witness *witness, quern_groth16_wtns **wtns);
QUERN_API void quern_groth16_wtns_close(quern_groth16_wtns *wtns);

/* JSON, in UTF-8, of at most 16 MiB. `publics` has as many signals as the key takes. The calls named _json
 * give the text that the calls named _save write; release it with quern_text_free. */

QUERN_API quern_status quern_groth16_vkey_load(quern_input input, quern_groth16_vkey **vkey);
QUERN_API quern_status quern_groth16_vkey_save(const char *path, const quern_groth16_vkey *vkey);
QUERN_API quern_status quern_groth16_vkey_json(const quern_groth16_vkey *vkey, char **text);

/* A number that is not canonical, a point off the curve, or a count that is not the key's gives
 * QUERN_REJECTED. A proof that loads has not been verified. */
QUERN_API quern_status quern_groth16_proof_load(quern_input proof_input, quern_input public_input,
                                                const quern_groth16_vkey *vkey, quern_groth16_signal *publics,
                                                quern_groth16_proof *proof);

/* With a NULL proof this writes nothing, and only finds out whether it could. */
QUERN_API quern_status quern_groth16_proof_save(const char *proof_path, const char *public_path,
                                                const quern_groth16_vkey *vkey,
                                                const quern_groth16_signal *publics,
                                                const quern_groth16_proof *proof);
QUERN_API quern_status quern_groth16_proof_json(const quern_groth16_vkey *vkey,
                                                const quern_groth16_signal *publics,
                                                const quern_groth16_proof *proof, char **proof_text,
                                                char **public_text);

#ifdef __cplusplus
}
#endif
#endif
