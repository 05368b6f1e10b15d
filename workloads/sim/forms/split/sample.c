/* Shots from a split state. With the user's highest qubits global, each part is one stretch of the cumulative
 * distribution. All ranks draw the same numbers, and each holder finds the shots that fall in its stretch. */
#include "workloads/sim/forms/split/split.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH = 1 << 18 };

/* `weights` has a zero for each holder. */
static quern_status find_stretch(quern_sim *sim, size_t shots, double *weights) {
    struct qn_split *split = sim->split;
    const unsigned part_qubits = qn_popcount(qn_local_wires(sim));
    QN_TRY(qn_split_localize(sim, qn_map_bits(qn_low_bits(part_qubits), sim->wire)));
    uint64_t own = UINT64_MAX; /* the number of the part's stretch */
    if (split->part) {
        size_t batch;
        qn_split_label(sim);
        own = split->part->placement.ones >> part_qubits;
        QN_TRY(qn_local_form.start_sampling(split->part, qn_divide_up(shots, split->holders), &weights[own],
                                            &batch));
    }
    QN_TRY(qn_split_add_up(sim, weights, split->holders));
    split->total = 0;
    for (uint64_t k = 0; k < split->holders; k++) {
        if (k == own) {
            split->start = split->total;
            split->end = split->total + weights[k];
        }
        split->total += weights[k];
    }
    return QUERN_OK;
}

quern_status qn_split_start_sampling(quern_sim *sim, size_t shots, double *weight, size_t *batch) {
    double *weights = calloc(sim->split->holders, sizeof *weights);
    const quern_status status = weights ? find_stretch(sim, shots, weights) : qn_fail_host_memory();
    free(weights);
    *weight = sim->split->total;
    *batch = BATCH;
    return status;
}

/* Where a shot falls within the part's stretch, from 0 to 1; or -1 if it falls outside. */
static double own_unit(const struct qn_split *split, double unit, double deepest) {
    const double depth = fmin(unit * split->total, deepest);
    return depth >= split->start && depth < split->end ? (depth - split->start) / (split->end - split->start)
                                                       : -1;
}

/* A double holds an outcome exactly, so the holders' findings are added up, in `values`. */
static quern_status draw(quern_sim *sim, const double *units, size_t count, uint64_t *outcomes,
                         double *values) {
    const struct qn_split *split = sim->split;
    const double deepest = nextafter(split->total, 0);
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        values[own] = own_unit(split, units[i], deepest);
        own += values[own] >= 0;
    }
    QN_TRY(own ? qn_local_form.draw(split->part, values, own, outcomes) : QUERN_OK);
    for (size_t i = 0, next = 0; i < count; i++)
        values[i] = own_unit(split, units[i], deepest) >= 0
                        ? (double)(split->part->placement.ones | outcomes[next++])
                        : 0;
    QN_TRY(qn_split_add_up(sim, values, count));
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (uint64_t)values[i];
    return QUERN_OK;
}

quern_status qn_split_draw(quern_sim *sim, const double *units, size_t count, uint64_t *outcomes) {
    double *values = malloc(count * sizeof *values);
    const quern_status status = values ? draw(sim, units, count, outcomes, values) : qn_fail_host_memory();
    free(values);
    return status;
}
