/* The batched sumcheck of SWIRL: every constraint of every trace is zero, and LogUp's leaves are what the
 * traces make them. Its first round is a univariate skip over blocks of 2^l_skip rows, after Gruen.
 *
 * A round's polynomial is a known factor of eq, times what the device sums. A trace whose variables are all
 * bound joins the *tail*, a constant that is multiplied by each later variable. */
#include "workloads/openvm/zerocheck/rounds.h"

#include "runtime/context.h"
#include "support/bits.h"
#include "workloads/openvm/sponge.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = QUERN_OPENVM_MAX_DEGREE + 1, MOST_BLOCK = 1 << QUERN_STACKED_MAX_L_SKIP };

struct request {
    const struct qn_openvm_job *job;
    const quern_openvm_challenges *challenges;
    const quern_sponge *sponge;
};

struct result {
    quern_sponge sponge;
    quern_babybear4 point[1 + QUERN_OPENVM_MAX_LOG_CODEWORD], proof[];
};

struct prover {
    const struct qn_openvm_job *job;
    struct qn_rounds rounds;
    struct result *result;
    quern_babybear4 *next; /* in the proof */
    bb4 xi[QUERN_OPENVM_MAX_LOG_FRACTIONS];
    bb4 claim, tail, eq; /* the sum that is left, its tail, and eq of xi and the later rounds' challenges */
    /* The factors of eq in the first round, for the constraints and for LogUp: their values on the subgroup,
     * and then their coefficients. */
    bb4 factors[2][MOST_BLOCK];
    bb4 *sums, *batched, *polynomial, *betas, *eqs;
};

static void send(struct prover *prover, bb4 value) {
    *prover->next = bb4_to_api(value);
    qn_sponge_observe(&prover->result->sponge, prover->next++, 1);
}

static bb4 sample(struct prover *prover) {
    return bb4_from_api(qn_sponge_sample(&prover->result->sponge));
}

/* eq of so many variables and the bits of a number. */
static bb4 eq_at(const bb4 *variables, unsigned count, uint64_t bits) {
    bb4 product = BB4_ONE;
    for (unsigned k = 0; k < count; k++)
        product = bb4_mul(product, bits >> k & 1 ? variables[k] : bb4_sub(BB4_ONE, variables[k]));
    return product;
}

static bb4 horner(const bb4 *coefficients, size_t count, bb4 x) {
    bb4 value = BB4_ZERO;
    while (count--)
        value = bb4_add(bb4_mul(x, value), coefficients[count]);
    return value;
}

/* Turns values at distinct points into coefficients, by Newton's divided differences: `lists` polynomials at
 * once, whose values at one point lie together. */
static void interpolate(bb4 *values, size_t lists, const u32 *points, unsigned count) {
    for (unsigned gap = 1; gap < count; gap++) {
        for (size_t k = count - 1; k >= gap; k--) {
            const u32 inverse = qn_bb_inverse(bb_sub(points[k], points[k - gap]));
            for (bb4 *value = values + k * lists; value < values + (k + 1) * lists; value++)
                *value = bb4_scale(bb4_sub(*value, *(value - lists)), inverse);
        }
    }
    for (size_t end = count; end > 1; end--)
        for (bb4 *value = values + (end - 2) * lists; value < values + (count - 1) * lists; value++)
            *value = bb4_sub(*value, bb4_scale(value[lists], points[end - 2]));
}

/* The same for the first round's points. A coset gives the polynomial modulo Z^size - shift^size. */
static void interpolate_cosets(const quern_openvm_params *params, bb4 *values) {
    const size_t size = qn_bit(params->l_skip);
    u32 points[MOST_POINTS], shift = BB_OF(1);
    for (unsigned coset = 0; coset < params->degree; coset++, shift = bb_mul(shift, QN_COSET_SHIFT)) {
        bb4 *own = values + coset * size;
        qn_bb4_interpolate(own, params->l_skip);
        const u32 inverse = qn_bb_inverse(shift);
        u32 power = BB_OF(1);
        for (size_t j = 0; j < size; j++, power = bb_mul(power, inverse))
            own[j] = bb4_scale(own[j], power);
        points[coset] = qn_bb_inverse(power);
    }
    interpolate(values, size, points, params->degree);
}

