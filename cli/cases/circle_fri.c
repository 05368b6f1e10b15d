/* FRI's folds and its decomposition. */
#include "cli/cases/circle_job.h"

static quern_status make_layers(struct circle_job *job, unsigned log_size) {
    job->point = circle_draw_point(job);
    QN_TRY(circle_make_secure(job, &job->in, qn_bit(log_size), true));
    return circle_make_secure(job, &job->out, qn_bit(log_size - 1), false);
}

static quern_status run_fold(void *argument) {
    struct circle_job *job = argument;
    QN_TRY(quern_fri_fold_line(&job->out, &job->in, job->point.x));
    return quern_context_wait(job->context);
}

static quern_status try_folds(struct trial *trial, struct circle_job *job) {
    const quern_qm31 alpha = circle_draw_qm31(job);
    QN_TRY(circle_make_secure(job, &job->in, qn_bit(trial->size), true));
    for (unsigned steps = 1; steps <= trial->size; steps++) {
        if (steps > 5 && steps < trial->size)
            continue;
        QN_TRY(circle_make_secure(job, &job->out, qn_bit(trial->size - steps), false));
        QN_TRY(quern_fri_fold_line(&job->out, &job->in, alpha));
        QN_TRY(circle_keep(trial, "coordinate of a folded line", job->out.coordinates, 4));
        QN_TRY(quern_fri_fold_circle(&job->out, &job->in, alpha));
        QN_TRY(circle_keep(trial, "coordinate of a folded circle", job->out.coordinates, 4));
    }
    const quern_fold on_coset = {.from_circle = true, .accumulates = true, .first_point = alpha.c[0] | 1};
    QN_TRY(circle_make_secure(job, &job->out, qn_bit(trial->size - 1), true));
    QN_TRY(quern_fri_fold(&job->out, &job->in, alpha, on_coset));
    QN_TRY(circle_keep(trial, "coordinate of an accumulated fold", job->out.coordinates, 4));
    QN_TRY(quern_fri_decompose(&job->in, circle_keep_values(trial, "word of lambda", 1), &job->in));
    return circle_keep(trial, "coordinate of the decomposition", job->in.coordinates, 4);
}

static quern_status check_folds(struct trial *trial) {
    return circle_check(trial, try_folds);
}

static quern_status bench_fold(struct bench *bench) {
    return circle_bench(bench, (struct circle_benchmark){make_layers, run_fold, 24, 22, 0});
}

const struct operation circle_fri_operations[] = {
    {"fri-fold", "FRI's folds", check_folds, &circle_domain_sizes, 0, bench_fold},
    {0},
};
