/* Vectors over a field, element by element. */
#include "algebra/poly/poly.h"

#include "algebra/lane_work.h"

#include <inttypes.h>
#include <string.h>

static quern_status run_elementwise(const struct qn_run *run) {
    struct qn_launch launch = *(const struct qn_launch *)run->request;
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return qn_launch(run->runner, &launch);
}

quern_status qn_run_elementwise_work(struct qn_work work, const quern_kernel *kernel, uint64_t count,
                                     const void *args, size_t args_bytes) {
    const struct qn_launch launch = {
        .kernel = kernel, .count = count, .items = VECTOR_ITEMS, .args = args, .args_bytes = args_bytes};
    work.in_place = true;
    work.run = run_elementwise;
    work.request = &launch;
    return qn_run_on_slices(&work);
}

quern_status qn_poly_multiply(const struct qn_field *field, quern_slice products, quern_slice a,
                              const quern_slice *b, const void *factor) {
    vector_args args = {0};
    if (!b)
        QN_TRY(qn_field_read(field, "factor", factor, &args.factor));
    QN_TRY(qn_rows_of((quern_slice[]){products, a, b ? *b : a}, 3, field->bytes, "product", &args.count));
    const struct qn_work work = {
        "product", field->test,
        .operands = {{QN_WRITE, &products, 1, 0}, {QN_READ, &a, 1, 0}, {QN_READ, b, b != NULL, 0}}};
    return qn_run_elementwise_work(work, b ? field->multiply : field->scale, args.count, &args, sizeof args);
}

struct interleaving {
    const struct qn_field *field;
    interleave_args args;
    unsigned parts;
};

static quern_status run_interleaving(const struct qn_run *run) {
    const struct interleaving *request = run->request;
    interleave_args args = request->args;
    memcpy(args.offsets, run->operands[1].offsets, request->parts * sizeof *args.offsets);
    return qn_launch(run->runner,
                     &(struct qn_launch){.kernel = request->field->add_scaled,
                                         .count = args.count,
                                         .items = VECTOR_ITEMS,
                                         .buffers = {run->operands[0].slab, run->operands[1].slab},
                                         .args = &args,
                                         .args_bytes = sizeof args});
}

quern_status qn_poly_interleave(const struct qn_field *field, enum qn_access access, quern_slice sums,
                                uint32_t stride, const quern_slice *parts, unsigned count,
                                const void *factor) {
    uint64_t room;
    struct interleaving request = {
        field,
        {.stride = stride, .width = access == QN_WRITE ? stride : count, .adds = access != QN_WRITE},
        count};
    interleave_args *args = &request.args;
    QN_TRY(qn_rows_of(&sums, 1, field->bytes, "sum", &room));
    QN_TRY(qn_field_read(field, "factor", factor, &args->factor));
    for (unsigned j = 0; j < count; j++) {
        QN_TRY(qn_rows_of(&parts[j], 1, field->bytes, "sum", &args->lengths[j]));
        QN_REQUIRE(j < stride && args->lengths[j] <= qn_divide_up(room - qn_min(j, room), stride),
                   "%" PRIu64 " terms at a stride of %" PRIu32 " do not fit %" PRIu64 " sums",
                   args->lengths[j], stride, room);
        if (args->lengths[j] > 0)
            args->count = qn_max(args->count, (args->lengths[j] - 1) * args->width + j + 1);
    }
    if (access == QN_WRITE)
        args->count = room;
    return qn_run_on_slices(&(struct qn_work){.name = "sum",
                                              .test = field->test,
                                              .operands = {{access, &sums, 1, 0}, {QN_READ, parts, count, 0}},
                                              .in_place = true,
                                              .run = run_interleaving,
                                              .request = &request});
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
    struct qn_powers powers = {.field = field, .reversed_bits = reversed_bits};
    QN_TRY(qn_rows_of(&slice, 1, field->bytes, "powers", &powers.count));
    QN_TRY(qn_field_read(field, "first power", first, &powers.first));
    QN_TRY(qn_field_read(field, "ratio", ratio, &powers.ratio));
    return qn_run_on_slices(&(struct qn_work){.name = "table of powers",
                                              .test = field->test,
                                              .operands = {{QN_WRITE, &slice, 1, 0}},
                                              .run = run_powers,
                                              .request = &powers});
}
