/* The jobs, and their workspace. Nothing here allocates on the host or asserts, as faults may be planted. */
#include "tests/support/slice_jobs.h"

#include "quern/babybear.h"
#include "quern/bls12_381.h"
#include "quern/bn254.h"
#include "quern/circle.h"
#include "runtime/pool.h"
#include "support/random.h"

#include <string.h>

enum { SLOT_WORDS = SLOT_BYTES / 4, LOG_ROWS = 8, COLUMN_BYTES = 4 << LOG_ROWS, QUERIES = 2 };

static const quern_qm31 number = {{1, 2, 3, QUERN_M31_P - 1}};
static const uint64_t queries[QUERIES] = {0, 201};
/* Stwo's generator of the circle over QM31. */
static const quern_circle_point point = {{{1, 0, 478637715, 513582971}},
                                         {{992285211, 649143431, 740191619, 1186584352}}};

quern_status workspace_open(struct workspace *space, quern_context *context, bool two_buffers) {
    const unsigned count = two_buffers ? 2 : 1;
    *space = (struct workspace){.context = context};
    for (unsigned k = 0; k < count; k++)
        QN_TRY(quern_buffer_create(context, (uint64_t)SLOTS / count * SLOT_BYTES, &space->buffers[k]));
    for (uint64_t k = 0, seed = 1; k < SLOTS; k++) {
        uint32_t words[SLOT_WORDS];
        for (int i = 0; i < SLOT_WORDS; i++)
            words[i] = (uint32_t)(qn_splitmix64(&seed) % QUERN_M31_P);
        space->slots[k] = (quern_slice){space->buffers[k % count], k / count * SLOT_BYTES, SLOT_BYTES};
        QN_TRY(quern_buffer_write(space->slots[k].buffer, space->slots[k].offset, words, SLOT_BYTES, NULL));
    }
    return QUERN_OK;
}

void workspace_close(const struct workspace *space) {
    quern_buffer_destroy(space->buffers[0]);
    quern_buffer_destroy(space->buffers[1]);
}

static uint64_t absorb(uint64_t hash, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ words[i]) * 0x100000001B3;
    return hash;
}

quern_status workspace_digest(const struct workspace *space, uint64_t *digest) {
    *digest = absorb(1, space->host, HOST_WORDS);
    for (int k = 0; k < SLOTS; k++) {
        uint32_t words[SLOT_WORDS];
        QN_TRY(quern_buffer_read(space->slots[k].buffer, space->slots[k].offset, words, SLOT_BYTES, NULL));
        *digest = absorb(*digest, words, SLOT_WORDS);
    }
    return QUERN_OK;
}

quern_status run_slice_job(const struct slice_job *job, quern_context *context, uint64_t *digest) {
    struct workspace space;
    quern_status status = workspace_open(&space, context, true);
    if (status == QUERN_OK)
        status = job->run(&space);
    if (status == QUERN_OK)
        status = workspace_digest(&space, digest);
    workspace_close(&space);
    return status;
}

static quern_slice slot(const struct workspace *space, int k, uint64_t bytes) {
    return (quern_slice){space->slots[k].buffer, space->slots[k].offset, bytes};
}

/* The starts of four slots. */
static quern_secure_column four(const struct workspace *space, int first, uint64_t bytes) {
    return (quern_secure_column){{slot(space, first, bytes), slot(space, first + 1, bytes),
                                  slot(space, first + 2, bytes), slot(space, first + 3, bytes)}};
}

/* Memory is handed out in whole granules. */
static void state_need(struct workspace *space, uint64_t bytes) {
    space->need += bytes ? qn_buffer_need(bytes) : 0;
}

static quern_status evaluate(struct workspace *space) {
    space->need += quern_circle_twiddles_need(LOG_ROWS + 1);
    return quern_circle_evaluate(four(space, 0, 2 * (uint64_t)COLUMN_BYTES).coordinates,
                                 four(space, 4, COLUMN_BYTES).coordinates, 4, 3);
}

static quern_status interpolate(struct workspace *space) {
    space->need += quern_circle_twiddles_need(LOG_ROWS + 1);
    return quern_circle_interpolate(four(space, 0, COLUMN_BYTES).coordinates,
                                    four(space, 4, COLUMN_BYTES).coordinates, 4, 1, 1);
}

