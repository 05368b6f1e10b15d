/* Makes a key: decides which points a rank holds, where they lie, and whether their multiples are kept. */
#include "workloads/groth16/key.h"

#include "algebra/bn254/vector.h"
#include "algebra/ntt/ntt.h"
#include "runtime/team/team.h"

#include <math.h>
#include <stdlib.h>

/* Device memory, in bytes. */
struct needs {
    uint64_t proof; /* the witness, the twiddles, and a, b, c and h, whose room the MSMs then use */
    uint64_t terms, points;
};

static struct needs needs_of(const quern_groth16_zkey *zkey, const struct qn_base_table bases[QN_BASES]) {
    enum { SMALL_SCRATCH_BYTES = 4 << 20 };
    const quern_groth16_vkey *vkey = zkey->vkey;
    struct needs needs = {.proof = vkey->info.variables * sizeof(u256) + SMALL_SCRATCH_BYTES};
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        needs.points += bases[k].share.count * qn_group_of(vkey, k)->affine_bytes;
    if (bases[QN_H].share.count) {
        const uint64_t vector = qn_scalar_count(vkey, QN_H) * sizeof(u256);
        needs.proof += qn_ntt_domain_need(vkey->curve->fr, vkey->info.log_size) + 3 * vector +
                       qn_max(vector, qn_matrix_need(zkey->term_count));
        needs.terms = zkey->term_count * sizeof(groth16_term);
    }
    return needs;
}

static void take_all(const quern_groth16_vkey *vkey, struct qn_base_table bases[QN_BASES]) {
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        bases[k] = (struct qn_base_table){.share = {0, qn_scalar_count(vkey, k)}, .copies = 1};
}

uint64_t quern_groth16_need(const quern_groth16_zkey *zkey) {
    if (!zkey)
        return 0;
    struct qn_base_table bases[QN_BASES];
    take_all(zkey->vkey, bases);
    const struct needs needs = needs_of(zkey, bases);
    return needs.proof + needs.terms + needs.points;
}

/* Collective. Each rank that has a share of H makes the whole quotient, which is a sixth of a proof, so only
 * ranks that are at least half as fast as the fastest get one. */
static quern_status take_shares(quern_groth16_key *key) {
    const quern_team_info team = quern_team_describe(key->context);
    const double *rates;
    QN_TRY(qn_team_rates(key->context, qn_msm_probe, &rates));
    double fastest = 0, *fast = malloc(team.size * sizeof *fast);
    QN_ALLOCATED(fast);
    for (unsigned rank = 0; rank < team.size; rank++)
        fastest = fmax(fastest, rates[rank]);
    for (unsigned rank = 0; rank < team.size; rank++)
        fast[rank] = rates[rank] >= fastest / 2 ? rates[rank] : 0;
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        key->bases[k].share =
            qn_share_of(k == QN_H ? fast : rates, team.size, team.rank, qn_scalar_count(key->vkey, k));
    free(fast);
    return QUERN_OK;
}

/* Gives lists `first` to `last`, which share their scalars, precomputed copies if those fit the room. */
static void plan_copies(quern_groth16_key *key, enum qn_bases first, enum qn_bases last, uint64_t *room) {
    const uint64_t count = key->bases[first].share.count;
    const unsigned copies = qn_msm_copies(key->vkey->curve->g1, key->context, count);
    uint64_t bytes = 0;
    for (enum qn_bases k = first; k <= last; k++)
        bytes += copies * count * qn_group_of(key->vkey, k)->affine_bytes;
    const uint64_t largest = copies * count * qn_group_of(key->vkey, last)->affine_bytes;
    if (bytes > *room || largest > key->context->facts.info.largest_buffer)
        return;
    *room -= bytes;
    for (enum qn_bases k = first; k <= last; k++)
        key->bases[k].copies = copies;
}

/* Copies take at most half of the memory that the key and a proof at full speed leave. H is the first to get
 * them, as its scalars are always long. */
