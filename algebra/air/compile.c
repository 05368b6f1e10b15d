/* The AIR compiler: one pass that chooses instructions and allocates cells, by the next use of each value.
 *
 * Steps keep their order, in which their author had few values alive. Dead ones are dropped, constants become
 * operands, a value that only the next step uses never leaves the accumulator, and a column is read just
 * before it is needed, and read again rather than kept for long. Where cells are few, the value that is
 * needed last gives up its own (Belady's rule), and is from then on read from a slot as a column is. */
#include "algebra/air/air.h"

#include "support/bits.h"

#include <stdlib.h>

enum {
    /* A column gives up its cell when its next use is more than this many steps away, and is read at most
     * this far ahead. So columns hold at most twice as many cells, and seldom a quarter of that. */
    NEAR_STEPS = 48,
    MOST_LIVE = 400, /* computed values, in a program that does not spill */
    MOST_CELLS = MOST_LIVE + 2 * NEAR_STEPS + 16,
};

_Static_assert(+QN_AIR_CPU_CELLS <= +MOST_LIVE, "a program that spills is never refused");

#define NONE UINT32_MAX

/* What the compiler knows of a step. */
struct note {
    uint32_t next_use;     /* of this step's value, from where the compiler is */
    uint32_t then_used[2]; /* of its two operands, after this step */
    uint32_t slot;
    uint16_t cell;
    bool live;
};

struct compiler {
    const struct qn_small_field *field;
    const quern_air *air;
    struct qn_air_target target;
    struct note *notes;
    struct qn_air_program *program;
    uint32_t accumulated; /* the step whose value is in the accumulator */
    uint16_t free_cells[MOST_CELLS];
    unsigned free_count, computed; /* how many cells hold computed values */
    uint32_t owners[MOST_CELLS];   /* the step whose value each cell last got */
    uint32_t *free_slots, free_slot_count;
};

static unsigned operand_count(const quern_air_step *step) {
    return step->kind >= QUERN_AIR_CONSTRAINT ? 1 : step->kind >= QUERN_AIR_ADD ? 2 : 0;
}

static uint32_t operand(const quern_air_step *step, unsigned k) {
    return k ? step->b : step->a;
}

/* Goes backwards through the steps, to find which are live and where each value is used next. */
static void find_uses(const quern_air *air, struct note *notes) {
    for (size_t s = 0; s < air->step_count; s++)
        notes[s] = (struct note){.next_use = NONE, .slot = NONE, .cell = AIR_NO_CELL};
    for (uint32_t s = (uint32_t)air->step_count; s-- > 0;) {
        const quern_air_step *step = &air->steps[s];
        notes[s].live = step->kind >= QUERN_AIR_CONSTRAINT || notes[s].next_use != NONE;
        for (unsigned k = 0; notes[s].live && k < operand_count(step); k++)
            notes[s].then_used[k] = notes[operand(step, k)].next_use;
        for (unsigned k = 0; notes[s].live && k < operand_count(step); k++)
            notes[operand(step, k)].next_use = s;
    }
}

static bool is(const struct compiler *c, uint32_t step, quern_air_kind kind) {
    return c->air->steps[step].kind == kind;
}

static bool is_plain_column(const struct compiler *c, uint32_t step) {
    return is(c, step, QUERN_AIR_COLUMN) && c->air->steps[step].b == 0;
}

/* Whether AIR_LOAD can read the step's value. */
static bool is_in_memory(const struct compiler *c, uint32_t step) {
    return is_plain_column(c, step) || c->notes[step].slot != NONE;
}

static void emit(const struct compiler *c, union qn_air_word word) {
    c->program->words[c->program->count++] = word;
}

static void free_cell(struct compiler *c, uint32_t step) {
    c->free_cells[c->free_count++] = c->notes[step].cell;
    c->computed -= !is_plain_column(c, step);
    c->notes[step].cell = AIR_NO_CELL;
}

/* Sees that a cell can be taken, unless all have values that are needed by step `by`. */
static bool make_room(struct compiler *c, uint32_t by) {
    if (!c->target.cells || c->free_count || c->program->cells < c->target.cells)
        return true;
    uint32_t last = c->owners[0];
    for (unsigned cell = 1; cell < c->target.cells; cell++)
        last = c->notes[c->owners[cell]].next_use > c->notes[last].next_use ? c->owners[cell] : last;
    struct note *note = &c->notes[last];
    if (note->next_use <= by)
        return false;
    if (!is_in_memory(c, last)) {
        note->slot = c->free_slot_count ? c->free_slots[--c->free_slot_count] : c->program->slots++;
        emit(c,
             (union qn_air_word){.instruction = {AIR_SPILL | (uint32_t)AIR_NO_CELL << 16,
                                                 AIR_NO_CELL | (uint32_t)note->cell << 16, note->slot, 0}});
    }
    free_cell(c, last);
    return true;
}

