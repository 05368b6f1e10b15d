/* Brings a trace that was made row after row on the host into a slice, column after column. */
#include "algebra/lane_work.h"
#include "kernels/matrix/args.h"
#include "modules/matrix_transpose.h"
#include "quern/openvm.h"

#include <inttypes.h>

enum { MOST_LOG_WIDTH = 20, MOST_LOG_CELLS = 35 };

static quern_status known_answer(quern_context *context);

static quern_status run_transposition(const struct qn_run *run) {
    const struct transpose_args *args = run->request;
    struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_matrix_transpose_words, 0, 1, args, sizeof *args);
    const uint64_t bands = qn_divide_up(args->height, (uint64_t)launch.items * qn_lanes(run->runner));
    launch.groups = (uint32_t)(bands * args->strips);
    return qn_launch(run->runner, &launch);
}

static quern_status transpose(const quern_slice *columns, quern_buffer *rows, size_t width) {
    const quern_slice from = {rows, 0, columns->bytes};
    const struct transpose_args args = {.height = from.bytes / sizeof(uint32_t) / width,
                                        .width = (u32)width,
                                        .strips = (u32)qn_divide_up(width, TRANSPOSE_STRIP)};
    return qn_run_on_slices(&(struct qn_work){.name = "transposition",
                                              .test = known_answer,
                                              .operands = {{QN_WRITE, columns, 1, 0}, {QN_READ, &from, 1, 0}},
                                              .run = run_transposition,
                                              .request = &args});
}

/* The CPU reads the rows where they are. */
static quern_status bring(quern_context *context, const uint32_t *rows, uint64_t bytes,
                          quern_buffer **buffer) {
    if (qn_is_host(context) && (uintptr_t)rows % 16 == 0)
        return quern_buffer_wrap(context, (void *)rows, bytes, buffer);
    QN_TRY(qn_workspace_create(context, bytes, buffer));
    return quern_buffer_write(*buffer, 0, rows, bytes, NULL);
}

quern_status quern_openvm_write_rows(const quern_slice *columns, const uint32_t *rows, size_t width) {
    QN_OBSERVE_SLICE(columns);
    QN_REQUIRE(columns && rows, "the columns or the rows are NULL");
    quern_context *context = NULL;
    QN_TRY(qn_context_of(columns, &context));
    QN_REQUIRE(width >= 1 && width <= qn_bit(MOST_LOG_WIDTH), "a row has 1 to 2^%d words, not %zu",
               MOST_LOG_WIDTH, width);
    QN_REQUIRE(columns->bytes % (width * sizeof *rows) == 0 &&
                   columns->bytes / sizeof *rows <= qn_bit(MOST_LOG_CELLS),
               "%" PRIu64 " bytes are not whole rows of %zu words, or are more than 2^%d words",
               columns->bytes, width, MOST_LOG_CELLS);
    if (columns->bytes == 0)
        return QUERN_OK;
    quern_buffer *buffer = NULL;
    quern_status status = bring(context, rows, columns->bytes, &buffer);
    if (status == QUERN_OK)
        status = transpose(columns, buffer, width);
    quern_buffer_destroy(buffer);
    return status;
}

/* Over a vector of rows, and over a strip of columns. */
enum { KNOWN_HEIGHT = 19, KNOWN_WIDTH = TRANSPOSE_STRIP + 3, KNOWN_CELLS = KNOWN_HEIGHT * KNOWN_WIDTH };

static quern_status try_known_matrix(quern_buffer *buffer) {
    uint32_t words[KNOWN_CELLS];
    for (uint32_t i = 0; i < KNOWN_CELLS; i++)
        words[i] = i % KNOWN_WIDTH * KNOWN_HEIGHT + i / KNOWN_WIDTH;
    const quern_slice columns = qn_whole(buffer);
    QN_TRY(quern_openvm_write_rows(&columns, words, KNOWN_WIDTH));
    QN_TRY(quern_buffer_read(buffer, 0, words, sizeof words, NULL));
    for (uint32_t i = 0; i < KNOWN_CELLS; i++)
        if (words[i] != i)
            return qn_fail(QUERN_MISMATCH, "the transposition of a known matrix came out wrong");
    return QUERN_OK;
}

static quern_status known_answer(quern_context *context) {
    return qn_with_buffer(context, KNOWN_CELLS * sizeof(uint32_t), try_known_matrix);
}
