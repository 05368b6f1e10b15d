/* Commits to C2 with 4 n points rather than 5 n, and without its zeros.
 *
 * C2 is z(X^3) + X^k T1(X^3) + X^(3 - k) T2(X^3), and z is 1 + n (X - 1) T1. So with the powers P,
 * coefficient i of T1 can stand for z too, if its base is P[3 i + k] + n (P[3 i + 3] - P[3 i]). The key keeps
 * those bases, and then T2's. */
#include "algebra/msm/msm.h"
#include "modules/fflonk_bases.h"
#include "workloads/fflonk/prover.h"

enum { UNNORMALISED, BASES, POWERS };

static quern_status run_folding(const struct qn_run *run) {
    const fold_args *args = run->request;
    const struct qn_placed *operands = run->operands;
    QN_TRY(
        qn_launch(run->runner, &(struct qn_launch){.kernel = &qn_kernel_fflonk_bases_fold,
                                                   .count = 3 * qn_bit(args->log_size),
                                                   .items = FFLONK_ITEMS,
                                                   .buffers = {operands[UNNORMALISED].slab,
                                                               operands[BASES].slab, operands[POWERS].slab},
                                                   .args = args,
                                                   .args_bytes = sizeof *args}));
    return qn_msm_normalise(&qn_bn254_g1, run->runner, operands[BASES].slab, operands[UNNORMALISED].slab,
                            args->t1_length);
}

static quern_status make_bases(quern_fflonk_key *key, uint64_t t1_length) {
    const fold_args args = {t1_length, key->vkey.log_size, key->dialect->t1_place};
    QN_TRY(quern_buffer_create(key->context, (t1_length + 3 * key->n) * sizeof(quern_g1), &key->c2_bases));
    const quern_slice bases = qn_whole(key->c2_bases), powers = qn_whole(key->powers);
    return qn_run_work(key->context,
                       &(struct qn_work){.name = "folding of bases",
                                         .test = qn_bn254_g1.points_test,
                                         .operands = {[UNNORMALISED] = {QN_SCRATCH, NULL, 0,
                                                                        t1_length * qn_bn254_g1.xyzz_bytes},
                                                      [BASES] = {QN_WRITE, &bases, 1, 0},
                                                      [POWERS] = {QN_READ, &powers, 1, 0}},
                                         .run = run_folding,
                                         .request = &args});
}

/* Making the bases takes a card as long as they save in two proofs, and a CPU far longer. */
bool qn_folding_pays(const quern_fflonk_key *key) {
    return key->has_proved && key->roomy && !key->rates && key->context->facts.info.is_gpu;
}

quern_status qn_commit_folded(struct qn_prover *prover, quern_g1 *point) {
    quern_fflonk_key *key = prover->key;
    quern_buffer *t1 = prover->polynomials[QN_T1], *t2 = prover->polynomials[QN_T2];
    const uint64_t t1_bytes = quern_buffer_bytes(t1), t2_bytes = quern_buffer_bytes(t2);
    if (!key->c2_bases)
        QN_TRY_OR(make_bases(key, t1_bytes / sizeof(quern_fr)), qn_vector_drop(&key->c2_bases));
    /* As long as the other commitments' coefficients, so that it takes the same memory. */
    QN_TRY(qn_vector_create(key, QN_POWERS_PER_ROW * key->n, &prover->combined));
    QN_TRY(quern_buffer_copy(prover->combined, 0, t1, 0, t1_bytes, NULL));
    QN_TRY(quern_buffer_copy(prover->combined, t1_bytes, t2, 0, t2_bytes, NULL));
    QN_TRY(quern_msm(point, qn_whole(key->c2_bases), 1,
                     (quern_slice){prover->combined, 0, t1_bytes + t2_bytes}, QUERN_SCALARS_FR));
    *point = quern_g1_add(*point, quern_g1_generator());
    return QUERN_OK;
}
