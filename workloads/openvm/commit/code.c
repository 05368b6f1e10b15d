/* Launches the kernels of kernels/whir/ that work on codewords. */
#include "workloads/openvm/commit/code.h"

#include "algebra/merkle/parts.h"
#include "modules/whir_encode.h"
#include "modules/whir_hash.h"
#include "modules/whir_sums.h"
#include "workloads/openvm/field.h"
#include "workloads/openvm/params.h"
#include "workloads/openvm/poseidon2.h"
#include "workloads/openvm/sponge.h"

#include "kernels/lanes/reversed.h"

#include <string.h>

enum {
    /* The rows that are hashed before their digests are joined: enough to fill a card, or to stay in a CPU's
     * cache. */
    LOG_GPU_ROWS = 22,
    LOG_CPU_ROWS = 18,
    LOG_HASH_COST = 3, /* in blocks of Blake2s */
};

/* A column fills the widest vector. */
static unsigned log_stride(const struct qn_code *code) {
    return (unsigned)qn_max(code->log_size, 4);
}

static unsigned log_queries(const struct qn_code *code) {
    return code->log_size - code->log_rows;
}

static unsigned log_rows_at_once(const struct qn_code *code, unsigned most) {
    return (unsigned)qn_min(code->log_size, qn_max(most, code->log_rows));
}

uint64_t qn_code_column_bytes(const struct qn_code *code) {
    return sizeof(u32) << log_stride(code);
}

uint64_t qn_code_tree_bytes(const struct qn_code *code) {
    return 2 * QN_HASH_BYTES << log_queries(code);
}

uint64_t qn_code_twiddle_bytes(const struct qn_code *code) {
    return sizeof(u32) << qn_max(code->log_size - 1, ENCODE_LOG_TILE);
}

uint64_t qn_code_hash_bytes(const struct qn_code *code) {
    return qn_max(QN_HASH_BYTES << log_rows_at_once(code, LOG_GPU_ROWS), QN_GRIND_BYTES);
}

size_t qn_code_opening_words(const struct qn_code *code) {
    return (code->width << code->log_rows) + (size_t)WHIR_DIGEST_WORDS * log_queries(code);
}

quern_status qn_code_twiddles(const struct qn_run *run, const struct qn_code *code, struct qn_span twiddles) {
    twiddle_args args = {0};
    u32 root = quern_babybear_root_of_unity(QUERN_BABYBEAR_MAX_LOG_SIZE);
    for (unsigned i = QUERN_BABYBEAR_MAX_LOG_SIZE - 1; i-- > 0; root = bb_mul(root, root))
        args.roots[i] = root;
    return qn_launch(run->runner,
                     &(struct qn_launch){
                         .kernel = &qn_kernel_whir_encode_twiddles,
                         .groups = (uint32_t)(qn_code_twiddle_bytes(code) / sizeof(u32) >> ENCODE_LOG_TILE),
                         .items = qn_group_items(run->runner, 1, WHIR_ITEMS),
                         .buffers = {twiddles},
                         .args = &args,
                         .args_bytes = sizeof args});
}

/* Lists the blocks of 2^log_block rows that the queries fall in, in order. Gives 0 if the pass must take all.
 */
static u32 list_blocks(const struct qn_code *code, const struct qn_queries *queries, unsigned log_block,
                       u32 blocks[QN_MOST_QUERIES]) {
    if (!queries || log_block < code->log_rows || log_block >= code->log_message)
        return 0;
    const unsigned bits = code->log_size - log_block;
    bool is_opened[1 << (QUERN_OPENVM_MAX_LOG_CODEWORD - ENCODE_LOG_TILE)];
    memset(is_opened, 0, qn_bit(bits));
    for (size_t k = 0; k < queries->count; k++)
        is_opened[reversed(queries->indices[k] & (u32)(qn_bit(bits) - 1), bits)] = true;
    u32 count = 0;
    for (u32 block = 0; block < qn_bit(bits); block++)
        if (is_opened[block])
            blocks[count++] = block;
    return count;
}

