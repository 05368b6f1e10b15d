/* The prover of Groth, "On the Size of Pairing-based Non-interactive Arguments" (eprint 2016/260), as
 * snarkjs's keys need it. With the witness w, the blinders r and s, and <x, P> for an MSM:
 *
 *   A = alpha + <w, A> + r delta
 *   B = beta + <w, B2> + s delta
 *   C = <w, C> + <h, H> + s A + r (beta + <w, B1>)
 *
 * The last is the paper's s A + r B - r s delta, with B in G1. The key's H is made for h = a b - c on a coset
 * of the rows, undivided. The key has no matrix for c, so that is a b on the rows, whatever the witness, and
 * only verifying the proof shows whether the witness satisfies the circuit. */
#include "algebra/blinding.h"
#include "algebra/combine.h"
#include "algebra/ntt/ntt.h"
#include "algebra/poly/bounds.h"
#include "workloads/groth16/key.h"

#include <stdlib.h>

/* One proof in the making. It is wiped at the end, with all that it owns. */
struct prover {
    const quern_groth16_key *key;
    quern_groth16_witness witness;
    void *witness_copy;            /* in a team, of one that is in a file */
    quern_groth16_signal *signals; /* the constant 1, and the public signals */
    quern_buffer *values, *vectors, *h;
    u256 blinders[2];            /* s and r, as integers */
    qn_point a, b;               /* XYZZ, so far */
    qn_point sums[QN_BASES];     /* affine */
    qn_point (*ranks)[QN_BASES]; /* those of each rank */
    qn_gt statement;
    quern_groth16_proof proof;
};

enum { S, R };

static void drop(quern_buffer **buffer) {
    quern_buffer_destroy(*buffer);
    *buffer = NULL;
}

/* Refuses ranks whose witnesses differ. */
static quern_status compare_ranks(struct prover *prover) {
    quern_context *context = prover->key->context;
    quern_groth16_witness *witness = &prover->witness;
    const uint64_t bytes = witness->count * sizeof(u256);
    QN_TRY(qn_lent_load(context->threads, &witness->values, bytes, &prover->witness_copy));
    const quern_team_input inputs[] = {
        {"the witness's form", &witness->are_integers, sizeof witness->are_integers},
        {"the witness's values", witness->values, bytes}};
    return quern_team_compare(context, inputs, QN_COUNT(inputs));
}

/* Puts the witness on the device, checks it, and takes the public signals from there. */
static quern_status load_witness(struct prover *prover) {
    const quern_groth16_vkey *vkey = prover->key->vkey;
    const struct qn_field *field = vkey->curve->fr;
    const uint64_t count = prover->witness.count, signals = vkey->info.publics + (uint64_t)1;
    uint64_t large;
    QN_TRY(quern_buffer_create(prover->key->context, count * sizeof(u256), &prover->values));
    QN_TRY(qn_lent_write(prover->values, prover->witness.values, count * sizeof(u256)));
    QN_TRY(qn_find_large(field, qn_whole(prover->values), field->modulus(), &large));
    QN_REQUIRE(large == count, "value %" PRIu64 " of the witness is not below the field's prime", large);
    prover->signals = malloc(signals * sizeof *prover->signals);
    QN_ALLOCATED(prover->signals);
    QN_TRY(quern_buffer_read(prover->values, 0, prover->signals, signals * sizeof *prover->signals, NULL));
    for (uint64_t i = 0; i < signals && !prover->witness.are_integers; i++) {
        const u256 integer = field->to_integer(qn_integer_at(prover->signals, i));
        memcpy(&prover->signals[i], &integer, sizeof integer);
    }
    QN_REQUIRE(u256_equal(qn_integer_at(prover->signals, 0), u256_small(1)),
               "the witness does not start with 1%s",
               prover->witness.are_integers ? "" : " in Montgomery form");
    return QUERN_OK;
}