static uint16_t take_cell(struct compiler *c, uint32_t step) {
    const uint16_t cell = c->free_count ? c->free_cells[--c->free_count] : (uint16_t)c->program->cells++;
    c->computed += !is_plain_column(c, step);
    c->owners[cell] = step;
    return c->notes[step].cell = cell;
}

struct instruction {
    enum air_operation operation;
    uint32_t first;  /* the step whose value the accumulator needs, or NONE */
    uint32_t second; /* the step whose cell is read, or NONE */
    uint32_t numbers[2];
};

static union qn_air_word encode(const struct compiler *c, struct instruction i) {
    const uint32_t from = i.first == NONE || i.first == c->accumulated ? AIR_NO_CELL : c->notes[i.first].cell;
    const uint32_t cell = i.second == NONE ? 0 : c->notes[i.second].cell;
    return (union qn_air_word){.instruction = {i.operation | (uint32_t)AIR_NO_CELL << 16, from | cell << 16,
                                               i.numbers[0], i.numbers[1]}};
}

static void emit_instruction(const struct compiler *c, struct instruction i) {
    emit(c, encode(c, i));
}

/* If step `at` lacks a value that is in memory, reads it, and the next few that are lacking. */
static void load_columns(struct compiler *c, uint32_t at) {
    struct air_load loads[AIR_LOADS];
    unsigned count = 0;
    for (uint32_t s = at;
         s < qn_min(c->air->step_count, at + NEAR_STEPS) && count < AIR_LOADS && (count || s == at); s++) {
        for (unsigned k = 0; c->notes[s].live && k < operand_count(&c->air->steps[s]) && count < AIR_LOADS;
             k++) {
            const uint32_t value = operand(&c->air->steps[s], k);
            const struct note *note = &c->notes[value];
            if (is_in_memory(c, value) && note->cell == AIR_NO_CELL && make_room(c, s))
                loads[count++] = (struct air_load){
                    note->slot == NONE ? c->air->steps[value].a : -1 - (i64)note->slot, take_cell(c, value)};
        }
    }
    if (count == 0)
        return;
    emit_instruction(c, (struct instruction){AIR_LOAD, NONE, NONE, {0}});
    for (unsigned k = 0; k < AIR_LOADS; k++)
        emit(c, (union qn_air_word){.load = loads[qn_min(k, count - 1)]});
}

/* The instruction for a step of this kind on a value and a constant. */
static struct instruction with_constant(const struct qn_small_field *field, uint32_t kind, uint32_t value,
                                        uint32_t constant, bool constant_first) {
    if (kind == QUERN_AIR_MULTIPLY)
        return (struct instruction){AIR_LINEAR, value, NONE, {field->factor_scale * constant, 0}};
    if (kind == QUERN_AIR_SUBTRACT && constant_first)
        return (struct instruction){
            AIR_LINEAR, value, NONE, {field->factor_scale * (field->p - field->one), constant}};
    return (struct instruction){
        AIR_ADD_NUMBER, value, NONE, {kind == QUERN_AIR_ADD ? constant : qn_base_sub(field, 0, constant), 0}};
}

/* Puts a constant in the accumulator, where an instruction cannot take it as a number. */
static void accumulate_constant(struct compiler *c, uint32_t step) {
    emit_instruction(c, (struct instruction){AIR_LINEAR, NONE, NONE, {0, c->air->steps[step].a}});
    c->accumulated = step;
}

static struct instruction choose_arithmetic(struct compiler *c, const quern_air_step *step) {
    const quern_air_step *steps = c->air->steps;
    const uint32_t two = 2 * c->field->one % c->field->p;
    if (is(c, step->b, QUERN_AIR_CONSTANT)) {
        if (is(c, step->a, QUERN_AIR_CONSTANT))
            accumulate_constant(c, step->a);
        return with_constant(c->field, step->kind, step->a, steps[step->b].a, false);
    }
    if (is(c, step->a, QUERN_AIR_CONSTANT))
        return with_constant(c->field, step->kind, step->b, steps[step->a].a, true);
    if (step->a == step->b && step->kind == QUERN_AIR_MULTIPLY)
        return (struct instruction){AIR_SQUARE, step->a, NONE, {0}};
    if (step->a == step->b)
        return with_constant(c->field, QUERN_AIR_MULTIPLY, step->a, step->kind == QUERN_AIR_ADD ? two : 0,
                             false);
    const bool swapped = step->b == c->accumulated;
    const enum air_operation operation = step->kind == QUERN_AIR_ADD        ? AIR_ADD
                                         : step->kind == QUERN_AIR_MULTIPLY ? AIR_MULTIPLY
                                         : swapped                          ? AIR_SUBTRACT_FROM
                                                                            : AIR_SUBTRACT;
    return (struct instruction){operation, swapped ? step->b : step->a, swapped ? step->a : step->b, {0}};
}

