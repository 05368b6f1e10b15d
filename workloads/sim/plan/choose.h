/* Chooses the few wires on which the most waiting gates can run. The same question is asked at three scales:
 * of a chunk that crosses the bus, of a pass's tile, and of a stage's slots. */
#ifndef QN_SIM_CHOOSE_H
#define QN_SIM_CHOOSE_H

#include "workloads/sim/plan/queue.h"

enum { QN_MAX_BEAM = 4 }; /* wider found no fewer passes */

enum { QN_CHOICE_SLOTS = 2048 };

/* Earlier searches, so that gates that come again with other angles, as in a variational algorithm, need
 * none. Starts as zeros. */
struct qn_choices {
    struct {
        uint64_t question, wires; /* a hash of the rule and the gates' cones, or 0; and the answer */
    } slots[QN_CHOICE_SLOTS];
    unsigned count;
};

/* `size` wires out of `from`, at least `least` of them among `favoured`, which is part of `from`. */
struct qn_choice_rule {
    uint64_t from, favoured;
    unsigned size, least;
    unsigned beam;              /* sets of each size that the search keeps, from 1 to QN_MAX_BEAM */
    struct qn_choices *earlier; /* may be NULL */
    unsigned noise; /* unless 0, seeds a change to what gates count for, so as to find another good choice */
};

/* The wires that the best choice needs: at most `size`, and such that qn_complete_choice can add the rest.
 * None if no gate but terms can run. Gates marked done are passed over. */
uint64_t qn_choose_wires(const struct qn_gate *gates, size_t count, const struct qn_choice_rule *rule);

/* Adds wires until the rule holds, each time the one with the lowest position. */
uint64_t qn_complete_choice(uint64_t wires, const struct qn_choice_rule *rule, const uint8_t *position);

/* The order in which gates may run: two commute unless one mixes a wire that the other uses. This gathers
 * what the gates passed over so far forbid to later ones. */
struct qn_blockage {
    uint64_t mixed, read;
};

static inline void qn_pass_over(struct qn_blockage *blockage, const struct qn_gate *gate) {
    blockage->mixed |= gate->targets;
    blockage->read |= gate->mask;
}

/* Whether the gate can run now on `wires`; if not, it joins the blockage. */
static inline bool qn_can_run(struct qn_blockage *blockage, const struct qn_gate *gate, uint64_t wires) {
    if (!(gate->targets & (~wires | blockage->mixed | blockage->read)) && !(gate->mask & blockage->mixed))
        return true;
    qn_pass_over(blockage, gate);
    return false;
}

/* How many gates in the queue's window, other than terms, can run on these wires. */
size_t qn_count_runnable(const struct qn_queue *queue, uint64_t wires);

#endif
