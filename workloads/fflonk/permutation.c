/* The copy permutation, from the variables of the wires. */
#include "modules/fflonk_permutation.h"
#include "modules/fflonk_rows.h"
#include "workloads/fflonk/key.h"

enum { MOST_RUNS = 8192, SHORTEST_RUN = 512, RUN_ITEMS = 32 };

static permutation_args args_of(const quern_fflonk_key *key) {
    const uint64_t cells = 3 * (key->n - key->dialect->spare_rows),
                   runs = qn_min(qn_divide_up(cells, SHORTEST_RUN), MOST_RUNS);
    return (permutation_args){.cells = (u32)cells,
                              .rows = key->rows,
                              .pitch = (u32)qn_wire_pitch(key),
                              .runs = (u32)runs,
                              .run = (u32)qn_divide_up(cells, runs),
                              .forwards = key->dialect->sigma_is_next,
                              .zero_is_fixed = key->dialect->zero_is_fixed};
}

static uint64_t counter_bytes(const permutation_args *args) {
    return (args->runs + 1) * sizeof(u32) * RADIX;
}

/* Sorts the cells by their variables, with a stable radix sort, and links the cells of each variable into a
 * cycle. Operands: the output, the wires, the cells, the counters. Passes write the first and third by
 * turns. */
static quern_status run_permutation(const struct qn_run *run) {
    const quern_fflonk_key *key = run->request;
    permutation_args args = args_of(key);
    const uint64_t last_variable = (uint64_t)key->vkey.publics + key->privates + key->additions;
    struct qn_launch launch = {.count = args.runs,
                               .items = RUN_ITEMS,
                               .shared_bytes = RADIX * sizeof(u32),
                               .buffers = {{0}, run->operands[1].slab, {0}, run->operands[3].slab},
                               .args = &args,
                               .args_bytes = sizeof args};
    for (unsigned left = qn_log2(last_variable | 1) / RADIX_BITS + 1;; left--, args.shift += RADIX_BITS) {
        launch.buffers[0] = run->operands[left % 2 ? 2 : 0].slab;
        launch.buffers[2] = run->operands[left % 2 ? 0 : 2].slab;
        if (left == 0)
            break;
        QN_TRY(qn_run_fill(run, launch.buffers[3], 0, counter_bytes(&args)));
        launch.kernel = &qn_kernel_fflonk_permutation_count;
        QN_TRY(qn_launch(run->runner, &launch));
        struct qn_launch offsets = launch;
        offsets.kernel = &qn_kernel_fflonk_permutation_offsets;
        offsets.items = FFLONK_ITEMS;
        offsets.count = 1;
        QN_TRY(qn_launch(run->runner, &offsets));
        launch.kernel = &qn_kernel_fflonk_permutation_move;
        QN_TRY(qn_launch(run->runner, &launch));
    }
    launch.kernel = &qn_kernel_fflonk_permutation_link;
    launch.items = FFLONK_ITEMS;
    launch.count = args.cells;
    return qn_launch(run->runner, &launch);
}

quern_status qn_permutation_create(const quern_fflonk_key *key, quern_buffer **cells) {
    const permutation_args args = args_of(key);
    QN_TRY(quern_buffer_create(key->context, args.cells * sizeof(u32), cells));
    const quern_slice output = qn_whole(*cells);
    quern_slice wires;
    QN_TRY(qn_feed_fetch(qn_key_feed(key), qn_whole(key->wires), &wires));
    const quern_status status =
        qn_run_work(key->context, &(struct qn_work){.name = "permutation",
                                                    .test = qn_fr_known_answers,
                                                    .operands = {{QN_WRITE, &output, 1, 0},
                                                                 {QN_READ, &wires, 1, 0},
                                                                 {QN_SCRATCH, NULL, 0, output.bytes},
                                                                 {QN_SCRATCH, NULL, 0, counter_bytes(&args)}},
                                                    .run = run_permutation,
                                                    .request = key});
    qn_feed_close(qn_key_feed(key));
    return status;
}

quern_status qn_permutation_label(const quern_fflonk_key *key, quern_slice sigma, unsigned k,
                                  quern_slice cells, quern_slice points) {
    row_args args = {.option = 4 * (cells.bytes / sizeof(u32)) + k};
    for (int wire = 0; wire < 3; wire++)
        args.numbers[wire] = fr_from_api(quern_fr_of(key->dialect->cosets[wire]));
    return qn_rows_run(&qn_kernel_fflonk_rows_label, args, QN_WRITE, sigma, (quern_slice[]){cells, points},
                       2);
}