/* Starts the device on h. The inverse transform also shifts to the coset, which saves a product. */
static quern_status make_quotient(struct prover *prover) {
    const quern_groth16_key *key = prover->key;
    const struct qn_field *field = key->vkey->curve->fr;
    const uint64_t bytes = qn_scalar_count(key->vkey, QN_H) * sizeof(u256);
    QN_TRY(quern_buffer_create(key->context, 3 * bytes, &prover->vectors));
    const quern_slice all = qn_whole(prover->vectors);
    quern_slice each[3];
    for (size_t k = 0; k < QN_COUNT(each); k++)
        each[k] = (quern_slice){all.buffer, k * bytes, bytes};
    QN_TRY(qn_matrix_apply(key, all, qn_whole(prover->values)));
    QN_TRY(qn_rows_multiply(key->rows, all));
    QN_TRY(qn_ntt(field, key->domain, QN_INVERSE, each, each, 3, &key->inverse_shift, QUERN_NTT_REVERSED));
    QN_TRY(qn_ntt(field, key->domain, QN_FORWARD, each, each, 3, NULL, QUERN_NTT_REVERSED));
    QN_TRY(quern_buffer_create(key->context, bytes, &prover->h));
    QN_TRY(qn_rows_subtract(key->rows, qn_whole(prover->h), all, prover->witness.are_integers));
    drop(&prover->vectors);
    return QUERN_OK;
}

/* The host's work that needs no MSM, in two parts. It is done while a card makes h. */
static void prepare_part(void *user, uint64_t part, uint64_t end, unsigned thread) {
    (void)end, (void)thread;
    struct prover *prover = user;
    const quern_groth16_vkey *vkey = prover->key->vkey;
    if (part == 0) {
        qn_groth16_statement(vkey, prover->signals + 1, &prover->statement);
        return;
    }
    prover->a = qn_curve_multiple(vkey->curve->g1, &prover->key->delta_in_g1, prover->blinders[R]);
    prover->b = qn_curve_multiple(vkey->curve->g2, &vkey->delta, prover->blinders[S]);
    vkey->curve->g1->add_affine(&prover->a, &vkey->alpha);
    vkey->curve->g2->add_affine(&prover->b, &vkey->beta);
}

/* Makes this rank's five MSMs. Its lists for the witness are all empty, or none is. */
static quern_status make_sums(struct prover *prover) {
    const quern_groth16_key *key = prover->key;
    struct qn_msm_input inputs[QN_BASES];
    const unsigned first = key->bases[QN_A].points ? QN_A : QN_H,
                   end = key->bases[QN_H].points ? QN_BASES : QN_H;
    for (enum qn_bases k = first; k < end; k++) {
        const struct qn_base_table *table = &key->bases[k];
        inputs[k] = (struct qn_msm_input){
            qn_group_of(key->vkey, k),
            qn_whole(table->points),
            table->copies,
            {k == QN_H ? prover->h : prover->values, table->share.first * sizeof(u256),
             table->share.count * sizeof(u256)},
            k == QN_H || prover->witness.are_integers ? QUERN_SCALARS_INTEGERS : QUERN_SCALARS_FR};
    }
    const quern_status status =
        first < end ? qn_msm_batch(prover->sums + first, inputs + first, end - first) : QUERN_OK;
    drop(&prover->values);
    drop(&prover->h);
    qn_secrets_wipe(key->context); /* while the host verifies */
    return status == QUERN_INVALID ? qn_fail(status, "the key is damaged: %s", quern_error()) : status;
}

/* Collective. Adds up the ranks' sums. */
static quern_status add_ranks(struct prover *prover) {
    quern_context *context = prover->key->context;
    const unsigned size = quern_team_describe(context).size;
    prover->ranks = calloc(size, sizeof *prover->ranks);
    QN_ALLOCATED(prover->ranks);
    QN_TRY(quern_team_gather(context, prover->ranks, prover->sums, sizeof prover->sums));
    for (enum qn_bases k = 0; k < QN_BASES; k++) {
        const struct qn_curve *group = qn_group_of(prover->key->vkey, k);
        qn_point total = {{0}};
        for (unsigned rank = 0; rank < size; rank++)
            group->add_affine(&total, &prover->ranks[rank][k]);
        group->to_affine(&prover->sums[k], &total);
    }
    return QUERN_OK;
}

