/* fflonk's files: snarkjs's r1cs, ptau, zkey and wtns, ZKsync's CRS and setup, and the JSON of both.
 *
 * A fault in a file is QUERN_INVALID with the message "FILE: cause", or "FILE:LINE: cause". So is a setup
 * that anyone can forge: see quern_allow_insecure_setup. An output appears whole or not at all, and replaces
 * only an empty file or one of its own kind. A zkey and a ptau are regular files; other inputs may be pipes.
 * The calls named _from are those without that ending, for a quern_input: a path, or bytes in memory.
 */
#ifndef QUERN_FFLONK_FILES_H
#define QUERN_FFLONK_FILES_H

#include "quern/fflonk/prover.h"
#include "quern/formats.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An open file. The pointers that opening it gave are valid until it is closed.
 *
 * A zkey's arrays and a setup file's selectors stay in the file until quern_fflonk_key_create reads them, and
 * that fails if the file has changed. Their pointers lead into a mapping, which the library never touches: if
 * you do, nobody may cut the file short meanwhile. All else is copied when the file is opened. */
typedef struct quern_fflonk_file quern_fflonk_file;

QUERN_API void quern_fflonk_file_close(quern_fflonk_file *file);

/* snarkjs */

/* Writes the zkey that `snarkjs fflonk setup` writes. `vkey`, unless NULL, gets its verification key. */
QUERN_API quern_status quern_fflonk_setup(quern_context *context, const char *r1cs_path,
                                          const char *ptau_path, const char *zkey_path,
                                          quern_fflonk_vkey *vkey);

typedef struct {
    quern_fflonk_vkey vkey;
    uint32_t rows;      /* in use, of the domain's 2^vkey.log_size */
    uint32_t additions; /* the rows, among those, that only shorten a constraint's sums */
} quern_fflonk_setup_info;

/* The same, and says what it made. */
QUERN_API quern_status quern_fflonk_setup_described(quern_context *context, const char *r1cs_path,
                                                    const char *ptau_path, const char *zkey_path,
                                                    quern_fflonk_setup_info *info);

/* For quern_device_for: a setup, and loading a key and making one proof. These look only at a file's size. */
QUERN_API quern_estimate quern_fflonk_setup_estimate(const char *r1cs_path, unsigned threads);
QUERN_API quern_estimate quern_fflonk_prove_estimate(const char *zkey_path, unsigned threads);

/* Fills in the whole circuit, for quern_fflonk_key_create. */
QUERN_API quern_status quern_fflonk_zkey_open(const char *path, quern_fflonk_circuit *circuit,
                                              quern_fflonk_file **file);
/* The arrays of a zkey in memory are not copied, so it must last until the file is closed. */
QUERN_API quern_status quern_fflonk_zkey_open_from(quern_input input, quern_fflonk_circuit *circuit,
                                                   quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_zkey_vkey_from(quern_input input, quern_fflonk_vkey *vkey);
QUERN_API quern_status quern_fflonk_zkey_vkey(const char *path, quern_fflonk_vkey *vkey);

/* Fills in a witness, for quern_fflonk_prove. Closing the file wipes its values. Of the circuit it reads only
 * the counts, so the zkey may have been closed. `publics`, unless NULL, gets the public signals. */
QUERN_API quern_status quern_fflonk_wtns_open(const char *path, const quern_fflonk_circuit *circuit,
                                              quern_fflonk_witness *witness, quern_fr *publics,
                                              quern_fflonk_file **file);
/* The values of a witness in memory are neither copied nor wiped, and must last until the file is closed. */
QUERN_API quern_status quern_fflonk_wtns_open_from(quern_input input, const quern_fflonk_circuit *circuit,
                                                   quern_fflonk_witness *witness, quern_fr *publics,
                                                   quern_fflonk_file **file);

/* Powers of tau, from snarkjs's ptau or ZKsync's compact CRS, in bellman's layout or in that of
 * setup_compact.key. Each serves either dialect. */

/* These fill in `powers`, `power_count` and `tau_g2`, for the circuit's dialect and log_size. They check, on
 * the device, that every one of those powers is right; they do not audit the ceremony. A circuit that has its
 * `c0` must have this file's `tau_g2`. */
QUERN_API quern_status quern_fflonk_ptau_open(quern_context *context, const char *path,
                                              quern_fflonk_circuit *circuit, quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_crs_open(quern_context *context, const char *path,
                                             quern_fflonk_circuit *circuit, quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_crs_read(quern_context *context, const quern_reader *reader,
                                             quern_fflonk_circuit *circuit, quern_fflonk_file **file);

/* The file of fflonk-cuda's FflonkDeviceSetup */

/* Fills in the circuit but for its powers. The file does not count the variables: `publics` is 1 for ZKsync's
 * own circuits, and `privates` is set to end at the last variable that a row uses. You may raise it. */
QUERN_API quern_status quern_fflonk_device_setup_open(const char *path, uint32_t publics,
                                                      quern_fflonk_circuit *circuit,
                                                      quern_fflonk_file **file);
QUERN_API quern_status quern_fflonk_device_setup_read(const quern_reader *reader, uint32_t publics,
                                                      quern_fflonk_circuit *circuit,
                                                      quern_fflonk_file **file);

/* `wires` and `rows` are those that the key, of ZKsync's dialect, was made with. */
QUERN_API quern_status quern_fflonk_device_setup_save(const char *path, quern_fflonk_key *key,
                                                      const void *const wires[3], uint32_t rows);

/* JSON, in UTF-8, of at most 16 MiB. The calls named _json give the text that the calls named _save write;
 * release it with quern_text_free. */

QUERN_API quern_status quern_fflonk_vkey_load(const char *path, quern_fflonk_dialect dialect,
                                              quern_fflonk_vkey *vkey);
QUERN_API quern_status quern_fflonk_vkey_load_from(quern_input input, quern_fflonk_dialect dialect,
                                                   quern_fflonk_vkey *vkey);
QUERN_API quern_status quern_fflonk_vkey_save(const char *path, const quern_fflonk_vkey *vkey);
QUERN_API quern_status quern_fflonk_vkey_json(const quern_fflonk_vkey *vkey, char **text);

/* `publics` has vkey->publics elements. ZKsync's proof holds them itself, and its `public_path` is NULL.
 * A number that is not canonical, or a count that is not the key's, gives QUERN_REJECTED. A proof that loads
 * has not been verified. */
QUERN_API quern_status quern_fflonk_proof_load(const char *proof_path, const char *public_path,
                                               const quern_fflonk_vkey *vkey, quern_fr *publics,
                                               quern_fflonk_proof *proof);
/* In ZKsync's dialect, `public_input` is all zeros. */
QUERN_API quern_status quern_fflonk_proof_load_from(quern_input proof_input, quern_input public_input,
                                                    const quern_fflonk_vkey *vkey, quern_fr *publics,
                                                    quern_fflonk_proof *proof);

/* With a NULL proof this writes nothing, and only finds out whether it could. */
QUERN_API quern_status quern_fflonk_proof_save(const char *proof_path, const char *public_path,
                                               const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                               const quern_fflonk_proof *proof);
/* In ZKsync's dialect, `public_text` may be NULL, and otherwise gets NULL. */
QUERN_API quern_status quern_fflonk_proof_json(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                               const quern_fflonk_proof *proof, char **proof_text,
                                               char **public_text);

#ifdef __cplusplus
}
#endif
#endif
