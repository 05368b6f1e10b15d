/* A whole proof, with the sponge as its transcript. */
#include "workloads/stacked/layout.h"
#include "workloads/stacked/sponge.h"

#include "support/error.h"

#include <stdlib.h>

/* Without the need, which takes a plan. */
static quern_status sizes_of(const quern_stacked_job *job, quern_stacked_sizes *sizes) {
    struct qn_layout layout = {0};
    const quern_status status = qn_layout_of(job, &layout, NULL);
    *sizes = layout.sizes;
    free(layout.traces);
    return status;
}

static quern_status run_rounds(quern_stacked *prover, unsigned n_stack, const quern_stacked_sizes *sizes,
                               quern_sponge *sponge, quern_babybear4 *proof, quern_babybear4 *u) {
    for (unsigned round = 0; round <= n_stack; round++) {
        const size_t count = round ? 2 : sizes->coefficients;
        QN_TRY(round ? quern_stacked_round(prover, proof) : quern_stacked_first_round(prover, proof));
        qn_sponge_observe(sponge, proof, count);
        proof += count;
        u[round] = qn_sponge_sample(sponge);
        QN_TRY(quern_stacked_fold(prover, u[round]));
    }
    QN_TRY(quern_stacked_openings(prover, proof));
    qn_sponge_observe(sponge, proof, sizes->openings);
    return QUERN_OK;
}

quern_status quern_stacked_prove(quern_context *context, const quern_stacked_job *job, quern_sponge *sponge,
                                 quern_babybear4 *proof, size_t proof_count, quern_babybear4 *u) {
    quern_stacked_sizes sizes;
    QN_TRY(qn_sponge_check(sponge));
    QN_TRY(sizes_of(job, &sizes));
    QN_REQUIRE(proof && u, "the place for the proof or for u is NULL");
    QN_REQUIRE(proof_count == sizes.proof, "the proof has %zu elements, not %zu", sizes.proof, proof_count);
    quern_sponge ours = *sponge;
    quern_stacked *prover = NULL;
    QN_TRY(quern_stacked_create(context, job, qn_sponge_sample(&ours), &prover));
    const quern_status status = run_rounds(prover, job->n_stack, &sizes, &ours, proof, u);
    quern_stacked_destroy(prover);
    if (status == QUERN_OK)
        *sponge = ours;
    return status;
}
