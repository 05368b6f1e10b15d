/* The prover's commitments, which a team shares by points. The fastest rank proves; the others hold only
 * their share of the powers of tau, and are sent their part of each polynomial. */
#include "formats/input.h"
#include "runtime/team/team.h"
#include "workloads/fflonk/prover.h"

/* Of C1, C2, W and W', in multiples of n. */
static const uint64_t lengths[QN_COMMITMENTS] = {8, 9, 9, 9};

/* Stretches of the coefficients, in multiples of n. C2 has two zeros in three from 3 n on, and C1 three in
 * four from 4 n to its end. Within a stretch the work is even, so one share of it suits all four polynomials.
 */
static const uint64_t stretches[] = {0, 3, 4, 8, QN_POWERS_PER_ROW};
enum { STRETCHES = QN_COUNT(stretches) - 1 };

/* The coefficients of a stretch that a rank commits to. */
static quern_share range_of(const quern_fflonk_key *key, unsigned stretch, unsigned rank) {
    quern_share range = qn_share_of(key->rates, quern_team_describe(key->context).size, rank,
                                    (stretches[stretch + 1] - stretches[stretch]) * key->n);
    range.first += stretches[stretch] * key->n;
    return range;
}

/* A helper holds its ranges end to end. This is where that of a stretch starts, or with STRETCHES their end.
 */
static uint64_t held_before(const quern_fflonk_key *key, unsigned stretch) {
    uint64_t count = 0;
    for (unsigned k = 0; k < stretch; k++)
        count += range_of(key, k, quern_team_describe(key->context).rank).count;
    return count;
}

static quern_slice powers_at(const quern_fflonk_key *key, uint64_t first, uint64_t count) {
    return (quern_slice){key->powers, first * sizeof(quern_g1), count * sizeof(quern_g1)};
}

quern_status qn_load_share_of_powers(quern_fflonk_key *key, const void *powers) {
    QN_TRY(quern_buffer_create(key->context, held_before(key, STRETCHES) * sizeof(quern_g1), &key->powers));
    for (unsigned stretch = 0; stretch < STRETCHES; stretch++) {
        const quern_share range = range_of(key, stretch, quern_team_describe(key->context).rank);
        QN_TRY(qn_lent_write_slice(powers_at(key, held_before(key, stretch), range.count),
                                   (const char *)powers + range.first * sizeof(quern_g1)));
    }
    return QUERN_OK;
}

/* Collective. Sends each rank its range of a stretch, and sums the ranks' MSMs. */
static quern_status commit_to_stretch(struct qn_prover *prover, unsigned stretch, quern_g1 *point) {
    const quern_fflonk_key *key = prover->key;
    const quern_team_info team = quern_team_describe(key->context);
    const bool proves = team.rank == key->proving_rank;
    const quern_share own = range_of(key, stretch, team.rank);
    if (!proves) {
        qn_vector_drop(&prover->combined);
        QN_TRY(qn_vector_create(key, own.count, &prover->combined));
    }
    const quern_slice combined = qn_whole(prover->combined), nothing = {0};
    for (unsigned rank = 0; rank < team.size; rank++) {
        const quern_share range = range_of(key, stretch, rank);
        if (rank != key->proving_rank && range.count)
            QN_TRY(quern_team_exchange(key->context, rank,
                                       proves ? qn_elements(combined, range.first, range.count) : nothing,
                                       key->proving_rank, rank == team.rank ? combined : nothing));
    }
    return quern_msm_shared(
        key->context, point, powers_at(key, proves ? own.first : held_before(key, stretch), own.count), 1,
        proves ? qn_elements(combined, own.first, own.count) : combined, QUERN_SCALARS_FR);
}

static quern_status commit_together(struct qn_prover *prover, unsigned commitment, quern_g1 *point) {
    *point = (quern_g1){0};
    for (unsigned stretch = 0; stretches[stretch] < lengths[commitment]; stretch++) {
        quern_g1 part;
        QN_TRY(commit_to_stretch(prover, stretch, &part));
        *point = quern_g1_add(*point, part);
    }
    return QUERN_OK;
}

/* Ranks that are far slower than the one that proves get no share. */
static bool has_helpers(const quern_fflonk_key *key) {
    for (unsigned rank = 0; key->rates && rank < quern_team_describe(key->context).size; rank++)
        if (rank != key->proving_rank && key->rates[rank] > 0)
            return true;
    return false;
}

quern_status qn_commit(struct qn_prover *prover, unsigned commitment, quern_g1 *point) {
    const quern_fflonk_key *key = prover->key;
    if (has_helpers(key))
        return commit_together(prover, commitment, point);
    const uint64_t count = lengths[commitment] * key->n;
    return quern_msm(point, powers_at(key, 0, count), 1, qn_elements(qn_whole(prover->combined), 0, count),
                     QUERN_SCALARS_FR);
}

quern_status qn_help_to_commit(struct qn_prover *prover) {
    for (unsigned commitment = 0; commitment < QN_COMMITMENTS && has_helpers(prover->key); commitment++) {
        quern_g1 point;
        QN_TRY(qn_progress(prover->key->context, "committing", (double)commitment / QN_COMMITMENTS));
        QN_TRY(commit_together(prover, commitment, &point));
    }
    return QUERN_OK;
}
