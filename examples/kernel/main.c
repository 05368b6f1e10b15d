/* Makes a trace with the kernel of trace.c, on the best device or on QUERN_DEVICE, and checks every cell. */
#include "trace_args.h"
#include "trace_kernels.h" /* made by quern_add_kernels */

#include <quern/kernel.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 10000, COLUMNS = 50 };

static uint32_t seeds[ROWS], trace[COLUMNS][ROWS];

static void require(quern_status status) {
    if (status != QUERN_OK) {
        fprintf(stderr, "%s\n", quern_error());
        exit(EXIT_FAILURE); // NOLINT(concurrency-mt-unsafe): the program has one thread
    }
}

static void make_trace(quern_context *context) {
    quern_buffer *input, *output;
    require(quern_buffer_create(context, sizeof seeds, &input));
    require(quern_buffer_create(context, sizeof trace, &output));
    require(quern_buffer_write(input, 0, seeds, sizeof seeds, NULL));

    const trace_args args = {ROWS, COLUMNS};
    const quern_launch launch = {
        .kernel = &trace_fibonacci_kernel,
        .operands = {{.slice = {output, 0, sizeof trace}, .access = QUERN_WRITE},
                     {.slice = {input, 0, sizeof seeds}, .access = QUERN_READ}},
        .args = &args,
        .args_bytes = sizeof args,
        .count = ROWS,
    };
    require(quern_kernel_launch(context, &launch));

    require(quern_buffer_read(output, 0, trace, sizeof trace, NULL));
    quern_buffer_destroy(input);
    quern_buffer_destroy(output);
}

static unsigned count_wrong_cells(void) {
    const uint64_t p = 0x7FFFFFFF;
    unsigned wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        uint64_t a = 1, b = seeds[row] % p;
        for (int column = 0; column < COLUMNS; column++) {
            wrong += trace[column][row] != a;
            const uint64_t c = (a * a + b * b) % p;
            a = b;
            b = c;
        }
    }
    return wrong;
}

int main(void) {
    for (uint32_t row = 0; row < ROWS; row++)
        seeds[row] = row * 2654435761U;
    quern_context *context;
    require(quern_context_create(NULL, &context));
    make_trace(context);
    const unsigned wrong = count_wrong_cells();
    printf("%s made a trace of %d x %d cells, of which %u are wrong\n", quern_context_device(context)->id,
           ROWS, COLUMNS, wrong);
    quern_context_destroy(context);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
