/* Quotients of sampled columns, and sums of lifted ones. */
#include "cli/cases/circle_job.h"

enum { LOG_BLOWUP = 1 };

/* Every column is sampled at each point. */
static quern_status make_samples(struct circle_job *job, unsigned log_size) {
    QN_TRY(circle_make_polynomials(job, log_size));
    for (size_t k = 0; k < job->count; k++) {
        const quern_circle_point pair = circle_draw_point(job);
        job->samples[k] = (quern_sample){k, pair.x, pair.y};
    }
    for (size_t b = 0; b < BATCHES; b++) {
        job->batches[b] = (quern_sample_batch){circle_draw_point(job), job->samples, job->count};
        QN_TRY(circle_make_secure(job, &job->numerators[b].column, qn_bit(log_size - LOG_BLOWUP), false));
    }
    QN_TRY(circle_make_secure(job, &job->in, qn_bit(log_size - LOG_BLOWUP), false));
    return circle_make_secure(job, &job->out, qn_bit(log_size), false);
}

static quern_status run_quotients(void *argument) {
    struct circle_job *job = argument;
    QN_TRY(quern_quotient_numerators(job->numerators, job->batches, BATCHES, job->columns, job->count));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, LOG_BLOWUP));
    QN_TRY(quern_circle_interpolate(job->in.coordinates, job->in.coordinates, 4, LOG_BLOWUP, 1));
    QN_TRY(quern_circle_evaluate(job->out.coordinates, job->in.coordinates, 4, 1));
    return quern_context_wait(job->context);
}

static quern_status try_quotients(struct trial *trial, struct circle_job *job) {
    job->count = 14 + trial->size % 8;
    QN_TRY(make_samples(job, trial->size + LOG_BLOWUP));
    job->batches[1].count = 3;
    QN_TRY(quern_quotient_numerators(job->numerators, job->batches, BATCHES, job->columns, job->count));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, LOG_BLOWUP));
    QN_TRY(circle_keep(trial, "coordinate of a numerator", job->numerators[0].column.coordinates, 4));
    QN_TRY(circle_keep(trial, "coordinate of the quotient", job->in.coordinates, 4));
    QN_TRY(circle_make_secure(job, &job->numerators[1].column,
                              qn_bit(1 + (unsigned)trial_below(trial, trial->size)), true));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, (unsigned)trial_below(trial, 3)));
    QN_TRY(quern_secure_accumulate(&job->in, &job->numerators[1].column, 1));
    return circle_keep(trial, "coordinate of the lifted sum", job->in.coordinates, 4);
}

static quern_status check_quotients(struct trial *trial) {
    return circle_check(trial, try_quotients);
}

static quern_status bench_quotients(struct bench *bench) {
    bench_add(bench, "{si si}", "log_blowup", LOG_BLOWUP, "points", BATCHES);
    return circle_bench(bench, (struct circle_benchmark){make_samples, run_quotients, 21, 19, MOST_COLUMNS});
}

const struct operation circle_quotient_operations[] = {
    {"quotients", "quotients at two points, summed and extended", check_quotients, &circle_domain_sizes, 0,
     bench_quotients},
    {0},
};
