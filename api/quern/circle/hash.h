/* Hashing outside trees: the proof of work of Stwo's channels, and chains of Poseidon252. */
#ifndef QUERN_CIRCLE_HASH_H
#define QUERN_CIRCLE_HASH_H

#include "quern/circle/merkle.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The nonce that Stwo's SimdBackend finds for a channel with this digest. It is the smallest valid
 * (high << 32) + low with low below 2^20, or for Poseidon252 2^14. `bits` is at most 32, or for Poseidon252
 * 40. It takes 17 KiB of device memory and can be cancelled; its progress is the chance that it would have
 * finished by now. */
QUERN_API quern_status quern_grind(quern_context *context, quern_hasher hasher, const quern_hash *digest,
                                   unsigned bits, uint64_t *nonce);

typedef enum {
    QUERN_CHAIN_ELEMENTS, /* the input is an array of quern_hash */
    QUERN_CHAIN_M31,      /* of M31 words: each 7 of a segment, and the rest, are the digits of an element in
                             base 2^31, the lowest first */
} quern_chain_input;

/* A run of the input's array. Segments may overlap, or be empty. */
typedef struct {
    uint64_t first, count;
} quern_segment;

/* One hash for each segment. It starts as 0; then for each `chunk` elements of the segment, and for the rest,
 * it becomes poseidon_hash_many of itself and those elements. A chain is sequential, so speed comes from
 * having many. It takes 16 bytes of device memory for each segment. */
QUERN_API quern_status quern_poseidon252_chains(quern_slice hashes, quern_slice input, quern_chain_input kind,
                                                const quern_segment *segments, size_t count, uint64_t chunk);

/* For a kernel of your own: the table of round constants that kernels/hash/poseidon252.h takes. */
QUERN_API const void *quern_poseidon252_table(size_t *bytes);

#ifdef __cplusplus
}
#endif
#endif
