/* Lays out the tree of fractions, and launches the kernels of kernels/openvm/fractions.c.
 *
 * The memory is three areas, of 20, 8 and 4 bytes for each leaf. They have the leaves, the second layer above
 * them, and a place for each size from the fourth layer on. A fold's result is as long as an earlier layer,
 * which is done with, and takes its place. The folds of the last three layers take turns in the second area
 * and the third. */
#include "workloads/openvm/logup/tree.h"

#include "algebra/lane_work.h"
#include "algebra/sumcheck/totals.h"
#include "modules/openvm_fractions.h"
#include "runtime/context.h"
#include "workloads/openvm/air.h"

enum {
    QUAD_WORDS = 4 * 8,
    LEAF_PLANES = 5,
    ROUND_COUNTERS = 2 * TOTAL_COUNTERS,
    GROUPS_EACH = 16, /* compute unit */
};

static uint64_t words_of(const struct qn_tree *tree, unsigned layer) {
    return (uint64_t)QUAD_WORDS * tree->quads[layer];
}

static void lay_out(struct qn_tree *tree, uint64_t count, unsigned log_size) {
    tree->log_size = log_size;
    tree->host_layer =
        log_size > QN_MOST_HOST_LAYER ? QN_HOST_LAYER + (log_size - QN_HOST_LAYER) % 2 : log_size;
    for (unsigned layer = log_size + 1; layer-- > 0; count = qn_divide_up(count, 2))
        tree->quads[layer] = (uint32_t)(qn_divide_up(count, (uint64_t)4 * FRACTION_GRAIN) * FRACTION_GRAIN);
    tree->places[log_size] = 0;
    tree->eqs = (uint64_t)4 * LEAF_PLANES * tree->quads[log_size];
    if (log_size > QN_MOST_HOST_LAYER) {
        tree->places[log_size - 2] = tree->eqs;
        uint64_t at = tree->places[log_size - 3] = tree->eqs + words_of(tree, log_size - 2);
        for (unsigned layer = log_size - 3; layer-- > QN_HOST_LAYER; at += words_of(tree, layer))
            tree->places[layer] = at;
        tree->eqs = qn_max(at, tree->places[log_size - 3] + words_of(tree, log_size - 3));
    }
    tree->counters = tree->eqs + (uint64_t)4 * FRACTION_ITEMS * (log_size + qn_log2(FRACTION_ITEMS));
    tree->end = tree->counters + (uint64_t)ROUND_COUNTERS * log_size;
}

uint64_t qn_fractions_need(uint64_t count, unsigned log_size) {
    struct qn_tree tree;
    lay_out(&tree, count, log_size);
    return tree.end * sizeof(u32);
}

static struct qn_span span_at(const struct qn_tree *tree, uint64_t words) {
    return qn_span_after(tree->scratch, words * sizeof(u32));
}

/* Of a layer after so many folds. */
static uint64_t place_of(const struct qn_tree *tree, unsigned layer, unsigned folds) {
    const unsigned size = layer - folds, second = tree->log_size - 2;
    return tree->places[folds && layer >= second ? second - (tree->log_size - size) % 2 : size];
}

/* A launch that reads a layer after so many folds, or what that is made of if it is not stored. It has a
 * group for each 2^log_width quads. */
static struct qn_launch launch_on(const struct qn_tree *tree, const quern_kernel *kernel, unsigned layer,
                                  unsigned folds, struct fraction_args *args) {
    const quern_context *runner = tree->run->runner;
    const uint32_t items = qn_group_items(runner, FRACTION_ITEMS / qn_lanes(runner), FRACTION_ITEMS);
    if (layer == tree->log_size && folds == 1)
        folds = 0;
    else if (!folds)
        layer += (tree->log_size - layer) % 2;
    args->from = place_of(tree, layer, folds);
    args->from_quads = tree->quads[layer - folds];
    args->log_width = qn_log2((uint64_t)items * qn_lanes(runner));
    args->padding[1] = tree->padding[layer];
    return (struct qn_launch){kernel, .items = items, .buffers = {tree->scratch}, .args = args,
                              .args_bytes = sizeof *args};
}

/* Only the leaves can have padding that is not stored, as QN_HOST_LAYER has FRACTION_GRAIN quads. */
static quern_status read_fractions(const struct qn_tree *tree, uint64_t place, unsigned layer,
                                   bool are_leaves, struct fraction *fractions) {
    u32 words[8 << QN_MOST_HOST_LAYER];
    const size_t stride = 4 * (size_t)tree->quads[layer], numerators = are_leaves ? 1 : 4;
    QN_TRY(
        qn_run_download(tree->run, words, span_at(tree, place), (numerators + 4) * stride * sizeof *words));
    for (size_t k = 0; k < qn_bit(layer); k++) {
        fractions[k] = (struct fraction){.q = tree->padding[layer]};
        for (size_t c = 0; c < 4 && k < stride; c++) {
            fractions[k].p.c[c] = c < numerators ? words[c * stride + k] : 0;
            fractions[k].q.c[c] = words[(numerators + c) * stride + k];
        }
    }
    return QUERN_OK;
}