/* Samples the rest of xi, and lambda. An interaction's weight is eq of xi's last variables and its place
 * among the leaves. */
static quern_status weigh(struct prover *prover, const quern_openvm_challenges *challenges) {
    const struct qn_openvm_job *job = prover->job;
    const unsigned l_skip = job->params->l_skip, given = job->sizes.log_fractions;
    for (unsigned k = 0; k < qn_max(given, l_skip + job->entries.at->log_blocks); k++)
        prover->xi[k] = k < given ? bb4_from_api(challenges->xi[k]) : sample(prover);
    const bb4 lambda = sample(prover);
    QN_TRY(qn_rounds_begin(&prover->rounds, prover->xi + l_skip));
    QN_TRY(qn_powers_of_beta(job, challenges->beta, &prover->betas));
    for (size_t k = 0; k < job->entries.count; k++) {
        const struct qn_entry *entry = &job->entries.at[k];
        const unsigned log_rows = l_skip + entry->log_blocks;
        free(prover->eqs);
        prover->eqs = malloc((entry->air->interactions.count + 1) * sizeof *prover->eqs);
        QN_ALLOCATED(prover->eqs);
        for (size_t i = 0; i < entry->air->interactions.count; i++)
            prover->eqs[i] =
                eq_at(prover->xi + log_rows, given - log_rows, (entry->first_fraction >> log_rows) + i);
        QN_TRY(qn_air_sum_weights(entry->air, lambda, prover->betas, prover->eqs, entry->share,
                                  qn_rounds_weights(&prover->rounds, k)));
    }
    qn_bb4_lagrange(prover->factors[0], l_skip, prover->xi[0]);
    for (size_t z = 0; z < qn_bit(l_skip); z++)
        prover->factors[1][z] = eq_at(prover->xi, l_skip, z);
    return QUERN_OK;
}

/* The subgroup itself is among the points, and there a trace's constraints must vanish. */
static quern_status send_logup_sums(struct prover *prover, size_t points) {
    const struct qn_openvm_job *job = prover->job;
    const size_t size = qn_bit(job->params->l_skip);
    for (size_t k = 0; k < job->entries.count; k++) {
        const bb4 *own = prover->sums + k * QN_AIR_SUMS * points;
        for (size_t z = 0; z < size; z++)
            if (!bb4_are_equal(own[QN_CONSTRAINTS * points + z], BB4_ZERO))
                return qn_fail(QUERN_REJECTED, "the trace of the AIR '%.200s' breaks a constraint",
                               job->entries.at[k].air->name);
        for (size_t sum = QN_NUMERATORS; sum < QN_AIR_SUMS; sum++) {
            bb4 total = BB4_ZERO;
            for (size_t z = 0; z < size; z++)
                total = bb4_add(total, bb4_mul(prover->factors[1][z], own[sum * points + z]));
            send(prover, total);
        }
    }
    return QUERN_OK;
}

/* The powers of mu go to each trace's numerators and denominators, and after all those to its constraints.
 * Each call gives the next trace's, from a list that starts as `first_powers`. */
static void next_powers(bb4 powers[QN_AIR_SUMS], bb4 mu) {
    powers[QN_CONSTRAINTS] = bb4_mul(mu, powers[QN_CONSTRAINTS]);
    powers[QN_NUMERATORS] = bb4_mul(mu, powers[QN_DENOMINATORS]);
    powers[QN_DENOMINATORS] = bb4_mul(mu, powers[QN_NUMERATORS]);
}

static void first_powers(bb4 powers[QN_AIR_SUMS], bb4 mu, size_t traces, bb4 for_constraints, bb4 for_logup) {
    powers[QN_CONSTRAINTS] = for_constraints;
    for (size_t k = 0; k < 2 * traces; k++)
        powers[QN_CONSTRAINTS] = bb4_mul(mu, powers[QN_CONSTRAINTS]);
    powers[QN_NUMERATORS] = for_logup;
    powers[QN_DENOMINATORS] = bb4_mul(mu, for_logup);
}

