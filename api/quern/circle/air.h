/* Evaluates the constraints of an AIR, given as straight-line code over M31, on every row of a domain. */
#ifndef QUERN_CIRCLE_AIR_H
#define QUERN_CIRCLE_AIR_H

#include "quern/circle/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    QUERN_AIR_COLUMN,   /* column a, (int32_t)b steps of the trace further on */
    QUERN_AIR_CONSTANT, /* a */
    QUERN_AIR_ADD,      /* of the values of steps a and b, which come earlier */
    QUERN_AIR_SUBTRACT,
    QUERN_AIR_MULTIPLY,
    QUERN_AIR_CONSTRAINT, /* the value of step a is zero on the trace. This step has no value itself */
} quern_air_kind;

typedef struct {
    uint32_t kind; /* a quern_air_kind */
    uint32_t a, b;
} quern_air_step;

#define QUERN_AIR_MAX_STEPS (1 << 24)
/* An AIR may have more computed values than this alive at once: their number has no limit. */
#define QUERN_AIR_MAX_LIVE 400

/* A constraint over QM31 is one over each coordinate, with its weight times 1, i, u and iu. */
typedef struct {
    const quern_air_step *steps;
    size_t step_count;
    const quern_qm31 *weights; /* one for each constraint, in their order */
    size_t weight_count;
    unsigned log_trace_size; /* at least 1 */
} quern_air;

/* Adds to each row of `sum` the weighted constraints there, over the vanishing polynomial of the trace's
 * domain.
 *
 * The rows are the first of a canonic domain 2^log_blowup times their number, in bit-reversed order. That
 * domain is larger than the trace's, and if a step reads another row, so is `sum`. Each column is at least as
 * long as `sum`. It takes the domain's twiddles, and quern_air_need bytes. */
QUERN_API quern_status quern_air_accumulate(const quern_secure_column *sum, const quern_air *air,
                                            const quern_slice *columns, size_t count, unsigned log_blowup);

/* The AIR's program, and room for the values that do not fit in a group's shared memory: 4 bytes each for up
 * to 2^18 rows at a time. It is 0 for an AIR that would be refused. */
QUERN_API uint64_t quern_air_need(const quern_air *air);

#ifdef __cplusplus
}
#endif
#endif