static quern_status reverse(struct workspace *space) {
    return quern_bit_reverse(space->slots, 2, 16);
}

static quern_status invert(struct workspace *space) {
    return quern_field_invert(QUERN_QM31, space->slots[0], space->slots[1]);
}

static quern_status multiply(struct workspace *space) {
    return quern_field_multiply(QUERN_CM31, space->slots[0], space->slots[1], space->slots[2]);
}

static quern_status to_columns(struct workspace *space) {
    const quern_secure_column out = four(space, 0, SLOT_BYTES / 4);
    return quern_qm31_to_columns(&out, space->slots[4]);
}

static quern_status evaluate_at(struct workspace *space) {
    space->need += quern_circle_point_need(LOG_ROWS, 4);
    return quern_circle_evaluate_at((quern_qm31 *)space->host, four(space, 0, COLUMN_BYTES).coordinates, 4,
                                    &point);
}

static quern_status weights(struct workspace *space) {
    space->need += quern_circle_twiddles_need(LOG_ROWS);
    return quern_circle_weights(slot(space, 0, 4 * (uint64_t)COLUMN_BYTES), &point);
}

static quern_status evaluate_weighted(struct workspace *space) {
    space->need += quern_circle_point_need(LOG_ROWS, 4);
    return quern_circle_evaluate_weighted((quern_qm31 *)space->host, four(space, 0, COLUMN_BYTES).coordinates,
                                          4, slot(space, 4, 4 * (uint64_t)COLUMN_BYTES));
}

static quern_status fri_fold(struct workspace *space) {
    const quern_secure_column out = four(space, 0, COLUMN_BYTES >> 6), in = four(space, 4, COLUMN_BYTES);
    space->need += quern_circle_twiddles_need(LOG_ROWS) + quern_fri_fold_need(LOG_ROWS, 6);
    return quern_fri_fold_circle(&out, &in, number);
}

static quern_status fold_on_coset(struct workspace *space) {
    const quern_secure_column out = four(space, 0, COLUMN_BYTES / 2), in = four(space, 4, COLUMN_BYTES);
    space->need += quern_circle_twiddles_need(LOG_ROWS);
    return quern_fri_fold(&out, &in, number,
                          (quern_fold){.from_circle = true, .accumulates = true, .first_point = 77});
}

static quern_status evaluate_on_coset(struct workspace *space) {
    space->need += quern_circle_twiddles_need(LOG_ROWS);
    return quern_circle_evaluate_on(four(space, 0, COLUMN_BYTES).coordinates,
                                    four(space, 4, COLUMN_BYTES).coordinates, 4, 77);
}

static quern_status mixed_layer(struct workspace *space) {
    enum { NODES = 8, STATE_BYTES = 108 };
    const quern_slice children = slot(space, 1, 2 * sizeof(quern_hash[NODES]));
    state_need(space, (uint64_t)NODES * STATE_BYTES);
    return quern_merkle_mixed_layer(QUERN_POSEIDON252, slot(space, 0, sizeof(quern_hash[NODES])), &children,
                                    four(space, 4, sizeof(uint32_t[NODES])).coordinates, 4);
}

static quern_status tree_of_leaves(struct workspace *space) {
    return quern_merkle_tree_of_leaves(QUERN_BLAKE2S, space->slots[0]);
}

static quern_status stream_leaves(struct workspace *space) {
    quern_hash *hashes = (quern_hash *)space->host;
    const quern_slice column = slot(space, 0, COLUMN_BYTES);
    QN_TRY(quern_merkle_stream_leaves_need(LOG_ROWS, QUERIES, &space->need));
    QN_TRY(quern_merkle_leaves(QUERN_BLAKE2S, space->slots[1], &column, 1));
    return quern_merkle_stream_leaves(QUERN_BLAKE2S, hashes, hashes + 1, space->slots[1], queries, QUERIES);
}

static quern_status decompose(struct workspace *space) {
    const quern_secure_column out = four(space, 0, COLUMN_BYTES), in = four(space, 4, COLUMN_BYTES);
    state_need(space, 32);
    return quern_fri_decompose(&out, (quern_qm31 *)space->host, &in);
}

