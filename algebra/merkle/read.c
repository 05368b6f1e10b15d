/* Batched reads of nodes, paths and rows: each uploads a list, gathers on the device and downloads once. */
#include "algebra/merkle/parts.h"
#include "modules/merkle_read.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_WORDS qn_bit(34)

quern_status qn_check_queries(const uint64_t *queries, size_t count, uint64_t bound) {
    QN_REQUIRE(queries || count == 0, "the list of positions is NULL");
    QN_REQUIRE(count <= qn_bit(26), "a read takes at most 2^26 positions, not %zu", count);
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(queries[i] < bound, "position %" PRIu64 ", number %zu of the list, is not below %" PRIu64,
                   queries[i], i, bound);
    return QUERN_OK;
}

quern_status qn_gather(quern_context *runner, struct qn_span to, struct qn_span list, struct qn_span from,
                       gather_args args) {
    const struct qn_launch launch = {.kernel = &qn_kernel_merkle_read_gather,
                                     .count = args.columns * args.indices << args.log_words,
                                     .items = qn_group_items(runner, 4096, MERKLE_ITEMS),
                                     .buffers = {to, list, from},
                                     .args = &args,
                                     .args_bytes = sizeof args};
    return qn_launch(runner, &launch);
}

enum { SOURCE, SCRATCH };

struct read {
    const quern_slice *slices;
    size_t count;
    const uint64_t *positions;
    size_t position_count;
    enum { NODES, PATHS, ROWS } kind;
    unsigned log_size;  /* of the tree, for paths and rows */
    unsigned kept_bits; /* for rows */
};

static gather_args args_of(const struct read *read) {
    return (gather_args){.columns = read->count,
                         .indices = read->position_count * (read->kind == PATHS ? read->log_size : 1),
                         .high = UINT64_MAX,
                         .kept_mask = (u32)qn_low_bits(read->kept_bits),
                         .log_words = read->kind == ROWS ? 0 : 3};
}

static uint64_t list_bytes(gather_args args) {
    return args.columns * sizeof(merkle_column) + args.indices * sizeof(u64);
}

static uint64_t result_bytes(gather_args args) {
    return args.columns * args.indices * sizeof(u32) << args.log_words;
}

static quern_status upload_list(const struct qn_run *run, gather_args args) {
    const struct read *read = run->request;
    merkle_column *columns = malloc(list_bytes(args));
    QN_ALLOCATED(columns);
    for (size_t c = 0; c < read->count; c++) {
        const unsigned shift =
            read->kind == ROWS ? read->log_size - qn_log2(read->slices[c].bytes / sizeof(u32)) : 0;
        columns[c] = (merkle_column){run->operands[SOURCE].offsets[c], shift, 0};
    }
    u64 *indices = (u64 *)(columns + read->count);
    for (size_t i = 0; i < args.indices; i++)
        indices[i] = read->kind == PATHS ? qn_path_node(read->log_size, read->positions[i / read->log_size],
                                                        i % read->log_size)
                                         : read->positions[i];
    const quern_status status = qn_run_upload(run, run->operands[SCRATCH].slab, columns, list_bytes(args));
    free(columns);
    return status;
}

static quern_status run_read(const struct qn_run *run) {
    const gather_args args = args_of(run->request);
    const struct qn_span list = run->operands[SCRATCH].slab, result = qn_span_after(list, list_bytes(args));
    QN_TRY(upload_list(run, args));
    QN_TRY(qn_gather(run->runner, result, list, run->operands[SOURCE].slab, args));
    return qn_run_download(run, run->result, result, result_bytes(args));
}

static quern_status read_into(void *result, const struct read *read, uint64_t bound) {
    QN_TRY(qn_check_queries(read->positions, read->position_count, bound));
    if (read->count == 0)
        return QUERN_OK;
    const gather_args args = args_of(read);
    QN_REQUIRE(result || args.indices == 0, "the place for the result is NULL");
    QN_REQUIRE(result_bytes(args) <= MOST_WORDS * sizeof(u32), "a read gives at most 64 GiB; split it");
    const struct qn_work work = {
        .name = "batched read",
        .test = qn_merkle_read_known_answers,
        .operands = {[SOURCE] = {QN_READ, read->slices, read->count, 0},
                     [SCRATCH] = {QN_SCRATCH, .scratch_bytes = list_bytes(args) + result_bytes(args)}},
        .run = run_read,
        .request = read,
        .result = result,
        .result_bytes = result_bytes(args)};
    return qn_run_on_slices(&work);
}

quern_status quern_merkle_read_nodes(quern_hash *nodes, quern_slice hashes, const uint64_t *indices,
                                     size_t count) {
    QN_OBSERVE_SLICE(&hashes);
    QN_REQUIRE(hashes.bytes % QN_HASH_BYTES == 0, "%" PRIu64 " bytes are not a whole number of hashes",
               hashes.bytes);
    return read_into(nodes, &(struct read){&hashes, 1, indices, count, NODES, 0, 0},
                     hashes.bytes / QN_HASH_BYTES);
}

quern_status quern_merkle_read_paths(quern_hash *paths, quern_slice tree, const uint64_t *queries,
                                     size_t query_count) {
    QN_OBSERVE_SLICE(&tree);
    unsigned log_nodes = 0;
    QN_TRY(qn_log_hashes(tree, "the tree", &log_nodes));
    QN_REQUIRE(log_nodes > 0, "a tree has at least 2 hashes, with its node 0");
    return read_into(paths, &(struct read){&tree, 1, queries, query_count, PATHS, log_nodes - 1, 0},
                     qn_bit(log_nodes - 1));
}

quern_status qn_merkle_read_rows(unsigned kept_bits, uint32_t *values, const quern_slice *columns,
                                 size_t count, unsigned log_size, const uint64_t *queries,
                                 size_t query_count) {
    QN_TRY(qn_check_columns(columns, count, log_size, kept_bits));
    return read_into(values, &(struct read){columns, count, queries, query_count, ROWS, log_size, kept_bits},
                     qn_bit(log_size));
}
