/* Gives the caller the state's own memory, after moving each qubit back to its bit of the index, in place.
 *
 * A round permutes as many positions as number the scratch buffer's amplitudes: for each value of the other
 * positions, it gathers those amplitudes into the scratch by the old layout and scatters them by the new. */
#include "workloads/sim/state.h"

/* The layout after one round, and the positions that the round covers: `most` of them. */
static uint64_t plan_round(const quern_sim *sim, unsigned most, struct qn_layout *after) {
    uint64_t covered = 0;
    *after = sim->layout;
    for (unsigned q = 0; q < sim->stored; q++) {
        const uint8_t from = after->position[sim->wire[q]];
        const uint64_t more = covered | qn_bit(q) | qn_bit(from);
        if (from == q || qn_popcount(more) > most)
            continue;
        covered = more;
        after->position[qn_lowest(qn_wires_at(after, sim->stored, qn_bit(q)))] = from;
        after->position[sim->wire[q]] = (uint8_t)q;
    }
    return covered ? covered | qn_lowest_of(qn_low_bits(sim->stored) & ~covered, most - qn_popcount(covered))
                   : 0;
}

static quern_status permute(const quern_sim *sim, const struct qn_hold *job, uint64_t covered,
                            const struct qn_layout *after) {
    struct sim_layout gather = {{0}}, scatter = {{0}};
    for (unsigned wire = 0; wire < sim->stored; wire++) {
        const uint64_t to = qn_bit(after->position[wire]);
        const unsigned k = to & covered ? qn_popcount(covered & (to - 1)) : qn_popcount(covered | (to - 1));
        gather.bit[k] = qn_bit(sim->layout.position[wire]);
        scatter.bit[k] = to;
    }
    const uint64_t count = qn_bit(qn_popcount(covered));
    const quern_slice scratch = qn_whole(sim->scratch);
    for (uint64_t first = 0; first < qn_bit(sim->stored); first += count) {
        QN_TRY(qn_sim_transfer(sim, job, &gather, (struct sim_transfer_args){first, count, false}, scratch));
        QN_TRY(qn_sim_transfer(sim, job, &scatter, (struct sim_transfer_args){first, count, true}, scratch));
    }
    return QUERN_OK;
}

static quern_status put_in_order(quern_sim *sim, const struct qn_hold *job) {
    const unsigned most = (unsigned)qn_min(qn_log2(sim->scratch->bytes / sim->real_bytes / 2), sim->stored);
    struct qn_layout after;
    for (uint64_t covered; (covered = plan_round(sim, most, &after));) {
        QN_TRY(qn_sim_lose_unless(sim, permute(sim, job, covered, &after)));
        sim->layout = after;
    }
    return QUERN_OK;
}

quern_status quern_sim_pointer(quern_sim *sim, void **amplitudes) {
    QN_REQUIRE(sim && amplitudes, "quern_sim_pointer got a NULL argument");
    QN_REQUIRE(!sim->split && sim->home == sim->context, "the state is not in the memory of %s alone",
               sim->context->facts.info.id);
    QN_TRY(quern_buffer_pointer(sim->state, amplitudes));
    QN_TRY(qn_sim_settle(sim));
    struct qn_hold job;
    QN_TRY(qn_sim_begin(sim, NULL, &job));
    const quern_status status = put_in_order(sim, &job);
    qn_hold_end(&job);
    QN_TRY(status);
    sim->exposed = true;
    if (sim->twin) {
        sim->passes_checked = UINT64_MAX; /* the reordering is checked as a pass is */
        QN_TRY(qn_sim_compare_with_twin(sim));
    }
    return qn_sim_lose_unless(sim, quern_context_wait(sim->home));
}