static quern_status numerators(struct workspace *space) {
    const quern_sample samples[] = {{0, number, number}, {3, point.x, point.y}};
    quern_numerator numerator = {.column = four(space, 0, COLUMN_BYTES / 2)};
    QN_TRY(quern_quotient_numerators(&numerator, &(quern_sample_batch){point, samples, 2}, 1,
                                     four(space, 4, COLUMN_BYTES).coordinates, 4));
    memcpy(space->host, &numerator.linear_term, sizeof numerator.linear_term);
    return QUERN_OK;
}

static quern_status combine(struct workspace *space) {
    const quern_secure_column out = four(space, 0, COLUMN_BYTES);
    const quern_numerator terms[] = {{four(space, 4, COLUMN_BYTES), point, number},
                                     {four(space, 8, 64), point, point.x}};
    space->need += quern_circle_twiddles_need(LOG_ROWS + 1);
    return quern_quotient_combine(&out, terms, 2, 1);
}

static quern_status accumulate(struct workspace *space) {
    const quern_secure_column sum = four(space, 0, COLUMN_BYTES),
                              terms[] = {four(space, 4, 64), four(space, 8, COLUMN_BYTES)};
    return quern_secure_accumulate(&sum, terms, 2);
}

static quern_status constraints(struct workspace *space) {
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0},
                                           {QUERN_AIR_COLUMN, 3, 1},
                                           {QUERN_AIR_MULTIPLY, 0, 1},
                                           {QUERN_AIR_CONSTRAINT, 2, 0}};
    const quern_air air = {steps, 4, &number, 1, LOG_ROWS - 1};
    const quern_secure_column sum = four(space, 0, COLUMN_BYTES);
    space->need += quern_circle_twiddles_need(LOG_ROWS) + quern_air_need(&air);
    return quern_air_accumulate(&sum, &air, four(space, 4, COLUMN_BYTES).coordinates, 4, 0);
}

static quern_logup lookups(unsigned log_trace_size) {
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0}, {QUERN_AIR_COLUMN, 3, 1}};
    static const quern_logup_term terms[] = {{0, {{1}}}, {1, {{5, 6, 7, 8}}}};
    static const quern_logup_fraction fraction = {{terms, 1, {{0}}}, {terms, 2, {{1, 2, 3, 4}}}, 0};
    return (quern_logup){steps, 2, &fraction, 1, log_trace_size};
}

static quern_status logup_trace(struct workspace *space) {
    const quern_logup logup = lookups(LOG_ROWS);
    const quern_secure_column interaction = four(space, 0, COLUMN_BYTES);
    space->need += quern_logup_need(&logup);
    return quern_logup_trace(&interaction, (quern_qm31 *)space->host, &logup,
                             four(space, 4, COLUMN_BYTES).coordinates, 4);
}

static quern_status logup_constraints(struct workspace *space) {
    const quern_logup logup = lookups(LOG_ROWS - 1);
    const quern_secure_column sum = four(space, 0, COLUMN_BYTES), interaction = four(space, 8, COLUMN_BYTES);
    space->need += quern_circle_twiddles_need(LOG_ROWS) + quern_logup_need(&logup);
    return quern_logup_accumulate(&sum, &logup, &interaction, &number, point.x,
                                  four(space, 4, COLUMN_BYTES).coordinates, 4, 0);
}

static quern_status tree_with(struct workspace *space, quern_hasher hasher) {
    const quern_slice columns[] = {slot(space, 1, 128), slot(space, 2, 16), slot(space, 3, 128)};
    uint64_t need;
    QN_TRY(quern_merkle_need(hasher, columns, 3, 5, &need));
    space->need += need;
    return quern_merkle_tree(hasher, slot(space, 0, 64 * sizeof(quern_hash)), columns, 3);
}

static quern_status blake2s_tree(struct workspace *space) {
    return tree_with(space, QUERN_BLAKE2S);
}

static quern_status poseidon252_tree(struct workspace *space) {
    return tree_with(space, QUERN_POSEIDON252);
}

static quern_status stream(struct workspace *space) {
    const quern_secure_column columns = four(space, 0, COLUMN_BYTES);
    quern_hash *hashes = (quern_hash *)space->host;
    QN_TRY(
        quern_merkle_stream_need(QUERN_BLAKE2S_M31, columns.coordinates, 4, LOG_ROWS, QUERIES, &space->need));
    return quern_merkle_stream(space->context, QUERN_BLAKE2S_M31, hashes, hashes + 1, columns.coordinates, 4,
                               LOG_ROWS, queries, QUERIES);
}