quern_status qn_code_encode(const struct qn_run *run, const struct qn_code *code, struct qn_span twiddles,
                            struct qn_span messages, size_t columns, const struct qn_queries *only,
                            struct qn_span codewords) {
    u32 blocks[QN_MOST_QUERIES];
    encode_args args = {.log_message = code->log_message,
                        .log_size = code->log_size,
                        .columns = (u32)columns,
                        .log_from = code->log_message,
                        .log_to = log_stride(code),
                        .low_bits = code->log_message};
    struct qn_launch launch = {.kernel = &qn_kernel_whir_encode_upper,
                               .items = qn_group_items(run->runner, 1, WHIR_ITEMS),
                               .buffers = {codewords, messages, twiddles},
                               .args = &args,
                               .args_bytes = sizeof args,
                               .table = blocks};
    while (args.low_bits > ENCODE_LOG_TILE) {
        args.listed = list_blocks(code, only, args.low_bits, blocks);
        launch.table_bytes = args.listed * sizeof *blocks;
        const uint64_t rows = args.listed ? (uint64_t)args.listed << args.low_bits : qn_bit(code->log_size);
        args.low_bits -= ENCODE_UPPER_BITS;
        args.log_run =
            qn_lanes(run->runner) > 1 ? (u32)qn_min(ENCODE_CPU_LOG_RUN, args.low_bits) : ENCODE_GPU_LOG_RUN;
        launch.groups = (uint32_t)(columns * (rows >> (ENCODE_UPPER_BITS + args.log_run)));
        launch.shared_bytes = (uint32_t)sizeof(u32) << (ENCODE_UPPER_BITS + args.log_run);
        QN_TRY(qn_launch(run->runner, &launch));
        launch.buffers[1] = codewords;
        args.log_from = args.log_to;
    }
    launch.kernel = &qn_kernel_whir_encode_lowest;
    args.listed = list_blocks(code, only, ENCODE_LOG_TILE, blocks);
    launch.table_bytes = args.listed * sizeof *blocks;
    launch.groups =
        (uint32_t)(columns * (args.listed ? args.listed
                                          : qn_divide_up(qn_bit(code->log_size), qn_bit(ENCODE_LOG_TILE))));
    launch.shared_bytes = ENCODE_PADDED_TILE * sizeof(u32);
    return qn_launch(run->runner, &launch);
}

static quern_status hash_leaves(quern_context *runner, const struct qn_code *code, unsigned form,
                                struct qn_span codewords, struct qn_span digests, struct qn_span leaves) {
    const unsigned log_rows = log_rows_at_once(code, qn_lanes(runner) > 1 ? LOG_CPU_ROWS : LOG_GPU_ROWS);
    leaves_args args = {.form = form,
                        .width = (u32)code->width,
                        .log_stride = log_stride(code),
                        .log_rows = code->log_rows,
                        .log_queries = log_queries(code),
                        .queries = (u32)qn_bit(log_rows - code->log_rows)};
    struct qn_launch rows = {.kernel = &qn_kernel_whir_hash_rows,
                             .count = qn_divide_up(qn_bit(log_rows), qn_lanes(runner)),
                             .items = qn_group_items(runner, 4, MERKLE_ITEMS),
                             .buffers = {digests, codewords},
                             .args = &args,
                             .args_bytes = sizeof args,
                             .table = &qn_poseidon2_table,
                             .table_bytes = sizeof qn_poseidon2_table},
                     joins = rows;
    joins.kernel = &qn_kernel_whir_hash_leaves;
    joins.count = qn_divide_up(args.queries, qn_lanes(runner));
    joins.items = qn_group_items(runner, 1, MERKLE_ITEMS);
    joins.buffers[1] = leaves;
    for (; args.first_query >> args.log_queries == 0; args.first_query += args.queries) {
        QN_TRY(qn_launch(runner, &rows));
        QN_TRY(qn_launch(runner, &joins));
    }
    return QUERN_OK;
}

quern_status qn_code_hash(const struct qn_run *run, const struct qn_code *code, struct qn_span codewords,
                          struct qn_span scratch, struct qn_span tree, quern_openvm_digest *root) {
    const unsigned levels = log_queries(code);
    const struct qn_span leaves = qn_span_after(tree, QN_HASH_BYTES << levels);
    struct qn_hasher hasher = {.nodes = &qn_kernel_whir_hash_nodes,
                               .constants = (const u32 *)&qn_poseidon2_table,
                               .constant_bytes = sizeof qn_poseidon2_table,
                               .log_cost = LOG_HASH_COST};
    QN_TRY(qn_poseidon2_form(run, scratch, (1 + qn_divide_up(code->width, POSEIDON2_RATE)) << code->log_size,
                             &hasher.variant));
    QN_TRY(hash_leaves(run->runner, code, hasher.variant, codewords, scratch, leaves));
    QN_TRY(levels ? qn_hash_layers(run->runner, &hasher, leaves, levels, levels, true)
                  : qn_run_fill(run, tree, 0, QN_HASH_BYTES));
    return qn_run_download(run, root, qn_span_after(tree, QN_HASH_BYTES), sizeof *root);
}

quern_status qn_code_open(const struct qn_run *run, const struct qn_code *code, struct qn_queries queries,
                          struct qn_span codewords, size_t first, size_t columns, struct qn_span tree,
                          struct qn_span openings) {
    const open_args args = {(u32)queries.count, log_queries(code), code->log_rows, log_stride(code),
                            (u32)code->width,   (u32)first,        (u32)columns};
    struct qn_code part = *code;
    part.width = columns;
    return qn_launch(run->runner,
                     &(struct qn_launch){.kernel = &qn_kernel_whir_sums_open,
                                         .count = queries.count * qn_code_opening_words(&part),
                                         .items = WHIR_ITEMS,
                                         .buffers = {openings, codewords, tree},
                                         .args = &args,
                                         .args_bytes = sizeof args,
                                         .table = queries.indices,
                                         .table_bytes = queries.count * sizeof *queries.indices});
}
