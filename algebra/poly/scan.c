/* Batch inversion, running products, evaluation and division. Each is a parallel scan: a tree whose levels
 * are summed up from the values, and whose results are then passed down. */
#include "algebra/poly/poly.h"

#include "algebra/lane_work.h"

#include <string.h>

enum { MOST_LEVELS = 23 };

struct scan {
    scan_args lowest;
    const struct qn_field *field;
    bool has_output;
};

uint64_t qn_poly_scan_need(const struct qn_field *field, uint64_t count) {
    return (count / (SCAN_WIDTH - 1) + MOST_LEVELS) * field->bytes;
}

static quern_status launch_level(const struct qn_run *run, const quern_kernel *kernel, const scan_args *args,
                                 struct qn_span to, struct qn_span from, struct qn_span upper) {
    return qn_launch(run->runner, &(struct qn_launch){.kernel = kernel,
                                                      .count = qn_divide_up(args->count, SCAN_WIDTH),
                                                      .items = SCAN_ITEMS,
                                                      .shared_bytes = SCAN_ITEMS * SCAN_ITEM_BYTES,
                                                      .buffers = {to, from, upper},
                                                      .args = args,
                                                      .args_bytes = sizeof *args});
}

/* Operands: the values, the upper levels, the output. The result is the tree's root. */
static quern_status run_scan(const struct qn_run *run) {
    const struct scan *scan = run->request;
    const struct qn_field *field = scan->field;
    const u64 kind = scan->lowest.kind;
    u256 total = qn_field_of(field, kind != SCAN_DIVISION);
    scan_args args[MOST_LEVELS] = {scan->lowest};
    struct qn_span levels[MOST_LEVELS + 1] = {run->operands[0].slab, run->operands[1].slab};
    unsigned top = 0;
    for (; args[top].count > (top > 0); top++) {
        QN_TRY(
            launch_level(run, field->scan_up, &args[top], levels[top + 1], levels[top], (struct qn_span){0}));
        args[top + 1] = (scan_args){qn_field_pow(field, args[top].x, u256_small(SCAN_WIDTH)),
                                    qn_divide_up(args[top].count, SCAN_WIDTH), kind};
        levels[top + 2] = qn_span_after(levels[top + 1], args[top + 1].count * field->bytes);
    }
    if (top > 0)
        QN_TRY(qn_run_download(run, &total, levels[top], field->bytes));
    memcpy(run->result, &total, field->bytes);
    if (top == 0 || !scan->has_output)
        return QUERN_OK;
    const u256 start =
        kind == SCAN_INVERSE ? qn_field_inverse(field, total) : qn_field_of(field, kind == SCAN_PRODUCT);
    QN_TRY(qn_run_upload(run, levels[top], &start, field->bytes));
    while (top-- > 0)
        QN_TRY(launch_level(run, kind == SCAN_INVERSE ? field->invert_down : field->scan_down, &args[top],
                            top ? levels[top] : run->operands[2].slab, levels[top], levels[top + 1]));
    return QUERN_OK;
}

quern_status qn_poly_scan(const struct qn_field *field, unsigned kind, const quern_slice *output, void *total,
                          quern_slice values, const void *x) {
    static const char *const names[] = {
        [SCAN_PRODUCT] = "running product", [SCAN_INVERSE] = "batch inversion", [SCAN_DIVISION] = "division"};
    const char *name = output ? names[kind] : "evaluation";
    struct scan scan = {.lowest.kind = kind, .field = field, .has_output = output != NULL};
    u256 result = u256_zero();
    QN_TRY(qn_rows_of((quern_slice[]){values, output ? *output : values}, 2, field->bytes, name,
                      &scan.lowest.count));
    if (x)
        QN_TRY(qn_field_read(field, "point x", x, &scan.lowest.x));
    const uint64_t need = qn_poly_scan_need(field, scan.lowest.count);
    QN_TRY(qn_run_on_slices(&(struct qn_work){.name = name,
                                              .test = field->test,
                                              .operands = {{QN_READ, &values, 1, 0},
                                                           {QN_SCRATCH, NULL, 0, need},
                                                           {QN_WRITE, output, scan.has_output, 0}},
                                              .in_place = true,
                                              .run = run_scan,
                                              .request = &scan,
                                              .result = &result,
                                              .result_bytes = field->bytes}));
    if (total)
        memcpy(total, &result, field->bytes);
    return QUERN_OK;
}
