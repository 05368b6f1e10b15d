/* The known-answer test of LogUp and the zerocheck: a small job that launches each of their kernels. The
 * answer is the CPU's, which the tests hold to OpenVM's reference prover. */
#include "workloads/openvm/job.h"

#include "support/bits.h"
#include "support/random.h"
#include "workloads/openvm/sponge.h"

enum { LOG_ROWS = 8, ROWS = 1 << LOG_ROWS, MOST_WORDS = 1024 };

static const bb4 answer = {{1995486077, 1181152845, 1188837591, 544509687}};

/* The second column is the first times its next row. Each row sends the first by the second, and receives the
 * next row's. */
static const quern_openvm_node nodes[] = {{QUERN_OPENVM_COLUMN, 0, 0},   {QUERN_OPENVM_COLUMN, 0, 1},
                                          {QUERN_OPENVM_COLUMN, 1, 0},   {QUERN_OPENVM_COLUMN, 1, 1},
                                          {QUERN_OPENVM_MULTIPLY, 0, 1}, {QUERN_OPENVM_SUBTRACT, 4, 2},
                                          {QUERN_OPENVM_NEGATE, 3, 0}};
static const uint32_t numbers[] = {0, 1, 2, 5};
static const quern_openvm_interaction interactions[] = {{7, 2, &numbers[0], 1}, {7, 6, &numbers[1], 1}};
static const quern_openvm_description description = {
    "known answers", nodes, QN_COUNT(nodes), &numbers[3], 1,
    interactions,    2,     &numbers[2],     1,           .rotated = true};

static quern_status try_job(quern_context *context, const quern_openvm_air *air, quern_buffer *buffer) {
    uint32_t columns[2][ROWS], proof[MOST_WORDS];
    uint64_t seed = 0;
    for (size_t row = 0; row < ROWS; row++)
        columns[0][row] = (uint32_t)(qn_splitmix64(&seed) % BB_P);
    for (size_t row = 0; row < ROWS; row++)
        columns[1][row] = bb_mul(columns[0][row], columns[0][(row + 1) % ROWS]);
    QN_TRY(quern_buffer_write(buffer, 0, columns, sizeof columns, NULL));
    const quern_openvm_trace trace = {air, .log_height = LOG_ROWS, {buffer, 0, sizeof columns}};
    const quern_openvm_job job = {
        {.l_skip = 4, .n_stack = 4, .degree = 2, .k_whir = 1, .rounds = 1}, &trace, 1};
    quern_openvm_sizes sizes;
    quern_openvm_challenges challenges;
    quern_babybear4 point[LOG_ROWS];
    quern_sponge sponge = {0};
    QN_TRY(quern_openvm_measure(&job, &sizes));
    QN_TRY(quern_openvm_logup(context, &job, &sponge, proof, sizes.logup, &challenges));
    QN_TRY(quern_openvm_zerocheck(context, &job, &challenges, &sponge, proof, sizes.zerocheck, point));
    const bb4 sample = bb4_from_api(qn_sponge_sample(&sponge));
    return bb4_are_equal(sample, answer) ? QUERN_OK : QUERN_MISMATCH;
}

quern_status qn_openvm_known_answers(quern_context *context) {
    quern_openvm_air *air = NULL;
    quern_buffer *buffer = NULL;
    quern_status status = quern_openvm_air_create(&description, &air);
    if (status == QUERN_OK)
        status = quern_buffer_create(context, sizeof(uint32_t[2][ROWS]), &buffer);
    if (status == QUERN_OK)
        status = try_job(context, air, buffer);
    quern_buffer_destroy(buffer);
    quern_openvm_air_destroy(air);
    if (status == QUERN_MISMATCH || status == QUERN_REJECTED)
        return qn_fail(QUERN_MISMATCH, "LogUp or the zerocheck of a known trace came out wrong");
    return status;
}