static void batch_first_round(struct prover *prover, bb4 mu, size_t points) {
    const quern_openvm_params *params = prover->job->params;
    const size_t size = qn_bit(params->l_skip), traces = prover->job->entries.count;
    bb4 powers[QN_AIR_SUMS];
    first_powers(powers, mu, traces, BB4_ONE, BB4_ONE);
    for (size_t k = 0; k < traces; k++, next_powers(powers, mu)) {
        for (size_t sum = 0; sum < QN_AIR_SUMS; sum++) {
            bb4 *to = prover->batched + (sum != QN_CONSTRAINTS) * points;
            for (size_t z = 0; z < points; z++)
                to[z] =
                    bb4_add(to[z], bb4_mul(powers[sum], prover->sums[(k * QN_AIR_SUMS + sum) * points + z]));
        }
    }
    for (size_t kind = 0; kind < 2; kind++) {
        bb4 *batched = prover->batched + kind * points;
        interpolate_cosets(params, batched);
        qn_bb4_interpolate(prover->factors[kind], params->l_skip);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < points; j++)
                prover->polynomial[i + j] =
                    bb4_add(prover->polynomial[i + j], bb4_mul(prover->factors[kind][i], batched[j]));
    }
}

static quern_status first_round(struct prover *prover) {
    const struct qn_openvm_job *job = prover->job;
    const size_t size = qn_bit(job->params->l_skip), points = job->params->degree * size,
                 sums = job->entries.count * QN_AIR_SUMS * points,
                 coefficients = (job->params->degree + 1) * (size - 1) + 1;
    prover->sums = calloc(sums + 3 * points + size, sizeof *prover->sums);
    QN_ALLOCATED(prover->sums);
    prover->batched = prover->sums + sums;
    prover->polynomial = prover->batched + 2 * points;
    QN_TRY(qn_rounds_first(&prover->rounds, prover->sums));
    QN_TRY(send_logup_sums(prover, points));
    const bb4 mu = sample(prover);
    batch_first_round(prover, mu, points);
    for (size_t k = 0; k < coefficients; k++)
        send(prover, prover->polynomial[k]);
    const bb4 r = sample(prover);
    prover->result->point[0] = bb4_to_api(r);
    prover->claim = horner(prover->polynomial, coefficients, r);

    /* From here on, one weighted sum serves all three. */
    bb4 powers[QN_AIR_SUMS];
    first_powers(powers, mu, job->entries.count, horner(prover->factors[0], size, r),
                 horner(prover->factors[1], size, r));
    for (size_t k = 0; k < job->entries.count; k++, next_powers(powers, mu))
        qn_air_scale_weights(job->entries.at[k].air, powers, qn_rounds_weights(&prover->rounds, k));
    return qn_rounds_bind_first(&prover->rounds, r);
}

/* The round's polynomial, from the coefficients of what the device summed. */
static bb4 round_at(const struct prover *prover, const bb4 *head, bb4 xi, bb4 x) {
    const bb4 own = bb4_mul(bb4_eq(xi, x), horner(head, prover->job->params->degree + 1, x));
    return bb4_add(bb4_mul(prover->eq, own), bb4_mul(prover->tail, x));
}

/* The device sums at one point more than the protocol needs, so each round checks the one before. A round
 * past the last has only the tail, and does no more than that. */
static quern_status later_round(struct prover *prover, unsigned round) {
    const quern_openvm_params *params = prover->job->params;
    const unsigned count = params->degree + 1;
    const bool is_past = round > prover->job->entries.at->log_blocks;
    const bb4 xi = is_past ? BB4_ZERO : prover->xi[params->l_skip + round - 1];
    bb4 head[MOST_POINTS + 1];
    u32 points[MOST_POINTS + 1];
    for (unsigned k = 0; k <= count; k++)
        points[k] = quern_babybear_from_integer(k);
    QN_TRY(qn_rounds_sum(&prover->rounds, round, head));
    prover->tail = bb4_add(prover->tail, bb4_mul(prover->eq, head[count]));
    interpolate(head, 1, points, count);
    if (!bb4_are_equal(bb4_add(round_at(prover, head, xi, BB4_ZERO), round_at(prover, head, xi, BB4_ONE)),
                       prover->claim))
        return qn_fail(QUERN_MISMATCH,
                       "round %u of the zerocheck on %s contradicts the one before; a trace has changed, has "
                       "a word that is not below p, or the device is at fault",
                       round, prover->rounds.run->runner->facts.info.id);
    if (is_past)
        return QUERN_OK;
    for (unsigned k = 1; k <= count; k++)
        send(prover, round_at(prover, head, xi, bb4_from_base(points[k])));
    const bb4 r = sample(prover);
    prover->result->point[round] = bb4_to_api(r);
    prover->claim = round_at(prover, head, xi, r);
    prover->tail = bb4_mul(prover->tail, r);
    prover->eq = bb4_mul(prover->eq, bb4_eq(xi, r));
    return qn_rounds_bind(&prover->rounds, round, r);
}

