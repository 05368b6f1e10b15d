/* The device's side of the fractional sumcheck. Layer j of the tree has 2^j fractions, and the host has the
 * layers up to QN_HOST_LAYER or the next, whichever is stored, or all if the leaves are few. It also finishes
 * the sumcheck of every other layer, once folds have left as many fractions as that one has. */
#ifndef QN_OPENVM_TREE_H
#define QN_OPENVM_TREE_H

#include "workloads/openvm/logup/fractions.h"

#include "kernels/openvm/fraction.h"

enum { QN_HOST_LAYER = 6, QN_MOST_HOST_LAYER = QN_HOST_LAYER + 2 };

struct qn_tree {
    const struct qn_run *run;
    struct qn_span scratch;
    unsigned log_size, host_layer;
    uint32_t quads[FRACTION_MOST_VARIABLES];  /* that a layer stores, or an array folded to its size */
    uint64_t places[FRACTION_MOST_VARIABLES]; /* of those, in words */
    uint64_t eqs, counters, end;
    bb4 padding[FRACTION_MOST_VARIABLES]; /* each layer's denominator */
};

/* Writes the leaves and adds them up. Gives the host's largest layer. */
quern_status qn_tree_build(struct qn_tree *tree, const struct qn_run *run, struct qn_span scratch,
                           const struct qn_leaves *leaves, struct fraction *host_layer);

/* The layers' sumchecks come in rising order, as each overwrites the layers before it. `xi` has layer - 1
 * variables. */
quern_status qn_tree_begin_layer(const struct qn_tree *tree, unsigned layer, const bb4 *xi);

/* Starts a round, counted from 0, given the challenges of those before it. */
quern_status qn_tree_start_round(const struct qn_tree *tree, unsigned layer, unsigned round, bb4 lambda,
                                 const bb4 *challenges);

/* Gives that round's two sums over the stored quads. */
quern_status qn_tree_read_sums(const struct qn_tree *tree, unsigned round, bb4 sums[2]);

/* Or, for the round layer - QN_HOST_LAYER, its mixed fractions. */
quern_status qn_tree_read_rest(const struct qn_tree *tree, unsigned layer, struct fraction *rest);

#endif
