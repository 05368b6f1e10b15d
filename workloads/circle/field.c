/* Arithmetic on each element of slices, and QM31's two layouts. */
#include "quern/circle/field.h"

#include "kernels/circle/field_args.h"
#include "modules/circle_field.h"
#include "workloads/circle/secure.h"

#include <inttypes.h>

static quern_status known_calls(quern_buffer *words) {
    const quern_qm31 constant = {{M31_P - 1, 2, 3, 1 << 30}};
    const quern_slice a = qn_words(words, 0, 400), b = qn_words(words, 400, 400),
                      c = qn_words(words, 800, 400);
    const quern_secure_column columns = qn_secure_words(words, 1200, 100);
    QN_TRY(quern_qm31_powers(c, constant));
    for (unsigned field = QUERN_M31; field <= QUERN_QM31; field *= 2) {
        QN_TRY(quern_field_multiply((quern_field)field, a, a, b));
        QN_TRY(quern_field_invert((quern_field)field, a, a));
    }
    QN_TRY(quern_field_add(QUERN_M31, a, a, c));
    QN_TRY(quern_field_scale(QUERN_QM31, a, a, constant));
    QN_TRY(quern_qm31_from_columns(c, &columns));
    QN_TRY(quern_field_subtract(QUERN_M31, a, a, c));
    return quern_qm31_to_columns(&columns, a);
}

static quern_status known_answers(quern_context *context) {
    return qn_test_by_digest(context, "field arithmetic", known_calls, 0xAE321AD46C1AB8A2);
}

struct request {
    const struct qn_kernel *kernel;
    unsigned quads; /* that a lane takes */
    size_t inputs;
    uint32_t variant;
    quern_qm31 value;
    quern_field field;
    uint64_t words;
};

static quern_status run_arithmetic(const struct qn_run *run) {
    const struct request *request = run->request;
    field_args args = {.words = request->words, .element_words = request->field, .variant = request->variant};
    for (unsigned c = 0; c < 4; c++)
        args.value.c[c] = request->value.c[c % request->field];
    return qn_launch_over(
        run, args.words, 4 * request->quads,
        (struct qn_launch){.kernel = request->kernel,
                           .buffers = {run->operands[0].slab, run->operands[1].slab, run->operands[2].slab},
                           .args = &args,
                           .args_bytes = sizeof args});
}

/* The slices are the output and then the inputs. */
static quern_status compute(quern_field field, const quern_slice *slices, struct request request) {
    QN_REQUIRE(field == QUERN_M31 || field == QUERN_CM31 || field == QUERN_QM31, "%d is not a quern_field",
               (int)field);
    QN_TRY(qn_check_qm31(request.value, "a constant"));
    for (unsigned c = field; c < 4; c++)
        QN_REQUIRE(request.value.c[c] == 0,
                   "the factor does not lie in the field: its coordinate %u is not 0", c);
    quern_context *context = NULL;
    uint64_t count = 0;
    QN_TRY(qn_context_of(slices, &context));
    QN_TRY(qn_rows_of(slices, 1 + request.inputs, 4 * field, "field arithmetic", &count));
    request.field = field;
    request.words = count * field;
    struct qn_work operation = {.name = "field arithmetic",
                                .test = known_answers,
                                .operands = {{QN_WRITE, slices, 1, 0}},
                                .in_place = true,
                                .run = run_arithmetic,
                                .request = &request};
    for (size_t k = 1; k <= request.inputs; k++)
        operation.operands[k] = (struct qn_operand){QN_READ, slices + k, 1, 0};
    return qn_run_work(context, &operation);
}

quern_status quern_field_add(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    return compute(field, (quern_slice[]){out, a, b},
                   (struct request){.kernel = &qn_kernel_circle_field_add, .quads = 1, .inputs = 2});
}

quern_status quern_field_subtract(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    return compute(
        field, (quern_slice[]){out, a, b},
        (struct request){.kernel = &qn_kernel_circle_field_add, .quads = 1, .inputs = 2, .variant = 1});
}

quern_status quern_field_multiply(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    return compute(field, (quern_slice[]){out, a, b},
                   (struct request){.kernel = &qn_kernel_circle_field_multiply, .quads = 1, .inputs = 2});
}

quern_status quern_field_scale(quern_field field, quern_slice out, quern_slice a, quern_qm31 factor) {
    return compute(field, (quern_slice[]){out, a},
                   (struct request){.kernel = &qn_kernel_circle_field_multiply,
                                    .quads = 1,
                                    .inputs = 1,
                                    .variant = 1,
                                    .value = factor});
}

quern_status quern_field_invert(quern_field field, quern_slice out, quern_slice a) {
    return compute(
        field, (quern_slice[]){out, a},
        (struct request){.kernel = &qn_kernel_circle_field_invert, .quads = FIELD_INVERT_QUADS, .inputs = 1});
}

quern_status quern_qm31_powers(quern_slice out, quern_qm31 base) {
    return compute(QUERN_QM31, &out,
                   (struct request){
                       .kernel = &qn_kernel_circle_field_powers, .quads = FIELD_POWERS_STEPS, .value = base});
}

struct layout_request {
    uint64_t count;
    bool to_columns;
};

/* Operands: the interleaved slice, the columns. */
static quern_status run_layout(const struct qn_run *run) {
    const struct layout_request *request = run->request;
    const bool to_columns = request->to_columns;
    const field_layout_args args = {request->count, qn_secure_offsets(&run->operands[1], 0)};
    return qn_launch_over(
        run, args.count, 1,
        (struct qn_launch){.kernel = to_columns ? &qn_kernel_circle_field_to_columns
                                                : &qn_kernel_circle_field_from_columns,
                           .buffers = {run->operands[to_columns].slab, run->operands[!to_columns].slab},
                           .args = &args,
                           .args_bytes = sizeof args});
}

static quern_status change_layout(const quern_slice *interleaved, const quern_secure_column *columns,
                                  bool to_columns) {
    quern_context *context = NULL;
    uint64_t count = 0, rows = 0;
    QN_TRY(qn_context_of(interleaved, &context));
    QN_TRY(qn_rows_of(interleaved, 1, sizeof(quern_qm31), "interleaved QM31", &count));
    QN_TRY(qn_secure_rows(columns, "a secure column", &rows));
    QN_REQUIRE(count == rows, "the two layouts differ in length: %" PRIu64 " and %" PRIu64 " elements", count,
               rows);
    return qn_run_work(
        context,
        &(struct qn_work){.name = "change of layout",
                          .test = known_answers,
                          .operands = {{to_columns ? QN_READ : QN_WRITE, interleaved, 1, 0},
                                       {to_columns ? QN_WRITE : QN_READ, columns->coordinates, 4, 0}},
                          .run = run_layout,
                          .request = &(struct layout_request){count, to_columns}});
}

quern_status quern_qm31_to_columns(const quern_secure_column *out, quern_slice interleaved) {
    return change_layout(&interleaved, out, true);
}

quern_status quern_qm31_from_columns(quern_slice out, const quern_secure_column *columns) {
    return change_layout(&out, columns, false);
}
