/* Offers a user's launches to the tuner. Each runs on copies of the slices that it writes, and its results
 * are compared with those of the first that wrote the same slice. */
#include "runtime/tune.h"
#include "runtime/kernel/users.h"
#include "runtime/observe.h"
#include "runtime/sites.h"
#include "support/bits.h"
#include "support/digest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LAUNCHES = 1024, MOST_RUNS = 9 };
enum { INDEX, ITEMS, DIGEST_LOW, DIGEST_HIGH }; /* a shape's values */

static const double enough_seconds = 0.05;

/* What a launch left in its copy of a slice. */
struct result {
    quern_slice of;
    quern_buffer *copy;
    uint32_t launch;
};

struct trial {
    quern_context *context;
    const quern_launch *launches;
    quern_event *start, *end;
    QN_LIST(struct qn_shape) shapes;
    QN_LIST(struct result) results;
};

static bool is_written(const struct qn_operand *operand) {
    return operand->count && operand->access != QN_READ;
}

/* The work on copies, and its slices. */
struct attempt {
    struct qn_work work;
    const quern_operand *originals;
    quern_slice copies[QN_OPERANDS];
};

static quern_status run_once(const struct trial *trial, const struct attempt *attempt, double *seconds) {
    for (int k = 0; k < QN_OPERANDS; k++) { /* a kernel may count on what it finds, as on a counter's zero */
        const quern_slice *from = &attempt->originals[k].slice;
        if (attempt->copies[k].buffer)
            QN_TRY(quern_buffer_copy(attempt->copies[k].buffer, 0, from->buffer, from->offset, from->bytes,
                                     NULL));
    }
    struct qn_job job;
    const uint64_t cpu_runs = quern_context_cpu_runs(trial->context);
    quern_status status = qn_job_open(
        &job, trial->context, &(struct qn_job_kind){.name = attempt->work.name, .test = attempt->work.test});
    if (status == QUERN_OK)
        status = quern_event_record(trial->start, NULL);
    if (status == QUERN_OK)
        status = qn_site_run(qn_job_site(&job), &attempt->work);
    qn_job_close(&job);
    QN_TRY(status);
    if (quern_context_cpu_runs(trial->context) != cpu_runs)
        return qn_fail(QUERN_NO_MEMORY, "the slices do not fit");
    QN_TRY(quern_event_record(trial->end, NULL));
    return quern_event_elapsed(trial->start, trial->end, seconds);
}

/* Keeps the copy of operand k, if it is the first of its slice; else compares it. */
static quern_status keep_or_compare(struct trial *trial, struct attempt *attempt, uint32_t launch, int k) {
    const quern_slice of = attempt->originals[k].slice;
    for (const struct result *kept = trial->results.at;
         kept && kept < trial->results.at + trial->results.count; kept++) {
        if (kept->of.buffer != of.buffer || kept->of.offset != of.offset || kept->of.bytes != of.bytes)
            continue;
        char ours[32], theirs[32], what[32];
        snprintf(ours, sizeof ours, "%u", launch);
        snprintf(theirs, sizeof theirs, "%u", kept->launch);
        snprintf(what, sizeof what, "operand %d", k);
        return qn_compare_slices((struct qn_sides){attempt->work.name, what, "in launch", ours, theirs},
                                 &attempt->work, k, attempt->copies[k], qn_whole(kept->copy));
    }
    QN_TRY(QN_APPEND(trial->results, ((struct result){of, attempt->copies[k].buffer, launch})));
    attempt->copies[k].buffer = NULL;
    return QUERN_OK;
}

static quern_status time_and_compare(struct trial *trial, struct attempt *attempt, uint32_t launch,
                                     double *per_second) {
    struct qn_operand *operands = attempt->work.operands;
    for (int k = 0; k < QN_OPERANDS; k++) {
        if (!is_written(&operands[k]))
            continue;
        attempt->copies[k].bytes = operands[k].slices->bytes;
        QN_TRY(
            qn_buffer_create_resident(trial->context, attempt->copies[k].bytes, &attempt->copies[k].buffer));
        operands[k].slices = &attempt->copies[k];
    }
    double spent = 0, least = INFINITY;
    for (int runs = 0; runs < 2 || (runs < MOST_RUNS && spent < enough_seconds); runs++) {
        double seconds = 0;
        QN_TRY(run_once(trial, attempt, &seconds));
        spent += runs ? seconds : 0; /* the first loads the kernel */
        least = fmin(least, seconds);
    }
    *per_second = 1 / fmax(least, 1e-9);
    for (int k = 0; k < QN_OPERANDS; k++)
        if (attempt->copies[k].buffer && attempt->work.comparisons[k] != QUERN_UNCOMPARED)
            QN_TRY(keep_or_compare(trial, attempt, launch, k));
    return QUERN_OK;
}

