/* The calls that make layers and trees in the caller's buffers, and their checks on sizes. */
#include "algebra/merkle/parts.h"

#include <inttypes.h>
#include <stdlib.h>

quern_status qn_log_hashes(quern_slice slice, const char *what, unsigned *log_count) {
    quern_context *context;
    QN_TRY(qn_context_of(&slice, &context));
    QN_REQUIRE(slice.bytes >= QN_HASH_BYTES && qn_popcount(slice.bytes) == 1,
               "%s has %" PRIu64 " bytes, which is not a power of two of 32-byte hashes", what, slice.bytes);
    *log_count = qn_log2(slice.bytes / QN_HASH_BYTES);
    return QUERN_OK;
}

quern_status qn_check_columns(const quern_slice *columns, size_t count, unsigned log_size,
                              unsigned kept_bits) {
    QN_REQUIRE(log_size <= QUERN_CIRCLE_MAX_LOG_SIZE, "a tree has at most 2^30 leaves, not 2^%u", log_size);
    QN_REQUIRE(count <= QUERN_MERKLE_MAX_COLUMNS, "a tree has at most 2^24 columns, not %zu", count);
    QN_REQUIRE(columns || count == 0, "the list of columns is NULL");
    for (size_t i = 0; i < count; i++) {
        const uint64_t bytes = columns[i].bytes;
        QN_REQUIRE(bytes >= sizeof(u32) << kept_bits && qn_popcount(bytes) == 1,
                   "column %zu has %" PRIu64 " bytes, which is not a power of two of words from %u up", i,
                   bytes, 1U << kept_bits);
        QN_REQUIRE(bytes <= sizeof(u32) << log_size,
                   "column %zu has %" PRIu64 " rows, but the tree only 2^%u leaves", i, bytes / sizeof(u32),
                   log_size);
    }
    return QUERN_OK;
}

static int by_place_in_leaf(const void *a, const void *b) {
    const struct qn_leaf_word *x = a, *y = b;
    return x->shift != y->shift ? (int)y->shift - (int)x->shift : (int)x->column - (int)y->column;
}

