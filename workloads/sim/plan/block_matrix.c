/* Multiplies a block's gates together. */
#include "workloads/sim/plan/blocks.h"

#include "support/bits.h"
#include "workloads/sim/plan/matrix.h"

enum { MOST_ROWS = 1 << QN_DENSE_TARGETS };

static bool holds_elsewhere(const struct qn_planned_block *block, const struct qn_gate *gate,
                            unsigned number) {
    const struct qn_block_needs *needs = &block->needs;
    const uint64_t rest = gate->mask & ~block->targets;
    for (unsigned k = 0; k < needs->compound_count; k++)
        if (needs->compound[k].mask == rest && needs->compound[k].want == (gate->want & rest))
            return number >> (qn_popcount(needs->single) + k) & 1;
    return !((qn_deposit(number, needs->single) ^ gate->want) & rest);
}

static void scale_row(qn_complex *row, qn_complex factor, size_t size) {
    for (size_t column = 0; column < size; column++)
        row[column] *= factor;
}

static void add_to_row(qn_complex *row, qn_complex factor, const qn_complex *other, size_t size) {
    for (size_t column = 0; column < size; column++)
        row[column] += factor * other[column];
}

/* As the pass kernel does it: U downwards, and then L upwards. */
static void apply_factors(qn_complex *const rows[4], const qn_complex lu[16], qn_complex scalar,
                          size_t size) {
    for (size_t row = 0; row < 4; row++) {
        scale_row(rows[row], scalar * lu[5 * row], size);
        for (size_t column = row + 1; column < 4; column++)
            add_to_row(rows[row], scalar * lu[4 * row + column], rows[column], size);
    }
    for (size_t row = 3; row > 0; row--)
        for (size_t column = 0; column < row; column++)
            add_to_row(rows[row], lu[4 * row + column], rows[column], size);
}

/* The product so far is mostly zeros, unless another dense gate is in it. */
static void apply_dense(qn_complex *const *rows, size_t count, const qn_complex *entries, size_t size) {
    for (size_t column = 0; column < size; column++) {
        qn_complex sums[MOST_ROWS] = {0};
        for (size_t k = 0; k < count; k++)
            for (size_t row = 0; row < count && rows[k][column] != 0; row++)
                sums[row] += entries[row * count + k] * rows[k][column];
        for (size_t row = 0; row < count; row++)
            rows[row][column] = sums[row];
    }
}

/* Applies a gate to `count` rows, one for each value of its targets. */
static void apply_gate(enum qn_gate_kind kind, const qn_complex *n, qn_complex *const *rows, size_t count,
                       size_t size) {
    if (count == 1) {
        scale_row(rows[0], n[0], size);
    } else if (kind == QN_GATE_FLIP) {
        for (size_t column = 0; column < size; column++) {
            const qn_complex kept = rows[0][column];
            rows[0][column] = rows[1][column];
            rows[1][column] = kept;
        }
    } else if (kind == QN_GATE_ROTATE) {
        qn_mix_rows((qn_complex[]){n[0], n[0] * creal(n[1]), n[0] * cimag(n[1]), n[0]}, rows[0], rows[1],
                    size);
    } else if (count == 2) {
        qn_mix_rows(n, rows[0], rows[1], size);
    } else if (count == 4 && kind == QN_GATE_MATRIX2) {
        apply_factors(rows, n + 1, n[0], size);
    } else {
        apply_dense(rows, count, n, size);
    }
}

void qn_block_matrix(const struct qn_block_program *program, const struct qn_planned_block *block,
                     const uint8_t *targets, unsigned number, qn_complex *matrix) {
    const unsigned bits = qn_popcount(block->targets);
    const size_t size = qn_bit(bits);
    for (size_t entry = 0; entry < size * size; entry++)
        matrix[entry] = 0;
    for (size_t row = 0; row < size; row++)
        matrix[row * size + row] = 1;
    for (size_t m = block->first; m < block->first + block->count; m++) {
        const struct qn_gate *gate = &program->gates[program->members[m].gate];
        if (program->members[m].is_phase || !holds_elsewhere(block, gate, number))
            continue;
        const size_t count = qn_bit(qn_popcount(gate->targets)),
                     mask = qn_bits_among(targets, bits, gate->mask | gate->targets),
                     want = qn_bits_among(targets, bits, gate->want);
        size_t steps[MOST_ROWS];
        for (size_t k = 0; k < count; k++)
            steps[k] = qn_bits_among(targets, bits, qn_deposit(k, gate->targets));
        for (size_t first = 0; first < size; first++) {
            qn_complex *rows[MOST_ROWS];
            if ((first & mask) != want)
                continue;
            for (size_t k = 0; k < count; k++)
                rows[k] = matrix + (first | steps[k]) * size;
            apply_gate(gate->kind, program->numbers + gate->numbers, rows, count, size);
        }
    }
}
