/* Gives each wire its part in each block, and writes what the kernel reads: see kernels/sim/block_table.h. */
#include "workloads/sim/plan/blocks.h"

#include "support/bits.h"
#include "workloads/sim/plan/matrix.h"

#include <string.h>

enum {
    ROWS = SIM_BLOCK_ROWS,
    BANK_BITS = 3, /* eight neighbouring lanes can each reach 16 bytes of shared memory at once */
    BANKS = 1 << BANK_BITS,
    MATRIX_BYTES = SIM_BLOCK_MATRIX_PAIRS * sizeof(qn_complex),
    NEVER = 31, /* a bit of a place that is always 0, for wires beyond any state that fits a device */
};

_Static_assert(sizeof(struct sim_block_pass) <= QK_MAX_TABLE_BYTES, "the table must hold a pass");

struct placing {
    struct qn_block_program *program;
    unsigned tile_bits, items;
    uint64_t in_shared[QUERN_SIM_MAX_QUBITS]; /* what each wire of the tile XORs into an offset there */
    uint8_t place_bit[QUERN_SIM_MAX_QUBITS];
    uint8_t terms_in_run[SIM_BLOCK_MOST_RUNS];
};

/* The tile's wires in one stage. */
struct parts {
    uint8_t targets[QN_DENSE_TARGETS], line[3], column[3];
    uint8_t item[SIM_BLOCK_MOST_TILE_BITS - SIM_SLOT_BITS];
    bool is_narrow;
};

/* Of the matrices for one value of the selectors. */
static size_t matrix_bytes(uint64_t targets) {
    return (size_t)MATRIX_BYTES << 2 * (qn_popcount(targets) - SIM_BLOCK_TARGETS);
}

size_t qn_block_bytes(uint64_t targets, const struct qn_block_needs *needs, unsigned tile_bits, size_t runs) {
    return (sizeof(u32) << (tile_bits - SIM_SLOT_BITS)) + (matrix_bytes(targets) << needs->selector_count) +
           (needs->phased ? SIM_BLOCK_FACTORS * sizeof(qn_complex) + runs * sizeof(struct sim_block_run) : 0);
}

/* Gives the offset of room in the data. */
static u32 take_room(struct qn_block_program *program, size_t bytes) {
    program->data_bytes += bytes;
    return (u32)(program->data_bytes - bytes);
}

static unsigned bank_of(const struct placing *p, unsigned wire) {
    return p->in_shared[wire] / sizeof(qn_complex) % BANKS;
}

/* Each wire flips some bank bits, and an access is free of conflicts when the lowest three lane bits flip
 * independent ones. Those that are loaded or stored lowest each get a bit to themselves, and no pattern goes
 * to more than two wires: choose_parts relies on that. */
static void spread_over_banks(struct placing *p, const uint8_t *loaded, const uint8_t *stored) {
    unsigned uses[BANKS] = {0}, unused = BANKS - 1;
    for (unsigned k = 0; k < p->tile_bits; k++)
        p->in_shared[loaded[k]] = sizeof(qn_complex) << k;
    for (unsigned k = 0; k < BANK_BITS; k++) {
        unused &= ~bank_of(p, stored[k]);
        uses[1 << k] = 1;
    }
    for (unsigned k = 0; k < p->tile_bits; k++) {
        if (bank_of(p, stored[k]))
            continue;
        unsigned bank = unused & -unused;
        if (k >= BANK_BITS)
            for (unsigned other = bank = 1; other < BANKS; other++)
                bank = uses[other] < uses[bank] ? other : bank;
        unused &= unused - 1;
        uses[bank]++;
        p->in_shared[stored[k]] |= bank * sizeof(qn_complex);
    }
}

static uint8_t take_lowest(uint64_t *wires, uint64_t among) {
    const unsigned wire = qn_lowest(*wires & among ? *wires & among : *wires);
    *wires &= ~qn_bit(wire);
    return (uint8_t)wire;
}

/* The tile's wires whose banks are not sums of these two patterns. */
static uint64_t independent_of(const struct placing *p, unsigned first, unsigned second) {
    uint64_t wires = 0;
    for (uint64_t rest = p->program->tile; rest; rest &= rest - 1) {
        const unsigned bank = bank_of(p, qn_lowest(rest));
        wires |= bank != first && bank != second && bank != (first ^ second) ? rest & -rest : 0;
    }
    return wires;
}

