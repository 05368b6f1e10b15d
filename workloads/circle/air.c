/* Checks an AIR, and launches its program. */
#include "quern/circle/air.h"

#include "modules/circle_air.h"
#include "runtime/pool.h"
#include "runtime/work.h"
#include "support/bits.h"
#include "workloads/circle/air_compile.h"
#include "workloads/circle/twiddles.h"

#include <stdlib.h>
#include <string.h>

enum { SUM, COLUMNS, PROGRAM, TWIDDLES };

struct request {
    struct qn_air_program program;
    struct air_args args;
};

uint64_t quern_air_need(const quern_air *air) {
    return air ? qn_buffer_need((air->step_count * QN_AIR_WORDS_PER_STEP + 1) * sizeof(union qn_air_word))
               : 0;
}

/* Uploads the program with each column's index turned into its offset. */
static quern_status upload_program(const struct qn_run *run, const struct qn_air_program *program) {
    union qn_air_word *words = malloc(program->count * sizeof *words);
    if (!words)
        return qn_fail_host_memory();
    memcpy(words, program->words, program->count * sizeof *words);
    for (size_t at = 0; at < program->count;) {
        const uint32_t operation = words[at++].instruction.operation_and_to & 0xFFFF;
        at += operation == AIR_WEIGH;
        for (int loads = operation == AIR_LOAD ? AIR_LOADS : operation == AIR_LOAD_MOVED; loads > 0;
             loads--, at++)
            words[at].load.offset = run->operands[COLUMNS].offsets[words[at].load.offset];
    }
    const quern_status status =
        qn_run_upload(run, run->operands[PROGRAM].slab, words, program->count * sizeof *words);
    free(words);
    return status;
}

static quern_status launch(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct qn_device_facts *facts = &run->runner->facts;
    struct air_args args = request->args;
    memcpy(args.sum, run->operands[SUM].offsets, sizeof args.sum);
    /* Groups of one wave pack a GPU's shared memory best, when that is what limits them. */
    const uint64_t item_rows = facts->vector_bytes ? 2 * facts->vector_bytes : 4;
    const uint64_t item_bytes = qn_max(request->program.cells, 1) * item_rows * sizeof(uint32_t);
    const uint64_t wanted = facts->vector_bytes ? 1 : request->program.cells > 12 ? 32 : AIR_MAX_ITEMS;
    const uint64_t items = qn_max(qn_min(wanted, facts->shared_bytes / item_bytes), 1);
    QN_TRY(upload_program(run, &request->program));
    return qn_launch(
        run->runner,
        &(struct qn_launch){.kernel = &qn_kernel_circle_air_accumulate,
                            .groups = (uint32_t)qn_divide_up(qn_bit(args.log_rows), items * item_rows),
                            .items = (uint32_t)items,
                            .shared_bytes = (uint32_t)(items * item_bytes),
                            .buffers = {run->operands[SUM].slab, run->operands[COLUMNS].slab,
                                        run->operands[PROGRAM].slab, run->operands[TWIDDLES].slab},
                            .args = &args,
                            .args_bytes = sizeof args});
}

static quern_status check_steps(const quern_air *air, size_t column_count, unsigned log_rows) {
    QN_REQUIRE(air->step_count <= QUERN_AIR_MAX_STEPS, "an AIR has at most %d steps", QUERN_AIR_MAX_STEPS);
    QN_REQUIRE((air->steps || !air->step_count) && (air->weights || !air->weight_count),
               "a list of the AIR is NULL");
    size_t constraints = 0;
    for (uint32_t s = 0; s < air->step_count; s++) {
        const quern_air_step *step = &air->steps[s];
        QN_REQUIRE(step->kind <= QUERN_AIR_CONSTRAINT, "step %u is of no known kind", s);
        if (step->kind == QUERN_AIR_COLUMN) {
            QN_REQUIRE(step->a < column_count, "step %u reads column %u of %zu", s, step->a, column_count);
            QN_REQUIRE(!step->b || log_rows > air->log_trace_size,
                       "step %u reads another row, so the sum must be longer than the trace", s);
        } else if (step->kind == QUERN_AIR_CONSTANT) {
            QN_REQUIRE(step->a < QUERN_M31_P, "the constant of step %u is not below p", s);
        } else {
            const uint32_t b = step->kind == QUERN_AIR_CONSTRAINT ? step->a : step->b;
            QN_REQUIRE(step->a < s && b < s && air->steps[step->a].kind != QUERN_AIR_CONSTRAINT &&
                           air->steps[b].kind != QUERN_AIR_CONSTRAINT,
                       "step %u uses what is not the value of an earlier step", s);
            constraints += step->kind == QUERN_AIR_CONSTRAINT;
        }
    }
    QN_REQUIRE(constraints == air->weight_count, "the AIR has %zu constraints and %zu weights", constraints,
               air->weight_count);
    for (size_t k = 0; k < 4 * constraints; k++)
        QN_REQUIRE(air->weights[k / 4].c[k % 4] < QUERN_M31_P,
                   "weight %zu has a coordinate that is not below p", k / 4);
    return QUERN_OK;
}

