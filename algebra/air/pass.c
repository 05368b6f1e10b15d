/* Checks the steps of a program on whole columns, gives it its memory, and launches the interpreter on it. */
#include "algebra/air/air.h"
#include "algebra/lane_work.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Slots are made for the rows that are worked on at once: at least a group's, and at most what keeps an
     * H100 busy, or fits in so many bytes. */
    LEAST_ROWS = 4 * AIR_MAX_ITEMS,
    LOG_MOST_ROWS = 18,
    SLOT_BYTES = 512 << 20,
    CPU_GROUPS = 4, /* for each thread: few, so that their slots stay in the cache */
};

struct qn_air_target qn_air_target_for(const quern_context *context, struct qn_air_domain domain) {
    return (struct qn_air_target){domain.log_step,
                                  qn_lanes(context) > 1 ? QN_AIR_CPU_CELLS : QN_AIR_GPU_CELLS};
}

quern_status qn_air_check_steps(const struct qn_small_field *field, const quern_air_step *steps, size_t count,
                                size_t column_count, bool may_move, size_t *constraints) {
    QN_REQUIRE(count <= QUERN_AIR_MAX_STEPS, "an AIR has at most %d steps", QUERN_AIR_MAX_STEPS);
    QN_REQUIRE(steps || !count, "the steps of the AIR are NULL");
    *constraints = 0;
    for (uint32_t s = 0; s < count; s++) {
        const quern_air_step *step = &steps[s];
        QN_REQUIRE(step->kind <= QUERN_AIR_CONSTRAINT, "step %u is of no known kind", s);
        if (step->kind == QUERN_AIR_COLUMN) {
            QN_REQUIRE(step->a < column_count, "step %u reads column %u of %zu", s, step->a, column_count);
            QN_REQUIRE(!step->b || may_move,
                       "step %u reads another row, so the sum must be longer than the trace", s);
        } else if (step->kind == QUERN_AIR_CONSTANT) {
            QN_REQUIRE(step->a < field->p, "the constant of step %u is not below p", s);
        } else {
            const uint32_t b = step->kind == QUERN_AIR_CONSTRAINT ? step->a : step->b;
            QN_REQUIRE(step->a < s && b < s && steps[step->a].kind != QUERN_AIR_CONSTRAINT &&
                           steps[b].kind != QUERN_AIR_CONSTRAINT,
                       "step %u uses what is not the value of an earlier step", s);
            *constraints += step->kind == QUERN_AIR_CONSTRAINT;
        }
    }
    return QUERN_OK;
}

void qn_air_add_factors(const struct qn_small_field *field, struct qn_air_program *program, const u32 c[4]) {
    ext_words *weight = &program->words[program->count++].weight;
    for (int k = 0; k < 4; k++)
        weight->c[k] = field->factor_scale * c[k];
}

static uint64_t program_bytes(const struct qn_air_pass *pass) {
    return pass->program.count * sizeof(union qn_air_word) + pass->extra_bytes;
}

static uint64_t rows_with_slots(const struct qn_air_pass *pass) {
    const uint64_t wanted = qn_bit(qn_min((uint64_t)pass->args.log_trace_size + 1, LOG_MOST_ROWS));
    return qn_max(LEAST_ROWS, qn_min(wanted, SLOT_BYTES / sizeof(uint32_t) / pass->program.slots));
}

static uint64_t slot_bytes(const struct qn_air_pass *pass) {
    return pass->program.slots ? rows_with_slots(pass) * pass->program.slots * sizeof(uint32_t) : 0;
}

uint64_t qn_air_pass_need(const struct qn_air_pass *pass) {
    return qn_buffer_need(program_bytes(pass)) + (pass->program.slots ? qn_buffer_need(slot_bytes(pass)) : 0);
}

void qn_air_pass_operands(const struct qn_air_pass *pass, const quern_slice *columns, size_t count,
                          struct qn_work *work) {
    work->operands[QN_AIR_PROGRAM] = (struct qn_operand){QN_SCRATCH, NULL, 0, program_bytes(pass)};
    work->operands[QN_AIR_COLUMNS] = (struct qn_operand){QN_READ, columns, count, 0};
    work->operands[QN_AIR_SLOTS] =
        (struct qn_operand){pass->program.slots ? QN_SCRATCH : QN_UNUSED, NULL, 0, slot_bytes(pass)};
}

/* Uploads the program with the index of each column and slot turned into its offset. */
static quern_status upload_program(const struct qn_run *run, const struct qn_air_pass *pass,
                                   i64 stretch_bytes, const void *extra) {
    union qn_air_word *words = malloc(program_bytes(pass));
    QN_ALLOCATED(words);
    memcpy(words, pass->program.words, pass->program.count * sizeof *words);
    if (extra)
        memcpy(words + pass->program.count, extra, pass->extra_bytes);
    for (size_t at = 0; at < pass->args.weights;) {
        const uint32_t operation = words[at++].instruction.operation_and_to & 0xFFFF;
        for (int loads = operation == AIR_LOAD ? AIR_LOADS : operation == AIR_LOAD_MOVED; loads > 0;
             loads--) {
            i64 *offset = &words[at++].load.offset;
            *offset = *offset < 0 ? (-1 - *offset) * stretch_bytes + 1
                                  : run->operands[QN_AIR_COLUMNS].offsets[*offset];
        }
    }
    const quern_status status =
        qn_run_upload(run, run->operands[QN_AIR_PROGRAM].slab, words, program_bytes(pass));
    free(words);
    return status;
}

quern_status qn_air_pass_launch(const struct qn_run *run, const quern_kernel *kernel,
                                const struct qn_air_pass *pass, ext_offsets sum, const void *extra) {
    struct air_args args = pass->args;
    args.sum = sum;
    args.extra = (uint32_t)pass->program.count;
    args.slots = pass->program.slots;
    const struct qn_air_shape shape = qn_air_shape_for(run->runner, pass->program.cells, false);
    const uint64_t stretch = (uint64_t)shape.items * shape.item_rows;
    uint64_t groups = qn_divide_up(qn_bit(args.log_rows), stretch);
    if (args.slots)
        groups = qn_min(groups, rows_with_slots(pass) / stretch);
    if (args.slots && qn_lanes(run->runner) > 1)
        groups = qn_min(groups, (uint64_t)CPU_GROUPS * run->runner->facts.info.compute_units);
    struct qn_launch launch = {.kernel = kernel,
                               .groups = (uint32_t)groups,
                               .items = shape.items,
                               .shared_bytes = shape.shared_bytes,
                               .args = &args,
                               .args_bytes = sizeof args};
    for (int k = 0; k < QN_OPERANDS; k++)
        launch.buffers[k] = run->operands[k].slab;
    QN_TRY(upload_program(run, pass, (i64)(stretch * sizeof(uint32_t)), extra));
    return qn_launch(run->runner, &launch);
}
