/* The values of polynomials at a point. kernels/circle/point_args.h explains the tiles. */
#include "quern/circle/point.h"

#include "algebra/lane_work.h"
#include "algebra/sumcheck/totals.h"
#include "kernels/circle/point_args.h"
#include "modules/circle_point.h"
#include "workloads/circle/checks.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/twiddles.h"

#include <inttypes.h>

enum {
    LAUNCH_COLUMNS = QK_MAX_TABLE_BYTES / sizeof(i64),
    GROUPS_PER_UNIT = 4, /* that a launch should have at least */
    GPU_STEPS = 64,      /* at most; the table of words then stays in the first-level cache */
    CPU_STEPS = 1024,
    MOST_LANES = 256, /* in a group */
};

/* The memory for the three tables, with any device's tiles. A table has no more entries than a column has
 * rows, or a run has words. */
static uint64_t tables_bytes(uint64_t rows) {
    return sizeof(quern_qm31) *
           (qn_min(rows + 4, 4 * (uint64_t)CPU_STEPS) + MOST_LANES + qn_min(rows, TOTAL_MAX_GROUPS));
}

uint64_t quern_circle_point_need(unsigned log_size, size_t count) {
    if (log_size > QUERN_CIRCLE_MAX_LOG_SIZE || count > UINT32_MAX)
        return UINT64_MAX;
    return qn_buffer_need(qn_totals_bytes(count)) + qn_buffer_need(tables_bytes(qn_bit(log_size)));
}

struct request {
    size_t count;
    uint32_t rows;
    const quern_circle_point *point;
};

struct tiling {
    uint32_t items, steps, tiles;
};

/* The longest tiles that keep the device busy, when `bundles` groups work on each. */
static struct tiling choose_tiling(const struct qn_run *run, uint32_t rows, uint64_t bundles) {
    const uint32_t runs = (uint32_t)qn_divide_up(rows, 4 * (uint64_t)qn_lanes(run->runner));
    struct tiling t = {.items = qn_group_items(run->runner, 1, MOST_LANES), .steps = 1};
    for (t.tiles = (uint32_t)qn_divide_up(runs, t.items); t.tiles > 1; t.tiles /= 2, t.steps *= 2) {
        const bool spare =
            t.steps < (qn_lanes(run->runner) > 1 ? CPU_STEPS : GPU_STEPS) &&
            t.tiles * bundles > (uint64_t)GROUPS_PER_UNIT * run->runner->facts.info.compute_units;
        if (!spare && t.steps >= 4 && t.tiles <= TOTAL_MAX_GROUPS)
            break;
    }
    return t;
}

/* Sums the columns with a kernel that takes `bundle` of them in each group, and reads the totals. Operands:
 * counters, columns, the kernel's third buffer. */
static quern_status sum_columns(const struct qn_run *run, const quern_kernel *kernel, uint32_t bundle,
                                struct tiling tiling, point_sum_args args) {
    const struct request *request = run->request;
    args.rows = request->rows, args.tiles = tiling.tiles, args.steps = tiling.steps;
    for (size_t first = 0; first < request->count; first += args.columns) {
        const i64 *offsets = run->operands[1].offsets + first;
        args.columns = (uint32_t)qn_min(request->count - first, LAUNCH_COLUMNS);
        args.only_offset = offsets[0];
        struct qn_launch launch = qn_usual_launch(run, kernel, 0, 1, &args, sizeof args);
        launch.groups = (uint32_t)qn_divide_up(args.columns, bundle) * tiling.tiles,
        launch.items = tiling.items;
        launch.shared_bytes = bundle * tiling.items * TOTAL_SHARED_BYTES;
        launch.buffers[0] = qn_span_after(launch.buffers[0], qn_totals_bytes(first));
        launch.table = offsets, launch.table_bytes = args.columns > 1 ? args.columns * sizeof *offsets : 0;
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return qn_totals_read(run, &qn_m31_field, run->operands[0].slab, TOTAL_HALVES, request->count,
                          run->result);
}

static quern_status run_evaluation(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct tiling tiling = choose_tiling(run, request->rows, request->count);
    const uint32_t lanes = qn_lanes(run->runner), width = tiling.items * 4 * lanes;
    point_basis_args basis = {.factors = {qm31_from_api(request->point->y), qm31_from_api(request->point->x)},
                              .bits = {[POINT_OF_WORD] = 3 * lanes | (tiling.steps - 1) * width,
                                       [POINT_OF_LANE] = (width - 1) & ~(3 * lanes),
                                       [POINT_OF_TILE] = (tiling.tiles - 1) * tiling.steps * width},
                              .counters = request->count * TOTAL_COUNTERS};
    for (unsigned bit = 2; bit < qn_log2(request->rows); bit++)
        basis.factors[bit] = qm31_double_x(basis.factors[bit - 1]);
    point_sum_args args = {0};
    uint64_t longest = 0;
    for (int k = 0; k < POINT_TABLES; k++) {
        const uint32_t entries = 1U << qn_popcount(basis.bits[k]);
        basis.starts[k] = args.starts[k];
        args.starts[k + 1] = args.starts[k] + entries;
        longest = qn_max(longest, entries);
    }
    struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_circle_point_basis, longest, 1, &basis, sizeof basis);
    launch.count = POINT_TABLES * qn_divide_up(launch.count, launch.items) * launch.items;
    QN_TRY(qn_launch(run->runner, &launch));
    return sum_columns(run, &qn_kernel_circle_point_evaluate, 1, tiling, args);
}

