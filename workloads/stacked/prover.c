/* The prover, round by round. The sum that is left has two parts: the terms of the current stage, for the
 * traces that still have unbound bits, and each commitment's tail, for the columns that have none. */
#include "workloads/stacked/terms.h"
#include "workloads/stacked/worker.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SKIP = 1 << QUERN_STACKED_MAX_L_SKIP };

struct quern_stacked {
    struct qn_layout layout;
    struct qn_plan plan;
    struct qn_worker worker;
    const struct qn_stage *stage;
    bool waiting; /* for the stage's results */
    bool failed;
    unsigned folds;
    bb4 u[1 + QUERN_STACKED_MAX_LOG_HEIGHT];
    uint64_t skip_heights; /* a bit for each trace's log_height, or for l_skip if that is less */
    /* For each of those heights, what the bound bits have made of the three tables' weights. */
    bb4 factors[1 + QUERN_STACKED_MAX_L_SKIP][QN_SUMS];
    bb4 *at_u0;            /* the Lagrange weights */
    struct qn_term *space; /* of the stage's terms; for the first stage, a pyramid of them */
    struct qn_terms terms;
    /* A term for each column, with its power of lambda until it joins a tail. As a commitment's short columns
     * come last, its tail grows at the front, and always starts at an even place in the stacked matrix. */
    struct qn_term *columns;
    struct qn_terms *tails;
};

static bool skips(const quern_stacked *prover, unsigned bits) {
    return prover->skip_heights >> bits & 1;
}

/* The index in r and u of the variable for a bit of a row's number, from l_skip on. */
static unsigned variable_of(const quern_stacked *prover, unsigned bit) {
    return 1 + bit - prover->layout.l_skip;
}

static quern_status start_stage(quern_stacked *prover) {
    const struct qn_stage *stage = prover->stage;
    bb4 *tables = prover->worker.tables;
    tables[stage->at_r.at + 1] = BB4_ONE;
    qn_point_tables_raise(tables, stage->at_r, 0,
                          prover->layout.point + variable_of(prover, stage->bound + stage->bits));
    QN_TRY(qn_progress(prover->worker.context, "the stacked reduction",
                       (double)(stage - prover->plan.stages) / prover->plan.count));
    prover->waiting = true;
    return qn_worker_start(&prover->worker, stage);
}

static quern_status start_first_stage(quern_stacked *prover, bb4 lambda) {
    const struct qn_layout *layout = &prover->layout;
    const bb4 square = qn_bb4_mul(lambda, lambda);
    bb4 power = BB4_ONE;
    for (size_t j = 0; j < layout->sizes.columns; j++, power = bb4_mul(power, square))
        prover->worker.tables[j] = prover->columns[j].weight = power;
    for (size_t i = 0; i < layout->count; i++)
        prover->skip_heights |= qn_bit((unsigned)qn_min(layout->traces[i].log_height, layout->l_skip));
    for (unsigned bits = 0; bits <= layout->l_skip; bits++)
        memcpy(prover->factors[bits], (bb4[]){BB4_ONE, BB4_ONE, lambda}, sizeof *prover->factors);
    prover->stage = prover->plan.stages;
    return start_stage(prover);
}

static quern_status start_next_stage(quern_stacked *prover) {
    const struct qn_stage *before = prover->stage++, *stage = prover->stage;
    const unsigned l_skip = prover->layout.l_skip;
    bb4 *tables = prover->worker.tables, pyramid[2 << QN_STAGE_BITS];
    const bb4 *weights =
        before == prover->plan.stages
            ? prover->at_u0
            : qn_pyramid_of(pyramid, before->bits, prover->u + variable_of(prover, before->bound));
    for (size_t j = 0; j < 4 * qn_bit(before->bits); j++)
        tables[j] = j % 4 ? bb4_times_x(tables[j - 1]) : weights[j / 4];
    if (stage->result_count > stage->sum_count) {
        for (unsigned bits = 0; bits <= l_skip; bits++)
            for (size_t x = 0; x < qn_bit(bits); x++)
                tables[stage->at_u.at + qn_bit(bits) + x] = prover->at_u0[x << (l_skip - bits)];
        qn_point_tables_raise(tables, stage->at_u, l_skip, prover->u + 1);
    }
    return start_stage(prover);
}

static void take_first_results(quern_stacked *prover) {
    bb4 at_r[MOST_SKIP];
    for (unsigned bits = 0; bits <= prover->layout.l_skip; bits++) {
        if (!skips(prover, bits))
            continue;
        qn_weights_at_r0(&prover->layout, bits, at_r);
        qn_stage_terms(prover->space + (QN_SUMS << bits), prover->worker.results + (QN_SUMS << bits), bits,
                       at_r, prover->factors[bits]);
    }
}

