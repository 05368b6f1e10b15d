/* Multilinear polynomials and GKR: the instance of algebra/sumcheck/ over QM31. */
#include "algebra/sumcheck/sumcheck.h"
#include "modules/circle_mle.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/scalar.h"

static const struct qn_sumcheck over_qm31 = {&qn_m31_field, qn_circle_mle_known_answers,
                                             QN_SUMCHECK_KERNELS(circle_mle)};

quern_status quern_mle_fold(quern_slice folded, quern_slice values, quern_qm31 x) {
    QN_OBSERVE_SLICE(&folded);
    return qn_mle_fold(&over_qm31, folded, values, qm31_from_api(x), false);
}

quern_status quern_mle_fold_base(quern_slice folded, quern_slice values, quern_qm31 x) {
    QN_OBSERVE_SLICE(&folded);
    return qn_mle_fold(&over_qm31, folded, values, qm31_from_api(x), true);
}

quern_status quern_mle_eq_table(quern_slice table, const quern_qm31 *y, unsigned variables,
                                quern_qm31 scale) {
    QN_OBSERVE_SLICE(&table);
    return qn_mle_eq_table(&over_qm31, table, y, variables, qm31_from_api(scale));
}

quern_status quern_gkr_next_layer(const quern_gkr_layer *next, const quern_gkr_layer *layer) {
    QN_OBSERVE_SLICE(layer ? &layer->values : NULL);
    return qn_gkr_next_layer(&over_qm31, next, layer);
}

quern_status quern_gkr_round_sums(quern_qm31 sums[2], const quern_gkr_layer *layer, quern_slice eq,
                                  quern_qm31 lambda) {
    QN_OBSERVE_SLICE(&eq);
    return qn_gkr_round_sums(&over_qm31, sums, layer, eq, qm31_from_api(lambda));
}
