/* What the host knows of each hash: its kernels, its constants and how its work is best cut up. */
#ifndef QN_CIRCLE_HASHER_H
#define QN_CIRCLE_HASHER_H

#include "kernels/circle/merkle_args.h"
#include "quern/circle/merkle.h"
#include "runtime/work.h"

struct qn_hasher {
    const struct qn_kernel *leaves, *nodes, *seed, *grind;
    qn_test *test;
    const u32 *constants; /* the start of each launch's table */
    size_t constant_bytes;
    unsigned state_words;
    bool reduce;
    bool ends_with_one;    /* a leaf's message does, which may take a block of its own */
    unsigned log_cost;     /* of one block, in blocks of Blake2s */
    unsigned fused_levels; /* that a launch of nodes adds on a full GPU */
    unsigned nonce_low_bits, most_work_bits;
};

quern_status qn_hasher_of(quern_hasher name, const struct qn_hasher **hasher);

/* The items of a group, for any kernel of trees and hashes: a power of two. */
uint32_t qn_hash_items(const quern_context *runner);

/* merkle_known.c */
qn_test qn_blake2s_known_answers, qn_poseidon252_known_answers, qn_merkle_move_known_answers;

#endif
