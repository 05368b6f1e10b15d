/* What the files of Merkle trees share: the order of a leaf's columns, and the launches that hash them. */
#ifndef QN_ALGEBRA_MERKLE_PARTS_H
#define QN_ALGEBRA_MERKLE_PARTS_H

#include "algebra/lane_work.h"
#include "algebra/merkle/merkle.h"

#define QN_HASH_BYTES ((uint64_t)sizeof(quern_hash))

struct qn_leaf_word {
    uint32_t column; /* in the caller's list */
    uint32_t shift;  /* the column is 2^shift times shorter than the tree */
};

/* The columns of a tree, as its leaves take them. */
struct qn_commitment {
    const struct qn_hasher *hasher;
    unsigned log_size;
    uint32_t count;
    struct qn_leaf_word *words; /* in the order of a leaf; to be freed */
    bool has_children;          /* which then stand for the first block of those words */
};

/* Checks the sizes of the columns of a tree of 2^log_size leaves. */
quern_status qn_check_columns(const quern_slice *columns, size_t count, unsigned log_size,
                              unsigned kept_bits);

/* The same, and sorts them. */
quern_status qn_commitment_of(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                              unsigned log_size, struct qn_commitment *commitment);

/* Refuses a slice that is not a power of two of hashes. */
quern_status qn_log_hashes(quern_slice slice, const char *what, unsigned *log_count);

/* A run of a tree's leaves, and the layers above it. */
struct qn_subtree {
    uint64_t first_leaf;
    unsigned log_leaves; /* at least 1, unless that is the whole tree */
    unsigned levels;     /* each is stored just before the one below */
    bool clears;         /* node 0, before the last of them */
    struct qn_span leaves;
    struct qn_span states;   /* of qn_states_bytes */
    struct qn_span children; /* if the commitment has them */
};

/* The memory for the hash's states between the stages of so many leaves. */
uint64_t qn_states_bytes(const struct qn_commitment *commitment, unsigned log_leaves);

quern_status qn_hash_subtree(quern_context *runner, const struct qn_commitment *commitment,
                             const struct qn_placed *columns, const struct qn_subtree *subtree);

/* Makes `levels` layers above one of 2^log_size hashes, each just before the one below. */
quern_status qn_hash_layers(quern_context *runner, const struct qn_hasher *hasher, struct qn_span layer,
                            unsigned log_size, unsigned levels, bool clears);

/* One launch: makes `next`, which may lie anywhere, from a layer of 2^log_size hashes, and up to *levels - 1
 * layers above it. Says how many it made in all. */
quern_status qn_hash_nodes(quern_context *runner, const struct qn_hasher *hasher, struct qn_span next,
                           struct qn_span layer, unsigned log_size, unsigned *levels, bool clears);

/* read.c */

qn_test qn_merkle_read_known_answers;

quern_status qn_check_queries(const uint64_t *queries, size_t count, uint64_t bound);

/* Launches kernels/merkle/read.c. `list` is on the device, as gather_args has it. */
quern_status qn_gather(quern_context *runner, struct qn_span to, struct qn_span list, struct qn_span from,
                       gather_args args);

/* In a tree of 2^log_size leaves, the node that the path of a leaf has at a level. */
static inline uint64_t qn_path_node(unsigned log_size, uint64_t leaf, unsigned level) {
    return (((uint64_t)1 << log_size) + leaf) >> level ^ 1;
}

#endif
