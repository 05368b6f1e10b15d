/* Compiles an AIR's steps for the machine of kernels/circle/air_code.h. */
#ifndef QN_CIRCLE_AIR_COMPILE_H
#define QN_CIRCLE_AIR_COMPILE_H

#include "kernels/circle/air_code.h"
#include "quern/circle/air.h"

union qn_air_word {
    struct air_instruction instruction;
    struct air_load load;
    quern_qm31 weight;
};

/* A step takes at most one load of columns, a constant, and an instruction with its data. */
enum { QN_AIR_WORDS_PER_STEP = 1 + AIR_LOADS + 3 };

struct qn_air_program {
    union qn_air_word *words; /* to be freed */
    size_t count;
    unsigned cells;
};

/* The steps have been checked. `log_rows` is of the sum. */
quern_status qn_air_compile(const quern_air *air, unsigned log_rows, struct qn_air_program *program);

#endif
