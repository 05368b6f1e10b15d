/* Shots from a split state. With the user's highest qubits global, each part is one stretch of the cumulative
 * distribution. All ranks draw the same numbers, and each holder finds the shots that fall in its stretch. */
#include "workloads/sim/forms/split/split.h"

#include <math.h>
#include <string.h>

/* Finds the part's stretch. */
quern_status qn_split_start_sampling(quern_sim *sim, struct qn_reading reading, double *weight) {
    struct qn_split *split = sim->split;
    double *weights = memset(split->batch, 0, split->holders * sizeof *weights);
    const unsigned part_qubits = qn_popcount(qn_local_wires(sim));
    QN_TRY(qn_split_localize(sim, qn_map_bits(qn_low_bits(part_qubits), sim->wire)));
    uint64_t own = UINT64_MAX; /* the number of the part's stretch */
    if (split->part) {
        qn_split_label(sim);
        own = split->part->placement.ones >> part_qubits;
        const size_t shots = qn_divide_up(*(const size_t *)reading.request, split->holders);
        reading.request = &shots;
        QN_TRY(qn_observe(split->part, reading, &weights[own]));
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
    *weight = split->total;
    return QUERN_OK;
}

/* Where a shot falls within the part's stretch, from 0 to 1; or -1 if it falls outside. */
static double own_unit(const struct qn_split *split, double unit, double deepest) {
    const double depth = fmin(unit * split->total, deepest);
    return depth >= split->start && depth < split->end ? (depth - split->start) / (split->end - split->start)
                                                       : -1;
}

/* A double holds an outcome exactly, so the holders' findings are added up, in `values`. */
quern_status qn_split_draw(quern_sim *sim, const double *units, size_t count, uint64_t *outcomes) {
    const struct qn_split *split = sim->split;
    double *values = split->batch;
    const double deepest = nextafter(split->total, 0);
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        values[own] = own_unit(split, units[i], deepest);
        own += values[own] >= 0;
    }
    QN_TRY(own ? qn_draw_shots(split->part, values, own, outcomes) : QUERN_OK);
    for (size_t i = 0, next = 0; i < count; i++)
        values[i] = own_unit(split, units[i], deepest) >= 0
                        ? (double)(split->part->placement.ones | outcomes[next++])
                        : 0;
    QN_TRY(qn_split_add_up(sim, values, count));
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (uint64_t)values[i];
    return QUERN_OK;
}
