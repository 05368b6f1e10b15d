/* The instructions of the machine that evaluates an AIR's constraints: algebra/air/compile.c writes them, and
 * machine.h runs them. The machine has an accumulator in registers, and cells in shared memory; each
 * holds one value for a few neighbouring rows. A program is a list of instructions, some
 * followed by data. Its weights are a list of their own, which it takes in order, as they change with each
 * proof. A factor is an element times the field's BASE_FACTOR_SCALE. */
#ifndef QK_AIR_CODE_H
#define QK_AIR_CODE_H

#include "kernels/field/extension_words.h"

#define AIR_MAX_ITEMS 128
#define AIR_NO_CELL 0xFFFF
#define AIR_LOADS 4 /* columns that one instruction reads, so that they wait for memory together */
#define AIR_STORE_WEIGHTS 2

/* Each first sets the accumulator x from cell `from`, and afterwards copies it to cell `to`, if they are
 * cells. */
enum air_operation {
    AIR_ADD,           /* x + cell */
    AIR_SUBTRACT,      /* x - cell */
    AIR_SUBTRACT_FROM, /* cell - x */
    AIR_MULTIPLY,      /* x cell */
    AIR_SQUARE,
    AIR_ADD_NUMBER, /* x + number */
    AIR_LINEAR,     /* x times the factor `number`, plus the second number */
    AIR_WEIGH,      /* adds x times the next weight, which is four factors, to the row's sum */
    AIR_LOAD,       /* an air_load follows for each of AIR_LOADS columns; x is kept */
    AIR_LOAD_MOVED, /* one follows; x is that column at air_moved_row, by the distance `number` */
    /* Gives output `number`: the row's sum plus the next weight, and x times the first factor of the weight
     * after that. The sum starts again. */
    AIR_STORE,
    AIR_SPILL, /* copies `cell` to slot `number` in global memory, from which AIR_LOAD reads it; x is kept */
    AIR_END,
};

struct __attribute__((aligned(16))) air_instruction {
    u32 operation_and_to; /* 16 bits each, the first lowest */
    u32 from_and_cell;
    u32 number, second_number;
};

struct __attribute__((aligned(16))) air_load {
    /* Of the column, in bytes; or of a slot, plus 1. Until they are placed, the host puts here the column's
     * index, or -1 less the slot's. */
    i64 offset;
    u64 cell;
};

struct air_args {
    ext_offsets sum;
    u32 log_rows;                   /* of the sum */
    u32 log_trace_size, log_domain; /* for the instance */
    u32 weights, extra; /* the words of the program at which they start, and the kernel's own data */
    u32 slots;          /* of each group */
};

#endif
