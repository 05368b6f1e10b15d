/* The machine that evaluates constraints. It has an accumulator in registers, and cells in shared memory;
 * each holds one value for a few neighbouring rows. A program is a list of instructions, some followed by
 * data. */
#ifndef QK_CIRCLE_AIR_CODE_H
#define QK_CIRCLE_AIR_CODE_H

#include "kernels/launch.h"

#define AIR_MAX_ITEMS 128
#define AIR_NO_CELL 0xFFFF
#define AIR_LOADS 4 /* columns that one instruction reads, so that they wait for memory together */

/* Each first sets the accumulator x from cell `from`, and afterwards copies it to cell `to`, if they are
 * cells. */
enum air_operation {
    AIR_ADD,           /* x + cell */
    AIR_SUBTRACT,      /* x - cell */
    AIR_SUBTRACT_FROM, /* cell - x */
    AIR_MULTIPLY,      /* x cell */
    AIR_SQUARE,
    AIR_ADD_NUMBER, /* x + number */
    AIR_LINEAR,     /* x number / 2 + second number */
    AIR_WEIGH,      /* adds x times the QM31 that follows, doubled, to the row's sum */
    AIR_LOAD,       /* an air_load follows for each of AIR_LOADS columns; x is kept */
    AIR_LOAD_MOVED, /* one follows; x is that column `number` places on in the domain's own order */
    AIR_END,
};

struct __attribute__((aligned(16))) air_instruction {
    u32 operation_and_to; /* 16 bits each, the first lowest */
    u32 from_and_cell;
    u32 number, second_number;
};

struct __attribute__((aligned(16))) air_load {
    i64 offset; /* of the column, in bytes; the host puts its index here until it is placed */
    u64 cell;
};

struct air_args {
    i64 sum[4]; /* offsets of the coordinates */
    u32 log_rows, log_trace_size, log_domain;
    u32 unused;
};

#endif
