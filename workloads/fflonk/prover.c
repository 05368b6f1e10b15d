/* The prover's five rounds. C0, C1 and C2 each combine m polynomials as the sum of X^j f_j(X^m), and Z0, Z1
 * and Z2 are polynomials in X^m. So a combination is divided part by part, by recurrence. */
#include "workloads/fflonk/prover.h"

#include <stdlib.h>

enum { COMBINATIONS = 3 };

/* The polynomials that C0, C1 or C2 interleaves. */
struct combination {
    unsigned count;
    unsigned parts[QN_KEY_POLYNOMIALS + 1]; /* and then QN_NO_POLYNOMIAL */
};

static struct combination combination_of(const struct qn_prover *prover, unsigned index) {
    if (index == 0)
        return (struct combination){8,
                                    {QUERN_FFLONK_QL, QUERN_FFLONK_QR, QUERN_FFLONK_QO, QUERN_FFLONK_QM,
                                     QUERN_FFLONK_QC, QUERN_FFLONK_S1, QUERN_FFLONK_S2, QUERN_FFLONK_S3,
                                     QN_NO_POLYNOMIAL}};
    if (index == 1)
        return (struct combination){
            4, {QUERN_FFLONK_A, QUERN_FFLONK_B, QUERN_FFLONK_C, QN_T0, QN_NO_POLYNOMIAL}};
    struct combination c2 = {3, {QUERN_FFLONK_Z, QN_T2, QN_T2, QN_NO_POLYNOMIAL}};
    c2.parts[prover->key->dialect->t1_place] = QN_T1;
    return c2;
}

/* How many parts are combined in one pass. A pass over fewer than all wastes bandwidth, but needs only those
 * on the device. */
static unsigned parts_at_once(const struct qn_prover *prover, struct combination c) {
    return prover->key->roomy ? c.count : 1;
}

static quern_status get_parts(struct qn_prover *prover, struct combination c, unsigned first,
                              quern_slice *parts) {
    for (unsigned j = 0; j < parts_at_once(prover, c); j++)
        QN_TRY(qn_coefficients(prover, c.parts[first + j], c.parts[first + j + 1], &parts[j]));
    return QUERN_OK;
}

/* Adds factor * X^(first + j) * parts[j](X^count) to prover->combined, which it makes if there is none. */
static quern_status add_parts(struct qn_prover *prover, struct combination c, unsigned first,
                              const quern_slice *parts, quern_fr factor) {
    const uint64_t length = QN_POWERS_PER_ROW * prover->key->n;
    const enum qn_access access = prover->combined ? QN_UPDATE : QN_WRITE;
    if (!prover->combined)
        QN_TRY(qn_vector_create(prover->key, length, &prover->combined));
    return qn_poly_interleave(&qn_bn254_fr, access,
                              qn_elements(qn_whole(prover->combined), first, length - first), c.count, parts,
                              parts_at_once(prover, c), &factor);
}

/* Adds factor * C_index. */
static quern_status add_combination(struct qn_prover *prover, unsigned index, quern_fr factor) {
    const struct combination c = combination_of(prover, index);
    for (unsigned first = 0; first < c.count; first += parts_at_once(prover, c)) {
        quern_slice parts[MOST_PARTS];
        QN_TRY(get_parts(prover, c, first, parts));
        QN_TRY(add_parts(prover, c, first, parts, factor));
    }
    return QUERN_OK;
}

/* Replaces parts of C_index with their quotients, in prover->work. `remainders` may be NULL; it gets each
 * part's value at xi. */
static quern_status divide_parts(struct qn_prover *prover, unsigned index, quern_slice *parts, unsigned count,
                                 quern_fr *remainders) {
    const quern_fr xi = prover->protocol.xi;
    uint64_t offsets[MOST_PARTS + 1] = {0};
    for (unsigned j = 0; j < count; j++)
        offsets[j + 1] = offsets[j] + qn_packed_offset(parts[j].bytes);
    /* Between commitments, the memory that the MSMs work in is idle. */
    QN_TRY((prover->key->roomy ? qn_workspace_create : quern_buffer_create)(prover->key->context,
                                                                            offsets[count], &prover->work));
    for (unsigned j = 0; j < count; j++) {
        const quern_slice quotient = {prover->work, offsets[j], parts[j].bytes};
        QN_TRY(quern_fr_divide(quotient, remainders ? &remainders[j] : NULL, parts[j], xi));
        if (index == 2)
            QN_TRY(quern_fr_divide(quotient, NULL, quotient, quern_fr_mul(xi, prover->key->omega)));
        parts[j] = quotient;
    }
    return QUERN_OK;
}

/* Adds factor * (C_index - r_index) / Z_index. `remainders` is as above. */
static quern_status add_quotient(struct qn_prover *prover, unsigned index, quern_fr factor,
                                 quern_fr *remainders) {
    const struct combination c = combination_of(prover, index);
    const unsigned count = parts_at_once(prover, c);
    for (unsigned first = 0; first < c.count; first += count) {
        quern_slice parts[MOST_PARTS];
        QN_TRY(get_parts(prover, c, first, parts));
        QN_TRY(divide_parts(prover, index, parts, count, remainders ? remainders + first : NULL));
        QN_TRY(add_parts(prover, c, first, parts, factor));
        qn_vector_drop(&prover->work);
    }
    qn_stop_feeding(prover);
    return QUERN_OK;
}

