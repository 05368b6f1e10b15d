/* Shots from a split state. With the user's highest qubits global, each part is one stretch of the cumulative
 * distribution. All ranks draw the same numbers, and each holder finds the shots that fall in its stretch. */
#include "workloads/sim/sample.h"
#include "workloads/sim/split/split.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH = 1 << 18 };

struct shots {
    quern_sim *sim;
    struct qn_sampler *sampler; /* of the part */
    uint64_t prefix;            /* of the part's outcomes */
    double start, end, total;   /* the part's stretch, and the whole */
    double *values;             /* a number for each shot of a batch, and then its outcome */
    double *units;              /* of the part's shots, within its stretch */
};

/* `weights` has a zero for each holder. */
static quern_status find_stretch(struct shots *s, size_t shots, double *weights) {
    quern_sim *sim = s->sim;
    const struct qn_split *split = sim->split;
    const unsigned part_qubits = qn_popcount(qn_local_wires(sim));
    QN_TRY(qn_split_localize(sim, qn_map_bits(qn_low_bits(part_qubits), sim->wire)));
    if (split->part) {
        qn_split_label(sim);
        s->prefix = qn_qubit_ones_of(sim, split->holder);
        QN_TRY(qn_sampler_create(split->part, qn_divide_up(shots, split->holders), &s->sampler));
        weights[s->prefix >> part_qubits] = qn_sampler_weight(s->sampler);
    }
    QN_TRY(qn_split_add_up(sim, weights, split->holders));
    for (uint64_t k = 0; k < split->holders; k++) {
        if (split->part && k == s->prefix >> part_qubits) {
            s->start = s->total;
            s->end = s->total + weights[k];
        }
        s->total += weights[k];
    }
    return qn_require_weight(s->total);
}

static bool is_own(const struct shots *s, double depth) {
    return depth >= s->start && depth < s->end;
}

/* A double holds an outcome exactly, so the holders' findings are added up. */
static quern_status draw_batch(const struct shots *s, size_t count, uint64_t *outcomes) {
    const double deepest = nextafter(s->total, 0);
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        s->values[i] = fmin(qn_random_unit(&s->sim->random) * s->total, deepest);
        if (is_own(s, s->values[i]))
            s->units[own++] = (s->values[i] - s->start) / (s->end - s->start);
    }
    QN_TRY(own ? qn_sampler_draw(s->sampler, s->units, own, outcomes) : QUERN_OK);
    for (size_t i = count; i--;)
        s->values[i] = is_own(s, s->values[i]) ? (double)(s->prefix | outcomes[--own]) : 0;
    QN_TRY(qn_split_add_up(s->sim, s->values, count));
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (uint64_t)s->values[i];
    return QUERN_OK;
}

static quern_status draw_all(struct shots *s, size_t shots, uint64_t *outcomes) {
    QN_TRY(find_stretch(s, shots, s->values));
    for (size_t done = 0; done < shots; done += BATCH) {
        if (done)
            QN_TRY(qn_progress(s->sim->context, "shots", (double)done / (double)shots));
        QN_TRY(draw_batch(s, qn_min(BATCH, shots - done), outcomes + done));
    }
    return QUERN_OK;
}

quern_status qn_split_sample(quern_sim *sim, size_t shots, uint64_t *outcomes) {
    const size_t room = qn_max(qn_min(BATCH, shots), sim->split->holders);
    struct shots s = {.sim = sim, .values = calloc(2 * room, sizeof *s.values)};
    if (!s.values)
        return qn_fail_host_memory();
    s.units = s.values + room;
    const quern_status status = draw_all(&s, shots, outcomes);
    qn_sampler_destroy(s.sampler);
    free(s.values);
    return status;
}
