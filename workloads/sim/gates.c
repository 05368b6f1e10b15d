/* The public gates: checks each, and hands it, in terms of wires, to the simulator and its twin. */
#include "workloads/sim/decompose.h"
#include "workloads/sim/matrix.h"
#include "workloads/sim/split/split.h"

#include <stdlib.h>

enum {
    FULL_QUEUE = 8 * QN_WINDOW,
    FULL_SHARED_QUEUE = 4 * QN_WINDOW, /* of the user's gates, which all ranks count alike */
    SMALL_ENTRIES = 64,                /* are sorted on the stack */
};

static const qn_complex pauli_x[4] = {0, 1, 1, 0};

static quern_status mask_of(const quern_sim *sim, const unsigned *qubits, unsigned count, uint64_t *mask) {
    return qn_sim_share_failure(sim, qn_sim_mask_of(sim, qubits, count, mask));
}

static quern_status check_angle(const quern_sim *sim, double angle) {
    return isfinite(angle) ? QUERN_OK
                           : qn_sim_share_failure(sim, qn_fail(QUERN_INVALID, "the angle is not finite"));
}

static quern_status check_controls(const quern_sim *sim, uint64_t targets, quern_controls controls) {
    const uint64_t all = controls.ones | controls.zeros;
    const uint64_t twice = (controls.ones & controls.zeros) | (all & targets);
    QN_REQUIRE(!((all | targets) >> sim->qubits), "there is no qubit %u among %u", qn_log2(all | targets),
               sim->qubits);
    QN_REQUIRE(!twice, "qubit %u is named twice", qn_lowest(twice));
    return QUERN_OK;
}

/* Checks the controls, and makes room, after which small gates cannot fail. */
static quern_status admit(quern_sim *sim, uint64_t targets, quern_controls controls) {
    QN_TRY(qn_sim_share_failure(sim, check_controls(sim, targets, controls)));
    if (sim->split ? sim->stats.gates - sim->split->gates_run >= FULL_SHARED_QUEUE
                   : sim->fuser.queue.count >= FULL_QUEUE)
        QN_TRY(qn_sim_settle(sim));
    for (quern_sim *each = sim; each; each = each->twin)
        QN_TRY(qn_sim_share_failure(sim, qn_queue_reserve(&each->fuser.queue, qn_fuser_room(each->qubits))));
    return QUERN_OK;
}

static struct qn_condition condition_of(const quern_sim *sim, quern_controls controls) {
    return (struct qn_condition){qn_map_bits(controls.ones | controls.zeros, sim->wire),
                                 qn_map_bits(controls.ones, sim->wire)};
}

static quern_status add_sorted(quern_sim *sim, const unsigned *targets, unsigned count,
                               const qn_complex *entries, quern_controls controls, bool diagonal,
                               qn_complex *sorted) {
    uint8_t keys[QUERN_SIM_MAX_TARGETS];
    uint64_t wires = 0;
    for (unsigned k = 0; k < count; k++) {
        keys[k] = sim->wire[targets[k]];
        wires |= qn_bit(keys[k]);
    }
    qn_sort_targets(sorted, entries, keys, count, diagonal);
    return (diagonal ? qn_sim_add_diagonal : qn_sim_add_matrix)(sim, wires, condition_of(sim, controls),
                                                                sorted);
}

static quern_status check_entries(const quern_sim *sim, const unsigned *targets, unsigned count,
                                  const quern_complex *entries, size_t size, uint64_t *mask) {
    QN_REQUIRE(count <= QUERN_SIM_MAX_TARGETS, "%u targets are more than the limit of %d", count,
               QUERN_SIM_MAX_TARGETS);
    QN_TRY(qn_sim_mask_of(sim, targets, count, mask));
    QN_REQUIRE(entries, "the gate's entries are NULL");
    for (size_t i = 0; i < size; i++)
        QN_REQUIRE(isfinite(entries[i].re) && isfinite(entries[i].im), "entry %zu of the gate is not finite",
                   i);
    return QUERN_OK;
}

static quern_status add_entries(quern_sim *sim, const unsigned *targets, unsigned count,
                                const quern_complex *entries, quern_controls controls, bool diagonal) {
    uint64_t mask = 0;
    const size_t size = qn_bit(diagonal ? count : 2 * count);
    QN_TRY(qn_sim_share_failure(sim, check_entries(sim, targets, count, entries, size, &mask)));
    QN_TRY(admit(sim, mask, controls));

    qn_complex small[SMALL_ENTRIES], *sorted = size <= SMALL_ENTRIES ? small : malloc(size * sizeof *sorted);
    if (!sorted)
        return qn_sim_share_failure(sim, qn_fail_host_memory());
    qn_given_add_gate(sim, diagonal ? QN_GIVEN_DIAGONAL : QN_GIVEN_MATRIX, targets, count * sizeof *targets,
                      controls);
    qn_given_add_numbers(sim, entries, size);
    const qn_complex *given = (const qn_complex *)entries;
    quern_status status = add_sorted(sim, targets, count, given, controls, diagonal, sorted);
    if (status == QUERN_OK && sim->twin)
        status =
            qn_sim_lose_unless(sim, add_sorted(sim->twin, targets, count, given, controls, diagonal, sorted));
    if (sorted != small)
        free(sorted);
    sim->stats.gates += status == QUERN_OK;
    return status;
}

