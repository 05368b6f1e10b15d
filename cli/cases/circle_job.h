/* What the cases of the circle's calls on QM31 share: seeded data on the device, and ways to keep results. */
#ifndef CLI_CASES_CIRCLE_JOB_H
#define CLI_CASES_CIRCLE_JOB_H

#include "cli/operation.h"
#include "quern/circle.h"
#include "support/bits.h"

enum { WORD_BYTES = 4, MOST_COLUMNS = 100, BATCHES = 2, LOOKUP_BATCHES = 16, MOST_BUFFERS = 32 };

extern const struct sizes circle_domain_sizes;

/* The data of one operation. */
struct circle_job {
    quern_context *context;
    struct qn_random *random;
    quern_buffer *buffers[MOST_BUFFERS];
    size_t buffer_count;

    size_t count; /* of columns */
    quern_slice columns[MOST_COLUMNS], weights;
    quern_secure_column in, out; /* for quotients, before and after their extension */
    quern_circle_point point;
    quern_qm31 values[MOST_COLUMNS];
    quern_sample samples[MOST_COLUMNS];
    quern_sample_batch batches[BATCHES];
    quern_numerator numerators[BATCHES];
    quern_secure_column interaction[LOOKUP_BATCHES];
};

quern_qm31 circle_draw_qm31(struct circle_job *job);
quern_circle_point circle_draw_point(struct circle_job *job);

/* `count` slices of one new buffer, random if they are inputs. They last as long as the job. */
quern_status circle_make_slices(struct circle_job *job, quern_slice *slices, size_t count, uint64_t words,
                                bool input);
quern_status circle_make_secure(struct circle_job *job, quern_secure_column *column, uint64_t rows,
                                bool input);

/* Draws the job's point and its `count` columns. */
quern_status circle_make_polynomials(struct circle_job *job, unsigned log_size);

/* For a benchmark of a call that adds to `out`. */
quern_status circle_clear_output(const struct circle_job *job);

/* Adds results to a trial: the words of slices of one length, or room for so many values. */
quern_status circle_keep(struct trial *trial, const char *name, const quern_slice *slices, size_t count);
quern_qm31 *circle_keep_values(struct trial *trial, const char *name, size_t count);

/* Runs one case of `check` with a new job. */
quern_status circle_check(struct trial *trial,
                          quern_status (*try_job)(struct trial *trial, struct circle_job *job));

struct circle_benchmark {
    quern_status (*make)(struct circle_job *job, unsigned log_size);
    quern_status (*run)(void *job);
    unsigned gpu_log_size, cpu_log_size;
    size_t columns; /* of M31, or 0 for one of QM31 */
};

/* Times a job. The CPU's baseline build repeats all of it, and must agree. */
quern_status circle_bench(struct bench *bench, struct circle_benchmark benchmark);

#endif
