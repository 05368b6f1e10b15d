/* OpenVM's polynomial commitments: grinding, the commitment and WHIR. Each proof is verified, on the openings
 * that the stacked reduction finds in the traces. */
#include "cli/cases/bn254.h"
#include "cli/cases/whir_verifier.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRACES = 6, POOL_WORDS = 1 << 20, GRINDS = 16 };

/* Each side of a vector, of a step of the encoding, of its second and third pass, and of a batch of rows. */
static const struct sizes sizes = {"log height", SIZES(1, 6), SIZES(2, 3, 4, 5, 7, 8, 9, 10, 12, 13, 14, 18)};
static const struct sizes tall_sizes = {"log height", SIZES(5), SIZES(21)};
static const struct sizes work_sizes = {"bits", SIZES(0, 6), SIZES(1, 5, 7, 10, 13, 17)};

/* Start it as zeros, but for the context, the parameters, the traces' shapes and their lists. */
struct opening {
    quern_context *context;
    quern_openvm_params params;
    quern_stacked_trace traces[TRACES];
    quern_stacked_commitment lists[2];
    quern_openvm_commitment *commitments[2];
    struct whir_statement statement;
    quern_babybear4 u[1 + QUERN_OPENVM_MAX_LOG_CODEWORD], *reduction;
    uint32_t *proof;
    size_t words;
};

static quern_status fill_traces(struct opening *it, struct qn_random *random, uint32_t *pool) {
    for (quern_stacked_trace *trace = it->traces; trace < it->traces + TRACES && trace->width; trace++) {
        const uint64_t words = (uint64_t)trace->width << trace->log_height, run = qn_min(words, POOL_WORDS);
        for (uint64_t i = 0; i < 2 * run; i++) {
            const uint64_t draw = qn_random_next(random);
            pool[i] = draw % 4 ? (uint32_t)(draw / 4 % QUERN_BABYBEAR_P) : QUERN_BABYBEAR_P - 1;
        }
        trace->values.bytes = words * sizeof *pool;
        QN_TRY(quern_buffer_create(it->context, trace->values.bytes, &trace->values.buffer));
        for (uint64_t at = 0; at < words; at += run)
            QN_TRY(quern_buffer_write(trace->values.buffer, at * sizeof *pool,
                                      pool + qn_random_next(random) % run,
                                      qn_min(run, words - at) * sizeof *pool, NULL));
    }
    return QUERN_OK;
}

/* Fills the traces, of which the first is the tallest, and reduces claims on them. */
static quern_status set_up(struct opening *it, struct qn_random *random) {
    const quern_openvm_params *params = &it->params;
    const size_t count = it->lists[1].count ? 2 : 1;
    uint32_t *pool = cli_allocate(2 * (size_t)POOL_WORDS, sizeof *pool);
    const quern_status filled = fill_traces(it, random, pool);
    free(pool);
    QN_TRY(filled);
    const quern_babybear4 r[QN_COUNT(it->u)] = {{{1, 2, 3, 4}}};
    const quern_stacked_job job = {params->l_skip,
                                   params->n_stack,
                                   it->lists,
                                   count,
                                   r,
                                   1 + qn_max(it->traces->log_height, params->l_skip) - params->l_skip};
    quern_stacked_sizes lengths;
    size_t widths[2];
    QN_TRY(quern_stacked_measure(&job, &lengths, widths));
    QN_TRY(quern_openvm_whir_words(params, widths, count, &it->words));
    it->reduction = cli_allocate(lengths.proof + it->words / 4 + 1, sizeof *it->reduction);
    it->proof = it->reduction[lengths.proof].c;
    it->statement =
        (struct whir_statement){params, (const quern_openvm_commitment *const *)it->commitments, count, it->u,
                                .openings = it->reduction + lengths.proof - lengths.openings};
    return quern_stacked_prove(it->context, &job, &it->statement.sponge, it->reduction, lengths.proof, it->u);
}

static quern_status release(struct opening *it, quern_status status) {
    for (size_t k = 0; k < QN_COUNT(it->commitments); k++)
        quern_openvm_commitment_destroy(it->commitments[k]);
    for (size_t k = 0; k < TRACES; k++)
        quern_buffer_destroy(it->traces[k].values.buffer);
    free(it->reduction);
    return status;
}

