/* Cuts the hashing of leaves and layers into launches.
 *
 * A leaf takes its columns from the shortest, so leaves that share the rows of its first blocks share the
 * hash's state after them. A stage is a run of blocks whose tallest columns have one height, and it is hashed
 * for that many rows alone. */
#include "algebra/merkle/parts.h"

#include <string.h>

enum {
    LOG_VECTOR = 4,    /* the most lanes of a CPU: fewer rows would save nothing */
    LOG_CPU_TILE = 11, /* its hashes stay in the second-level cache */
    LOG_CPU_TASK = 8,  /* fewer blocks of Blake2s are not worth a thread */
};

/* Chooses the tile of a launch, and how many of the wanted levels it makes: as many as keep its lanes busy,
 * or all that it can once there is too little work to fill the device. */
static struct qn_launch shape(const quern_context *runner, const struct qn_hasher *hasher, unsigned log_rows,
                              unsigned log_blocks, unsigned levels, merkle_args *args) {
    const uint32_t items = qn_group_items(runner, 1, MERKLE_ITEMS);
    const unsigned log_units = qn_log2(qn_max(runner->facts.info.compute_units, 1));
    unsigned log_tile = 0, busy_levels = 0;
    if (qn_lanes(runner) > 1) {
        const unsigned log_cost = hasher->log_cost + log_blocks,
                       least = log_cost + LOG_VECTOR < LOG_CPU_TASK ? LOG_CPU_TASK - log_cost : LOG_VECTOR;
        log_tile = (unsigned)qn_min(qn_max(log_rows, least + log_units + 3) - log_units - 3, LOG_CPU_TILE);
        busy_levels = log_tile >= log_rows ? log_rows : log_tile - LOG_VECTOR;
    } else if (log_rows <= qn_log2(items) + log_units) {
        log_tile = busy_levels = qn_log2(items);
    } else {
        busy_levels = (unsigned)qn_min(hasher->fused_levels, levels);
        log_tile = qn_log2(items) + busy_levels;
    }
    log_tile = (unsigned)qn_min(log_tile, log_rows);
    args->rows = (u32)qn_bit(log_rows);
    args->tile = (u32)qn_bit(log_tile);
    args->levels = (u32)qn_min(busy_levels, levels);
    args->variant = hasher->variant;
    return (struct qn_launch){
        .groups = args->rows / args->tile, .items = items, .args = args, .args_bytes = sizeof *args};
}

/* The layer `levels` above one of 2^log_size hashes. */
static struct qn_span layer_above(struct qn_span layer, unsigned log_size, unsigned levels) {
    layer.offset -= QN_HASH_BYTES * (qn_bit(log_size) - qn_bit(log_size - levels));
    return layer;
}

quern_status qn_hash_nodes(quern_context *runner, const struct qn_hasher *hasher, struct qn_span next,
                           struct qn_span layer, unsigned log_size, unsigned *levels, bool clears) {
    merkle_args args = {0};
    struct qn_launch launch = shape(runner, hasher, log_size - 1, 0, *levels - 1, &args);
    args.clears = clears && args.levels + 1 == *levels;
    *levels = args.levels + 1;
    launch.kernel = hasher->nodes;
    launch.buffers[0] = next;
    launch.buffers[1] = layer;
    launch.table = hasher->constants;
    launch.table_bytes = hasher->constant_bytes;
    return qn_launch(runner, &launch);
}

quern_status qn_hash_layers(quern_context *runner, const struct qn_hasher *hasher, struct qn_span layer,
                            unsigned log_size, unsigned levels, bool clears) {
    while (levels > 0) {
        unsigned made = levels;
        QN_TRY(
            qn_hash_nodes(runner, hasher, layer_above(layer, log_size, 1), layer, log_size, &made, clears));
        layer = layer_above(layer, log_size, made);
        log_size -= made;
        levels -= made;
    }
    return QUERN_OK;
}

struct stage {
    uint32_t first_block, end_block;
    unsigned log_rows;
    bool finishes;
    uint64_t states_start, states_end; /* bytes; stages of one height share them */
};

static uint32_t blocks_of(const struct qn_commitment *commitment) {
    return (uint32_t)qn_max(qn_divide_up(commitment->count + commitment->hasher->padding_words, MERKLE_BLOCK),
                            1);
}

/* The height of the part of column k, in the order of a leaf, that 2^log_leaves neighbouring leaves read. */
static unsigned log_height(const struct qn_commitment *commitment, uint64_t k, unsigned log_leaves) {
    const unsigned shift = commitment->words[k].shift;
    return (unsigned)qn_max(log_leaves, shift + commitment->hasher->kept_bits) - shift;
}

/* For how many rows a block is hashed. */
static unsigned log_block_rows(const struct qn_commitment *commitment, uint32_t block, unsigned log_leaves) {
    if (log_leaves <= LOG_VECTOR || block == blocks_of(commitment))
        return log_leaves;
    const uint64_t last = qn_min((block + 1) * MERKLE_BLOCK, commitment->count) - 1;
    return (unsigned)qn_max(log_height(commitment, last, log_leaves), LOG_VECTOR);
}

