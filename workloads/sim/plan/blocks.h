/* Gathers the gates that can run on a tile into blocks, for the kernel of kernels/sim/block_table.h. A block
 * is all that can run on three target wires while at most three conditions on other wires tell its matrices
 * apart, whatever kinds of gate that is. A dense gate on four or five wires gets a wide block, on those. */
#ifndef QN_SIM_BLOCKS_H
#define QN_SIM_BLOCKS_H

#include "kernels/sim/block_table.h"
#include "workloads/sim/plan/program.h"

/* What a block asks of the wires that are not its targets. */
struct qn_block_needs {
    uint64_t single;   /* wires that are each a selector */
    uint64_t by_place; /* the tile's wires that must be bits of the sub-group's number */
    struct qn_condition compound[SIM_BLOCK_SELECTORS]; /* the other selectors, on several wires each */
    unsigned compound_count, selector_count;
    bool phased;
};

/* A gate of a block: its number in the window, and whether it is a term that comes before the matrix. */
struct qn_block_member {
    uint16_t gate;
    bool is_phase;
};

struct qn_planned_block {
    uint64_t targets;
    struct qn_block_needs needs;
    size_t first, count; /* among the members, in the order in which they apply */
};

enum { QN_BLOCK_DATA_BYTES = 1 << 20 };

/* One pass. The caller sets the first five. */
struct qn_block_program {
    const struct qn_gate *gates; /* the window */
    size_t gate_count;
    const qn_complex *numbers;
    uint64_t tile;
    size_t room; /* for the data: at most QN_BLOCK_DATA_BYTES */

    struct qn_planned_block blocks[SIM_BLOCK_MOST_STAGES];
    unsigned block_count, phased_count, run_count;
    bool is_wide; /* some block has more than three targets */
    struct qn_block_member members[QN_WINDOW];
    size_t member_count;

    struct qn_gate trial[QN_WINDOW];              /* room for foresee.h */
    qn_complex matrix[1 << 2 * QN_DENSE_TARGETS]; /* room to multiply in */
    struct sim_block_pass table;
    size_t table_bytes, data_bytes, shared_bytes;
    _Alignas(16) uint8_t data[QN_BLOCK_DATA_BYTES];
};

/* Which of a list of wires are in a mask, as the bits of a number. */
static inline unsigned qn_bits_among(const uint8_t *wires, unsigned count, uint64_t mask) {
    unsigned bits = 0;
    for (unsigned k = 0; k < count; k++)
        bits |= (unsigned)(mask >> wires[k] & 1) << k;
    return bits;
}

/* Chooses the blocks, of which there may be none, and changes no gate. A `thorough` search takes several
 * times as long, and finds about 5% fewer. */
void qn_choose_blocks(struct qn_block_program *program, bool thorough);

/* block_table.c */

/* What a block adds to the data, in a tile of so many wires, with so many runs of terms. */
size_t qn_block_bytes(uint64_t targets, const struct qn_block_needs *needs, unsigned tile_bits, size_t runs);

/* Writes the table and the data for a tile that is loaded from one layout and stored in another. */
void qn_place_blocks(struct qn_block_program *program, unsigned real_bytes, const struct qn_layout *before,
                     const struct qn_layout *after, unsigned qubits);

/* block_matrix.c */

/* The matrix, row by row, that a block's members other than phases make where its selectors have the bits of
 * `number`: first the single ones, from the lowest wire. Bit k of a row is the wire targets[k]. */
void qn_block_matrix(const struct qn_block_program *program, const struct qn_planned_block *block,
                     const uint8_t *targets, unsigned number, qn_complex *matrix);

#endif
