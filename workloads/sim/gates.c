/* The public gates: checks each, and hands it to the fuser in terms of wires. */
#include "workloads/sim/plan/matrix.h"
#include "workloads/sim/sim.h"

#include <stdlib.h>

enum { SMALL_ENTRIES = 64 }; /* are sorted on the stack */
enum { FEW_SELECTORS = 3 };  /* a multiplexer on one target with so few is a few controlled gates */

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

/* Checks the controls, makes room and tells the form, after which small gates cannot fail. */
static quern_status admit(quern_sim *sim, uint64_t targets, const struct qn_given_gate *gate) {
    QN_TRY(qn_sim_share_failure(sim, check_controls(sim, targets, gate->controls)));
    QN_TRY(qn_sim_share_failure(sim, qn_queue_reserve(&sim->fuser.queue, qn_fuser_room(sim->qubits))));
    return sim->form->accept(sim, gate);
}

static struct qn_condition condition_of(const quern_sim *sim, quern_controls controls) {
    return (struct qn_condition){qn_map_bits(controls.ones | controls.zeros, sim->wire),
                                 qn_map_bits(controls.ones, sim->wire)};
}

/* `sorted` has room for the entries. */
static quern_status add_sorted(quern_sim *sim, uint64_t mask, const struct qn_given_gate *given,
                               qn_complex *sorted) {
    QN_TRY(admit(sim, mask, given));
    struct qn_matrix_gate gate = {0, condition_of(sim, given->controls), sorted,
                                  given->kind == QN_GIVEN_DIAGONAL};
    const unsigned count = (unsigned)(given->target_bytes / sizeof(unsigned));
    uint8_t keys[QUERN_SIM_MAX_TARGETS];
    for (unsigned k = 0; k < count; k++) {
        keys[k] = sim->wire[((const unsigned *)given->targets)[k]];
        gate.wires |= qn_bit(keys[k]);
    }
    qn_sort_targets(sorted, (const qn_complex *)given->numbers, keys, count, gate.is_diagonal);
    if (!qn_decompose(&sim->fuser, sim->wire, &gate)) {
        const struct qn_wide_gate wide = qn_wide_gate_of(&gate);
        QN_TRY(QN_COLLECTIVE(sim, sim->form->apply_wide(sim, &wide)));
    }
    sim->stats.gates++;
    return QUERN_OK;
}

static quern_status check_numbers(const quern_complex *entries, size_t size) {
    QN_REQUIRE(entries, "the gate's entries are NULL");
    for (size_t i = 0; i < size; i++)
        QN_REQUIRE(isfinite(entries[i].re) && isfinite(entries[i].im), "entry %zu of the gate is not finite",
                   i);
    return QUERN_OK;
}

static quern_status check_entries(const quern_sim *sim, const unsigned *targets, unsigned count,
                                  const quern_complex *entries, size_t size, uint64_t *mask) {
    QN_REQUIRE(count <= QUERN_SIM_MAX_TARGETS, "%u targets are more than the limit of %d", count,
               QUERN_SIM_MAX_TARGETS);
    QN_TRY(qn_sim_mask_of(sim, targets, count, mask));
    return check_numbers(entries, size);
}

static quern_status add_entries(quern_sim *sim, const unsigned *targets, unsigned count,
                                const quern_complex *entries, quern_controls controls, bool diagonal) {
    uint64_t mask = 0;
    const size_t size = qn_bit(diagonal ? count : 2 * count);
    QN_TRY(qn_sim_share_failure(sim, check_entries(sim, targets, count, entries, size, &mask)));
    qn_complex small[SMALL_ENTRIES], *sorted = size <= SMALL_ENTRIES ? small : malloc(size * sizeof *sorted);
    if (!sorted)
        return qn_sim_share_failure(sim, qn_fail_host_memory());
    const enum qn_given_kind kind = diagonal ? QN_GIVEN_DIAGONAL : QN_GIVEN_MATRIX;
    const struct qn_given_gate given = {kind, controls, targets, count * sizeof *targets, entries, size};
    const quern_status status = add_sorted(sim, mask, &given, sorted);
    if (sorted != small)
        free(sorted);
    return status;
}

