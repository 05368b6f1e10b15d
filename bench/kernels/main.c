/* Times the sample kernels through quern and in plain CUDA, by turns, on one stream and the same buffers. It
 * exits with 1 if their results differ, or if quern misses a target: 5% for a kernel, and 1.5 microseconds
 * for a launch. */
#include "cli/kernels/launches.h"
#include "plain.h"
#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 31, LAUNCHES_IN_A_TURN = 500 };
enum side { QUERN, PLAIN, SIDES };

struct job {
    quern_context *context;
    quern_event *start, *end;
    void *stream, *pointers[3];
    plain_launch *plain;
    sample_args args;
    quern_launch launch;
};

static void require(bool holds, const char *otherwise) {
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(2); // NOLINT(concurrency-mt-unsafe): the program has one thread
    }
}

static void check(quern_status status) {
    require(status == QUERN_OK, quern_error());
}

static void set_up(struct job *job, enum sample sample, uint64_t size) {
    static plain_launch *const plains[] = {plain_triad, plain_sum, plain_stencil, plain_product};
    struct qn_random random = qn_random_from(1);
    for (size_t k = 0; k < QN_COUNT(job->pointers); k++)
        quern_buffer_destroy(job->launch.operands[k].slice.buffer);
    job->plain = plains[sample];
    job->launch = sample_launch(sample, size, &job->args);
    for (int k = 0; job->launch.operands[k].access; k++) {
        quern_slice *slice = &job->launch.operands[k].slice;
        void *input = malloc(slice->bytes);
        require(input, "out of memory");
        sample_draw(sample, &random, input, slice->bytes);
        check(quern_buffer_create(job->context, slice->bytes, &slice->buffer));
        check(quern_buffer_write(slice->buffer, 0, input, slice->bytes, NULL));
        check(quern_buffer_pointer(slice->buffer, &job->pointers[k]));
        free(input);
    }
}

static void launch(const struct job *job, enum side side) {
    if (side == QUERN)
        check(quern_kernel_launch(job->context, &job->launch));
    else
        require(job->plain(job->stream, job->pointers, &job->args) == 0, "CUDA refused a launch");
}

static bool results_agree(const struct job *job) {
    const quern_slice output = job->launch.operands[0].slice;
    char *results = malloc(SIDES * output.bytes);
    require(results, "out of memory");
    for (enum side side = QUERN; side < SIDES; side++) {
        check(quern_buffer_fill(output.buffer, 0, (uint8_t)side, output.bytes, NULL));
        launch(job, side);
        check(quern_buffer_read(output.buffer, 0, results + side * output.bytes, output.bytes, NULL));
    }
    const bool agree = memcmp(results, results + output.bytes, output.bytes) == 0;
    free(results);
    return agree;
}

/* The launch before keeps the card busy, so the time is the kernel's alone. */
static double time_kernel(const struct job *job, enum side side) {
    double seconds = 0;
    launch(job, side);
    check(quern_event_record(job->start, NULL));
    launch(job, side);
    check(quern_event_record(job->end, NULL));
    check(quern_event_elapsed(job->start, job->end, &seconds));
    return seconds;
}

/* On the host's clock, until the last is done. */
static double time_launch(const struct job *job, enum side side) {
    const double start = qn_seconds();
    for (int k = 0; k < LAUNCHES_IN_A_TURN; k++)
        launch(job, side);
    check(quern_context_wait(job->context));
    return (qn_seconds() - start) / LAUNCHES_IN_A_TURN;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Prints the medians. Returns whether all is well. */
static bool compare(struct job *job, const char *name, enum sample sample, uint64_t size) {
    set_up(job, sample, size);
    const bool agree = results_agree(job), is_launch = size == 1;
    double times[SIDES][TURNS];
    for (int turn = 0; turn < TURNS; turn++)
        for (enum side side = QUERN; side < SIDES; side++)
            times[side][turn] = 1e6 * (is_launch ? time_launch(job, side) : time_kernel(job, side));
    for (enum side side = QUERN; side < SIDES; side++)
        qsort(times[side], TURNS, sizeof(double), ascending);
    const double ours = times[QUERN][TURNS / 2], theirs = times[PLAIN][TURNS / 2];
    const bool is_met = ours <= (is_launch ? theirs + 1.5 : theirs * 1.05);
    printf("%-34s %10.2f %10.2f %7.3f%s%s\n", name, ours, theirs, ours / theirs,
           is_met ? "" : "  misses its target", agree ? "" : "  WRONG");
    return agree && is_met;
}

int main(void) {
    struct job job = {.args.rounds = 64};
    check(quern_context_create(&(quern_options){.device = "cuda", .on_pressure = QUERN_FAIL}, &job.context));
    check(quern_stream_native(job.context, NULL, &job.stream));
    check(quern_event_create(job.context, &job.start));
    check(quern_event_create(job.context, &job.end));
    printf("%-34s %10s %10s %7s\n", quern_context_device(job.context)->name, "quern, us", "CUDA, us",
           "ratio");
    bool is_well = compare(&job, "triad, 2^28 floats", SAMPLE_TRIAD, 1 << 28);
    is_well &= compare(&job, "sum, 2^28 floats", SAMPLE_SUM, 1 << 28);
    is_well &= compare(&job, "stencil, 2^14 x 2^14 floats", SAMPLE_STENCIL, 1 << 14);
    is_well &= compare(&job, "64 products each, 2^22 elements", SAMPLE_PRODUCT, 1 << 22);
    is_well &= compare(&job, "a launch", SAMPLE_TRIAD, 1);
    return !is_well;
}
