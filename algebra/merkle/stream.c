/* Gives the root and paths of a tree without ever holding all of it. The tree is made in pieces, each a run
 * of leaves and a few layers above them, in one scratch space. The paths take their nodes from each piece,
 * whose highest layer then joins the small upper part of the tree, which is kept. */
#include "algebra/merkle/parts.h"

#include <stdlib.h>

enum {
    LOG_PIECES = 2,     /* at least so many */
    LOG_PIECE = 20,     /* so many leaves fill any device */
    PIECE_LEVELS = 6,   /* higher layers are too thin to be worth a launch for each piece */
    LOG_SMALL_TREE = 6, /* made in one piece */
};

enum { COLUMNS, PIECE, UPPER, STATES, LIST, FOUND };

/* A piece and the upper part are laid out as whole trees. Node i of piece k has the number k * piece_nodes +
 * i, and the upper part's nodes come after the last piece's. */
struct stream {
    struct qn_commitment commitment;
    quern_context *context;
    unsigned log_piece, levels;
    uint64_t pieces, piece_nodes;
    uint64_t wanted; /* hashes: the root, and then the paths */
    u64 *list;       /* for the gather kernel */
    struct qn_work work;
};

enum { LIST_HEAD = sizeof(merkle_column) / sizeof(u64) }; /* one column, all zeros */

static quern_status plan(struct stream *stream, const struct qn_hasher *hasher, const quern_slice *columns,
                         size_t count, unsigned log_size, size_t query_count) {
    QN_TRY(qn_commitment_of(hasher, columns, count, log_size, &stream->commitment));
    stream->log_piece =
        log_size <= LOG_SMALL_TREE ? log_size : (unsigned)qn_min(log_size - LOG_PIECES, LOG_PIECE);
    stream->levels = (unsigned)qn_min(stream->log_piece, PIECE_LEVELS);
    stream->pieces = qn_bit(log_size - stream->log_piece);
    stream->piece_nodes = qn_bit(stream->log_piece + 1);
    stream->wanted = 1 + query_count * log_size;
    stream->work = (struct qn_work){.name = "Merkle commitment",
                                    .test = hasher->test,
                                    .request = stream,
                                    .result_bytes = stream->wanted * QN_HASH_BYTES};
    const uint64_t bytes[QN_OPERANDS] = {[PIECE] = QN_HASH_BYTES * stream->piece_nodes,
                                         [UPPER] = QN_HASH_BYTES << (log_size - stream->levels + 1),
                                         [STATES] = qn_states_bytes(&stream->commitment, stream->log_piece),
                                         [LIST] = (LIST_HEAD + stream->wanted) * sizeof(u64),
                                         [FOUND] = stream->wanted * QN_HASH_BYTES};
    for (int k = 0; k < QN_OPERANDS; k++)
        stream->work.operands[k] =
            (struct qn_operand){bytes[k] ? QN_SCRATCH : QN_UNUSED, .scratch_bytes = bytes[k]};
    stream->work.operands[COLUMNS] = (struct qn_operand){QN_READ, columns, count, 0};
    return QUERN_OK;
}

/* Lists the numbers of the wanted nodes. */
static void list_nodes(const struct stream *stream, const uint64_t *queries, size_t query_count) {
    const unsigned log_size = stream->commitment.log_size;
    const uint64_t upper = stream->pieces * stream->piece_nodes;
    u64 *next = stream->list + LIST_HEAD;
    *next++ = upper + 1;
    for (size_t q = 0; q < query_count; q++) {
        const uint64_t piece = queries[q] >> stream->log_piece,
                       leaf = queries[q] & qn_low_bits(stream->log_piece);
        for (unsigned level = 0; level < log_size; level++)
            *next++ = level < stream->levels
                          ? piece * stream->piece_nodes + qn_path_node(stream->log_piece, leaf, level)
                          : upper + qn_path_node(log_size, queries[q], level);
    }
}

/* Gathers the wanted nodes with numbers from `low` to `high`, which operand `from` holds now. */
static quern_status collect(const struct qn_run *run, int from, uint64_t low, uint64_t high) {
    const struct stream *stream = run->request;
    return qn_gather(
        run->runner, run->operands[FOUND].slab, run->operands[LIST].slab, run->operands[from].slab,
        (gather_args){.columns = 1, .indices = stream->wanted, .low = low, .high = high, .log_words = 3});
}

