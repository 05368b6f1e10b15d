/* Merkle trees and grinding, for any hash whose digest is 32 bytes. The calls are those of
 * quern/circle/merkle.h and quern/circle/hash.h, which have the layout of a tree, over a description of the
 * hash. Reads of nodes and paths need no description, so those public calls serve every tree. */
#ifndef QN_ALGEBRA_MERKLE_H
#define QN_ALGEBRA_MERKLE_H

#include "kernels/merkle/args.h"
#include "quern/circle/merkle.h"
#include "runtime/work.h"

/* A hash: the kernels of a module that includes kernels/merkle/tree.h and grind.h, what that module says of
 * it, and how its work is best cut up. */
struct qn_hasher {
    const quern_kernel *leaves, *nodes, *seed, *grind;
    qn_test *test;
    const u32 *constants; /* the start of each launch's table */
    size_t constant_bytes;
    unsigned state_words, variant;
    unsigned kept_bits;     /* see MERKLE_LIFT; a column has at least 2^kept_bits rows */
    unsigned padding_words; /* that the hash adds to each leaf, which may take a block of their own */
    unsigned log_cost;      /* of one block, in blocks of Blake2s */
    unsigned fused_levels;  /* that a launch of nodes adds on a full GPU */
    /* A nonce is (high << 32) + low, with low below 2^nonce_low_bits and high below nonce_high_end. */
    unsigned nonce_low_bits, nonce_high_end, most_work_bits;
    const quern_kernel *children; /* of children.h, which only qn_merkle_mixed_layer needs */
};

#define QN_HASHER_KERNELS(module)                                                                            \
    &qn_kernel_##module##_leaves, &qn_kernel_##module##_nodes, &qn_kernel_##module##_seed,                   \
        &qn_kernel_##module##_grind

/* Fills `hashes` with the whole tree over the columns, or with its leaves. */
quern_status qn_merkle_commit(const struct qn_hasher *hasher, quern_slice hashes, const quern_slice *columns,
                              size_t count, bool whole_tree);
quern_status qn_merkle_next_layer(const struct qn_hasher *hasher, quern_slice next, quern_slice layer);
quern_status qn_merkle_from_leaves(const struct qn_hasher *hasher, quern_slice tree);
quern_status qn_merkle_mixed_layer(const struct qn_hasher *hasher, quern_slice layer,
                                   const quern_slice *children, const quern_slice *columns, size_t count);
quern_status qn_merkle_need(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                            unsigned log_size, uint64_t *bytes);

quern_status qn_merkle_stream(quern_context *context, const struct qn_hasher *hasher, quern_hash *root,
                              quern_hash *paths, const quern_slice *columns, size_t count, unsigned log_size,
                              const uint64_t *queries, size_t query_count);
quern_status qn_merkle_stream_leaves(const struct qn_hasher *hasher, quern_hash *root, quern_hash *paths,
                                     quern_slice leaves, const uint64_t *queries, size_t query_count);
quern_status qn_merkle_stream_leaves_need(unsigned log_size, size_t query_count, uint64_t *bytes);
quern_status qn_merkle_stream_need(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                                   unsigned log_size, size_t query_count, uint64_t *bytes);

quern_status qn_merkle_read_rows(unsigned kept_bits, uint32_t *values, const quern_slice *columns,
                                 size_t count, unsigned log_size, const uint64_t *queries,
                                 size_t query_count);

/* Finds the least nonce with so many bits of work, for a transcript whose state is at most 64 bytes. */
quern_status qn_grind(quern_context *context, const struct qn_hasher *hasher, const void *transcript,
                      size_t bytes, unsigned bits, uint64_t *nonce);

#endif
