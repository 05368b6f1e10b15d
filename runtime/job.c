/* A job's sites, and the running of a step on them. */
#include "runtime/sites.h"

#include "support/host.h"

#include <stdlib.h>
#include <string.h>

void qn_report_cpu_run(const struct qn_site *site, const char *cause) {
    qn_report_fallback(site->context, QN_ON_CPU, "%s, so the %s ran on the CPU", cause, site->job->kind.name);
}

static quern_status leave_for_doubles(struct qn_site *site) {
    quern_context *context = site->context;
    if (context->options.on_pressure != QUERN_FALLBACK)
        return qn_fail(QUERN_DEVICE, "%s has no double precision; use single precision, or another device",
                       context->facts.info.id);
    qn_set_error("%s has no double precision", context->facts.info.id);
    qn_report_cpu_run(site, quern_error());
    return qn_host_context(context, &site->context);
}

static quern_status open_site(struct qn_job *job, int which, quern_context *context) {
    struct qn_site *site = &job->sites[which];
    void *state = job->kind.state_bytes ? calloc(1, job->kind.state_bytes) : NULL;
    QN_ALLOCATED(state || !job->kind.state_bytes);
    *site =
        (struct qn_site){.job = job, .context = context, .state = state, .checks = which == QN_CHECK_SITE};
    for (int k = 0; k < QN_FEEDS; k++)
        site->feeds[k].site = site;
    if (job->kind.needs_doubles && !context->facts.info.has_doubles)
        QN_TRY(leave_for_doubles(site));
    return qn_trust(site->context, job->kind.test);
}

quern_status qn_job_open(struct qn_job *job, quern_context *context, const struct qn_job_kind *kind) {
    job->kind = *kind;
    job->context = context;
    for (int k = 0; k < QN_SITES; k++) /* zeroing them whole would show in a small call */
        job->sites[k].context = NULL;
    QN_TRY(open_site(job, QN_MAIN_SITE, context));
    return context->twin ? open_site(job, QN_CHECK_SITE, context->twin) : QUERN_OK;
}

void qn_job_close(struct qn_job *job) {
    for (struct qn_site *site = job->sites; site < job->sites + QN_SITES; site++) {
        if (!site->context)
            continue;
        qn_release_inputs(site);
        for (int k = 0; k < QN_FEEDS; k++)
            qn_feed_close(&site->feeds[k]);
        if (job->kind.release)
            job->kind.release(site->state);
        free(site->state);
    }
}

quern_status qn_job_create(quern_context *context, const struct qn_job_kind *kind, struct qn_job **job) {
    *job = NULL;
    QN_REQUIRE(context, "the context is NULL");
    struct qn_job *made = malloc(sizeof *made);
    QN_ALLOCATED(made);
    QN_TRY_OR(qn_job_open(made, context, kind), qn_job_destroy(made));
    *job = made;
    return QUERN_OK;
}

void qn_job_destroy(struct qn_job *job) {
    if (job)
        qn_job_close(job);
    free(job);
}

struct qn_site *qn_job_site(struct qn_job *job) {
    return &job->sites[QN_MAIN_SITE];
}

quern_status qn_job_host_site(struct qn_job *job, struct qn_site **site) {
    *site = &job->sites[qn_is_host(qn_job_site(job)->context) ? QN_MAIN_SITE : QN_HOST_SITE];
    if ((*site)->context)
        return qn_trust((*site)->context, job->kind.test);
    quern_context *host;
    QN_TRY(qn_host_context(job->context, &host));
    return open_site(job, QN_HOST_SITE, host);
}

bool qn_job_is_checked(const struct qn_job *job) {
    return job->sites[QN_CHECK_SITE].context != NULL;
}

static quern_status run_or_move(struct qn_site *site, const struct qn_step *step, void *result) {
    if (step->is_movable) /* a device that was too full for the test may have room by now */
        QN_TRY(qn_trust(site->context, site->job->kind.test));
    const quern_status status = step->run(site, step->request, result);
    if (status != QUERN_NO_MEMORY || !step->is_movable || !qn_may_leave_device(site->context))
        return status;
    qn_report_cpu_run(site, quern_error());
    QN_TRY(qn_job_host_site(site->job, &site));
    return step->run(site, step->request, result);
}

static quern_status run_and_compare(struct qn_job *job, const struct qn_step *step, void *theirs) {
    QN_TRY(run_or_move(&job->sites[QN_MAIN_SITE], step, step->result));
    QN_TRY(run_or_move(&job->sites[QN_CHECK_SITE], step, theirs));
    if (!step->compare)
        return qn_compare_bytes(qn_sides_of(job, "the result"), 0, step->result, theirs, step->result_bytes);
    return step->compare(&(struct qn_results){
        step->request, step->result, theirs, job->context->facts.info.id, job->context->twin->facts.info.id});
}

quern_status qn_job_step(struct qn_job *job, const struct qn_step *step) {
    if (!qn_job_is_checked(job))
        return run_or_move(qn_job_site(job), step, step->result);
    void *theirs = NULL;
    if (step->result && step->result_bytes) {
        QN_TRY(qn_host_allocate(job->context->threads, step->result_bytes, &theirs));
        memcpy(theirs, step->result, step->result_bytes);
    }
    const quern_status status = run_and_compare(job, step, theirs);
    free(theirs);
    return status;
}

quern_status qn_site_fits(struct qn_site *site, uint64_t need, const char *what, bool *fits) {
    quern_context *context = site->context;
    quern_memory_stats stats;
    QN_TRY(quern_context_memory(context, &stats));
    *fits = !qn_may_leave_device(context) || need <= stats.available;
    if (!*fits)
        qn_report_fallback(context, QN_STREAMED,
                           "the %s needs %s, and %s has %s, so it keeps %s in host memory",
                           site->job->kind.name, qn_size(need).text, context->facts.info.id,
                           qn_size(stats.available).text, what);
    return QUERN_OK;
}