static quern_status run_stream(const struct qn_run *run) {
    const struct stream *stream = run->request;
    const unsigned log_base = stream->commitment.log_size - stream->levels;
    const uint64_t top_bytes = QN_HASH_BYTES << (stream->log_piece - stream->levels);
    const struct qn_span base = qn_span_of(&run->operands[UPPER], 0, QN_HASH_BYTES << log_base);
    struct qn_subtree piece = {.log_leaves = stream->log_piece,
                               .levels = stream->levels,
                               .leaves =
                                   qn_span_of(&run->operands[PIECE], 0, QN_HASH_BYTES << stream->log_piece),
                               .states = run->operands[STATES].slab};
    QN_TRY(qn_run_upload(run, run->operands[LIST].slab, stream->list,
                         stream->work.operands[LIST].scratch_bytes));
    for (uint64_t k = 0; k < stream->pieces; k++) {
        if (stream->context->options.progress)
            QN_TRY(quern_context_wait(run->runner));
        QN_TRY(qn_progress(stream->context, "the Merkle tree", (double)k / (double)stream->pieces));
        piece.first_leaf = k << stream->log_piece;
        QN_TRY(qn_hash_subtree(run->runner, &stream->commitment, &run->operands[COLUMNS], &piece));
        QN_TRY(collect(run, PIECE, k * stream->piece_nodes, (k + 1) * stream->piece_nodes));
        QN_TRY(qn_run_copy(run, qn_span_after(base, k * top_bytes),
                           qn_span_of(&run->operands[PIECE], 0, top_bytes), top_bytes));
    }
    QN_TRY(qn_hash_layers(run->runner, stream->commitment.hasher, base, log_base, log_base, false));
    QN_TRY(collect(run, UPPER, stream->pieces * stream->piece_nodes, UINT64_MAX));
    return qn_run_download(run, run->result, run->operands[FOUND].slab, stream->wanted * QN_HASH_BYTES);
}

quern_status qn_merkle_stream(quern_context *context, const struct qn_hasher *hasher, quern_hash *root,
                              quern_hash *paths, const quern_slice *columns, size_t count, unsigned log_size,
                              const uint64_t *queries, size_t query_count) {
    QN_REQUIRE(context, "the context is NULL");
    QN_REQUIRE(root && (paths || query_count == 0 || log_size == 0),
               "the place for the root or the paths is NULL");
    QN_TRY(qn_check_columns(columns, count, log_size, hasher->kept_bits));
    QN_TRY(qn_check_queries(queries, query_count, qn_bit(log_size)));
    struct stream stream = {.context = context};
    QN_TRY(plan(&stream, hasher, columns, count, log_size, query_count));
    stream.list = calloc(LIST_HEAD + stream.wanted, sizeof(u64));
    quern_hash *found = malloc(stream.wanted * sizeof *found);
    stream.work.run = run_stream, stream.work.result = found;
    quern_status status =
        stream.list && found ? qn_trust(context, qn_merkle_read_known_answers) : qn_fail_host_memory();
    if (status == QUERN_OK) {
        list_nodes(&stream, queries, query_count);
        status = qn_run_work(context, &stream.work);
    }
    for (uint64_t i = 0; status == QUERN_OK && i < stream.wanted; i++)
        *(i == 0 ? root : &paths[i - 1]) = found[i];
    free(found);
    free(stream.list);
    free(stream.commitment.words);
    return status;
}

quern_status qn_merkle_stream_need(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                                   unsigned log_size, size_t query_count, uint64_t *bytes) {
    QN_REQUIRE(bytes, "the place for the need is NULL");
    struct stream stream = {0};
    QN_TRY(plan(&stream, hasher, columns, count, log_size, query_count));
    *bytes = 0;
    for (const struct qn_operand *at = stream.work.operands; at < stream.work.operands + QN_OPERANDS; at++)
        *bytes += at->access == QN_SCRATCH ? qn_buffer_need(at->scratch_bytes) : 0;
    free(stream.commitment.words);
    return QUERN_OK;
}
