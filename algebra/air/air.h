/* Evaluates the constraints of an AIR on every row of a domain, over any small field. The AIR is compiled for
 * the machine of kernels/air/code.h, whose interpreter runs it. Its constants and weights are words as the
 * field keeps them in memory. */
#ifndef QN_ALGEBRA_AIR_H
#define QN_ALGEBRA_AIR_H

#include "algebra/small_field.h"
#include "kernels/air/task.h"
#include "quern/circle/air.h"
#include "support/list.h"

/* An instance: a field, and the kernel of a module that includes kernels/air/accumulate.h over it. */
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

/* accumulate.c */

/* Checks the lengths of the sum's four coordinates and of the columns, and gives that of the sum. */
quern_status qn_air_rows(const quern_slice sum[4], const quern_slice *columns, size_t count,
                         unsigned *log_rows);

/* After that, adds to each row of the sum its weighted constraints times the domain's factor for the row. */
quern_status qn_air_accumulate(const struct qn_air_machine *machine, const quern_slice sum[4],
                               const quern_air *air, const quern_slice *columns, size_t count,
                               struct qn_air_domain domain);

/* What that takes, or 0 for an AIR that it refuses. */
uint64_t qn_air_need(const struct qn_small_field *field, const quern_air *air);

/* compile.c */

/* A step beside those of the public header: AIR_STORE of step a's value, as output b. */
enum { QN_AIR_STORE = QUERN_AIR_CONSTRAINT + 1 };

union qn_air_word {
    struct air_instruction instruction;
    struct air_load load;
    struct air_part part;
    ext_words weight;
};

/* The most that an AIR's program can take. A step has at most one load of columns, a constant, a spill, and
 * an instruction with its data or its weights. */
static inline size_t qn_air_program_bytes(const quern_air *air) {
    return (air->step_count * (1 + AIR_LOADS + 5) + 1) * sizeof(union qn_air_word);
}

struct qn_air_program {
    union qn_air_word *words; /* to be freed */
    size_t count;
    unsigned cells;
    uint32_t slots;
};

/* The cells of a program that spills. With a GPU's, 16 waves fit in the shared memory of an H100's unit. A
 * CPU has its cells in its cache, where it would have the slots too. Either program runs on any device. */
enum { QN_AIR_GPU_CELLS = 24, QN_AIR_CPU_CELLS = 256 };

struct qn_air_target {
    int log_step;   /* that of struct qn_air_domain */
    unsigned cells; /* 0: nothing spills, and a program with too many values alive is refused */
};

/* The steps have been checked. The weights are left out, but the words have room for them. */
quern_status qn_air_compile(const struct qn_small_field *field, const quern_air *air,
                            struct qn_air_target target, struct qn_air_program *program);

/* parts.c */

/* A constraint or a store, in a graph that has neither among its steps. */
struct qn_air_output {
    quern_air_step step;
    uint32_t sum;   /* that it adds to */
    bool continues; /* the next output must be in the same part */
};

/* A program that is cut into parts (kernels/air/task.h), so that a short trace keeps many groups busy and few
 * values are alive at once. Start it as zeros, and free its list and its text. */
struct qn_air_parts {
    QN_LIST(union qn_air_word) words;
    uint32_t count, weights;
    unsigned cells; /* the most that any part needs */
    char *text;     /* from qn_air_spell, or NULL */
};

/* Compiles the outputs in their order, each after just the steps that it needs. No step reads another row. */
quern_status qn_air_compile_parts(const struct qn_small_field *field, const quern_air_step *graph,
                                  size_t steps, const struct qn_air_output *outputs, size_t count,
                                  struct qn_air_parts *parts);

/* The same as one program, which spills. Of `outputs`, only the constraints and stores count. */
quern_status qn_air_compile_whole(const struct qn_small_field *field, const quern_air_step *graph,
                                  size_t steps, const quern_air_step *outputs, size_t count,
                                  struct qn_air_target target, struct qn_air_program *program);

/* pass.c: one such program on whole columns, by a kernel over kernels/air/columns.h. */

/* Such a kernel's buffers are the operands of its work: these, and then its own. */
enum { QN_AIR_PROGRAM, QN_AIR_COLUMNS, QN_AIR_SLOTS, QN_AIR_OWN };

struct qn_air_pass {
    struct qn_air_program program; /* with its weights, from word args.weights on */
    size_t extra_bytes;            /* that the kernel finds at word args.extra */
    struct air_args args;
};

struct qn_air_target qn_air_target_for(const quern_context *context, struct qn_air_domain domain);

/* Refuses what is not straight-line code on so many columns. Counts the constraints. */
quern_status qn_air_check_steps(const struct qn_small_field *field, const quern_air_step *steps, size_t count,
                                size_t column_count, bool may_move, size_t *constraints);

/* Appends a weight whose coordinates are factors. */
void qn_air_add_factors(const struct qn_small_field *field, struct qn_air_program *program, const u32 c[4]);

/* Sets the first operands of the work, whose scratch memory qn_air_pass_need states. */
void qn_air_pass_operands(const struct qn_air_pass *pass, const quern_slice *columns, size_t count,
                          struct qn_work *work);
uint64_t qn_air_pass_need(const struct qn_air_pass *pass);

/* For the work's `run`. `sum` becomes that of the arguments. */
quern_status qn_air_pass_launch(const struct qn_run *run, const quern_kernel *kernel,
                                const struct qn_air_pass *pass, ext_offsets sum, const void *extra);

/* text.c */

/* Gives the parts a text, unless they are too large to gain by being compiled. */
quern_status qn_air_spell(struct qn_air_parts *parts);

/* tasks.c */

struct qn_air_shape {
    uint32_t items, shared_bytes;
    uint32_t item_rows;
};

/* The groups in which a device runs programs of so many cells. */
struct qn_air_shape qn_air_shape_for(const quern_context *runner, unsigned cells, bool is_over_extension);

/* A task, and what its groups are worked out from. */
struct qn_air_task {
    struct air_task task;
    const struct qn_air_parts *program;
};

enum qn_air_kernel {
    QN_AIR_MAP,       /* an item for each vector of each column's entries, and no program */
    QN_AIR_FRACTIONS, /* kernels/air/fractions.h */
    QN_AIR_BASE_SUMS, /* kernels/air/sums.h */
    QN_AIR_EXTENSION_SUMS,
};

/* Runs tasks in as few launches as suit them, and changes their order. `launch` has the kernel and the
 * buffers, and for a map its most items. */
quern_status qn_air_launch(quern_context *runner, enum qn_air_kernel kind, struct qn_launch launch,
                           struct air_task_args args, struct qn_air_task *tasks, size_t count);

#endif
