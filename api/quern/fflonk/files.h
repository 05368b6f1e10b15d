/* fflonk's files: snarkjs's r1cs, ptau, zkey and wtns, ZKsync's CRS and setup, and the JSON of both.
 *
 * A fault in a file is QUERN_INVALID with the message "FILE: cause", or "FILE:LINE: cause". An output appears
 * whole or not at all, and never replaces a binary file of snarkjs's that is of another kind. */
#ifndef QUERN_FFLONK_FILES_H
#define QUERN_FFLONK_FILES_H

#include "quern/fflonk/prover.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open file. The pointers that opening it gave are valid until it is closed. It is mapped into memory, so
 * only the parts in use are read; it must be a regular file, and nobody may cut it short meanwhile. */
typedef struct quern_fflonk_file quern_fflonk_file;

QUERN_API void quern_fflonk_file_close(quern_fflonk_file *file);

/* snarkjs */

/* Writes the zkey that `snarkjs fflonk setup` writes. `vkey`, unless NULL, gets its verification key. */
QUERN_API quern_status quern_fflonk_setup(quern_context *context, const char *r1cs_path,
                                          const char *ptau_path, const char *zkey_path,
                                          quern_fflonk_vkey *vkey);

/* Fills in the whole circuit, for quern_fflonk_key_create. */
QUERN_API quern_status quern_fflonk_zkey_open(const char *path, quern_fflonk_circuit *circuit,
                                              quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_zkey_vkey(const char *path, quern_fflonk_vkey *vkey);

/* Fills in a witness, for quern_fflonk_prove; the file's values are not copied. Of the circuit it reads only
 * the counts, so the zkey may have been closed. `publics`, unless NULL, gets the public signals. */
QUERN_API quern_status quern_fflonk_wtns_open(const char *path, const quern_fflonk_circuit *circuit,
                                              quern_fflonk_witness *witness, quern_fr *publics,
                                              quern_fflonk_file **file);

/* Powers of tau, from snarkjs's ptau or ZKsync's compact CRS. Either serves either dialect. */

/* These fill in `powers`, `power_count` and `tau_g2`, for the circuit's dialect and log_size. They check that
 * each point is on the curve, and that the first power matches the G2 point; they do not audit the ceremony.
 * A circuit that has its `c0` must have this file's `tau_g2`. The CRS's points are converted in
 * host memory. */
QUERN_API quern_status quern_fflonk_ptau_open(quern_context *context, const char *path,
                                              quern_fflonk_circuit *circuit, quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_crs_open(quern_context *context, const char *path,
                                             quern_fflonk_circuit *circuit, quern_fflonk_file **file);

/* The file of fflonk-cuda's FflonkDeviceSetup */

/* Fills in the circuit but for its powers. The file does not count the variables: `publics` is 1 for ZKsync's
 * own circuits, and `privates` is set to end at the last variable that a row uses. You may raise it. */
QUERN_API quern_status quern_fflonk_device_setup_open(const char *path, uint32_t publics,
                                                      quern_fflonk_circuit *circuit,
                                                      quern_fflonk_file **file);

/* `wires` and `rows` are those that the key, of ZKsync's dialect, was made with. */
QUERN_API quern_status quern_fflonk_device_setup_save(const char *path, quern_fflonk_key *key,
                                                      const void *const wires[3], uint32_t rows);

/* JSON, in UTF-8, of at most 16 MiB */

QUERN_API quern_status quern_fflonk_vkey_load(const char *path, quern_fflonk_dialect dialect,
                                              quern_fflonk_vkey *vkey);
QUERN_API quern_status quern_fflonk_vkey_save(const char *path, const quern_fflonk_vkey *vkey);

/* `publics` has vkey->publics elements. ZKsync's proof holds them itself, and its `public_path` is NULL.
 * A number that is not canonical, or a count that is not the key's, gives QUERN_REJECTED. A proof that loads
 * has not been verified. */
QUERN_API quern_status quern_fflonk_proof_load(const char *proof_path, const char *public_path,
                                               const quern_fflonk_vkey *vkey, quern_fr *publics,
                                               quern_fflonk_proof *proof);

/* With a NULL proof this writes nothing, and only finds out whether it could. */
QUERN_API quern_status quern_fflonk_proof_save(const char *proof_path, const char *public_path,
                                               const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                               const quern_fflonk_proof *proof);

#ifdef __cplusplus
}
#endif
#endif
