/* A gate's cone is the wires that it and all gates that must precede it mix. The gates that can run on a set
 * of wires are those whose cones lie in it, so the search is over unions of cones: a beam search by size. */
#include "workloads/sim/plan/choose.h"

#include "support/bits.h"
#include "support/random.h"

#include <string.h>

enum {
    MAX_CONES = 256,
    /* Past this many gates in a row that are out of reach, hardly any is within it. */
    PATIENCE = 512,
};

struct set {
    uint64_t wires;
    unsigned gates;
};

static bool allowed(uint64_t wires, const struct qn_choice_rule *rule) {
    return !(wires & ~rule->from) && qn_popcount(wires) <= rule->size &&
           qn_popcount(wires & ~rule->favoured) <= rule->size - rule->least;
}

static size_t add_cone(struct set *cones, size_t count, uint64_t wires) {
    for (size_t c = count; c-- > 0;) {
        if (cones[c].wires == wires) {
            cones[c].gates++;
            return count;
        }
    }
    cones[count] = (struct set){wires, 1};
    return count + 1;
}

static size_t find_cones(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule,
                         struct set *cones) {
    /* For each wire, the cone behind the next gate that mixes it, and behind the next that only reads it. */
    uint64_t before_mixing[QUERN_SIM_MAX_QUBITS] = {0}, before_reading[QUERN_SIM_MAX_QUBITS] = {0};
    struct qn_blockage blockage = {0};
    size_t found = 0, misses = 0;
    for (size_t g = 0; g < count && found < MAX_CONES && (misses < PATIENCE || !found); g++) {
        const struct qn_gate *gate = &gates[g];
        if (gate->done)
            continue;
        misses++;
        if (!qn_can_run(&blockage, gate, rule->from)) {
            if (!(rule->from & ~(blockage.mixed | blockage.read)))
                break;
            continue;
        }
        uint64_t cone = gate->targets;
        for (uint64_t rest = gate->targets; rest; rest &= rest - 1)
            cone |= before_mixing[qn_lowest(rest)];
        for (uint64_t rest = gate->mask; rest; rest &= rest - 1)
            cone |= before_reading[qn_lowest(rest)];
        if (gate->targets && !allowed(cone, rule)) {
            qn_pass_over(&blockage, gate);
            continue;
        }
        misses = 0;
        for (uint64_t rest = gate->targets | gate->mask; rest; rest &= rest - 1)
            before_mixing[qn_lowest(rest)] |= cone;
        for (uint64_t rest = gate->targets; rest; rest &= rest - 1)
            before_reading[qn_lowest(rest)] = cone;
        if (gate->targets)
            found = add_cone(cones, found, cone);
    }
    return found;
}

/* The best sets of one size, best first. */
struct beam {
    struct set sets[QN_MAX_BEAM];
    unsigned count;
};

static void offer(struct beam *beam, unsigned width, uint64_t wires, const struct set *cones,
                  size_t cone_count) {
    for (unsigned k = 0; k < beam->count; k++)
        if (beam->sets[k].wires == wires)
            return;
    struct set set = {wires, 0};
    for (size_t c = 0; c < cone_count; c++)
        set.gates += cones[c].wires & ~wires ? 0 : cones[c].gates;
    if (beam->count == width && set.gates <= beam->sets[width - 1].gates)
        return;
    unsigned at = beam->count < width ? beam->count++ : width - 1;
    for (; at > 0 && beam->sets[at - 1].gates < set.gates; at--)
        beam->sets[at] = beam->sets[at - 1];
    beam->sets[at] = set;
}

static uint64_t search(const struct set *cones, size_t cone_count, const struct qn_choice_rule *rule) {
    struct beam beams[QUERN_SIM_MAX_QUBITS + 1];
    for (unsigned size = 0; size <= rule->size; size++)
        beams[size].count = 0;
    struct set best = {0};
    offer(&beams[0], 1, 0, cones, cone_count);
    for (unsigned size = 0; size <= rule->size; size++) {
        for (unsigned k = 0; k < beams[size].count; k++) {
            const struct set set = beams[size].sets[k];
            if (set.gates > best.gates)
                best = set;
            for (size_t c = 0; c < cone_count && size < rule->size; c++) {
                const uint64_t wires = set.wires | cones[c].wires;
                if (wires != set.wires && allowed(wires, rule))
                    offer(&beams[qn_popcount(wires)], rule->beam, wires, cones, cone_count);
            }
        }
    }
    return best.wires;
}

static uint64_t hash_in(uint64_t hash, uint64_t value) {
    hash ^= value;
    return qn_splitmix64(&hash);
}

static uint64_t recall_or_search(const struct set *cones, size_t cone_count,
                                 const struct qn_choice_rule *rule) {
    struct qn_choices *earlier = rule->earlier;
    uint64_t question = hash_in(hash_in(hash_in(0, rule->from), rule->favoured),
                                rule->size << 16 | rule->least << 8 | rule->beam);
    for (size_t c = 0; c < cone_count; c++)
        question = hash_in(question, cones[c].wires ^ (uint64_t)cones[c].gates << QUERN_SIM_MAX_QUBITS);
    if (earlier->count == QN_CHOICE_SLOTS * 3 / 4)
        memset(earlier, 0, sizeof *earlier);
    size_t slot = question % QN_CHOICE_SLOTS;
    for (question |= 1; earlier->slots[slot].question; slot = (slot + 1) % QN_CHOICE_SLOTS)
        if (earlier->slots[slot].question == question && allowed(earlier->slots[slot].wires, rule))
            return earlier->slots[slot].wires;
    earlier->count++;
    earlier->slots[slot].question = question;
    return earlier->slots[slot].wires = search(cones, cone_count, rule);
}

uint64_t qn_choose_wires(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule) {
    struct set cones[MAX_CONES];
    const size_t cone_count = find_cones(gates, count, rule, cones);
    uint64_t all = 0;
    for (size_t c = 0; c < cone_count; c++)
        all |= cones[c].wires;
    if (allowed(all, rule))
        return all;
    for (size_t c = 0; c < cone_count && rule->noise; c++)
        cones[c].gates *= 1 + hash_in(hash_in(0, rule->noise), cones[c].wires) % 4;
    return (rule->earlier ? recall_or_search : search)(cones, cone_count, rule);
}

static uint64_t lowest_placed(uint64_t wires, const uint8_t *position) {
    unsigned best = qn_lowest(wires);
    for (; wires; wires &= wires - 1)
        if (position[qn_lowest(wires)] < position[best])
            best = qn_lowest(wires);
    return qn_bit(best);
}

uint64_t qn_complete_choice(uint64_t wires, const struct qn_choice_rule *rule, const uint8_t *position) {
    while (qn_popcount(wires & rule->favoured) < rule->least)
        wires |= lowest_placed(rule->favoured & ~wires, position);
    while (qn_popcount(wires) < rule->size)
        wires |= lowest_placed(rule->from & ~wires, position);
    return wires;
}

size_t qn_count_runnable(const struct qn_queue *queue, uint64_t wires) {
    const struct qn_gate *gates = queue->gates.at + queue->head;
    struct qn_blockage blockage = {0};
    size_t count = 0;
    for (size_t g = 0; g < qn_queue_window(queue) && (wires & ~(blockage.mixed | blockage.read)); g++)
        count += qn_can_run(&blockage, &gates[g], wires) && gates[g].targets;
    return count;
}
