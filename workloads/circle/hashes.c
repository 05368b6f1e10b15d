/* Stwo's trees and proof of work, as instances of algebra/merkle/, and chains of Poseidon252. */
#include "algebra/lane_work.h"
#include "algebra/merkle/merkle.h"
#include "kernels/circle/hash_args.h"
#include "modules/circle_blake2s.h"
#include "modules/circle_poseidon252.h"
#include "quern/circle/hash.h"
#include "workloads/circle/known_answers.h"

#include <inttypes.h>

static const u32 round_constants[POSEIDON252_TABLE_WORDS] = {
#include "workloads/circle/poseidon252_constants.inc"
};

const void *quern_poseidon252_table(size_t *bytes) {
    if (!bytes)
        return NULL;
    *bytes = sizeof round_constants;
    return round_constants;
}

#define STWO .kept_bits = CIRCLE_KEPT_BITS, .nonce_high_end = QUERN_M31_P
#define BLAKE2S                                                                                              \
    QN_HASHER_KERNELS(circle_blake2s), qn_blake2s_known_answers, .state_words = BLAKE2S_STATE_WORDS,         \
        .fused_levels = 2, .nonce_low_bits = 20, .most_work_bits = 32,                                       \
        .children = &qn_kernel_circle_blake2s_children

static const struct qn_hasher hashers[] = {
    [QUERN_BLAKE2S] = {BLAKE2S, STWO},
    [QUERN_BLAKE2S_M31] = {BLAKE2S, STWO, .variant = 1},
    [QUERN_POSEIDON252] = {QN_HASHER_KERNELS(circle_poseidon252), qn_poseidon252_known_answers,
                           round_constants, sizeof round_constants, STWO,
                           .state_words = POSEIDON252_STATE_WORDS, .padding_words = 8, .log_cost = 6,
                           .nonce_low_bits = 14, .most_work_bits = 40,
                           .children = &qn_kernel_circle_poseidon252_children},
};

static quern_status check_hasher(quern_hasher hasher) {
    QN_REQUIRE((unsigned)hasher < QN_COUNT(hashers), "%d is not a quern_hasher", (int)hasher);
    return QUERN_OK;
}

quern_status quern_merkle_leaves(quern_hasher hasher, quern_slice leaves, const quern_slice *columns,
                                 size_t count) {
    QN_OBSERVE_SLICE(&leaves);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_commit(&hashers[hasher], leaves, columns, count, false);
}

quern_status quern_merkle_tree(quern_hasher hasher, quern_slice tree, const quern_slice *columns,
                               size_t count) {
    QN_OBSERVE_SLICE(&tree);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_commit(&hashers[hasher], tree, columns, count, true);
}

quern_status quern_merkle_next_layer(quern_hasher hasher, quern_slice next, quern_slice layer) {
    QN_OBSERVE_SLICE(&next);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_next_layer(&hashers[hasher], next, layer);
}

quern_status quern_merkle_mixed_layer(quern_hasher hasher, quern_slice layer, const quern_slice *children,
                                      const quern_slice *columns, size_t count) {
    QN_OBSERVE_SLICE(&layer);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_mixed_layer(&hashers[hasher], layer, children, columns, count);
}

quern_status quern_merkle_tree_of_leaves(quern_hasher hasher, quern_slice tree) {
    QN_OBSERVE_SLICE(&tree);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_from_leaves(&hashers[hasher], tree);
}

quern_status quern_merkle_stream_leaves(quern_hasher hasher, quern_hash *root, quern_hash *paths,
                                        quern_slice leaves, const uint64_t *queries, size_t query_count) {
    QN_OBSERVE_SLICE(&leaves);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_stream_leaves(&hashers[hasher], root, paths, leaves, queries, query_count);
}

quern_status quern_merkle_stream_leaves_need(unsigned log_size, size_t query_count, uint64_t *bytes) {
    return qn_merkle_stream_leaves_need(log_size, query_count, bytes);
}

quern_status quern_merkle_need(quern_hasher hasher, const quern_slice *columns, size_t count,
                               unsigned log_size, uint64_t *bytes) {
    QN_TRY(check_hasher(hasher));
    return qn_merkle_need(&hashers[hasher], columns, count, log_size, bytes);
}

