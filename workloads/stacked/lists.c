/* The host's share of the sumcheck: the instance of algebra/sumcheck/lists.h over BabyBear, and the terms
 * that it starts from. */
#include "workloads/stacked/lists.h"

#include "modules/stacked_lists.h"

static const struct qn_small_field babybear = QN_SMALL_FIELD("BabyBear's p");

quern_status qn_babybear_lists(quern_context *context, struct qn_lists *lists) {
    *lists = (struct qn_lists){&babybear, &qn_kernel_stacked_lists_scale, &qn_kernel_stacked_lists_fold_pairs,
                               &qn_kernel_stacked_lists_product_round, NULL};
    QN_TRY(qn_host_context(context, &lists->host));
    return qn_load(lists->host, lists->scale->module);
}

/* A rotation gives each row the weight of the row before. Only for entry 0 does that borrow from the unbound
 * bits, which is what the third table is for. */
void qn_stage_terms(const struct qn_lists *lists, struct qn_terms terms, const bb4 *sums, const bb4 *at_r,
                    const bb4 factors[QN_SUMS]) {
    const size_t size = terms.count / QN_SUMS;
    for (size_t k = 0; k < QN_SUMS; k++) {
        qn_list_scale(lists, terms.weights + k * size, at_r, size, factors[k]);
        for (size_t x = 0; x < size; x++)
            terms.values[k * size + x] = sums[k == QN_PLAIN ? x : size + 2 * x + (k == QN_CARRIED)];
    }
    bb4 *rotated = terms.weights + QN_ROTATED * size, *carried = terms.weights + QN_CARRIED * size;
    bb4 before = BB4_ZERO;
    for (size_t x = 0; x < size; x++) {
        rotated[x] = bb4_add(rotated[x], before);
        before = carried[x];
        carried[x] = BB4_ZERO;
    }
    carried[0] = before;
}
