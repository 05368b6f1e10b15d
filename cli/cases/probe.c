/* The probe's operations: an M31 butterfly, a histogram, a 256-bit Montgomery product, and the work of
 * sub-groups. */
#include "quern/probe.h"
#include "cli/operation.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 3, WORD_BYTES = 4, NUMBER_BYTES = 32 };

/* Each side of a vector's lanes and of a group's share. */
static const struct sizes butterfly_sizes = {
    "words", SIZES(0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 1025),
    SIZES(1023, 1024, 4097, 8191, 8193, 16383, 16384, 16385, 100003)};
static const struct sizes histogram_sizes = {"keys", SIZES(0, 1, 3, 257),
                                             SIZES(255, 32767, 32768, 32769, 300007)};
static const struct sizes product_sizes = {"numbers", SIZES(0, 1, 3, 257), SIZES(255, 256, 10007)};
static const struct sizes scan_sizes = {"numbers", SIZES(0, 1, 33, 257), SIZES(31, 32, 64, 255, 256, 10007)};
static const struct sizes tile_sizes = {"products", SIZES(0, 1, 5), SIZES(2, 3, 4, 1001)};

struct job;

struct kernel {
    unsigned buffers, outputs; /* the outputs come first */
    size_t element_bytes;
    bool has_bins;
    quern_status (*start)(const struct job *job);
};

struct job {
    const struct kernel *kernel;
    quern_context *context;
    uint64_t count;
    uint32_t rounds; /* for the histogram, log_bins */
    unsigned launches;
    quern_buffer *buffers[MAX_BUFFERS];
};

static quern_status start_butterfly(const struct job *job) {
    return quern_probe_butterfly(job->buffers[0], job->buffers[1], job->buffers[2], job->count, job->rounds);
}

static quern_status start_histogram(const struct job *job) {
    return quern_probe_histogram(job->buffers[0], job->buffers[1], job->count, job->rounds);
}

static quern_status start_product(const struct job *job) {
    return quern_probe_product(job->buffers[0], job->buffers[1], job->count, job->rounds);
}

static const struct kernel butterfly = {3, 2, WORD_BYTES, false, start_butterfly},
                           histogram = {2, 1, WORD_BYTES, true, start_histogram},
                           product = {2, 1, NUMBER_BYTES, false, start_product};

static uint64_t buffer_bytes(const struct job *job, unsigned index) {
    return (job->kernel->has_bins && index == 0 ? qn_bit(job->rounds) : job->count) *
           job->kernel->element_bytes;
}

static quern_status create_buffers(struct job *job) {
    for (unsigned i = 0; i < job->kernel->buffers; i++)
        QN_TRY(quern_buffer_create(job->context, buffer_bytes(job, i), &job->buffers[i]));
    return QUERN_OK;
}

static void destroy_buffers(struct job *job) {
    for (unsigned i = 0; i < MAX_BUFFERS; i++)
        quern_buffer_destroy(job->buffers[i]);
}

static quern_status run(void *argument) {
    const struct job *job = argument;
    for (unsigned i = 0; i < job->launches; i++)
        QN_TRY(job->kernel->start(job));
    return quern_context_wait(job->context);
}

/* Random elements, a quarter of them made of the words at which carries and reductions go wrong. */
static const void *edgy_elements(struct trial *trial, uint64_t bytes, size_t element_bytes) {
    static const uint32_t extremes[] = {0, 1, 0x7FFFFFFE, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF};
    char *memory = trial_bytes(trial, bytes);
    for (uint64_t element = 0; element < bytes; element += element_bytes) {
        if (trial_below(trial, 4))
            continue;
        const uint32_t *word = NULL;
        for (size_t at = 0; at < element_bytes; at += WORD_BYTES) {
            if (!word || trial_below(trial, 4) == 0)
                word = &extremes[trial_below(trial, QN_COUNT(extremes))];
            memcpy(memory + element + at, word, WORD_BYTES);
        }
    }
    return memory;
}

static quern_status try_job(struct trial *trial, struct job *job) {
    const struct kernel *kernel = job->kernel;
    QN_TRY(create_buffers(job));
    /* The bins keep the junk that they were made with. */
    for (unsigned i = kernel->has_bins ? 1 : 0; i < kernel->buffers; i++) {
        const uint64_t bytes = buffer_bytes(job, i);
        QN_TRY(quern_buffer_write(job->buffers[i], 0, edgy_elements(trial, bytes, kernel->element_bytes),
                                  bytes, NULL));
    }
    QN_TRY(run(job));
    static const char *const names[MAX_BUFFERS] = {"word of buffer 0", "word of buffer 1",
                                                   "word of buffer 2"};
    for (unsigned i = 0; i < kernel->buffers; i++) {
        const uint64_t bytes = buffer_bytes(job, i);
        void *words = trial_integers(trial, names[i], bytes / WORD_BYTES, WORD_BYTES, 0);
        QN_TRY(quern_buffer_read(job->buffers[i], 0, words, bytes, NULL));
    }
    return QUERN_OK;
}

