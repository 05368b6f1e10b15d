/* What the proof systems' files have in common: circom's circuits and witnesses, streams, and the refusal of
 * setups that anyone can forge. A fault in a file is QUERN_INVALID with the message "FILE: cause". */
#ifndef QUERN_FORMATS_H
#define QUERN_FORMATS_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A file's bytes from anywhere, in order. `read` stores up to `bytes` of them and gives their number: 0 at
 * the end, or -1 if it failed. It runs on the calling thread, during the call that is given the reader. */
typedef struct {
    int64_t (*read)(void *user, void *to, size_t bytes);
    void *user;
} quern_reader;

/* A call that reads powers of tau or a key from a file refuses one whose tau anyone can guess, such as a ptau
 * to which nobody has contributed. This lets the calling thread's later calls accept them, for tests, or
 * refuse them again. It gives the setting that it replaced. */
QUERN_API bool quern_allow_insecure_setup(bool allow);

typedef struct {
    uint32_t wires; /* the constant 1, the outputs, the public inputs, the private inputs, and the others */
    uint32_t outputs, public_inputs, private_inputs;
    uint32_t constraints;
    uint64_t labels;
    bool has_custom_gates;
} quern_r1cs_info;

/* Reads the counts of a circuit over BN254. Either call's files may be pipes. */
QUERN_API quern_status quern_r1cs_describe(const char *r1cs_path, quern_r1cs_info *info);

/* Gives QUERN_OK if the witness satisfies every constraint. If not it gives QUERN_REJECTED, and `constraint`,
 * unless NULL, gets the first that fails, counted from 0 as by `snarkjs wtns check`. */
QUERN_API quern_status quern_r1cs_check(const char *r1cs_path, const char *wtns_path, uint32_t *constraint);

#ifdef __cplusplus
}
#endif
#endif