/* Those on which its matrices depend. */
static uint64_t used_targets(const struct qn_block_program *program, const struct qn_planned_block *block) {
    uint64_t used = 0;
    for (size_t m = block->first; m < block->first + block->count; m++) {
        const struct qn_gate *gate = &program->gates[program->members[m].gate];
        used |= program->members[m].is_phase ? 0 : gate->targets | gate->mask;
    }
    return used & block->targets;
}

static struct parts choose_parts(struct placing *p, const struct qn_planned_block *block) {
    struct parts parts = {0};
    uint64_t targets = block->targets, by_place = block->needs.by_place,
             spare = p->program->tile & ~targets & ~by_place;
    const uint64_t used = used_targets(p->program, block);
    parts.item[0] = parts.targets[0] = take_lowest(&targets, used);
    const unsigned first = bank_of(p, parts.targets[0]);
    const uint64_t apart = independent_of(p, first, 0);
    parts.item[1] = parts.targets[1] = take_lowest(&targets, used & apart & targets ? used & apart : apart);
    parts.targets[2] = take_lowest(&targets, 0);
    parts.is_narrow = !targets && !(used >> parts.targets[2] & 1);
    const uint64_t independent = independent_of(p, first, bank_of(p, parts.targets[1]));
    for (unsigned k = 0; k < 3; k++)
        parts.item[2 + k] = parts.line[k] = take_lowest(&spare, independent);
    parts.column[0] = take_lowest(&spare, 0);
    for (unsigned k = 1; k < 3; k++)
        parts.column[k] = parts.targets[2 + k] = take_lowest(targets ? &targets : &spare, 0);
    by_place |= spare;
    for (unsigned k = SIM_BLOCK_LANE_BITS; by_place; k++) {
        parts.item[k] = take_lowest(&by_place, 0);
        p->place_bit[parts.item[k]] = (uint8_t)(k - SIM_BLOCK_LANE_BITS);
    }
    return parts;
}

/* sums[i] is the XOR of the steps of those wires in a list that the bits of i select. */
static void combine_wires(const uint8_t *wires, unsigned count, const uint64_t *steps, uint64_t *sums) {
    uint64_t listed[SIM_BLOCK_MOST_TILE_BITS];
    for (unsigned k = 0; k < count; k++)
        listed[k] = steps[wires[k]];
    qn_combine(listed, count, sums);
}

static void write_edges(const struct placing *p, const uint8_t *loaded, const uint8_t *stored,
                        const struct qn_layout *before, unsigned real_bytes) {
    enum { MOST = 1 << (SIM_BLOCK_MOST_TILE_BITS - SIM_SLOT_BITS) };
    struct qn_block_program *program = p->program;
    const unsigned item_bits = p->tile_bits - SIM_SLOT_BITS;
    uint64_t strides[QUERN_SIM_MAX_QUBITS], sums[3][MOST];
    for (unsigned k = 0; k < p->tile_bits; k++)
        strides[loaded[k]] = 2 * (uint64_t)real_bytes << before->position[loaded[k]];
    const uint8_t *const lists[] = {loaded, loaded, stored};
    for (int k = 0; k < 3; k++)
        combine_wires(lists[k], item_bits, k ? p->in_shared : strides, sums[k]);
    struct sim_block_item *items = (void *)(program->data + take_room(program, p->items * sizeof *items));
    for (unsigned i = 0; i < p->items; i++)
        items[i] = (struct sim_block_item){sums[0][i], (u32)sums[1][i], (u32)sums[2][i]};
    for (int k = 0; k < 3; k++)
        combine_wires(lists[k] + item_bits, SIM_SLOT_BITS, k ? p->in_shared : strides, sums[k]);
    for (unsigned s = 0; s < SIM_SLOTS; s++) {
        program->table.in_state[s] = sums[0][s];
        program->table.loaded[s] = (u32)sums[1][s];
        program->table.stored[s] = (u32)sums[2][s];
    }
}

static void write_homes(const struct placing *p, const struct parts *parts, struct sim_block_stage *stage) {
    uint64_t homes[1 << (SIM_BLOCK_MOST_TILE_BITS - SIM_SLOT_BITS)];
    combine_wires(parts->item, p->tile_bits - SIM_SLOT_BITS, p->in_shared, homes);
    stage->homes = take_room(p->program, p->items * sizeof(u32));
    for (unsigned i = 0; i < p->items; i++)
        ((u32 *)(p->program->data + stage->homes))[i] = (u32)homes[i];
    const uint8_t slots[] = {parts->column[0], parts->targets[2], parts->column[1], parts->column[2]};
    for (unsigned k = 0; k < SIM_SLOT_BITS; k++)
        stage->slot[k] = (u32)p->in_shared[slots[k]];
}