static quern_status report_commitment(const struct qn_prover *prover, unsigned commitment) {
    static const struct {
        const char *name;
        double done;
    } stages[QN_COMMITMENTS] = {{"committing to the wires", 0.1},
                                {"committing to the running product", 0.32},
                                {"committing to the opening", 0.5},
                                {"committing to its check", 0.75}};
    return qn_progress(prover->key->context, stages[commitment].name, stages[commitment].done);
}

/* Commits to prover->combined. */
static quern_status commit(struct qn_prover *prover, unsigned commitment, quern_g1 *point) {
    qn_stop_feeding(prover);
    QN_TRY(report_commitment(prover, commitment));
    return qn_commit(prover, commitment, point);
}

/* Commits to C1 or C2. The MSM drops the zeros between the parts' coefficients. */
static quern_status commit_to_combination(struct qn_prover *prover, unsigned index, quern_g1 *point) {
    if (index == 2 && qn_folding_pays(prover->key)) {
        QN_TRY(report_commitment(prover, index - 1));
        QN_TRY(qn_commit_folded(prover, point));
    } else {
        QN_TRY(add_combination(prover, index, quern_fr_of(1)));
        QN_TRY(commit(prover, index - 1, point));
    }
    qn_vector_drop(&prover->combined);
    return QUERN_OK;
}

/* Round 1: commits to C1, of the wires and the quotient T0 of the gates. */
static quern_status gates_round(struct qn_prover *prover, quern_fflonk_proof *proof) {
    QN_TRY(qn_progress(prover->key->context, "checking the gates", 0.02));
    QN_TRY(qn_make_t0(prover));
    QN_TRY(commit_to_combination(prover, 1, &proof->c1));
    qn_protocol_after_c1(&prover->protocol, proof);
    return QUERN_OK;
}

/* Round 2: commits to C2, of the running product z and its quotients T1 and T2. */
static quern_status copies_round(struct qn_prover *prover, quern_fflonk_proof *proof) {
    QN_TRY(qn_progress(prover->key->context, "making the running product", 0.25));
    QN_TRY(qn_make_z(prover));
    QN_TRY(qn_make_t1_and_t2(prover));
    QN_TRY(commit_to_combination(prover, 2, &proof->c2));
    qn_protocol_after_c2(&prover->protocol, proof);
    return QUERN_OK;
}

/* Round 3: evaluates the polynomials at xi and xi omega. C0's share of W needs no alpha, and dividing its
 * parts evaluates them. */
static quern_status evaluations_round(struct qn_prover *prover, quern_fflonk_proof *proof) {
    static const unsigned at_next_row[] = {QUERN_FFLONK_Z, QN_T1, QN_T2};
    const quern_fr xi = prover->protocol.xi, next = quern_fr_mul(xi, prover->key->omega);
    QN_TRY(qn_progress(prover->key->context, "evaluating", 0.47));
    QN_TRY(add_quotient(prover, 0, quern_fr_of(1), proof->evaluations));
    for (unsigned k = QUERN_FFLONK_A; k <= QUERN_FFLONK_Z; k++)
        QN_TRY(quern_fr_evaluate(&proof->evaluations[k], qn_whole(prover->polynomials[k]), xi));
    for (unsigned k = 0; k < QN_COUNT(at_next_row); k++)
        QN_TRY(quern_fr_evaluate(&proof->evaluations[QUERN_FFLONK_Z_NEXT + k],
                                 qn_whole(prover->polynomials[at_next_row[k]]), next));
    qn_protocol_after_evaluations(&prover->protocol, proof);
    return QUERN_OK;
}

/* Round 4: commits to W. W is the sum of alpha^i (C_i - r_i) / Z_i. */
static quern_status opening_round(struct qn_prover *prover, quern_fflonk_proof *proof) {
    for (unsigned i = 1; i < COMBINATIONS; i++)
        QN_TRY(add_quotient(prover, i, quern_fr_pow(prover->protocol.alpha, i), NULL));
    QN_TRY(commit(prover, 2, &proof->w));
    qn_protocol_after_w(&prover->protocol, proof);
    return QUERN_OK;
}

/* Round 5: commits to W'. W' is Z0(y) (sum of alpha^i C_i / Z_i(y) - W) / (X - y); the constants r_i(y)
 * change only the remainder. The factor -Z0(y) is left to the commitment. */