static quern_status measure(void *user, struct qn_shape shape, double *per_second) {
    struct trial *trial = user;
    const quern_launch *launch = &trial->launches[shape.values[INDEX]];
    struct qn_launch inner;
    struct attempt attempt = {.originals = launch->operands};
    QN_TRY(qn_work_of_launch(trial->context, launch, &inner, &attempt.work));
    const quern_status status = time_and_compare(trial, &attempt, shape.values[INDEX], per_second);
    for (int k = 0; k < QN_OPERANDS; k++)
        quern_buffer_destroy(attempt.copies[k].buffer);
    return status;
}

/* What makes a launch another one, for the cache. Its arguments do not: they may hold a seed. */
static uint64_t digest_of(const struct qn_launch *launch, const struct qn_work *work) {
    const char *source = launch->kernel->module->digest;
    uint64_t bytes = 1;
    for (int k = 0; k < QN_OPERANDS && work->operands[k].count; k++)
        bytes += work->operands[k].slices->bytes;
    const uint32_t numbers[] = {launch->kernel->index, launch->shared_bytes, qn_log2(bytes),
                                qn_log2(launch->count | launch->groups | 1)};
    return qn_digest(qn_digest(0, source, strlen(source)), numbers, sizeof numbers);
}

static quern_status list_shapes(struct trial *trial, size_t count) {
    for (uint32_t k = 0; k < count; k++) {
        struct qn_launch launch;
        struct qn_work work;
        QN_TRY(qn_work_of_launch(trial->context, &trial->launches[k], &launch, &work));
        QN_TRY(qn_check_slices(trial->context, &work));
        const uint64_t digest = digest_of(&launch, &work);
        if (qn_check_launch(trial->context, &launch) == QUERN_OK)
            QN_TRY(QN_APPEND(trial->shapes, ((struct qn_shape){{k, launch.items, (uint32_t)digest,
                                                                (uint32_t)(digest >> 32)}})));
    }
    return trial->shapes.count ? QUERN_OK : qn_fail(QUERN_DEVICE, "no launch can run: %s", quern_error());
}

static quern_status choose(struct trial *trial, size_t count, size_t *best) {
    quern_context *context = trial->context;
    QN_TRY(list_shapes(trial, count));
    const struct qn_tuner tuner = {.name = "kernel",
                                   .kernel = trial->launches->kernel,
                                   .value_names = {"launch", "items"},
                                   .shapes = trial->shapes.at,
                                   .count = trial->shapes.count,
                                   .tries_all = true,
                                   .measure = measure,
                                   .user = trial};
    struct qn_shape shape = trial->shapes.at[0];
    if (!qn_tuned(context, &tuner, &shape)) {
        QN_TRY(quern_event_create(context, &trial->start));
        QN_TRY(quern_event_create(context, &trial->end));
        const quern_status status = qn_tune(context, &tuner, context, &shape);
        if (status != QUERN_NO_MEMORY || context->options.on_pressure != QUERN_FALLBACK)
            QN_TRY(status);
    }
    *best = shape.values[INDEX];
    return QUERN_OK;
}

quern_status quern_kernel_tune(quern_context *context, const quern_launch *launches, size_t count,
                               size_t *best) {
    QN_OBSERVE(context);
    QN_REQUIRE(launches && best, "the launches, or the place for the best one's index, are NULL");
    QN_REQUIRE(count - 1 < MOST_LAUNCHES, "the tuner takes from 1 to %d launches", MOST_LAUNCHES);
    struct trial trial = {.context = context, .launches = launches};
    const quern_status status = choose(&trial, count, best);
    for (size_t k = 0; k < trial.results.count; k++)
        quern_buffer_destroy(trial.results.at[k].copy);
    free(trial.results.at);
    free(trial.shapes.at);
    quern_event_destroy(trial.start);
    quern_event_destroy(trial.end);
    return status;
}