static quern_status plan_all_copies(quern_groth16_key *key, uint64_t need) {
    struct qn_msm_input inputs[QN_BASES];
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        inputs[k] = (struct qn_msm_input){.curve = qn_group_of(key->vkey, k),
                                          .copies = 1,
                                          .scalars.bytes = key->bases[k].share.count * sizeof(u256)};
    quern_memory_stats stats;
    QN_TRY(quern_context_memory(key->context, &stats));
    need += qn_msm_batch_need(key->context, inputs, QN_BASES);
    uint64_t room = (stats.available - qn_min(need, stats.available)) / 2;
    plan_copies(key, QN_H, QN_H, &room);
    plan_copies(key, QN_A, QN_B2, &room);
    return QUERN_OK;
}

static quern_status create(const quern_groth16_key *key, bool fits, uint64_t bytes, quern_buffer **buffer) {
    return (fits ? quern_buffer_create : qn_buffer_create_away)(key->context, bytes, buffer);
}

/* Replaces a list's points with the table of their copies. */
static quern_status precompute(const struct qn_curve *group, struct qn_base_table *table) {
    quern_buffer *plain = table->points;
    table->points = NULL;
    quern_status status = quern_buffer_create(qn_buffer_context(plain),
                                              table->copies * quern_buffer_bytes(plain), &table->points);
    if (status == QUERN_OK)
        status = qn_msm_precompute(group, qn_whole(table->points), table->copies, qn_whole(plain));
    quern_buffer_destroy(plain);
    return status;
}

/* Points at infinity stand in for those that the zkey lacks, so that lists which share their scalars can
 * share the sorting of them. */
static quern_status load_bases(quern_groth16_key *key, const quern_groth16_zkey *zkey, enum qn_bases which,
                               bool fits) {
    struct qn_base_table *table = &key->bases[which];
    const struct qn_curve *group = qn_group_of(key->vkey, which);
    const uint64_t each = group->affine_bytes, missing = qn_missing_bases(key->vkey, which),
                   first = qn_max(table->share.first, missing),
                   padding = qn_min(first - table->share.first, table->share.count);
    if (!table->share.count)
        return QUERN_OK;
    QN_TRY(create(key, fits, table->share.count * each, &table->points));
    QN_TRY(quern_buffer_fill(table->points, 0, 0, padding * each, NULL));
    QN_TRY(qn_lent_write_slice(
        (quern_slice){table->points, padding * each, (table->share.count - padding) * each},
        (const char *)zkey->bases[which] + (first - missing) * each));
    return table->copies > 1 ? precompute(group, table) : QUERN_OK;
}

static quern_status load_rows(quern_groth16_key *key, const quern_groth16_zkey *zkey, bool fits) {
    const struct qn_field *field = key->vkey->curve->fr;
    const unsigned log_size = key->vkey->info.log_size;
    const u256 shift = qn_field_root(field, field->generator, log_size + 1), omega = field->mul(shift, shift);
    key->inverse_shift = qn_field_inverse(field, shift);
    key->part_bytes = qn_matrix_part_bytes(log_size, fits);
    QN_TRY(qn_ntt_domain_create(field, key->context, log_size, &omega, &key->domain));
    QN_TRY(create(key, fits, zkey->term_count * sizeof(groth16_term), &key->terms));
    return qn_matrix_load(key, zkey);
}

/* The points are the first to wait on the host: a stretch of them crosses in less time than its MSM takes. */
static quern_status load(quern_groth16_key *key, const quern_groth16_zkey *zkey, quern_groth16_use use) {
    static const char stage[] = "loading the key";
    const struct needs needs = needs_of(zkey, key->bases);
    struct qn_site *site = qn_job_site(key->job);
    bool points_fit, terms_fit = true;
    QN_TRY(qn_progress(key->context, stage, 0));
    QN_TRY(qn_site_fits(site, needs.proof + needs.terms + needs.points, "its key's points", &points_fit));
    if (!points_fit)
        QN_TRY(qn_site_fits(site, needs.proof + needs.terms, "its whole key", &terms_fit));
    /* On a CPU, making the copies takes as long as they save in hundreds of proofs. */
    if (points_fit && use == QUERN_GROTH16_MANY_PROOFS && key->context->facts.info.is_gpu)
        QN_TRY(plan_all_copies(key, needs.proof + needs.terms + needs.points));
    if (key->bases[QN_H].share.count)
        QN_TRY(load_rows(key, zkey, terms_fit));
    for (enum qn_bases k = 0; k < QN_BASES; k++) {
        QN_TRY(qn_progress(key->context, stage, (k + 1.0) / (QN_BASES + 1)));
        QN_TRY(load_bases(key, zkey, k, points_fit));
    }
    return quern_context_wait(key->context);
}

