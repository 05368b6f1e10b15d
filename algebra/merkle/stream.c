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
    struct qn_commitment commitment; /* with no words, the one column is the leaves themselves */
    quern_context *context;
    unsigned log_piece, levels;
    uint64_t pieces, piece_nodes;
    uint64_t wanted; /* hashes: the root, and then the paths */
    u64 *list;       /* for the gather kernel */
    struct qn_work work;
};

enum { LIST_HEAD = sizeof(merkle_column) / sizeof(u64) }; /* one column, all zeros */

static void plan(struct stream *stream, size_t query_count) {
    const unsigned log_size = stream->commitment.log_size;
    stream->log_piece =
        log_size <= LOG_SMALL_TREE ? log_size : (unsigned)qn_min(log_size - LOG_PIECES, LOG_PIECE);
    stream->levels = (unsigned)qn_min(stream->log_piece, PIECE_LEVELS);
    stream->pieces = qn_bit(log_size - stream->log_piece);
    stream->piece_nodes = qn_bit(stream->log_piece + 1);
    stream->wanted = 1 + query_count * log_size;
    stream->work = (struct qn_work){
        .name = "Merkle commitment", .request = stream, .result_bytes = stream->wanted * QN_HASH_BYTES};
    const uint64_t states =
        stream->commitment.words ? qn_states_bytes(&stream->commitment, stream->log_piece) : 0;
    const uint64_t bytes[QN_OPERANDS] = {[PIECE] = QN_HASH_BYTES * stream->piece_nodes,
                                         [UPPER] = QN_HASH_BYTES << (log_size - stream->levels + 1),
                                         [STATES] = states,
                                         [LIST] = (LIST_HEAD + stream->wanted) * sizeof(u64),
                                         [FOUND] = stream->wanted * QN_HASH_BYTES};
    for (int k = 0; k < QN_OPERANDS; k++)
        stream->work.operands[k] =
            (struct qn_operand){bytes[k] ? QN_SCRATCH : QN_UNUSED, .scratch_bytes = bytes[k]};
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

static quern_status hash_piece(const struct qn_run *run, const struct qn_subtree *piece) {
    const struct qn_commitment *commitment = &((const struct stream *)run->request)->commitment;
    if (commitment->words)
        return qn_hash_subtree(run->runner, commitment, &run->operands[COLUMNS], piece);
    QN_TRY(qn_run_copy(run, piece->leaves,
                       qn_span_of(&run->operands[COLUMNS], 0, piece->first_leaf * QN_HASH_BYTES),
                       QN_HASH_BYTES << piece->log_leaves));
    return qn_hash_layers(run->runner, commitment->hasher, piece->leaves, piece->log_leaves, piece->levels,
                          false);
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
        QN_TRY(hash_piece(run, &piece));
        QN_TRY(collect(run, PIECE, k * stream->piece_nodes, (k + 1) * stream->piece_nodes));
        QN_TRY(qn_run_copy(run, qn_span_after(base, k * top_bytes),
                           qn_span_of(&run->operands[PIECE], 0, top_bytes), top_bytes));
    }
    QN_TRY(qn_hash_layers(run->runner, stream->commitment.hasher, base, log_base, log_base, false));
    QN_TRY(collect(run, UPPER, stream->pieces * stream->piece_nodes, UINT64_MAX));
    return qn_run_download(run, run->result, run->operands[FOUND].slab, stream->wanted * QN_HASH_BYTES);
}

static quern_status open_paths(struct stream *stream, quern_hash *root, quern_hash *paths,
                               struct qn_operand input, const uint64_t *queries, size_t query_count) {
    const unsigned log_size = stream->commitment.log_size;
    QN_REQUIRE(root && (paths || query_count == 0 || log_size == 0),
               "the place for the root or the paths is NULL");
    QN_TRY(qn_check_queries(queries, query_count, qn_bit(log_size)));
    plan(stream, query_count);
    stream->list = calloc(LIST_HEAD + stream->wanted, sizeof(u64));
    quern_hash *found = malloc(stream->wanted * sizeof *found);
    stream->work.test = stream->commitment.hasher->test, stream->work.operands[COLUMNS] = input;
    stream->work.run = run_stream, stream->work.result = found;
    quern_status status = stream->list && found ? qn_trust(stream->context, qn_merkle_read_known_answers)
                                                : qn_fail_host_memory();
    if (status == QUERN_OK) {
        list_nodes(stream, queries, query_count);
        status = qn_run_work(stream->context, &stream->work);
    }
    for (uint64_t i = 0; status == QUERN_OK && i < stream->wanted; i++)
        *(i == 0 ? root : &paths[i - 1]) = found[i];
    free(found);
    free(stream->list);
    return status;
}

quern_status qn_merkle_stream(quern_context *context, const struct qn_hasher *hasher, quern_hash *root,
                              quern_hash *paths, const quern_slice *columns, size_t count, unsigned log_size,
                              const uint64_t *queries, size_t query_count) {
    QN_REQUIRE(context, "the context is NULL");
    struct stream stream = {.context = context};
    QN_TRY(qn_commitment_of(hasher, columns, count, log_size, &stream.commitment));
    const quern_status status = open_paths(
        &stream, root, paths, (struct qn_operand){QN_READ, columns, count, 0}, queries, query_count);
    free(stream.commitment.words);
    return status;
}

quern_status qn_merkle_stream_leaves(const struct qn_hasher *hasher, quern_hash *root, quern_hash *paths,
                                     quern_slice leaves, const uint64_t *queries, size_t query_count) {
    struct stream stream = {.commitment.hasher = hasher};
    QN_TRY(qn_context_of(&leaves, &stream.context));
    QN_TRY(qn_log_hashes(leaves, "the layer of leaves", &stream.commitment.log_size));
    QN_TRY(qn_check_columns(NULL, 0, stream.commitment.log_size, 0));
    return open_paths(&stream, root, paths, (struct qn_operand){QN_READ, &leaves, 1, 0}, queries,
                      query_count);
}

static uint64_t need_of(struct stream *stream, size_t query_count) {
    uint64_t bytes = 0;
    plan(stream, query_count);
    for (const struct qn_operand *at = stream->work.operands; at < stream->work.operands + QN_OPERANDS; at++)
        bytes += at->access == QN_SCRATCH ? qn_buffer_need(at->scratch_bytes) : 0;
    return bytes;
}

quern_status qn_merkle_stream_need(const struct qn_hasher *hasher, const quern_slice *columns, size_t count,
                                   unsigned log_size, size_t query_count, uint64_t *bytes) {
    QN_REQUIRE(bytes, "the place for the need is NULL");
    struct stream stream = {0};
    QN_TRY(qn_commitment_of(hasher, columns, count, log_size, &stream.commitment));
    *bytes = need_of(&stream, query_count);
    free(stream.commitment.words);
    return QUERN_OK;
}

quern_status qn_merkle_stream_leaves_need(unsigned log_size, size_t query_count, uint64_t *bytes) {
    QN_REQUIRE(bytes, "the place for the need is NULL");
    QN_TRY(qn_check_columns(NULL, 0, log_size, 0));
    *bytes = need_of(&(struct stream){.commitment.log_size = log_size}, query_count);
    return QUERN_OK;
}
