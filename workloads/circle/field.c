/* Arithmetic on each element of slices, and QM31's two layouts. */
#include "quern/circle/field.h"

#include "algebra/lane_work.h"
#include "kernels/circle/field_args.h"
#include "modules/circle_field.h"
#include "workloads/circle/checks.h"
#include "workloads/circle/known_answers.h"

#include <inttypes.h>

const struct qn_small_field qn_m31_field = QN_SMALL_FIELD("2^31 - 1");

#define NO_CONSTANT ((quern_qm31){{0}})

struct request {
    const quern_kernel *kernel;
    field_args args;
};

/* The quads of words that a lane takes. */
static uint64_t quads_of(const quern_kernel *kernel) {
    if (kernel == &qn_kernel_circle_field_invert)
        return FIELD_INVERT_QUADS;
    return kernel == &qn_kernel_circle_field_powers ? FIELD_POWERS_STEPS : 1;
}

static quern_status run_arithmetic(const struct qn_run *run) {
    const struct request *request = run->request;
    const field_args args = request->args;
    const struct qn_launch launch =
        qn_usual_launch(run, request->kernel, args.words, 4 * quads_of(request->kernel), &args, sizeof args);
    return qn_launch(run->runner, &launch);
}

/* Runs a kernel of kernels/circle/field.c, which says what its variant does. The slices are the output and
 * then the inputs. */
static quern_status compute(quern_field field, const quern_slice *slices, size_t inputs,
                            const quern_kernel *kernel, quern_qm31 constant, bool variant) {
    QN_REQUIRE(field == QUERN_M31 || field == QUERN_CM31 || field == QUERN_QM31, "%d is not a quern_field",
               (int)field);
    QN_TRY(qn_check_qm31(constant, "a constant"));
    for (unsigned c = field; c < 4; c++)
        QN_REQUIRE(constant.c[c] == 0, "the factor does not lie in the field: its coordinate %u is not 0", c);
    uint64_t count = 0;
    QN_TRY(qn_rows_of(slices, 1 + inputs, 4 * field, "field arithmetic", &count));
    struct request request = {kernel, {.words = count * field, .element_words = field, .variant = variant}};
    for (unsigned c = 0; c < 4; c++)
        request.args.value.c[c] = constant.c[c % field];
    const struct qn_work work = {.name = "field arithmetic",
                                 .test = qn_circle_field_known_answers,
                                 .operands = {{QN_WRITE, slices, 1, 0},
                                              {QN_READ, slices + 1, inputs > 0, 0},
                                              {QN_READ, slices + inputs, inputs > 1, 0}},
                                 .in_place = true,
                                 .run = run_arithmetic,
                                 .request = &request};
    return qn_run_on_slices(&work);
}

quern_status quern_field_add(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    QN_OBSERVE_SLICE(&out);
    return compute(field, (quern_slice[]){out, a, b}, 2, &qn_kernel_circle_field_add, NO_CONSTANT, false);
}

quern_status quern_field_subtract(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    QN_OBSERVE_SLICE(&out);
    return compute(field, (quern_slice[]){out, a, b}, 2, &qn_kernel_circle_field_add, NO_CONSTANT, true);
}

quern_status quern_field_multiply(quern_field field, quern_slice out, quern_slice a, quern_slice b) {
    QN_OBSERVE_SLICE(&out);
    return compute(field, (quern_slice[]){out, a, b}, 2, &qn_kernel_circle_field_multiply, NO_CONSTANT,
                   false);
}

quern_status quern_field_scale(quern_field field, quern_slice out, quern_slice a, quern_qm31 factor) {
    QN_OBSERVE_SLICE(&out);
    return compute(field, (quern_slice[]){out, a}, 1, &qn_kernel_circle_field_multiply, factor, true);
}

quern_status quern_field_invert(quern_field field, quern_slice out, quern_slice a) {
    QN_OBSERVE_SLICE(&out);
    return compute(field, (quern_slice[]){out, a}, 1, &qn_kernel_circle_field_invert, NO_CONSTANT, false);
}

quern_status quern_qm31_powers(quern_slice out, quern_qm31 base) {
    QN_OBSERVE_SLICE(&out);
    return compute(QUERN_QM31, &out, 0, &qn_kernel_circle_field_powers, base, false);
}

struct layout_request {
    const quern_kernel *kernel;
    uint64_t count;
};

/* Operands: the interleaved slice, the columns. */
static quern_status run_layout(const struct qn_run *run) {
    const struct layout_request *request = run->request;
    const field_layout_args args = {request->count, qn_ext_offsets(&run->operands[1], 0)};
    const struct qn_launch launch = qn_usual_launch(run, request->kernel, args.count, 1, &args, sizeof args);
    return qn_launch(run->runner, &launch);
}

static quern_status change_layout(const quern_slice *interleaved, const quern_secure_column *columns,
                                  bool to_columns) {
    uint64_t count = 0, rows = 0;
    QN_TRY(qn_rows_of(interleaved, 1, sizeof(quern_qm31), "interleaved QM31", &count));
    QN_TRY(qn_secure_rows(columns, "secure column", &rows));
    QN_REQUIRE(count == rows, "the two layouts differ in length: %" PRIu64 " and %" PRIu64 " elements", count,
               rows);
    const struct layout_request request = {
        to_columns ? &qn_kernel_circle_field_to_columns : &qn_kernel_circle_field_from_columns, count};
    return qn_run_on_slices(
        &(struct qn_work){.name = "change of layout",
                          .test = qn_circle_field_known_answers,
                          .operands = {{to_columns ? QN_READ : QN_WRITE, interleaved, 1, 0},
                                       {to_columns ? QN_WRITE : QN_READ, columns->coordinates, 4, 0}},
                          .run = run_layout,
                          .request = &request});
}

quern_status quern_qm31_to_columns(const quern_secure_column *out, quern_slice interleaved) {
    QN_OBSERVE_SLICE(&interleaved);
    return change_layout(&interleaved, out, true);
}

quern_status quern_qm31_from_columns(quern_slice out, const quern_secure_column *columns) {
    QN_OBSERVE_SLICE(&out);
    return change_layout(&out, columns, false);
}
