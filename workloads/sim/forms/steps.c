/* Runs changes and readings as steps of a local simulator's job. Devices order gates differently, so a
 * cross-check's results are compared as vectors, to within rounding. */
#include "workloads/sim/forms/local.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct change {
    qn_state_change *make;
    const void *request;
};

/* If only the cross-check fails, the two states differ from then on. Gates alone can be caught up with, as
 * they stay in its queue. */
static quern_status run_change(struct qn_site *site, const void *request, void *unused) {
    (void)unused;
    const struct change *change = request;
    struct qn_state *state = site->state;
    const quern_status status = change->make(state, change->request);
    return site->checks && change->make != qn_state_run ? qn_lose_unless(state->lost, status) : status;
}

quern_status qn_change_states(quern_sim *sim, qn_state_change *change, const void *request) {
    return qn_job_step(sim->local->job,
                       &(struct qn_step){.run = run_change, .request = &(struct change){change, request}});
}

quern_status qn_prepare_states(quern_sim *sim, qn_state_change *change, const void *request) {
    for (size_t k = 0; k < QN_COUNT(sim->local->states) && sim->local->states[k]; k++)
        QN_TRY(change(sim->local->states[k], request));
    return QUERN_OK;
}

/* A reading, and how the sites' values have differed so far: as vectors, and in their worst element. */
struct comparison {
    struct qn_reading reading;
    uint64_t count, worst;
    double squared_norm, squared_error, worst_error, ours, theirs;
    const char *our_device, *their_device;
};

static quern_status run_reading(struct qn_site *site, const void *request, void *values) {
    const struct qn_reading *reading = &((const struct comparison *)request)->reading;
    return qn_state_work(site->state,
                         (struct qn_state_work){reading->task, reading->request, .result = values});
}

static quern_status add_differences(const struct qn_results *results) {
    struct comparison *c = (struct comparison *)results->request;
    const double *ours = results->ours, *theirs = results->theirs;
    c->our_device = results->our_device;
    c->their_device = results->their_device;
    for (size_t i = 0; i < c->reading.count; i++, c->count++) {
        const double error = isnan(ours[i]) != isnan(theirs[i]) ? INFINITY : fabs(ours[i] - theirs[i]);
        c->squared_norm += theirs[i] * theirs[i];
        c->squared_error += error * error;
        if (error > c->worst_error) {
            c->worst_error = error;
            c->worst = c->count;
            c->ours = ours[i];
            c->theirs = theirs[i];
        }
    }
    return QUERN_OK;
}

static quern_status read_sites(const quern_sim *sim, struct comparison *comparison, void *values) {
    const size_t bytes = comparison->reading.count * sizeof(double);
    return qn_job_step(sim->local->job,
                       &(struct qn_step){run_reading, comparison, values, bytes, .compare = add_differences});
}

static quern_status judge(const quern_sim *sim, const struct comparison *c, const char *what,
                          uint64_t number) {
    if (!isinf(c->worst_error) &&
        !(sqrt(c->squared_error) > qn_sim_tolerance(sim) * fmax(sqrt(c->squared_norm), 1)))
        return QUERN_OK;
    return qn_fail(QUERN_MISMATCH, "%s %" PRIu64 " is %.17g on %s and %.17g on %s", what, number, c->ours,
                   c->our_device, c->theirs, c->their_device);
}

quern_status qn_observe(quern_sim *sim, struct qn_reading reading, double *values) {
    struct comparison comparison = {.reading = reading};
    QN_TRY(read_sites(sim, &comparison, values));
    return judge(sim, &comparison, reading.what, comparison.worst);
}

/* Carries a qn_writing's range from the main site to the cross-check's. */
static quern_status carry_range(struct qn_state *state, const void *request) {
    const struct qn_writing *writing = request;
    const struct qn_state_work reading = {qn_read_range, &writing->range,
                                          .result = (void *)writing->amplitudes};
    return state->site->checks ? qn_state_write(state, writing) : qn_state_work(state, reading);
}

/* Goes through all amplitudes, to add up their differences, or with no comparison to carry them over. */
static quern_status visit_all(quern_sim *sim, struct comparison *comparison) {
    if (!qn_job_is_checked(sim->local->job))
        return QUERN_OK;
    struct qn_range range = {0, qn_min(qn_bit(sim->qubits), QN_BATCH)};
    if (comparison)
        comparison->reading = (struct qn_reading){NULL, qn_read_range, &range, 2 * range.count};
    quern_complex *batch = malloc(range.count * sizeof *batch);
    quern_status status = batch ? QUERN_OK : qn_fail_host_memory();
    for (; range.first < qn_bit(sim->qubits) && status == QUERN_OK; range.first += range.count)
        status = comparison ? read_sites(sim, comparison, batch)
                            : qn_change_states(sim, carry_range, &(struct qn_writing){range, batch});
    free(batch);
    return status;
}

quern_status qn_compare_states(quern_sim *sim) {
    struct comparison comparison = {0};
    QN_TRY(visit_all(sim, &comparison));
    const char *what =
        comparison.worst % 2 ? "the imaginary part of amplitude" : "the real part of amplitude";
    QN_TRY(judge(sim, &comparison, what, comparison.worst / 2));
    sim->local->passes_checked = sim->stats.passes;
    return QUERN_OK;
}

quern_status qn_adopt_main_state(quern_sim *sim) {
    return visit_all(sim, NULL);
}

struct drawing {
    qn_state_task *task;
    const void *shots;
    size_t count;
    double margin;
    const uint64_t *drawn; /* by the main site */
};

static quern_status draw_shifted(struct qn_state *state, const struct drawing *drawing, double shift,
                                 void *outcomes) {
    const struct qn_drawing request = {drawing->shots, shift};
    return qn_state_work(state, (struct qn_state_work){drawing->task, &request, .result = outcomes});
}

/* Rounding can move a shot that falls near the edge of an amplitude, so the cross-check draws a little to
 * each side, and gives the outcome in between that is nearest to the main site's. */
static quern_status run_drawing(struct qn_site *site, const void *request, void *result) {
    const struct drawing *drawing = request;
    uint64_t *outcomes = result;
    QN_TRY(draw_shifted(site->state, drawing, site->checks ? -drawing->margin : 0, outcomes));
    if (!site->checks)
        return QUERN_OK;
    uint64_t *highest = malloc(drawing->count * sizeof *highest);
    const quern_status status =
        highest ? draw_shifted(site->state, drawing, drawing->margin, highest) : qn_fail_host_memory();
    for (size_t i = 0; i < drawing->count && status == QUERN_OK; i++)
        outcomes[i] = qn_min(qn_max(outcomes[i], drawing->drawn[i]), highest[i]);
    free(highest);
    return status;
}

static quern_status compare_shots(const struct qn_results *results) {
    const uint64_t *ours = results->ours, *theirs = results->theirs;
    for (size_t i = 0; i < ((const struct drawing *)results->request)->count; i++)
        if (ours[i] != theirs[i])
            return qn_fail(QUERN_MISMATCH, "a shot gave %" PRIu64 ", and on %s %" PRIu64, ours[i],
                           results->their_device, theirs[i]);
    return QUERN_OK;
}

quern_status qn_draw_shots(quern_sim *sim, qn_state_task *task, const void *shots, size_t count,
                           uint64_t *outcomes) {
    const struct drawing drawing = {task, shots, count, fmin(qn_sim_tolerance(sim), 0.5), outcomes};
    return qn_job_step(sim->local->job,
                       &(struct qn_step){run_drawing, &drawing, outcomes, count * sizeof *outcomes,
                                         .compare = compare_shots});
}