quern_status qn_commitment_of(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                              unsigned log_size, struct qn_commitment *commitment) {
    *commitment = (struct qn_commitment){.hasher = hasher, .log_size = log_size, .count = (uint32_t)count};
    QN_TRY(qn_check_columns(columns, count, log_size, hasher->kept_bits));
    QN_REQUIRE(count > 0 || log_size == 0, "a tree over no columns has one leaf, not 2^%u", log_size);
    struct qn_leaf_word *words = commitment->words = malloc((count + 1) * sizeof *words);
    QN_ALLOCATED(words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = (struct qn_leaf_word){i, log_size - qn_log2(columns[i].bytes / sizeof(u32))};
    qsort(words, count, sizeof *words, by_place_in_leaf);
    return QUERN_OK;
}

enum { HASHES, INPUT, STATES, CHILDREN };

struct commit {
    struct qn_commitment commitment;
    bool whole_tree;
};

static quern_status run_commit(const struct qn_run *run) {
    const struct commit *commit = run->request;
    const unsigned log_size = commit->commitment.log_size;
    const struct qn_subtree subtree = {
        .log_leaves = log_size,
        .levels = commit->whole_tree ? log_size : 0,
        .clears = commit->whole_tree,
        .leaves = qn_span_of(&run->operands[HASHES], 0, commit->whole_tree ? QN_HASH_BYTES << log_size : 0),
        .states = run->operands[STATES].slab,
        .children = run->operands[CHILDREN].slab};
    return qn_hash_subtree(run->runner, &commit->commitment, &run->operands[INPUT], &subtree);
}

/* Frees the commitment's words. */
static quern_status commit_to(const struct commit *commit, quern_slice hashes, const quern_slice *children,
                              const quern_slice *columns, size_t count) {
    const uint64_t states = qn_states_bytes(&commit->commitment, commit->commitment.log_size);
    const struct qn_work work = {
        .name = "Merkle commitment",
        .test = commit->commitment.hasher->test,
        .operands = {[HASHES] = {QN_WRITE, &hashes, 1, 0},
                     [INPUT] = {QN_READ, columns, count, 0},
                     [STATES] = {states ? QN_SCRATCH : QN_UNUSED, .scratch_bytes = states},
                     [CHILDREN] = {QN_READ, children, children != NULL, 0}},
        .run = run_commit,
        .request = commit};
    const quern_status status = qn_run_on_slices(&work);
    free(commit->commitment.words);
    return status;
}

quern_status qn_merkle_commit(const struct qn_hasher *hasher, quern_slice hashes, const quern_slice *columns,
                              size_t count, bool whole_tree) {
    unsigned log_hashes = 0;
    QN_TRY(qn_log_hashes(hashes, whole_tree ? "the tree" : "the layer of leaves", &log_hashes));
    QN_REQUIRE(!whole_tree || log_hashes > 0, "a tree has at least 2 hashes, with its node 0");
    struct commit commit = {.whole_tree = whole_tree};
    QN_TRY(qn_commitment_of(hasher, columns, count, log_hashes - whole_tree, &commit.commitment));
    return commit_to(&commit, hashes, NULL, columns, count);
}

quern_status qn_merkle_mixed_layer(const struct qn_hasher *hasher, quern_slice layer,
                                   const quern_slice *children, const quern_slice *columns, size_t count) {
    if (children && count == 0)
        return qn_merkle_next_layer(hasher, layer, *children);
    unsigned log_size = 0;
    QN_TRY(qn_log_hashes(layer, "the layer", &log_size));
    QN_TRY(qn_check_columns(columns, count, log_size, 0));
    QN_REQUIRE(count > 0 || log_size == 0, "a layer without children or columns has one node, not 2^%u",
               log_size);
    QN_REQUIRE(!children || children->bytes == 2 * layer.bytes,
               "the children have %" PRIu64 " bytes, which is not twice %" PRIu64, children->bytes,
               layer.bytes);
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(columns[i].bytes == sizeof(u32) << log_size,
                   "column %zu has fewer rows than the layer's 2^%u nodes", i, log_size);
    const uint32_t first = children ? MERKLE_BLOCK : 0, words = first + (uint32_t)count;
    const struct commit commit = {.commitment = {hasher, log_size, words,
                                                 calloc(words + 1, sizeof(struct qn_leaf_word)),
                                                 children != NULL}};
    QN_ALLOCATED(commit.commitment.words);
    for (uint32_t k = first; k < words; k++)
        commit.commitment.words[k].column = k - first;
    return commit_to(&commit, layer, children, columns, count);
}

quern_status qn_merkle_need(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                            unsigned log_size, uint64_t *bytes) {
    QN_REQUIRE(bytes, "the place for the need is NULL");
    struct qn_commitment commitment;
    QN_TRY(qn_commitment_of(hasher, columns, count, log_size, &commitment));
    const uint64_t states = qn_states_bytes(&commitment, log_size);
    *bytes = states ? qn_buffer_need(states) : 0;
    free(commitment.words);
    return QUERN_OK;
}

struct layer {
    const struct qn_hasher *hasher;
    unsigned log_size;
};

static quern_status run_layer(const struct qn_run *run) {
    const struct layer *layer = run->request;
    unsigned levels = 1;
    return qn_hash_nodes(run->runner, layer->hasher, run->operands[HASHES].slab, run->operands[INPUT].slab,
                         layer->log_size, &levels, false);
}

quern_status qn_merkle_next_layer(const struct qn_hasher *hasher, quern_slice next, quern_slice layer) {
    struct layer request = {hasher, 0};
    QN_TRY(qn_log_hashes(layer, "the layer", &request.log_size));
    QN_REQUIRE(request.log_size >= 1 && request.log_size <= QUERN_CIRCLE_MAX_LOG_SIZE,
               "a layer below another has from 2 to 2^30 hashes, not 2^%u", request.log_size);
    QN_REQUIRE(next.bytes == layer.bytes / 2,
               "the next layer has %" PRIu64 " bytes, which is not half of %" PRIu64, next.bytes,
               layer.bytes);
    const struct qn_work work = {
        .name = "Merkle layer",
        .test = hasher->test,
        .operands = {[HASHES] = {QN_WRITE, &next, 1, 0}, [INPUT] = {QN_READ, &layer, 1, 0}},
        .run = run_layer,
        .request = &request};
    return qn_run_on_slices(&work);
}

static quern_status run_upper_layers(const struct qn_run *run) {
    const struct layer *leaves = run->request;
    if (leaves->log_size == 0)
        return qn_run_fill(run, run->operands[HASHES].slab, 0, QN_HASH_BYTES);
    return qn_hash_layers(run->runner, leaves->hasher,
                          qn_span_of(&run->operands[HASHES], 0, QN_HASH_BYTES << leaves->log_size),
                          leaves->log_size, leaves->log_size, true);
}

quern_status qn_merkle_from_leaves(const struct qn_hasher *hasher, quern_slice tree) {
    unsigned log_hashes = 0;
    QN_TRY(qn_log_hashes(tree, "the tree", &log_hashes));
    QN_REQUIRE(log_hashes >= 1 && log_hashes <= QUERN_CIRCLE_MAX_LOG_SIZE + 1,
               "a tree has from 2 to 2^31 hashes, with its node 0, not 2^%u", log_hashes);
    return qn_run_on_slices(&(struct qn_work){.name = "Merkle commitment",
                                              .test = hasher->test,
                                              .operands = {[HASHES] = {QN_UPDATE, &tree, 1, 0}},
                                              .run = run_upper_layers,
                                              .request = &(struct layer){hasher, log_hashes - 1}});
}
