/* The calls of rapidsnark's prover library, made by quern: a program written for that one links with
 * quern_rapidsnark instead. See docs/groth16.md.
 *
 * The variable QUERN_DEVICE chooses the device. After a failure `error` gets the cause, cut to
 * `error_capacity` bytes with its NUL; it may be NULL. */
#ifndef QUERN_RAPIDSNARK_PROVER_H
#define QUERN_RAPIDSNARK_PROVER_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define PROVER_OK 0
#define PROVER_ERROR 1
#define PROVER_ERROR_SHORT_BUFFER 2
#define PROVER_INVALID_WITNESS_LENGTH 3

/* Capacities that are enough for any proof, and for the public signals of a key. */
void groth16_proof_size(unsigned long long *proof_size);
int groth16_public_size_for_zkey_buf(const void *zkey, unsigned long long zkey_size,
                                     unsigned long long *public_size, char *error,
                                     unsigned long long error_capacity);
int groth16_public_size_for_zkey_file(const char *zkey_path, unsigned long long *public_size, char *error,
                                      unsigned long long error_capacity);

/* Loads a key for many proofs. The zkey is not used afterwards. Threads may share a prover, and then take
 * turns. */
int groth16_prover_create(void **prover, const void *zkey, unsigned long long zkey_size, char *error,
                          unsigned long long error_capacity);
int groth16_prover_create_zkey_file(void **prover, const char *zkey_path, char *error,
                                    unsigned long long error_capacity);
void groth16_prover_destroy(void *prover);

/* Proves the bytes of a wtns file, verifies the proof, and stores it and the public signals as JSON with a
 * NUL.
 *
 * The two sizes go in as capacities, and come out as lengths without the NUL. With PROVER_ERROR_SHORT_BUFFER
 * nothing was proved, and they come out as capacities that are enough. */
int groth16_prover_prove(void *prover, const void *wtns, unsigned long long wtns_size, char *proof,
                         unsigned long long *proof_size, char *publics, unsigned long long *public_size,
                         char *error, unsigned long long error_capacity);

/* The same with a key that is loaded for this call alone. */
int groth16_prover(const void *zkey, unsigned long long zkey_size, const void *wtns,
                   unsigned long long wtns_size, char *proof, unsigned long long *proof_size, char *publics,
                   unsigned long long *public_size, char *error, unsigned long long error_capacity);
int groth16_prover_zkey_file(const char *zkey_path, const void *wtns, unsigned long long wtns_size,
                             char *proof, unsigned long long *proof_size, char *publics,
                             unsigned long long *public_size, char *error, unsigned long long error_capacity);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif
