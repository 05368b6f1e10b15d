/* The verifier of Groth, "On the Size of Pairing-based Non-interactive Arguments" (eprint 2016/260). */
#include "algebra/combine.h"
#include "formats/words.h"
#include "workloads/groth16/vkey.h"

/* e(a[0], b[0]) e(a[1], b[1]) */
static void pair_two(const struct qn_pairing_curve *curve, qn_gt *product, const void *const a[2],
                     const void *const b[2]) {
    uint8_t packed_a[2 * 2 * QN_MOST_FQ_BYTES], packed_b[2 * 4 * QN_MOST_FQ_BYTES];
    for (size_t k = 0; k < 2; k++) {
        memcpy(packed_a + k * curve->g1->affine_bytes, a[k], curve->g1->affine_bytes);
        memcpy(packed_b + k * curve->g2->affine_bytes, b[k], curve->g2->affine_bytes);
    }
    curve->pair(product, packed_a, packed_b, 2);
}

void qn_groth16_statement(const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                          qn_gt *statement) {
    const struct qn_curve *g1 = vkey->curve->g1;
    qn_point sum = qn_curve_combine(g1, vkey->ic + g1->affine_bytes, publics, vkey->info.publics), x;
    g1->add_affine(&sum, vkey->ic);
    g1->to_affine(&x, &sum);
    pair_two(vkey->curve, statement, (const void *[]){&vkey->alpha, &x},
             (const void *[]){&vkey->beta, &vkey->gamma});
}

enum { POINTS = 3 };

/* The slow checks of a proof, which threads share: the pairing, and each point's subgroup. */
struct judging {
    const quern_groth16_vkey *vkey;
    struct {
        const char *name;
        const struct qn_curve *group;
        const uint64_t *limbs;
        size_t bytes;
        bool is_in_group;
    } points[POINTS];
    qn_gt left_side;
};

static void judge_part(void *user, uint64_t part, uint64_t end, unsigned thread) {
    (void)end, (void)thread;
    struct judging *j = user;
    if (part > 0) {
        j->points[part - 1].is_in_group = j->points[part - 1].group->is_in_group(j->points[part - 1].limbs);
        return;
    }
    qn_point minus_c;
    memcpy(&minus_c, j->points[2].limbs, j->points[2].bytes);
    j->vkey->curve->g1->negate(&minus_c);
    pair_two(j->vkey->curve, &j->left_side, (const void *[]){j->points[0].limbs, &minus_c},
             (const void *[]){j->points[1].limbs, &j->vkey->delta});
}

quern_status qn_groth16_judge(const quern_groth16_vkey *vkey, struct qn_threads *threads,
                              const quern_groth16_proof *proof, const qn_gt *statement) {
    struct judging j = {.vkey = vkey,
                        .points = {{"pi_a", vkey->curve->g1, proof->a, sizeof proof->a, false},
                                   {"pi_b", vkey->curve->g2, proof->b, sizeof proof->b, false},
                                   {"pi_c", vkey->curve->g1, proof->c, sizeof proof->c, false}}};
    for (int k = 0; k < POINTS; k++) {
        const size_t used = j.points[k].group->affine_bytes;
        if (!j.points[k].group->is_on_curve(j.points[k].limbs) ||
            memcmp((const char *)j.points[k].limbs + used, &(qn_point){{0}}, j.points[k].bytes - used) != 0)
            return qn_fail(QUERN_REJECTED, "%s is not on the curve", j.points[k].name);
    }
    qn_parallel_for(threads, 1 + POINTS, 1, judge_part, &j);
    for (int k = 0; k < POINTS; k++)
        if (!j.points[k].is_in_group)
            return qn_fail(QUERN_REJECTED, "%s is outside the subgroup", j.points[k].name);
    if (memcmp(&j.left_side, statement, sizeof *statement) != 0)
        return qn_fail(QUERN_REJECTED, "the pairing check fails for this key and these public signals");
    return QUERN_OK;
}

quern_status quern_groth16_verify(const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                                  size_t public_count, const quern_groth16_proof *proof) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(vkey && proof && (publics || !public_count), "quern_groth16_verify got a NULL argument");
    if (public_count != vkey->info.publics)
        return qn_fail(QUERN_REJECTED, "the key takes %u public signals, not %zu", vkey->info.publics,
                       public_count);
    for (size_t i = 0; i < public_count; i++)
        if (!u256_less(qn_integer_at(publics, i), vkey->curve->fr->modulus()))
            return qn_fail(QUERN_REJECTED, "public signal %zu is not below the order of %s's groups", i,
                           vkey->curve->name);
    qn_gt statement;
    qn_groth16_statement(vkey, publics, &statement);
    return qn_groth16_judge(vkey, NULL, proof, &statement);
}

quern_status quern_groth16_calldata(const quern_groth16_vkey *vkey, const quern_groth16_signal *publics,
                                    size_t public_count, const quern_groth16_proof *proof,
                                    uint8_t (*words)[32]) {
    QN_REQUIRE(vkey && words, "quern_groth16_calldata got a NULL argument");
    QN_REQUIRE(vkey->curve == &qn_bn254,
               "snarkjs's Solidity verifier is for BN254 alone, and the key is for %s", vkey->curve->name);
    QN_TRY(quern_groth16_verify(vkey, publics, public_count, proof));
    quern_g1 a, c;
    quern_g2 b;
    memcpy(&a, proof->a, sizeof a);
    memcpy(&b, proof->b, sizeof b);
    memcpy(&c, proof->c, sizeof c);
    const quern_fq coordinates[QUERN_GROTH16_WORDS] = {a.x, a.y, b.x[1], b.x[0], b.y[1], b.y[0], c.x, c.y};
    for (size_t i = 0; i < QUERN_GROTH16_WORDS; i++)
        qn_word_of_fq(*words++, coordinates[i]);
    for (size_t i = 0; i < public_count; i++)
        qn_word_of_integer(*words++, publics[i].limbs);
    return QUERN_OK;
}
