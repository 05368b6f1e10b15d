/* Constant propagation over the queue, in place. */
#include "workloads/sim/plan/known.h"

/* Each of these flips stands for at least one that was dropped, so there is room for it. */
static struct qn_gate *put_flips(struct qn_gate *to, uint64_t wires) {
    for (; wires; wires &= wires - 1)
        *to++ = (struct qn_gate){.targets = wires & -wires, .kind = QN_GATE_FLIP};
    return to;
}

void qn_fold_known(struct qn_queue *queue, uint64_t zeros) {
    uint64_t known = zeros, ones = 0; /* a known wire that is 1 is still 0 in the state */
    if (!known || qn_queue_length(queue) == 0)
        return;
    struct qn_gate *kept = queue->gates.at + queue->head;
    for (size_t g = queue->head; g < queue->gates.count; g++) {
        struct qn_gate gate = queue->gates.at[g];
        if ((gate.want ^ ones) & gate.mask & known)
            continue;
        gate.mask &= ~known;
        gate.want &= ~known;
        if (gate.kind == QN_GATE_FLIP && !gate.mask && (gate.targets & known)) {
            ones ^= gate.targets;
            continue;
        }
        kept = put_flips(kept, ones & gate.targets);
        *kept++ = gate;
        known &= ~gate.targets;
        ones &= known;
    }
    queue->gates.count = (size_t)(put_flips(kept, ones) - queue->gates.at);
    qn_queue_drop_done(queue, 0);
}
