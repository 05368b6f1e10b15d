/* The prover's commitments, which a team shares by points. The fastest rank proves; the others hold only the
 * powers of tau, and are sent their part of each polynomial. */
#include "runtime/team/team.h"
#include "workloads/fflonk/prover.h"

/* Which coefficients of C1, C2, W and W' may be other than zero: all of the first `dense` * n, and from there
 * to `length` * n, one in `gap`. */
static const struct {
    uint64_t dense, length, gap;
} shapes[QN_COMMITMENTS] = {{4, 8, 4}, {3, 9, 3}, {9, 9, 1}, {9, 9, 1}};

/* The range of a polynomial that a rank commits to. It holds that rank's share of the coefficients that may
 * be other than zero. */
static quern_share range_of(const quern_fflonk_key *key, const double *rates, unsigned commitment,
                            unsigned rank) {
    const uint64_t dense = shapes[commitment].dense * key->n, gap = shapes[commitment].gap,
                   sparse = (shapes[commitment].length * key->n - dense) / gap;
    const quern_share share =
        qn_share_of(rates, quern_team_describe(key->context).size, rank, dense + sparse);
    uint64_t ends[2] = {share.first, share.first + share.count};
    for (int k = 0; k < 2; k++)
        ends[k] += ends[k] > dense ? (ends[k] - dense) * (gap - 1) : 0;
    return (quern_share){ends[0], ends[1] - ends[0]};
}

static quern_slice powers_of(const quern_fflonk_key *key, quern_share range) {
    return (quern_slice){key->powers, range.first * sizeof(quern_g1), range.count * sizeof(quern_g1)};
}

/* Collective. Sends each rank its range of the polynomial, and sums the ranks' MSMs. */
static quern_status commit_together(struct qn_prover *prover, unsigned commitment, quern_g1 *point) {
    const quern_fflonk_key *key = prover->key;
    const quern_team_info team = quern_team_describe(key->context);
    const bool proves = prover->combined != NULL;
    const quern_share own = range_of(key, key->rates, commitment, team.rank);
    if (!proves)
        QN_TRY(qn_vector_create(key, own.count, &prover->combined));
    const quern_slice combined = qn_whole(prover->combined), nothing = {0};
    for (unsigned rank = 0; rank < team.size; rank++) {
        const quern_share range = range_of(key, key->rates, commitment, rank);
        if (rank != key->proving_rank && range.count)
            QN_TRY(quern_team_exchange(key->context, rank,
                                       proves ? qn_elements(combined, range.first, range.count) : nothing,
                                       key->proving_rank, rank == team.rank ? combined : nothing));
    }
    return quern_msm_shared(key->context, point, powers_of(key, own), 1,
                            proves ? qn_elements(combined, own.first, own.count) : combined,
                            QUERN_SCALARS_FR);
}

quern_status qn_commit(struct qn_prover *prover, unsigned commitment, quern_g1 *point) {
    const quern_fflonk_key *key = prover->key;
    if (key->rates)
        return commit_together(prover, commitment, point);
    const quern_share all = {0, shapes[commitment].length * key->n};
    return quern_msm(point, powers_of(key, all), 1, qn_elements(qn_whole(prover->combined), 0, all.count),
                     QUERN_SCALARS_FR);
}

quern_status qn_help_to_commit(struct qn_prover *prover) {
    for (unsigned commitment = 0; commitment < QN_COMMITMENTS; commitment++) {
        quern_g1 point;
        QN_TRY(qn_progress(prover->key->context, "committing", (double)commitment / QN_COMMITMENTS));
        QN_TRY(commit_together(prover, commitment, &point));
        qn_vector_drop(&prover->combined);
    }
    return QUERN_OK;
}
