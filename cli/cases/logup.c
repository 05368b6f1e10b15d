/* LogUp's interaction trace, and its constraints. */
#include "cli/cases/circle_job.h"

enum { FRACTIONS = 2 * LOOKUP_BATCHES, VALUES = 8, CHECKED_COLUMNS = 5 };

static const struct sizes sizes = {"log rows", SIZES(1, 2, 5, 6), SIZES(3, 4, 7, 8, 9, 10, 13, 16)};

struct lookups {
    quern_air_step steps[2 * MOST_COLUMNS];
    quern_logup_term terms[FRACTIONS][2][VALUES];
    quern_logup_fraction fractions[FRACTIONS];
    quern_qm31 weights[LOOKUP_BATCHES];
    quern_logup logup;
};

/* Fractions in pairs, as Cairo has them: a column over a sum of columns, or of products of two. */
static void describe(struct lookups *l, const struct circle_job *job, size_t fractions, unsigned log_rows) {
    struct circle_job draws = {.random = (struct qn_random[]){qn_random_from(job->point.x.c[0])}};
    const uint32_t columns = (uint32_t)qn_max(job->count, 1);
    for (uint32_t c = 0; c < columns; c++) {
        l->steps[c] = (quern_air_step){QUERN_AIR_COLUMN, c, 0};
        l->steps[columns + c] = (quern_air_step){QUERN_AIR_MULTIPLY, c, (c + 1) % columns};
    }
    for (uint32_t f = 0; f < fractions; f++) {
        for (uint32_t k = 0; k < VALUES; k++) {
            const uint32_t column = (3 * f + k) % columns;
            l->terms[f][0][k] = (quern_logup_term){column, {{1 + f}}};
            l->terms[f][1][k] = (quern_logup_term){column + (k ? 0 : columns), circle_draw_qm31(&draws)};
        }
        l->fractions[f] = (quern_logup_fraction){
            {l->terms[f][0], 1, {{0}}}, {l->terms[f][1], VALUES, circle_draw_qm31(&draws)}, f / 2};
        l->weights[f / 2] = circle_draw_qm31(&draws);
    }
    l->logup = (quern_logup){l->steps, 2 * job->count, l->fractions, fractions, log_rows};
}

/* Five fractions in three batches, with another row and with numerators in QM31 too. */
static void describe_varied(struct lookups *l, const struct circle_job *job, unsigned log_rows) {
    describe(l, job, 5, log_rows);
    l->steps[1].b = UINT32_MAX;
    l->fractions[1].numerator = l->fractions[0].denominator;
    l->fractions[2].numerator = (quern_logup_form){NULL, 0, job->point.y};
}

static quern_status make_interaction(struct circle_job *job, size_t batches, unsigned log_rows, bool input) {
    return circle_make_slices(job, (quern_slice *)job->interaction, 4 * batches, qn_bit(log_rows), input);
}

static quern_status try_trace(struct trial *trial, struct circle_job *job) {
    struct lookups l;
    job->count = CHECKED_COLUMNS;
    QN_TRY(circle_make_polynomials(job, trial->size));
    QN_TRY(make_interaction(job, 3, trial->size, false));
    describe_varied(&l, job, trial->size);
    QN_TRY(quern_logup_trace(job->interaction, circle_keep_values(trial, "word of the claimed sum", 1),
                             &l.logup, job->columns, job->count));
    return circle_keep(trial, "word of the columns", (const quern_slice *)job->interaction, (size_t)4 * 3);
}

static quern_status try_constraints(struct trial *trial, struct circle_job *job) {
    struct lookups l;
    const unsigned log_rows = trial->size + 1;
    job->count = CHECKED_COLUMNS;
    QN_TRY(circle_make_polynomials(job, log_rows));
    QN_TRY(make_interaction(job, 3, log_rows, true));
    QN_TRY(circle_make_secure(job, &job->out, qn_bit(log_rows), true));
    describe_varied(&l, job, trial->size);
    QN_TRY(quern_logup_accumulate(&job->out, &l.logup, job->interaction, l.weights, job->point.x,
                                  job->columns, job->count, trial->size % 2));
    return circle_keep(trial, "word of the sum", job->out.coordinates, 4);
}

static quern_status check_trace(struct trial *trial) {
    return circle_check(trial, try_trace);
}

static quern_status check_constraints(struct trial *trial) {
    return circle_check(trial, try_constraints);
}

/* The last batch's column depends on all the others, so it stands for them. */
static quern_status make_trace(struct circle_job *job, unsigned log_rows) {
    QN_TRY(circle_make_polynomials(job, log_rows));
    QN_TRY(make_interaction(job, LOOKUP_BATCHES, log_rows, false));
    job->out = job->interaction[LOOKUP_BATCHES - 1];
    return QUERN_OK;
}

static quern_status run_trace(void *argument) {
    struct circle_job *job = argument;
    struct lookups l;
    describe(&l, job, FRACTIONS, qn_log2(job->columns->bytes / WORD_BYTES));
    return quern_logup_trace(job->interaction, job->values, &l.logup, job->columns, job->count);
}

static quern_status bench_trace(struct bench *bench) {
    return circle_bench(bench, (struct circle_benchmark){make_trace, run_trace, 20, 16, MOST_COLUMNS});
}

static quern_status make_constraints(struct circle_job *job, unsigned log_rows) {
    QN_TRY(circle_make_polynomials(job, log_rows));
    QN_TRY(make_interaction(job, LOOKUP_BATCHES, log_rows, true));
    return circle_make_secure(job, &job->out, qn_bit(log_rows), false);
}

static quern_status run_constraints(void *argument) {
    struct circle_job *job = argument;
    struct lookups l;
    describe(&l, job, FRACTIONS, qn_log2(job->columns->bytes / WORD_BYTES) - 1);
    QN_TRY(circle_clear_output(job));
    return quern_logup_accumulate(&job->out, &l.logup, job->interaction, l.weights, job->point.x,
                                  job->columns, job->count, 0);
}

static quern_status bench_constraints(struct bench *bench) {
    return circle_bench(bench,
                        (struct circle_benchmark){make_constraints, run_constraints, 20, 16, MOST_COLUMNS});
}

const struct operation logup_operations[] = {
    {"logup-trace", "the interaction trace of an AIR's lookups", check_trace, &sizes, 0, bench_trace},
    {"logup-constraints", "the constraints on that trace", check_constraints, &sizes, 0, bench_constraints},
    {0},
};