static quern_status read_rows(struct workspace *space) {
    state_need(space, (4 * sizeof(uint32_t) + 8) * QUERIES + 4 * (uint64_t)16);
    return quern_merkle_read_rows(space->host, four(space, 0, COLUMN_BYTES).coordinates, 4, LOG_ROWS, queries,
                                  QUERIES);
}

static quern_status read_nodes(struct workspace *space) {
    state_need(space, (sizeof(quern_hash) + 8) * QUERIES);
    return quern_merkle_read_nodes((quern_hash *)space->host, space->slots[0], queries, QUERIES);
}

static quern_status chains(struct workspace *space) {
    const quern_segment segments[] = {{0, 30}, {7, 3}};
    state_need(space, sizeof segments);
    return quern_poseidon252_chains(slot(space, 0, 2 * sizeof(quern_hash)), space->slots[1], QUERN_CHAIN_M31,
                                    segments, 2, 2);
}

static quern_status grind(struct workspace *space) {
    uint64_t nonce;
    state_need(space, 17 << 10);
    QN_TRY(quern_grind(space->context, QUERN_BLAKE2S, &(quern_hash){{1}}, 6, &nonce));
    memcpy(space->host, &nonce, sizeof nonce);
    return QUERN_OK;
}

static quern_status mle_fold(struct workspace *space) {
    return quern_mle_fold(slot(space, 0, SLOT_BYTES / 2), space->slots[1], number);
}

static quern_status eq_table(struct workspace *space) {
    return quern_mle_eq_table(slot(space, 0, 64), (quern_qm31[]){point.x, point.y}, 2, number);
}

static quern_status gkr_layer(struct workspace *space) {
    const quern_gkr_layer next = {QUERN_GKR_LOGUP_GENERIC, slot(space, 0, SLOT_BYTES / 2),
                                  slot(space, 1, SLOT_BYTES / 2)};
    return quern_gkr_next_layer(&next, &(quern_gkr_layer){next.kind, space->slots[2], space->slots[3]});
}

static quern_status gkr_round(struct workspace *space) {
    const quern_gkr_layer layer = {QUERN_GKR_LOGUP_GENERIC, space->slots[0], space->slots[1]};
    space->need += QUERN_GKR_ROUND_NEED;
    return quern_gkr_round_sums((quern_qm31 *)space->host, &layer, space->slots[2], number);
}

static quern_status ntt(struct workspace *space) {
    const quern_slice values = space->slots[0];
    const quern_fr shift = quern_fr_of(3);
    quern_ntt_domain *domain;
    state_need(space, quern_ntt_domain_need(LOG_ROWS));
    state_need(space, 1024);
    QN_TRY(quern_fr_from_integers(values, values));
    QN_TRY(quern_ntt_domain_create(space->context, LOG_ROWS, quern_fr_root_of_unity(5, LOG_ROWS), &domain));
    const quern_status status = quern_ntt_forward(domain, &values, &values, 1, &shift, QUERN_NTT_NATURAL);
    quern_ntt_domain_destroy(domain);
    return status;
}

static quern_status divide(struct workspace *space) {
    state_need(space, quern_fr_scan_need(SLOT_BYTES / sizeof(quern_fr)));
    QN_TRY(quern_fr_from_integers(space->slots[0], space->slots[1]));
    return quern_fr_divide(space->slots[0], NULL, space->slots[0], quern_fr_of(3));
}

static quern_status msm(struct workspace *space) {
    const quern_g1 bases[2] = {quern_g1_generator(), quern_g1_generator()};
    const quern_slice points = slot(space, 1, sizeof bases);
    quern_g1 sum;
    state_need(space, quern_msm_need(space->context, 2, 1));
    QN_TRY(quern_buffer_write(points.buffer, points.offset, bases, sizeof bases, NULL));
    QN_TRY(quern_msm(&sum, points, 1, slot(space, 0, 2 * sizeof(quern_fr)), QUERN_SCALARS_INTEGERS));
    memcpy(space->host, &sum, sizeof sum);
    return QUERN_OK;
}

