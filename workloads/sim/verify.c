/* Reads results, and compares them and the whole state with the twin's when the context cross-checks. */
#include "workloads/sim/state.h"

#include "support/host.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { COMPARED_AT_ONCE = 1 << 18 }; /* amplitudes */

double qn_sim_tolerance(const quern_sim *sim) {
    return (sim->real_bytes == sizeof(double) ? DBL_EPSILON : FLT_EPSILON) *
           (1024 + 64 * (double)sim->stats.passes);
}

quern_status qn_sim_read_with(quern_sim *sim, qn_reader *reader, const void *request, double *values) {
    struct qn_hold job;
    QN_TRY(qn_sim_begin(sim, NULL, &job));
    qn_sim_note_host(sim, &job);
    const quern_status status = reader(sim, &job, request, values);
    qn_hold_end(&job);
    return status;
}

/* Two arrays as vectors, and the element in which they differ most. */
struct difference {
    double squared_norm, squared_error, worst_error;
    uint64_t worst;
    double ours, theirs;
};

static void add_difference(struct difference *d, uint64_t first, const double *ours, const double *theirs,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double error = isnan(ours[i]) != isnan(theirs[i]) ? INFINITY : fabs(ours[i] - theirs[i]);
        d->squared_norm += theirs[i] * theirs[i];
        d->squared_error += error * error;
        if (error > d->worst_error)
            *d = (struct difference){d->squared_norm, d->squared_error, error, first + i, ours[i], theirs[i]};
    }
}

static quern_status judge(const quern_sim *sim, const struct difference *d, const char *what,
                          uint64_t number) {
    if (!isinf(d->worst_error) &&
        !(sqrt(d->squared_error) > qn_sim_tolerance(sim) * fmax(sqrt(d->squared_norm), 1)))
        return QUERN_OK;
    return qn_fail(QUERN_MISMATCH, "%s %" PRIu64 " is %.17g on %s and %.17g on %s", what, number, d->ours,
                   sim->context->facts.info.id, d->theirs, sim->twin->context->facts.info.id);
}

quern_status qn_sim_observe(quern_sim *sim, const char *what, qn_reader *reader, const void *request,
                            double *values, size_t count) {
    QN_TRY(qn_sim_settle(sim));
    if (count == 0)
        return QUERN_OK;
    QN_TRY(qn_sim_read_with(sim, reader, request, values));
    if (!sim->twin)
        return QUERN_OK;
    QN_TRY(qn_host_admit(count * sizeof *values));
    double *theirs = malloc(count * sizeof *theirs);
    if (!theirs)
        return qn_fail_host_memory();
    struct difference difference = {0};
    const quern_status status = qn_sim_read_with(sim->twin, reader, request, theirs);
    if (status == QUERN_OK)
        add_difference(&difference, 0, values, theirs, count);
    free(theirs);
    QN_TRY(status);
    return judge(sim, &difference, what, difference.worst);
}

static quern_status compare_states(quern_sim *sim, size_t batch, double *ours, double *theirs) {
    struct difference difference = {0};
    for (struct qn_range range = {0, batch}; range.first < qn_bit(sim->qubits); range.first += batch) {
        QN_TRY(qn_sim_read_with(sim, qn_read_range, &range, ours));
        QN_TRY(qn_sim_read_with(sim->twin, qn_read_range, &range, theirs));
        add_difference(&difference, 2 * range.first, ours, theirs, 2 * batch);
    }
    return judge(sim, &difference,
                 difference.worst % 2 ? "the imaginary part of amplitude" : "the real part of amplitude",
                 difference.worst / 2);
}

quern_status qn_sim_compare_with_twin(quern_sim *sim) {
    if (sim->passes_checked == sim->stats.passes)
        return QUERN_OK;
    const size_t batch = qn_min(qn_bit(sim->qubits), COMPARED_AT_ONCE);
    double *parts = malloc(4 * batch * sizeof *parts);
    if (!parts)
        return qn_fail_host_memory();
    const quern_status status = compare_states(sim, batch, parts, parts + 2 * batch);
    free(parts);
    if (status == QUERN_OK)
        sim->passes_checked = sim->stats.passes;
    return status;
}

quern_status qn_sim_copy_to_twin(quern_sim *sim) {
    if (!sim->twin)
        return QUERN_OK;
    struct qn_range range = {0, qn_min(qn_bit(sim->qubits), COMPARED_AT_ONCE)};
    quern_complex *batch = malloc(range.count * sizeof *batch);
    quern_status status = batch ? QUERN_OK : qn_fail_host_memory();
    for (; range.first < qn_bit(sim->qubits) && status == QUERN_OK; range.first += range.count) {
        status = qn_sim_read_with(sim, qn_read_range, &range, (double *)batch);
        if (status == QUERN_OK)
            status = qn_sim_write_range(sim->twin, range, batch);
    }
    free(batch);
    return status;
}
