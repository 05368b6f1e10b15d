/* FRI's folds, its decomposition, and the packing of a layer into leaves. */
#include "quern/circle/fri.h"
#include "quern/circle/merkle.h"

#include "algebra/lane_work.h"
#include "algebra/sumcheck/totals.h"
#include "kernels/circle/fri_args.h"
#include "modules/circle_fri.h"
#include "workloads/circle/checks.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/twiddles.h"

#include <inttypes.h>
#include <string.h>

/* The layers between a fold's launches lie end to end, each coordinate at a multiple of 16 bytes. */
static uint64_t coordinate_bytes(uint64_t rows) {
    return qn_max(rows, 4) * sizeof(uint32_t);
}

static uint64_t scratch_bytes(uint64_t rows, unsigned steps) {
    uint64_t bytes = 0;
    for (unsigned done = FRI_MAX_STEPS; done < steps; done += FRI_MAX_STEPS)
        bytes += 4 * coordinate_bytes(rows >> done);
    return bytes;
}

uint64_t quern_fri_fold_need(unsigned log_size, unsigned steps) {
    if (log_size > QUERN_CIRCLE_MAX_LOG_SIZE || steps > log_size)
        return UINT64_MAX;
    return steps > FRI_MAX_STEPS ? qn_buffer_need(scratch_bytes(qn_bit(log_size), steps)) : 0;
}

struct fold_request {
    qm31 alpha;
    uint32_t rows;
    unsigned steps;
    quern_fold how;
};

/* Operands: out, in, twiddles, scratch. */
static quern_status run_fold(const struct qn_run *run) {
    const struct fold_request *request = run->request;
    fri_fold_args args = {.in = qn_ext_offsets(&run->operands[1], 0),
                          .rows = request->rows,
                          .from_circle = request->how.from_circle};
    struct qn_span in = run->operands[1].slab, scratch = run->operands[3].slab;
    qm31 alpha = request->alpha;
    for (unsigned left = request->steps; left > 0; left -= args.steps) {
        args.steps = (uint32_t)qn_min(left, FRI_MAX_STEPS);
        for (unsigned k = 0; k < FRI_MAX_STEPS; k++, alpha = qm31_mul(alpha, alpha))
            args.alphas[k] = alpha;
        /* The kernel takes a circle of two points for the canonic one, whose y is -1. */
        if (request->rows == 2 && request->how.from_circle && request->how.first_point != QUERN_CANONIC)
            args.alphas[0] =
                qm31_scale(args.alphas[0], M31_P - m31_inverse(qn_y_of_index(request->how.first_point)));
        const bool last = left == args.steps;
        const i64 bytes = (i64)coordinate_bytes(args.rows >> args.steps);
        const struct qn_span out = last ? run->operands[0].slab : scratch;
        args.out =
            last ? qn_ext_offsets(&run->operands[0], 0) : (ext_offsets){{0, bytes, 2 * bytes, 3 * bytes}};
        struct qn_launch launch = qn_usual_launch(
            run, request->how.accumulates ? &qn_kernel_circle_fri_fold_and_add : &qn_kernel_circle_fri_fold,
            args.rows, FRI_LANE_ROWS, &args, sizeof args);
        launch.buffers[0] = out, launch.buffers[1] = in;
        QN_TRY(qn_launch(run->runner, &launch));
        in = out, args.in = args.out, args.rows >>= args.steps, args.from_circle = false;
        scratch.offset += 4 * (uint64_t)bytes;
    }
    return QUERN_OK;
}

static quern_status fold(const quern_secure_column *out, const quern_secure_column *in, quern_qm31 alpha,
                         quern_fold how) {
    uint64_t rows = 0, out_rows = 0;
    QN_TRY(qn_check_qm31(alpha, "alpha"));
    QN_TRY(qn_secure_rows(in, "fold's input", &rows));
    QN_TRY(qn_check_domain(rows, 1, "fold's input"));
    QN_TRY(qn_secure_rows(out, "fold's output", &out_rows));
    QN_TRY(qn_check_domain(out_rows, 0, "fold's output"));
    QN_REQUIRE(out_rows < rows, "a fold of %" PRIu64 " rows gives fewer, not %" PRIu64, rows, out_rows);
    QN_REQUIRE(!how.accumulates || rows == 2 * out_rows, "a fold that accumulates has one step");
    const struct fold_request request = {qm31_from_api(alpha), (uint32_t)rows, qn_log2(rows / out_rows), how};
    const uint64_t scratch = scratch_bytes(rows, request.steps);
    struct qn_twiddles twiddles = {how.first_point, qn_log2(rows) + !how.from_circle, true, {0}};
    return qn_run_with_twiddles(
        &(struct qn_work){.name = "FRI fold",
                          .test = qn_circle_fri_known_answers,
                          .operands = {{how.accumulates ? QN_UPDATE : QN_WRITE, out->coordinates, 4, 0},
                                       {QN_READ, in->coordinates, 4, 0},
                                       {QN_READ, &twiddles.table, 1, 0},
                                       {scratch ? QN_SCRATCH : QN_UNUSED, NULL, 0, scratch}},
                          .run = run_fold,
                          .request = &request},
        &twiddles);
}