static quern_status check_sizes(const quern_secure_column *sum, const quern_air *air,
                                const quern_slice *columns, size_t count, unsigned log_blowup,
                                struct air_args *args) {
    const uint64_t bytes = sum->coordinates[0].bytes;
    for (int c = 0; c < 4; c++)
        QN_REQUIRE(sum->coordinates[c].bytes == bytes && bytes >= 8 && qn_popcount(bytes) == 1,
                   "the coordinates of the sum must have one length, a power of two from 2");
    for (size_t c = 0; c < count; c++)
        QN_REQUIRE(columns[c].bytes >= bytes, "column %zu is shorter than the sum", c);
    const uint64_t log_rows = qn_log2(bytes / sizeof(uint32_t)), log_domain = log_rows + log_blowup;
    QN_REQUIRE(
        air->log_trace_size >= 1 && air->log_trace_size < log_domain &&
            log_domain <= QUERN_CIRCLE_MAX_LOG_SIZE,
        "the domain must be larger than the trace, which has at least 2 rows, and have at most 2^%d points",
        QUERN_CIRCLE_MAX_LOG_SIZE);
    *args = (struct air_args){
        .log_rows = (u32)log_rows, .log_trace_size = air->log_trace_size, .log_domain = (u32)log_domain};
    return QUERN_OK;
}

/* On a domain of 4 points the trace's vanishing polynomial is x, which is 2^15 in rows 0 and 1 and its
 * negation in the others, so its inverse is 2^16. The next step of the trace from row r is row r ^ 2. */
static quern_status test_on(quern_buffer *buffer) {
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0},    {QUERN_AIR_COLUMN, 0, 1},
                                           {QUERN_AIR_CONSTANT, 3, 0},  {QUERN_AIR_MULTIPLY, 0, 1},
                                           {QUERN_AIR_ADD, 3, 2},       {QUERN_AIR_SUBTRACT, 4, 0},
                                           {QUERN_AIR_CONSTRAINT, 5, 0}};
    static const quern_qm31 weight = {{1, 2, 3, 4}};
    uint32_t words[20] = {[16] = 5, 6, 7, 8};
    const quern_secure_column sum = {{{buffer, 0, 16}, {buffer, 16, 16}, {buffer, 32, 16}, {buffer, 48, 16}}};
    QN_TRY(quern_buffer_write(buffer, 0, words, sizeof words, NULL));
    QN_TRY(quern_air_accumulate(&sum, &(quern_air){steps, QN_COUNT(steps), &weight, 1, 1},
                                &(quern_slice){buffer, 64, 16}, 1, 0));
    QN_TRY(quern_buffer_read(buffer, 0, words, sizeof words, NULL));
    for (unsigned i = 0; i < 16; i++) {
        const uint32_t row = i % 4,
                       value = ((5 + row) * (5 + (row ^ 2)) + 3 - (5 + row)) * weight.c[i / 4] << 16;
        if (words[i] != (row < 2 ? value : QUERN_M31_P - value))
            return qn_fail(QUERN_MISMATCH, "the constraints of an AIR came out wrong");
    }
    return QUERN_OK;
}

static quern_status known_answer(quern_context *context) {
    quern_buffer *buffer = NULL;
    QN_TRY(quern_buffer_create(context, 20 * sizeof(uint32_t), &buffer));
    const quern_status status = test_on(buffer);
    quern_buffer_destroy(buffer);
    return status;
}

quern_status quern_air_accumulate(const quern_secure_column *sum, const quern_air *air,
                                  const quern_slice *columns, size_t count, unsigned log_blowup) {
    QN_REQUIRE(sum && air && (columns || !count), "quern_air_accumulate got a NULL argument");
    quern_context *context = NULL;
    struct request request;
    quern_slice twiddles;
    QN_TRY(qn_context_of(sum->coordinates, &context));
    QN_TRY(check_sizes(sum, air, columns, count, log_blowup, &request.args));
    QN_TRY(check_steps(air, count, request.args.log_rows));
    quern_status status = qn_air_compile(air, request.args.log_rows, &request.program);
    if (status == QUERN_OK)
        status = qn_circle_twiddles(context, request.args.log_domain, true, &twiddles);
    if (status == QUERN_OK)
        status = qn_run_work(context,
                             &(struct qn_work){
                                 .name = "evaluation of constraints",
                                 .test = known_answer,
                                 .operands = {[SUM] = {QN_UPDATE, sum->coordinates, 4, 0},
                                              [COLUMNS] = {QN_READ, columns, count, 0},
                                              [PROGRAM] = {QN_SCRATCH, NULL, 0,
                                                           request.program.count * sizeof(union qn_air_word)},
                                              [TWIDDLES] = {QN_READ, &twiddles, 1, 0}},
                                 .run = launch,
                                 .request = &request,
                             });
    free(request.program.words);
    return status;
}
