/* Compiles an AIR's steps for the machine of kernels/air/code.h. */
#ifndef QN_ALGEBRA_AIR_COMPILE_H
#define QN_ALGEBRA_AIR_COMPILE_H

#include "algebra/air/air.h"
#include "kernels/air/code.h"

union qn_air_word {
    struct air_instruction instruction;
    struct air_load load;
    ext_words weight;
};

/* A step takes at most one load of columns, a constant, and an instruction with its data. */
enum { QN_AIR_WORDS_PER_STEP = 1 + AIR_LOADS + 3 };

struct qn_air_program {
    union qn_air_word *words; /* to be freed */
    size_t count;
    unsigned cells;
};

/* The steps have been checked. `log_step` is that of struct qn_air_domain. */
quern_status qn_air_compile(const struct qn_small_field *field, const quern_air *air, int log_step,
                            struct qn_air_program *program);

#endif