static quern_status last_round(struct qn_prover *prover, quern_fflonk_proof *proof) {
    const quern_fr *vanishing = prover->protocol.z;
    const quern_slice sum = qn_whole(prover->combined);
    for (unsigned i = 0; i < COMBINATIONS; i++) {
        const quern_fr weight = quern_fr_pow(prover->protocol.alpha, i);
        QN_TRY(add_combination(prover, i, qn_fr_neg(quern_fr_mul(weight, quern_fr_inverse(vanishing[i])))));
    }
    for (unsigned k = 0; k < QN_POLYNOMIALS; k++)
        qn_vector_drop(&prover->polynomials[k]);
    QN_TRY(quern_fr_divide(sum, NULL, sum, prover->protocol.y));
    QN_TRY(commit(prover, 3, &proof->w_prime));
    qn_vector_drop(&prover->combined);
    qn_secrets_wipe(prover->key->context); /* while the host verifies */
    proof->w_prime = quern_g1_mul(proof->w_prime, qn_fr_neg(vanishing[0]));
    return QUERN_OK;
}

/* Makes a proof, and verifies it. */
static quern_status prove(struct qn_prover *prover, const quern_fflonk_witness *witness,
                          const quern_fflonk_transcript *transcript, quern_fflonk_proof *proof) {
    quern_context *context = prover->key->context;
    QN_TRY(qn_progress(context, "loading the witness", 0));
    QN_TRY(qn_make_wires(prover, witness));
    QN_TRY(qn_protocol_start(&prover->protocol, &prover->key->vkey, prover->publics, transcript));
    QN_TRY(gates_round(prover, proof));
    QN_TRY(copies_round(prover, proof));
    QN_TRY(evaluations_round(prover, proof));
    QN_TRY(opening_round(prover, proof));
    QN_TRY(last_round(prover, proof));
    qn_protocol_hints(&prover->protocol, proof->hints);
    if (!qn_protocol_accepts(&prover->protocol, proof))
        return qn_fail(QUERN_MISMATCH, "the proof does not verify: the key is damaged, or %s made an error",
                       context->facts.info.id);
    return QUERN_OK;
}

static void release(struct qn_prover *prover) {
    qn_stop_feeding(prover);
    for (unsigned k = 0; k < QN_POLYNOMIALS; k++)
        quern_buffer_destroy(prover->polynomials[k]);
    for (unsigned domain = 0; domain < QN_DOMAINS; domain++) {
        for (unsigned k = 0; k < QN_PI; k++) {
            quern_buffer_destroy(prover->values[domain][k]);
            if (k < QN_KEY_POLYNOMIALS)
                qn_values_done(prover, k, domain);
        }
    }
    quern_buffer_destroy(prover->work);
    quern_buffer_destroy(prover->combined);
    free(prover->publics);
    explicit_bzero(prover->blinding, sizeof prover->blinding);
}

struct request {
    quern_fflonk_key *key;
    const quern_fflonk_witness *witness;
    const quern_fflonk_transcript *transcript;
    quern_fflonk_proof proof;
};

/* Refuses ranks whose witnesses differ. Only one rank's witness is proved, but each rank's caller pairs the
 * proof with its own public signals. */
static quern_status compare_ranks(quern_context *context, const struct request *request) {
    const quern_fflonk_witness *witness = request->witness;
    const bool options[] = {witness->are_integers, request->transcript != NULL};
    const quern_team_input inputs[] = {
        {"the witness's form, or the kind of transcript", options, sizeof options},
        {"the witness's public signals", witness->publics, witness->public_count * sizeof(quern_fr)},
        {"the witness's private values", witness->privates, witness->private_count * sizeof(quern_fr)}};
    return quern_team_compare(context, inputs, QN_COUNT(inputs));
}

/* One rank's part in a proof; without a team, all of it. */
static quern_status take_part(quern_context *context, void *user) {
    struct request *request = user;
    quern_fflonk_key *key = request->key;
    QN_REQUIRE(request->witness, "quern_fflonk_prove got a NULL argument");
    QN_TRY(qn_check_witness(key, request->witness));
    if (key->rates)
        QN_TRY(compare_ranks(context, request));
    struct qn_prover prover = {.key = key, .requested = QN_NO_POLYNOMIAL};
    const bool helps = key->rates && quern_team_describe(context).rank != key->proving_rank;
    qn_secrets_begin(context);
    const quern_status status = helps
                                    ? qn_help_to_commit(&prover)
                                    : prove(&prover, request->witness, request->transcript, &request->proof);
    release(&prover);
    qn_secrets_end(context);
    QN_TRY(status);
    key->has_proved = true;
    return key->rates
               ? quern_team_broadcast(context, key->proving_rank, &request->proof, sizeof request->proof)
               : QUERN_OK;
}

quern_status quern_fflonk_prove(quern_fflonk_key *key, const quern_fflonk_witness *witness,
                                const quern_fflonk_transcript *transcript, quern_fflonk_proof *proof) {
    QN_OBSERVE_OF(key);
    QN_REQUIRE(key, "quern_fflonk_prove got a NULL argument");
    /* The other arguments are refused within the job, which tells the other ranks. */
    struct request request = {.key = key, .witness = proof ? witness : NULL, .transcript = transcript};
    QN_TRY(key->rates ? quern_team_run(key->context, take_part, &request)
                      : take_part(key->context, &request));
    if (proof)
        *proof = request.proof;
    return QUERN_OK;
}