/* With no bits left to borrow from, the third table is the second. */
static void join_tail(quern_stacked *prover, const struct qn_trace *trace, const bb4 *values) {
    const bb4 *factors = prover->factors[qn_min(trace->log_height, prover->layout.l_skip)];
    const bb4 factor = trace->rotated ? bb4_add(factors[QN_ROTATED], factors[QN_CARRIED]) : factors[QN_PLAIN];
    struct qn_term *columns = prover->columns + trace->first_column;
    for (size_t j = 0; j < trace->width; j++)
        columns[j] = (struct qn_term){values[j], bb4_mul(columns[j].weight, factor)};
    struct qn_terms *tail = &prover->tails[trace->commitment];
    *tail = (struct qn_terms){columns, tail->count + trace->width};
}

static void take_results(quern_stacked *prover) {
    const struct qn_layout *layout = &prover->layout;
    const struct qn_stage *stage = prover->stage;
    const bb4 *values = prover->worker.results + stage->result_count;
    for (size_t i = layout->count; i-- > 0;) {
        if (qn_log_cells(layout, &layout->traces[i]) == stage->bound) {
            values -= layout->traces[i].width;
            join_tail(prover, &layout->traces[i], values);
        }
    }
    bb4 pyramid[2 << QN_STAGE_BITS];
    const bb4 *at_r = qn_pyramid_of(pyramid, stage->bits, layout->point + variable_of(prover, stage->bound));
    prover->terms = stage->bits ? qn_stage_terms(prover->space, prover->worker.results, stage->bits, at_r,
                                                 prover->factors[layout->l_skip])
                                : (struct qn_terms){0};
}

static quern_status fail_unless(quern_status status, quern_stacked *prover) {
    prover->failed = status != QUERN_OK;
    return status;
}

static quern_status check_call(const quern_stacked *prover, bool has_place) {
    QN_REQUIRE(prover, "the prover is NULL");
    QN_REQUIRE(!prover->failed, "an earlier call of this prover failed; destroy it and start again");
    QN_REQUIRE(has_place, "the place for the prover's answer is NULL");
    return QUERN_OK;
}

static quern_status finish_stage(quern_stacked *prover) {
    if (!prover->waiting)
        return QUERN_OK;
    QN_TRY(fail_unless(qn_worker_finish(&prover->worker, prover->stage), prover));
    prover->waiting = false;
    if (prover->stage == prover->plan.stages)
        take_first_results(prover);
    else
        take_results(prover);
    return QUERN_OK;
}

quern_status quern_stacked_first_round(quern_stacked *prover, quern_babybear4 *coefficients) {
    QN_TRY(check_call(prover, coefficients));
    QN_REQUIRE(prover->folds == 0, "the first round is over");
    QN_TRY(finish_stage(prover));
    const unsigned l_skip = prover->layout.l_skip;
    bb4 products[2 * MOST_SKIP];
    memset(products, 0, sizeof(bb4) << (l_skip + 1));
    for (unsigned bits = 0; bits <= l_skip; bits++)
        for (size_t k = 0; k < QN_SUMS && skips(prover, bits); k++)
            qn_terms_add_product(prover->space + ((QN_SUMS + k) << bits), bits, l_skip, products);
    qn_bb4_interpolate(products, l_skip + 1);
    for (size_t k = 0; k < prover->layout.sizes.coefficients; k++)
        coefficients[k] = bb4_to_api(products[k]);
    return QUERN_OK;
}

static quern_status fold_first_round(quern_stacked *prover) {
    const unsigned l_skip = prover->layout.l_skip;
    qn_bb4_lagrange(prover->at_u0, l_skip, prover->u[0]);
    QN_TRY(start_next_stage(prover));
    for (unsigned bits = 0; bits <= l_skip; bits++) {
        for (size_t k = 0; k < QN_SUMS && skips(prover, bits); k++) {
            const struct qn_term *table = prover->space + ((QN_SUMS + k) << bits);
            bb4 factor = BB4_ZERO;
            for (size_t x = 0; x < qn_bit(bits); x++)
                factor = bb4_add(factor, qn_bb4_mul(table[x].weight, prover->at_u0[x << (l_skip - bits)]));
            prover->factors[bits][k] = factor;
        }
    }
    return QUERN_OK;
}