static quern_status prove(struct prover *prover, const quern_openvm_challenges *challenges) {
    const struct qn_openvm_job *job = prover->job;
    QN_TRY(weigh(prover, challenges));
    QN_TRY(first_round(prover));
    for (unsigned round = 1; round <= job->entries.at->log_blocks + 1; round++)
        QN_TRY(later_round(prover, round));
    QN_TRY(qn_rounds_open(&prover->rounds, (bb4 *)prover->next));
    return qn_sponge_observe_many(prover->rounds.run->runner, &prover->result->sponge, prover->next,
                                  2 * job->sizes.columns);
}

static quern_status run_prover(const struct qn_run *run) {
    const struct request *request = run->request;
    struct result *result = run->result;
    result->sponge = *request->sponge;
    struct prover prover = {request->job, {run, .job = request->job}, result, result->proof, .eq = BB4_ONE};
    const quern_status status = prove(&prover, request->challenges);
    qn_rounds_release(&prover.rounds);
    free(prover.sums);
    free(prover.betas);
    free(prover.eqs);
    return status;
}

uint64_t qn_zerocheck_need(const struct qn_openvm_job *job) {
    return qn_buffer_need(qn_rounds_bytes(job));
}

static quern_status zerocheck(quern_context *context, const struct request *request, quern_sponge *sponge,
                              uint32_t *proof, size_t words, quern_babybear4 *point) {
    const struct qn_openvm_job *job = request->job;
    QN_REQUIRE(words == job->sizes.zerocheck, "the zerocheck's proof has %zu words, not %zu",
               job->sizes.zerocheck, words);
    QN_REQUIRE(qn_bb_are_reduced(request->challenges, 4 * (2 + (size_t)job->sizes.log_fractions)),
               "a word of the challenges is not below BabyBear's p");
    const size_t bytes = sizeof(struct result) + words * sizeof *proof;
    struct result *result = calloc(1, bytes);
    QN_ALLOCATED(result);
    const struct qn_work work = {
        "zerocheck",
        qn_openvm_known_answers,
        .operands = {[QN_ROUNDS_SCRATCH] = {QN_WORKSPACE, NULL, 0, qn_rounds_bytes(job)},
                     [QN_ROUNDS_TRACES] = {QN_READ, job->slices.at, job->slices.count, 0}},
        .run = run_prover,
        request,
        result,
        bytes};
    QN_TRY_OR(qn_run_work(context, &work), free(result));
    *sponge = result->sponge;
    memcpy(point, result->point, (1 + job->entries.at->log_blocks) * sizeof *point);
    memcpy(proof, result->proof, words * sizeof *proof);
    free(result);
    return QUERN_OK;
}

quern_status quern_openvm_zerocheck(quern_context *context, const quern_openvm_job *job,
                                    const quern_openvm_challenges *challenges, quern_sponge *sponge,
                                    uint32_t *proof, size_t words, quern_babybear4 *point) {
    QN_OBSERVE(context);
    QN_REQUIRE(context && challenges && proof && point, "quern_openvm_zerocheck got a NULL argument");
    QN_TRY(qn_sponge_check(sponge));
    struct qn_openvm_job checked = {0};
    quern_status status = qn_openvm_job_of(job, &checked);
    if (status == QUERN_OK)
        status = qn_openvm_list_slices(&checked);
    if (status == QUERN_OK)
        status =
            zerocheck(context, &(struct request){&checked, challenges, sponge}, sponge, proof, words, point);
    qn_openvm_job_release(&checked);
    return status;
}
