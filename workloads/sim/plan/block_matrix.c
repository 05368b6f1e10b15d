/* Multiplies a block's gates together. */
#include "workloads/sim/plan/blocks.h"

#include "support/bits.h"
#include "workloads/sim/plan/matrix.h"

enum { ROWS = SIM_BLOCK_ROWS };

/* Those of some wires that are targets, as bits of a row. */
static unsigned row_bits(const uint8_t *targets, uint64_t wires) {
    return qn_bits_among(targets, SIM_BLOCK_TARGETS, wires);
}

static bool holds_elsewhere(const struct qn_planned_block *block, const struct qn_gate *gate,
                            unsigned number) {
    const struct qn_block_needs *needs = &block->needs;
    const uint64_t rest = gate->mask & ~block->targets;
    for (unsigned k = 0; k < needs->compound_count; k++)
        if (needs->compound[k].mask == rest && needs->compound[k].want == (gate->want & rest))
            return number >> (qn_popcount(needs->single) + k) & 1;
    return !((qn_deposit(number, needs->single) ^ gate->want) & rest);
}

static void scale_row(qn_complex *row, qn_complex factor) {
    for (int column = 0; column < ROWS; column++)
        row[column] *= factor;
}

static void add_to_row(qn_complex *row, qn_complex factor, const qn_complex *other) {
    for (int column = 0; column < ROWS; column++)
        row[column] += factor * other[column];
}

/* As the pass kernel does it: U downwards, and then L upwards. */
static void apply_factors(qn_complex *const rows[4], const qn_complex lu[16], qn_complex scalar) {
    for (int row = 0; row < 4; row++) {
        scale_row(rows[row], scalar * lu[5 * row]);
        for (int column = row + 1; column < 4; column++)
            add_to_row(rows[row], scalar * lu[4 * row + column], rows[column]);
    }
    for (int row = 3; row > 0; row--)
        for (int column = 0; column < row; column++)
            add_to_row(rows[row], lu[4 * row + column], rows[column]);
}

/* Applies a gate to the rows that it mixes, of which `first` is the one in which its targets are 0. `low` and
 * `high` lead from there to those in which its lowest and its highest target are 1. */
static void apply_gate(const struct qn_gate *gate, const qn_complex *n, qn_complex *first, size_t low,
                       size_t high) {
    switch (gate->kind) {
    case QN_GATE_TERM:
        scale_row(first, n[0]);
        break;
    case QN_GATE_ROTATE:
        qn_mix_rows((qn_complex[]){n[0], n[0] * creal(n[1]), n[0] * cimag(n[1]), n[0]}, first, first + low,
                    ROWS);
        break;
    case QN_GATE_MATRIX1:
        qn_mix_rows(n, first, first + low, ROWS);
        break;
    case QN_GATE_FLIP:
        for (qn_complex *entry = first; entry < first + ROWS; entry++) {
            const qn_complex kept = entry[0];
            entry[0] = entry[low];
            entry[low] = kept;
        }
        break;
    default:
        apply_factors((qn_complex *[]){first, first + low, first + high, first + low + high}, n + 1, n[0]);
    }
}

void qn_block_matrix(const struct qn_block_program *program, const struct qn_planned_block *block,
                     const uint8_t targets[SIM_BLOCK_TARGETS], unsigned number, qn_complex *matrix) {
    for (int entry = 0; entry < ROWS * ROWS; entry++)
        matrix[entry] = entry % (ROWS + 1) == 0;
    for (size_t m = block->first; m < block->first + block->count; m++) {
        const struct qn_gate *gate = &program->gates[program->members[m].gate];
        if (program->members[m].is_phase || !holds_elsewhere(block, gate, number))
            continue;
        const size_t mixed = row_bits(targets, gate->targets),
                     low = row_bits(targets, gate->targets & -gate->targets),
                     mask = row_bits(targets, gate->mask) | mixed, want = row_bits(targets, gate->want);
        for (size_t row = 0; row < ROWS; row++)
            if ((row & mask) == want)
                apply_gate(gate, program->numbers + gate->numbers, matrix + row * ROWS, low * ROWS,
                           (mixed ^ low) * ROWS);
    }
}