/* A verification key stands for the whole: each proof is verified against it. */
static quern_status compare_ranks(quern_context *context, const quern_groth16_vkey *vkey) {
    const quern_team_input inputs[] = {{"the key's curve or size", &vkey->info, sizeof vkey->info},
                                       {"the key's contributions", &vkey->delta, sizeof vkey->delta},
                                       {"the key's circuit", vkey->ic, qn_ic_bytes(vkey)}};
    return quern_team_compare(context, inputs, QN_COUNT(inputs));
}

struct request {
    const quern_groth16_zkey *zkey;
    quern_groth16_use use;
    bool is_shared;
    quern_groth16_key *key;
};

/* One rank's part in making a key; without a team, all of it. */
static quern_status take_part(quern_context *context, void *user) {
    struct request *request = user;
    const quern_groth16_zkey *zkey = request->zkey;
    QN_REQUIRE(context && zkey, "making a key got a NULL argument");
    QN_REQUIRE((unsigned)request->use <= QUERN_GROTH16_ONE_PROOF, "a key is for many proofs or for one");
    quern_groth16_key *key = request->key = malloc(sizeof *key);
    QN_ALLOCATED(key);
    *key = (quern_groth16_key){.context = context,
                               .is_shared = request->is_shared,
                               .beta_in_g1 = zkey->beta_in_g1,
                               .delta_in_g1 = zkey->delta_in_g1,
                               .rows = qn_groth16_rows_of(zkey->vkey->curve)};
    QN_TRY(quern_groth16_vkey_copy(zkey->vkey, &key->vkey));
    take_all(key->vkey, key->bases);
    if (key->is_shared) {
        QN_TRY(compare_ranks(context, key->vkey));
        QN_TRY(take_shares(key));
    }
    QN_TRY(qn_job_create(context, &(struct qn_job_kind){.name = "Groth16 prover", .test = key->rows->test},
                         &key->job));
    return load(key, zkey, request->use);
}

/* A NULL is refused within the team's job, which tells the other ranks. */
static quern_status make_key(quern_context *context, struct request request, quern_groth16_key **key) {
    request.zkey = key ? request.zkey : NULL;
    const quern_status status =
        request.is_shared ? quern_team_run(context, take_part, &request) : take_part(context, &request);
    if (status != QUERN_OK)
        quern_groth16_key_destroy(request.key);
    if (key)
        *key = status == QUERN_OK ? request.key : NULL;
    return status;
}

quern_status quern_groth16_key_create(quern_context *context, const quern_groth16_zkey *zkey,
                                      quern_groth16_use use, quern_groth16_key **key) {
    QN_OBSERVE(context);
    return make_key(context, (struct request){.zkey = zkey, .use = use}, key);
}

quern_status quern_groth16_key_create_shared(quern_context *context, const quern_groth16_zkey *zkey,
                                             quern_groth16_use use, quern_groth16_key **key) {
    QN_OBSERVE(context);
    const bool is_shared = context && quern_team_describe(context).size > 1;
    return make_key(context, (struct request){.zkey = zkey, .use = use, .is_shared = is_shared}, key);
}

void quern_groth16_key_destroy(quern_groth16_key *key) {
    if (!key)
        return;
    qn_job_destroy(key->job);
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        quern_buffer_destroy(key->bases[k].points);
    quern_buffer_destroy(key->terms);
    quern_ntt_domain_destroy(key->domain);
    quern_groth16_vkey_destroy(key->vkey);
    free(key);
}

const quern_groth16_vkey *quern_groth16_key_vkey(const quern_groth16_key *key) {
    return key ? key->vkey : NULL;
}