quern_status quern_sim_matrix(quern_sim *sim, const unsigned *targets, unsigned count,
                              const quern_complex *matrix, quern_controls controls) {
    return add_entries(sim, targets, count, matrix, controls, false);
}

/* A multiplexer as it was given: the number of targets, the targets and the selectors. */
struct multiplexer {
    unsigned target_count, qubits[QUERN_SIM_MAX_QUBITS];
};

static quern_status check_multiplexer(const quern_sim *sim, const unsigned *targets, unsigned count,
                                      const unsigned *selectors, unsigned selector_count,
                                      const quern_complex *matrices, uint64_t *mask) {
    uint64_t selecting = 0;
    QN_TRY(check_entries(sim, targets, count, matrices, 0, mask));
    QN_TRY(qn_sim_mask_of(sim, selectors, selector_count, &selecting));
    QN_REQUIRE(!(*mask & selecting), "qubit %u is named twice", qn_lowest(*mask & selecting));
    *mask |= selecting;
    return check_numbers(matrices, qn_bit(selector_count + 2 * count));
}

static void add_as_controlled_gates(quern_sim *sim, const struct qn_wide_gate *gate,
                                    const uint8_t *selectors) {
    const uint64_t all = qn_map_bits(gate->matrix_count - 1, selectors);
    for (uint64_t k = 0; k < gate->matrix_count; k++) {
        const struct qn_condition where = {gate->condition.mask | all,
                                           gate->condition.want | qn_map_bits(k, selectors)};
        qn_fuse_single(&sim->fuser, gate->targets[0], where, gate->entries + 4 * k);
    }
}

/* Its entries are neither copied nor sorted, as they may be as many as the state's. */
static quern_status add_multiplexer(quern_sim *sim, const unsigned *targets, unsigned count,
                                    const unsigned *selectors, unsigned selector_count,
                                    const quern_complex *matrices, quern_controls controls) {
    uint64_t mask = 0;
    QN_TRY(qn_sim_share_failure(
        sim, check_multiplexer(sim, targets, count, selectors, selector_count, matrices, &mask)));
    struct multiplexer given = {count, {0}};
    for (unsigned k = 0; k < count + selector_count; k++)
        given.qubits[k] = k < count ? targets[k] : selectors[k - count];
    QN_TRY(admit(sim, mask,
                 &(struct qn_given_gate){QN_GIVEN_MULTIPLEXER, controls, &given, sizeof given, matrices,
                                         qn_bit(selector_count + 2 * count)}));
    struct qn_wide_gate gate = {.condition = condition_of(sim, controls),
                                .entries = (const qn_complex *)matrices,
                                .matrix_count = qn_bit(selector_count),
                                .target_count = count};
    uint8_t wires[QUERN_SIM_MAX_QUBITS];
    for (unsigned k = 0; k < count; k++)
        gate.targets[k] = sim->wire[targets[k]];
    for (unsigned k = 0; k < selector_count; k++)
        gate.adds[wires[k] = sim->wire[selectors[k]]] = qn_bit(k);
    if (count == 1 && selector_count <= FEW_SELECTORS)
        add_as_controlled_gates(sim, &gate, wires);
    else
        QN_TRY(QN_COLLECTIVE(sim, sim->form->apply_wide(sim, &gate)));
    sim->stats.gates++;
    return QUERN_OK;
}

quern_status quern_sim_multiplexer(quern_sim *sim, const unsigned *targets, unsigned count,
                                   const unsigned *selectors, unsigned selector_count,
                                   const quern_complex *matrices, quern_controls controls) {
    if (selector_count == 0)
        return quern_sim_matrix(sim, targets, count, matrices, controls);
    if (count == 0)
        return quern_sim_diagonal(sim, selectors, selector_count, matrices, controls);
    return add_multiplexer(sim, targets, count, selectors, selector_count, matrices, controls);
}

