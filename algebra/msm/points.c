/* Makes bases for MSMs: precomputed copies, and multiples of one point. */
#include "algebra/msm/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 1 << 22, LEAST_POINTS = 256, FEW_MULTIPLES = 1024 };

/* Operands: the scratch memory, the input, the points. */
struct making {
    const struct qn_curve *curve;
    msm_shape shape; /* its `copies` are the points made of each input */
    uint64_t count;  /* of the input */
    size_t input_bytes;
    uint64_t chunk;
    const void *point; /* of which multiples are made, or NULL */
};

static uint64_t table_points(const struct making *making) {
    return making->point ? (uint64_t)making->shape.windows << making->shape.bits : 0;
}

static quern_status launch(quern_context *runner, struct qn_launch launch, points_args args) {
    launch.items = runner->facts.info.is_gpu ? POINTS_ITEMS : 16;
    launch.args = &args;
    launch.args_bytes = sizeof args;
    return qn_launch(runner, &launch);
}

quern_status qn_msm_normalise(const struct qn_curve *curve, quern_context *runner, struct qn_span affine,
                              struct qn_span xyzz, uint64_t count) {
    return launch(runner,
                  (struct qn_launch){.kernel = curve->normalise,
                                     .count = qn_divide_up(count, POINTS_RUN),
                                     .buffers = {xyzz, affine}},
                  (points_args){.count = count});
}

/* Where points lie until they are affine. */
static struct qn_span work_of(const struct qn_run *run) {
    const struct making *making = run->request;
    return qn_span_after(run->operands[0].slab, table_points(making) * making->curve->affine_bytes);
}

/* The point's multiple for each value of each window, at the start of the scratch memory. */
static quern_status make_table(const struct qn_run *run, const struct making *making) {
    const struct qn_curve *curve = making->curve;
    const uint64_t count = table_points(making), each = curve->xyzz_bytes;
    char *table = malloc(count * each);
    QN_ALLOCATED(table);
    qn_point unit = {{0}}, multiple = {{0}};
    curve->add_affine(&unit, making->point);
    for (uint64_t at = 0; at < count; at++) {
        memcpy(table + at * each, &multiple, each);
        curve->add(&multiple, &unit);
        if ((at + 1) % qn_bit(making->shape.bits) == 0) {
            unit = multiple;
            multiple = (qn_point){{0}};
        }
    }
    const quern_status status = qn_run_upload(run, work_of(run), table, count * each);
    free(table);
    QN_TRY(status);
    return qn_msm_normalise(curve, run->runner, run->operands[0].slab, work_of(run), count);
}

static quern_status run_making(const struct qn_run *run) {
    const struct making *making = run->request;
    const struct qn_curve *curve = making->curve;
    if (making->point)
        QN_TRY(make_table(run, making));
    for (uint64_t first = 0; first < making->count; first += making->chunk) {
        const uint64_t count = qn_min(making->chunk, making->count - first);
        const struct qn_span input = qn_span_of(&run->operands[1], 0, first * making->input_bytes),
                             points = qn_span_of(&run->operands[2], 0,
                                                 first * making->shape.copies * curve->affine_bytes);
        QN_TRY(launch(run->runner,
                      (struct qn_launch){.kernel = making->point ? curve->multiples : curve->copies,
                                         .count = count,
                                         .buffers = {work_of(run), input, run->operands[0].slab}},
                      (points_args){making->shape, count}));
        QN_TRY(qn_msm_normalise(curve, run->runner, points, work_of(run), count * making->shape.copies));
    }
    return QUERN_OK;
}

static quern_status make(const char *name, struct making making, quern_slice points, quern_slice input) {
    const struct qn_curve *curve = making.curve;
    quern_context *context;
    QN_TRY(qn_context_of(&input, &context));
    making.count = input.bytes / making.input_bytes;
    QN_REQUIRE(input.bytes % making.input_bytes == 0 &&
                   points.bytes == making.count * making.shape.copies * curve->affine_bytes,
               "the %s makes %u points of %zu bytes from each %zu bytes, not %" PRIu64 " bytes from %" PRIu64,
               name, making.shape.copies, curve->affine_bytes, making.input_bytes, points.bytes, input.bytes);
    const uint64_t table = table_points(&making);
    uint64_t room;
    QN_TRY(qn_scratch_room(
        context, qn_min(making.count * making.shape.copies, MOST_POINTS) * curve->xyzz_bytes, &room));
    const uint64_t work = qn_max(qn_max(room / curve->xyzz_bytes, LEAST_POINTS + table) - table / 2, table);
    making.chunk = work / making.shape.copies;
    return qn_run_work(
        context, &(struct qn_work){.name = name,
                                   .test = curve->points_test,
                                   .operands = {{QN_SCRATCH, NULL, 0,
                                                 table * curve->affine_bytes + work * curve->xyzz_bytes},
                                                {QN_READ, &input, 1, 0},
                                                {QN_WRITE, &points, 1, 0}},
                                   .run = run_making,
                                   .request = &making});
}

quern_status qn_msm_precompute(const struct qn_curve *curve, quern_slice table, unsigned copies,
                               quern_slice points) {
    QN_TRY(qn_msm_check_copies(copies));
    const struct making making = {
        .curve = curve, .shape = qn_msm_shape(curve, copies, copies), .input_bytes = curve->affine_bytes};
    return make("precomputation", making, table, points);
}

quern_status qn_msm_multiples(const struct qn_curve *curve, quern_slice multiples, const void *point,
                              quern_slice scalars) {
    QN_REQUIRE(curve->is_on_curve(point), "the point to multiply is not on the curve");
    const u32 bits = scalars.bytes / curve->scalars->bytes < FEW_MULTIPLES ? 2 : 8, windows = 256 / bits;
    const struct making making = {.curve = curve,
                                  .shape = {windows, bits, windows, 1},
                                  .input_bytes = curve->scalars->bytes,
                                  .point = point};
    return make("fixed-base multiplication", making, multiples, scalars);
}
