/* Vectors over a field, element by element. */
#include "algebra/poly/poly.h"

#include <inttypes.h>
#include <string.h>

static quern_status run_each(const struct qn_run *run) {
    const struct qn_each *each = run->request;
    struct qn_launch launch = {.kernel = each->kernel,
                               .count = each->count,
                               .items = VECTOR_ITEMS,
                               .args = each->args,
                               .args_bytes = each->args_bytes};
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return qn_launch(run->runner, &launch);
}

quern_status qn_operate_each(const struct qn_each *each) {
    quern_context *context;
    QN_TRY(qn_context_of(each->operands[0].slices, &context));
    struct qn_work work = {
        .name = each->name, .test = each->test, .in_place = true, .run = run_each, .request = each};
    memcpy(work.operands, each->operands, sizeof each->operands);
    return qn_run_work(context, &work);
}

/* Multiplies `a` by the slice `b`, or if that is NULL by the factor. */
static quern_status multiply(const struct qn_field *field, quern_slice to, quern_slice a,
                             const quern_slice *b, u256 factor) {
    const char *name = "product";
    quern_context *context;
    vector_args args = {.factor = factor};
    QN_TRY(qn_vector_of(field, name, to, &context, &args.count));
    QN_TRY(qn_check_same_length(name, to, a));
    QN_TRY(qn_check_same_length(name, to, b ? *b : a));
    const struct qn_each each = {
        name,
        field->test,
        b ? field->multiply : field->scale,
        args.count,
        &args,
        sizeof args,
        .operands = {{QN_WRITE, &to, 1, 0}, {QN_READ, &a, 1, 0}, {QN_READ, b, b != NULL, 0}}};
    return qn_operate_each(&each);
}

quern_status qn_poly_scale(const struct qn_field *field, quern_slice products, quern_slice values,
                           const void *factor) {
    u256 x;
    QN_TRY(qn_field_read(field, "factor", factor, &x));
    return multiply(field, products, values, NULL, x);
}

quern_status qn_poly_multiply(const struct qn_field *field, quern_slice products, quern_slice a,
                              quern_slice b) {
    return multiply(field, products, a, &b, u256_zero());
}

quern_status qn_poly_add_scaled(const struct qn_field *field, quern_slice sums, uint32_t stride,
                                quern_slice terms, const void *factor) {
    quern_context *context;
    uint64_t room;
    vector_args args = {.stride = stride};
    QN_TRY(qn_vector_of(field, "sum", sums, &context, &room));
    QN_TRY(qn_vector_of(field, "sum", terms, &context, &args.count));
    QN_TRY(qn_field_read(field, "factor", factor, &args.factor));
    QN_REQUIRE(stride > 0 && args.count <= qn_divide_up(room, stride),
               "%" PRIu64 " terms at a stride of %" PRIu32 " do not fit %" PRIu64 " sums", args.count, stride,
               room);
    const struct qn_each each = {"sum",
                                 field->test,
                                 field->add_scaled,
                                 args.count,
                                 &args,
                                 sizeof args,
                                 .operands = {{QN_UPDATE, &sums, 1, 0}, {QN_READ, &terms, 1, 0}}};
    return qn_operate_each(&each);
}

quern_status qn_launch_powers(quern_context *runner, struct qn_span to, const struct qn_powers *powers) {
    const struct qn_field *field = powers->field;
    const vector_args args = {.factor = powers->first, .count = powers->count};
    powers_table table = {.of_step = {qn_field_of(field, 1)}};
    u256 square = powers->ratio;
    for (unsigned bit = 0; bit < POWERS_BITS; bit++, square = field->mul(square, square))
        table.of_bit[bit < powers->reversed_bits ? powers->reversed_bits - 1 - bit : bit] = square;
    for (unsigned step = 1; step < QN_COUNT(table.of_step); step++)
        table.of_step[step] =
            field->mul(table.of_step[step & (step - 1)], table.of_bit[POWERS_LOG_ITEMS + qn_lowest(step)]);
    const uint64_t groups = qn_divide_up(powers->count, qn_bit(POWERS_LOG_ITEMS + POWERS_LOG_STEPS));
    return qn_launch(runner, &(struct qn_launch){.kernel = field->powers,
                                                 .groups = (uint32_t)groups,
                                                 .items = 1 << POWERS_LOG_ITEMS,
                                                 .buffers = {to},
                                                 .args = &args,
                                                 .args_bytes = sizeof args,
                                                 .table = &table,
                                                 .table_bytes = sizeof table});
}

static quern_status run_powers(const struct qn_run *run) {
    return qn_launch_powers(run->runner, run->operands[0].slab, run->request);
}

quern_status qn_poly_powers(const struct qn_field *field, quern_slice slice, const void *first,
                            const void *ratio, unsigned reversed_bits) {
    quern_context *context;
    struct qn_powers powers = {.field = field, .reversed_bits = reversed_bits};
    QN_TRY(qn_vector_of(field, "powers", slice, &context, &powers.count));
    QN_TRY(qn_field_read(field, "first power", first, &powers.first));
    QN_TRY(qn_field_read(field, "ratio", ratio, &powers.ratio));
    return qn_run_work(context, &(struct qn_work){.name = "table of powers",
                                                  .test = field->test,
                                                  .operands = {{QN_WRITE, &slice, 1, 0}},
                                                  .run = run_powers,
                                                  .request = &powers});
}