quern_status quern_sim_diagonal(quern_sim *sim, const unsigned *targets, unsigned count,
                                const quern_complex *entries, quern_controls controls) {
    return count > QUERN_SIM_MAX_TARGETS ? add_multiplexer(sim, NULL, 0, targets, count, entries, controls)
                                         : add_entries(sim, targets, count, entries, controls, true);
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
    QN_TRY(admit(sim, mask, &(struct qn_given_gate){QN_GIVEN_SWAP, controls, &mask, sizeof mask, NULL, 0}));
    sim->stats.gates++;
    const uint8_t first = sim->wire[a], second = sim->wire[b];
    if (controls.ones | controls.zeros) {
        add_cx(sim, second, first, (struct qn_condition){0});
        add_cx(sim, first, second, condition_of(sim, controls));
        add_cx(sim, second, first, (struct qn_condition){0});
    } else {
        sim->wire[a] = second;
        sim->wire[b] = first;
    }
    return QUERN_OK;
}

/* Turns each X and Y of a string into a Z, or back. */
static void change_basis(quern_sim *sim, quern_pauli wires, bool back) {
    for (uint64_t rest = wires.x; rest; rest &= rest - 1) {
        const qn_complex h = M_SQRT1_2, turn = wires.z & rest & -rest ? I * h : h;
        qn_fuse_single(&sim->fuser, qn_lowest(rest), (struct qn_condition){0},
                       back ? (qn_complex[]){h, h, turn, -turn}
                            : (qn_complex[]){h, conj(turn), h, -conj(turn)});
    }
}

/* In the basis of Zs, up to three qubits make a small diagonal. The parity of any others is gathered on one
 * of those three. */
static void add_rotation_as_gates(quern_sim *sim, struct qn_rotation rotation, quern_controls controls) {
    const qn_complex even = cexp(-I * rotation.angle / 2), odd = conj(even);
    const qn_complex entries[8] = {even, odd, odd, even, odd, even, even, odd};
    const uint64_t wires = rotation.wires.x | rotation.wires.z, kept = qn_lowest_of(wires, 3);
    change_basis(sim, rotation.wires, false);
    for (uint64_t rest = wires ^ kept; rest; rest &= rest - 1)
        add_cx(sim, qn_lowest(rest), qn_lowest(kept), (struct qn_condition){0});
    qn_fuse_diagonal(&sim->fuser, kept, condition_of(sim, controls), entries);
    for (uint64_t rest = wires ^ kept; rest; rest &= rest - 1)
        add_cx(sim, qn_lowest(rest), qn_lowest(kept), (struct qn_condition){0});
    change_basis(sim, rotation.wires, true);
}

quern_status quern_sim_pauli_rotation(quern_sim *sim, quern_pauli string, double angle,
                                      quern_controls controls) {
    QN_TRY(qn_sim_usable(sim));
    QN_TRY(check_angle(sim, angle));
    QN_TRY(qn_sim_share_failure(sim, check_controls(sim, string.x | string.z, controls)));
    const struct qn_rotation rotation = {{qn_map_bits(string.x, sim->wire), qn_map_bits(string.z, sim->wire)},
                                         angle};
    bool taken = false;
    if (sim->form->rotate && !(controls.ones | controls.zeros))
        QN_TRY(sim->form->rotate(sim, rotation, &taken));
    if (!taken) {
        const quern_complex number = {cos(angle / 2), sin(angle / 2)};
        QN_TRY(
            admit(sim, string.x | string.z,
                  &(struct qn_given_gate){QN_GIVEN_ROTATION, controls, &string, sizeof string, &number, 1}));
        add_rotation_as_gates(sim, rotation, controls);
    }
    sim->stats.gates++;
    return QUERN_OK;
}

quern_status quern_sim_parity_phase(quern_sim *sim, uint64_t qubits, double angle, quern_controls controls) {
    return quern_sim_pauli_rotation(sim, (quern_pauli){0, qubits}, angle, controls);
}