quern_status quern_stacked_round(quern_stacked *prover, quern_babybear4 values[2]) {
    QN_TRY(check_call(prover, values));
    QN_REQUIRE(prover->folds > 0, "the first round has not been folded");
    QN_REQUIRE(prover->folds <= prover->layout.n_stack, "all the rounds are over");
    QN_TRY(finish_stage(prover));
    bb4 sums[2] = {BB4_ZERO, BB4_ZERO};
    qn_terms_round(prover->terms, sums);
    for (size_t k = 0; k < prover->layout.commitments; k++)
        qn_terms_round(prover->tails[k], sums);
    values[0] = bb4_to_api(sums[0]);
    values[1] = bb4_to_api(sums[1]);
    return QUERN_OK;
}

/* The device starts on the next stage before the host folds the tails. */
static quern_status fold_round(quern_stacked *prover, bb4 challenge) {
    qn_terms_fold(&prover->terms, challenge);
    if (prover->terms.count == QN_SUMS) {
        for (size_t k = 0; k < QN_SUMS; k++)
            prover->factors[prover->layout.l_skip][k] = prover->terms.at[k].weight;
        QN_TRY(start_next_stage(prover));
    }
    for (size_t k = 0; k < prover->layout.commitments; k++)
        qn_terms_fold(&prover->tails[k], challenge);
    return QUERN_OK;
}

quern_status quern_stacked_fold(quern_stacked *prover, quern_babybear4 challenge) {
    QN_TRY(check_call(prover, true));
    QN_REQUIRE(prover->folds <= prover->layout.n_stack, "all the rounds are over");
    QN_REQUIRE(qn_bb4_are_reduced(&challenge, 1), "a word of the challenge is not below BabyBear's p");
    QN_TRY(finish_stage(prover));
    const unsigned round = prover->folds++;
    prover->u[round] = bb4_from_api(challenge);
    return fail_unless(round ? fold_round(prover, prover->u[round]) : fold_first_round(prover), prover);
}

quern_status quern_stacked_openings(quern_stacked *prover, quern_babybear4 *openings) {
    QN_TRY(check_call(prover, openings || (prover && prover->layout.sizes.openings == 0)));
    QN_REQUIRE(prover->folds > prover->layout.n_stack,
               "the openings come after %u folds, and there have been %u", 1 + prover->layout.n_stack,
               prover->folds);
    QN_TRY(finish_stage(prover));
    for (size_t k = 0; openings && k < prover->layout.commitments; k++)
        for (size_t j = 0; j < prover->tails[k].count; j++)
            *openings++ = bb4_to_api(prover->tails[k].at[j].value);
    return QUERN_OK;
}

static quern_status set_up(quern_stacked *prover, quern_context *context, const quern_stacked_job *job,
                           bb4 lambda) {
    const struct qn_layout *layout = &prover->layout;
    QN_TRY(qn_layout_of(job, &prover->layout, NULL));
    QN_TRY(qn_plan_proof(layout, &prover->plan));
    prover->at_u0 = malloc(sizeof *prover->at_u0 << layout->l_skip);
    prover->space = malloc(QN_SUMS * sizeof *prover->space << qn_max(layout->l_skip + 1, QN_STAGE_BITS));
    prover->columns = malloc((layout->sizes.columns + 1) * sizeof *prover->columns);
    prover->tails = calloc(layout->commitments + 1, sizeof *prover->tails);
    if (!prover->at_u0 || !prover->space || !prover->columns || !prover->tails)
        return qn_fail_host_memory();
    QN_TRY(qn_worker_open(&prover->worker, context, layout, &prover->plan));
    return start_first_stage(prover, lambda);
}

quern_status quern_stacked_create(quern_context *context, const quern_stacked_job *job,
                                  quern_babybear4 lambda, quern_stacked **prover) {
    QN_REQUIRE(prover, "the place for the prover is NULL");
    *prover = NULL;
    QN_REQUIRE(qn_bb4_are_reduced(&lambda, 1), "a word of lambda is not below BabyBear's p");
    quern_stacked *made = calloc(1, sizeof *made);
    if (!made)
        return qn_fail_host_memory();
    const quern_status status = set_up(made, context, job, bb4_from_api(lambda));
    if (status == QUERN_OK)
        *prover = made;
    else
        quern_stacked_destroy(made);
    return status;
}

void quern_stacked_destroy(quern_stacked *prover) {
    if (!prover)
        return;
    qn_worker_close(&prover->worker);
    free(prover->tails);
    free(prover->columns);
    free(prover->space);
    free(prover->at_u0);
    free(prover->plan.tasks);
    free(prover->layout.traces);
    free(prover);
}
