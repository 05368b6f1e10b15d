/* Rollouts: the greedy search is played forward on a copy of the gates. */
#include "workloads/sim/plan/foresee.h"

enum { RIVALS = 24, TILES_AHEAD = 6 };

/* How far some tiles got. */
struct outcome {
    unsigned tiles;
    size_t left; /* gates other than terms */
};

/* From a first choice of wires, until no gate is left or `most` tiles are used. */
static struct outcome roll_out(const struct qn_gate *gates, size_t count, struct qn_choice_rule rule,
                               const uint8_t *position, uint64_t wires, unsigned most, struct qn_gate *room) {
    for (struct outcome outcome = {1, 0};; outcome = (struct outcome){outcome.tiles + 1, 0}) {
        struct qn_blockage blockage = {0};
        size_t kept = 0;
        rule.favoured = qn_complete_choice(wires, &rule, position);
        for (size_t g = 0; g < count; g++) {
            if (gates[g].done || qn_can_run(&blockage, &gates[g], rule.favoured))
                continue;
            outcome.left += gates[g].targets != 0;
            room[kept++] = gates[g];
        }
        if (outcome.left == 0 || outcome.tiles == most)
            return outcome;
        gates = room;
        count = kept;
        wires = qn_choose_wires(gates, count, &rule);
    }
}

/* The first rival is the greedy choice, and the others come from a quick search with its weights disturbed.
 */
uint64_t qn_foresee_wires(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule,
                          const uint8_t *position, bool thorough, struct qn_gate *room) {
    struct qn_choice_rule quick = *rule, disturbed = *rule;
    quick.beam = thorough ? 2 : 1;
    disturbed.beam = 1;
    uint64_t tried[RIVALS], best = 0;
    struct outcome furthest = {TILES_AHEAD + 1, 0};
    for (unsigned k = 0; k < (thorough ? RIVALS : RIVALS / 2); k++) {
        disturbed.noise = k;
        tried[k] = qn_choose_wires(gates, count, k ? &disturbed : rule);
        unsigned same = 0;
        while (tried[same] != tried[k])
            same++;
        if (same < k)
            continue;
        const struct outcome outcome = roll_out(gates, count, quick, position, tried[k], TILES_AHEAD, room);
        if (outcome.tiles < furthest.tiles ||
            (outcome.tiles == furthest.tiles && outcome.left < furthest.left)) {
            best = tried[k];
            furthest = outcome;
        }
    }
    return best;
}

unsigned qn_foresee_tiles(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule,
                          const uint8_t *position, unsigned most, struct qn_gate *room) {
    const struct outcome outcome =
        roll_out(gates, count, *rule, position, qn_choose_wires(gates, count, rule), most, room);
    return outcome.tiles + (outcome.left != 0);
}
