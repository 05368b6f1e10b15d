/* UniversalHash v4, a memory-hard proof of work: see docs/uhash.md.
 *
 * The input is a header of 0 to QUERN_UHASH_MAX_HEADER_BYTES bytes, and a nonce. Every call returns when its
 * work is done. */
#ifndef QUERN_UHASH_H
#define QUERN_UHASH_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_UHASH_MAX_HEADER_BYTES (1 << 20)
#define QUERN_UHASH_MAX_DIFFICULTY 256
#define QUERN_UHASH_SEED_BYTES 32

typedef struct {
    uint8_t bytes[32];
} quern_uhash_digest;

/* The crate uhash-core has computed different functions under one name. A revision is called after a release.
 */
typedef enum {
    QUERN_UHASH_0_4,   /* of releases 0.2 to 0.4.1; the default */
    QUERN_UHASH_0_5_1, /* of release 0.5.1 */
} quern_uhash_revision;

/* "0.4" or "0.5.1"; NULL for a number that is no revision. */
QUERN_API const char *quern_uhash_revision_name(quern_uhash_revision revision);
QUERN_API quern_status quern_uhash_revision_named(const char *name, quern_uhash_revision *revision);

/* Which function is computed. All zeros is revision 0.4. */
typedef struct {
    quern_uhash_revision revision;
    /* For tests and emulators, and no proof of work: 32 blocks and 48 rounds in place of 8,192 and 12,288. */
    bool reduced;
} quern_uhash_function;

/* A miner's header: the seed, the address without its zero byte, and the timestamp, little-endian. `*bytes`
 * gets its length, which is 40 more than the address's, even if that exceeds the capacity and is refused. */
QUERN_API quern_status quern_uhash_header(const uint8_t seed[QUERN_UHASH_SEED_BYTES], const char *address,
                                          uint64_t timestamp, void *header, size_t capacity, size_t *bytes);

/* Whether the hash starts with this many zero bits, counted from the top bit of byte 0. NULL does not. */
QUERN_API bool quern_uhash_meets(const quern_uhash_digest *hash, unsigned difficulty);

/* One hash, of revision 0.4 or of a given function. With a NULL context it runs on the CPU, which for one
 * hash is quicker than any card. */
QUERN_API quern_status quern_uhash(quern_context *context, const void *header, size_t header_bytes,
                                   uint64_t nonce, quern_uhash_digest *hash);
QUERN_API quern_status quern_uhash_with(quern_context *context, quern_uhash_function function,
                                        const void *header, size_t header_bytes, uint64_t nonce,
                                        quern_uhash_digest *hash);

/* The device memory for so many hashes at once: 2 MiB each. A call on that many nonces never takes more. It
 * takes less if less keeps the device busy, or if less is available, and needs room for only one. */
QUERN_API uint64_t quern_uhash_need(uint64_t hashes);

/* Keeps its device memory from one call to the next, whatever their headers, until it is destroyed. It takes
 * none before its first call. */
typedef struct quern_uhasher quern_uhasher;

/* A hasher of revision 0.4, or of a given function. */
QUERN_API quern_status quern_uhasher_create(quern_context *context, quern_uhasher **hasher);
QUERN_API quern_status quern_uhasher_create_with(quern_context *context, quern_uhash_function function,
                                                 quern_uhasher **hasher);
QUERN_API void quern_uhasher_destroy(quern_uhasher *hasher);

/* How a hasher uses the context's device. */
typedef struct {
    uint64_t in_flight; /* hashes at once: ranges of many times this run at full speed */
    unsigned batches;   /* that they are divided among */
    double per_second;  /* as tuned; 0 if it is not, or if memory is too short for that shape */
    uint64_t room;      /* the hashes at once that the device's memory, or the budget, would hold */
    unsigned chains, chain_bytes, rounds; /* of one hash of its function */
} quern_uhasher_info;

/* As its latest call left it. Before the first, nothing is in flight. */
QUERN_API quern_status quern_uhasher_describe(quern_uhasher *hasher, quern_uhasher_info *info);

/* Does now what the first long call would: tunes, unless that is cached, and takes the memory. `info` may be
 * NULL. If the device has no room and the work would go to the CPU, it describes that. */
QUERN_API quern_status quern_uhasher_prepare(quern_uhasher *hasher, quern_uhasher_info *info);

/* The hashes of any nonces. After a failure they are undefined. */
QUERN_API quern_status quern_uhash_batch(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                         const uint64_t *nonces, size_t count, quern_uhash_digest *hashes);

typedef struct {
    bool found;
    quern_uhash_revision revision; /* the hasher's */
    /* If found, the winner. After a search that found none, the range's last. Otherwise where to resume: none
     * before it wins. */
    uint64_t nonce;
    quern_uhash_digest hash; /* the winner's */
    uint64_t hashes;         /* computed so far, which may include some after the winner */
    double seconds;          /* that they took, without tuning and allocation */
} quern_uhash_result;

/* Finds the lowest nonce from `first` to `last`, both included, whose hash meets the difficulty, and computes
 * that hash again on the CPU. A range without one gives QUERN_OK too.
 *
 * The progress callback is called after each batch, and may read `result`, for the rate. If it cancels, the
 * batches in flight are finished, and unless they settle the search it gives QUERN_CANCELLED. */
QUERN_API quern_status quern_uhash_search(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                          uint64_t first, uint64_t last, unsigned difficulty,
                                          quern_uhash_result *result);

/* The same, as a collective call (quern/team.h) with the same function and arguments on every rank, or else
 * QUERN_INVALID. The ranks take ranges by their speed, and each gets the whole result. `result` is brought up
 * to date every two seconds or sooner. */
QUERN_API quern_status quern_uhash_search_shared(quern_uhasher *hasher, const void *header,
                                                 size_t header_bytes, uint64_t first, uint64_t last,
                                                 unsigned difficulty, quern_uhash_result *result);

typedef struct {
    uint64_t nonce;
    quern_uhash_digest hash;
} quern_uhash_proof;

typedef struct {
    quern_uhash_proof *list; /* the caller's memory */
    size_t capacity;         /* at least 1 */
    size_t count;            /* set by the call */
} quern_uhash_proofs;

/* A search for a miner, which goes on after each proof and so wants none of the hashes in flight wasted. It
 * returns as soon as a search would, with every proof from `first` to result->nonce, in order, each computed
 * again on the CPU. Unless result->nonce is `last`, call it again from the nonce after that. */
QUERN_API quern_status quern_uhash_mine(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                        uint64_t first, uint64_t last, unsigned difficulty,
                                        quern_uhash_proofs *proofs, quern_uhash_result *result);
/* The same as a collective call, with the same capacity on every rank. Each gets all the proofs. */
QUERN_API quern_status quern_uhash_mine_shared(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                               uint64_t first, uint64_t last, unsigned difficulty,
                                               quern_uhash_proofs *proofs, quern_uhash_result *result);

#ifdef __cplusplus
}
#endif
#endif
