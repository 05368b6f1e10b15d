/* Evaluates the constraints of an AIR on every row of a domain, over any small field. The AIR is compiled for
 * the machine of kernels/air/code.h, whose interpreter runs it. Its constants and weights are words as the
 * field keeps them in memory. */
#ifndef QN_ALGEBRA_AIR_H
#define QN_ALGEBRA_AIR_H

#include "algebra/small_field.h"
#include "kernels/air/code.h"
#include "quern/circle/air.h"

/* An instance: a field, and the kernel of a module that includes kernels/air/interpreter.h over it. */
struct qn_air_machine {
    const struct qn_small_field *field;
    qn_test *test;
    const quern_kernel *kernel;
    /* Gives the table that the module's air_row_factor reads, on the context of `beside`. */
    quern_status (*domain_table)(const quern_slice *beside, unsigned log_size, quern_slice *table);
};

struct qn_air_domain {
    unsigned log_size, log_rows; /* the sum has the first 2^log_rows of its points */
    /* One step of the trace is the distance 2^log_step for the module's air_moved_row. If this is negative,
     * no constraint may read another row. */
    int log_step;
};

/* Checks the lengths of the sum's four coordinates and of the columns, and gives that of the sum. */
quern_status qn_air_rows(const quern_slice sum[4], const quern_slice *columns, size_t count,
                         unsigned *log_rows);

/* After that, adds to each row of the sum its weighted constraints times the domain's factor for the row. It
 * takes quern_air_need bytes. */
quern_status qn_air_accumulate(const struct qn_air_machine *machine, const quern_slice sum[4],
                               const quern_air *air, const quern_slice *columns, size_t count,
                               struct qn_air_domain domain);

/* Between the files of this folder. */

union qn_air_word {
    struct air_instruction instruction;
    struct air_load load;
    ext_words weight;
};

/* The most that an AIR's program can take. A step has at most one load of columns, a constant, and an
 * instruction with its data. */
static inline size_t qn_air_program_bytes(const quern_air *air) {
    return (air->step_count * (1 + AIR_LOADS + 3) + 1) * sizeof(union qn_air_word);
}

struct qn_air_program {
    union qn_air_word *words; /* to be freed */
    size_t count;
    unsigned cells;
};

/* The steps have been checked. `log_step` is that of struct qn_air_domain. */
quern_status qn_air_compile(const struct qn_small_field *field, const quern_air *air, int log_step,
                            struct qn_air_program *program);

#endif