static quern_status msm_g2(struct workspace *space) {
    const quern_g2 bases[2] = {quern_g2_generator(), quern_g2_generator()};
    const quern_slice points = slot(space, 1, sizeof bases);
    quern_g2 sum;
    state_need(space, quern_msm_g2_need(space->context, 2, 1));
    QN_TRY(quern_buffer_write(points.buffer, points.offset, bases, sizeof bases, NULL));
    QN_TRY(quern_msm_g2(&sum, points, 1, slot(space, 0, 2 * sizeof(quern_fr)), QUERN_SCALARS_INTEGERS));
    memcpy(space->host, &sum, sizeof sum);
    return QUERN_OK;
}

static quern_status msm_host(struct workspace *space) {
    const quern_bls12_381_g1 bases[2] = {quern_bls12_381_g1_generator(), quern_bls12_381_g1_generator()};
    const quern_bls12_381_fr scalars[2] = {quern_bls12_381_fr_of(3), quern_bls12_381_fr_of(1000)};
    quern_bls12_381_g1 sum;
    state_need(space, quern_bls12_381_msm_need(space->context, 2, 1));
    state_need(space, sizeof bases);
    state_need(space, sizeof scalars);
    QN_TRY(quern_bls12_381_msm_host(space->context, &sum, bases, scalars, 2, QUERN_SCALARS_FR));
    memcpy(space->host, &sum, sizeof sum);
    return QUERN_OK;
}

static quern_status ntt_host(struct workspace *space) {
    quern_bls12_381_fr elements[4] = {quern_bls12_381_fr_of(3), quern_bls12_381_fr_of(1000)};
    state_need(space, quern_bls12_381_ntt_domain_need(2));
    state_need(space, sizeof elements);
    QN_TRY(quern_bls12_381_ntt_inverse_host(space->context, elements, 2,
                                            quern_bls12_381_fr_root_of_unity(7, 2), NULL, QUERN_NTT_NATURAL));
    memcpy(space->host, elements, sizeof elements);
    return QUERN_OK;
}

static quern_status babybear_ntt(struct workspace *space) {
    const uint32_t coefficients[] = {1, QUERN_BABYBEAR_P - 1, 3}, shift = 5;
    const quern_slice values = slot(space, 0, COLUMN_BYTES), polynomial = slot(space, 1, sizeof coefficients);
    quern_ntt_domain *domain;
    state_need(space, quern_babybear_ntt_domain_need(LOG_ROWS));
    state_need(space, 512);
    QN_TRY(quern_buffer_write(polynomial.buffer, polynomial.offset, coefficients, sizeof coefficients, NULL));
    QN_TRY(quern_babybear_ntt_domain_create(space->context, LOG_ROWS, quern_babybear_root_of_unity(LOG_ROWS),
                                            &domain));
    const quern_status status =
        quern_babybear_ntt_forward(domain, &values, &polynomial, 1, &shift, QUERN_NTT_NATURAL);
    quern_ntt_domain_destroy(domain);
    return status;
}

const struct slice_job slice_jobs[] = {
    {"evaluate", evaluate},
    {"interpolate", interpolate},
    {"reverse", reverse},
    {"invert", invert},
    {"multiply", multiply},
    {"to_columns", to_columns},
    {"evaluate_at", evaluate_at},
    {"weights", weights},
    {"evaluate_weighted", evaluate_weighted},
    {"fri_fold", fri_fold},
    {"fold_on_coset", fold_on_coset},
    {"evaluate_on_coset", evaluate_on_coset},
    {"mixed_layer", mixed_layer},
    {"tree_of_leaves", tree_of_leaves},
    {"stream_leaves", stream_leaves},
    {"decompose", decompose},
    {"numerators", numerators},
    {"combine", combine},
    {"accumulate", accumulate},
    {"constraints", constraints},
    {"logup_trace", logup_trace},
    {"logup_constraints", logup_constraints},
    {"blake2s_tree", blake2s_tree},
    {"poseidon252_tree", poseidon252_tree},
    {"stream", stream},
    {"read_rows", read_rows},
    {"read_nodes", read_nodes},
    {"chains", chains},
    {"grind", grind},
    {"mle_fold", mle_fold},
    {"eq_table", eq_table},
    {"gkr_layer", gkr_layer},
    {"gkr_round", gkr_round},
    {"ntt", ntt},
    {"divide", divide},
    {"msm", msm},
    {"msm_g2", msm_g2},
    {"msm_host", msm_host},
    {"ntt_host", ntt_host},
    {"babybear_ntt", babybear_ntt},
    {0},
};
