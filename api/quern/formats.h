/* What the proof systems' files have in common: circom's circuits and witnesses, streams, and the refusal of
 * setups that anyone can forge. A fault in a file is QUERN_INVALID with the message "FILE: cause". */
#ifndef QUERN_FORMATS_H
#define QUERN_FORMATS_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An input file, by its path or as bytes in memory. With `data` nothing is opened, and `path`, which may be
 * NULL, only names it in messages. The bytes need no alignment, and stay as they are while they are in use.
 */
typedef struct {
    const char *path;
    const void *data;
    uint64_t bytes;
} quern_input;

/* Releases a text that the library has made. */
QUERN_API void quern_text_free(char *text);

/* A file's bytes from anywhere, in order. `read` stores up to `bytes` of them and gives their number: 0 at
 * the end, or -1 if it failed. It runs on the calling thread, during the call that is given the reader. */
typedef struct {
    int64_t (*read)(void *user, void *to, size_t bytes);
    void *user;
} quern_reader;

/* A call that reads powers of tau or a key from a file refuses one whose secret anyone can guess, such as a
 * ptau or zkey to which nobody has contributed. This lets the calling thread's later calls accept them, for
 * tests, or refuse them again. It gives the setting that it replaced. */
QUERN_API bool quern_allow_insecure_setup(bool allow);

typedef struct {
    uint32_t wires; /* the constant 1, the outputs, the public inputs, the private inputs, and the others */
    uint32_t outputs, public_inputs, private_inputs;
    uint32_t constraints;
    uint64_t labels;
    bool has_custom_gates;
    bool is_bls12_381; /* otherwise its curve is BN254 */
} quern_r1cs_info;

/* Reads the counts of a circuit over the scalars of BN254 or BLS12-381. Either call's files may be pipes. */
QUERN_API quern_status quern_r1cs_describe(const char *r1cs_path, quern_r1cs_info *info);

/* Gives QUERN_OK if the witness satisfies every constraint. If not it gives QUERN_REJECTED, and `constraint`,
 * unless NULL, gets the first that fails, counted from 0 as by `snarkjs wtns check`. */
QUERN_API quern_status quern_r1cs_check(const char *r1cs_path, const char *wtns_path, uint32_t *constraint);

#ifdef __cplusplus
}
#endif
#endif