/* Frees what a step's dead operands hold, and the cells of those in memory that will not be used for long. */
static void release_operands(struct compiler *c, uint32_t at) {
    const quern_air_step *step = &c->air->steps[at];
    for (unsigned k = 0; k < operand_count(step); k++) {
        const uint32_t value = operand(step, k);
        struct note *note = &c->notes[value];
        note->next_use = c->notes[at].then_used[k];
        if (note->cell != AIR_NO_CELL &&
            (note->next_use == NONE || (is_in_memory(c, value) && note->next_use - at > NEAR_STEPS)))
            free_cell(c, value);
        if (note->next_use == NONE && note->slot != NONE) {
            c->free_slots[c->free_slot_count++] = note->slot;
            note->slot = NONE;
        }
    }
}

static bool has_instruction(const struct compiler *c, uint32_t step) {
    return c->notes[step].live && !is(c, step, QUERN_AIR_CONSTANT) && !is_plain_column(c, step);
}

/* Whether a step's value is needed after the next instruction, or not by that one. */
static bool needs_cell(const struct compiler *c, uint32_t at) {
    const uint32_t use = c->notes[at].next_use;
    uint32_t next = at + 1;
    while (!has_instruction(c, next))
        next++;
    return use != next || c->notes[use].then_used[c->air->steps[use].a == at ? 0 : 1] != NONE;
}

static void compile_output(struct compiler *c, uint32_t at) {
    const uint32_t value = c->air->steps[at].a;
    if (is(c, value, QUERN_AIR_CONSTANT))
        accumulate_constant(c, value);
    const enum air_operation operation = is(c, at, QUERN_AIR_CONSTRAINT) ? AIR_WEIGH : AIR_STORE;
    emit_instruction(c, (struct instruction){operation, value, NONE, {c->air->steps[at].b, 0}});
    c->accumulated = value;
    release_operands(c, at);
}

static void compile_value(struct compiler *c, uint32_t at) {
    const quern_air_step *step = &c->air->steps[at];
    const bool moved = step->kind == QUERN_AIR_COLUMN;
    const uint32_t distance = moved ? step->b << c->target.log_step : 0;
    const struct instruction i =
        moved ? (struct instruction){AIR_LOAD_MOVED, NONE, NONE, {distance, 0}} : choose_arithmetic(c, step);
    union qn_air_word word = encode(c, i);
    release_operands(c, at);
    if (needs_cell(c, at) && make_room(c, at))
        word.instruction.operation_and_to = i.operation | (uint32_t)take_cell(c, at) << 16;
    emit(c, word);
    if (moved)
        emit(c, (union qn_air_word){.load = {step->a, 0}});
    c->accumulated = at;
}

static quern_status compile(struct compiler *c) {
    find_uses(c->air, c->notes);
    for (uint32_t at = 0; at < c->air->step_count; at++) {
        if (!has_instruction(c, at))
            continue;
        load_columns(c, at);
        if (c->air->steps[at].kind >= QUERN_AIR_CONSTRAINT)
            compile_output(c, at);
        else
            compile_value(c, at);
        QN_REQUIRE(c->computed <= MOST_LIVE, "at step %u the AIR has more than %d computed values alive", at,
                   MOST_LIVE);
    }
    emit_instruction(c, (struct instruction){AIR_END, NONE, NONE, {0}});
    return QUERN_OK;
}

quern_status qn_air_compile(const struct qn_small_field *field, const quern_air *air,
                            struct qn_air_target target, struct qn_air_program *program) {
    *program = (struct qn_air_program){.words = malloc(qn_air_program_bytes(air))};
    struct compiler c = {.field = field,
                         .air = air,
                         .target = target,
                         .notes = malloc((air->step_count + 1) * (sizeof *c.notes + sizeof *c.free_slots)),
                         .program = program,
                         .accumulated = NONE};
    c.free_slots = c.notes ? (uint32_t *)(c.notes + air->step_count + 1) : NULL;
    const quern_status status = c.notes && program->words ? compile(&c) : qn_fail_host_memory();
    free(c.notes);
    return status;
}