static void write_selectors(const struct placing *p, const struct qn_block_needs *needs,
                            struct sim_block_stage *stage) {
    uint64_t single = needs->single;
    for (unsigned k = 0, compound = 0; k < SIM_BLOCK_SELECTORS; k++, single &= single - 1) {
        stage->want[k] = 1; /* with no mask, it never holds */
        if (k >= needs->selector_count)
            continue;
        const struct qn_condition condition =
            single ? (struct qn_condition){single & -single, single & -single} : needs->compound[compound++];
        stage->mask[k] = (u32)qn_map_bits(condition.mask, p->place_bit);
        stage->want[k] = (u32)qn_map_bits(condition.want, p->place_bit);
    }
}

static bool is_identity(const qn_complex *matrix, size_t size) {
    for (size_t entry = 0; entry < size * size; entry++)
        if (!(qn_magnitude(matrix[entry] - (entry % (size + 1) == 0)) <= QN_ROUNDING))
            return false;
    return true;
}

/* Of the 8 by 8 entries from `corner` on, in a matrix of `size` columns. */
static void write_operands(double operands[3][SIM_BLOCK_LANES][2], const qn_complex *corner, size_t size) {
    for (size_t lane = 0; lane < SIM_BLOCK_LANES; lane++) {
        for (size_t k = 0; k < 2; k++) {
            const qn_complex z = corner[(lane / 8 + (lane & 4)) * size + lane % 4 + 4 * k];
            operands[0][lane][k] = creal(z);
            operands[1][lane][k] = -creal(z) - cimag(z);
            operands[2][lane][k] = cimag(z) - creal(z);
        }
    }
}

/* Column 2 r of the operand makes the real part of row r, and the next column its imaginary part. */
static void write_narrow_operand(double operand[SIM_BLOCK_LANES][2], const qn_complex *matrix) {
    for (size_t lane = 0; lane < SIM_BLOCK_LANES; lane++) {
        const qn_complex z = matrix[lane / 8 * ROWS + lane % 4];
        operand[lane][0] = lane & 4 ? cimag(z) : creal(z);
        operand[lane][1] = lane & 4 ? creal(z) : -cimag(z);
    }
}

static void write_matrices(const struct placing *p, const struct qn_planned_block *block,
                           const struct parts *parts, struct sim_block_stage *stage) {
    struct qn_block_program *program = p->program;
    const size_t size = qn_bit(qn_popcount(block->targets));
    stage->span = parts->is_narrow ? 0 : (u32)(size / ROWS);
    stage->matrices = take_room(program, 0);
    for (unsigned number = 0; number < 1U << block->needs.selector_count; number++) {
        qn_block_matrix(program, block, parts->targets, number, program->matrix);
        stage->idle |= (u32)(!block->needs.phased && is_identity(program->matrix, size)) << number;
        for (size_t row = 0; row < size; row += ROWS)
            for (size_t column = 0; column < size; column += ROWS)
                write_operands((void *)(program->data + take_room(program, MATRIX_BYTES)),
                               program->matrix + row * size + column, size);
        if (parts->is_narrow)
            write_narrow_operand((void *)(program->data + program->data_bytes - MATRIX_BYTES),
                                 program->matrix);
    }
}

/* Adds a term to a run of the latest phased stage, for these entries. */
static void add_to_run(struct placing *p, const struct qn_gate *term, unsigned mask, unsigned want) {
    struct qn_block_program *program = p->program;
    struct sim_block_pass *table = &program->table;
    struct sim_block_run *runs = (void *)(program->data + table->runs_at);
    unsigned k = table->phases[table->phased_count].first_run;
    while (k < table->run_count && (table->runs[k].mask != mask || table->runs[k].want != want ||
                                    p->terms_in_run[k] == SIM_BLOCK_RUN_TERMS))
        k++;
    if (k == table->run_count) {
        table->run_count++;
        table->runs[k].mask = (u8)mask;
        table->runs[k].want = (u8)want;
        memset(&runs[k], 0, sizeof *runs);
        memset(runs[k].want, 1, sizeof runs->want); /* with no mask, a term never holds */
    }
    const unsigned t = p->terms_in_run[k]++, subgroup_bits = p->tile_bits - SIM_BLOCK_LEAST_TILE_BITS;
    runs[k].mask[t] = (u32)(qn_map_bits(term->mask & ~program->tile, p->place_bit) >> subgroup_bits);
    runs[k].want[t] = (u32)(qn_map_bits(term->want & ~program->tile, p->place_bit) >> subgroup_bits);
    memcpy(runs[k].factors[t], &program->numbers[term->numbers], sizeof(qn_complex));
}