quern_status quern_merkle_stream(quern_context *context, quern_hasher hasher, quern_hash *root,
                                 quern_hash *paths, const quern_slice *columns, size_t count,
                                 unsigned log_size, const uint64_t *queries, size_t query_count) {
    QN_OBSERVE(context);
    QN_TRY(check_hasher(hasher));
    return qn_merkle_stream(context, &hashers[hasher], root, paths, columns, count, log_size, queries,
                            query_count);
}

quern_status quern_merkle_stream_need(quern_hasher hasher, const quern_slice *columns, size_t count,
                                      unsigned log_size, size_t query_count, uint64_t *bytes) {
    QN_TRY(check_hasher(hasher));
    return qn_merkle_stream_need(&hashers[hasher], columns, count, log_size, query_count, bytes);
}

quern_status quern_merkle_read_rows(uint32_t *values, const quern_slice *columns, size_t count,
                                    unsigned log_size, const uint64_t *queries, size_t query_count) {
    QN_OBSERVE_SLICE(count ? columns : NULL);
    return qn_merkle_read_rows(CIRCLE_KEPT_BITS, values, columns, count, log_size, queries, query_count);
}

quern_status quern_grind(quern_context *context, quern_hasher hasher, const quern_hash *digest, unsigned bits,
                         uint64_t *nonce) {
    QN_OBSERVE(context);
    QN_TRY(check_hasher(hasher));
    return qn_grind(context, &hashers[hasher], digest, sizeof *digest, bits, nonce);
}

_Static_assert(sizeof(quern_segment) == sizeof(chain_segment), "the kernel reads the caller's segments");

enum { HASHES, INPUT, SEGMENTS };

struct chains {
    const quern_segment *segments;
    chain_args args;
};

static quern_status run_chains(const struct qn_run *run) {
    const struct chains *chains = run->request;
    struct qn_launch launch = qn_usual_launch(run, &qn_kernel_circle_poseidon252_chains,
                                              chains->args.segments, 1, &chains->args, sizeof chains->args);
    launch.table = round_constants, launch.table_bytes = sizeof round_constants;
    /* Chains are long and may be few, so small groups spread them over the device. */
    launch.items = qn_group_items(run->runner, 1, 64);
    QN_TRY(qn_run_upload(run, launch.buffers[2], chains->segments,
                         chains->args.segments * sizeof(quern_segment)));
    return qn_launch(run->runner, &launch);
}

quern_status quern_poseidon252_chains(quern_slice hashes, quern_slice input, quern_chain_input kind,
                                      const quern_segment *segments, size_t count, uint64_t chunk) {
    QN_OBSERVE_SLICE(&hashes);
    QN_REQUIRE(kind == QUERN_CHAIN_ELEMENTS || kind == QUERN_CHAIN_M31, "%d is not a quern_chain_input",
               (int)kind);
    QN_REQUIRE(chunk > 0, "a chunk has at least one element");
    QN_REQUIRE(segments || count == 0, "the list of segments is NULL");
    QN_REQUIRE(count <= qn_bit(30), "a call takes at most 2^30 segments, not %zu", count);
    QN_REQUIRE(hashes.bytes == count * sizeof(quern_hash),
               "%" PRIu64 " bytes are not one hash for each of %zu segments", hashes.bytes, count);
    const uint64_t each = kind == QUERN_CHAIN_M31 ? sizeof(u32) : sizeof(quern_hash),
                   length = input.bytes / each;
    QN_REQUIRE(input.bytes % each == 0, "the input has %" PRIu64 " bytes, which is no multiple of %" PRIu64,
               input.bytes, each);
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(segments[i].first <= length && segments[i].count <= length - segments[i].first,
                   "segment %zu does not lie within the input's %" PRIu64 " entries", i, length);
    const struct chains chains = {.segments = segments, .args = {count, chunk, kind == QUERN_CHAIN_M31}};
    const struct qn_work work = {
        .name = "hash chain",
        .test = qn_poseidon252_known_answers,
        .operands = {[HASHES] = {QN_WRITE, &hashes, 1, 0},
                     [INPUT] = {QN_READ, &input, 1, 0},
                     [SEGMENTS] = {QN_SCRATCH, .scratch_bytes = count * sizeof *segments}},
        .run = run_chains,
        .request = &chains};
    return qn_run_on_slices(&work);
}