static quern_status run_weighted(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct tiling tiling =
        choose_tiling(run, request->rows, qn_divide_up(request->count, POINT_WEIGHTED_COLUMNS));
    QN_TRY(qn_totals_clear(run, run->operands[0].slab, request->count));
    return sum_columns(run, &qn_kernel_circle_point_weigh, POINT_WEIGHTED_COLUMNS, tiling,
                       (point_sum_args){0});
}

/* Evaluates columns of coefficients at a point, or columns of evaluations with a point's weights. */
static quern_status evaluate(quern_qm31 *values, const quern_slice *columns, size_t count,
                             const quern_circle_point *point, const quern_slice *weights) {
    if (count == 0)
        return QUERN_OK;
    uint64_t rows = 0;
    QN_REQUIRE(values, "the place for the values is NULL");
    QN_TRY(qn_rows_of(columns, count, sizeof(uint32_t), "columns", &rows));
    QN_TRY(qn_check_domain(rows, 0, "columns"));
    QN_REQUIRE(!weights || weights->bytes == rows * sizeof(quern_qm31),
               "the weights have %" PRIu64 " bytes, and not 16 for each of %" PRIu64 " rows", weights->bytes,
               rows);
    return qn_run_on_slices(&(struct qn_work){
        .name = "evaluation at a point",
        .test = qn_circle_point_known_answers,
        .operands = {{QN_SCRATCH, NULL, 0, qn_totals_bytes(count)},
                     {QN_READ, columns, count, 0},
                     weights ? (struct qn_operand){QN_READ, weights, 1, 0}
                             : (struct qn_operand){QN_SCRATCH, NULL, 0, tables_bytes(rows)}},
        .run = weights ? run_weighted : run_evaluation,
        .request = &(struct request){count, (uint32_t)rows, point},
        .result = values,
        .result_bytes = count * sizeof *values});
}

quern_status quern_circle_evaluate_at(quern_qm31 *values, const quern_slice *coefficients, size_t count,
                                      const quern_circle_point *point) {
    QN_OBSERVE_SLICE(count ? coefficients : NULL);
    QN_TRY(qn_check_point(point));
    return evaluate(values, coefficients, count, point, NULL);
}

quern_status quern_circle_evaluate_weighted(quern_qm31 *values, const quern_slice *evaluations, size_t count,
                                            quern_slice weights) {
    QN_OBSERVE_SLICE(&weights);
    return evaluate(values, evaluations, count, NULL, &weights);
}

static quern_status run_weights(const struct qn_run *run) {
    const point_weights_args *args = run->request;
    const struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_circle_point_weights, args->rows, 4, args, sizeof *args);
    return qn_launch(run->runner, &launch);
}

/* A weight is v(point) / (-2y v'(x) h.y / (1 + h.x)), where v vanishes on the domain. There y v'(x) is half
 * the domain's size, negated in even rows. */
quern_status quern_circle_weights(quern_slice weights, const quern_circle_point *point) {
    QN_OBSERVE_SLICE(&weights);
    uint64_t rows = 0;
    QN_TRY(qn_check_point(point));
    QN_TRY(qn_rows_of(&weights, 1, sizeof(quern_qm31), "weights", &rows));
    QN_TRY(qn_check_domain(rows, 1, "weights"));
    qm31 vanishing = qm31_from_api(point->x);
    for (uint64_t size = 2; size < rows; size *= 2)
        vanishing = qm31_double_x(vanishing);
    QN_REQUIRE(!qm31_is_zero(vanishing), "the point lies in the domain, so it has no barycentric weights");
    const point_weights_args args = {qm31_from_api(point->x), qm31_from_api(point->y),
                                     qm31_scale(vanishing, m31_inverse((uint32_t)rows)), (uint32_t)rows};
    quern_slice twiddles;
    QN_TRY(qn_circle_twiddles(&weights, qn_log2(rows), false, &twiddles));
    return qn_run_on_slices(
        &(struct qn_work){.name = "barycentric weighting",
                          .test = qn_circle_point_known_answers,
                          .operands = {{QN_WRITE, &weights, 1, 0}, {QN_READ, &twiddles, 1, 0}},
                          .run = run_weights,
                          .request = &args});
}