static void write_phase(struct placing *p, const struct parts *parts, const struct qn_gate *term,
                        qn_complex *factors) {
    const uint8_t *wires = parts->item + SIM_BLOCK_LANE_BITS;
    unsigned count = p->tile_bits - SIM_BLOCK_LEAST_TILE_BITS, first = SIM_BLOCK_BY_SUBGROUP;
    if (qn_bits_among(parts->line, 3, term->mask))
        wires = parts->line, count = 3, first = SIM_BLOCK_BY_LINE;
    if (qn_bits_among(parts->column, 3, term->mask))
        wires = parts->column, count = 3, first = SIM_BLOCK_BY_COLUMN;
    const unsigned mask = ROWS * qn_bits_among(wires, count, term->mask) +
                          qn_bits_among(parts->targets, SIM_BLOCK_TARGETS, term->mask),
                   want = ROWS * qn_bits_among(wires, count, term->want) +
                          qn_bits_among(parts->targets, SIM_BLOCK_TARGETS, term->want);
    if (term->mask & ~p->program->tile) {
        add_to_run(p, term, mask, want);
        return;
    }
    for (unsigned k = 0; k < (unsigned)ROWS << count; k++)
        if ((k & mask) == want)
            factors[first + k] *= p->program->numbers[term->numbers];
}

static void write_phases(struct placing *p, const struct qn_planned_block *block, const struct parts *parts,
                         struct sim_block_stage *stage) {
    struct qn_block_program *program = p->program;
    struct sim_block_phases *phases = &program->table.phases[program->table.phased_count];
    stage->place_factors = (u32)program->shared_bytes;
    program->shared_bytes += (size_t)p->items / SIM_BLOCK_LANES * ROWS * sizeof(qn_complex);
    phases->factors = stage->factors = take_room(program, SIM_BLOCK_FACTORS * sizeof(qn_complex));
    qn_complex *factors = (qn_complex *)(program->data + stage->factors);
    for (int k = 0; k < SIM_BLOCK_FACTORS; k++)
        factors[k] = 1;
    phases->first_run = program->table.run_count;
    for (size_t m = block->first; m < block->first + block->count; m++)
        if (program->members[m].is_phase)
            write_phase(p, parts, &program->gates[program->members[m].gate], factors);
    phases->end_run = program->table.run_count;
    program->table.phased_count++;
}

void qn_place_blocks(struct qn_block_program *program, unsigned real_bytes, const struct qn_layout *before,
                     const struct qn_layout *after, unsigned qubits) {
    const unsigned tile_bits = qn_popcount(program->tile);
    struct placing p = {
        .program = program, .tile_bits = tile_bits, .items = 1U << (tile_bits - SIM_SLOT_BITS)};
    uint8_t loaded[QUERN_SIM_MAX_QUBITS], stored[QUERN_SIM_MAX_QUBITS], outside[QUERN_SIM_MAX_QUBITS];
    qn_by_position(program->tile, before, loaded);
    qn_by_position(program->tile, after, stored);
    for (unsigned k = qn_by_position(qn_low_bits(qubits) & ~program->tile, before, outside); k--;)
        p.place_bit[outside[k]] = (uint8_t)qn_min(k + tile_bits - SIM_BLOCK_LEAST_TILE_BITS, NEVER);
    spread_over_banks(&p, loaded, stored);

    program->table_bytes =
        offsetof(struct sim_block_pass, stages) + program->block_count * sizeof(struct sim_block_stage);
    program->data_bytes = 0;
    program->shared_bytes = sizeof(qn_complex) << tile_bits;
    memset(&program->table, 0, program->table_bytes);
    program->table.gaps = qn_gaps_at(qn_map_bits(program->tile, before->position));
    write_edges(&p, loaded, stored, before, real_bytes);
    program->table.runs_at = take_room(program, program->run_count * sizeof(struct sim_block_run));
    for (const struct qn_planned_block *block = program->blocks;
         block < program->blocks + program->block_count; block++) {
        struct sim_block_stage *stage = &program->table.stages[program->table.stage_count++];
        const struct parts parts = choose_parts(&p, block);
        write_homes(&p, &parts, stage);
        write_selectors(&p, &block->needs, stage);
        write_matrices(&p, block, &parts, stage);
        if (block->needs.phased)
            write_phases(&p, block, &parts, stage);
    }
    program->shared_bytes += program->run_count * sizeof(qn_complex);
}
