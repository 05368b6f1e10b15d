/* Gathers each run past the gates that commute with it, and makes its matrix again by greedy elimination. */
#include "workloads/sim/plan/linear.h"

#include "workloads/sim/plan/choose.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE = 256, /* other gates in a row, after which a run is taken to be over */
    MOST_STEPS = 4 * QUERN_SIM_MAX_QUBITS,
};

enum side { BEFORE, WITHIN, AFTER };

/* What has been met of a run, and of the gates that must follow it. */
struct run {
    struct qn_blockage own, later;
    size_t count, end;
    uint64_t rows[QUERN_SIM_MAX_QUBITS]; /* for each wire, those whose sum it becomes */
};

/* `done` marks those that have been in a run. */
static bool is_new_cx(const struct qn_gate *gate) {
    return gate->kind == QN_GATE_FLIP && gate->mask && !(gate->mask & (gate->mask - 1)) &&
           gate->want == gate->mask && !gate->done;
}

/* Takes the gates in their order. */
static enum side side_of(struct run *run, const struct qn_gate *gate) {
    struct qn_blockage own = run->own;
    if (!qn_can_run(&run->later, gate, UINT64_MAX))
        return AFTER;
    if (is_new_cx(gate)) {
        qn_pass_over(&run->own, gate);
        return WITHIN;
    }
    if (qn_can_run(&own, gate, UINT64_MAX))
        return BEFORE;
    qn_pass_over(&run->later, gate);
    return AFTER;
}

/* Lists each gate's side, and marks the run's own. */
static void gather(struct run *run, struct qn_gate *gates, size_t count, uint8_t *sides) {
    *run = (struct run){0};
    for (unsigned wire = 0; wire < QUERN_SIM_MAX_QUBITS; wire++)
        run->rows[wire] = qn_bit(wire);
    for (size_t g = 0; g < count && g < run->end + PATIENCE; g++) {
        sides[g] = (uint8_t)side_of(run, &gates[g]);
        if (sides[g] != WITHIN)
            continue;
        run->rows[qn_lowest(gates[g].targets)] ^= run->rows[qn_lowest(gates[g].mask)];
        gates[g].done = true;
        run->count++;
        run->end = g + 1;
    }
}

/* Adds rows to each other, each time so as to clear the most bits, and lists those steps as gates. Gives
 * their number if that leaves the identity, and otherwise more than `most`. */
static size_t eliminate(uint64_t *rows, uint64_t wires, struct qn_gate *steps, size_t most) {
    for (size_t count = 0; count < most; count++) {
        int best = 0;
        uint64_t differences = 0;
        for (uint64_t targets = wires; targets; targets &= targets - 1) {
            const uint64_t row = rows[qn_lowest(targets)], target = targets & -targets;
            differences |= row ^ target;
            for (uint64_t controls = wires ^ target; controls && row != target; controls &= controls - 1) {
                const int cleared = (int)qn_popcount(row ^ target) -
                                    (int)qn_popcount(row ^ target ^ rows[qn_lowest(controls)]);
                if (cleared <= best)
                    continue;
                best = cleared;
                steps[count] = (struct qn_gate){target, controls & -controls, controls & -controls,
                                                0,      QN_GATE_FLIP,         true};
            }
        }
        if (best == 0)
            return differences ? most + 1 : count;
        rows[qn_lowest(steps[count].targets)] ^= rows[qn_lowest(steps[count].mask)];
    }
    return most + 1;
}

/* Puts the gates before the run first, then the steps backwards, and then those after it, so that they end
 * where they did. Gives how far their start moves. */
static size_t replace(const struct run *run, struct qn_gate *gates, const uint8_t *sides,
                      const struct qn_gate *steps, size_t step_count, struct qn_gate *room) {
    struct qn_gate *to = gates + run->count - step_count;
    memcpy(room, gates, run->end * sizeof *gates);
    for (enum side side = BEFORE; side <= AFTER; side++) {
        for (size_t k = step_count; side == WITHIN && k--;)
            *to++ = steps[k];
        for (size_t g = 0; side != WITHIN && g < run->end; g++)
            if (sides[g] == side)
                *to++ = room[g];
    }
    return run->count - step_count;
}

struct room {
    struct qn_gate gates[QN_WINDOW], steps[MOST_STEPS];
    uint8_t sides[QN_WINDOW];
};

/* Of the run that starts with the first gate. One with under two gates for each wire is left alone. */
static size_t shorten(struct qn_gate *gates, size_t count, struct room *room) {
    struct run run;
    gather(&run, gates, qn_min(count, QN_WINDOW), room->sides);
    const uint64_t wires = run.own.mixed | run.own.read;
    if (run.count < 2 * (size_t)qn_popcount(wires))
        return 0;
    const size_t most = qn_min(run.count / 2, MOST_STEPS),
                 steps = eliminate(run.rows, wires, room->steps, most);
    return steps <= most ? replace(&run, gates, room->sides, room->steps, steps, room->gates) : 0;
}

quern_status qn_shorten_linear_runs(struct qn_queue *queue) {
    struct room *room = malloc(sizeof *room);
    QN_ALLOCATED(room);
    size_t kept = queue->head;
    for (size_t g = queue->head; g < queue->gates.count;) {
        struct qn_gate *gate = &queue->gates.at[g];
        if (is_new_cx(gate)) {
            g += shorten(gate, queue->gates.count - g, room);
            continue;
        }
        gate->done = false;
        queue->gates.at[kept++] = queue->gates.at[g++];
    }
    queue->gates.count = kept;
    qn_queue_drop_done(queue, 0);
    free(room);
    return QUERN_OK;
}