quern_status quern_fri_fold(const quern_secure_column *out, const quern_secure_column *in, quern_qm31 alpha,
                            quern_fold how) {
    QN_OBSERVE_SLICE(out ? out->coordinates : NULL);
    return fold(out, in, alpha, how);
}

quern_status quern_fri_fold_line(const quern_secure_column *out, const quern_secure_column *in,
                                 quern_qm31 alpha) {
    QN_OBSERVE_SLICE(out ? out->coordinates : NULL);
    return fold(out, in, alpha, (quern_fold){0});
}

quern_status quern_fri_fold_circle(const quern_secure_column *out, const quern_secure_column *in,
                                   quern_qm31 alpha) {
    QN_OBSERVE_SLICE(out ? out->coordinates : NULL);
    return fold(out, in, alpha, (quern_fold){.from_circle = true});
}

/* Operands: counters, in, out. */
static quern_status run_decomposition(const struct qn_run *run) {
    const uint32_t rows = (uint32_t)*(const uint64_t *)run->request;
    const fri_decompose_args args = {qn_ext_offsets(&run->operands[2], 0),
                                     qn_ext_offsets(&run->operands[1], 0), rows / 2, m31_inverse(rows)};
    struct qn_launch launch = qn_usual_launch(run, &qn_kernel_circle_fri_imbalance, rows / 2,
                                              FRI_IMBALANCE_STEPS, &args, sizeof args);
    launch.count = qn_min(launch.count, (uint64_t)TOTAL_MAX_GROUPS * launch.items);
    launch.shared_bytes = launch.items * TOTAL_SHARED_BYTES;
    QN_TRY(qn_totals_clear(run, run->operands[0].slab, 1));
    QN_TRY(qn_launch(run->runner, &launch));
    launch = qn_usual_launch(run, &qn_kernel_circle_fri_balance, rows / 2, 1, &args, sizeof args);
    QN_TRY(qn_launch(run->runner, &launch));
    quern_qm31 *lambda = run->result;
    QN_TRY(qn_totals_read(run, &qn_m31_field, run->operands[0].slab, TOTAL_HALVES, 1, lambda));
    *lambda = qm31_to_api(qm31_scale(qm31_from_api(*lambda), args.inverse_of_rows));
    return QUERN_OK;
}

quern_status quern_fri_decompose(const quern_secure_column *out, quern_qm31 *lambda,
                                 const quern_secure_column *in) {
    QN_OBSERVE_SLICE(out ? out->coordinates : NULL);
    uint64_t rows = 0, out_rows = 0;
    QN_REQUIRE(lambda, "the place for lambda is NULL");
    QN_TRY(qn_secure_rows(in, "decomposition's input", &rows));
    QN_TRY(qn_check_domain(rows, 1, "decomposition's input"));
    QN_TRY(qn_secure_rows(out, "decomposition's output", &out_rows));
    QN_REQUIRE(out_rows == rows, "a decomposition of %" PRIu64 " rows gives as many, not %" PRIu64, rows,
               out_rows);
    return qn_run_on_slices(&(struct qn_work){.name = "decomposition",
                                              .test = qn_circle_fri_known_answers,
                                              .operands = {{QN_SCRATCH, NULL, 0, qn_totals_bytes(1)},
                                                           {QN_READ, in->coordinates, 4, 0},
                                                           {QN_WRITE, out->coordinates, 4, 0}},
                                              .in_place = true,
                                              .run = run_decomposition,
                                              .request = &rows,
                                              .result = lambda,
                                              .result_bytes = sizeof *lambda});
}

static quern_status run_pack(const struct qn_run *run) {
    fri_pack_args args = {.from = qn_ext_offsets(&run->operands[1], 0),
                          .rows = *(const uint64_t *)run->request};
    memcpy(args.to, run->operands[0].offsets, sizeof args.to);
    const struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_circle_fri_pack, args.rows, 1, &args, sizeof args);
    return qn_launch(run->runner, &launch);
}

quern_status quern_merkle_pack(const quern_slice packed[16], const quern_secure_column *layer) {
    QN_OBSERVE_SLICE(layer ? layer->coordinates : NULL);
    QN_REQUIRE(packed && layer, "the packed columns or the layer are NULL");
    const uint64_t bytes = layer->coordinates[0].bytes, rows = bytes / (4 * sizeof(u32));
    QN_REQUIRE(bytes % (4 * sizeof(u32)) == 0 && bytes <= sizeof(u32) << QUERN_CIRCLE_MAX_LOG_SIZE,
               "a coordinate has %" PRIu64 " bytes, which is not a multiple of 4 words up to 2^30", bytes);
    for (size_t k = 0; k < 16; k++) {
        QN_REQUIRE(layer->coordinates[k % 4].bytes == bytes, "the layer's coordinates differ in size");
        QN_REQUIRE(packed[k].bytes == bytes / 4,
                   "packed column %zu has %" PRIu64 " bytes, not a quarter of %" PRIu64, k, packed[k].bytes,
                   bytes);
    }
    const struct qn_work work = {.name = "packing of leaves",
                                 .test = qn_circle_fri_known_answers,
                                 .operands = {{QN_WRITE, packed, 16, 0}, {QN_READ, layer->coordinates, 4, 0}},
                                 .run = run_pack,
                                 .request = &rows};
    return qn_run_on_slices(&work);
}