static quern_status check_each(struct trial *trial, const struct kernel *kernel, const uint32_t *rounds,
                               size_t count) {
    quern_status status = QUERN_OK;
    for (size_t i = 0; i < count && status == QUERN_OK; i++) {
        struct job job = {kernel, trial->context, trial->size, rounds[i], 1, {NULL}};
        status = try_job(trial, &job);
        destroy_buffers(&job);
    }
    return status;
}

static const uint32_t some_rounds[] = {0, 1, 5};

static quern_status check_butterfly(struct trial *trial) {
    return check_each(trial, &butterfly, some_rounds, QN_COUNT(some_rounds));
}

static quern_status check_product(struct trial *trial) {
    return check_each(trial, &product, some_rounds, QN_COUNT(some_rounds));
}

static quern_status check_histogram(struct trial *trial) {
    static const uint32_t log_bins[] = {0, 5, 12, 13, 18};
    return check_each(trial, &histogram, log_bins, QN_COUNT(log_bins) - (trial->small ? 1 : 0));
}

typedef quern_status pair_call(quern_buffer *first, quern_buffer *second, uint64_t count);

/* Makes a call on buffers with these contents, and brings back what they hold afterwards. */
static quern_status call_on_pair(struct trial *trial, pair_call *call, void *const data[2],
                                 const size_t bytes[2]) {
    struct job job = {0};
    quern_status status = QUERN_OK;
    for (int k = 0; k < 2 && status == QUERN_OK; k++) {
        status = quern_buffer_create(trial->context, bytes[k], &job.buffers[k]);
        if (status == QUERN_OK)
            status = quern_buffer_write(job.buffers[k], 0, data[k], bytes[k], NULL);
    }
    if (status == QUERN_OK)
        status = call(job.buffers[0], job.buffers[1], trial->size);
    for (int k = 0; k < 2 && status == QUERN_OK; k++)
        status = quern_buffer_read(job.buffers[k], 0, data[k], bytes[k], NULL);
    destroy_buffers(&job);
    return status;
}

/* Words for call_on_pair, which are results afterwards. */
static void *edgy_results(struct trial *trial, const char *name, size_t bytes) {
    return memcpy(trial_integers(trial, name, bytes / WORD_BYTES, WORD_BYTES, 0),
                  edgy_elements(trial, bytes, WORD_BYTES), bytes);
}

static quern_status check_scan(struct trial *trial) {
    const size_t bytes = trial->size * sizeof(uint64_t);
    void *sums = edgy_results(trial, "word of the sums", bytes),
         *totals = edgy_results(trial, "word of the totals", bytes);
    return call_on_pair(trial, quern_probe_scan, (void *[]){sums, totals}, (size_t[]){bytes, bytes});
}

/* Doubles are small integers, so that a cross-check has no rounding to judge. */
static quern_status check_tiles(struct trial *trial) {
    const bool doubles = trial->precision == QUERN_COMPLEX128;
    const size_t entry_bytes = trial->size * (doubles ? sizeof(double) : WORD_BYTES),
                 bytes[2] = {128 * entry_bytes, 192 * entry_bytes};
    void *data[2];
    for (int k = 0; k < 2; k++) {
        data[k] = edgy_results(trial, k ? "word of the factors" : "word of the sums", bytes[k]);
        for (size_t i = 0; doubles && i < bytes[k] / sizeof(double); i++)
            ((double *)data[k])[i] = (double)trial_below(trial, 1 << 24) - (1 << 23);
    }
    return call_on_pair(trial, doubles ? quern_probe_double_tiles : quern_probe_byte_tiles, data, bytes);
}

enum { CHUNK_WORDS = 1 << 14, SAMPLE_BYTES = 1 << 14, BENCH_LOG_BINS = 10 };

/* Fills the buffers with random words, and counts those of the last as a histogram would. */
static quern_status fill_buffers(const struct job *job, uint32_t *bins) {
    struct qn_random random = qn_random_from(1);
    uint32_t words[CHUNK_WORDS];
    for (unsigned i = 0; i < job->kernel->buffers; i++) {
        memset(bins, 0, sizeof *bins << BENCH_LOG_BINS);
        for (uint64_t done = 0; done < buffer_bytes(job, i); done += sizeof words) {
            const uint64_t bytes = qn_min(sizeof words, buffer_bytes(job, i) - done);
            for (size_t k = 0; k < bytes / WORD_BYTES; k++) {
                words[k] = (uint32_t)qn_random_next(&random);
                bins[words[k] & qn_low_bits(BENCH_LOG_BINS)]++;
            }
            QN_TRY(quern_buffer_write(job->buffers[i], done, words, bytes, NULL));
        }
    }
    return QUERN_OK;
}

