/* Makes bases for MSMs: precomputed copies, and multiples of one point. */
#include "workloads/bn254/msm.h"

#include "kernels/bn254/points_args.h"
#include "modules/bn254_points.h"
#include "runtime/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_POINTS = 1 << 22, LEAST_POINTS = 256, FEW_MULTIPLES = 1024 };

/* Operands: the scratch memory, the input, the points. */
struct making {
    msm_shape shape;
    uint64_t count; /* of the input */
    size_t input_bytes;
    unsigned outputs; /* for each input */
    uint64_t chunk;
    const quern_g1 *point; /* of which multiples are made, or NULL */
};

static uint64_t table_points(const struct making *making) {
    return making->point ? (uint64_t)making->shape.windows << making->shape.bits : 0;
}

static quern_status launch(const struct qn_run *run, const struct qn_kernel *kernel, uint64_t count,
                           struct qn_span second) {
    const struct making *making = run->request;
    const points_args args = {making->shape, count};
    const struct qn_span table = run->operands[0].slab,
                         work = qn_span_after(table, table_points(making) * sizeof(g1_affine));
    return qn_launch_each(run->runner,
                          (struct qn_launch){.kernel = kernel,
                                             .items = run->runner->facts.info.is_gpu ? POINTS_ITEMS : 16,
                                             .buffers = {work, second, table},
                                             .args = &args,
                                             .args_bytes = sizeof args},
                          kernel == &qn_kernel_bn254_points_normalise ? qn_divide_up(count, POINTS_RUN)
                                                                      : count);
}

/* The point's multiple for each value of each window, at the start of the scratch memory. */
static quern_status make_table(const struct qn_run *run, const struct making *making) {
    const uint64_t count = table_points(making), values = qn_bit(making->shape.bits);
    g1_xyzz *table = malloc(count * sizeof *table);
    if (!table)
        return qn_fail_host_memory();
    g1_xyzz unit = g1_from_affine(g1_from_api(*making->point));
    for (g1_xyzz *row = table; row < table + count; row += values) {
        row[0] = g1_infinity();
        for (uint64_t value = 1; value < values; value++)
            row[value] = g1_add(row[value - 1], unit);
        unit = g1_add(row[values - 1], unit);
    }
    const quern_status status = qn_run_upload(
        run, qn_span_after(run->operands[0].slab, count * sizeof(g1_affine)), table, count * sizeof *table);
    free(table);
    QN_TRY(status);
    return launch(run, &qn_kernel_bn254_points_normalise, count, run->operands[0].slab);
}

static quern_status run_making(const struct qn_run *run) {
    const struct making *making = run->request;
    if (making->point)
        QN_TRY(make_table(run, making));
    for (uint64_t first = 0; first < making->count; first += making->chunk) {
        const uint64_t count = qn_min(making->chunk, making->count - first);
        QN_TRY(launch(run, making->point ? &qn_kernel_bn254_points_multiples : &qn_kernel_bn254_points_copies,
                      count, qn_span_of(&run->operands[1], 0, first * making->input_bytes)));
        QN_TRY(launch(run, &qn_kernel_bn254_points_normalise, count * making->outputs,
                      qn_span_of(&run->operands[2], 0, first * making->outputs * sizeof(quern_g1))));
    }
    return QUERN_OK;
}

static quern_status make(const char *name, struct making making, quern_slice points, quern_slice input) {
    quern_context *context;
    QN_TRY(qn_context_of(&input, &context));
    making.count = input.bytes / making.input_bytes;
    QN_REQUIRE(input.bytes % making.input_bytes == 0 &&
                   points.bytes == making.count * making.outputs * sizeof(quern_g1),
               "the %s makes %u points of 64 bytes from each %zu bytes, not %" PRIu64 " bytes from %" PRIu64,
               name, making.outputs, making.input_bytes, points.bytes, input.bytes);
    const uint64_t table = table_points(&making);
    uint64_t room;
    QN_TRY(qn_scratch_room(context, qn_min(making.count * making.outputs, MOST_POINTS) * sizeof(g1_xyzz),
                           &room));
    const uint64_t work = qn_max(qn_max(room / sizeof(g1_xyzz), LEAST_POINTS + table) - table / 2, table);
    making.chunk = work / making.outputs;
    return qn_run_work(
        context, &(struct qn_work){
                     .name = name,
                     .test = qn_points_test,
                     .operands = {{QN_SCRATCH, NULL, 0, table * sizeof(g1_affine) + work * sizeof(g1_xyzz)},
                                  {QN_READ, &input, 1, 0},
                                  {QN_WRITE, &points, 1, 0}},
                     .run = run_making,
                     .request = &making});
}

quern_status quern_msm_precompute(quern_slice table, unsigned copies, quern_slice points) {
    QN_TRY(qn_msm_check_copies(copies));
    const struct making making = {
        .shape = qn_msm_shape(copies, copies), .input_bytes = sizeof(quern_g1), .outputs = copies};
    return make("precomputation", making, table, points);
}

quern_status quern_g1_multiples(quern_slice multiples, quern_g1 point, quern_slice scalars) {
    QN_REQUIRE(quern_g1_is_valid(point), "the point to multiply is not on the curve");
    const u32 bits = scalars.bytes / sizeof(quern_fr) < FEW_MULTIPLES ? 2 : 8, windows = 256 / bits;
    const struct making making = {
        .shape = {windows, bits, windows, 1}, .input_bytes = sizeof(quern_fr), .outputs = 1, .point = &point};
    return make("fixed-base multiplication", making, multiples, scalars);
}