static quern_status commit(void *opening) {
    struct opening *it = opening;
    for (size_t k = 0; k < it->statement.count; k++) {
        quern_openvm_commitment_destroy(it->commitments[k]);
        QN_TRY(quern_openvm_commit(it->context, &it->params, &it->lists[k], &it->commitments[k]));
    }
    return QUERN_OK;
}

static quern_status prove(void *opening) {
    struct opening *it = opening;
    quern_sponge sponge = it->statement.sponge;
    return quern_openvm_whir(it->context, &it->params, it->statement.commitments, it->statement.count, it->u,
                             &sponge, it->proof, it->words);
}

static quern_status try_opening(struct trial *trial, struct opening *it) {
    QN_TRY(set_up(it, &trial->random));
    it->proof = trial_integers(trial, "word of the proof", it->words, sizeof *it->proof, 0);
    QN_TRY(commit(it));
    QN_TRY(prove(it));
    return whir_proof_holds(&it->statement, it->proof) ? QUERN_OK : QUERN_MISMATCH;
}

static quern_openvm_params draw_params(struct trial *trial, unsigned l_skip) {
    quern_openvm_params params = {.l_skip = l_skip,
                                  .n_stack = trial->size - l_skip,
                                  .log_blowup = (unsigned)trial_below(trial, trial->small ? 2 : 4),
                                  .degree = 1,
                                  .k_whir = 1 + (unsigned)trial_below(trial, qn_min(trial->size, 6)),
                                  .batch_bits = (unsigned)trial_below(trial, 8),
                                  .fold_bits = (unsigned)trial_below(trial, 3),
                                  .query_bits = (unsigned)trial_below(trial, 6)};
    const unsigned most = trial->size / params.k_whir;
    params.rounds = most - (unsigned)trial_below(trial, qn_min(most, 3));
    for (unsigned round = 0; round < params.rounds; round++)
        params.queries[round] = (round == 0) + (unsigned)trial_below(trial, 7);
    return params;
}

static quern_status check_whir(struct trial *trial) {
    const unsigned most_skip = (unsigned)qn_min(trial->size, QUERN_STACKED_MAX_L_SKIP),
                   step = trial->small || trial->size > 12 ? most_skip + 1 : 1;
    for (unsigned l_skip = (unsigned)trial_below(trial, step); l_skip <= most_skip; l_skip += step) {
        struct opening it = {.context = trial->context, .params = draw_params(trial, l_skip)};
        for (uint32_t i = 0, log_height = trial->size; i < TRACES; i++) {
            it.traces[i] = (quern_stacked_trace){
                .log_height = log_height, .width = 1 + (uint32_t)trial_below(trial, trial->small ? 2 : 9)};
            log_height = (uint32_t)trial_below(trial, 1 + (i + 2 < TRACES ? log_height : trial->size));
        }
        it.lists[0] = (quern_stacked_commitment){it.traces, TRACES - 1};
        it.lists[1] = (quern_stacked_commitment){it.traces + TRACES - 1, 1};
        QN_TRY(release(&it, try_opening(trial, &it)));
    }
    return QUERN_OK;
}

/* Two stacked columns, of which the second is half empty. */
static quern_status check_tall(struct trial *trial) {
    struct opening it = {.context = trial->context,
                         .params = {4, trial->size - 4, 0, 1, 4, trial->size / 5, .queries = {5, 2, 2}},
                         .traces = {{.log_height = trial->size - 1, .width = 3}}};
    it.lists[0] = (quern_stacked_commitment){it.traces, 1};
    return release(&it, try_opening(trial, &it));
}

static quern_status time_opening(struct bench *bench, struct opening *it,
                                 quern_status (*timed)(void *opening)) {
    struct qn_random random = qn_random_from(1);
    QN_TRY(set_up(it, &random));
    QN_TRY(timed == prove ? commit(it) : QUERN_OK);
    QN_TRY(bench_measure(bench, NULL, timed, it));
    QN_TRY(timed == commit ? prove(it) : QUERN_OK);
    const unsigned log_height = it->params.l_skip + it->params.n_stack;
    const size_t width = quern_openvm_commitment_describe(it->commitments[0])->width;
    bench_add(bench, "{si si}", "log_size", (int)log_height, "columns", (int)width);
    snprintf(bench->note, sizeof bench->note, "%zu stacked columns of 2^%u cells", width, log_height);
    if (!whir_proof_holds(&it->statement, it->proof))
        snprintf(bench->wrong, sizeof bench->wrong, "WHIR's proof does not hold");
    return QUERN_OK;
}

