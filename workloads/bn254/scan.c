/* Inversion, running products, evaluation and division: one tree, walked up and then down. */
#include "workloads/bn254/scalar.h"

#include "kernels/bn254/vector_args.h"
#include "modules/bn254_vector.h"
#include "workloads/bn254/vector.h"

enum { MOST_LEVELS = 23 };

struct scan {
    const char *name;
    unsigned kind;
    bool down; /* whether there is an output */
    quern_fr x;
    uint64_t count;
};

uint64_t quern_fr_scan_need(uint64_t count) {
    return (count / (SCAN_WIDTH - 1) + MOST_LEVELS) * sizeof(quern_fr);
}

static quern_status launch_level(const struct qn_run *run, const struct qn_kernel *kernel,
                                 const scan_args *args, struct qn_span a, struct qn_span b,
                                 struct qn_span c) {
    const struct qn_launch launch = {.kernel = kernel,
                                     .items = VECTOR_ITEMS,
                                     .buffers = {a, b, c},
                                     .args = args,
                                     .args_bytes = sizeof *args};
    return qn_launch_each(run->runner, launch, qn_divide_up(args->count, SCAN_WIDTH));
}

/* What the top of the tree passes down. */
static quern_fr top_result(unsigned kind, quern_fr total) {
    return kind == SCAN_INVERSE ? quern_fr_inverse(total) : quern_fr_of(kind == SCAN_PRODUCT);
}

/* Operands: the values, the upper levels, the output. The result is the tree's root. */
static quern_status run_scan(const struct qn_run *run) {
    const struct scan *scan = run->request;
    quern_fr *total = run->result;
    *total = quern_fr_of(scan->kind != SCAN_DIVISION);
    if (scan->count == 0)
        return QUERN_OK;
    scan_args args[MOST_LEVELS] = {{fr_from_api(scan->x), scan->count, scan->kind}};
    struct qn_span levels[MOST_LEVELS + 1] = {run->operands[0].slab, run->operands[1].slab};
    unsigned top = 0;
    do {
        QN_TRY(launch_level(run, &qn_kernel_bn254_vector_scan_up, &args[top], levels[top + 1], levels[top],
                            (struct qn_span){0}));
        args[top + 1] = (scan_args){fr_pow(args[top].x, u256_small(SCAN_WIDTH)),
                                    qn_divide_up(args[top].count, SCAN_WIDTH), scan->kind};
        top++;
        levels[top + 1] = qn_span_after(levels[top], args[top].count * sizeof *total);
    } while (args[top].count > 1);
    QN_TRY(qn_run_download(run, total, levels[top], sizeof *total));
    if (!scan->down)
        return QUERN_OK;
    const quern_fr start = top_result(scan->kind, *total);
    QN_TRY(qn_run_upload(run, levels[top], &start, sizeof start));
    const struct qn_kernel *down =
        scan->kind == SCAN_INVERSE ? &qn_kernel_bn254_vector_invert_down : &qn_kernel_bn254_vector_scan_down;
    while (top-- > 0)
        QN_TRY(launch_level(run, down, &args[top], top ? levels[top] : run->operands[2].slab, levels[top],
                            levels[top + 1]));
    return QUERN_OK;
}

/* `output` and `total` may be NULL. */
static quern_status operate(struct scan scan, const quern_slice *output, quern_fr *total,
                            quern_slice values) {
    quern_context *context;
    quern_fr result = {{0}};
    QN_TRY(qn_vector_of(scan.name, values, &context, &scan.count));
    QN_TRY(qn_check_same_length(scan.name, output ? *output : values, values));
    QN_TRY(qn_check_scalar("point x", scan.x));
    scan.down = output != NULL;
    QN_TRY(qn_run_work(context,
                       &(struct qn_work){.name = scan.name,
                                         .test = qn_vector_test,
                                         .operands = {{QN_READ, &values, 1, 0},
                                                      {QN_SCRATCH, NULL, 0, quern_fr_scan_need(scan.count)},
                                                      {QN_WRITE, output, scan.down, 0}},
                                         .in_place = true,
                                         .run = run_scan,
                                         .request = &scan,
                                         .result = &result,
                                         .result_bytes = sizeof result}));
    if (total)
        *total = result;
    return QUERN_OK;
}

quern_status quern_fr_invert(quern_slice inverses, quern_slice values) {
    return operate((struct scan){.name = "batch inversion", .kind = SCAN_INVERSE}, &inverses, NULL, values);
}

quern_status quern_fr_running_product(quern_slice products, quern_fr *total, quern_slice values) {
    return operate((struct scan){.name = "running product", .kind = SCAN_PRODUCT}, &products, total, values);
}

quern_status quern_fr_evaluate(quern_fr *value, quern_slice polynomial, quern_fr x) {
    QN_REQUIRE(value, "quern_fr_evaluate has nowhere to put the value");
    return operate((struct scan){.name = "evaluation", .kind = SCAN_DIVISION, .x = x}, NULL, value,
                   polynomial);
}

quern_status quern_fr_divide(quern_slice quotient, quern_fr *remainder, quern_slice polynomial, quern_fr x) {
    return operate((struct scan){.name = "division", .kind = SCAN_DIVISION, .x = x}, &quotient, remainder,
                   polynomial);
}
