/* The known-answer test of the FFT: some of its values against the polynomial evaluated from the definition,
 * and the way back. */
#include "quern/circle/fft.h"
#include "support/bits.h"
#include "workloads/circle/fft.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_SIZE = 13, SIZE = 1 << LOG_SIZE, LOG_SMALL = 3, PROBES = 4 };

static const uint64_t P = QUERN_M31_P;

struct point {
    uint64_t x, y;
};

static struct point add(struct point a, struct point b) {
    return (struct point){(a.x * b.x + (P - a.y) * b.y) % P, (a.x * b.y + a.y * b.x) % P};
}

/* Point i of the first half of a canonic domain is 4i + 1 times the generator of order 2^(log_size + 1). */
static struct point domain_point(unsigned log_size, uint64_t i) {
    struct point point = {1, 0}, power = {2, 1268011823};
    for (uint64_t times = (4 * i + 1) << (30 - log_size); times; times /= 2, power = add(power, power))
        point = times & 1 ? add(point, power) : point;
    return point;
}

/* Uses `values`, the coefficients, as its workspace. */
static uint32_t evaluate(uint32_t *values, unsigned log_size, struct point point) {
    uint64_t factor = point.y;
    for (size_t count = qn_bit(log_size) / 2; count; count /= 2) {
        for (size_t i = 0; i < count; i++)
            values[i] = (uint32_t)((values[2 * i] + factor * values[2 * i + 1]) % P);
        factor = point.x;
        point = add(point, point);
    }
    return values[0];
}

struct arrays {
    uint32_t input[SIZE], output[SIZE], work[SIZE];
};

static quern_status test_size(quern_buffer *buffer, unsigned log_size, struct arrays *a) {
    const quern_slice column = {buffer, 0, sizeof(uint32_t) << log_size};
    QN_TRY(quern_buffer_write(buffer, 0, a->input, column.bytes, NULL));
    QN_TRY(quern_circle_evaluate(&column, &column, 1, 1));
    QN_TRY(quern_bit_reverse(&column, 1, sizeof(uint32_t)));
    QN_TRY(quern_buffer_read(buffer, 0, a->output, column.bytes, NULL));
    for (uint64_t k = 0; k < PROBES; k++) {
        const uint64_t i = k * 0x9E37 % qn_bit(log_size - 1);
        memcpy(a->work, a->input, column.bytes);
        if (a->output[i] != evaluate(a->work, log_size, domain_point(log_size, i)))
            return qn_fail(QUERN_MISMATCH, "the circle FFT of size 2^%u is wrong", log_size);
    }
    QN_TRY(quern_bit_reverse(&column, 1, sizeof(uint32_t)));
    QN_TRY(quern_circle_interpolate(&column, &column, 1, 0, 1));
    QN_TRY(quern_buffer_read(buffer, 0, a->output, column.bytes, NULL));
    if (memcmp(a->output, a->input, column.bytes) != 0)
        return qn_fail(QUERN_MISMATCH, "the inverse circle FFT of size 2^%u is wrong", log_size);
    return QUERN_OK;
}

static quern_status test_sizes(quern_buffer *buffer) {
    struct arrays *arrays = malloc(sizeof *arrays);
    if (!arrays)
        return qn_fail_host_memory();
    for (uint64_t i = 0; i < SIZE; i++)
        arrays->input[i] = (uint32_t)((i + 1) * 0x9E3779B97F4A7C15 % P);
    quern_status status = test_size(buffer, LOG_SIZE, arrays);
    if (status == QUERN_OK)
        status = test_size(buffer, LOG_SMALL, arrays);
    free(arrays);
    return status;
}

quern_status qn_circle_fft_known_answers(quern_context *context) {
    return qn_with_buffer(context, SIZE * sizeof(uint32_t), test_sizes);
}