/* The stacked matrix of a real segment of rv32im, 21.3 columns, with the application's parameters. */
static quern_status bench_opening(struct bench *bench, quern_status (*timed)(void *opening)) {
    const unsigned log_height = (unsigned)qn_min(qn_max(bench_log_size(bench, 24, 20), 11), 26);
    struct opening it = {.context = bench->context,
                         .traces = {{.log_height = log_height - 2, .width = 64},
                                    {.log_height = log_height - 4, .width = 80},
                                    {.log_height = log_height - 8, .width = 85}}};
    QN_TRY(quern_openvm_standard_params(QUERN_OPENVM_APPLICATION, &it.params));
    it.params.n_stack = log_height - it.params.l_skip;
    it.params.rounds = (unsigned)qn_divide_up(log_height - 10, it.params.k_whir);
    it.lists[0] = (quern_stacked_commitment){it.traces, 3};
    return release(&it, time_opening(bench, &it, timed));
}

static quern_status bench_commit(struct bench *bench) {
    return bench_opening(bench, commit);
}

static quern_status bench_whir(struct bench *bench) {
    return bench_opening(bench, prove);
}

/* The witness falls at each place of the sponge's rate. */
static quern_status check_grind(struct trial *trial) {
    const uint32_t places = trial->small ? 1 : 8;
    uint32_t *witnesses = trial_integers(trial, "witness", places, sizeof *witnesses, 0);
    for (uint32_t place = 0; place < places; place++) {
        quern_sponge sponge = {.absorb_index = place};
        for (size_t k = 0; k < QN_COUNT(sponge.state); k++)
            sponge.state[k] = (uint32_t)trial_below(trial, QUERN_BABYBEAR_P);
        QN_TRY(quern_openvm_grind(trial->context, &sponge, trial->size, &witnesses[place]));
    }
    return QUERN_OK;
}

struct grinds {
    quern_context *context;
    unsigned bits;
    uint32_t witnesses[GRINDS];
};

static quern_status grind(void *grinds) {
    struct grinds *it = grinds;
    quern_sponge sponge = {0};
    for (size_t k = 0; k < GRINDS; k++)
        QN_TRY(quern_openvm_grind(it->context, &sponge, it->bits, &it->witnesses[k]));
    return QUERN_OK;
}

static quern_status bench_grind(struct bench *bench) {
    struct grinds it = {.context = bench->context, .bits = bench_log_size(bench, 20, 18)};
    quern_sponge sponge = {0};
    double attempts = 0;
    QN_TRY(bench_measure(bench, NULL, grind, &it));
    for (size_t k = 0; k < GRINDS; k++) {
        uint32_t word = 0;
        QN_TRY(quern_sponge_observe(&sponge, &it.witnesses[k], 1));
        QN_TRY(quern_sponge_sample(&sponge, &word, 1));
        attempts += 1 + (double)quern_babybear_to_integer(it.witnesses[k]);
        if (quern_babybear_to_integer(word) & qn_low_bits(it.bits))
            snprintf(bench->wrong, sizeof bench->wrong, "a witness lacks its bits of work");
    }
    bench_add(bench, "{si sf}", "bits", (int)it.bits, "attempts_per_second", attempts / bench->seconds);
    snprintf(bench->note, sizeof bench->note, "%d witnesses of %u bits, at %.0f M attempts a second", GRINDS,
             it.bits, attempts / bench->seconds / 1e6);
    return QUERN_OK;
}

const struct operation openvm_pcs_operations[] = {
    {"openvm-grind", "OpenVM's proof of work, with Poseidon2", check_grind, &work_sizes, 0, bench_grind},
    {"openvm-commit", "OpenVM's commitment to tall traces", check_tall, &tall_sizes, 0, bench_commit},
    {"openvm-whir", "WHIR's opening of such commitments", check_whir, &sizes, 0, bench_whir},
    {0},
};