/* Runs the job once more, and `sample` on the last of its elements. */
static quern_status compare_with_sample(struct job *job, struct job *sample, bool *same) {
    const uint64_t bytes = buffer_bytes(sample, 0), offset = buffer_bytes(job, 0) - bytes;
    unsigned char ours[SAMPLE_BYTES], theirs[SAMPLE_BYTES];
    QN_TRY(quern_context_create(&(quern_options){.device = "cpu:baseline", .threads = 1}, &sample->context));
    QN_TRY(create_buffers(sample));
    for (unsigned i = 0; i < job->kernel->buffers; i++) {
        QN_TRY(quern_buffer_read(job->buffers[i], offset, ours, bytes, NULL));
        QN_TRY(quern_buffer_write(sample->buffers[i], 0, ours, bytes, NULL));
    }
    QN_TRY(run(job));
    QN_TRY(run(sample));
    *same = true;
    for (unsigned i = 0; i < job->kernel->outputs; i++) {
        QN_TRY(quern_buffer_read(job->buffers[i], offset, ours, bytes, NULL));
        QN_TRY(quern_buffer_read(sample->buffers[i], 0, theirs, bytes, NULL));
        *same = *same && memcmp(ours, theirs, bytes) == 0;
    }
    return QUERN_OK;
}

static quern_status check_result(struct job *job, const uint32_t *expected_bins, bool *same) {
    if (job->kernel->has_bins) {
        uint32_t bins[1 << BENCH_LOG_BINS];
        QN_TRY(quern_buffer_read(job->buffers[0], 0, bins, sizeof bins, NULL));
        *same = memcmp(bins, expected_bins, sizeof bins) == 0;
        return QUERN_OK;
    }
    const uint64_t count = qn_min(job->count, SAMPLE_BYTES / job->kernel->element_bytes);
    struct job sample = {job->kernel, NULL, count, job->rounds, job->launches, {NULL}};
    const quern_status status = compare_with_sample(job, &sample, same);
    destroy_buffers(&sample);
    quern_context_destroy(sample.context);
    return status;
}

static quern_status time_job(struct bench *bench, struct job *job) {
    uint32_t bins[1 << BENCH_LOG_BINS];
    bool same = false;
    QN_TRY(create_buffers(job));
    QN_TRY(fill_buffers(job, bins));
    QN_TRY(bench_measure(bench, NULL, run, job));
    QN_TRY(check_result(job, bins, &same));
    if (!same)
        snprintf(bench->wrong, sizeof bench->wrong, "its result differs from the host's");
    return QUERN_OK;
}

static quern_status bench_rate(struct bench *bench, const struct kernel *kernel, unsigned gpu_log_count,
                               unsigned cpu_log_count, uint32_t rounds, const char *unit) {
    const uint64_t count =
        qn_bit(quern_context_device(bench->context)->is_gpu ? gpu_log_count : cpu_log_count);
    struct job job = {kernel, bench->context, count, rounds, 1, {NULL}};
    const quern_status status = time_job(bench, &job);
    destroy_buffers(&job);
    QN_TRY(status);
    const double rate = (double)count * (kernel->has_bins ? 1 : rounds) / bench->seconds;
    bench_add(bench, "{sI sf}", "count", (json_int_t)count, "per_second", rate);
    snprintf(bench->note, sizeof bench->note, "%.3g G %s a second", rate * 1e-9, unit);
    return QUERN_OK;
}

static quern_status bench_butterfly(struct bench *bench) {
    return bench_rate(bench, &butterfly, 24, 18, 1024, "butterflies");
}

static quern_status bench_histogram(struct bench *bench) {
    return bench_rate(bench, &histogram, 28, 24, BENCH_LOG_BINS, "keys");
}

static quern_status bench_product(struct bench *bench) {
    return bench_rate(bench, &product, 22, 14, 256, "products");
}

static quern_status bench_launch(struct bench *bench) {
    struct job job = {&butterfly, bench->context, 1, 1, 10000, {NULL}};
    const quern_status status = time_job(bench, &job);
    destroy_buffers(&job);
    QN_TRY(status);
    const double microseconds = 1e6 * bench->seconds / job.launches;
    bench_add(bench, "{si sf}", "count", (int)job.launches, "microseconds_each", microseconds);
    snprintf(bench->note, sizeof bench->note, "%.2f microseconds a launch", microseconds);
    return QUERN_OK;
}

const struct operation probe_operations[] = {
    {"butterfly", "butterflies modulo 2^31 - 1", check_butterfly, &butterfly_sizes, 0, bench_butterfly},
    {"histogram", "a histogram of 32-bit keys", check_histogram, &histogram_sizes, 0, bench_histogram},
    {"montgomery", "256-bit Montgomery products", check_product, &product_sizes, 0, bench_product},
    {"scan", "sums within sub-groups", check_scan, &scan_sizes, 0, NULL},
    {"tiles", "matrix tiles of doubles, and in single precision of bytes", check_tiles, &tile_sizes,
     BOTH_PRECISIONS, NULL},
    {"launch", "10,000 launches of one butterfly", NULL, NULL, 0, bench_launch},
    {0},
};
