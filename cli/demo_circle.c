/* Commits to a wide Fibonacci trace, and tests its degree by FRI: once as it is, and once with one word
 * changed. */
#include "cli/demo_circle.h"

#include "quern/circle.h"
#include "support/clock.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOG_ROWS = 16, ROWS = 1 << LOG_ROWS, COLUMNS = 64, WORD_BYTES = 4 };
enum { TRACE, EXTENDED, TREE, LAST, BUFFERS };

/* What Stwo gives: tests/fixtures/circle/demo.json. */
static const char known_root[] = "070c16f2d1b78ea0307e7158938264b847c2462140ace2bf36cbef405660857b";

struct showing {
    quern_buffer *buffers[BUFFERS];
    quern_slice trace[COLUMNS], extended[COLUMNS];
    struct cli_hex root;
    double seconds;
    bool honest_passes, forged_passes;
};

static quern_status make_columns(quern_context *context, quern_buffer **buffer, quern_slice *columns,
                                 size_t count, uint64_t rows) {
    QN_TRY(quern_buffer_create(context, count * rows * WORD_BYTES, buffer));
    for (size_t c = 0; c < count; c++)
        columns[c] = (quern_slice){*buffer, c * rows * WORD_BYTES, rows * WORD_BYTES};
    return QUERN_OK;
}

/* Each row is the Fibonacci sequence that starts with 1 and the row's number. */
static quern_status write_trace(quern_buffer *buffer) {
    uint32_t(*words)[ROWS] = cli_allocate(COLUMNS, sizeof *words);
    for (size_t c = 0; c < COLUMNS; c++)
        for (uint32_t row = 0; row < ROWS; row++)
            words[c][row] = c == 0 ? 1 : c == 1 ? row : (words[c - 1][row] + words[c - 2][row]) % QUERN_M31_P;
    const quern_status status = quern_buffer_write(buffer, 0, words, COLUMNS * sizeof *words, NULL);
    free(words);
    return status;
}

static quern_status commit(struct showing *showing, quern_slice tree, quern_hash *root) {
    QN_TRY(quern_circle_interpolate(showing->trace, showing->trace, COLUMNS, 0, 1));
    QN_TRY(quern_circle_evaluate(showing->extended, showing->trace, COLUMNS, 1));
    QN_TRY(quern_merkle_tree(QUERN_BLAKE2S, tree, showing->extended, COLUMNS));
    return quern_merkle_read_nodes(root, tree, &(uint64_t){1}, 1);
}

/* Folds the last four columns, as one of QM31, down to two values, which are equal if the degree is low. */
static quern_status test_degree(const struct showing *showing, const quern_secure_column *last,
                                bool *passes) {
    quern_secure_column layer;
    uint32_t values[4][2];
    memcpy(layer.coordinates, showing->extended + COLUMNS - 4, sizeof layer.coordinates);
    QN_TRY(quern_fri_fold_circle(last, &layer, (quern_qm31){{2, 3, 5, 7}}));
    QN_TRY(quern_buffer_read(showing->buffers[LAST], 0, values, sizeof values, NULL));
    *passes = true;
    for (int c = 0; c < 4; c++)
        *passes = *passes && values[c][0] == values[c][1];
    return QUERN_OK;
}

static quern_status run(quern_context *context, struct showing *showing) {
    quern_slice tree = {.bytes = sizeof(quern_hash) * 4 * ROWS};
    quern_secure_column last;
    quern_hash root;
    QN_TRY(make_columns(context, &showing->buffers[TRACE], showing->trace, COLUMNS, ROWS));
    QN_TRY(
        make_columns(context, &showing->buffers[EXTENDED], showing->extended, COLUMNS, 2 * (uint64_t)ROWS));
    QN_TRY(make_columns(context, &showing->buffers[LAST], last.coordinates, 4, 2));
    QN_TRY(quern_buffer_create(context, tree.bytes, &showing->buffers[TREE]));
    tree.buffer = showing->buffers[TREE];
    QN_TRY(write_trace(showing->buffers[TRACE]));

    const double start = qn_seconds();
    QN_TRY(commit(showing, tree, &root));
    QN_TRY(test_degree(showing, &last, &showing->honest_passes));
    showing->seconds = qn_seconds() - start;
    showing->root = cli_hex(&root, sizeof root);

    const quern_slice forged = showing->extended[COLUMNS - 1];
    QN_TRY(quern_buffer_fill(forged.buffer, forged.offset, 0, WORD_BYTES, NULL));
    return test_degree(showing, &last, &showing->forged_passes);
}

static void print_showing(const struct showing *showing) {
    cli_end_progress();
    printf("\nCommit to a Fibonacci trace as a Circle STARK does, and test its degree by FRI.\n"
           "  %d columns of %d rows in %.1f ms\n  root %s\n  the trace %s; with one word changed it %s\n",
           COLUMNS, ROWS, 1e3 * showing->seconds, showing->root.text,
           showing->honest_passes ? "passes" : "fails", showing->forged_passes ? "passes" : "fails");
    fflush(stdout);
}

enum cli_exit demo_circle(quern_context *context, json_t *results) {
    struct showing showing = {0};
    const enum cli_exit code = cli_status(run(context, &showing));
    for (int k = 0; k < BUFFERS; k++)
        quern_buffer_destroy(showing.buffers[k]);
    if (code != CLI_DONE)
        return code;
    if (!results)
        print_showing(&showing);
    else if (json_array_append_new(results, json_pack("{ss si si sf ss}", "name", "circle", "columns",
                                                      COLUMNS, "log_size", LOG_ROWS, "ms",
                                                      1e3 * showing.seconds, "root", showing.root.text)))
        cli_out_of_memory();
    if (strcmp(showing.root.text, known_root) != 0)
        return cli_fail(CLI_NO, "circle is wrong: its root is not %s", known_root);
    if (!showing.honest_passes || showing.forged_passes)
        return cli_fail(CLI_NO, "circle is wrong: FRI does not tell the trace from the changed one");
    return CLI_DONE;
}
