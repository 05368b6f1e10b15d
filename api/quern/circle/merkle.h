/* Stwo's lifted Merkle trees.
 *
 * A tree has 2^n leaves, n <= 30, over columns of M31 in any order. Each column has a power of two of words,
 * from 2 to 2^n. A leaf hashes one word of each, taken from the shortest column to the tallest and otherwise
 * in the order given. A tree over no columns has one leaf. From a column 2^s times shorter than the tree,
 * leaf j takes row 2 (j >> (s + 1)) + (j & 1).
 *
 * A whole tree is a slice of 2^(n + 1) hashes. Node 0 is zero, node 1 is the root, and the children of node i
 * are 2i and 2i + 1. So the layer of 2^k nodes is a slice too, which starts at node 2^k. */
#ifndef QUERN_CIRCLE_MERKLE_H
#define QUERN_CIRCLE_MERKLE_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_MERKLE_MAX_COLUMNS (1U << 24)

typedef enum {
    QUERN_BLAKE2S,
    QUERN_BLAKE2S_M31, /* each word of each digest is reduced modulo 2^31 - 1 */
    QUERN_POSEIDON252,
} quern_hasher;

/* On the host and in every buffer: the bytes of a Blake2s digest, or an element of the Stark field as a
 * little-endian integer below the prime. A larger integer is read modulo the prime. */
typedef struct {
    uint8_t bytes[32];
} quern_hash;

/* One layer: the leaves, or from a layer the one above it, which is half as long. */
QUERN_API quern_status quern_merkle_leaves(quern_hasher hasher, quern_slice leaves,
                                           const quern_slice *columns, size_t count);
QUERN_API quern_status quern_merkle_next_layer(quern_hasher hasher, quern_slice next, quern_slice layer);

/* The whole tree, which is faster than its layers one by one. */
QUERN_API quern_status quern_merkle_tree(quern_hasher hasher, quern_slice tree, const quern_slice *columns,
                                         size_t count);

/* The root of the tree of 2^log_size leaves, and its paths as quern_merkle_read_paths gives them, without
 * keeping the tree. It reports progress, and can be cancelled. */
QUERN_API quern_status quern_merkle_stream(quern_context *context, quern_hasher hasher, quern_hash *root,
                                           quern_hash *paths, const quern_slice *columns, size_t count,
                                           unsigned log_size, const uint64_t *queries, size_t query_count);

/* The device memory that quern_merkle_leaves and quern_merkle_tree take beyond their slices, and that
 * quern_merkle_stream takes. Only the columns' sizes are read. */
QUERN_API quern_status quern_merkle_need(quern_hasher hasher, const quern_slice *columns, size_t count,
                                         unsigned log_size, uint64_t *bytes);
QUERN_API quern_status quern_merkle_stream_need(quern_hasher hasher, const quern_slice *columns, size_t count,
                                                unsigned log_size, size_t query_count, uint64_t *bytes);

/* A tree over leaves that are hashes already, such as those of quern_poseidon252_chains. The first call finds
 * them in the second half of `tree`, fills in the rest, and takes no other memory. */
QUERN_API quern_status quern_merkle_tree_of_leaves(quern_hasher hasher, quern_slice tree);
QUERN_API quern_status quern_merkle_stream_leaves(quern_hasher hasher, quern_hash *root, quern_hash *paths,
                                                  quern_slice leaves, const uint64_t *queries,
                                                  size_t query_count);
QUERN_API quern_status quern_merkle_stream_leaves_need(unsigned log_size, size_t query_count,
                                                       uint64_t *bytes);

/* A layer of Stwo's other kind of tree, that of its MerkleOps, which lifts nothing. Node i hashes children 2i
 * and 2i + 1, unless `children` is NULL, and then row i of each column. It takes at most 32 bytes for each
 * node, and with Poseidon252 108. */
QUERN_API quern_status quern_merkle_mixed_layer(quern_hasher hasher, quern_slice layer,
                                                const quern_slice *children, const quern_slice *columns,
                                                size_t count);

/* Each read below is one launch and one transfer each way. Queries are numbers of leaves, in any order, and
 * may repeat. A read takes device memory for its result, and 8 bytes for each hash or query and 16 for each
 * column. */

/* Hashes of a tree or a layer, by their places in the slice. */
QUERN_API quern_status quern_merkle_read_nodes(quern_hash *nodes, quern_slice hashes, const uint64_t *indices,
                                               size_t count);

/* For each query n hashes: the leaf's sibling, then its parent's, and so on. */
QUERN_API quern_status quern_merkle_read_paths(quern_hash *paths, quern_slice tree, const uint64_t *queries,
                                               size_t query_count);

/* values[c * query_count + q] is the word of columns[c] in leaf queries[q] of a tree of 2^log_size leaves. */
QUERN_API quern_status quern_merkle_read_rows(uint32_t *values, const quern_slice *columns, size_t count,
                                              unsigned log_size, const uint64_t *queries, size_t query_count);

/* Makes the 16 columns whose leaves hold four values of a FRI layer each: row r of packed[4k + c] is
 * coordinate c of value 4r + k. The layer has a multiple of 4 values. */
QUERN_API quern_status quern_merkle_pack(const quern_slice packed[16], const quern_secure_column *layer);

#ifdef __cplusplus
}
#endif
#endif
