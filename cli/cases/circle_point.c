/* The values of polynomials at a point, from coefficients and from evaluations. */
#include "cli/cases/circle_job.h"

static quern_status run_evaluation(void *argument) {
    struct circle_job *job = argument;
    return quern_circle_evaluate_at(job->values, job->columns, job->count, &job->point);
}

static quern_status try_evaluation(struct trial *trial, struct circle_job *job) {
    job->count = 3;
    QN_TRY(circle_make_polynomials(job, trial->size));
    const quern_slice constant = {job->columns[0].buffer, 0, WORD_BYTES};
    QN_TRY(quern_circle_evaluate_at(circle_keep_values(trial, "word of a constant", 1), &constant, 1,
                                    &job->point));
    QN_TRY(quern_circle_evaluate_at(circle_keep_values(trial, "word of a value", 1), job->columns, 1,
                                    &job->point));
    return quern_circle_evaluate_at(circle_keep_values(trial, "word of the values", job->count), job->columns,
                                    job->count, &job->point);
}

static quern_status check_evaluation(struct trial *trial) {
    return circle_check(trial, try_evaluation);
}

static quern_status bench_evaluation(struct bench *bench) {
    return circle_bench(bench, (struct circle_benchmark){circle_make_polynomials, run_evaluation, 24, 22, 1});
}

static quern_status make_evaluations(struct circle_job *job, unsigned log_size) {
    QN_TRY(circle_make_polynomials(job, log_size));
    return circle_make_slices(job, &job->weights, 1, 4 * qn_bit(log_size), false);
}

static quern_status run_barycentric(void *argument) {
    struct circle_job *job = argument;
    QN_TRY(quern_circle_weights(job->weights, &job->point));
    return quern_circle_evaluate_weighted(job->values, job->columns, job->count, job->weights);
}

static quern_status try_barycentric(struct trial *trial, struct circle_job *job) {
    job->count = 7 + trial->size % 3;
    QN_TRY(make_evaluations(job, trial->size));
    QN_TRY(quern_circle_weights(job->weights, &job->point));
    QN_TRY(circle_keep(trial, "word of the weights", &job->weights, 1));
    return quern_circle_evaluate_weighted(circle_keep_values(trial, "word of the values", job->count),
                                          job->columns, job->count, job->weights);
}

static quern_status check_barycentric(struct trial *trial) {
    return circle_check(trial, try_barycentric);
}

static quern_status bench_barycentric(struct bench *bench) {
    return circle_bench(bench,
                        (struct circle_benchmark){make_evaluations, run_barycentric, 21, 18, MOST_COLUMNS});
}

const struct operation circle_point_operations[] = {
    {"circle-eval", "a polynomial at a point", check_evaluation, &circle_domain_sizes, 0, bench_evaluation},
    {"circle-weights", "the same for many, by barycentric weights", check_barycentric, &circle_domain_sizes,
     0, bench_barycentric},
    {0},
};