quern_status quern_sim_matrix(quern_sim *sim, const unsigned *targets, unsigned count,
                              const quern_complex *matrix, quern_controls controls) {
    return add_entries(sim, targets, count, matrix, controls, false);
}

quern_status quern_sim_diagonal(quern_sim *sim, const unsigned *targets, unsigned count,
                                const quern_complex *entries, quern_controls controls) {
    return add_entries(sim, targets, count, entries, controls, true);
}

quern_status quern_sim_x(quern_sim *sim, unsigned target, quern_controls controls) {
    return quern_sim_matrix(sim, &target, 1, (const quern_complex[]){{0, 0}, {1, 0}, {1, 0}, {0, 0}},
                            controls);
}

quern_status quern_sim_cx(quern_sim *sim, unsigned control, unsigned target) {
    quern_controls controls = {0};
    QN_TRY(mask_of(sim, &control, 1, &controls.ones));
    return quern_sim_x(sim, target, controls);
}

quern_status quern_sim_cz(quern_sim *sim, unsigned a, unsigned b) {
    quern_controls controls = {0};
    QN_TRY(mask_of(sim, (const unsigned[]){a, b}, 2, &controls.ones));
    return quern_sim_diagonal(sim, NULL, 0, &(quern_complex){-1, 0}, controls);
}

quern_status quern_sim_phase(quern_sim *sim, double angle, quern_controls controls) {
    QN_TRY(check_angle(sim, angle));
    return quern_sim_diagonal(sim, NULL, 0, &(quern_complex){cos(angle), sin(angle)}, controls);
}

quern_status quern_sim_scale(quern_sim *sim, quern_complex factor) {
    return quern_sim_diagonal(sim, NULL, 0, &factor, QUERN_NO_CONTROLS);
}

static void add_cx(quern_sim *sim, unsigned control, unsigned target, struct qn_condition condition) {
    condition.mask |= qn_bit(control);
    condition.want |= qn_bit(control);
    qn_fuse_single(&sim->fuser, target, condition, pauli_x);
}

quern_status quern_sim_swap(quern_sim *sim, unsigned a, unsigned b, quern_controls controls) {
    uint64_t mask = 0;
    QN_TRY(mask_of(sim, (const unsigned[]){a, b}, 2, &mask));
    QN_TRY(admit(sim, mask, controls));
    qn_given_add_gate(sim, QN_GIVEN_SWAP, &mask, sizeof mask, controls);
    sim->stats.gates++;
    for (; sim; sim = sim->twin) {
        const uint8_t first = sim->wire[a], second = sim->wire[b];
        if (controls.ones | controls.zeros) {
            add_cx(sim, second, first, (struct qn_condition){0});
            add_cx(sim, first, second, condition_of(sim, controls));
            add_cx(sim, second, first, (struct qn_condition){0});
        } else {
            sim->wire[a] = second;
            sim->wire[b] = first;
        }
    }
    return QUERN_OK;
}

/* Up to three qubits make a small diagonal. The parity of any others is gathered on one of those three. */
quern_status quern_sim_parity_phase(quern_sim *sim, uint64_t qubits, double angle, quern_controls controls) {
    QN_TRY(qn_sim_usable(sim));
    QN_TRY(check_angle(sim, angle));
    QN_TRY(admit(sim, qubits, controls));
    sim->stats.gates++;
    const qn_complex even = cexp(-I * angle / 2), odd = conj(even);
    const qn_complex entries[8] = {even, odd, odd, even, odd, even, even, odd};
    qn_given_add_gate(sim, QN_GIVEN_PARITY, &qubits, sizeof qubits, controls);
    qn_given_add_numbers(sim, &(quern_complex){creal(even), cimag(even)}, 1);
    for (; sim; sim = sim->twin) {
        const uint64_t wires = qn_map_bits(qubits, sim->wire), kept = qn_lowest_of(wires, 3);
        for (uint64_t rest = wires ^ kept; rest; rest &= rest - 1)
            add_cx(sim, qn_lowest(rest), qn_lowest(kept), (struct qn_condition){0});
        qn_fuse_diagonal(&sim->fuser, kept, condition_of(sim, controls), entries);
        for (uint64_t rest = wires ^ kept; rest; rest &= rest - 1)
            add_cx(sim, qn_lowest(rest), qn_lowest(kept), (struct qn_condition){0});
    }
    return QUERN_OK;
}