/* Puts the proof together, and verifies it. */
static quern_status finish(struct prover *prover) {
    const quern_groth16_key *key = prover->key;
    const struct qn_curve *g1 = key->vkey->curve->g1, *g2 = key->vkey->curve->g2;
    qn_point *sums = prover->sums, blinded, c = {{0}};
    g1->add_affine(&prover->a, &sums[QN_A]);
    g1->to_affine(prover->proof.a, &prover->a);
    g2->add_affine(&prover->b, &sums[QN_B2]);
    g2->to_affine(prover->proof.b, &prover->b);
    /* A, and then beta + <w, B1>, which the blinders multiply. */
    memcpy(&blinded, prover->proof.a, g1->affine_bytes);
    g1->add_affine(&c, &key->beta_in_g1);
    g1->add_affine(&c, &sums[QN_B1]);
    g1->to_affine(blinded.bytes + g1->affine_bytes, &c);
    c = qn_curve_combine(g1, &blinded, prover->blinders, 2);
    explicit_bzero(&blinded, sizeof blinded);
    g1->add_affine(&c, &sums[QN_C]);
    g1->add_affine(&c, &sums[QN_H]);
    g1->to_affine(prover->proof.c, &c);
    QN_REQUIRE(
        qn_groth16_judge(key->vkey, key->context->threads, &prover->proof, &prover->statement) == QUERN_OK,
        "the proof does not verify, so the witness does not satisfy the circuit, or the key is damaged or of "
        "another build of it; 'quern r1cs check circuit.r1cs witness.wtns' tells which");
    return QUERN_OK;
}

/* In a team, rank 0 blinds and verifies the proof. */
static quern_status prove(struct prover *prover) {
    const quern_groth16_key *key = prover->key;
    quern_context *context = key->context;
    const bool leads = !key->is_shared || quern_team_describe(context).rank == 0;
    if (key->is_shared)
        QN_TRY(compare_ranks(prover));
    QN_TRY(qn_progress(context, "loading the witness", 0));
    QN_TRY(load_witness(prover));
    QN_TRY(qn_progress(context, "making the quotient", 0.03));
    if (key->bases[QN_H].points)
        QN_TRY(make_quotient(prover));
    if (leads) {
        QN_TRY(qn_draw_blinders(key->vkey->curve->fr, prover->blinders, QN_COUNT(prover->blinders)));
        qn_parallel_for(context->threads, 2, 1, prepare_part, prover);
    }
    qn_secrets_wipe(context); /* while a card is busy with h */
    QN_TRY(qn_progress(context, "committing", 0.15));
    QN_TRY(make_sums(prover));
    if (key->is_shared)
        QN_TRY(add_ranks(prover));
    if (leads)
        QN_TRY(finish(prover));
    return key->is_shared ? quern_team_broadcast(context, 0, &prover->proof, sizeof prover->proof) : QUERN_OK;
}

static void wipe_and_free(void *memory, size_t bytes) {
    if (memory)
        explicit_bzero(memory, bytes);
    free(memory);
}

static void release(struct prover *prover) {
    drop(&prover->values);
    drop(&prover->vectors);
    drop(&prover->h);
    free(prover->signals);
    wipe_and_free(prover->witness_copy, prover->witness.count * sizeof(u256));
    wipe_and_free(prover->ranks, quern_team_describe(prover->key->context).size * sizeof *prover->ranks);
    explicit_bzero(prover, sizeof *prover);
}

struct request {
    const quern_groth16_key *key;
    const quern_groth16_witness *witness;
    quern_groth16_signal *publics;
    quern_groth16_proof *proof;
};

/* One rank's part in a proof; without a team, all of it. */
static quern_status take_part(quern_context *context, void *user) {
    const struct request *request = user;
    const quern_groth16_witness *witness = request->witness;
    const quern_groth16_info *info = &request->key->vkey->info;
    QN_REQUIRE(witness && witness->values && request->proof, "quern_groth16_prove got a NULL argument");
    QN_REQUIRE(witness->count == info->variables,
               "the witness has %" PRIu64 " values, but the key needs %u: it is of another circuit",
               witness->count, info->variables);
    struct prover prover = {.key = request->key, .witness = *witness};
    qn_secrets_begin(context);
    const quern_status status = prove(&prover);
    if (status == QUERN_OK)
        *request->proof = prover.proof;
    if (status == QUERN_OK && request->publics)
        memcpy(request->publics, prover.signals + 1, info->publics * sizeof *prover.signals);
    release(&prover);
    qn_secrets_end(context);
    return status;
}

quern_status quern_groth16_prove(quern_groth16_key *key, const quern_groth16_witness *witness,
                                 quern_groth16_signal *publics, quern_groth16_proof *proof) {
    QN_OBSERVE_OF(key);
    QN_REQUIRE(key, "quern_groth16_prove got a NULL argument");
    /* The other arguments are refused within the job, which tells the other ranks. */
    struct request request = {key, witness, publics, proof};
    return key->is_shared ? quern_team_run(key->context, take_part, &request)
                          : take_part(key->context, &request);
}