/* What comes before the first stage: nothing, or the hashing of the children. */
static struct stage opening(const struct qn_commitment *commitment, unsigned log_leaves) {
    if (!commitment->has_children)
        return (struct stage){0};
    return (struct stage){.end_block = 1,
                          .log_rows = log_leaves,
                          .states_end = commitment->hasher->state_words * sizeof(u32) << log_leaves};
}

/* Gives the next stage. If every column is short, the last stage has
 * no blocks and only spreads the states. */
static struct stage stage_after(const struct qn_commitment *commitment, unsigned log_leaves,
                                struct stage before) {
    const uint32_t blocks = blocks_of(commitment);
    struct stage stage = before;
    stage.first_block = before.end_block;
    stage.log_rows = log_block_rows(commitment, stage.first_block, log_leaves);
    while (stage.end_block < qn_min(blocks, stage.first_block + MERKLE_STAGE_BLOCKS) &&
           log_block_rows(commitment, stage.end_block, log_leaves) == stage.log_rows)
        stage.end_block++;
    stage.finishes = stage.end_block == blocks && stage.log_rows == log_leaves;
    if (!stage.finishes && stage.log_rows != before.log_rows) {
        stage.states_start = before.states_end;
        stage.states_end += commitment->hasher->state_words * sizeof(u32) << stage.log_rows;
    }
    return stage;
}

uint64_t qn_states_bytes(const struct qn_commitment *commitment, unsigned log_leaves) {
    struct stage stage = opening(commitment, log_leaves);
    while (!stage.finishes)
        stage = stage_after(commitment, log_leaves, stage);
    return stage.states_end;
}

/* Lists the stage's columns, and gives how many. */
static uint32_t list_columns(merkle_column *list, const struct qn_commitment *commitment,
                             const struct qn_placed *columns, const struct qn_subtree *subtree,
                             unsigned log_rows, merkle_args *args) {
    uint32_t count = 0;
    for (uint32_t k = args->first_block * MERKLE_BLOCK;
         k < qn_min(args->end_block * MERKLE_BLOCK, commitment->count); k++) {
        const struct qn_leaf_word *word = &commitment->words[k];
        const uint64_t first_row =
            subtree->first_leaf >> word->shift & ~qn_low_bits(commitment->hasher->kept_bits);
        const unsigned shift =
            log_rows - (unsigned)qn_min(log_height(commitment, k, subtree->log_leaves), log_rows);
        list[count++] =
            (merkle_column){columns->offsets[word->column] + (i64)(first_row * sizeof(u32)), shift, 0};
        args->first_tall = shift ? k + 1 : args->first_tall;
    }
    return count;
}

static quern_status hash_children(quern_context *runner, const struct qn_hasher *hasher,
                                  const struct qn_subtree *subtree) {
    merkle_args args = {0};
    struct qn_launch launch = shape(runner, hasher, subtree->log_leaves, 0, 0, &args);
    launch.kernel = hasher->children;
    launch.buffers[0] = subtree->states;
    launch.buffers[1] = subtree->children;
    launch.table = hasher->constants;
    launch.table_bytes = hasher->constant_bytes;
    return qn_launch(runner, &launch);
}

quern_status qn_hash_subtree(quern_context *runner, const struct qn_commitment *commitment,
                             const struct qn_placed *columns, const struct qn_subtree *subtree) {
    const struct qn_hasher *hasher = commitment->hasher;
    merkle_column table[MERKLE_MAX_TABLE_WORDS * sizeof(u32) / sizeof(merkle_column) +
                        MERKLE_STAGE_BLOCKS * MERKLE_BLOCK];
    _Static_assert(sizeof table <= QK_MAX_TABLE_BYTES, "a stage has too many blocks");
    if (hasher->constants)
        memcpy(table, hasher->constants, hasher->constant_bytes);
    if (commitment->has_children)
        QN_TRY(hash_children(runner, hasher, subtree));
    merkle_args args = {0};
    for (struct stage before = opening(commitment, subtree->log_leaves), stage; !before.finishes;
         before = stage) {
        stage = stage_after(commitment, subtree->log_leaves, before);
        args = (merkle_args){.columns = commitment->count,
                             .first_block = stage.first_block,
                             .end_block = stage.end_block,
                             .state_shift = stage.log_rows - before.log_rows,
                             .finishes = stage.finishes};
        struct qn_launch launch =
            shape(runner, hasher, stage.log_rows, qn_log2(qn_max(stage.end_block - stage.first_block, 1)),
                  stage.finishes && qn_lanes(runner) > 1 ? subtree->levels : 0, &args);
        args.clears = subtree->clears && stage.finishes && args.levels == subtree->levels;
        const uint32_t count = list_columns(table + hasher->constant_bytes / sizeof *table, commitment,
                                            columns, subtree, stage.log_rows, &args);
        launch.kernel = hasher->leaves;
        launch.buffers[0] =
            stage.finishes ? subtree->leaves : qn_span_after(subtree->states, stage.states_start);
        launch.buffers[1] = columns->slab;
        launch.buffers[2] = qn_span_after(subtree->states, before.states_start);
        launch.table = table;
        launch.table_bytes = hasher->constant_bytes + count * sizeof *table;
        QN_TRY(qn_launch(runner, &launch));
    }
    return qn_hash_layers(runner, hasher, layer_above(subtree->leaves, subtree->log_leaves, args.levels),
                          subtree->log_leaves - args.levels, subtree->levels - args.levels, subtree->clears);
}