quern_status qn_tree_build(struct qn_tree *tree, const struct qn_run *run, struct qn_span scratch,
                           const struct qn_leaves *leaves, struct fraction *host_layer) {
    const unsigned log_size = leaves->log_size;
    *tree = (struct qn_tree){run, .scratch = scratch};
    lay_out(tree, leaves->count, log_size);
    for (unsigned layer = 0; layer <= log_size; layer++)
        tree->padding[layer] = qn_bb4_square(leaves->alpha, log_size - layer);
    const uint64_t stride = 4 * (uint64_t)tree->quads[log_size];
    QN_TRY(leaves->write(leaves->user, run, scratch, stride));
    struct fraction_args args = {.to = leaves->count};
    struct qn_launch launch = launch_on(tree, &qn_kernel_openvm_fractions_pad, log_size, 0, &args);
    launch.count = stride - leaves->count;
    QN_TRY(launch.count ? qn_launch(run->runner, &launch) : QUERN_OK);
    for (unsigned layer = log_size - 1; layer > tree->host_layer; layer -= 2) {
        args = (struct fraction_args){.to = tree->places[layer - 1], .to_quads = tree->quads[layer - 1]};
        launch = launch_on(tree,
                           layer + 1 == log_size ? &qn_kernel_openvm_fractions_build_from_leaves
                                                 : &qn_kernel_openvm_fractions_build,
                           layer, 0, &args);
        launch.count = args.to_quads / qn_lanes(run->runner);
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return read_fractions(tree, tree->places[tree->host_layer], tree->host_layer,
                          tree->host_layer == log_size, host_layer);
}

quern_status qn_tree_begin_layer(const struct qn_tree *tree, unsigned layer, const bb4 *xi) {
    struct fraction_args args = {.eqs = tree->eqs, .variables = layer - 2};
    struct qn_launch launch = launch_on(tree, &qn_kernel_openvm_fractions_eq_tables, layer, 0, &args);
    launch.groups = layer + args.log_width;
    launch.table = xi + 1;
    launch.table_bytes = args.variables * sizeof *xi;
    QN_TRY(qn_totals_clear(tree->run, span_at(tree, tree->counters), (size_t)2 * layer));
    return qn_launch(tree->run->runner, &launch);
}

static const quern_kernel *kernel_of(const struct qn_tree *tree, unsigned layer, unsigned round) {
    static const quern_kernel *const kernels[2][4] = {
        {&qn_kernel_openvm_fractions_first_of_leaves, &qn_kernel_openvm_fractions_first_of_sums_of_leaves,
         &qn_kernel_openvm_fractions_first, &qn_kernel_openvm_fractions_first_of_sums},
        {&qn_kernel_openvm_fractions_second_of_leaves, &qn_kernel_openvm_fractions_second_of_sums_of_leaves,
         &qn_kernel_openvm_fractions_second, &qn_kernel_openvm_fractions_second_of_sums}};
    const unsigned above = tree->log_size - layer;
    if (round < 2)
        return kernels[round][above < 2 ? above : 2 + above % 2];
    return round == 2 && !above ? &qn_kernel_openvm_fractions_third_of_leaves
                                : &qn_kernel_openvm_fractions_later;
}

quern_status qn_tree_start_round(const struct qn_tree *tree, unsigned layer, unsigned round, bb4 lambda,
                                 const bb4 *challenges) {
    quern_context *runner = tree->run->runner;
    struct fraction_args args = {.to = round ? place_of(tree, layer, round) : 0,
                                 .counters = tree->counters + (uint64_t)ROUND_COUNTERS * round,
                                 .to_quads = tree->quads[layer - round],
                                 .variables = layer - round - 2,
                                 .lambda = lambda};
    for (unsigned back = 0; back < 2 && back < round; back++)
        args.challenges[back] = challenges[round - 1 - back];
    struct qn_launch launch =
        launch_on(tree, kernel_of(tree, layer, round), layer, round - (round > 0), &args);
    if (round >= 2)
        args.padding[0] = bb4_mul(lambda, args.padding[1]);
    args.eqs = tree->eqs + ((uint64_t)4 * round << args.log_width);
    const uint64_t width = qn_bit(args.log_width), runs = qn_divide_up(args.to_quads, width),
                   wanted = (uint64_t)GROUPS_EACH * runner->facts.info.compute_units;
    args.steps = (uint32_t)qn_min(qn_bit(qn_log2(runs / wanted | 1)), width);
    launch.groups = (uint32_t)qn_divide_up(runs, args.steps);
    QN_REQUIRE(launch.groups <= TOTAL_MAX_GROUPS, "the traces have too many interactions for %s",
               runner->facts.info.id);
    launch.shared_bytes = 2 * TOTAL_SHARED_BYTES * launch.items;
    return qn_launch(runner, &launch);
}

quern_status qn_tree_read_sums(const struct qn_tree *tree, unsigned round, bb4 sums[2]) {
    return qn_totals_read(tree->run, &qn_openvm_field,
                          span_at(tree, tree->counters + (uint64_t)ROUND_COUNTERS * round), TOTAL_HALVES, 2,
                          sums);
}

quern_status qn_tree_read_rest(const struct qn_tree *tree, unsigned layer, struct fraction *rest) {
    return read_fractions(tree, place_of(tree, layer, layer - QN_HOST_LAYER), QN_HOST_LAYER, false, rest);
}
